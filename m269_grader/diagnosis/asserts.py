"""What a student may be told of a plain test cell.

A message or a value comes only from a run without the hidden tests, so it can't quote one.
"""

import ast
import builtins
from dataclasses import replace

from m269_grader.analysis import notebook
from m269_grader.analysis.authorship import Authorship
from m269_grader.analysis.names import parse, span
from m269_grader.analysis.stubs import is_idle
from m269_grader.checks.result import UNSHOWN, CheckResult, Failure, Hold, NotRun, Verdict
from m269_grader.course import files
from m269_grader.scoring.failure import WIDTH
from m269_grader.scoring.ran import Error, Ran, failed_above, warning
from m269_util import contrast

PASSES = "its tests pass"


def left_to_a_person(title: str, points: float, hold: Hold) -> CheckResult:
    """Return the result of a test that gets no automatic marks."""
    return CheckResult(title, 0.0, [Verdict(PASSES, points, False)], [], hold=hold)


def result_of(title: str, score: float, ran: list[Ran], authorship: Authorship) -> CheckResult:
    """Return the result of the last cell that ran, given its score."""
    test, points = ran[-1], notebook.points(ran[-1].cell) or 0
    failure = _failure(test, ran, score, points, authorship)
    verdicts = [Verdict(PASSES, points, not failure, failure)]
    if 0 < score < points:
        part = Verdict("it earns part of the marks", score, True)
        verdicts = [part, Verdict(PASSES, points - score, False, failure)]
    gist = failure and (
        failure.code,
        failure.actual,
        failure.note,
        test.error and [p.line for p in test.error.places[:1]],
    )
    behaviour = files.digest(ascii(gist).encode())
    if not (test.error and points):
        return CheckResult(title, float(score), verdicts, [], None, behaviour)

    above = failed_above(ran)
    first = next(each.error for each in [*above, test] if each.error)
    answers = [each for each in ran if notebook.is_answer(each.cell)][-1:]
    if first.name == "NotImplementedError" and any(each.is_untouched for each in answers):
        return CheckResult(title, 0.0, [Verdict(PASSES, points, False)], [], NotRun.NOT_ATTEMPTED)
    causes = [f"A cell above it stops with an error. {r.shown.told}" for r in above if r.shown]
    return CheckResult(title, float(score), verdicts, [], None, behaviour, causes=causes)


def _failure(
    test: Ran, ran: list[Ran], score: float, points: float, authorship: Authorship
) -> Failure | None:
    if not test.error:
        if warning(test.cell) and not score:
            note = "It writes a warning or an error message, and nbgrader then gives no marks."
            said = warning(test.public).strip()[-300:]
            return _unshown(note + f" It says: {said}" * bool(said))
        note = f"Its tests give {score:g} of the {points:g} marks."
        return _unshown(note) if score < points else None
    error = test.shown or test.error
    own = {each.cell["source"] for each in ran if not notebook.is_locked(each.cell)}
    inner = [each for each in error.places[1:] if each.cell != error.places[0].cell and each.code]
    inner = [each for each in inner if any(each.code in source for source in own)]
    where = "".join(f" {each.words}" for each in inner[-1:])
    if not test.shown:
        return _unshown(_hidden(test, error) + where)
    if not error.places:
        return _unshown(error.words)
    code, failing = _up_to(test.public["source"], error.places[0].line)
    if len(error.sides) == 2 and failing:
        earlier = [each.public for each in ran[:-1]]
        yours = authorship.students_side(earlier, test.public, error.places[0].line)
        if yours is None:
            left, right = contrast(error.sides[0], error.sides[1], WIDTH)
            note = f"The two sides differ: {left} on the left, and {right} on the right."
            return Failure(code, [], "", "", f"{note} {error.text}".strip(), reprs=[note, ""])
        got, wanted = error.sides[yours], error.sides[1 - yours]
        reprs = [got[:WIDTH], wanted[:WIDTH]]
        return Failure(code, [], *contrast(wanted, got, WIDTH), error.text, reprs=reprs)
    is_bare = error.words == "AssertionError." and not where
    note = f"{'That' if failing else 'An'} assertion is false." if is_bare else error.words
    return Failure(code, [], "", "", note + where, reprs=[error.words, ""])


def _up_to(source: str, line: int) -> tuple[str, ast.stmt | None]:
    """Return a cell down to the statement at a line, without those that only test, and that one."""
    source = source.strip()  # as IPython numbers its lines
    tree = None if source.startswith("%%") else parse(source)[1]
    if not (begun := [each for each in (tree.body if tree else []) if span(each)[0] < line]):
        return source, None
    kept = [each for each in begun[:-1] if not (isinstance(each, ast.Assert) or is_idle(each))]
    lines = source.split("\n")
    numbers = sorted(
        {n for each in [*kept, begun[-1]] for n in range(len(lines))[slice(*span(each))]}
    )
    return "\n".join(lines[n] for n in numbers), begun[-1]


def _unshown(note: str) -> Failure:
    return replace(UNSHOWN, note=note)


def _hidden(test: Ran, error: Error) -> str:
    """Say only what kind of error it was: its message could quote the test."""
    if error.is_ours:
        return error.words
    is_plain = isinstance(vars(builtins).get(error.name), type) and error.name != "AssertionError"
    is_public = test.cell["source"] == test.public["source"]
    which = "It fails once the hidden tests have run" if is_public else "A hidden test fails"
    return f"{which}{f', with {error.name}' * is_plain}."
