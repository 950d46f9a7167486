"""The one way from a repaired notebook to its marks: run, judge, be fair, and say why."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import KEY, Cell, Notebook
from m269_grader.checks.result import CheckResult, NotRun, Output, display, stored, trouble
from m269_grader.course.errors import Unreadable
from m269_grader.course.folder import Assignment
from m269_grader.diagnosis.causes import broken, definitions, is_stub
from m269_grader.diagnosis.explain import explained
from m269_grader.sandbox.protocol import Event
from m269_grader.sandbox.runner import Inquiry, Key, Runner
from m269_grader.scoring import own_tables
from m269_grader.scoring.follow_through import Edit, fairly
from m269_grader.scoring.judge import Judgement
from m269_grader.scoring.missing_features import hold
from m269_grader.scoring.program import Program
from m269_grader.scoring.trial import Scheme, Trial
from m269_util import Ending

MARKS_ONLY = "M269_MARKS_ONLY"  # the benchmark sets it, to measure what explaining costs


def scheme_of(assignment: Assignment) -> Scheme:
    """Return how a course's assignment is marked."""
    explains = not os.environ.get(MARKS_ONLY)
    return Scheme(assignment.support, assignment.source, assignment.slip_credit, explains)


def mark(
    runner: Runner, work: Iterable[tuple[Key, Notebook]], scheme: Scheme
) -> Iterator[tuple[Key, Notebook]]:
    """Fill in each notebook's outputs, or else its `problem`, and yield it once it is done."""
    return runner.run((_inquiry(scheme, key, each) for key, each in work), scheme.beside)


def _inquiry(scheme: Scheme, key: Key, work: Notebook) -> Inquiry[tuple[Key, Notebook]]:
    program = Program.of(work)
    seen = yield [each.step for each in program.parts]
    for cell in filter(notebook.is_check, work["cells"]):
        _score(cell, {"text/plain": "This check gave no result, so it scores 0."}, 0.0)
    if isinstance(seen, Unreadable):
        work["metadata"].setdefault(KEY, {})["problem"] = str(seen)
        return key, work
    found: dict[str, Judgement] = {}
    results: dict[str, CheckResult] = {}
    for part in program.parts:
        part.cell["outputs"] = part.cell["outputs"] if notebook.is_check(part.cell) else []
    for (cell, _, check, _), gave in zip(program.parts, seen):
        if check and check.table:
            asked = program.after(seen), check, gave.found, scheme
            results[check.function] = yield from own_tables.marked(*asked)
        elif check:
            found[check.function] = scheme.judged(check, gave.observed)
        elif not notebook.is_check(cell):
            cell["outputs"] += [_output(*each) for each in gave.said]
    results |= {name: each.result for name, each in found.items()}
    if scheme.source and any(any(each.failing) or not each.result.right for each in found.values()):
        python = work["metadata"].get(KEY, {}).get("python", "")
        results |= yield from _examined(scheme, program.after(seen), found, python)
    for name, result in results.items():
        _score(program.parts[program.places[name]].cell, stored(result), result.score)
    if held := [name for name, each in results.items() if each.hold]:
        cells = [program.parts[program.places[name]].cell for name in held]
        work["metadata"].setdefault(KEY, {})["held"] = [*map(notebook.grade_id, cells)]
    return key, work


def _examined(
    scheme: Scheme, program: Program, found: dict[str, Judgement], python: str
) -> Inquiry[dict[str, CheckResult]]:
    """Look further into each function that fails anything, helpers before their callers."""
    results, fixes = {}, dict[str, Edit]()
    faulty = {name for name, each in found.items() if not each.result.right}
    names = [name for name, each in found.items() if name in faulty or any(each.failing)]
    reach = {name: program.called_by(name) for name in names}
    for name in sorted(names, key=lambda name: len(reach[name])):
        check, own = program.parts[program.places[name]].check, found[name]
        assert check
        trial = Trial(scheme, program, check)
        others = {each for each in faulty if name not in reach[each]}  # or each would wait
        marked = yield from fairly(trial, own, others, fixes)
        result = marked.result
        if not result.right and check.is_lenient:
            result = replace(result, hold=hold(marked, own.errors, python))
        last = definitions(trial)[-1:]
        is_untouched = all(map(is_stub, last)) and not broken(trial)
        is_idle = bool(last and check.is_lenient and not (own.is_proven or own.result.not_run))
        is_blank = is_untouched and (is_idle or own.only(Ending.UNWRITTEN))
        if result.hold or (is_blank and not result.calls):
            verdicts = [replace(each, failure=None) for each in result.verdicts]
            why = None if result.hold else NotRun.NOT_ATTEMPTED
            marked = replace(marked, result=replace(result, verdicts=verdicts, not_run=why))
            result = marked.result
        if scheme.explains and not result.hold:
            result, edit = yield from explained(marked, own)
            fixes |= {name: edit} if edit else {}
        if result.fix and result.fix.is_slip:
            lost = sum(each.marks for each in result.verdicts) - result.score
            credit = round(scheme.slip_credit * lost, 2)
            result = replace(result, score=round(result.score + credit, 2), credit=credit)
        results[name] = result
    return results


def _score(cell: Cell, forms: dict[str, Any], score: float) -> None:
    """Give a check the outputs from which nbgrader reads `score`. None would be full marks."""
    marks = display({"text/plain": str(min(score, notebook.points(cell) or 0))})
    last = marks | {"output_type": "execute_result", "execution_count": None}
    cell["outputs"] = [display(forms), last]
    cell["source"] = notebook.without_secrets(cell["source"])  # a wall of base64


def _output(event: Event, text: str) -> Output:
    return trouble(text) if event is Event.FAILED else display({"text/plain": text})
