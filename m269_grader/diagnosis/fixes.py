"""Finding a fix. The search only proposes: each is measured here, and marked like any work."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from typing import NamedTuple

from m269_coach.cases import at_small_sizes
from m269_coach.fixes import search, syntax
from m269_coach.fixes.bench import Snippet
from m269_coach.fixes.size import MOST_NEW_LINES, hunks, measure, methods_at, places, with_hunks
from m269_grader.analysis import notebook
from m269_grader.analysis.statements import needed, statements
from m269_grader.analysis.stubs import is_stub
from m269_grader.checks.result import Fix
from m269_grader.course.errors import Unreadable
from m269_grader.sandbox.protocol import Task
from m269_grader.sandbox.runner import Experiment
from m269_grader.scoring.follow_through import Edit
from m269_grader.scoring.program import PlacedStatement
from m269_grader.scoring.trial import Trial

MOST_DRAFTS = 3
MOST_HELPERS = 3
MOST_NAMES = 100  # to compare with each other
MOST_CHARACTERS = 6000  # in a definition
# Where there is no sandbox, a changed version of such code could harm the instructor's files.
REACHES_OUT = re.compile(
    r"\b(shutil|subprocess|ctypes|pathlib|socket)\b|\bos\.(?!system\b)|from os "
)
WORK_IF_NAMED = search.WORK // 20  # the student has a hint already

Versions = list[str]  # of a part of the program: as typed, and then after each edit


class ConfirmedFix(NamedTuple):
    """A fix with which the function has been seen to pass every case."""

    fix: Fix
    edit: Edit
    single_faults: list[Trial]  # if it fixes two separate faults, the code with each of them alone


class Target(NamedTuple):
    """A definition to edit, after any edits that its part needed to run at all."""

    versions: Versions
    definition: PlacedStatement
    start: search.Start


def find(trial: Trial, *, is_named: bool) -> Experiment[ConfirmedFix | None]:
    """Return the smallest fix that makes the function right, if one is found.

    If its mistake `is_named` already, the search is a short one.
    """
    if draft := (yield from _earlier_draft(trial)):
        return draft
    if any(REACHES_OUT.search(statement.text) for statement in trial.own):
        return None
    if not (targets := [*_targets(trial)]):
        return None
    best = None
    for target, texts in (yield from _search(trial, targets, is_named=is_named)):
        part, runnable = target.definition.part, target.versions[-1]
        versions = [
            *target.versions,
            *(_with_definition(runnable, target.definition, x) for x in texts),
        ]
        fix = _as_small_fix(trial, part, versions)
        if not fix or (best and not _is_another_choice(best, part, fix)):
            continue
        if not (yield from trial.edited(part, versions[-1]).run()).result.right:
            continue
        if best:
            best = best._replace(fix=_with_choice(best.fix, fix, versions[0]))
        else:
            faults = _with_one_fault_each(versions, len(target.versions))
            trials = [trial.edited(part, text) for text in faults]
            best = ConfirmedFix(fix, Edit(part, versions[-1]), trials)
    return best


def _with_definition(code: str, definition: PlacedStatement, text: str) -> str:
    """Return a part's code with another text in place of one of its definitions."""
    lines = code.split("\n")
    return "\n".join([*lines[: definition.start], text, *lines[definition.end :]])


def _is_another_choice(best: ConfirmedFix, part: int, fix: Fix) -> bool:
    """Tell whether a second fix is at other lines of the same cell, and few enough to show.

    If so, the student is told that a change in either place would do.
    """
    lines = {*best.fix.lines, *fix.lines}
    return part == best.edit.part and len(best.fix.lines) < len(lines) <= MOST_NEW_LINES


def _with_choice(first: Fix, other: Fix, typed: str) -> Fix:
    """Return the first fix, saying that a change at the other's lines would do as well."""
    lines = sorted({*first.lines, *other.lines})
    choices = [*(first.choices or [first.lines]), other.lines]
    return replace(first, lines=lines, choices=choices, methods=methods_at(typed, lines))


def _earlier_draft(trial: Trial) -> Experiment[ConfirmedFix | None]:
    """Return an earlier definition of the student's as the fix, if one passes every case."""
    definitions = trial.definitions
    drafts = [statement.text for statement in definitions[-2::-1] if not is_stub(statement.node)]
    for text in [*dict.fromkeys(drafts)][:MOST_DRAFTS]:
        last = definitions[-1]
        edit = Edit(last.part, _with_definition(trial.program.python(last.part), last, text))
        if text != last.text and (yield from trial.edited(*edit).run()).result.right:
            cell = trial.program.parts[last.part].cell["id"]
            fix = Fix(cell, [last.start + 1], last.text, text, is_slip=True, is_draft=True)
            return ConfirmedFix(fix, edit, [])
    return None


def _targets(trial: Trial) -> Iterator[Target]:
    """Yield the definitions in which to search for a fix: the checked function, then its helpers.

    Code that can't run, as with a syntax error, is first repaired in each way that is found. Each
    target comes with the surrounding code that the search needs to run it.
    """
    for at, repairs in _ways_to_run(trial):
        repaired = trial if at is None else trial.edited(at, repairs[-1])
        reach = [statement for statement in _within_reach(repaired) if statement.node]
        given = [Snippet(text, is_given=True) for text in repaired.stand_in_code]
        snippets = (*given, *(Snippet(s.text, s.is_given) for s in reach))
        own = [s for s in repaired.own if s.defines and at in (None, s.part)]
        for definition in sorted(own, key=lambda s: s.defines != trial.name)[: 1 + MOST_HELPERS]:
            if len(definition.text) <= MOST_CHARACTERS and not is_stub(definition.node):
                versions = [trial.program.python(definition.part), *repairs]
                typed = _as_typed(versions[0], versions[-1], definition.start, definition.end)
                start = search.Start(snippets, len(given) + reach.index(definition), typed)
                yield Target(versions, definition, start)


def _ways_to_run(trial: Trial) -> list[tuple[int | None, list[str]]]:
    """Return the repairs to try so that a student's function runs at all, before a fix is sought.

    Each is the index of a part of the notebook, with its text after each edit that fixes a syntax
    error or a wrong name. `(None, [])` means that no repair is needed.
    """
    if len(trial.syntax_errors) > 1:
        return []
    for part in trial.syntax_errors:
        return [(part, texts) for texts in syntax.repairs(trial.program.python(part))]
    if all(is_stub(s.node) for s in trial.own if trial.name in s.binds):
        return [*_renamings(trial)]
    return [(None, [])]


def _within_reach(trial: Trial) -> list[PlacedStatement]:
    """Return the statements that the function needs, and those that it may have meant to call.

    A fix may add a call: of a function that the model answer uses, or of one that was misspelt.
    """
    before = trial.program.before(trial.name)
    defined = sorted({statement.defines for statement in before} - {""})
    names = {name for s in trial.answers.needed_by(trial.name) for name in s.reads}
    unknown = {name for statement in trial.own for name in statement.reads}.difference(defined)
    for name in sorted(unknown)[:MOST_NAMES]:
        names.update(get_close_matches(name, defined[:MOST_NAMES], 1))
    return needed(before, {*trial.check.depends_on, *names.intersection(defined)}, trial.stand_ins)


def _renamings(trial: Trial) -> Iterator[tuple[int, list[str]]]:
    """Yield each part whose function may be the answer under a wrong name, with that put right."""
    program = trial.program
    found = [s for s in program.before(trial.name) if s.defines and not s.is_given]
    parts = {s.defines: s.part for s in found if s.defines not in program.places}
    in_its_cell = [
        n for n in parts if notebook.grade_id(program.parts[parts[n]].cell) == trial.name
    ]
    for name in dict.fromkeys([*get_close_matches(trial.name, parts, 2, 0.7), *in_its_cell[-1:]]):
        renamed = re.sub(rf"\b{name}\b(?=\s*[(:])", trial.name, program.python(parts[name]))
        yield parts[name], [renamed]


def _search(
    trial: Trial, targets: list[Target], *, is_named: bool
) -> Experiment[list[tuple[Target, list[str]]]]:
    """Search, in the sandbox, for small edits after which a student's function passes its cases.

    Each proposal is one of the `targets`, with its text after each edit. If the mistake `is_named`
    already, the student has a hint, so the search is a short one.
    """
    check, starts = trial.check, tuple(target.start for target in targets)
    task = search.Task(
        function=check.name,
        setup=check.setup,
        cases=[at_small_sizes(requirement.cases) for requirement in check.marked],
        starts=starts,
        answer=trial.answers.start_of(trial.name),
        uses=check.uses,
        forbid=check.rules.forbid if check.rules else (),
    )
    if is_named:
        task = task._replace(most_edits=2, work=WORK_IF_NAMED)
    modules = trial.program.modules
    key = check, starts, is_named, *modules
    results = yield [*modules, Task(key, partial(search.search, task))]
    with suppress(ValueError, TypeError, LookupError, RecursionError):  # it ran their code
        found = [] if isinstance(results, Unreadable) else json.loads(results[-1].found)
        return [(targets[n], [*map(str, texts)]) for n, texts in found[: search.MOST_FIXES]]
    return []


def _as_small_fix(trial: Trial, part: int, versions: Versions) -> Fix | None:
    """Return an edit of a student's code as a fix to show them, or None if it is too large.

    `versions` is the code of one part of the notebook: as typed, and then after each edit. A fix
    may touch only one definition.
    """
    old, new = versions[0], versions[-1]
    if len(new) > len(old) + MOST_CHARACTERS or old == new:
        return None
    rows = {n for hunk in hunks(new, old) for n in range(hunk.start, max(hunk.end, hunk.start + 1))}
    definitions = [statement for statement in statements(new) if statement.defines]
    if sum(any(s.start <= n < s.end for n in rows) for s in definitions) > 1:
        return None
    before, after = old.strip("\n"), new.strip("\n")
    if around := [s for s in definitions if all(s.start <= n <= s.end for n in rows)]:
        before, after = _as_typed(old, new, around[-1].start, around[-1].end), around[-1].text
    size = measure(before, after)
    if not size.is_small or before == after:
        return None
    cell, lines = trial.program.parts[part].cell["id"], places(old, new)
    is_slip = len(versions) == 2 and size.is_slight
    return Fix(cell, lines, before, after, is_slip, methods=methods_at(old, lines))


def _as_typed(old: str, new: str, start: int, end: int) -> str:
    """Return what the student typed in place of lines `start` to `end` of the new text.

    `old` is their code and `new` an edited version, so this is the "before" of an edited function.
    """
    changes = [hunk for hunk in hunks(new, old) if start <= hunk.start <= end >= hunk.end]
    moved = [hunk._replace(start=hunk.start - start, end=hunk.end - start) for hunk in changes]
    return with_hunks("\n".join(new.split("\n")[start:end]), moved)


def _with_one_fault_each(versions: Versions, runnable: int) -> list[str]:
    """Return versions of some code with one bug each, so that each bug can be named by itself.

    `versions` go from the code as typed to the fixed code, and the first `runnable` only made it
    run. The last two edits are undone one at a time, if they are separate. An edit that adds or
    drops a line may be half of a move, and so fix no fault by itself.
    """
    if len(versions) < 3 or len(versions) == runnable:
        return []
    if len(versions) == runnable + 1:
        return [versions[-2]]
    first, middle, last = versions[-3:]
    earlier, later = hunks(middle, first), hunks(middle, last)
    if any(a.start < b.end and b.start < a.end for a in earlier for b in later):
        return []
    alone = [middle, with_hunks(middle, earlier + later)]
    return [text for text in alone if text.count("\n") >= first.count("\n")]
