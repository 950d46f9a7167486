"""What a student may be told of a plain test cell.

A message or a value comes only from a run without the hidden tests, so it can't quote one.
"""

import ast
import builtins
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Any, NamedTuple

from nbformat import from_dict
from nbgrader.utils import compute_checksum

from m269_grader.checks.failure import WIDTH
from m269_grader.checks.result import UNSHOWN, CheckResult, Failure, Hold, NotRun, Verdict
from m269_grader.course import Cell, files, notebook
from m269_grader.course.names import names_in, parse, span
from m269_grader.course.stubs import is_idle
from m269_grader.grading.holds import lacking
from m269_util import contrast

PASSES = "its tests pass"
CONTAINED = {  # errors that nbgrader's own kernel, which nothing confines, might not have raised
    "MemoryError": "more memory",
    "PermissionError": "files outside its folder, connections or shared memory",
    "URLError": "the network",
    "ConnectionError": "the network",
    "gaierror": "the network",
}


class Place(NamedTuple):
    """A line that led to an error."""

    cell: str  # a name that only its cell's lines share, or nothing in a file
    function: str
    line: int
    code: str

    @property
    def words(self) -> str:
        """It, for a student."""
        return f"In {self.function.replace('<module>', 'the cell')}, line {self.line}: {self.code}"


class Error(NamedTuple):
    """What stopped a cell."""

    name: str
    text: str
    places: Sequence[Place] = ()  # from the cell's own line inwards
    sides: Sequence[str] = ()  # of an `assert a == b`

    @classmethod
    def of(cls, data: Any) -> "Error | None":
        """Return the error that some plain data claims."""
        if not data:
            return None
        places = [Place(str(a), str(b)[:80], int(c), str(d)[:200]) for a, b, c, d in data["places"]]
        return cls(
            str(data["name"])[:80],
            str(data["text"])[:300],
            places[:6],
            [*map(str, data["sides"])][:2],
        )

    @property
    def is_ours(self) -> bool:
        """Whether we stopped the cell, or Python ended, so that the words are our own."""
        return self.name in ("CellTimeoutError", "DeadKernelError")

    @property
    def told(self) -> str:
        """It, with where it was."""
        places = dict.fromkeys([*self.places[:1], *self.places[-1:]])
        return f"{self.words} {' → '.join(each.words for each in places)}".strip()

    @property
    def words(self) -> str:
        """It, as a sentence."""
        what = f"{self.name}: {self.text}".strip().removesuffix(":")
        if self.is_ours:
            what = f"{self.text[:1].upper()}{self.text[1:]}"
        return what + "." * (what[-1] not in ".?!")


class Ran(NamedTuple):
    """A cell that has run, and then the same in a run with nothing hidden."""

    cell: Cell
    error: Error | None
    public: Cell
    shown: Error | None

    @property
    def is_untouched(self) -> bool:
        """Whether it is an answer that is still as it was handed out."""
        now: str = compute_checksum(from_dict(self.cell))
        return bool(notebook.labels(self.cell).get("checksum") == now)


def warning(cell: Cell) -> str:
    """Return what a cell wrote to stderr."""
    return "".join(each["text"] for each in cell.get("outputs", []) if each.get("name") == "stderr")


def result_of(
    title: str, score: float | None, ran: list[Ran], modules: Collection[str]
) -> CheckResult:
    """Return the result of the last cell that ran, given its score and the `modules` we have."""
    test, points = ran[-1], notebook.points(ran[-1].cell) or 0
    if score is None:
        hold = Hold("a test that nbgrader can score", "its test ends in a number above its marks")
        return CheckResult(title, 0.0, [Verdict(PASSES, points, False)], [], hold=hold)
    failure = _failure(test, ran, score, points)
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
    above = _failed_above(ran) if test.error.name == "NameError" else []
    errors = [each.error for each in [*above, test] if each.error]
    if held := next(filter(None, (_hold(each, ran, modules) for each in errors)), None):
        return CheckResult(title, 0.0, [Verdict(PASSES, points, False)], [], hold=held)
    answers = [each for each in ran if notebook.is_answer(each.cell)][-1:]
    if errors[0].name == "NotImplementedError" and any(each.is_untouched for each in answers):
        return CheckResult(title, 0.0, [Verdict(PASSES, points, False)], [], NotRun.NOT_ATTEMPTED)
    causes = [f"A cell above it stops with an error. {r.shown.told}" for r in above if r.shown]
    return CheckResult(title, float(score), verdicts, [], None, behaviour, causes=causes)


def _failed_above(ran: list[Ran]) -> list[Ran]:
    """Return the cell that stopped, and should have given the name that a test lacks."""
    assert ran[-1].error
    names = re.findall(r"name '(\w+)'", ran[-1].error.text)[:1]
    stopped = [each for each in ran[:-1] if each.error]
    found = [
        each
        for each in stopped
        if names and re.search(rf"\b{names[0]}\b|import \*", each.cell["source"])
    ]
    found = [
        each
        for each in found
        if not notebook.is_check(each.cell) or names[0] in names_in(each.cell["source"]).needs
    ]
    answers = [each for each in ran if notebook.is_answer(each.cell)][-1:]
    return found[-1:] or [each for each in answers if each.error]


def _hold(error: Error, ran: list[Ran], modules: Collection[str]) -> Hold | None:
    code = "\n".join(each.cell["source"] for each in ran)
    missing = re.findall(r"No module named '(\w+)'$", error.text)
    if missing and get_close_matches(missing[0], modules, cutoff=0.85):
        return None  # a slip of the keyboard
    if error.name in CONTAINED or (error.name == "FileNotFoundError" and "../" in error.text):
        needs = CONTAINED.get(error.name, CONTAINED["PermissionError"])
        return Hold(needs, f"it may need {needs}, which the grader doesn't allow")
    unparsed = [
        each.cell["source"] for each in ran if error.name == "SyntaxError" and each.error is error
    ]
    return lacking([f"{error.name}: {error.text}"], code, unparsed, "", {*modules})


def _failure(test: Ran, ran: list[Ran], score: float, points: float) -> Failure | None:
    if not test.error:
        if warning(test.cell) and not score:
            note = "It writes a warning or an error message, and nbgrader then gives no marks."
            said = warning(test.public).strip()[-300:]
            return _unshown(note + f" It says: {said}" * bool(said))
        note = f"Its tests give {score:g} of the {points:g} marks."
        return _unshown(note) if score < points else None
    error = test.shown or test.error
    own = {each.cell["source"] for each in ran if not notebook.is_fixed(each.cell)}
    inner = [each for each in error.places[1:] if each.cell != error.places[0].cell and each.code]
    inner = [each for each in inner if any(each.code in source for source in own)]
    where = "".join(f" {each.words}" for each in inner[-1:])
    if not test.shown:
        return _unshown(_hidden(test, error) + where)
    if not error.places:
        return _unshown(error.words)
    code, failing = _up_to(test.public["source"], error.places[0].line)
    if error.name == "AssertionError" and len(error.sides) == 2 and failing:
        got, wanted = error.sides[:: -1 if _is_value_first(failing) else 1]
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


def _is_value_first(statement: ast.stmt) -> bool:
    """Tell `assert 4 == f(2)` from `assert f(2) == 4`."""
    match statement:
        case ast.Assert(ast.Compare(left, _, [right])):
            counts = [
                sum(isinstance(n, ast.Call | ast.Name) for n in ast.walk(x)) for x in (left, right)
            ]
            return not counts[0] and bool(counts[1])
    return False
