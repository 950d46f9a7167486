"""What a handout's coach is given: some hidden cases, their judges, and the mistakes' hints."""

import ast
import json
from functools import partial
from typing import NamedTuple

import solutions
from m269_coach import storing
from m269_coach.cases import at_small_sizes, is_growth, load_trusted
from m269_coach.practice import FOLDER, Hint, OwnTable, Practice
from m269_grader.analysis import notebook
from m269_grader.analysis.names import names_in, test_call
from m269_grader.analysis.notebook import Cell
from m269_grader.analysis.statements import statements
from m269_grader.authoring.excerpt import excerpt
from m269_grader.authoring.exercises import Material
from m269_grader.authoring.known import WRONG, Learned
from m269_grader.checks import hidden_files
from m269_grader.checks.check import Check, Requirement
from m269_grader.course.coach import PACKAGE, coach_code
from m269_grader.course.errors import BadCheck, Unreadable
from m269_grader.sandbox.observations import unpack
from m269_grader.sandbox.protocol import Paste, Task
from m269_grader.sandbox.runner import Runner
from m269_grader.sandbox.student.practice_choice import Pool, choose
from m269_grader.scoring.program import Program
from m269_util import Case, call_size, text_of

FEWEST = 6  # cases, in a requirement that shares a check with one that a constant passes


class Slot(NamedTuple):
    """Where a case is in its check. The cases with marks are numbered in this order."""

    requirement: Requirement
    at: int

    @property
    def case(self) -> Case:
        """The case that is there."""
        return self.requirement.cases[self.at]

    @property
    def is_visible(self) -> bool:
        """Whether the notebook shows the case anyway."""
        return self.at in self.requirement.visible


def add(
    check: Check,
    authored: solutions.Check,
    material: Material,
    program: Program,
    learned: list[Learned],
    runner: Runner,
) -> None:
    """Choose the hidden cases of a check that the handout gives students to practise on.

    They go into `material.practice`, with hints for the known mistakes. The check notes which cases
    are given away, and the author is warned of a requirement that gets none.
    """
    slots = [Slot(each, at) for each in check.marked for at in range(len(each.cases))]
    pool = _pool(check, program, slots, learned)
    call = test_call(notebook.without_secrets(program.parts[-1].cell["source"]))
    assert call
    rows = Paste(f"__import__('m269_coach.practice').practice.rows_of({call.table})", [], 10, [])
    steps = [*program.lead_up(check.name), rows, Task(check, partial(choose, pool))]
    [results] = runner.do([steps], material.beside)
    observed = None if isinstance(results, Unreadable) else results[-2].observed
    if isinstance(results, Unreadable) or not (results[-1].found and isinstance(observed, bytes)):
        material.warnings.append(f"{check.name} has no practice cases: choosing them failed.")
        return
    chosen, given_away, fingerprints, new_cases = json.loads(results[-1].found)
    untried = [
        r for r, (numbers, _) in zip(check.marked, pool.groups) if not {*numbers} & {*chosen}
    ]
    for number in given_away:
        slots[number].requirement.practised.append(slots[number].at)
    material.practice[check.name] = pool.practice._replace(
        rows=(unpack(observed, rows.calls) or [])[0][0].value or {},
        cases=[pool.practice.cases[number] for number in chosen],
        hints=_hints(learned, fingerprints),
        explain=_explain(authored, material),
        given=sorted({s.defines for s in program.statements if s.is_given} - {""}),
        searches=material.coach == "full",
        rules=check.rules,
        side_effects=[each.name for each in check.marked if each.is_side_effect],
        causes={each.name: each.cause for each in check.marked if each.cause},
        new_cases=[x for x in load_trusted(new_cases) if material.new_inputs.allows(x.code)],
        untried=[each.name for each in untried],
    )
    could_be_tried = {s.requirement.name for n, s in enumerate(slots) if n not in pool.secret}
    if lacking := [repr(each.name) for each in untried if each.name in could_be_tried]:
        cause = "since too few would stay hidden, or they are too slow"
        what = f"{check.name} has no practice case for {' or '.join(lacking)}"
        material.warnings.append(f"{what}, {cause}. Add small cases with new inputs.")


def _pool(check: Check, program: Program, slots: list[Slot], learned: list[Learned]) -> Pool:
    """Gather a check's hidden cases, and the limits on which may go to students for practice."""
    setup, secret = _without_hidden_files(check)
    cases = [(slot.requirement.name, slot.case) for slot in slots]
    header = program.header_of(check.name)
    groups = [
        ([n for n, slot in enumerate(slots) if slot.requirement is each], _spare(each, check))
        for each in check.marked
    ]
    return Pool(
        practice=Practice(check.name, {}, header, setup, cases, uses=check.uses),
        answer=program.start_of(check.name),
        groups=groups,
        kept={number for numbers, _ in groups for number in _proofs(numbers, slots)},
        visible={number for number, slot in enumerate(slots) if slot.is_visible},
        wrong=[(each.text, _failed_numbers(check, each)) for each in learned],
        wrong_name=WRONG,
        secret=secret,
        growth=[n for n, slot in enumerate(slots) if is_growth(slot.case) and n not in secret],
    )


def _without_hidden_files(check: Check) -> tuple[str, set[int]]:
    """Return the setup that a student can run, and the numbers of the cases that they can't."""
    if not check.hidden_files:
        return check.setup, set()
    is_secret = partial(hidden_files.needs_one, check)
    public = [each.text for each in statements(check.setup) if not is_secret(each.text)]
    cases = at_small_sizes(check.marked_cases, sizes=1)
    return "\n".join(public), {number for number, case in enumerate(cases) if is_secret(case.code)}


def _failed_numbers(check: Check, learned: Learned) -> list[int]:
    """Return the numbers, among all the cases with marks, of those that a wrong answer fails."""
    pairs = zip(check.requirements, learned.found.evidence)
    fails = [at in found.failed for r, found in pairs if r.marks for at in range(len(r.cases))]
    return [number for number, has_failed in enumerate(fails) if has_failed]


def _spare(requirement: Requirement, check: Check) -> int:
    """Return how many of a requirement's cases may be given away: usually half of the hidden ones.

    If a constant passes one of the check's requirements, an honest answer needs other hidden cases
    to prove that it is no constant. A small requirement then gives none away.
    """
    hidden = len(requirement.cases) - len(requirement.visible)
    results = [
        {text_of(case.expected.value) for case in each.cases if not is_growth(case)}
        for each in check.marked
        if not each.is_side_effect
    ]
    is_proof = any(len(each) == 1 for each in results) and not requirement.is_side_effect
    return 0 if is_proof and hidden < FEWEST else hidden // 2


def _proofs(numbers: list[int], slots: list[Slot]) -> list[int]:
    """Return the last two of these cases with different results, which must stay hidden.

    Code earns marks only by giving two different right answers that it couldn't have looked up.
    The largest case is spared if it can be, since no other shows a fault that needs its size.
    """
    largest = max(numbers, key=lambda n: call_size(slots[n].case.code, slots[n].case.keys))
    last_by_result = {}
    for number in [largest, *(n for n in numbers if n != largest)]:
        slot = slots[number]
        if not (slot.requirement.is_side_effect or slot.is_visible or is_growth(slot.case)):
            last_by_result[text_of(slot.case.expected.value)] = number
    return sorted(last_by_result.values(), key=lambda n: (n != largest, n))[-2:]


def _hints(learned: list[Learned], fingerprints: list[str]) -> list[Hint]:
    """Return the hints to put in a handout, for the mistakes that its practice cases single out.

    `fingerprints` has a digest of how each wrong answer fails those cases. Mistakes that share one
    need a `sign`, a pattern in their code. A sign that is a copy of a mistake's code isn't shipped,
    as it is nearly the answer.
    """
    hints = []
    for answer, fingerprint in zip(learned, fingerprints):
        name, hint, sign, _ = answer.known
        rivals = [
            other.known for other, theirs in zip(learned, fingerprints) if theirs == fingerprint
        ]
        is_alone = sign or all(rival.sign and rival.name for rival in rivals if rival.name != name)
        if name and fingerprint and is_alone and not answer.is_signed_by_copy:
            hints.append(Hint(name, hint, sign, fingerprint))
    return sorted(dict.fromkeys(hints), key=lambda hint: not hint.sign)


def _explain(authored: solutions.Check, material: Material) -> str:
    """Return the source of the author's `explain` function for a check, or "" if it has none.

    The handout's coach runs it, and it mustn't use the function that it explains.
    """
    if not authored.explain:
        return ""
    answers = {check.function.__name__ for check in material.exercise.checks}
    text = excerpt(authored.explain, material.provided | answers).whole("explain")
    if authored.function.__name__ in names_in(text).uses:
        raise BadCheck(f"{authored.explain.__name__} uses the function that it explains")
    return text


def coach_files(material: Material) -> dict[str, bytes]:
    """Return the coach's files for a handout, by their paths in it."""
    if material.coach == "off":
        return {}
    checks: list[Practice | OwnTable] = [*material.practice.values()]
    for table in material.exercise.tables:
        stubs = filter(notebook.is_answer, material.notebook["cells"])
        given = [_row_names(c) for c in stubs if table.name in names_in(c["source"]).needs]
        checks.append(OwnTable(table.name, len(table.exposes), [*given[0]] if given else []))
    for cell in filter(notebook.is_unmarked_check, material.notebook["cells"]):
        if call := test_call(cell["source"]):
            checks.append(Practice(call.function, _row_names(cell)))
    cases = {f"{PACKAGE.name}/{FOLDER.name}/{material.name}.json": storing.dumps(checks).encode()}
    return coach_code(material.coach) | cases


def _row_names(cell: Cell) -> dict[str, str]:
    """Return the names of the rows of the test table in a cell, as `Practice.rows` holds them.

    That is, each with an empty fingerprint: the cell isn't run, so its inputs aren't known.
    """
    tree = ast.parse(names_in(cell["source"]).python)
    lists = [node for node in ast.walk(tree) if isinstance(node, ast.List)]
    rows = [row.elts for each in lists for row in each.elts if isinstance(row, ast.Tuple)]
    firsts = [getattr(row[0], "value", None) for row in rows if len(row) > 1]
    return {name: "" for name in firsts if isinstance(name, str)}
