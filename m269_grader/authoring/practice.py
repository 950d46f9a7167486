"""What a handout's coach is given: some hidden cases, their judges, and the mistakes' hints."""

import ast
import json
import re
from functools import partial
from pathlib import Path
from typing import Any

import m269_coach
from m269_coach.cases import Case
from m269_coach.practice import FOLDER, Practice
from m269_grader.analysis import notebook
from m269_grader.analysis.names import names_in, test_call
from m269_grader.analysis.notebook import Cell
from m269_grader.analysis.statements import needed, statements
from m269_grader.authoring.excerpt import excerpt
from m269_grader.authoring.exercises import Material
from m269_grader.authoring.known import WRONG, Taught
from m269_grader.checks.spec import HiddenCheck, HiddenRequirement
from m269_grader.course.errors import BadCheck, Unreadable
from m269_grader.sandbox.protocol import Experiment, Paste, steady, unpack
from m269_grader.sandbox.runner import Runner
from m269_grader.sandbox.student.practice_choice import Pool, choose
from m269_grader.scoring.program import Program
from solutions import Check

PACKAGE = Path(m269_coach.__file__).parent
SEARCH = ("fixes", "fixing.py")
FEWEST = 6  # cases, in a requirement that shares a check with one that a constant passes


def add(
    hidden: HiddenCheck,
    check: Check,
    material: Material,
    program: Program,
    taught: list[Taught],
    runner: Runner,
) -> None:
    """Give the material this check's practice, and mark the cases that it gives away."""
    marked = [each for each in hidden.requirements if each.marks]
    cases = [(r.name, case) for r, group in zip(marked, hidden.cases) for case in group]
    places = [(r, at) for r in marked for at in range(len(r.cases))]
    answer, header = program.start_of(hidden.function), program.header_of(hidden.function)
    setup, secret = _without_hidden_files(hidden, [case for _, case in cases])
    counted = {number for number, (_, case) in enumerate(cases) if case.series}
    practice = Practice(hidden.function, {}, header, setup, cases, uses=hidden.uses)
    wrong = [(each.text, _failing(hidden, each)) for each in taught]
    groups = [
        ([n for n, (r, _) in enumerate(places) if r is each], _spare(each, marked))
        for each in marked
    ]
    kept = {n for numbers, _ in groups for n in _proofs(numbers, places)}
    visible = {n for n, (requirement, at) in enumerate(places) if requirement.cases[at].visible}
    pool = Pool(practice, answer, groups, kept, visible, wrong, WRONG, secret | counted)
    call = test_call(notebook.without_secrets(program.parts[-1].cell["source"]))
    assert call
    table = f"__import__('m269_coach.practice').practice.rows_of({call.table})"
    steps = [*program.again(hidden.function), paste := Paste(table, [], 10, [])]
    [seen] = runner.do([[*steps, Experiment(hidden, partial(choose, pool))]], material.beside)
    rows = isinstance(seen, list) and isinstance(seen[-2].observed, bytes) and seen[-2].observed
    if isinstance(seen, Unreadable) or not seen[-1].found or not rows:
        material.warnings.append(f"{hidden.function} has no practice cases: choosing them failed.")
        return
    chosen, given_away, prints = json.loads(seen[-1].found)
    chosen += sorted(counted - secret)
    for requirement, at in map(places.__getitem__, given_away):
        requirement.cases[at] = requirement.cases[at]._replace(is_practice=True)
    material.practice[hidden.function] = practice._replace(
        rows=(unpack(rows, paste.calls) or [])[0][0].value or {},
        cases=[cases[each] for each in chosen],
        mistakes=_mistakes(taught, prints),
        explain=_explain(check, material),
        given=sorted({each.defines for each in program.statements if each.is_given} - {""}),
        searches=material.coach == "full",
        rule_fields=tuple(hidden.rules or ()),
    )
    lacking = [
        repr(r.name)
        for r, (numbers, _) in zip(marked, groups)
        if {*numbers} - secret and not {*numbers} & {*chosen}
    ]
    if lacking:
        cause = "since too few would stay hidden, or they are too slow"
        what = f"{hidden.function} has no practice case for {' or '.join(lacking)}"
        material.warnings.append(f"{what}, {cause}. Add small cases with new inputs.")


def _without_hidden_files(hidden: HiddenCheck, cases: list[Case]) -> tuple[str, set[int]]:
    """Return the setup that a student can run, and the numbers of the cases that they can't."""
    if not hidden.hidden_files:
        return hidden.setup, set()
    setup = statements(hidden.setup)
    modules = [each.removesuffix(".py") for each in hidden.hidden_files if each.endswith(".py")]
    names = [*(each.rpartition("/")[2] for each in hidden.hidden_files), *modules]

    def is_secret(code: str) -> bool:
        text = "\n".join([*(each.text for each in needed(setup, {*names_in(code).uses})), code])
        return any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) for name in names)

    codes = [case.at(0).code if case.series else case.code for case in cases]
    public = "\n".join(each.text for each in setup if not is_secret(each.text))
    return public, {number for number, code in enumerate(codes) if is_secret(code)}


def _failing(hidden: HiddenCheck, taught: Taught) -> list[int]:
    pairs = zip(hidden.requirements, taught.failing)
    fails = [at in wrong for r, wrong in pairs if r.marks for at in range(len(r.cases))]
    return [number for number, each in enumerate(fails) if each]


def _spare(requirement: HiddenRequirement, marked: list[HiddenRequirement]) -> int:
    """Return how many of its cases may be given away.

    A requirement that a constant passes counts once any other case shows that the function isn't
    one. In a small check, every case may be some honest answer's only proof.
    """
    hidden = sum(not case.visible for case in requirement.cases)
    plain = [[c for c in each.cases if not c.series] for each in marked if not each.side_effect]
    answers = [{steady(case.right[0]) for case in each} for each in plain if each]
    is_proof = min(map(len, answers), default=2) < 2 and not requirement.side_effect
    return 0 if is_proof and hidden < FEWEST else hidden // 2


def _proofs(numbers: list[int], places: list[tuple[HiddenRequirement, int]]) -> list[int]:
    """Return the last two hidden cases with different values, which prove whoever passes them."""
    cases = [(n, r.cases[at]) for n in numbers for r, at in [places[n]] if not r.side_effect]
    last = {
        steady(case.right[0]): number for number, case in cases if not (case.visible or case.series)
    }
    return sorted(last.values())[-2:]


def _mistakes(taught: list[Taught], prints: list[str]) -> list[tuple[str, str, str, str]]:
    """Return those that the chosen cases single out. A sign that is a copy of code stays here."""
    found = []
    for each, own in zip(taught, prints):
        name, hint, sign, _ = each.known
        rivals = [
            t.known for t, other in zip(taught, prints) if other == own and t.known.name != name
        ]
        is_alone = sign or all(rival.sign and rival.name for rival in rivals)
        if name and own and is_alone and not each.is_signed_by_copy:
            found.append((name, hint, sign, own))
    return sorted(dict.fromkeys(found), key=lambda each: not each[2])


def _explain(check: Check, material: Material) -> str:
    if not check.explain:
        return ""
    answers = {each.function.__name__ for each in material.exercise.checks}
    text = excerpt(check.explain, material.provided | answers).whole("explain")
    if check.function.__name__ in names_in(text).uses:
        raise BadCheck(f"{check.explain.__name__} uses the function that it explains")
    return text


def coach_files(material: Material) -> dict[str, bytes]:
    """Return the coach's files for a handout, by their paths in it."""
    if material.coach == "off":
        return {}
    paths = [each.relative_to(PACKAGE.parent) for each in sorted(PACKAGE.rglob("*.py"))]
    paths = [each for each in paths if material.coach == "full" or not {*each.parts} & {*SEARCH}]
    checks: list[dict[str, Any]] = []
    for each in material.practice.values():
        cases = [(name, case.stored()) for name, case in each.cases]
        checks.append(each._asdict() | {"cases": cases})
    for cell in filter(notebook.is_unmarked_check, material.notebook["cells"]):
        checks += [
            {"function": c.function, "rows": _titles(cell)}
            for c in [test_call(cell["source"])]
            if c
        ]
    data = {f"{PACKAGE.name}/{FOLDER.name}/{material.name}.txt": f"{steady(checks)}\n".encode()}
    return {each.as_posix(): (PACKAGE.parent / each).read_bytes() for each in paths} | data


def _titles(cell: Cell) -> dict[str, str]:
    """Return the names of the rows that are written out in a cell."""
    lists = [n for n in ast.walk(ast.parse(names_in(cell["source"]).python)) if type(n) is ast.List]
    rows = [row.elts for each in lists for row in each.elts if isinstance(row, ast.Tuple)]
    firsts = [getattr(row[0], "value", None) for row in rows if len(row) > 1]
    return {each: "" for each in firsts if isinstance(each, str)}
