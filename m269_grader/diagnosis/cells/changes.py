"""Finding a fix or a first step in a function or class, and having the real tests confirm it."""

import ast
import re
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from m269_coach.findings.stubs import is_stub
from m269_coach.fixes.likeness import POWERFUL
from m269_coach.fixes.size import tokens
from m269_coach.fixes.task import Found
from m269_coach.fixes.task import Task as SearchTask
from m269_grader.checks.result import Fix
from m269_grader.diagnosis import fixes
from m269_grader.diagnosis.cells.derived import HIDDEN, KINDS, NEW, VISIBLE, Suspect
from m269_grader.diagnosis.cells.narrowing import data_files, names_used, trial_of
from m269_grader.diagnosis.cells.statement_cases import statement_cases
from m269_grader.diagnosis.targets import Target, targets_in
from m269_grader.inputs.new_cases import spread
from m269_grader.recording.statements import search_by_tests
from m269_grader.sandbox.protocol import CellError, Task
from m269_grader.sandbox.runner import Experiment
from m269_grader.scoring.follow_through import Edit
from m269_grader.scoring.judge import Judgement
from m269_grader.scoring.trial import Trial
from m269_util import Case

MOST_LISTED, MOST_NEW = 20, 80  # cases for the search: of each requirement, and new ones
MOST_FAILING, MOST_PASSING = 10, 20  # of a class's scripts, that stand for a test cell
BAN = re.compile(r"(?i)(?:without|\bnot|n't|\bno|avoid)\b(?:(?!\.\s).){0,80}", re.DOTALL)

Listed = list[list[Case]]


class Mending(NamedTuple):
    """A change that has been confirmed, and the cases that it puts right."""

    fix: Fix | None = None
    put_right: frozenset[tuple[int, int]] = frozenset()

    @property
    def worth(self) -> tuple[bool, ...]:
        """How much good it does, to compare it with another."""
        return (True, self.fix.is_whole, self.fix.passes_its_cell) if self.fix else (False,)


def find(suspect: Suspect, error: CellError | None) -> Experiment[Mending]:
    """Search by the recorded cases, which are quick. If they mislead, use the test's own code.

    `error` is the one that the test cell ended in.
    """
    trial = suspect.trial
    if fixes.reaches_out(trial.own) or (error and _is_in_a_stub(trial, error)):
        return Mending()
    before = yield from suspect.as_it_is()
    listed, new = _scripts(suspect, before) if suspect.is_class else _calls(suspect, before)
    best, was_misled = Mending(), True
    if listed:
        best, was_misled = yield from _search(suspect, trial, listed, new)
    if was_misled and not (best.fix and best.fix.is_whole):
        asserted = statement_cases(suspect.test)
        uses = sorted({*trial.check.uses, *names_used(asserted)} - {trial.name})
        trial = trial_of(suspect.test, replace(trial.check, uses=uses), suspect.last_test)
        second, _ = yield from _search(suspect, trial, [asserted, *listed], new)
        best = max(best, second, key=lambda each: each.worth)
    return best


def _is_in_a_stub(trial: Trial, error: CellError) -> bool:
    """Tell whether a test ended in a method that hasn't been written, which no fix could do."""
    nodes = (node for each in trial.own_code for node in ast.walk(each.tree))
    stubs = {node.name for node in nodes if isinstance(node, ast.FunctionDef) and is_stub(node)}
    is_in_one = any(place.function in stubs for place in error.places[-1:])
    return error.name == "NotImplementedError" and is_in_one


def _calls(suspect: Suspect, before: Judgement) -> tuple[Listed, list[Case]]:
    """Return the calls that a function's fix must pass, if it fails any, and the new inputs."""
    derived = suspect.derived
    fails = any(x.failed for x, (kind, _) in zip(before.evidence, derived.groups) if kind != NEW)
    listed = [spread(cases, MOST_LISTED) for cases in derived.cases(VISIBLE, HIDDEN)]
    new = spread([case for cases in derived.cases(NEW) for case in cases], MOST_NEW)
    return listed if fails or before.result.not_run else [], new


def _scripts(suspect: Suspect, before: Judgement) -> tuple[Listed, list[Case]]:
    """Return a few of a class's scripts that stand for the test cell, if any fails, and others.

    They are short, so the search looks only at the methods that matter.
    """
    failing, passing, is_unrun = list[Case](), list[Case](), bool(before.result.not_run)
    for at in suspect.places(NEW):
        evidence = before.evidence[at]
        for number, case in enumerate(suspect.derived.check.requirements[at].cases):
            if number in evidence.failed:
                failing.append(case)
            elif number < evidence.tried or is_unrun:
                passing.append(case)
    listed = [failing[:MOST_FAILING], spread(passing, MOST_PASSING)]
    others = spread([*failing[MOST_FAILING:], *passing], MOST_NEW)
    return listed if failing or (is_unrun and passing) else [], others


def _search(
    suspect: Suspect, trial: Trial, listed: Listed, new: list[Case]
) -> Experiment[tuple[Mending, bool]]:
    """Return the best change that one search leads to, and whether it claimed a whole fix."""
    codes = (*(case.code for cases in listed for case in cases),)

    def search() -> Experiment[tuple[list[Target], list[Found]]]:
        """Return what may be edited, and what the search claims."""
        if not (targets := [*targets_in(trial, ())]):
            return [], []
        starts, answer = (*(each.start for each in targets),), trial.answers.start_of(trial.name)
        task = SearchTask(trial.name, "", listed, starts, answer, new, uses=trial.check.uses)
        task = task._replace(forbid=_frowned_on(trial, answer.text))
        key = suspect.derived.check, starts, codes, *data_files(trial)
        results = yield [*trial.program.files, Task(key, partial(search_by_tests, task))]
        return targets, fixes.claims_in(results, len(starts))

    targets, claims = yield from suspect.inquiry.once((suspect.key, codes), search)
    best = Mending()
    for start, texts, is_whole in claims:
        mending = yield from _confirmed(suspect, targets[start], texts)
        best = max(best, mending, key=lambda each: each.worth)
        if best.fix and (best.fix.is_whole or not is_whole):
            break
    return best, any(each.is_whole for each in claims)


def _frowned_on(trial: Trial, model: str) -> list[str]:
    """Return the powerful built-ins that the notebook seems to ban, and the model answer lacks."""
    cells = trial.scheme.templates[trial.stem]["cells"]
    clauses = BAN.findall(" ".join(cell["source"] for cell in cells))
    return sorted(POWERFUL.intersection(tokens(" ".join(clauses))).difference(tokens(model)))


def _confirmed(suspect: Suspect, target: Target, texts: list[str]) -> Experiment[Mending]:
    """Try a change on the real test cells and on the cases, and return what it turns out to be."""
    inquiry, trial, part = suspect.inquiry, suspect.trial, target.definition.part
    versions = target.versions_after(texts)
    if not (fix := fixes.as_small_fix(trial, part, versions)):
        return Mending()
    if not fix.within and suspect.test.check.subjects != (trial.name,):
        fix = replace(fix, within=[trial.name])
    edit = Edit(part, versions[-1], target.definition.defines)
    if not (fix := (yield from inquiry.confirmed(suspect.test, fix, edit, _alike(suspect)))):
        return Mending()
    before = yield from suspect.as_it_is()
    after = yield from inquiry.once((suspect.key, edit), trial.edited(part, edit.python).run)
    put_right, own = frozenset(after.passed - before.passed), suspect.places(*KINDS)
    if suspect.fails_visibly and not (suspect.is_class or suspect.places(VISIBLE)):
        own = suspect.places(NEW) if suspect.subject.new[1:] else []  # a lone one is a boundary
    is_a_step = before.passed <= after.passed and any(at in own for at, _ in put_right)
    does_help = fix.is_whole or fix.passes_its_cell or is_a_step
    return Mending(fix, put_right) if does_help else Mending()


def _alike(suspect: Suspect) -> set[str]:
    """Return the test cells that are about just this function, which a whole fix must pass too."""
    if suspect.is_class or suspect.test.stand_ins:
        return set()
    trials = map(suspect.inquiry.run.trial, suspect.subject.checks)
    own = (each for each in trials if each.check.subjects == (suspect.subject.name,))
    return {each.name for each in own if not each.answers_needed}
