"""Check a function against a table of cases, and explain each failure.

Each row has the case's name, the arguments and the expected result:

>>> test(abs, [("negative", -2, 2), ("zero", 0, 0)])
Testing abs...
Tests finished: 2 passed (100%), 0 failed.

The public names are `test`, `Fresh`, `InPlace` and `Dialogue`.
"""

if __name__ == "__main__":
    # `%run -i` shares the notebook's names, so bind `test` and nothing else.
    from m269_util import test  # type: ignore[attr-defined]

    raise SystemExit

import builtins
import copy
import html
import inspect
import io
import linecache
import operator
import os
import re
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

__all__ = ["Dialogue", "Fresh", "InPlace", "test"]


@dataclass(frozen=True)
class Fresh:
    """An argument that `make()` builds anew for each run, such as a generator."""

    make: Callable[[], Any]

    def __repr__(self) -> str:
        return f"{getattr(self.make, '__name__', 'make')}()"


@dataclass(frozen=True)
class InPlace:
    """In place of the result: what the first argument must be after the call."""

    value: Any


@dataclass(frozen=True)
class Dialogue:
    """In place of the result: pairs of what is typed and what must be printed next.

    `judge(printed, wanted)` compares the two texts; None wants nothing special.
    The function must return once everything has been typed, and no sooner.
    """

    turns: Sequence[tuple[str, str | None]]
    judge: Callable[[str, str], object] = operator.contains


def test(  # type: ignore[no-redef]
    function: Callable[..., Any],
    test_table: Sequence[Sequence[Any]],
    *,
    strict: bool = False,
    seconds: float = 3,
) -> None:
    """Call `function` on each row of `test_table`, and report how it went.

    A row that takes over `seconds` is stopped. A failure raises AssertionError
    only if `strict` is true, M269_STRICT is 1 or nbgrader is running the notebook.
    """
    __tracebackhide__ = True
    name = getattr(function, "__name__", "the function")
    table, errors = _usable_rows(function, name, test_table)
    rows: list[_Row] = []
    for case in table:
        stops = sum(row.stopped for row in rows)  # many endless rows must end soon too
        rows.append(_run_row(function, name, case, seconds / (stops + 1) ** 2))
    text = _show(name, rows, errors)
    strict = strict or os.environ.get("M269_STRICT") == "1"
    failed = errors or any(row.failure for row in rows)
    if failed and (strict or os.environ.get("NBGRADER_EXECUTION")):
        raise AssertionError(text)


test.__test__ = False  # or pytest would collect it


# Running code that may loop, print without end, exit or wait for the keyboard.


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


def _stop(frame: FrameType | None, why: str) -> None:
    """End the attempt that `frame` is part of, if there is one."""

    def again(_frame: FrameType, event: str, _value: object) -> Any:
        if event == "line":  # a bare `except:` caught the first _Stop
            raise _Stop(why)
        return again

    frames = []
    while frame and frame.f_code is not _attempt.__code__:
        frames.append(frame)
        frame = frame.f_back
    if frame and frames:
        sys.settrace(lambda *_: None)
        for each in frames:
            each.f_trace = again if each.f_globals is not globals() else None
        raise _Stop(why)


_TOO_LONG = "stopped, because it ran for too long"


@contextmanager
def _watched(is_late: Callable[[], bool]) -> Iterator[None]:
    """Stop any attempt in the `with` block as soon as `is_late()`."""

    def look(frame: FrameType | None, *_: object) -> Any:
        if is_late():
            _stop(frame, _TOO_LONG)
        return look

    has_alarm = hasattr(signal, "setitimer") and sys.platform != "emscripten"
    if has_alarm and threading.current_thread() is threading.main_thread():
        handler = signal.signal(signal.SIGALRM, lambda _, frame: look(frame))
        timer = signal.setitimer(signal.ITIMER_REAL, 0.05, 0.05)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, *timer)
            signal.signal(signal.SIGALRM, handler or signal.SIG_DFL)
    else:  # Windows and browsers: look before each line, which is slower
        tracer = sys.gettrace()
        sys.settrace(look)
        try:
            yield
        finally:
            sys.settrace(tracer)


class _Console(io.TextIOBase):
    """A keyboard that types `keys`, and a screen that keeps what follows each."""

    encoding = "utf-8"

    def __init__(self, keys: Sequence[str] = ()) -> None:
        self.reset(keys)

    def reset(self, keys: Sequence[str] = ()) -> None:
        self.keys = keys
        self.texts = [""]  # before the first key, then after each key

    def write(self, text: str) -> int:
        if len(self.texts[-1]) < 20_000:
            self.texts[-1] += text[:20_000]
        return len(text)

    def close(self) -> None:
        """Stay open: exit() closes the keyboard on its way out."""

    def input(self, prompt: object = "") -> str:
        self.write(str(prompt))
        if len(self.texts) > len(self.keys):
            after = f" again after {self.keys[-1]!r}" if self.keys else ""
            _stop(sys._getframe(), f"called input(){after}, with nothing to type")
        self.texts.append("")
        return self.keys[len(self.texts) - 2]

    def readline(self, _size: int = -1) -> str:  # type: ignore[override]
        return self.input() + "\n"

    def seen(self) -> list[str]:
        """Return the texts without the codes that colour them."""
        return [re.sub(r"\x1b\[[\d;]*\w", "", text) for text in self.texts]


@contextmanager
def _using(console: _Console, names: dict[str, Any]) -> Iterator[None]:
    """Connect printing, input() and exit() to `console` for code that uses `names`."""
    fakes = {"input": console.input, "exit": sys.exit, "quit": sys.exit}
    real = [(vars(builtins), name, getattr(builtins, name, None)) for name in fakes]
    for name in fakes:  # a notebook's own exit() raises nothing, and shuts down later
        if type(names.get(name)).__module__.startswith("IPython"):
            real.append((names, name, names[name]))
    streams = sys.stdin, sys.stdout, sys.stderr
    sys.stdin = sys.stdout = console
    sys.stderr = _Console()  # nbgrader fails a cell for a mere warning
    for space, name, _ in real:
        space[name] = fakes[name]
    try:
        yield
    finally:
        sys.stdin, sys.stdout, sys.stderr = streams
        for space, name, value in real:
            space[name] = value


# Saying what went wrong.


def _explain(error: BaseException, module: str | None) -> tuple[str, str]:
    """Return what happened, and the outermost and innermost lines of `module`."""
    while isinstance(error, _Stop) and isinstance(error.__context__, _Stop):
        error = error.__context__  # the first stop shows where the code was
    if isinstance(error, _Stop):
        what = str(error)
    elif isinstance(error, SystemExit):
        what = "called exit(), which ends Python. To leave a function, use return"
    else:
        what = traceback.format_exception_only(error)[-1].strip()[:300]
    places = []
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__name__") == module:
            code = frame.f_code
            number = number or code.co_firstlineno  # a loop's jump has no line of its own
            line = linecache.getline(code.co_filename, number).strip()[:200]
            places.append(
                f"In {code.co_name.replace('<module>', 'the cell')}, line {number}: {line}"
            )
    return what, " → ".join(dict.fromkeys(places[:1] + places[-1:]))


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


def _near_miss(actual: Any, expected: Any, printed: str = "") -> str:
    """Name the way in which `actual` is nearly `expected`, if it is."""
    if actual is None:
        shown = rf"(?<!\w){re.escape(str(expected))}(?!\w)"
        if printed and re.search(shown, printed):
            return "The result was printed instead of returned. Use return."
        return "Nothing was returned. Does every path return a value other than None?"
    if isinstance(actual, int | float) and isinstance(expected, int | float):
        return ""
    if not isinstance(actual, type(expected)):
        got, wanted = type(actual).__name__, type(expected).__name__
        return f"Wrong type: {got} instead of {wanted}."
    if not isinstance(expected, list | tuple | set | dict):
        return ""
    if isinstance(expected, tuple) and len(expected) == 2 and actual == expected[::-1]:
        return "The two values are right but swapped. Which comes first?"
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
            key = next(key for key in expected if actual[key] != expected[key])
            return f"The value for the key {_cut(repr(key))} differs."
        return "These are the right items, in another order."
    kind = "key" if isinstance(expected, dict) else "item"
    return " ".join(
        f"{len(items)} {how} {kind}(s), such as {_cut(repr(items[0]))}."
        for how, items in [("missing", missing), ("extra", extra)]
        if items
    )


# One row, and the table.


@dataclass
class _Row:
    name: str
    call: str
    failure: str = ""
    notes: list[str] = field(default_factory=list)
    stopped: bool = False
    stub: str = ""  # the unwritten function that the call ran into


def _usable_rows(function: Any, name: str, table: Any) -> tuple[list[Any], list[str]]:
    """Return the rows that can be run, and what is wrong with the others."""
    if not callable(function):
        return [], ["the first argument must be a function's name, without brackets"]
    if not isinstance(table, list | tuple) or not table:
        return [], ["the table must be a list or tuple with at least one row"]
    rows, errors = [], []
    for number, row in enumerate(table, start=1):
        if not isinstance(row, list | tuple) or len(row) < 2:
            errors.append(f"row {number} must be a list or tuple: name, inputs, result")
        elif not isinstance(row[0], str):
            errors.append(f"row {number} must start with its name, a string")
        else:
            try:
                with suppress(ValueError):  # some built-in functions have no signature
                    inspect.signature(function).bind(*row[1:-1])
                rows.append(row)
            except TypeError:
                errors.append(
                    f"row {number} ({row[0]}) has {len(row) - 2} input(s), "
                    f"which doesn't fit {name}{inspect.signature(function)}"
                )
    return rows, errors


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


def _run_row(function: Any, name: str, case: Sequence[Any], seconds: float) -> _Row:
    """Call `function` on a copy of the case's inputs, and judge what it does."""
    title, *inputs, expected = case
    shown = [each.__name__ if inspect.isroutine(each) else _cut(repr(each)) for each in inputs]
    row = _Row(title, f"{name}({', '.join(shown)})")
    turns = expected.turns if isinstance(expected, Dialogue) else []
    console = _Console([key for key, _ in turns])
    copies = _copy(inputs)

    def call_and_judge() -> None:
        actual = function(*(x.make() if isinstance(x, Fresh) else x for x in copies))
        if isinstance(expected, Dialogue):
            row.failure = _judge_dialogue(expected, console.seen()[1:])
            return
        wanted = expected
        if isinstance(expected, InPlace):
            actual, wanted = copies[0], expected.value
        elif not all(x is y or _same(x, y) for x, y in zip(copies, inputs)):
            row.notes.append("Note: the function changed its input.")
        if not _same(actual, wanted):
            got, want = repr(actual), repr(wanted)
            row.failure = f"{_cut(got, want)} instead of {_cut(want, got)}"
            if isinstance(expected, InPlace) and _same(actual, inputs[0]):
                row.notes.append("The first argument must change, but it didn't.")
            else:
                with suppress(Exception):  # items that can't be compared get no hint
                    row.notes.append(_near_miss(actual, wanted, console.texts[0]))

    deadline = time.monotonic() + max(seconds, 0.05)
    names = getattr(inspect.unwrap(function), "__globals__", {})
    with _using(console, names), _watched(lambda: time.monotonic() > deadline):
        _, error = _attempt(call_and_judge)
    if isinstance(error, KeyboardInterrupt):
        raise error
    if error is not None:
        row.failure, where = _explain(error, names.get("__name__"))
        row.stopped = row.failure == _TOO_LONG
        row.notes += [where, "Is there a loop that never ends?" if row.stopped else ""]
    if isinstance(error, NotImplementedError):
        row.stub = traceback.extract_tb(error.__traceback__)[-1].name
    if turns:
        row.call += f", typing {', '.join(map(repr, console.keys))}"
    elif lines := console.seen()[0].splitlines():
        more = ["..."] if len(lines) > 10 else []
        row.notes += [f"printed: {_cut(line, '', 200)}" for line in lines[:10] + more]
    row.notes = [note for note in row.notes if note]
    return row


def _judge_dialogue(dialogue: Dialogue, texts: list[str]) -> str:
    """Return the first thing that is wrong with the text printed after each key."""
    for number, (key, wanted) in enumerate(dialogue.turns, start=1):
        if number > len(texts):
            return f"returned without reading input number {number}, {key!r}"
        if wanted is not None and not dialogue.judge(texts[number - 1], wanted):
            got = _cut(repr(texts[number - 1].strip()), "", 200)
            return f"after input number {number}, {key!r}: {got} instead of {wanted!r}"
    return ""


def _show(name: str, rows: list[_Row], errors: list[str]) -> str:
    """Show the report, as a table in a notebook, and return it as text."""
    failed = sum(bool(row.failure) for row in rows)
    passed = len(rows) - failed
    share = 100 * passed // max(len(rows), 1)
    top = [f"Testing {name}...", *(f"Error in the test: {e}." for e in errors)]
    end = f"Tests finished: {passed} passed ({share}%), {failed} failed."
    if rows and all(row.stub for row in rows):
        top.append(
            f"{rows[0].stub} is not attempted yet. Replace "
            "`raise NotImplementedError()` with your code, and run that cell again."
        )
        rows, end = [], "Tests finished: nothing to test so far."
    if errors:
        end += " Mend the test: not all of it could be run."
    lines = list(top)
    for row in rows:
        if row.failure or row.notes:
            verdict = f"FAILED: {row.failure}" if row.failure else "passed"
            lines.append(f"{row.name} {verdict}")
            lines += [f"  {line}" for line in [row.call, *row.notes]]
    text = "\n".join([*lines, end])
    ipython = sys.modules.get("IPython")
    if ipython and ipython.get_ipython():
        page = "".join(f"<p>{html.escape(line)}</p>" for line in top)
        page += f"<table>{''.join(map(_html_row, rows))}</table><p><b>{end}</b></p>"
        ipython.display.display({"text/plain": text, "text/html": page}, raw=True)
    else:
        print(text)
    return text


def _html_row(row: _Row) -> str:
    # Inline, translucent colours suit both themes and survive reopening.
    tint, verdict = ("220,50,50", "✗ FAILED") if row.failure else ("40,160,70", "✓ passed")
    cell = '<td style="text-align:left;vertical-align:top;white-space:pre-wrap">'
    details = [f"<b>{html.escape(row.failure)}</b>"] if row.failure else []
    details.append(f'<span style="font-family:monospace">{html.escape(row.call)}</span>')
    details += map(html.escape, row.notes)
    cells = [verdict.replace(" ", "&nbsp;"), html.escape(row.name), "<br>".join(details)]
    return (
        f'<tr style="background:rgba({tint},0.14)">'
        + "".join(f"{cell}{each}</td>" for each in cells)
        + "</tr>"
    )
