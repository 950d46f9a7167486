"""Finding a fix or a first step. The search only proposes: each is marked here like any work."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from m269_coach.cases import at_small_sizes
from m269_coach.findings.finding import Kind
from m269_coach.findings.places import methods_at
from m269_coach.findings.stubs import is_stub
from m269_coach.fixes import search
from m269_coach.fixes.size import hunks, measure, places, with_hunks
from m269_coach.fixes.task import MOST_FOUND, Found
from m269_coach.fixes.task import Task as SearchTask
from m269_grader.analysis.statements import Statement, statements
from m269_grader.checks.result import Fix
from m269_grader.course.errors import Unreadable
from m269_grader.diagnosis import new_inputs
from m269_grader.diagnosis.targets import (
    MOST_CHARACTERS,
    Target,
    Versions,
    as_typed,
    targets_in,
    with_definition,
)
from m269_grader.sandbox.done import JobResult
from m269_grader.sandbox.protocol import Task
from m269_grader.sandbox.runner import Experiment
from m269_grader.scoring.follow_through import Edit, Scored
from m269_grader.scoring.judge import Judgement
from m269_grader.scoring.trial import Trial

MOST_DRAFTS = 3
# Where there is no sandbox, a changed version of such code could harm the instructor's files.
REACHES_OUT = re.compile(
    r"\b(shutil|subprocess|ctypes|pathlib|socket)\b|\bos\.(?!system\b)|from os "
)
EFFORT_IF_NAMED = 0.4  # the student has a hint already


class Change(NamedTuple):
    """What the search has led to.

    Attributes:
        fix: A change that has been seen to pass every case, or to be a first step.
        edit: The same change, if it passes every case.
        put_right: The cases that it puts right, each as its requirement's index and its own.
        single_faults: If the code has two separate faults, versions with each of them alone.
        repaired: The code once its syntax is repaired, if that was needed, and how it does.
    """

    fix: Fix | None = None
    edit: Edit | None = None
    put_right: Collection[tuple[int, int]] = ()
    single_faults: Sequence[Trial] = ()
    repaired: tuple[Trial, Judgement] | None = None

    @property
    def lines(self) -> Sequence[int]:
        """The lines that the fix changes, if there is one."""
        return self.fix.lines if self.fix else ()


class Proposal(NamedTuple):
    """A change that the search claims to help: the target's text after each edit."""

    target: Target
    texts: list[str]


def find(scored: Scored, suspects: Collection[str], *, is_named: bool) -> Experiment[Change]:
    """Return the best fix that makes the function right, or else the best first step.

    Helpers that are `suspects` come first. If the mistake `is_named`, the search is a short one.
    """
    trial = scored.best
    if draft := (yield from _earlier_draft(trial)):
        return draft
    if reaches_out(trial.own):
        return Change()
    targets = [each for each in targets_in(trial, suspects) if _has_its_own_lines(trial, each)]
    if any(finding.kind is Kind.WRONG_HELPER for finding in scored.result.findings):
        targets = [each for each in targets if each.definition.defines != trial.name]
    if not targets:
        return Change()
    change = Change()
    for proposal in (yield from _search(trial, targets, is_named=is_named)):
        change = yield from _confirmed(scored, proposal)
        if change.fix:
            break
    return change


def reaches_out(code: Iterable[Statement]) -> bool:
    """Tell whether some code is unsafe to edit at random."""
    return any(REACHES_OUT.search(statement.text) for statement in code)


def _has_its_own_lines(trial: Trial, target: Target) -> bool:
    """Tell whether a definition's lines have their own numbers. A helper's fix may move them."""
    cell = trial.program.parts[target.definition.part].cell["source"]
    return not trial.fixed or cell.strip().count("\n") == target.versions[0].strip().count("\n")


def _confirmed(scored: Scored, proposal: Proposal) -> Experiment[Change]:
    """Mark the code with a change, and return what that change turns out to be."""
    trial, (target, texts) = scored.best, proposal
    part, versions = target.definition.part, target.versions_after(texts)
    change, before = Change(), scored.found
    if len(target.versions) > 1:
        repaired = trial.edited(part, target.versions[-1])
        before = yield from repaired.run()
        change = Change(single_faults=[repaired])
        if trial.syntax_errors:
            change = change._replace(repaired=(repaired, before))
    elif scored.keeps_state:  # its marks may come from a run with no state
        before = yield from trial.run()
    if not (fix := as_small_fix(trial, part, versions)):
        return change
    after = (yield from trial.edited(part, versions[-1]).run()) if texts else before
    put_right = after.passed - before.passed
    if after.result.right:
        faults = [
            trial.edited(part, x) for x in _with_one_fault_each(versions, len(target.versions))
        ]
        edit = Edit(part, versions[-1], target.definition.defines)
        return change._replace(fix=fix, edit=edit, put_right=put_right, single_faults=faults)
    is_more_left = bool(after.failed)  # it isn't, if only a person's verdict on speed is missing
    if put_right and is_more_left and _breaks_nothing(before, after):
        return change._replace(fix=fix.as_first_step(), put_right=put_right)
    return change


def _breaks_nothing(before: Judgement, after: Judgement) -> bool:
    """Tell whether a change keeps every case that passed, and every requirement that was earned.

    One about speed can be earned though its cases give wrong results.
    """
    pairs = zip(before.result.requirements, after.result.requirements)
    keeps_marks = all(new.earned for old, new in pairs if old.earned and old.marks)
    return keeps_marks and before.passed <= after.passed and not after.result.breach


def _earlier_draft(trial: Trial) -> Experiment[Change | None]:
    """Return an earlier definition of the student's as the fix, if one passes every case."""
    definitions = trial.definitions
    drafts = [statement.text for statement in definitions[-2::-1] if not is_stub(statement.node)]
    for text in [*dict.fromkeys(drafts)][:MOST_DRAFTS]:
        last = definitions[-1]
        python = with_definition(trial.program.python(last.part), last, text)
        if text != last.text and (yield from trial.edited(last.part, python).run()).result.right:
            cell = trial.program.parts[last.part].cell["id"]
            fix = Fix(cell, [last.start + 1], last.text, text, is_slip=True, is_draft=True)
            return Change(fix, Edit(last.part, python, trial.name))
    return None


def _search(trial: Trial, targets: list[Target], *, is_named: bool) -> Experiment[list[Proposal]]:
    """Search, in the sandbox, for small edits of the targets, and return the best few."""
    check, starts = trial.check, tuple(target.start for target in targets)
    task = SearchTask(
        function=check.name,
        setup=check.setup,
        cases=[at_small_sizes(requirement.cases) for requirement in check.marked],
        starts=starts,
        answer=trial.answers.start_of(trial.name),
        new_cases=(yield from new_inputs.cases_for(trial)),
        uses=check.uses,
        forbid=check.rules.forbid if check.rules else (),
    )
    if is_named:
        task = task._replace(most_edits=2, effort=EFFORT_IF_NAMED)
    modules = trial.program.modules
    key = check, starts, is_named, *modules
    results = yield [*modules, Task(key, partial(search.search, task))]
    return [Proposal(targets[each.start], each.texts) for each in claims_in(results, len(targets))]


def claims_in(results: JobResult, starts: int) -> list[Found]:
    """Return what a search of so many starts says that it has found. It ran the student's code."""
    with suppress(ValueError, TypeError, LookupError, RecursionError):
        found = [] if isinstance(results, Unreadable) else json.loads(results[-1].found)
        claims = [Found(range(starts)[n], [*map(str, texts)], bool(x)) for n, texts, x in found]
        return [x for x in claims[: MOST_FOUND + 1] if len("".join(x.texts)) < 10 * MOST_CHARACTERS]
    return []


def as_small_fix(trial: Trial, part: int, versions: Versions) -> Fix | None:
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
        before, after = as_typed(old, new, around[-1].start, around[-1].end), around[-1].text
    size = measure(before, after)
    if not size.is_small or before == after:
        return None
    cell, lines = trial.program.parts[part].cell["id"], places(old, new)
    is_slip = len(versions) == 2 and size.is_slight
    helpers = [s.defines for s in around[-1:] if s.defines != trial.name]
    return Fix(cell, lines, before, after, is_slip, within=methods_at(old, lines) or helpers)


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
