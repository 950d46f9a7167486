"""What a student may be told of a test cell.

A message or a value comes only from a run without the hidden tests, so it can't quote one.
"""

import ast
import builtins
from dataclasses import replace

from m269_coach.findings.finding import Finding, Kind
from m269_coach.findings.fingerprints import fingerprint
from m269_coach.findings.stubs import is_idle
from m269_grader.analysis import notebook
from m269_grader.analysis.authorship import Authorship
from m269_grader.analysis.names import parse, span
from m269_grader.analysis.notebook import Notebook
from m269_grader.checks.result import WIDTH, CheckResult, Failure, NotRun
from m269_grader.course.errors import Unreadable
from m269_grader.sandbox.protocol import CellError
from m269_grader.sandbox.runner import Experiment
from m269_grader.scoring.cell_scores import (
    RanCell,
    error_sentence,
    error_with_lines,
    errors_behind,
    failed_above,
    was_stopped,
)
from m269_grader.scoring.follow_through import Scored
from m269_grader.scoring.judge import not_run
from m269_grader.scoring.running import NotebookRun, SubmissionRun, run_submission
from m269_grader.scoring.scheme import Scheme
from m269_grader.scoring.score import authorship_of
from m269_util import contrast, quote_line


def run_visible_tests(scheme: Scheme, run: SubmissionRun) -> Experiment[SubmissionRun]:
    """Return a run of the submission as its student has it, with no hidden test in any cell.

    That is the first run if nothing went wrong in it, or if nothing in it was hidden.
    """
    cells = [ran for each in run.notebooks.values() for ran in each.cells]
    if not any(ran.error or ran.warning for ran in cells):
        return run
    work = {stem: _as_handed_out(each) for stem, each in run.notebooks.items()}
    if all(_sources(work[stem]) == _sources(each.notebook) for stem, each in run.notebooks.items()):
        return run
    again = yield from run_submission(scheme, replace(run.handed, work=work))
    return replace(run, notebooks={}) if isinstance(again, Unreadable) else again


def _sources(work: Notebook) -> list[str]:
    """Return the text of each cell of a notebook."""
    return [cell["source"] for cell in work["cells"]]


def _as_handed_out(run: NotebookRun) -> Notebook:
    """Return a copy of a notebook without its hidden tests."""
    visible = run.scheme.visible_code.get(run.stem, {})
    stopped = {id(ran.cell) for ran in run.cells if ran.error and was_stopped(ran.error)}
    cells = []
    for cell in run.notebook["cells"]:
        twin = dict(cell)
        if notebook.is_locked(cell) and notebook.is_code(cell):
            text = visible.get(notebook.grade_id(cell), cell["source"])
            twin["source"] = cell["source"] if text.strip() == cell["source"].strip() else text
        if notebook.is_check(cell) and id(cell) in stopped:  # our own words say all about that
            twin["metadata"] = cell["metadata"] | {"tags": ["skip-execution"]}
        cells.append(twin)
    return run.notebook | {"cells": cells}


def visible_cells(run: NotebookRun, visible: SubmissionRun) -> list[RanCell]:
    """Return what each of a notebook's cells did in the run without hidden tests."""
    if run.stem in visible.notebooks:
        return visible.notebooks[run.stem].cells
    cells = filter(notebook.is_code, _as_handed_out(run)["cells"])  # that run gave nothing
    return [RanCell(cell, [], None) for cell in cells] if run.cells else []


def explain(scored: Scored, submission: SubmissionRun, visible: SubmissionRun) -> CheckResult:
    """Return a test cell's result, with what its student may know of any failure."""
    result, check = scored.result, scored.handed_in.check
    *earned, lost = result.requirements
    if not lost.failure:
        return result
    run = submission.notebooks[scored.handed_in.stem]
    ran = run.cells_down_to(check.name)
    shown, error = visible_cells(run, visible)[: len(ran)], ran[-1].error
    if error and result.out_of and _is_unattempted(ran):
        return not_run(check, NotRun.NOT_ATTEMPTED).result
    if error:
        failure = _failure(ran, shown, authorship_of(submission, run))
    else:
        failure = Failure(note=_why_marks_were_lost(result, ran[-1], shown[-1]))
    line = str(error.places[0].line) if error and error.places else ""
    stopped = {id(each) for each in failed_above(ran)} if result.out_of else set()
    errors = [twin.error for each, twin in zip(ran, shown) if id(each) in stopped and twin.error]
    return replace(
        result,
        requirements=[*earned, replace(lost, failure=failure)],
        fingerprint=fingerprint([failure.code, failure.actual, failure.note, line]),
        findings=[*map(_stopped_above, errors)],
    )


def _stopped_above(error: CellError) -> Finding:
    """Return the finding for an error in a cell above a test."""
    text = f"A cell above it stops with an error. {error_with_lines(error)}"
    return Finding(Kind.CELL_STOPPED, text, f"a cell above it stops with {error.name}")


def _is_unattempted(ran: list[RanCell]) -> bool:
    """Tell whether the last of these cells fails because the answer above it is still the stub."""
    answers = [each.cell for each in ran if notebook.is_answer(each.cell)]
    is_unwritten = errors_behind(ran)[0].name == "NotImplementedError"
    return is_unwritten and bool(answers) and notebook.is_as_labelled(answers[-1])


def _why_marks_were_lost(result: CheckResult, test: RanCell, shown: RanCell) -> str:
    """Say why a test cell that ended with no error lost marks."""
    if result.score or not test.warning:
        return f"Its tests give {result.score:g} of the {result.out_of:g} marks."
    note = "It writes a warning or an error message, and nbgrader then gives no marks."
    said = shown.warning.strip()[-300:]
    return f"{note} It says: {said}" if said else note


def _failure(ran: list[RanCell], shown: list[RanCell], authorship: Authorship) -> Failure:
    """Describe, for the student, the error in the test cell that is the last of those that `ran`.

    `shown` is the same cells, run without hidden tests. Messages and values are quoted only from
    that run, so that no hidden test is given away.
    """
    test, error = shown[-1], shown[-1].error or ran[-1].error
    assert error
    where = _students_line(error, ran)
    if not test.error:
        has_hidden_tests = ran[-1].cell["source"] != test.cell["source"]
        return Failure(note=_hidden_failure(error, has_hidden_tests=has_hidden_tests) + where)
    words = error_sentence(error)
    if not error.places:
        return Failure(note=words)
    line = error.places[0].line
    code, failing = _down_to(test.cell["source"], line)
    if len(error.sides) == 2 and failing:
        yours = authorship.students_side([each.cell for each in shown[:-1]], test.cell, line)
        return _unequal_sides(code, error, yours)
    if words == "AssertionError." and not where:
        note = "That assertion is false." if failing else "An assertion is false."
        return Failure(code, note=note, reprs=(words, ""))
    return Failure(code, note=words + where, reprs=(words, ""))


def _unequal_sides(code: str, error: CellError, yours: int | None) -> Failure:
    """Describe a failed `assert a == b`. `yours` is the student's side, if that is known."""
    if yours is None:
        left, right = contrast(error.sides[0], error.sides[1], WIDTH)
        note = f"The two sides differ: {left} on the left, and {right} on the right."
        return Failure(code, note=f"{note} {error.text}".strip(), reprs=(note, ""))
    got, wanted = error.sides[yours], error.sides[1 - yours]
    actual, expected = contrast(got, wanted, WIDTH)
    reprs = got[:WIDTH], wanted[:WIDTH]
    return Failure(code, expected=expected, actual=actual, note=error.text, reprs=reprs)


def _students_line(error: CellError, ran: list[RanCell]) -> str:
    """Quote, after a space, the innermost line of the student's that led to an error, if any."""
    own = [each.cell["source"] for each in ran if not notebook.is_locked(each.cell)]
    for place in reversed(error.places[1:]):
        is_outside_test = place.cell != error.places[0].cell
        if is_outside_test and place.code and any(place.code in source for source in own):
            return f" {quote_line(place.function, place.line, place.code)}"
    return ""


def _down_to(source: str, line: int) -> tuple[str, ast.stmt | None]:
    """Return a cell's code down to the statement at a line, and that statement.

    This is what a page shows of a failed test, so earlier statements that only test are left out.
    """
    source = source.strip()  # as IPython numbers its lines
    tree = None if source.startswith("%%") else parse(source)[1]
    if not (begun := [node for node in (tree.body if tree else []) if span(node)[0] < line]):
        return source, None
    kept = [node for node in begun[:-1] if not (isinstance(node, ast.Assert) or is_idle(node))]
    lines = source.split("\n")
    numbers = {n for node in [*kept, begun[-1]] for n in range(len(lines))[slice(*span(node))]}
    return "\n".join(lines[n] for n in sorted(numbers)), begun[-1]


def _hidden_failure(error: CellError, *, has_hidden_tests: bool) -> str:
    """Say only what kind of error a hidden test met: its message could quote the test."""
    if was_stopped(error):
        return error_sentence(error)
    which = "A hidden test fails" if has_hidden_tests else "It fails once the hidden tests have run"
    is_built_in = isinstance(vars(builtins).get(error.name), type)
    if is_built_in and error.name != "AssertionError":
        return f"{which}, with {error.name}."
    return f"{which}."
