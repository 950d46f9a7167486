"""The search for a fix, in a live kernel. It has only the table and the handout's cases."""

import ast
import builtins
import random
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from types import FunctionType
from typing import NamedTuple

from m269_coach.cases import at_small_sizes, is_growth, is_only_data
from m269_coach.copying import WRITING_NAMES, Reach
from m269_coach.findings.calls import is_judged_whole
from m269_coach.findings.evidence import Evidence, Outcome, OwnCode
from m269_coach.findings.finding import Finding, Kind
from m269_coach.findings.places import methods_at, where_to_change
from m269_coach.fixes.bench import FILE, Snippet, Start, compiled
from m269_coach.fixes.search import search
from m269_coach.fixes.size import places
from m269_coach.fixes.task import Task
from m269_coach.practice import PracticeRun
from m269_util import Case, Function, Names, Report

SECONDS = 1.25  # a student is waiting, so here the clock counts too
# Seconds to search, and to try a change, if the student has waited for an endless loop already.
ENDLESS_SEARCH, ENDLESS_TRIAL = 0.75, 0.4
MOST_DEFINITIONS = 3
MOST_CHARACTERS = 6000  # in a definition
LONGEST_ROW = 500  # characters. A longer row only confirms a fix


class NotebookFix(NamedTuple):
    """A change to a definition, and the failures that it puts right. If `is_whole`, that is all."""

    code: OwnCode
    after: str
    is_whole: bool
    put_right: list[Outcome]

    def finding(self, function: str) -> Finding:
        """Return the finding that says where the change is, but not what it is."""
        before, marked = self.code.text, places(self.code.text, self.after)
        lines = [place + self.code.line - 1 for place in marked]
        within = methods_at(before, marked) or [self.code.name] * (self.code.name != function)
        is_exact = all(is_judged_whole(each.case) for each in self.put_right)
        text = where_to_change(
            lines,
            within,
            before,
            self.after,
            is_whole=self.is_whole,
            in_notebook=True,
            call="this call" if is_exact else "a failing case",
        )
        return Finding(Kind.PLACE, text, "", self.code.name, self.code.cell, lines)


def find(report: Report, run: PracticeRun, evidence: Evidence) -> NotebookFix | None:
    """Return a small change that passes the cases and the rows, or else a first step."""
    code = [each for each in evidence.code if len(each.text) < MOST_CHARACTERS][:MOST_DEFINITIONS]
    if not code:
        return None
    task, state = _task(report, run, code), random.getstate()
    task = task._replace(seconds=ENDLESS_SEARCH) if evidence.has_endless_case else task
    assert task.fill
    try:
        for start, texts, _ in (found for found in search(task) if found.texts):
            names: Names = {"__name__": "__main__"}
            task.fill(names)
            with run.limited(SECONDS):
                run.caller.call(partial(exec, compiled(texts[-1], FILE), names))
            if fix := _confirmed(report, run, evidence, names[task.function]):
                return NotebookFix(code[start], texts[-1], *fix)
    finally:
        random.setstate(state)
    return None


def _confirmed(
    report: Report, run: PracticeRun, evidence: Evidence, changed: Function
) -> tuple[bool, list[Outcome]] | None:
    """Try a changed function. If it helps, return whether it is right, and what it puts right.

    It gets less time than the student's own, so being stopped doesn't show that it is still wrong.
    """
    before = [each for each in evidence.outcomes if not is_growth(each.case)]
    seconds = ENDLESS_TRIAL if evidence.has_endless_case else SECONDS
    after = PracticeRun(run.practice, changed).try_cases([each.case for each in before], seconds)
    pairs = [*zip(before, after)]
    put_right = [old for old, new in pairs if new.has_passed and not old.has_passed]
    if any(old.has_passed and not new.has_passed for old, new in pairs):
        return None
    if report.first_failure(changed, [row.case for row in report.table_rows if not row.failure]):
        return None
    failed_rows = [row.case for row in report.table_rows if row.failure]
    failed_case = next((each for each in after if not each.has_passed), None)
    if not (failure := failed_case or report.first_failure(changed, failed_rows)):
        return True, put_right
    return (False, put_right) if put_right and not failure.seen.is_endless else None


def _task(report: Report, run: PracticeRun, definitions: Sequence[OwnCode]) -> Task:
    """Return what the search for a fix needs: the student's definitions to edit, and the cases.

    An edit must pass the practice cases, and those rows of the test table that can run without the
    notebook.
    """
    practice, notebook = run.practice, run.reach.notebook
    functions = [
        f for f in [*notebook.values()] if type(f) is FunctionType and f.__globals__ is notebook
    ]
    reaches = [run.reach, *(reach for reach in map(Reach, functions) if reach.is_pure)]

    def fill(names: Names) -> None:
        """Copy in the function, and any other that the student may have meant to call."""
        for reach in reaches:
            names[getattr(reach.function, "__name__", practice.function)] = reach.copy_into(names)

    snippets = tuple(Snippet(definition.text) for definition in definitions)
    by_requirement = groupby(practice.cases, key=lambda pair: pair[0])
    groups = [at_small_sizes(case for _, case in pairs) for _, pairs in by_requirement]
    rows = [case for case in report.cases if _stands_alone(case, practice.function)]
    writing = WRITING_NAMES if run.reach.modules & {"numpy", "pandas"} else ()
    return Task(
        function=practice.function,
        setup=practice.setup,
        cases=[*groups, rows],
        starts=[Start(snippets, at, d.text) for at, d in enumerate(definitions)],
        new_cases=practice.new_cases,
        seconds=SECONDS,
        fill=fill,
        uses=practice.uses,
        forbid=[*(practice.rules.forbid if practice.rules else ()), *writing],
    )


def _stands_alone(case: Case, function: str) -> bool:
    """Tell whether a row's case is small, and needs nothing of the notebook but the function.

    The search for a fix tries only such rows on its edits, as it runs them apart from the notebook.
    """
    if not is_only_data(case) or len(repr([case.inputs, case.expected.value])) >= LONGEST_ROW:
        return False
    names = [node for node in ast.walk(ast.parse(case.code)) if isinstance(node, ast.Name)]
    assigned = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return {name.id for name in names} <= {function, *assigned, *vars(builtins)}
