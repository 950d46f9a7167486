"""Check a function against a table of cases, and explain each failure.

Each row has the case's name, the arguments and the expected result:

>>> test(abs, [("negative", -2, 2), ("zero", 0, 0)])
Testing abs...
Tests finished: 2 passed (100%), 0 failed.

The public names are those in `__all__`. This file has six parts, and a student needs
only the first two:

1. `test` and `check_tests`
2. what a row can hold, such as `Raises(IndexError)`
3. a case, what code did on it, and how a failure is worded
4. comparing values
5. calling code that may loop, exit or wait for the keyboard
6. running a table, and showing the report

The coach and the grader use parts 2 to 5 too, so all three give one verdict in the same words.
"""

if __name__ == "__main__":
    # `%run -i` shares the notebook's names, so bind `test` and nothing else.
    from m269_util import test  # type: ignore[attr-defined]

    raise SystemExit

import _thread
import ast
import builtins
import cmath
import copy
import datetime
import dis
import html
import inspect
import io
import linecache
import math
import numbers
import operator
import os
import re
import signal
import sys
import textwrap
import threading
import time
import traceback
import types
import typing
from collections import UserString
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set, ValuesView
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from enum import Enum, auto
from functools import cache, cached_property, partial
from itertools import groupby
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, ClassVar, NamedTuple

if sys.version_info < (3, 10):  # noqa: UP036
    raise ImportError(
        "These notebooks need Python 3.10 or later, and this is Python "
        f"{sys.version_info[0]}.{sys.version_info[1]}. Install a newer one from python.org, "
        "delete the folder .venv, and follow README.md again."
    )

__all__ = ["Dialogue", "Fresh", "InPlace", "Raises", "Script", "Valid", "check_tests", "test"]

Function = Callable[..., Any]
Names = dict[str, Any]  # the global variables of some code


# 1. Testing a function.


def test(  # type: ignore[no-redef]
    function: Function,
    test_table: Sequence[Sequence[Any]],
    min: int = 1,
    max: int = 0,
    *,
    strict: bool = False,
    seconds: float = 3,
    read: Function | None = None,
) -> None:
    """Call `function` on each row of `test_table`, and report how it went.

    The table needs at least `min` rows, and at most `max` unless that is 0.
    A row that takes over `seconds` is stopped. With `read`, it is `read(result)` and
    `read(expected)` that are compared, so `read=sorted` accepts any order.

    A failure raises AssertionError only if `strict` is true, M269_STRICT is 1, or nbgrader
    is running the notebook.
    """
    __tracebackhide__ = True
    notebook_names = sys._getframe(1).f_globals
    name = _name_of(function, notebook_names)
    table, errors = _usable_rows(function, name, test_table, min, max)
    cases = [case_from_row(row, name, read) for row in table]
    report = Report(function, name, test_table, table, cases, notebook_names, errors)
    _run_table(report, seconds)
    _ask_the_coach(report)
    text = _show(report)
    if report.has_failed:
        first, *rest = text.splitlines()[1:]
        first = re.sub(f"^`{re.escape(name)}` ", "it ", first)
        summary = textwrap.wrap(f"{name}: {first}", 80, subsequent_indent="  ")
        _raise_if_strict(text, [*summary, *rest], strict)


test.__test__ = False  # or pytest would collect it


def check_tests(
    test_table: Sequence[Sequence[Any]], types: Sequence[Any] = (), min: int = 1, max: int = 0
) -> None:
    """Say whether a table is well formed, without running it.

    `types` are those of each input and then the result. `min` and `max` are as for `test`.

    >>> check_tests([("found", [7], 0), ("absent", [], None)], [list, int | None])
    OK: the table's 2 row(s) are well formed.
    """
    __tracebackhide__ = True
    rows, errors = _well_formed_rows(test_table, min, max)
    for number, row in rows.items():
        errors += _type_errors(number, row, types)
    lines = [f"Error in the test: {error}." for error in errors]
    print("\n".join(lines) or f"OK: the table's {len(rows)} row(s) are well formed.")
    if errors:
        _raise_if_strict("\n".join(lines), lines)


# 2. What a row can hold, besides plain inputs and a plain result.


@dataclass(frozen=True)
class Script:
    """In place of the inputs: statements to run. The last one's value is the result."""

    code: str

    def __post_init__(self) -> None:
        if isinstance(self.code, str):  # its lines may be indented to suit the table
            vars(self)["code"] = textwrap.dedent(self.code).strip("\n")


@dataclass(frozen=True)
class Fresh:
    """An argument that `make()` builds anew for each run, such as a generator."""

    make: Callable[[], Any]

    def __repr__(self) -> str:
        return f"{getattr(self.make, '__name__', 'make')}()"


class Expected:
    """What a case's code must do. Each kind is a frozen dataclass that inherits from this.

    A kind needs `accepts` and `describe`, and may add `mismatch` and `misuse`. It then works as
    the last item of a row: in `test`, in the coach, and in a student's own graded table, if its
    fields hold only data. `seen.value` has been made `plain`, and `agree` compares two such values.

    >>> @dataclass(frozen=True)
    ... class Above(Expected):
    ...     limit: float
    ...     def accepts(self, seen, case):
    ...         return seen.value > self.limit
    ...     def describe(self):
    ...         return f"a number above {self.limit}"
    >>> Case("2 + 2", Above(5)).verdict(Observation(4)).headline()
    '4 instead of a number above 5'
    """

    judges_errors: ClassVar[bool] = False  # if not, code that doesn't return has failed
    value: Any = None  # a right result, if one is known. It shows when that was only printed

    def accepts(self, seen: "Observation", case: "Case") -> bool:
        """Tell whether the code did what is expected. An error in here means that it didn't."""
        raise NotImplementedError

    def describe(self) -> str:
        """Return the words that follow "instead of" in a failure."""
        raise NotImplementedError

    def mismatch(self, seen: "Observation", case: "Case") -> "Mismatch":
        """Say how the code differs from what is expected. A kind can add its own notes."""
        returned_none = seen.has_returned and seen.value is None
        notes = [near_miss(seen, self.value)] if returned_none else []
        return Mismatch(seen.text, self.describe(), problem=seen.error, notes=notes)

    def misuse(self) -> str:
        """Say what is wrong with this kind's own arguments, if anything, to follow "row 1"."""
        return ""


@dataclass(frozen=True)
class Equals(Expected):
    """A plain result in a row stands for this: the code must give `value`.

    Attributes:
        value: The right result.
        also: Other results that are as right.
        read: Picks out the part of a result that matters.
        compare: Takes the actual and the expected part, in place of `agree`.
    """

    value: Any
    also: Sequence[Any] = ()
    read: Function | None = None
    compare: Function | None = None

    def accepts(self, seen: "Observation", case: "Case") -> bool:
        """Tell whether the result is one of the right ones."""
        actual = self.part_of(self.result(seen, case))
        return any(self.matches(actual, right) for right in self.right_parts)

    def result(self, seen: "Observation", case: "Case") -> Any:
        """Return what is compared with `value`."""
        return seen.value

    def part_of(self, result: Any) -> Any:
        """Return the part of a result that matters."""
        return self.read(result) if self.read else result

    def matches(self, actual: Any, right: Any) -> bool:
        """Tell whether a result counts as right: by `compare` if given, or else by `agree`."""
        if self.compare:
            return bool(self.compare(actual, copy.deepcopy(right)))  # it may change them
        return _are_alike(actual, right) if self.read else agree(actual, right)

    @cached_property
    def right_parts(self) -> list[Any]:
        """Each right result, cut down to the part that is compared with the student's."""
        results = [plain(each, keep_objects=True) for each in (self.value, *self.also)]
        return [self.part_of(_copy(each) if self.read else each) for each in results]

    def describe(self) -> str:
        """Return the text of the right result."""
        return as_shown(plain(self.value, keep_objects=True), text_of(self.value))

    def mismatch(self, seen: "Observation", case: "Case") -> "Mismatch":
        """Show both results, and name the way in which they differ."""
        found = Mismatch(seen.text, self.describe())
        right = plain(self.value, keep_objects=True)
        try:
            self.part_of(_copy(right))
        except Exception as error:
            found.notes.append(f"The test's `read` can't take the expected result: {error!r}.")
            return found
        with suppress(Exception):  # items that can't be compared get no note
            is_bundle = case.code.rpartition("\n")[2].rpartition("; ")[2].startswith("[")
            if not (is_bundle or (self.read and agree(seen.value, right))):  # of several results
                found.notes.append(near_miss(seen, right))
        return found


@dataclass(frozen=True)
class InPlace(Equals):
    """In place of the result: what the first argument must be after the call."""

    def mismatch(self, seen: "Observation", case: "Case") -> "Mismatch":
        """Show both values, and say so if the argument is still what it was."""
        found = super().mismatch(seen, case)
        if case.inputs and _are_alike(seen.value, case.inputs[0]):
            found.notes = ["The first argument must change, but it didn't."]
        return found


@dataclass(frozen=True)
class Raises(Expected):
    """In place of the result: the kind of error that the call, or last statement, must raise."""

    judges_errors: ClassVar[bool] = True
    kind: Any  # a class or a tuple of classes. A stored case has only their names

    @property
    def names(self) -> list[str]:
        """The names of the kinds. A subclass of any of them will do too."""
        return [getattr(kind, "__name__", kind) for kind in _as_tuple(self.kind)]

    def accepts(self, seen: "Observation", case: "Case") -> bool:
        """Tell whether the last statement raised such an error."""
        return seen.ending is Ending.RAISED and any(n in seen.error_kinds for n in self.names)

    def describe(self) -> str:
        """Return the names of the kinds."""
        return " or ".join(self.names)

    def mismatch(self, seen: "Observation", case: "Case") -> "Mismatch":
        """Say what happened in place of the error."""
        wanted = self.describe()
        if seen.text.startswith((*self.names, "<class")):
            note = "The error was returned instead of raised. Use raise."
        elif seen.ending is not Ending.RAISED:
            note = f"It should raise {wanted}."
        elif {"NameError", "AttributeError"}.intersection(seen.error_kinds):
            note = f"It should raise {wanted}, but this other error stops it first."
        elif seen.error_kinds:
            note = f"It should raise {wanted} instead."
        else:
            note = f"That came before the last statement, which alone should raise {wanted}."
        return Mismatch(seen.text, wanted, problem=seen.error, notes=[note])

    def misuse(self) -> str:
        """Refuse anything but classes of error, such as `Raises(IndexError())`."""
        kinds = _as_tuple(self.kind)
        if all(isinstance(kind, type) and issubclass(kind, BaseException) for kind in kinds):
            return ""
        return "must give Raises a kind of error, without brackets or quotes: Raises(IndexError)"


@dataclass(frozen=True)
class Valid(Expected):
    """In place of the result, if several are right: `validator(result, *inputs)`.

    It returns a sentence that says what is wrong, or None if nothing is.
    """

    validator: Function
    value: Any = None

    def accepts(self, seen: "Observation", case: "Case") -> bool:
        """Tell whether the validator has no complaint."""
        return not self.complaint(seen, case)

    def complaint(self, seen: "Observation", case: "Case") -> str:
        """Return what is wrong with the result, if anything is."""
        said = self._ask(seen.value, case)
        if said and seen.original is not None:  # a notebook's validator may want it unconverted
            return self._ask(seen.original, case)
        return said

    def _ask(self, result: Any, case: "Case") -> str:
        """Call the validator, and return its answer as a complaint or an empty string."""
        try:
            said = plain(self.validator(result, *_copy([*(case.inputs or ())])))
        except AssertionError as error:
            said = str(error) or False
        except Exception:
            said = "it isn't the kind of value that is asked for"
        if isinstance(said, str):
            return said[:600]
        return "" if said is None or said is True else "it isn't one of the right results"

    def describe(self) -> str:
        """Return the text of a right result, if one is known."""
        return "a right result" if self.value is None else Equals(self.value).describe()

    def mismatch(self, seen: "Observation", case: "Case") -> "Mismatch":
        """Pass on the validator's complaint."""
        problem = f"{cut(seen.text)} is wrong: {self.complaint(seen, case)}"
        return replace(super().mismatch(seen, case), problem=problem)


@dataclass(frozen=True)
class Dialogue(Expected):
    """In place of the result: pairs of what is typed and what must be printed next.

    `judge(printed, wanted)` compares the two texts; None wants nothing special.
    The function must return once everything has been typed, and no sooner.
    `typed` is what messages call the thing that is typed.
    """

    judges_errors: ClassVar[bool] = True
    turns: Sequence[tuple[str, str | None]]
    judge: Callable[[str, str], object] = operator.contains
    typed: str = "input"

    def accepts(self, seen: "Observation", case: "Case") -> bool:
        """Tell whether the code read every key, answered each rightly, and returned."""
        return not seen.fault(case.keys) and not self._first_wrong_turn(seen)

    def _first_wrong_turn(self, seen: "Observation") -> int:
        """Return the number of the first key that got a wrong answer, or 0 if none did."""
        replies = seen.texts[1:]
        if len(replies) < len(self.turns):
            replies = replies[:-1]  # it ended there, which is the better thing to report
        for number, ((_, wanted), printed) in enumerate(zip(self.turns, replies), start=1):
            if wanted is not None and not self.judge(printed, wanted):
                return number
        return 0

    def describe(self) -> str:
        """Return a few words for the whole dialogue."""
        return "the right dialogue"

    def mismatch(self, seen: "Observation", case: "Case") -> "Mismatch":
        """Say where the dialogue first went wrong, and show the screen at that moment."""
        texts, problem, notes = seen.texts, seen.fault(case.keys), []
        if seen.has_returned and (number := self._first_wrong_turn(seen)):
            key, wanted = self.turns[number - 1]
            texts, printed = texts[: number + 1], texts[number].strip()
            how = "it should print" if "\n" in printed else f"{cut(repr(printed), 200)} instead of"
            problem = f"after {self.typed} number {number}, {key!r}: {how} {wanted!r}"
        elif seen.has_returned and (count := len(texts) - 1):
            which = f"the first {self.typed}" if count == 1 else f"{self.typed} number {count}"
            problem, notes = f"returned after {which}", [f"It {problem}."]
        screen = _screen(case.keys, texts)
        return Mismatch("", "", problem, notes, screen=screen, keys_typed=len(case.keys))


@dataclass(frozen=True)
class Runs(Expected):
    """The code must only end without an error, as a cell of `assert` statements must."""

    def accepts(self, seen: "Observation", case: "Case") -> bool:
        """Accept any code that has returned."""
        return True

    def describe(self) -> str:
        """Return what is wanted, in words."""
        return "no error"


# 3. A case, what code did on it, and how a failure is worded.


@dataclass(frozen=True)
class Case:
    """Some code, and what is expected of it.

    >>> case = Case("sorted('ba')", Equals(["a", "b"]))
    >>> case.passes(Observation(["a", "b"]))
    True
    >>> case.verdict(Observation(["b", "a"])).notes
    ['These are the right items, in another order.']

    Attributes:
        code: Python whose last statement is judged.
        expected: What it must do.
        keys: What is typed at its prompts.
        inputs: The arguments as they were before the call, if they are known.
    """

    code: str
    expected: Expected
    keys: Sequence[str] = ()
    inputs: Sequence[Any] | None = None

    def passes(self, seen: "Observation") -> bool:
        """Tell whether the code did what is expected."""
        if not (seen.has_returned or (self.expected.judges_errors and not seen.is_exhausted)):
            return False
        try:
            return bool(self.expected.accepts(seen, self))
        except Exception:  # the result isn't even of a kind that can be judged
            return False

    def verdict(self, seen: "Observation") -> "Mismatch | None":
        """Return how the code differs from what is expected, or None if it passes."""
        return None if self.passes(seen) else self.mismatch(seen)

    def mismatch(self, seen: "Observation") -> "Mismatch":
        """Word the failure of code that doesn't pass."""
        if seen.has_returned or self.expected.judges_errors:
            found = self.expected.mismatch(seen, self)
        else:
            found = Expected.mismatch(self.expected, seen, self)
        if seen.error and found.problem == seen.error:
            question = "Is there a loop that never ends?" if seen.is_endless else ""
            found.notes[:0] = [seen.where, question]
        found.notes = [note for note in found.notes if note]
        return found


def case_from_row(row: Sequence[Any], function: str, read: Function | None = None) -> Case:
    """Return a well-formed row of a table as a case of the function with that name.

    >>> case_from_row(("negative", -2, 2), "abs").code
    'abs(-2)'
    """
    _, *inputs, last = row
    expected = last if isinstance(last, Expected) else Equals(last)
    if isinstance(expected, Equals):
        expected = replace(expected, read=expected.read or read)
    keys = [key for key, _ in expected.turns] if isinstance(expected, Dialogue) else []
    if inputs and isinstance(inputs[0], Script):
        return Case(inputs[0].code, expected, keys)
    arguments = ", ".join(text_of(x) if is_plain(x) else f"<{type(x).__name__}>" for x in inputs)
    if isinstance(expected, InPlace):
        code = f"inputs = [{arguments}]\n{function}(*inputs)\ninputs[0]"
    else:
        code = f"{function}({arguments})"
    return Case(code, expected, keys, inputs)


class Ending(Enum):
    """How some code ended."""

    RETURNED = auto()
    RAISED = auto()
    UNWRITTEN = auto()  # it raised NotImplementedError
    INTERRUPTED = auto()
    OUT_OF_KEYS = auto()
    OUT_OF_TIME = auto()
    OUT_OF_MEMORY = auto()


class CodeLine(NamedTuple):
    """A line of the notebook's code. Its `number` counts within its cell."""

    function: str
    number: int
    code: str


@dataclass(slots=True)
class Observation:
    """What some code did when it was run.

    >>> seen = Caller({}).observe(lambda: range(3))
    >>> seen.value, seen.text, seen.kind
    ([0, 1, 2], 'range(0, 3)', 'range')

    Attributes:
        value: What it returned.
        ending: Whether it did return.
        texts: What it printed before the first key, then after each key that it read.
        error: What stopped it, in words.
        lines: Those that were running at that moment, from the outermost inwards.
        error_kinds: The names of that error's classes, if the last statement raised it.
        shown: If `value` has been converted to plain data, the text of the original.
        kind: And the name of the original's type.
        original: And the original itself, but only in `test`.
        stub: The function that raised NotImplementedError, if that is all that it does.
    """

    value: Any = None
    ending: Ending = Ending.RETURNED
    texts: Sequence[str] = ("",)
    error: str = ""
    lines: Sequence[CodeLine] = ()
    error_kinds: Sequence[str] = ()
    shown: str = ""
    kind: str = ""
    original: Any = None
    stub: str = ""

    @property
    def has_returned(self) -> bool:
        """Whether the code ended with a result."""
        return self.ending is Ending.RETURNED

    @property
    def is_endless(self) -> bool:
        """Whether the code was stopped for taking too long."""
        return self.ending is Ending.OUT_OF_TIME

    @property
    def is_exhausted(self) -> bool:
        """Whether the code used up its time or memory, as it would on further cases too."""
        return self.ending in (Ending.OUT_OF_TIME, Ending.OUT_OF_MEMORY)

    @property
    def where(self) -> str:
        """The outermost and the innermost of the lines that led to an error, quoted."""
        ends = dict.fromkeys([*self.lines[:1], *self.lines[-1:]])
        return " → ".join(quote_line(*line) for line in ends)

    @property
    def text(self) -> str:
        """The result as a student knows it, or an empty string if there is none."""
        if not self.has_returned:
            return ""
        return as_shown(self.value, self.shown or text_of(self.value))

    def fault(self, keys: Sequence[str]) -> str:
        """Say how the code failed to read all of `keys` and then return, if it did.

        `keys` are the lines that a test types at an interactive program's prompts.
        """
        read = len(self.texts) - 1
        if self.has_returned and read < len(keys):
            return f"returned without reading input number {read + 1}, {keys[read]!r}"
        return self.error


@dataclass
class Mismatch:
    """How some code failed a case, in words that the notebook and the feedback page both show.

    >>> Mismatch("3", "4").headline()
    '3 instead of 4'

    Attributes:
        actual: The text of its result, if it had one.
        expected: The text of the right one.
        problem: What went wrong, if showing those two doesn't say it.
        notes: Sentences that say more.
        screen: In a dialogue, what the screen showed when it went wrong.
        expected_screen: What it should have shown, if that is known.
        keys_typed: How many keys it takes to get that far.
    """

    actual: str
    expected: str
    problem: str = ""
    notes: list[str] = field(default_factory=list)
    screen: str = ""
    expected_screen: str = ""
    keys_typed: int = 0

    def headline(self, width: int = 70) -> str:
        """Return the failure in one line, with no value longer than `width`."""
        if self.problem:
            return self.problem
        if self.keys_typed:
            return f"the game goes wrong by input number {self.keys_typed}"
        return " instead of ".join(contrast(self.actual, self.expected, width))


SWAPPED = "The two values are right but swapped. Which comes first?"
PRINTED = "The result was printed instead of returned. Use return."
NO_RETURN = (
    "A function gives None if it ends without returning a value. Does every path return one?"
)
LONGEST_RECORD = 5  # the items of so short a tuple mean different things, so none is "missing"
MOST_TO_MATCH = 2000  # items. Pairing off those of longer collections would be slow


def near_miss(seen: Observation, expected: Any) -> str:
    """Name the way in which a wrong result differs from `expected`, if there is a name for it.

    >>> near_miss(Observation([1, 2]), (1, 2))
    'Wrong type: list instead of tuple.'
    """
    actual = seen.value
    if actual is None:
        if was_printed(expected, seen.texts[0]):
            return PRINTED
        return NO_RETURN
    if expected is None:
        return ""
    if said := _array_difference(actual, expected):
        return said
    if isinstance(actual, int | float) and isinstance(expected, int | float):
        return ""
    got, wanted = seen.kind[:100] or _type_name(actual), _type_name(expected)
    if got != wanted and not isinstance(actual, type(expected)):
        return f"Wrong type: {got} instead of {wanted}."
    if isinstance(expected, list | tuple | set | dict):
        return _collection_difference(actual, expected)
    if type(actual).__eq__ is object.__eq__ and seen.text == text_of(expected):  # type: ignore[comparison-overlap]
        return f"They look alike, but {got} has no __eq__, so two objects are never equal."
    return ""


def was_printed(expected: Any, printed: str) -> bool:
    """Tell whether the printed text holds the expected value, or each part of a tuple in turn."""
    parts = expected if isinstance(expected, tuple) and expected else [expected]
    pattern = ".*".join(rf"(?<!\w){re.escape(str(part))}(?!\w)" for part in parts[:4])
    return expected is not None and bool(printed and re.search(pattern, printed))


def _type_name(value: Any) -> str:
    """Return the name by which a student knows the type of some plain data."""
    if isinstance(value, set):
        return "set"
    return "array" if type(value) is Array else type(value).__name__


def _collection_difference(actual: Any, expected: Any) -> str:
    """Return a hint on a wrong collection: which items are missing, extra or out of order."""
    if isinstance(expected, tuple) and len(expected) == 2 and agree(actual, expected[::-1]):
        return SWAPPED
    if isinstance(expected, tuple) and len(expected) <= LONGEST_RECORD:
        is_as_long = len(actual) == len(expected)
        return "" if is_as_long else f"Its length is {len(actual)} instead of {len(expected)}."
    if len(actual) > MOST_TO_MATCH:
        return ""
    missing, extra = _unmatched(expected, actual)
    if isinstance(expected, tuple) and len(missing) == len(extra) > 0:
        return ""  # it may be a long record
    is_positional = isinstance(expected, list) and len(actual) == len(expected)
    if is_positional and any(item in actual for item in missing[:1]):  # such as a list of states
        at = _first_difference(actual, expected)[0]
        return _instead(f"At index {at}", actual[at], expected[at])
    if not (missing or extra):
        if isinstance(expected, dict):
            key = next(key for key in expected if not agree(actual[key], expected[key]))
            return f"The value for the key {cut(text_of(key))} differs."
        return "These are the right items, in another order."
    if isinstance(expected, set):  # its order changes from run to run
        missing, extra = sorted(missing, key=repr), sorted(extra, key=repr)
    return _missing_and_extra(missing, extra, "key" if isinstance(expected, dict) else "item")


def _unmatched(expected: Iterable[Any], actual: Iterable[Any]) -> tuple[list[Any], list[Any]]:
    """Pair off equal items. Return the expected and the actual ones that are left over."""
    missing, extra = list(expected), []
    for item in actual:
        if item in missing:
            missing.remove(item)
        else:
            extra.append(item)
    if isinstance(expected, list | tuple) and len(missing) * len(extra) <= 10 * MOST_TO_MATCH:
        for item in [*extra]:  # these may be off by a rounding error
            for close in [right for right in missing if agree(item, right)][:1]:
                missing.remove(close)
                extra.remove(item)
    return missing, extra


def _missing_and_extra(missing: list[Any], extra: list[Any], noun: str) -> str:
    """Return sentences such as "2 missing item(s), such as 7."."""
    return " ".join(
        f"{len(items)} {how} {noun}(s), such as {cut(text_of(items[0]))}."
        for how, items in [("missing", missing), ("extra", extra)]
        if items
    )


def _array_difference(actual: Any, expected: Any) -> str:
    """Say where two arrays or tables first differ, also inside a collection of them."""
    if isinstance(actual, DataFrame) and isinstance(expected, DataFrame):
        return _table_difference(actual, expected)
    if isinstance(actual, Array) or isinstance(expected, Array):
        return _shape_or_item_difference(actual, expected)
    if isinstance(expected, list | tuple | dict) and type(actual) is type(expected):
        places = expected.keys() if isinstance(expected, dict) else range(len(expected))
        if places == (actual.keys() if isinstance(actual, dict) else range(len(actual))):
            for place in (at for at in places if not agree(actual[at], expected[at])):
                said = _array_difference(actual[place], expected[place])
                return said and f"Look at [{place!r}]. {said}"
    return ""


def _shape_or_item_difference(actual: Any, expected: Any) -> str:
    """Say how two values differ, of which one or both are arrays or series."""
    if not all(isinstance(x, list | tuple | int | float | complex) for x in (actual, expected)):
        return ""
    if isinstance(expected, Series) and not isinstance(actual, Series) and expected.has_labels:
        return ""  # it has the wrong type
    if isinstance(actual, Series) and isinstance(expected, Series):
        if said := _label_difference(actual.labels, expected.labels, "label"):
            return said
        at = _first_difference(actual, expected)[0]
        return _instead(f"At the label {text_of(expected.labels[at])}", actual[at], expected[at])
    if _shape(actual) != _shape(expected):
        return f"The shape is {_shape(actual)} instead of {_shape(expected)}."
    index = _first_difference(actual, expected)
    for at in index:
        actual, expected = actual[at], expected[at]
    return _instead(f"At index {index}", actual, expected)


def _table_difference(actual: "DataFrame", expected: "DataFrame") -> str:
    """Name the column, the row label or the cell at which two tables first differ."""
    said = _label_difference(actual.columns, expected.columns, "column")
    if said := said or _label_difference(actual.labels, expected.labels, "row label"):
        return said
    row, column = _first_difference(actual.rows, expected.rows)[:2]
    place = f"In column {text_of(expected.columns[column])}, row {text_of(expected.labels[row])}"
    return _instead(place, actual.rows[row][column], expected.rows[row][column])


def _label_difference(actual: list[Any], expected: list[Any], noun: str) -> str:
    """Say how two lists of column names or row labels differ, if they do."""
    if agree(actual, expected):
        return ""
    if max(len(actual), len(expected)) > MOST_TO_MATCH:
        if len(actual) != len(expected):
            return f"There are {len(actual)} {noun}s instead of {len(expected)}."
        at = _first_difference(actual, expected)[0]
        return _instead(f"As {noun} number {at}", actual[at], expected[at])
    said = _missing_and_extra(*_unmatched(expected, actual), noun)
    return said or f"These are the right {noun}s, in another order."


def _first_difference(actual: Any, expected: Any) -> list[int]:
    """Return the index, with a number for each dimension, of the first items that differ."""
    are_rows = isinstance(actual, list | tuple) and isinstance(expected, list | tuple)
    if are_rows and len(actual) == len(expected):
        for at, (ours, right) in enumerate(zip(actual, expected)):
            if not agree(ours, right):
                return [at, *_first_difference(ours, right)]
    return []


def _instead(place: str, actual: Any, expected: Any) -> str:
    """Return a sentence such as "At index [2], it has 5 instead of 6."."""
    return f"{place}, it has {Mismatch(text_of(actual), text_of(expected)).headline()}."


def _screen(keys: Sequence[str], texts: Sequence[str]) -> str:
    """Return the end of an interactive program's output, as a student would have seen it.

    `keys` are the lines that were typed. `texts` has what was printed first, and after each.
    """
    whole = "".join([texts[0], *(f"{key}⏎\n{text}" for key, text in zip(keys, texts[1:]))])
    lines = [cut(line, 200) for line in whole.rstrip().split("\n")]
    return "\n".join(lines if len(lines) <= 15 else ["...", *lines[-15:]])


def keys_in_words(keys: Sequence[str], quote: Callable[[str], str] = repr) -> str:
    """Return the lines that a student must type, with any long run of one line as a count.

    >>> keys_in_words(["1", "1", *"2" * 30, "q"])
    "'1', '1', '2' (30 times), 'q'"
    """
    words = []
    for key, run in groupby(keys):
        times = len([*run])
        words += [quote(key)] * times if times < 10 else [f"{quote(key)} ({times:,} times)"]
    return ", ".join(words)


def cut(text: str, width: int = 70, other: str = "") -> str:
    """Shorten `text` to `width`. Keep its start, or else the part where it differs from `other`."""
    differs = len(os.path.commonprefix([text, other]))
    start = max(0, min(differs - width // 2, len(text) - width))
    before = "..." if start else ""
    after = "..." if start + width < len(text) else ""
    return before + text[start : start + width] + after


def contrast(got: str, wanted: str, width: int = 70) -> tuple[str, str]:
    """Shorten both texts to the part around their first difference."""
    return cut(got, width, wanted), cut(wanted, width, got)


def text_of(value: Any) -> str:
    """Return the repr of a value, in a form that is the same in every run.

    Sets are sorted, and addresses are left out. An object with only a `__str__` gives that.

    >>> text_of([{"b", "a"}, object()])
    "[{'a', 'b'}, <object object>]"
    """
    try:
        text = repr(value)
        if type(value) in ATOMS or not ("{" in text or " at 0x" in text):
            return text
        if isinstance(value, set | frozenset):
            return "{" + ", ".join(sorted(map(text_of, value), key=lambda t: (len(t), t))) + "}"
        if type(value) in (dict, list, tuple) and ("[...]" in text or "{...}" in text):
            return without_addresses(text)  # it holds itself
        if type(value) is dict:
            return "{" + ", ".join(f"{text_of(k)}: {text_of(v)}" for k, v in value.items()) + "}"
        if type(value) in (list, tuple, Array):
            items = ", ".join(map(text_of, value))
            if isinstance(value, list):
                return f"[{items}]"
            return f"({items},)" if len(value) == 1 else f"({items})"
        has_repr = inspect.getattr_static(type(value), "__repr__") is not object.__repr__
        return without_addresses(text if has_repr else str(value))
    except Exception:  # the student's own __repr__ failed, or the value is nested too deeply
        return UNSHOWABLE


def without_addresses(text: str) -> str:
    """Remove the memory addresses from a text, as they differ from run to run."""
    return re.sub(r" at 0x[0-9a-fA-F]+", "", text)


def as_shown(data: Any, text: str) -> str:
    """Return the text that a failure message shows for a value, given as plain `data`.

    That is its own `text`, unless that hides something, as NumPy and pandas hide digits.
    """
    if type(data) is Array:
        return f"array({text_of(data)})"
    like_numpy = r"np\.|array\(|-?\d[\d.e+-]*$"  # NumPy 1 shows a bare number
    hides_digits = type(data) is float and re.match(like_numpy, text) and repr(data) not in text
    hides_objects = isinstance(data, list | dict) and " object>" in text
    if hides_digits or hides_objects or isinstance(data, Series | DataFrame):
        return text_of(data)
    return text


# 4. Comparing values. Both are first converted to plain data, so a deque can equal a list.

ATOMS = frozenset({type(None), bool, int, float, str})
TIMES = (datetime.datetime, datetime.date, datetime.timedelta)
MOST_ITEMS = 2_000_000  # in one collection
UNSHOWABLE = "(a value that can't be shown)"


class Array(list[Any]):
    """The items of a NumPy array, or the like. It equals a list or a tuple of the same shape."""

    def __init__(self, items: Iterable[Any], shape: Sequence[int]) -> None:
        super().__init__(items)
        self.shape = tuple(shape)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, list | tuple):
            return NotImplemented
        return self.shape == getattr(other, "shape", self.shape) and [*self] == [*other]

    def __ne__(self, other: object) -> bool:
        return not self == other


class Series(Array):
    """The items of a pandas Series, and the `labels` in its index."""

    def __init__(self, items: Iterable[Any], labels: list[Any]) -> None:
        super().__init__(items, [len(labels)])
        self.labels = labels

    @property
    def has_labels(self) -> bool:
        """Whether its index is anything other than 0, 1, 2 and so on."""
        return self.labels != [*range(len(self))]

    def __eq__(self, other: object) -> bool:
        labels = other.labels if isinstance(other, Series) else [*range(len(self))]
        return self.labels == labels and super().__eq__(other)

    def __repr__(self) -> str:
        return f"Series({[*self]!r}, index={self.labels!r})"


@dataclass(repr=False)
class DataFrame:
    """The column names, row labels and cells of a pandas DataFrame. A missing cell is NaN."""

    columns: list[Any]
    labels: list[Any]
    rows: list[list[Any]]

    def __getitem__(self, column: Any) -> Series:
        at = self.columns.index(column)
        return Series([row[at] for row in self.rows], self.labels)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.columns)

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"DataFrame({self.rows!r}, index={self.labels!r}, columns={self.columns!r})"


class Day(datetime.date):
    """A NumPy date with no time of day. As in NumPy, it agrees with midnight on that date too."""

    def __repr__(self) -> str:
        return f"datetime64('{self}')"


@dataclass(eq=False, repr=False)
class Opaque:
    """Stands for an object that isn't data, such as a generator or a mock. It equals nothing."""

    text: str

    def __repr__(self) -> str:
        return str(self.text)


def agree(actual: Any, expected: Any) -> bool:
    """Tell whether two plain values are equal. A float may be off by a rounding error.

    >>> agree([0.1 + 0.2, math.nan], [0.3, math.nan]), agree((1, 2), [1, 2])
    (True, False)
    """
    if isinstance(actual, Array) or isinstance(expected, Array):
        return _arrays_agree(actual, expected)
    if _are_equal(actual, expected):
        return True
    with suppress(OverflowError, RecursionError):
        if isinstance(expected, float | complex) and isinstance(actual, int | float | complex):
            are_both_nan = cmath.isnan(actual) and cmath.isnan(expected)
            return are_both_nan or cmath.isclose(actual, expected, abs_tol=1e-9)
        if type(expected) is dict and isinstance(actual, dict):
            same_keys = actual.keys() == expected.keys()
            return same_keys and all(agree(actual[key], expected[key]) for key in expected)
        if type(expected) in (list, tuple) and isinstance(actual, type(expected)):
            return len(actual) == len(expected) and all(map(agree, actual, expected))
        if isinstance(expected, DataFrame) and isinstance(actual, DataFrame):
            return agree(vars(actual), vars(expected))
        if isinstance(expected, set | frozenset) and isinstance(actual, set | frozenset):
            return _with_one_nan(actual) == _with_one_nan(expected)
        if isinstance(expected, datetime.date) and isinstance(actual, datetime.date):
            return _moment(actual) == _moment(expected)
    return False


def _with_one_nan(items: Iterable[Any]) -> set[Any]:
    """Return a set in which any NaN is `math.nan`, as a set finds a NaN only by its identity."""
    return {math.nan if type(item) is float and math.isnan(item) else item for item in items}


def _moment(time: datetime.date) -> datetime.date:
    """Return a date or a time in a form that equals any other way to write the same moment."""
    if isinstance(time, Day):
        return datetime.datetime.combine(time, datetime.time())
    if isinstance(time, datetime.datetime) and time.tzinfo:
        return time.astimezone(datetime.timezone.utc)  # == fails as the clocks go back
    return time


def _arrays_agree(actual: Any, expected: Any) -> bool:
    """Compare two values, of which one or both are arrays. Nothing is broadcast to fit."""
    if isinstance(expected, int | float | complex | str):  # an only item stands for itself
        return actual.shape == (1,) and agree(actual[0], expected)
    if not (isinstance(actual, list | tuple) and isinstance(expected, list | tuple)):
        return _are_equal(actual, expected)  # the other may be a wildcard, such as mock.ANY
    if _shape(actual[:1]) != _shape(expected[:1]):
        return False
    if isinstance(expected, Series):
        labels = actual.labels if isinstance(actual, Series) else [*range(len(actual))]
        if not agree(labels, expected.labels):
            return False
    if isinstance(actual, Array) and isinstance(expected, Array) and actual.shape != expected.shape:
        return False
    return agree([*actual], [*expected])


def _are_equal(first: Any, second: Any) -> bool:
    """Compare with ==. That may fail, or give an answer for each item."""
    try:
        equal = first == second
        if hasattr(equal, "all"):
            is_same_shape = getattr(first, "shape", ()) == getattr(second, "shape", ())
            return is_same_shape and bool(equal.all())
        return bool(equal)
    except Exception:
        return False


def _are_alike(first: Any, second: Any) -> bool:
    """Tell whether two values of any type agree."""
    return agree(plain(first, keep_objects=True), plain(second, keep_objects=True))


def _shape(value: Any) -> tuple[int, ...]:
    """Return an array's shape, or the one that nested lists or a number would have as an array."""
    if isinstance(value, Array):
        return value.shape
    if not isinstance(value, list | tuple):
        return ()
    inner = {_shape(item) for item in value}
    return (len(value), *inner.pop()) if len(inner) == 1 else (len(value),)


def plain(value: Any, *, keep_objects: bool = False) -> Any:
    """Return a value as plain data, or the very same value if it is that already.

    Plain data is made of None, numbers, strings, bytes, dates, built-in collections, and
    `Array`, `Series` and `DataFrame`. Any other object becomes `Opaque`, so that its own `__eq__`
    is never trusted, unless `keep_objects` is true.

    >>> from collections import Counter, deque
    >>> plain(deque([Counter("aa")]))
    [{'a': 2}]
    """
    other: Function = (lambda each: each) if keep_objects else _opaque
    try:
        return _plain(value, other)
    except MemoryError:
        if not keep_objects:
            raise
        return value
    except Exception:  # it holds itself, or its own methods fail
        return other(value)


def is_plain(value: Any) -> bool:
    """Tell whether a value is plain data as it stands."""
    try:
        return plain(value) is value
    except MemoryError:
        return False


def _opaque(value: Any) -> Opaque:
    """Return the stand-in for an object that isn't data."""
    return value if isinstance(value, Opaque) else Opaque(text_of(value)[:100_000])


def _plain(value: Any, other: Function) -> Any:
    """Convert a value to plain data. `other` converts each object that is no kind of data."""
    kind = type(value)
    if kind in ATOMS:
        return value
    if kind in (list, tuple, set, frozenset):
        items = _plain_items(value, other)
        return value if items is value else kind(items)
    if kind is dict:
        keys, values = value.keys(), value.values()
        new_keys, new_values = _plain_items(keys, other), _plain_items(values, other)
        is_unchanged = new_keys is keys and new_values is values
        return value if is_unchanged else dict(zip(new_keys, new_values))
    if kind in (bytes, complex, Array, Series, DataFrame, Day, *TIMES):
        return value
    if kind.__name__ in ("NAType", "NaTType"):  # pandas' words for a missing value
        return math.nan
    is_scalar = isinstance(value, numbers.Number | str) and kind.__name__ != "timedelta64"
    if hasattr(kind, "__array__") and not is_scalar:
        return _plain_array(value, other)
    simple = _as_built_in(value)
    return other(value) if simple is value else _plain(simple, other)


def _plain_items(items: Any, other: Function) -> Any:
    """Return a list of a collection's items as plain data, or the collection if they all are."""
    _refuse_if_too_long(items)
    if ATOMS.issuperset(map(type, items)):
        return items
    converted = [_plain(item, other) for item in items]
    return items if all(map(operator.is_, converted, items)) else converted


def _refuse_if_too_long(items: Any) -> None:
    """Raise MemoryError for a collection with more items than a result may have."""
    if len(items) > MOST_ITEMS:
        raise MemoryError(f"its result has over the limit of {MOST_ITEMS:,} items")


def _as_built_in(value: Any) -> Any:
    """Return the built-in value that an object stands for, or the object if there is none."""
    if isinstance(value, numbers.Rational) and value.denominator == 1:
        return int(value.numerator)
    if isinstance(value, numbers.Real | Decimal):
        return float(value)
    if isinstance(value, numbers.Complex):
        return complex(value)
    if isinstance(value, str | UserString):
        return "".join(map(str, value))
    if isinstance(value, bytes | bytearray):
        return bytes(value)
    if isinstance(value, datetime.datetime):
        return datetime.datetime.combine(value.date(), value.timetz())
    if isinstance(value, datetime.timedelta):
        return datetime.timedelta(value.days, value.seconds, value.microseconds)
    if not isinstance(value, Mapping | Sequence | Set | ValuesView):
        return value
    _refuse_if_too_long(value)
    if isinstance(value, Mapping):
        return dict(value.items())
    if isinstance(value, tuple | frozenset):
        return (*value,) if isinstance(value, tuple) else frozenset(value)
    return {*value} if isinstance(value, Set) else [*value]


def _plain_array(value: Any, other: Function) -> Any:
    """Convert an array, a series or a table. Each is known by its methods, with no import."""
    if hasattr(value, "iloc"):
        labels = _cells(value.index, other)
        if not hasattr(type(value), "columns"):
            return Series(_cells(value, other), labels)
        columns = [_cells(value.iloc[:, at], other) for at in range(value.shape[1])]
        rows = [[column[at] for column in columns] for at in range(len(labels))]
        return DataFrame(_cells(value.columns, other), labels, rows)
    if not hasattr(value, "tolist"):
        return other(value)
    dtype = str(getattr(value, "dtype", ""))
    if re.fullmatch(r"(datetime|timedelta)64\[ns\]", dtype):
        value = value.astype(dtype.replace("ns", "us"))  # or its items would be ints
    elif re.fullmatch(r"timedelta64\[[MY]\]", dtype):
        value = value.astype("timedelta64[M]").astype(str)  # likewise
    items = value.tolist()
    if dtype.startswith("datetime64"):
        items = _as_days(items)
    return _nested_array(items, getattr(value, "shape", None), other)


def _as_days(items: Any) -> Any:
    """Return what NumPy gives for some dates, in lists to any depth, with each date as a `Day`."""
    if type(items) is datetime.date:
        return Day(items.year, items.month, items.day)
    return [*map(_as_days, items)] if isinstance(items, list) else items


def _nested_array(items: Any, shape: Sequence[int] | None, other: Function) -> Any:
    """Return nested lists of that shape as an `Array` whose rows are arrays too."""
    if not isinstance(items, list):
        return _plain(items, other)
    if shape and len(shape) > 1:
        return Array([_nested_array(row, shape[1:], other) for row in items], shape)
    return Array(_plain_items(items, other), [len(items)])


def _cells(column: Any, other: Function) -> list[Any]:
    """Return the items of a pandas series or index. Each way of being missing becomes NaN."""

    def convert(item: Any) -> Any:
        """Turn one of pandas' own objects, such as an interval or a period, into its text."""
        return str(item) if type(item).__module__.startswith("pandas") else other(item)

    items = column.tolist()
    if not hasattr(column, "levels"):  # an index with several levels can't say what is missing
        items = [math.nan if is_missing else x for x, is_missing in zip(items, column.isna())]
    return [*_plain_items(items, convert)]


def _copy(value: Any) -> Any:
    """Copy `value`, except for parts that would not equal their copy.

    A test hands out copies, so that the code which it calls can't change the table's own values.
    """
    with suppress(Exception):
        clone = copy.deepcopy(value)
        if _are_equal(clone, value) or _are_alike(clone, value):
            return clone
    with suppress(RecursionError):
        if type(value) in (list, tuple, set):
            return type(value)(map(_copy, value))
        if type(value) is dict:
            return {key: _copy(item) for key, item in value.items()}
    return value


# 5. Calling code that may loop, print without end, exit or wait for the keyboard.

MOST_LINES = 8  # that are kept of an error's traceback
CALLS_PER_KEY = 3  # of extra room on the stack, for a program that asks again by calling itself


class Caller:
    r"""Makes safe calls of code whose global variables are `names`.

    >>> caller = Caller({})
    >>> with caller.limited(is_late=lambda: False):
    ...     seen = caller.call(lambda: print("Hello,", input()), keys=["Earth"])
    >>> seen.texts
    ['', 'Hello, Earth\n']

    Ctrl-C is passed on, unless nobody `is_watching`: it then ends only the call that it meets.
    """

    def __init__(self, names: Names, *, is_watching: bool = True) -> None:
        self.names, self.is_watching = names, is_watching
        self.console = _Console()

    @contextmanager
    def limited(self, is_late: Callable[[], bool], *, scripted: bool = False) -> Iterator[None]:
        """Within the block, own the screen and keyboard, and stop calls once `is_late()`.

        If `scripted`, also skip pauses, set aside stand-ins for print and input, and take
        what is displayed as printed.
        """
        changes = self._console_changes()
        if scripted:
            changes += self._script_changes()
        real = [(space, name, space.get(name)) for space, name, _ in changes]
        for space, name, fake in changes:
            space[name] = fake
        try:
            with _watched(is_late):
                yield
        finally:
            for space, name, value in real:
                space[name] = value

    def _console_changes(self) -> list[tuple[Names, str, Any]]:
        """Return each namespace, name and value by which we take over the console."""
        fakes: Names = {"input": self.console.input, "exit": sys.exit, "quit": sys.exit}
        changes = [(vars(builtins), name, fake) for name, fake in fakes.items()]
        for name, fake in fakes.items():  # a notebook's own exit() shuts it down later
            if type(self.names.get(name)).__module__.startswith("IPython"):
                changes.append((self.names, name, fake))
        # nbgrader gives no marks to a cell that writes to stderr.
        streams = {"stdin": self.console, "stdout": self.console, "stderr": _Console()}
        return changes + [(vars(sys), name, stream) for name, stream in streams.items()]

    def _script_changes(self) -> list[tuple[Names, str, Any]]:
        """Return each namespace, name and value to patch while a test plays an interactive program.

        Pauses are skipped, and all that the program shows or asks for goes through our console.
        """
        changes: list[tuple[Names, str, Any]] = [(vars(time), "sleep", lambda _: None)]
        if shell := ipython_shell():
            vars(shell.display_pub).setdefault("publish", shell.display_pub.publish)
            changes.append((vars(shell.display_pub), "publish", self.console.display))
        for name, value in self.names.items():
            if name == "print":
                changes.append((self.names, name, print))
            elif value is time.sleep:
                changes.append((self.names, name, lambda _: None))
            elif name == "input" or (type(value) is type(input) and value == input):
                changes.append((self.names, name, self.console.input))
        return changes

    def call(self, work: Callable[[], Any], keys: Sequence[str] = ()) -> Observation:
        """Within `limited`, run `work()`, and type `keys` at its prompts."""
        self.console.reset(keys)
        with _deeper_stack(CALLS_PER_KEY * len(keys)) if keys else nullcontext():
            value, error = _attempt(work)
        texts = self.console.seen()
        if error is None:
            return Observation(value, Ending.RETURNED, texts)
        if isinstance(error, KeyboardInterrupt) and self.is_watching:
            raise KeyboardInterrupt
        explain = partial(_observed_error, error, self.names.get("__name__"))
        # An exception's own __str__ can loop too.
        seen = explain() if isinstance(error, _Stop) else _attempt(explain)[0]
        seen = seen or Observation(ending=Ending.RAISED, error=type(error).__name__)
        seen.texts, seen.error_kinds = texts, kinds_of(error)
        return seen

    def observe(
        self, work: Callable[[], Any], keys: Sequence[str] = (), *, keep_objects: bool = False
    ) -> Observation:
        """Do as `call` does, and convert the result to plain data, ready to be judged."""
        about_original: dict[str, Any] = {}

        def work_and_convert() -> Any:
            """Do the work and make its result plain, which can run the student's code too."""
            original = work()
            value = plain(original, keep_objects=keep_objects)
            if value is not original:
                about_original["shown"] = text_of(original)[:100_000]
                about_original["kind"] = type(original).__name__
                about_original["original"] = original if keep_objects else None
            return value

        seen = self.call(work_and_convert, keys)
        return replace(seen, **about_original) if about_original and seen.has_returned else seen

    def judge(self, case: Case, seen: Observation) -> Mismatch | None:
        """Return how what the code did fails a case, or None if it passes. Use within `limited`.

        Comparing can run an author's validator or a student's `__eq__`, and those may never end.
        """
        judged = self.call(partial(case.verdict, seen))
        if judged.has_returned:
            return typing.cast("Mismatch | None", judged.value)
        why = "in time" if judged.is_endless else f"({judged.error})"
        return Mismatch("", "", problem=seen.error or f"its result couldn't be checked {why}")


@cache
def compiled(code: str) -> tuple[CodeType | None, CodeType]:
    """Compile a case's code in two parts: the statements before the last, and the last.

    Only the last is judged. The file names let `kinds_of` tell in which part an error came.
    """
    *before, last = ast.parse(code).body or [ast.Pass(lineno=1, col_offset=0)]
    first = compile(ast.Module(before, []), "<lead-up>", "exec") if before else None
    if isinstance(last, ast.Expr):
        return first, compile(ast.Expression(last.value), "<case>", "eval")
    return first, compile(ast.Module([last], []), "<case>", "exec")


def value_of(code: str, names: Names) -> Any:
    """Run a case's code among these names, and return the value of its last statement."""
    before, last = compiled(code)
    if before:
        exec(before, names)
    return eval(last, names)


def kinds_of(error: BaseException) -> list[str]:
    """Return the names of an error's classes, unless it came before a case's last statement.

    `Raises` looks among these for the error that it expects. One from the statements that only lead
    up to the last must not count, so it gets no names.
    """
    files = {frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)}
    return [] if "<lead-up>" in files else [kind.__name__ for kind in type(error).__mro__]


def ipython_shell() -> Any:
    """Return IPython's shell, if this code is running in one."""
    ipython = sys.modules.get("IPython")
    return ipython and ipython.get_ipython()


def _observed_error(error: BaseException, module: str | None) -> Observation:
    """Return the record of a call that ended in an error: how it ended, why, and at which lines.

    It is worded for the student. Only the lines of their own `module` are quoted.
    """
    while isinstance(error, _Stop) and isinstance(error.__context__, _Stop):
        error = error.__context__  # the first stop shows where the code was
    seen = Observation(ending=Ending.RAISED, lines=_own_lines(error, module))
    if isinstance(error, _Stop):
        seen.ending, seen.error = error.args
    elif isinstance(error, SystemExit):
        seen.error = "called exit(), which ends Python. To leave a function, use return"
    else:
        seen.error = type(error).__name__
        with suppress(Exception):
            seen.error = f"{seen.error}: {error}".strip().removesuffix(":")[:300]
    if isinstance(error, NotImplementedError):
        seen.ending = Ending.UNWRITTEN
        code = [*traceback.walk_tb(error.__traceback__)][-1][0].f_code
        seen.stub = code.co_name if is_only_a_raise(code) else ""
    elif isinstance(error, KeyboardInterrupt):
        seen.ending = Ending.INTERRUPTED
    elif isinstance(error, MemoryError):
        seen.ending = Ending.OUT_OF_MEMORY
    return seen


def is_only_a_raise(code: CodeType) -> bool:
    """Tell whether a function has nothing in it but a docstring and a `raise`, as a stub has."""
    with suppress(OSError, SyntaxError):  # its text isn't known
        function = ast.parse(textwrap.dedent(inspect.getsource(code))).body[0]
        return isinstance(function, ast.FunctionDef) and all(map(is_placeholder, function.body))
    return True


def is_placeholder(statement: ast.stmt) -> bool:
    """Tell whether a statement does nothing, or only raises NotImplementedError."""
    if isinstance(statement, ast.Raise):
        error = getattr(statement.exc, "func", statement.exc)  # with or without brackets
        return getattr(error, "id", "") == "NotImplementedError"
    is_literal = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_literal or isinstance(statement, ast.Pass)


def _own_lines(error: BaseException, module: str | None) -> list[CodeLine]:
    """Return the lines of `module` that led to an error, each once, with the innermost last."""
    own = [
        (frame.f_code, number or frame.f_code.co_firstlineno)  # a loop's jump has no line
        for frame, number in frames_of(error)
        if frame.f_globals.get("__name__") == module
        and frame.f_code.co_filename not in ("<lead-up>", "<case>")
    ]
    outer = [place for place in dict.fromkeys(own) if place != own[-1]]
    return [
        CodeLine(code.co_name, number, linecache.getline(code.co_filename, number).strip()[:200])
        for code, number in [*outer[: MOST_LINES - 1], *own[-1:]]
    ]


def frames_of(error: BaseException) -> list[tuple[FrameType, int]]:
    """Return each frame and line that led to an error, from the outermost inwards.

    A StopIteration that leaves a generator becomes a RuntimeError, whose own lines end at the
    generator's caller. So those of the StopIteration are added.
    """
    cause = error.__cause__
    is_replaced = type(error) is RuntimeError and isinstance(cause, StopIteration)
    errors = [error, cause] if cause and is_replaced else [error]
    return [place for each in errors for place in traceback.walk_tb(each.__traceback__)]


def quote_line(function: str, number: int, line: str) -> str:
    """Return a line of code after its place, as in "In area, line 2: return a * b"."""
    return f"In {function.replace('<module>', 'the cell')}, line {number}: {line}"


class _Stop(BaseException):
    """Ends a call. `except Exception` in the function doesn't catch it."""


@contextmanager
def _deeper_stack(calls: int) -> Iterator[None]:
    """Within the block, let recursion go this many calls deeper than Python's usual 1,000."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, 1000 + calls))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def _attempt(work: Callable[[], Any]) -> tuple[Any, BaseException | None]:
    """Return the result of `work()` and None, or None and what it raised."""
    tracer = sys.gettrace()
    try:
        return work(), None
    except BaseException as error:
        return None, error
    finally:
        sys.settrace(tracer)


def _stop(frame: FrameType | None, ending: Ending, why: str) -> None:
    """Abort the student's running code from inside `frame`, even if it catches every error.

    This is how a test ends an endless loop. Outside a call made by `_attempt`, it does nothing.
    """

    def again(_frame: FrameType, event: str, _value: object) -> Any:
        """Trace a frame, and stop it again at its next line."""
        if event == "line":  # a bare `except:` caught the first _Stop
            raise _Stop(ending, why)
        return again

    frames = []
    while frame and frame.f_code is not _attempt.__code__:
        frames.append(frame)
        frame = frame.f_back
    if frame and frames:
        sys.settrace(lambda *_: None)
        for each in frames:
            each.f_trace = again if each.f_globals is not globals() else None
        raise _Stop(ending, why)


@contextmanager
def _watched(is_late: Callable[[], bool]) -> Iterator[None]:
    """Put a time limit on the `with` block: stop the student's code as soon as `is_late()`."""

    def look(frame: FrameType | None, *_: object) -> Any:
        """Stop the code if it is late. This is called by an alarm, or as a tracer."""
        if is_late():
            _stop(frame, Ending.OUT_OF_TIME, "stopped, because it ran for too long")
        return look

    def ring() -> None:
        """Signal the main thread twenty times a second, until the block ends."""
        while not done.wait(0.05):
            _thread.interrupt_main(signal.SIGABRT)

    with ExitStack() as undo:
        if sys.platform == "emscripten" or threading.current_thread() != threading.main_thread():
            undo.callback(sys.settrace, sys.gettrace())
            sys.settrace(look)  # browsers have no signals: look before each line, which is slow
        else:
            alarm = signal.SIGALRM if hasattr(signal, "setitimer") else signal.SIGABRT
            handler = signal.signal(alarm, lambda _, frame: look(frame))
            undo.callback(signal.signal, alarm, handler or signal.SIG_DFL)
            if hasattr(signal, "setitimer"):
                timer = signal.setitimer(signal.ITIMER_REAL, 0.05, 0.05)
                undo.callback(signal.setitimer, signal.ITIMER_REAL, *timer)
            else:  # Windows has no alarm clock, so a thread rings
                done, clock = threading.Event(), threading.Thread(target=ring)
                clock.start()
                undo.callback(clock.join)
                undo.callback(done.set)
        yield


class _Console(io.TextIOBase):
    """A keyboard that types `keys`, and a screen that keeps what follows each."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.reset()

    def reset(self, keys: Sequence[str] = ()) -> None:
        """Clear the screen, and get ready to type these keys."""
        self.keys = keys
        self.texts = [""]  # before the first key, then after each key

    def write(self, text: str) -> int:
        """Add text to the screen, while there is room."""
        if len(self.texts[-1]) < 20_000:
            self.texts[-1] += text[:20_000]
        return len(text)

    def display(self, data: dict[str, Any], *_: object, **__: object) -> None:
        """Keep the words that `display` would show, without their Markdown or HTML."""
        marked_up = str(data.get("text/markdown") or data.get("text/html") or "")[:20_000]
        text = re.sub(r"<br */?>|</(p|div|li|tr|h\d)>", "\n", marked_up)
        text = re.sub(r"</?[a-zA-Z][^<>]*>|\*\*|`", "", text)
        text = re.sub(r"(?<!\w)([*_]+)(\w[^*_\n]*)\1(?!\w)", r"\2", text)
        self.write(f"{html.unescape(text).strip() or data.get('text/plain', '')}\n")

    def close(self) -> None:
        """Stay open: exit() closes the keyboard on its way out."""

    def input(self, prompt: object = "") -> str:
        """Show the prompt and return the next key. With none left, stop the call."""
        self.write(str(prompt))
        if len(self.texts) > len(self.keys):
            after = f" again after {self.keys[-1]!r}" if self.keys else ""
            why = f"called input(){after}, with nothing to type"
            _stop(sys._getframe(), Ending.OUT_OF_KEYS, why)
            raise EOFError(why)  # another thread asked
        self.texts.append("")
        return self.keys[len(self.texts) - 2]

    def readline(self, _size: int = -1) -> str:  # type: ignore[override]
        """Return the next key, for code that reads `sys.stdin` itself."""
        return self.input() + "\n"

    def seen(self) -> list[str]:
        """Return the texts without the codes that colour them."""
        if "\x1b" not in "".join(self.texts):
            return self.texts.copy()
        return [re.sub(r"\x1b\[[\d;]*\w", "", text) for text in self.texts]


# 6. Running a table, and showing the report.

ENDS_IN_PRINT = r"(?:^|[;\n] ?)print\([^\n;]*\)\s*$"
CHANGED_INPUT = "Note: the function changed its input."
LEFTOVER = "That line is left from the stub. Delete it, once your own code is in its place."


@dataclass
class Row:
    """One line of the report: how a case went.

    Attributes:
        name: The case's name.
        call: Python that the student can paste.
        failure: What went wrong, if anything.
        notes: More about that.
        case: The case, unless the row is about a rule.
        seen: What the student's code did on it.
        screens: Blocks of text under their headings, such as a dialogue as it looked.
        help: The title and the HTML of each step that the student can unfold.
    """

    name: str
    call: str = ""
    failure: str = ""
    notes: list[str] = field(default_factory=list)
    case: Case | None = None
    seen: Observation = field(default_factory=Observation)
    screens: dict[str, str] = field(default_factory=dict)
    help: list[tuple[str, str]] = field(default_factory=list)

    def fail(self, mismatch: Mismatch, width: int = 70) -> None:
        """Make this row show a failure."""
        self.failure = mismatch.headline(width)
        if self.case and mismatch.keys_typed:
            keys = self.case.keys[: mismatch.keys_typed]
            self.notes.append(f"Type {keys_in_words(keys)}.")
            self.screens["On the screen"] = mismatch.screen
        if mismatch.expected_screen:
            self.screens["A right program shows"] = mismatch.expected_screen
        self.notes += mismatch.notes


@dataclass
class Report:
    """How a table went. The coach may add to it before it is shown.

    Attributes:
        function: What was tested.
        name: The notebook's name for it.
        whole_table: The table, as it was given.
        table: Its rows that can be run.
        cases: The same rows, as cases.
        names: The notebook's variables.
        errors: What is wrong with the table.
        rows: How each case went.
        causes: Why it fails, if the coach knows. The first is the one to act on.
        is_stale: Whether the rows tried an earlier version, as the latest cell didn't run.
        first: The failed row to show first, if the coach has chosen one.
        untried: What is marked, but can't be tried here, in a sentence.
        closing: Sentences to show below the rows.
    """

    function: Function
    name: str
    whole_table: Sequence[Any]
    table: list[Any]
    cases: list[Case]
    names: Names
    errors: list[str]
    rows: list[Row] = field(default_factory=list)
    causes: list[str] = field(default_factory=list)
    is_stale: bool = False
    first: Row | None = None
    untried: str = ""
    closing: list[str] = field(default_factory=list)

    @property
    def has_failed(self) -> bool:
        """Whether anything at all is wrong."""
        return bool(self.errors or self.causes or any(row.failure for row in self.rows))

    @property
    def is_unattempted(self) -> bool:
        """Whether the function is still a stub."""
        if not any(row.failure for row in self.rows):
            return False
        return all(row.seen.stub for row in self.rows) or does_nothing(self.function)

    @property
    def table_rows(self) -> list[Row]:
        """The rows that are the table's own, and not the coach's."""
        return [row for row in self.rows if any(row.case is case for case in self.cases)]

    def first_failure(self, other: Function, cases: Iterable[Case | None]) -> Row | None:
        """Try another function on these of the table's cases, until it fails one or is slow."""
        rows = (_run_case(self, other, case, 0.5) for case in cases if case)
        return next((row for row in rows if row.failure), None)


def _name_of(function: Function, names: Names) -> str:
    """Return the name by which the notebook knows a function, which may be a lambda."""
    own = getattr(function, "__name__", "the function")
    return own if names.get(own) is function else [*_names_for(function, names), own][0]


def _names_for(value: Any, names: Names) -> list[str]:
    """Return the notebook's variables that hold this very value."""
    return [name for name, held in names.items() if held is value and name[0] != "_"]


def _as_tuple(value: Any) -> tuple[Any, ...]:
    """Return a tuple as it is, and anything else in a tuple of its own."""
    return value if isinstance(value, tuple) else (value,)


def _well_formed_rows(table: Any, fewest: int, most: int) -> tuple[dict[int, Any], list[str]]:
    """Return the rows that have a row's form, by number, and what is wrong with the table."""
    if min(fewest, most) < 0 or 0 < most < fewest:
        raise ValueError("min and max can't be negative, and max must be 0 or at least min")
    if not isinstance(table, list | tuple) or (fewest == 1 and not table):
        return {}, ["the table must be a list or tuple with at least one row"]
    rows, errors = {}, []
    for number, row in enumerate(table, start=1):
        if error := row_error(row):
            errors.append(f"row {number} {error}")
        else:
            rows[number] = row
    if len(table) < fewest or len(table) > most > 0:
        limit = f"at least {fewest}" if len(table) < fewest else f"at most {most}"
        errors.append(f"the table must have {limit} rows, and has {len(table)}")
    return rows, errors


def row_error(row: Any) -> str:
    """Say what is wrong with a row's form, if anything is."""
    if not isinstance(row, list | tuple) or len(row) < 2:
        return "must be a list or tuple: name, inputs, result"
    if not isinstance(row[0], str):
        return "must start with its name, a string"
    if isinstance(row[-1], Expected) and (misuse := row[-1].misuse()):
        return misuse
    if any(isinstance(item, Script) for item in row):
        if len(row) != 3 or not isinstance(row[1], Script) or isinstance(row[2], InPlace):
            return "must have its name, one Script and the result"
        try:
            compiled(row[1].code)
        except (SyntaxError, ValueError, TypeError) as error:
            return f"has a Script that isn't valid Python: {getattr(error, 'msg', error)}"
    return ""


def row_advice(row: Sequence[Any], function: str) -> str:
    """Say what a well-formed row that fails may have been meant to be, to follow "row 1".

    >>> row_advice(("empty", [], ValueError), "largest")
    'has the result ValueError. To expect that error, write `Raises(ValueError)`'
    """
    _, *inputs, result = row
    kind = result if isinstance(result, type) else type(result)
    if issubclass(kind, BaseException):
        name = kind.__name__
        return f"has the result {name}. To expect that error, write `Raises({name})`"
    if len(inputs) == 1 and isinstance(inputs[0], str) and f"{function}(" in inputs[0]:
        return f"passes its code to `{function}` as a string. To run it, put it in `Script(...)`"
    if inputs and isinstance(inputs[0], Script) and re.search(ENDS_IN_PRINT, inputs[0].code):
        return "ends in `print(...)`, whose result is None. End it with just the value to check"
    return ""


def comma_advice(error: str) -> str:
    """Return a question, after a space, if an error is that of two rows with no comma between."""
    is_run_on = "'tuple' object is not callable" in error or "list indices must be" in error
    return " Is a comma missing between two rows?" if is_run_on else ""


def _type_errors(number: int, row: Sequence[Any], annotations: Sequence[Any]) -> list[str]:
    """Say which of a row's inputs and result don't have the types that are asked for."""
    name, *values = row
    which = f"row {number} ({name})"
    if not annotations or isinstance(values[0], Script):
        return []
    if len(values) != len(annotations):
        return [f"{which} has {len(values) - 1} input(s), and needs {len(annotations) - 1}"]
    errors = []
    for value, annotation in zip(values, annotations):
        classes = _classes_in(annotation)
        with suppress(TypeError):  # isinstance refuses some classes, such as a Protocol
            if not isinstance(value, (*classes, Fresh, Expected)):
                wanted = " or ".join(kind.__name__.replace("NoneType", "None") for kind in classes)
                errors.append(f"in {which}, {cut(text_of(value))} must be of type {wanted}")
    return errors


def _classes_in(annotation: Any) -> list[type]:
    """Return the classes that an annotation allows. `Optional[list[int]]` gives list and None's."""
    origin, parts = typing.get_origin(annotation), typing.get_args(annotation)
    if isinstance(annotation, tuple) or origin in (typing.Union, types.UnionType):
        return [kind for part in parts or annotation for kind in _classes_in(part)]
    if origin is typing.Annotated:
        return _classes_in(parts[0])
    if annotation is None or origin is typing.Literal:
        return [*dict.fromkeys(map(type, parts or [None]))]
    kind = origin or annotation
    return [kind if isinstance(kind, type) and kind is not Any else object]


def _usable_rows(
    function: Any, name: str, table: Any, fewest: int, most: int
) -> tuple[list[Any], list[str]]:
    """Return the rows that can be run, and what is wrong with the others."""
    if not callable(function):
        return [], ["the first argument must be a function's name, without brackets"]
    rows, errors = _well_formed_rows(table, fewest, most)
    for number, row in [*rows.items()]:
        try:
            with suppress(ValueError):  # some built-in functions have no signature
                if not isinstance(row[1], Script):
                    inspect.signature(function).bind(*row[1:-1])
        except TypeError:
            del rows[number]
            errors.append(
                f"row {number} ({row[0]}) has {len(row) - 2} input(s), "
                f"which doesn't fit {name}{inspect.signature(function)}"
            )
    return [*rows.values()], errors


def _run_table(report: Report, seconds: float) -> None:
    """Add a row to the report for each of its cases."""
    for written, case in zip(report.table, report.cases):
        stops = sum(row.seen.is_endless for row in report.rows)  # many such rows must end soon too
        row = _run_case(report, report.function, case, seconds / (stops + 1) ** 2)
        row.name, row.call = written[0], _pasteable_call(report, written, row)
        if row.failure and (advice := row_advice(written, report.name)):
            row.notes = [f"This row {advice}."]
        report.rows.append(row)


def _run_case(report: Report, function: Function, case: Case, seconds: float) -> Row:
    """Try `function` on a copy of the case's inputs, and judge what it does."""
    around = report.names if case.inputs is None or isinstance(function, type) else {}
    caller = Caller(getattr(inspect.unwrap(function), "__globals__", around))
    row, copies = Row("", case=case), _copy([*(case.inputs or ())])

    def run() -> Any:
        """Run the script, or make the call."""
        if case.inputs is None:
            mentioned = report.names.keys() & re.findall(r"\w+", case.code)
            own = {name: _copy(report.names[name]) for name in mentioned}
            return value_of(case.code, report.names | own | {report.name: function})
        result = function(*(x.make() if isinstance(x, Fresh) else x for x in copies))
        return copies[0] if isinstance(case.expected, InPlace) else result

    def has_changed_an_input() -> bool:
        """Tell whether the call changed what it was given, even if it then went wrong."""
        return not all(x is y or _are_alike(x, y) for x, y in zip(copies, case.inputs or ()))

    with caller.limited(timer(max(seconds, 0.05)), scripted=bool(case.keys)):
        row.seen = caller.observe(run, case.keys, keep_objects=True)
    with caller.limited(timer(max(seconds, 1))):
        if not isinstance(case.expected, InPlace) and caller.call(has_changed_an_input).value:
            row.notes.append(CHANGED_INPUT)
        mismatch = caller.judge(case, row.seen)
    if mismatch:
        row.fail(mismatch)
    if mismatch and row.seen.ending is Ending.UNWRITTEN and not row.seen.stub:
        row.notes.append(LEFTOVER)
    if case.inputs is None and row.failure.startswith("NameError") and not row.seen.lines:
        row.notes.append(f"That name is in this row's own Script, and not in `{report.name}`.")
    if row.seen.stub and isinstance(function, type):
        if hasattr(function, row.seen.stub):
            row.seen.stub = f"{report.name}.{row.seen.stub}"
        row.failure = f"{row.seen.stub} is not attempted yet"
    if not case.keys:
        lines = row.seen.texts[0].splitlines()
        lines = lines if len(lines) <= 10 else [*lines[:10], "..."]
        row.notes += [f"printed: {cut(line, 200)}" for line in lines]
    return row


def timer(seconds: float) -> Callable[[], bool]:
    """Return a function that tells whether code has computed, or waited, for so long since now.

    The time that other programs take doesn't count, so a busy computer changes no verdict.
    """
    started, computed_before = time.monotonic(), time.process_time()

    def is_late() -> bool:
        """Tell whether the time is up."""
        passed, computed = time.monotonic() - started, time.process_time() - computed_before
        is_waiting = computed < passed / 50
        return min(passed, math.inf if is_waiting else computed) > seconds

    return is_late


def _pasteable_call(report: Report, written: Sequence[Any], row: Row) -> str:
    """Return a row's call as text. A long input goes by the notebook's name for it."""
    if isinstance(written[1], Script):
        return written[1].code
    table = report.whole_table
    at = [each is written for each in table].index(True)
    arguments = []
    for place, value in enumerate(written[1:-1], start=1):
        text = value.__name__ if inspect.isroutine(value) else _input_text(value)
        if len(text) > 70 or text.startswith("<"):
            spare = "[:]" if isinstance(value, list) and CHANGED_INPUT in row.notes else ""
            named = [f"{name}{spare}" for name in _names_for(value, report.names)]
            in_full = [text] if len(text) < 300 and "<" not in text else []
            in_table = [f"{name}[{at}][{place}]{spare}" for name in _names_for(table, report.names)]
            text = [*named, *in_full, *in_table, cut(text, 2000)][0]
        arguments.append(text)
    return f"{report.name}({', '.join(arguments)})"


def _input_text(value: Any) -> str:
    """Return an input's repr, or if that can't be pasted, its text in `<...>`."""
    text = repr(value)
    if hasattr(type(value), "__array__") and not isinstance(value, numbers.Number | str):
        return f"<{as_shown(plain(value, keep_objects=True), text)}>"
    if text.startswith("<") and " at 0x" in text:
        return f"<{text_of(value).strip('<>')}>"
    return text


def does_nothing(function: Any) -> bool:
    """Tell whether a function's code is only `pass`, or that of all of a class's methods is.

    The report then tells the student that it is not attempted yet.
    """
    parts = vars(function).values() if isinstance(function, type) else [function]
    codes = [part.__code__ for part in parts if inspect.isfunction(part)]
    codes = [code for code in codes if code.co_name not in ("__annotate__", "<lambda>")]
    steps = [step for code in codes for step in dis.get_instructions(code)]
    return bool(steps) and all(s.argval is None or s.opname == "RESUME" for s in steps)


def _ask_the_coach(report: Report) -> None:
    """Let the coach add practice cases and help to the report, if the handout has one."""
    if _coach and report.table:
        try:
            _coach(report)
        except Exception as trouble:  # the coach's fault, so the table still counts
            report.closing.append(f"The coach couldn't finish ({type(trouble).__name__}).")


def _show(report: Report) -> str:
    """Show the report, as HTML if this is a notebook, and return it as text."""
    opening, rows, closing = _parts_to_show(report)
    first = _first_failure(report, rows)
    lines = [f"Testing {report.name}...", *opening]
    for row in sorted(rows, key=lambda row: (row is not first, not row.failure)):
        lines += row_as_text(row)
    text = "\n".join([*lines, *closing])
    if not ipython_shell():
        print(text)
        return text
    page = f"<p>Testing {html.escape(report.name)}...</p>"
    page += "".join(f"<p><b>{as_html(line)}</b></p>" for line in opening)
    page += _rows_as_html(rows, first)
    page += "".join(f"<p>{as_html(line)}</p>" for line in closing[:-1])
    page += f"<p><b>{closing[-1]}</b></p>"
    sys.modules["IPython"].display.display({"text/plain": text, "text/html": page}, raw=True)
    return text


def _parts_to_show(report: Report) -> tuple[list[str], list[Row], list[str]]:
    """Return the lines above the rows, the rows that are worth showing, and the lines below."""
    rows, closing = report.rows, report.closing
    if report.is_stale:
        return report.causes, [], ["Tests finished: fix that cell and run it, then this one."]
    opening = [*report.causes, *(f"Error in the test: {error}." for error in report.errors)]
    failed = sum(bool(row.failure) for row in rows)
    passed = len(rows) - failed
    last = (
        f"Tests finished: {passed} passed ({100 * passed // max(len(rows), 1)}%), {failed} failed."
    )
    if rows and all(row.seen.stub for row in rows):
        opening.append(
            f"{rows[0].seen.stub} is not attempted yet. Replace "
            "`raise NotImplementedError()` with your code, and run that cell again."
        )
        rows, last = [], "Tests finished: nothing to test so far."
    elif report.is_unattempted:
        opening.append(f"{report.name} is not attempted yet: so far, it does nothing.")
    elif (report.untried or report.causes) and not failed:
        closing = [*closing, report.untried] if report.untried else closing
        last = f"Tests finished: {passed} passed, 0 failed. That isn't all that is marked."
    if report.errors:
        last += " Fix the test: not all of it could be run."
    return opening, rows, [*closing, last]


def _first_failure(report: Report, rows: list[Row]) -> Row | None:
    """Return the failed row to show first: the coach's choice, or else the simplest."""
    if not (failed := [row for row in rows if row.failure]):
        return None
    sizes = [call_size(row.call, row.case.keys if row.case else ()) for row in failed]
    return report.first or failed[simplest(sizes)]


def call_size(code: str, keys: Sequence[str]) -> int:
    """Return how much work it is for a student to follow a call and type its keys."""
    return len(code) + 5 * len(keys)


def simplest(sizes: Sequence[int]) -> int:
    """Return the index of the first call that is nearly as short as any.

    Earlier ones are preferred, as a later case often fails for an earlier one's reason.

    >>> simplest([90, 25, 20])
    1
    """
    near_enough = 1.6 * min(sizes)
    return next(at for at, size in enumerate(sizes) if size <= near_enough)


def row_as_text(row: Row) -> list[str]:
    """Return a row's lines of plain text. One that simply passed has none."""
    if not (row.failure or row.notes):
        return []
    heading = f"{row.name} FAILED: {row.failure}" if row.failure else f"{row.name} passed"
    screens = [f"{title}:\n{textwrap.indent(text, '  ')}" for title, text in row.screens.items()]
    parts = filter(None, [row.call, *row.notes, *screens])
    return [heading, *(textwrap.indent(part, "  ") for part in parts)]


def _rows_as_html(rows: list[Row], first: Row | None) -> str:
    """Return the notebook's table. If a row has failed, all but the `first` are folded."""
    if not first:
        return f"<table>{''.join(map(row_as_html, rows))}</table>"
    others = sorted((row for row in rows if row is not first), key=lambda row: not row.failure)
    page = f"<table>{row_as_html(first)}</table>"
    if others:
        failed = sum(bool(row.failure) for row in others)
        title = f"The other rows: {failed} failed, {len(others) - failed} passed"
        page += _folded(title, _rows_as_html(others, None))
    return page


def row_as_html(row: Row) -> str:
    """Return a row of the notebook's table, with its help folded."""
    # Inline, translucent colours suit both themes and survive reopening.
    tint, verdict = ("220,50,50", "✗ FAILED") if row.failure else ("40,160,70", "✓ passed")
    cell = '<td style="text-align:left;vertical-align:top;white-space:pre-wrap">'
    code = '<div style="font-family:monospace;background:rgba(128,128,128,{})">{}</div>'
    details = [f"<div><b>{html.escape(row.failure)}</b></div>"] if row.failure else []
    details.append(code.format(0, html.escape(row.call)))
    details += [f"<div>{as_html(note)}</div>" for note in row.notes]
    for title, text in row.screens.items():
        screen = f"{title}:{code.format(0.15, html.escape(text))}"
        side_by_side = "display:inline-block;vertical-align:top;margin-right:1em"
        details.append(f'<div style="{side_by_side}">{screen}</div>')
    for number, (title, body) in enumerate(row.help, start=1):
        details.append(_folded(f"<b>Help {number}: {title}</b>", body))
    contents = [verdict.replace(" ", "&nbsp;"), html.escape(row.name), "".join(details)]
    cells = "".join(f"{cell}{content}</td>" for content in contents)
    return f'<tr style="background:rgba({tint},0.14)">{cells}</tr>'


def _folded(title: str, body: str) -> str:
    """Return HTML that shows only its title, until that is clicked."""
    summary = f'<summary style="cursor:pointer">{title}</summary>'
    return f'<details style="margin-top:0.4em">{summary}{body}</details>'


def as_html(text: str) -> str:
    """Return a message as HTML, with its line breaks, and its `code` as code."""
    return re.sub("`([^`]+)`", r"<code>\1</code>", html.escape(text)).replace("\n", "<br>")


def _raise_if_strict(text: str, lines: list[str], strict: bool = False) -> None:
    """Raise AssertionError if a program, and not a person, is reading the results."""
    __tracebackhide__ = True
    if strict or os.environ.get("M269_STRICT") == "1" or os.environ.get("NBGRADER_EXECUTION"):
        error = AssertionError(text)
        vars(error)["_render_traceback_"] = lambda: lines  # what IPython, and so Validate, shows
        raise error


_coach: Callable[[Report], None] | None = None
if Path(__file__).with_name("m269_coach").joinpath("practice_cases").is_dir():  # in a handout
    from m269_coach import start

    _coach = start()
