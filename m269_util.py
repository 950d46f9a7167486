"""Check a function against a table of cases, and explain each failure.

Each row has the case's name, the arguments and the expected result:

>>> test(abs, [("negative", -2, 2), ("zero", 0, 0)])
Testing abs...
Tests finished: 2 passed (100%), 0 failed.

The public names are those in `__all__`. The grader makes and compares its calls
with `Caller` and `agree`, and words its failures with `contrast` and
`near_miss`, just as `test` does.

If the folder `m269_coach` lies beside this file, it adds practice cases and help
to the `Report` on an exercise's own check.
"""

if __name__ == "__main__":
    # `%run -i` shares the notebook's names, so bind `test` and nothing else.
    from m269_util import test  # type: ignore[attr-defined]

    raise SystemExit

import _thread
import ast
import builtins
import copy
import dis
import html
import inspect
import io
import linecache
import math
import operator
import os
import re
import signal
import sys
import textwrap
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache, partial
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

if sys.version_info < (3, 10):  # noqa: UP036
    raise ImportError(
        "These notebooks need Python 3.10 or later, and this is Python "
        f"{sys.version_info[0]}.{sys.version_info[1]}. Install a newer one from python.org, "
        "delete the folder .venv, and follow README.md again."
    )

__all__ = ["Dialogue", "Fresh", "InPlace", "Raises", "Script", "Valid", "check_tests", "test"]
SWAPPED = "The two values are right but swapped. Which comes first?"
_HAS_COACH = Path(__file__).with_name("m269_coach").joinpath("practice_cases").is_dir()


@dataclass(frozen=True)
class Fresh:
    """An argument that `make()` builds anew for each run, such as a generator."""

    make: Callable[[], Any]

    def __repr__(self) -> str:
        return f"{getattr(self.make, '__name__', 'make')}()"


@dataclass(frozen=True)
class Script:
    """In place of the inputs: statements to run. The last one's value is the result."""

    code: str

    def __post_init__(self) -> None:
        if isinstance(self.code, str):  # its lines may be indented to suit the table
            vars(self)["code"] = textwrap.dedent(self.code).strip("\n")


@dataclass(frozen=True)
class Raises:
    """In place of the result: the kind of error that the call, or last statement, must raise."""

    kind: type[BaseException] | tuple[type[BaseException], ...]

    @property
    def names(self) -> list[str]:
        """Those of the kinds. Each of their subclasses will do too."""
        return [each.__name__ for each in _each(self.kind)]


@dataclass(frozen=True)
class Valid:
    """In place of the result, if several are right: `validator(result, *inputs)`.

    It returns a sentence that says what is wrong, or None if nothing is.
    """

    validator: Callable[..., object]


@dataclass(frozen=True)
class InPlace:
    """In place of the result: what the first argument must be after the call."""

    value: Any


@dataclass(frozen=True)
class Dialogue:
    """In place of the result: pairs of what is typed and what must be printed next.

    `judge(printed, wanted)` compares the two texts; None wants nothing special.
    The function must return once everything has been typed, and no sooner.
    `typed` is what messages call the thing that is typed.
    """

    turns: Sequence[tuple[str, str | None]]
    judge: Callable[[str, str], object] = operator.contains
    typed: str = "input"


def test(  # type: ignore[no-redef]
    function: Callable[..., Any],
    test_table: Sequence[Sequence[Any]],
    min: int = 1,
    max: int = 0,
    *,
    strict: bool = False,
    seconds: float = 3,
) -> None:
    """Call `function` on each row of `test_table`, and report how it went.

    The table needs at least `min` rows, and at most `max` unless that is 0.
    A row that takes over `seconds` is stopped. A failure raises AssertionError
    only if `strict` is true, M269_STRICT is 1 or nbgrader is running the notebook.
    """
    __tracebackhide__ = True
    name = getattr(function, "__name__", "the function")
    names = sys._getframe(1).f_globals
    if names.get(name) is not function:  # it is a lambda, say
        name = next((n for n, each in names.items() if each is function and n[0] != "_"), name)
    table, errors = _usable_rows(function, name, test_table, min, max)
    report = Report(function, name, table, names, errors)
    for case in table:
        stops = sum(row.stopped for row in report.rows)  # many endless rows must end soon too
        report.rows.append(_run_row(report, function, case, seconds / (stops + 1) ** 2))
        report.rows[-1].call = _call(report, case, test_table, report.rows[-1])
    if _HAS_COACH and table:
        try:
            from m269_coach.notebook.review import review

            review(report)
        except Exception as trouble:  # the coach's fault, so the table still counts
            report.closing.append(f"The coach couldn't finish ({type(trouble).__name__}).")
    text = _show(report)
    if errors or report.faults or any(row.failure for row in report.rows):
        first, *rest = text.splitlines()[1:]
        _fail(text, [*textwrap.wrap(f"{name}: {first}", 80, subsequent_indent="  "), *rest], strict)


test.__test__ = False  # or pytest would collect it


def check_tests(
    test_table: Sequence[Sequence[Any]], types: Sequence[Any] = (), min: int = 1, max: int = 0
) -> None:
    """Say whether a table is well formed, without running it.

    `types` are those of each input and then the result. `min` and `max` are as for `test`.
    """
    __tracebackhide__ = True
    rows, errors = _well_formed(test_table, min, max)
    for number, (name, *values) in rows.items():
        start = f"row {number} ({name})"
        if not types or isinstance(values[0], Script):
            continue
        if len(values) != len(types):
            errors.append(f"{start} has {len(values) - 1} input(s), and needs {len(types) - 1}")
            continue
        for value, kind in zip(values, types):
            kinds = tuple(each if _is_class(each) else each.__origin__ for each in _each(kind))
            if not isinstance(value, (*kinds, Fresh, InPlace, Dialogue, Raises, Valid)):
                wanted = " or ".join(getattr(each, "__name__", str(each)) for each in kinds)
                errors.append(f"in {start}, {_cut(repr(value))} must be of type {wanted}")
    lines = [f"Error in the test: {each}." for each in errors]
    print("\n".join(lines) or f"OK: the table's {len(rows)} row(s) are well formed.")
    if errors:
        _fail("\n".join(lines), lines)


def _each(kinds: Any) -> tuple[Any, ...]:
    return kinds if isinstance(kinds, tuple) else (kinds,)


def _is_class(kind: Any) -> bool:
    return not hasattr(kind, "__origin__")  # as list[int] has, which isinstance refuses


def _fail(text: str, lines: list[str], strict: bool = False) -> None:
    """Raise AssertionError if a program, and not a person, is reading the results."""
    __tracebackhide__ = True
    if strict or os.environ.get("M269_STRICT") == "1" or os.environ.get("NBGRADER_EXECUTION"):
        error = AssertionError(text)
        vars(error)["_render_traceback_"] = lambda: lines  # what IPython, and so Validate, shows
        raise error


# Running code that may loop, print without end, exit or wait for the keyboard.


class Ending(Enum):
    """How a call ended."""

    RETURNED = auto()
    RAISED = auto()
    UNWRITTEN = auto()  # it met a stub's NotImplementedError
    INTERRUPTED = auto()
    OUT_OF_KEYS = auto()
    OUT_OF_TIME = auto()
    OUT_OF_MEMORY = auto()


@dataclass
class Outcome:
    """What a call did.

    Attributes:
        value: What it returned.
        ending: Whether it did return.
        texts: What it printed before the first key, then after each key that it read.
        what: What stopped it, in words.
        where: The outermost and the innermost of its lines at that moment.
        raised: The kinds of that error, as `kinds_of` gives them.
    """

    value: Any
    ending: Ending
    texts: list[str]
    what: str = ""
    where: str = ""
    raised: str = ""

    def has_raised(self, names: Sequence[str]) -> bool:
        """Tell whether its last statement raised one of these kinds of error."""
        return self.ending is Ending.RAISED and not {*names}.isdisjoint(self.raised.split())

    def fault(self, keys: Sequence[str]) -> str:
        """Say how it failed to read all of `keys` and then return, if it did."""
        read = len(self.texts) - 1
        if self.ending is Ending.RETURNED and read < len(keys):
            return f"returned without reading input number {read + 1}, {keys[read]!r}"
        return self.what


class Caller:
    """Makes safe calls of code whose global variables are `names`."""

    def __init__(self, names: dict[str, Any]) -> None:
        self.names = names
        self.console = _Console()

    @contextmanager
    def limited(self, is_late: Callable[[], bool], *, scripted: bool = False) -> Iterator[None]:
        """Within the block, own the screen and keyboard, and stop calls once `is_late()`.

        If `scripted`, also skip pauses, set aside stand-ins for print and input, and take
        what is displayed as printed.
        """
        fakes: dict[str, Any] = {"input": self.console.input, "exit": sys.exit, "quit": sys.exit}
        changes = [(vars(builtins), name, fake) for name, fake in fakes.items()]
        changes += [  # a notebook's own exit() raises nothing, and shuts down later
            (self.names, name, fake)
            for name, fake in fakes.items()
            if type(self.names.get(name)).__module__.startswith("IPython")
        ]
        streams = {"stdin": self.console, "stdout": self.console, "stderr": _Console()}
        changes += [(vars(sys), *each) for each in streams.items()]  # nbgrader fails any stderr
        if scripted:
            changes.append((vars(time), "sleep", lambda _: None))
            if shell := _shell():
                vars(shell.display_pub).setdefault("publish", shell.display_pub.publish)
                changes.append((vars(shell.display_pub), "publish", self.console.display))
            for name, value in self.names.items():
                if name == "print":
                    changes.append((self.names, name, print))
                elif value is time.sleep:
                    changes.append((self.names, name, lambda _: None))
                elif name == "input" or (type(value) is type(input) and value == input):
                    changes.append((self.names, name, self.console.input))
        real = [(space, name, space.get(name)) for space, name, _ in changes]
        for space, name, fake in changes:
            space[name] = fake
        try:
            with _watched(is_late):
                yield
        finally:
            for space, name, value in real:
                space[name] = value

    def call(self, work: Callable[[], Any], keys: Sequence[str] = ()) -> Outcome:
        """Within `limited`, run `work()`, and type `keys` at its prompts."""
        self.console.reset(keys)
        value, error = _attempt(work)
        texts = self.console.seen()
        if error is None:
            return Outcome(value, Ending.RETURNED, texts)
        explain = partial(_explain, error, self.names.get("__name__"))
        # An exception's own __str__ can loop too.
        told = explain() if isinstance(error, _Stop) else _attempt(explain)[0]
        ending, what, where = told or (Ending.RAISED, type(error).__name__, "")
        return Outcome(None, ending, texts, what, where, kinds_of(error))


@cache
def compiled(code: str) -> tuple[CodeType | None, CodeType]:
    """Return a script's statements before the last, and the last."""
    *before, last = ast.parse(code).body or [ast.Pass(lineno=1, col_offset=0)]
    first = compile(ast.Module(before, []), "<lead-up>", "exec") if before else None
    if isinstance(last, ast.Expr):
        return first, compile(ast.Expression(last.value), "<case>", "eval")
    return first, compile(ast.Module([last], []), "<case>", "exec")


def value_of(code: str, names: dict[str, Any]) -> Any:
    """Run a script among these names, and return the value of its last statement."""
    before, last = compiled(code)
    if before:
        exec(before, names)
    return eval(last, names)


def kinds_of(error: BaseException) -> str:
    """Return the names of an error's classes, unless it came before a script's last statement."""
    files = {frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)}
    return "" if "<lead-up>" in files else " ".join(each.__name__ for each in type(error).__mro__)


def _shell() -> Any:
    """Return IPython's shell, if this code is running in one."""
    ipython = sys.modules.get("IPython")
    return ipython and ipython.get_ipython()


class _Stop(BaseException):
    """Ends a call. `except Exception` in the function doesn't catch it."""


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
    """End the attempt that `frame` is part of, if there is one."""

    def again(_frame: FrameType, event: str, _value: object) -> Any:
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
    """Stop any attempt in the `with` block as soon as `is_late()`."""

    def look(frame: FrameType | None, *_: object) -> Any:
        if is_late():
            _stop(frame, Ending.OUT_OF_TIME, "stopped, because it ran for too long")
        return look

    def ring() -> None:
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
        self.keys = keys
        self.texts = [""]  # before the first key, then after each key

    def write(self, text: str) -> int:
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
        self.write(str(prompt))
        if len(self.texts) > len(self.keys):
            after = f" again after {self.keys[-1]!r}" if self.keys else ""
            why = f"called input(){after}, with nothing to type"
            _stop(sys._getframe(), Ending.OUT_OF_KEYS, why)
            raise EOFError(why)  # another thread asked
        self.texts.append("")
        return self.keys[len(self.texts) - 2]

    def readline(self, _size: int = -1) -> str:  # type: ignore[override]
        return self.input() + "\n"

    def seen(self) -> list[str]:
        """Return the texts without the codes that colour them."""
        return [re.sub(r"\x1b\[[\d;]*\w", "", t) if "\x1b" in t else t for t in self.texts]


# Comparing, and saying what went wrong.


def _explain(error: BaseException, module: str | None) -> tuple[Ending, str, str]:
    """Return how the call ended, in words too, and the outer and inner lines of `module`."""
    while isinstance(error, _Stop) and isinstance(error.__context__, _Stop):
        error = error.__context__  # the first stop shows where the code was
    if isinstance(error, _Stop):
        ending, what = error.args
    elif isinstance(error, SystemExit):
        ending = Ending.RAISED
        what = "called exit(), which ends Python. To leave a function, use return"
    else:
        kinds = {
            NotImplementedError: Ending.UNWRITTEN,
            KeyboardInterrupt: Ending.INTERRUPTED,
            MemoryError: Ending.OUT_OF_MEMORY,
        }
        ending = next((kinds[kind] for kind in kinds if isinstance(error, kind)), Ending.RAISED)
        what = type(error).__name__
        with suppress(Exception):
            what = f"{what}: {error}".strip().removesuffix(":")[:300]
    own = [
        (frame, number)
        for frame, number in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") == module
        and frame.f_code.co_filename not in ("<lead-up>", "<case>")
    ]
    places = []
    for frame, number in own[:1] + own[-1:]:
        code = frame.f_code
        number = number or code.co_firstlineno  # a loop's jump has no line of its own
        line = linecache.getline(code.co_filename, number).strip()[:200]
        places.append(f"In {code.co_name.replace('<module>', 'the cell')}, line {number}: {line}")
    return ending, what, " → ".join(dict.fromkeys(places))


def agree(actual: Any, expected: Any) -> bool:
    """Compare with ==, but allow a float a rounding error, also inside a collection."""
    if _same(actual, expected):
        return True
    with suppress(OverflowError, RecursionError):
        if isinstance(expected, float):
            return isinstance(actual, int | float) and math.isclose(actual, expected, abs_tol=1e-9)
        if type(expected) is dict and isinstance(actual, dict):
            same_keys = actual.keys() == expected.keys()
            return same_keys and all(agree(actual[key], expected[key]) for key in expected)
        if type(expected) in (list, tuple) and isinstance(actual, type(expected)):
            return len(actual) == len(expected) and all(map(agree, actual, expected))
    return False


def complaint(validator: Callable[..., object], result: Any, inputs: Sequence[Any]) -> str:
    """Return what a validator finds wrong with a result, if anything."""
    try:
        said = validator(result, *_copy([*inputs]))
    except AssertionError as error:
        said = str(error) or False
    except Exception:
        said = "it isn't the kind of value that is asked for"
    if isinstance(said, str):
        return said
    return "" if said is None or said is True else "it isn't one of the right results"


def _same(first: Any, second: Any) -> bool:
    """Compare with ==, allowing for arrays, which compare item by item."""
    with suppress(Exception):
        equal = first == second
        return bool(equal.all() if hasattr(equal, "all") else equal)
    return False


def _cut(text: str, other: str = "", width: int = 70) -> str:
    """Shorten `text` to the part around its first difference from `other`."""
    differs = len(os.path.commonprefix([text, other]))
    start = max(0, min(differs - width // 2, len(text) - width))
    rest = "..." if start + width < len(text) else ""
    return ("..." if start else "") + text[start : start + width] + rest


def contrast(got: str, wanted: str, width: int = 70) -> tuple[str, str]:
    """Shorten both texts to the part around their first difference."""
    return _cut(got, wanted, width), _cut(wanted, got, width)


def not_raised(seen: Outcome, names: Sequence[str], shown: str) -> str:
    """Say why a call that should have raised one of these errors didn't. `shown` is its value."""
    wanted = " or ".join(names)
    if seen.ending is Ending.RETURNED and shown.startswith((*names, "<class")):
        return "The error was returned instead of raised. Use raise."
    if seen.ending is Ending.RAISED and not seen.raised:
        return f"That came too early: only the last statement should raise {wanted}."
    return f"It should raise {wanted}{' instead' * (seen.ending is Ending.RAISED)}."


def near_miss(actual: Any, expected: Any, printed: str, kind: str = "") -> str:
    """Name the way in which `actual`, whose type is called `kind`, is nearly `expected`."""
    if actual is None:
        parts = expected if isinstance(expected, tuple) and expected else [expected]
        shown = ".*".join(rf"(?<!\w){re.escape(str(each))}(?!\w)" for each in parts[:4])
        if printed and re.search(shown, printed):
            return "The result was printed instead of returned. Use return."
        return "Nothing was returned. Does every path return a value other than None?"
    if isinstance(actual, int | float) and isinstance(expected, int | float):
        return ""
    if not isinstance(actual, type(expected)):
        got, wanted = kind or type(actual).__name__, type(expected).__name__
        return f"Wrong type: {got} instead of {wanted}." if got != wanted else ""
    if not isinstance(expected, list | tuple | set | dict):
        return ""
    if isinstance(expected, tuple) and len(expected) == 2 and actual == expected[::-1]:
        return SWAPPED
    missing, extra = list(expected), []
    for item in list(actual)[:2000]:
        if item in missing:
            missing.remove(item)
        else:
            extra.append(item)
    if len(actual) > 2000 or (isinstance(expected, tuple) and len(missing) == len(extra) > 0):
        return ""
    if not missing and not extra:
        if isinstance(expected, dict):
            key = next(key for key in expected if not agree(actual[key], expected[key]))
            return f"The value for the key {_cut(repr(key))} differs."
        return "These are the right items, in another order."
    kind = "key" if isinstance(expected, dict) else "item"
    if isinstance(expected, set):  # its order changes from run to run
        missing, extra = sorted(missing, key=repr), sorted(extra, key=repr)
    return " ".join(
        f"{len(items)} {how} {kind}(s), such as {_cut(repr(items[0]))}."
        for how, items in [("missing", missing), ("extra", extra)]
        if items
    )


# One row, and the table.

_CHANGED = "Note: the function changed its input."


@dataclass
class Row:
    """How one case went.

    Attributes:
        name: The case's.
        call: Python that the student can paste.
        failure: What went wrong, if anything.
        notes: More about that.
        stopped: Whether it ran for too long.
        stub: The unwritten function that the call ran into.
        inputs: The arguments, if the case is one call.
        results: The actual and the expected one, if the call returned.
        screens: A dialogue as it looked, under each heading.
        help: The title and the HTML of each step that the student can unfold.
    """

    name: str
    call: str = ""
    failure: str = ""
    notes: list[str] = field(default_factory=list)
    stopped: bool = False
    stub: str = ""
    inputs: list[Any] | None = None
    results: tuple[Any, Any] | None = None
    screens: dict[str, str] = field(default_factory=dict)
    help: list[tuple[str, str]] = field(default_factory=list)


@dataclass
class Report:
    """How a table went. `errors` are the table's, and `faults` lie outside this function."""

    function: Callable[..., Any]
    name: str
    table: list[Any]
    names: dict[str, Any]  # the notebook's
    errors: list[str]
    rows: list[Row] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    closing: list[str] = field(default_factory=list)

    @property
    def is_unattempted(self) -> bool:
        """Whether the function is still a stub."""
        if not any(row.failure for row in self.rows):
            return False
        return all(row.stub for row in self.rows) or _does_nothing(self.function)

    def passes(self, other: Callable[..., Any]) -> bool:
        """Tell whether another function passes every row, and soon."""
        return not any(_run_row(self, other, each, 0.5).failure for each in self.table)


def _well_formed(table: Any, fewest: int, most: int) -> tuple[dict[int, Any], list[str]]:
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
    if isinstance(row[-1], Raises) and not all(
        isinstance(each, type) and issubclass(each, BaseException) for each in _each(row[-1].kind)
    ):
        return "must give Raises a kind of error, without brackets or quotes: Raises(IndexError)"
    if any(isinstance(each, Script) for each in row):
        if len(row) != 3 or not isinstance(row[1], Script) or isinstance(row[2], InPlace):
            return "must have its name, one Script and the result"
        try:
            compiled(row[1].code)
        except (SyntaxError, ValueError, TypeError) as error:
            return f"has a Script that isn't valid Python: {getattr(error, 'msg', error)}"
    return ""


def _usable_rows(
    function: Any, name: str, table: Any, fewest: int, most: int
) -> tuple[list[Any], list[str]]:
    """Return the rows that can be run, and what is wrong with the others."""
    if not callable(function):
        return [], ["the first argument must be a function's name, without brackets"]
    rows, errors = _well_formed(table, fewest, most)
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


def _copy(value: Any) -> Any:
    """Copy `value`, except for parts that would not equal their copy."""
    with suppress(Exception):
        if _same(clone := copy.deepcopy(value), value):
            return clone
    with suppress(RecursionError):
        if type(value) in (list, tuple, set):
            return type(value)(map(_copy, value))
        if type(value) is dict:
            return {key: _copy(item) for key, item in value.items()}
    return value


def _call(report: Report, case: Sequence[Any], table: Sequence[Any], row: Row) -> str:
    """Return the row's call. A long input goes by the notebook's name for it."""

    def names_for(value: Any) -> list[str]:
        return [name for name, each in report.names.items() if each is value and name[0] != "_"]

    if isinstance(case[1], Script):
        return case[1].code
    shown, at = [], [each is case for each in table].index(True)
    for place, value in enumerate(case[1:-1], start=1):
        text = value.__name__ if inspect.isroutine(value) else repr(value)
        if len(text) > 70 or text.startswith("<"):
            spares = "[:]" * (isinstance(value, list) and _CHANGED in row.notes)
            written = [text] if len(text) < 300 and "<" not in text else []
            in_table = [f"{name}[{at}][{place}]" for name in names_for(table)]
            named, in_table = ([x + spares for x in each] for each in (names_for(value), in_table))
            text = [*named, *written, *in_table, _cut(text, "", 2000)][0]
        shown.append(text)
    if isinstance(case[-1], Dialogue) and row.failure:
        row.notes.insert(0, f"Type {', '.join(repr(key) for key, _ in case[-1].turns)}.")
    return f"{report.name}({', '.join(shown)})"


def _run_row(report: Report, function: Any, case: Sequence[Any], seconds: float) -> Row:
    """Call `function` on a copy of the case's inputs, and judge what it does."""
    title, *inputs, expected = case
    script = case[1] if isinstance(case[1], Script) else None
    inputs = [] if script else inputs
    row = Row(title, inputs=None if script else inputs)
    keys = [key for key, _ in expected.turns] if isinstance(expected, Dialogue) else []
    around = report.names if script or isinstance(function, type) else {}
    caller = Caller(getattr(inspect.unwrap(function), "__globals__", around))
    copies = _copy(inputs)

    def call_and_judge() -> None:  # comparing can run the student's code too
        try:
            if script:
                words = report.names.keys() & re.findall(r"\w+", script.code)
                own = {name: _copy(report.names[name]) for name in words}
                actual = value_of(script.code, report.names | own | {report.name: function})
            else:
                actual = function(*(x.make() if isinstance(x, Fresh) else x for x in copies))
        except NotImplementedError as error:
            row.stub = traceback.extract_tb(error.__traceback__)[-1].name
            raise
        texts, wanted = caller.console.seen(), expected
        if isinstance(expected, Dialogue):
            _judge_dialogue(row, expected, texts)
            return
        if isinstance(expected, Raises):
            row.failure = _cut(repr(actual))
            return
        if isinstance(expected, InPlace):
            actual, wanted = copies[0], expected.value
        elif not all(x is y or _same(x, y) for x, y in zip(copies, inputs)):
            row.notes.append(_CHANGED)
        if isinstance(expected, Valid):
            if said := complaint(expected.validator, actual, inputs):
                row.failure = f"{_cut(repr(actual))} is wrong: {said}"
            return
        row.results = None if isinstance(expected, InPlace) else (actual, wanted)
        if not agree(actual, wanted):
            row.failure = " instead of ".join(contrast(repr(actual), repr(wanted)))
            if isinstance(expected, InPlace) and _same(actual, inputs[0]):
                row.notes.append("The first argument must change, but it didn't.")
            else:
                with suppress(Exception):  # items that can't be compared get no hint
                    row.notes.append(near_miss(actual, wanted, texts[0]))

    deadline = time.monotonic() + max(seconds, 0.05)
    with caller.limited(lambda: time.monotonic() > deadline, scripted=bool(keys)):
        outcome = caller.call(call_and_judge, keys)
    if outcome.ending is Ending.INTERRUPTED:
        raise KeyboardInterrupt
    if isinstance(expected, Raises):
        if outcome.has_raised(expected.names):
            return row
        row.notes.append(not_raised(outcome, expected.names, row.failure))
        row.failure += f" instead of {' or '.join(expected.names)}"
    row.failure = outcome.what or row.failure or outcome.fault(keys)
    if row.stub and isinstance(function, type):
        row.stub = f"{report.name}.{row.stub}" if hasattr(function, row.stub) else row.stub
        row.failure = f"{row.stub} is not attempted yet"
    row.stopped = outcome.ending is Ending.OUT_OF_TIME
    row.notes += [outcome.where, "Is there a loop that never ends?" if row.stopped else ""]
    if keys:
        if row.failure and not row.screens:
            row.screens["On the screen"] = _screen(keys, outcome.texts)
    elif lines := outcome.texts[0].splitlines():
        more = ["..."] if len(lines) > 10 else []
        row.notes += [f"printed: {_cut(line, '', 200)}" for line in lines[:10] + more]
    row.notes = [note for note in row.notes if note]
    return row


def _does_nothing(function: Any) -> bool:
    """Tell whether its code is only `pass`, or that of all its methods is."""
    parts = vars(function).values() if isinstance(function, type) else [function]
    codes = [each.__code__ for each in parts if inspect.isfunction(each)]
    codes = [code for code in codes if code.co_name not in ("__annotate__", "<lambda>")]
    steps = [step for code in codes for step in dis.get_instructions(code)]
    return bool(steps) and all(s.argval is None or s.opname == "RESUME" for s in steps)


def _judge_dialogue(row: Row, dialogue: Dialogue, texts: list[str]) -> None:
    """Find the first thing that is wrong with a function that has returned."""
    keys, read = [key for key, _ in dialogue.turns], len(texts) - 1
    for number, ((key, wanted), text) in enumerate(zip(dialogue.turns, texts[1:]), start=1):
        is_wrong = wanted is not None and not dialogue.judge(text, wanted)
        if is_wrong and (number < read or read == len(keys)):
            got = "" if "\n" in text.strip() else f"{_cut(repr(text.strip()), '', 200)} instead of "
            after = f"after {dialogue.typed} number {number}, {key!r}"
            row.failure = f"{after}: {got or 'it should print '}{wanted!r}"
            row.screens["On the screen"] = _screen(keys, texts[: number + 1])
            return
    if 0 < read < len(keys):
        which = f"the first {dialogue.typed}" if read == 1 else f"{dialogue.typed} number {read}"
        row.failure = f"returned after {which}"
        row.notes.append(f"It returned without reading input number {read + 1}, {keys[read]!r}.")


def _screen(keys: Sequence[str], texts: list[str]) -> str:
    """Return the last lines of a dialogue, with the keys where they were typed."""
    lines = "".join([texts[0], *(f"{key}⏎\n{text}" for key, text in zip(keys, texts[1:]))])
    *earlier, shown = [_cut(line, "", 200) for line in lines.rstrip().split("\n")]
    return "\n".join([*(["..."] if len(earlier) > 14 else []), *earlier[-14:], shown])


def _show(report: Report) -> str:
    """Show the report, as a table in a notebook, and return it as text."""
    rows, closing = report.rows, report.closing
    failed = sum(bool(row.failure) for row in rows)
    passed = len(rows) - failed
    share = 100 * passed // max(len(rows), 1)
    errors = [f"Error in the test: {each}." for each in report.errors]
    top = [f"Testing {report.name}...", *report.faults, *errors]
    end = f"Tests finished: {passed} passed ({share}%), {failed} failed."
    if report.faults and not failed:  # those rows tried an earlier version
        rows, end = [], "Tests finished: fix that cell and run it, then this one."
    elif rows and all(row.stub for row in rows):
        top.append(
            f"{rows[0].stub} is not attempted yet. Replace "
            "`raise NotImplementedError()` with your code, and run that cell again."
        )
        rows, end = [], "Tests finished: nothing to test so far."
    elif report.is_unattempted:
        closing = [f"{report.name} is not attempted yet: so far, it does nothing.", *closing]
    if errors:
        end += " Fix the test: not all of it could be run."
    lines = list(top)
    for row in sorted(rows, key=lambda row: not row.failure):
        if row.failure or row.notes:
            lines.append(
                f"{row.name} FAILED: {row.failure}" if row.failure else f"{row.name} passed"
            )
            screens = [f"{title}:\n{textwrap.indent(x, '  ')}" for title, x in row.screens.items()]
            lines += [textwrap.indent(each, "  ") for each in [row.call, *row.notes, *screens]]
    text = "\n".join([*lines, *closing, end])
    if _shell():
        page = "".join(f"<p>{as_html(line)}</p>" for line in top)
        page += f"<table>{''.join(map(_html_row, rows))}</table>"
        page += "".join(f"<p>{line}</p>" for line in [*closing, f"<b>{end}</b>"])
        sys.modules["IPython"].display.display({"text/plain": text, "text/html": page}, raw=True)
    else:
        print(text)
    return text


def as_html(text: str) -> str:
    """Return a message as HTML, with its line breaks, and its `code` as code."""
    return re.sub("`([^`]+)`", r"<code>\1</code>", html.escape(text)).replace("\n", "<br>")


def _html_row(row: Row) -> str:
    # Inline, translucent colours suit both themes and survive reopening.
    tint, verdict = ("220,50,50", "✗ FAILED") if row.failure else ("40,160,70", "✓ passed")
    cell = '<td style="text-align:left;vertical-align:top;white-space:pre-wrap">'
    code = '<div style="font-family:monospace;background:rgba(128,128,128,{})">{}</div>'
    details = [f"<div><b>{html.escape(row.failure)}</b></div>"] if row.failure else []
    details.append(code.format(0, html.escape(row.call)))
    details += [f"<div>{as_html(note)}</div>" for note in row.notes]
    details += [f"{x}:{code.format(0.15, html.escape(text))}" for x, text in row.screens.items()]
    for number, (title, body) in enumerate(row.help, start=1):
        summary = f'<summary style="cursor:pointer"><b>Help {number}: {title}</b></summary>'
        details.append(f'<details style="margin-top:0.4em">{summary}{body}</details>')
    cells = [verdict.replace(" ", "&nbsp;"), html.escape(row.name), "".join(details)]
    return (
        f'<tr style="background:rgba({tint},0.14)">'
        + "".join(f"{cell}{each}</td>" for each in cells)
        + "</tr>"
    )


if _HAS_COACH:
    from m269_coach.notebook.history import watch

    watch()
