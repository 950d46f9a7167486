"""Which statement of a test cell failed, and for which values, as far as its student may know."""

import ast
import builtins
import re
from dataclasses import replace

from m269_coach.assertions import OTHER, is_assertion, statement_at
from m269_coach.findings.places import listed
from m269_coach.findings.stubs import is_idle
from m269_grader.analysis import notebook
from m269_grader.analysis.authorship import Authorship
from m269_grader.analysis.names import as_numbered, parse, span
from m269_grader.checks.result import WIDTH, CheckResult, Failure
from m269_grader.sandbox.protocol import CellError, Compared
from m269_grader.scoring.cell_scores import RanCell, error_sentence, was_stopped
from m269_util import contrast, cut, quote_line

MOST_PRINTED = 3000  # characters
NOISE = re.compile(  # in what a test runner prints: times, colours, and where its files are
    r"(?<=\w) in \d+\.\d+s\b|\x1b\[[\d;]*m|(?<=File \")[^\"]*/(?=[^/\"]+\")"
    r"|(CPU times|Wall time): .*"
)


def failure_of(
    result: CheckResult, ran: list[RanCell], shown: list[RanCell], authorship: Authorship
) -> Failure:
    """Describe, for the student, how the test cell fails that is the last of those that `ran`.

    `shown` is the same cells, run without hidden tests. Messages and values are quoted only from
    that run, so that no hidden test is given away.
    """
    test, hidden_error = shown[-1], ran[-1].error
    if not hidden_error:
        note = _why_marks_were_lost(result, ran[-1], test)
        is_visible = ran[-1].cell["source"] == test.cell["source"] and not ran[-1].warning
        return Failure(note=note, printed=_printed(test) if is_visible else "")
    if not test.error:
        has_hidden_tests = ran[-1].cell["source"] != test.cell["source"]
        note = _hidden_failure(hidden_error, has_hidden_tests=has_hidden_tests)
        return Failure(note=note + _students_line(hidden_error, ran))
    return replace(_visible_failure(test.error, shown, authorship), printed=_printed(test))


def _printed(test: RanCell) -> str:
    """Return the end of what a cell printed."""
    text = "".join(each["text"] for each in test.outputs if each["output_type"] == "stream")
    text = NOISE.sub("", text).strip("\n")
    return text if len(text) <= MOST_PRINTED else f"...{text[-MOST_PRINTED:]}"


def _why_marks_were_lost(result: CheckResult, test: RanCell, shown: RanCell) -> str:
    """Say why a test cell that ended with no error lost marks."""
    if result.score or not test.warning:
        return f"Its tests give {result.score:g} of the {result.out_of:g} marks."
    note = "It writes a warning or an error message, and nbgrader then gives no marks."
    said = NOISE.sub("", shown.warning).strip()[-MOST_PRINTED // 3 :]
    return f"{note} It says: {said}" if said else note


def _visible_failure(error: CellError, shown: list[RanCell], authorship: Authorship) -> Failure:
    """Describe the error of the last of these cells."""
    words, test = error_sentence(error), shown[-1].cell
    if not error.places:
        return Failure(note=words)
    code, failing = _down_to(test["source"], error.places[0].line)
    opening, where = _which_pass(error, test["source"]), _students_line(error, shown)
    if (compared := error.compared) and failing:
        yours = None
        if compared.place.cell == error.places[0].cell:
            earlier = [each.cell for each in shown[:-1]]
            yours = authorship.students_side(earlier, test, compared.place.line)
        failure = _both_sides(code, compared, error.text, yours)
    elif words == "AssertionError." and not where:
        note = "That assertion is false." if failing else "An assertion is false."
        failure = Failure(code, note=note, reprs=(words, ""))
    else:
        failure = Failure(code, note=words + where, reprs=(words, ""))
    return replace(failure, note=f"{opening} {failure.note}".strip())


def _which_pass(error: CellError, source: str) -> str:
    """If the failed statement is inside another, such as a loop, say which it is, and when."""
    source = as_numbered(source)
    python, tree = parse(source)
    around = statement_at(tree, error.places[0].line) if tree else []
    inner = error.compared.place if error.compared else error.places[0]
    is_in_a_helper = (inner.cell, inner.function) != (error.places[0].cell, "<module>")
    if len(around) < 2 and not is_in_a_helper:
        return ""
    text = inner.code if is_in_a_helper else ast.get_source_segment(python, around[-1]) or ""
    text = " ".join(text.split()) if not hasattr(around[-1:] and around[-1], "body") else inner.code
    when = f", when {listed(error.loop_values)}" if error.loop_values else ""
    return f"It fails at this line{when}: {cut(text, 200)}\n" if text else ""


def _both_sides(code: str, compared: Compared, message: str, yours: int | None) -> Failure:
    """Describe a failed comparison. `yours` is the student's side, if that is known."""
    sides, message = compared.sides, message.strip()
    if re.match(r"(Lists|Tuples) differ|\S.* != \S|Not equal to tolerance|Arrays are not", message):
        message = message.partition(" : ")[2]  # the rest only repeats the two sides
    if yours is None or compared.relation == OTHER:
        left, right = contrast(*sides, WIDTH)
        note = f"It compares {left} with {right}."
        return Failure(code, note=f"{note} {message}".strip(), reprs=(note, ""))
    got, wanted = sides[yours], sides[1 - yours]
    actual, expected = contrast(got, wanted, WIDTH)
    note = "\n".join(filter(None, [message, compared.differences[yours]]))
    return Failure(
        code, expected=expected, actual=actual, note=note, reprs=(got[:WIDTH], wanted[:WIDTH])
    )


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
    source = as_numbered(source).rstrip()
    tree = None if source.startswith("%%") else parse(source)[1]
    if not (begun := [node for node in (tree.body if tree else []) if span(node)[0] < line]):
        return source, None
    kept = [node for node in begun[:-1] if not (_only_tests(node) or is_idle(node))]
    lines = source.split("\n")
    numbers = {n for node in [*kept, begun[-1]] for n in range(len(lines))[slice(*span(node))]}
    return "\n".join(lines[n] for n in sorted(numbers)), begun[-1]


def _only_tests(statement: ast.stmt) -> bool:
    """Tell whether a statement is an assertion that calls no method, which could change things."""
    calls = [node for node in ast.walk(statement) if isinstance(node, ast.Call)]
    inner = [call for call in calls if call is not getattr(statement, "value", None)]
    return is_assertion(statement) and not any(type(call.func) is ast.Attribute for call in inner)


def _hidden_failure(error: CellError, *, has_hidden_tests: bool) -> str:
    """Say only what kind of error a hidden test met: its message could quote the test."""
    if was_stopped(error):
        return error_sentence(error)
    which = "A hidden test fails" if has_hidden_tests else "It fails once the hidden tests have run"
    is_built_in = isinstance(vars(builtins).get(error.name), type)
    if is_built_in and error.name != "AssertionError":
        return f"{which}, with {error.name}."
    return f"{which}."
