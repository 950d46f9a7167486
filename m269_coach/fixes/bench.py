"""Trying one version of a definition on some cases, within a number of steps.

Work is counted, never timed, so that the same code always gets the same result.
"""

import __future__

import ast
import copy
import random
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from os.path import commonprefix
from types import CodeType, FrameType
from typing import Any, NamedTuple

from m269_coach.fixes.edits.definition import Definition
from m269_coach.recorded import Asserted
from m269_util import (
    Caller,
    Case,
    Ending,
    Equals,
    Names,
    Observation,
    Raises,
    kinds_of,
    plain,
    value_of,
)

FILE = "<fix>"
LARGEST = 50_000  # items or bits in a variable; a few more steps of doubling would never end
CASE_WORK = 100  # what starting a case costs, in steps
STUCK_WORK = 4_000_000  # and a loop in C that had to be stopped, or filling the memory
LIBRARY_WORK = 4  # and each call inside one of these
SLOW_LIBRARIES = ("numpy", "pandas", "scipy", "sklearn", "matplotlib", "sympy", "networkx")
MOST_VISITS = 6  # to a line, at which its values are recorded
PASSED = 1.0
OVERRUN = "overrun"
NUMBER = re.compile(r"(?<![a-z_])[0-9]+")

Watcher = Callable[[FrameType, str], None]  # it gets each frame and event that is traced
PURE = (
    ast.Name,
    ast.Subscript,
    ast.BinOp,
    ast.UnaryOp,
    ast.Constant,
    ast.Slice,
    ast.Tuple,
    ast.List,
)
_PURE_CALLS = """len ord chr int str abs round range lower upper strip split index find
isalpha isdigit isupper islower"""
PURE_CALLS = _PURE_CALLS.split()


class Snippet(NamedTuple):
    """Code at the top level of a notebook. What `is_given` keeps no state, so it is run once."""

    text: str
    is_given: bool = False


class Start(NamedTuple):
    """A starting point for the search for a fix: the code that a function needs to run.

    `at` is the index of the snippet to edit.
    """

    snippets: Sequence[Snippet]
    at: int
    typed: str  # that definition before any syntax was repaired

    @property
    def text(self) -> str:
        """The definition to edit."""
        return self.snippets[self.at].text


class Result(NamedTuple):
    """How a version did on a case."""

    closeness: float  # from 0 for an error, to PASSED
    summary: str  # what it gave, or where it went wrong
    steps: int


class Overrun(BaseException):
    """Ends a case that has taken too many steps."""


@lru_cache(maxsize=256)
def compiled(text: str, file: str) -> CodeType:
    """Compile a snippet, so that it needs no annotation's names, and can't catch an Overrun."""
    if "except" in text:
        text = re.sub(r"\bexcept\s*(BaseException\s*)?:", "except Exception:", text)
    code: CodeType = compile(text, file, "exec", __future__.annotations.compiler_flag)
    return code


class Bench:
    """A place to try edited versions of a student's code on cases, in the search for a fix.

    It holds the global names that they run among. Use it within `caller.limited`.

    >>> bench = Bench(Caller({}), "f", "", [Snippet("def f(): return 1")])
    >>> bench.load(0, "def f(): return 2")
    True
    >>> bench.run(Case("f()", Equals(2)), limit=100).closeness
    1.0
    """

    def __init__(
        self,
        caller: Caller,
        function: str,
        setup: str,
        snippets: Sequence[Snippet],
        fill: Callable[[Names], None] | None = None,
        uses: Sequence[str] = (),
    ) -> None:
        self.caller, self.function, self.snippets, self.uses = caller, function, snippets, uses
        self.names: Names = {"__name__": "__main__"}
        self.setup: Names = {}
        self.work = 0  # the steps taken so far, with a charge for other costs
        if fill:
            fill(self.names)
        caller.call(partial(exec, setup, self.setup))
        for snippet in snippets:
            if snippet.is_given:
                caller.call(partial(self._run_given, snippet.text))
        self._restorers = [_restorer(self.names), _restorer(self.setup)]
        self._uses_chance = bool(fill) or "random" in f"{setup}{snippets}"
        self._judged: dict[object, tuple[float, str]] = {}  # most edits give a result seen before

    def _run_given(self, text: str) -> None:
        """Run one of the instructor's snippets among the bench's names."""
        exec(compiled(text, "<given>"), self.names)

    def load(self, at: int, text: str) -> bool:
        """Start afresh, with `text` as the snippet at that place. Tell whether it compiles."""
        self.work += 200 + len(text)
        try:
            version = compiled(text, FILE)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return False
        for restore in self._restorers:
            restore()
        if self._uses_chance or "random" in text:
            random.seed(0)
        for number, snippet in enumerate(self.snippets):
            if not snippet.is_given:
                code = version if number == at else compiled(snippet.text, "<own>")
                self._count_steps(partial(exec, code, self.names), (), 20_000)
        return True

    def run(self, case: Case, limit: int, watcher: Watcher | None = None) -> Result:
        """Try the version that is loaded on one case, for at most `limit` steps."""
        work, wants_error = self._work(case.code), isinstance(case.expected, Raises)
        seen, error, steps = self._count_steps(work, case.keys, limit, watcher, wants_error)
        is_stuck = seen.is_endless or error.startswith("MemoryError")
        self.work += STUCK_WORK if is_stuck else CASE_WORK
        if steps > limit or seen.is_endless:
            return Result(0, OVERRUN, steps)
        if wants_error:
            if case.passes(seen):
                return Result(PASSED, "", steps)
            return Result(0.2 if seen.error_kinds or not error else 0, error or "no error", steps)
        if isinstance(case.expected, Asserted) and error.startswith("AssertionError"):
            return Result(0.2, error, steps)  # it is nearer than any other error
        if not (seen.has_returned or case.expected.judges_errors):
            return Result(0, error, steps)
        judged = self.caller.call(partial(self._judge, case, seen))
        closeness, summary = judged.value or (0.1, "unreadable")
        if error and closeness < PASSED:
            closeness /= 2
        return Result(closeness, summary + error, steps)

    def observe(self, code: str, keys: Sequence[str], limit: int) -> tuple[Observation, int]:
        """Return what the loaded version does on some code, as plain data, and its steps."""
        seen, steps = self.attempt(self._work(code), limit, keys)
        return replace(seen, value=plain(seen.value)), steps

    def attempt(
        self, work: Callable[[], Any], limit: int, keys: Sequence[str] = ()
    ) -> tuple[Observation, int]:
        """Return what some work does within `limit`, with its value as it is, and its steps."""
        seen, error, steps = self._count_steps(work, keys, limit)
        return replace(seen, error=error or seen.error), steps

    def case_names(self) -> Names:
        """Return new names among which to run a case on the version that is loaded."""
        for name in (self.function, *self.uses):
            if name in self.names or name == self.function:
                self.setup[name] = self.names.get(name)
        return dict(self.setup)

    def _work(self, code: str) -> Callable[[], Any]:
        """Return a function that runs a case's code on the version that is loaded."""
        return partial(value_of, code, self.case_names())

    def _judge(self, case: Case, seen: Observation) -> tuple[float, str]:
        """Return `_closeness`, which is worked out only once for a short result of a case."""
        text = repr(seen.value)
        if len(text) > 300 or "<" in text or "..." in text:
            return _closeness(case, seen)
        key = case.code, id(case), text, seen.ending, *seen.texts
        if key not in self._judged:
            self._judged[key] = _closeness(case, seen)
        return self._judged[key]

    def _count_steps(
        self,
        work: Callable[[], Any],
        keys: Sequence[str],
        limit: int,
        watcher: Watcher | None = None,
        wants_error: bool = False,
    ) -> tuple[Observation, str, int]:
        """Run `work` within `limit`. Return what it did, any error's summary, and its steps."""
        steps, error, kinds, names = 0, "", list[str](), self.names
        library_calls, self.work = 0, self.work + 1  # a watchdog sees that something has begun

        def count_step(frame: FrameType, event: str, _value: object) -> Any:
            """Trace the student's code, and stop it at the limit."""
            nonlocal steps
            steps += 1
            if watcher and frame.f_code.co_filename == FILE:
                watcher(frame, event)
            if not steps % 16 and (size := max(map(_size, frame.f_locals.values()), default=0)):
                steps += limit if size > LARGEST else size // 1000 * 16  # those steps are slow
            if steps > limit:
                raise Overrun
            return count_step

        def trace_call(frame: FrameType, *_: object) -> Any:
            """Count the steps of a call of the student's code, or charge for a slow library's."""
            nonlocal library_calls
            if frame.f_globals is names:
                return count_step
            library_calls += str(frame.f_globals.get("__name__")).startswith(SLOW_LIBRARIES)
            return None

        def traced() -> Any:
            """Do the work. An error is caught here, as the caller's wording of it is slow."""
            nonlocal error, kinds, steps
            sys.settrace(trace_call)
            try:
                return work()
            except Overrun:
                steps = limit + 1
            except (Exception, SystemExit) as raised:
                if wants_error and not isinstance(raised, NotImplementedError):
                    kinds = kinds_of(raised)
                without_numbers = NUMBER.sub("", str(raised)[:80])
                error = f"{type(raised).__name__}: {without_numbers}"
            return None

        seen = self.caller.call(traced, keys)
        if error:
            seen.ending, seen.error_kinds = Ending.RAISED, kinds
        self.work += steps + LIBRARY_WORK * library_calls
        return seen, error, steps

    def inspect(self, at: int, text: str, cases: Sequence[tuple[Case, int]]) -> Definition:
        """Run a definition on these cases, and return it with the lines run and the values seen.

        The search for a fix uses those to choose its edits. Each case comes with its step limit.
        """
        code = Definition(text)
        expressions = _pure_expressions(code)
        visits: dict[int, int] = {}

        def record(frame: FrameType, event: str) -> None:
            """Note that a line has run, and the values of the variables and expressions there."""
            code.ran.add(line := frame.f_lineno)
            if line not in code.unset:
                code.unset[line] = {*frame.f_code.co_varnames}.difference(frame.f_locals)
            visits[line] = visits.get(line, 0) + 1
            if event == "exception":
                code.crashes.add(line)
            if visits[line] > MOST_VISITS:
                return
            self.work += 50
            for source, value in self._values_in(frame, expressions.get(line, {})).items():
                code.types[source].add(type(value))
                with suppress(Exception):  # a half-made object's own `repr` may never end
                    is_own = type(value).__module__ == self.names["__name__"]
                    whole = object.__repr__(value) if is_own else repr(value)
                    shown = whole[:100].partition(" at 0x")[0]
                    code.values[source].add(f"{number} {shown}")

        self.load(at, text)
        code.outside = {name for name in self.names if name[0] != "_"}
        for number, (case, limit) in enumerate(cases):  # noqa: B007  (`record` uses it)
            visits.clear()
            self.run(case, limit, record)
        return code

    def _values_in(self, frame: FrameType, expressions: dict[str, CodeType]) -> Names:
        """Return the values of a frame's variables, of `self`'s, and of these expressions."""
        values = {name: value for name, value in frame.f_locals.items() if name[0] != "."}
        scope = self.names | values
        attributes = getattr(values.get("self"), "__dict__", {})
        values |= {f"self.{name}": value for name, value in attributes.items()}
        for source, expression in expressions.items():
            with suppress(Exception):
                values[source] = eval(expression, scope)
        return values


def _closeness(case: Case, seen: Observation) -> tuple[float, str]:
    """Return how near a result is to passing a case, and the text of the part that is judged.

    The score runs up to 1 for a pass. By it, the search for a fix tells whether an edit of the
    student's code has helped, even if the case still fails.
    """
    value = plain(seen.value)
    if value is not seen.value:
        seen = replace(seen, value=value)
    if case.passes(seen):
        return PASSED, ""
    expected = case.expected
    result, part, right_part = value, value, expected.value
    if isinstance(expected, Equals):
        result = expected.result(seen, case)
        part, right_part = expected.part_of(result), expected.right_parts[0]
    got, wanted = repr(part)[:300], repr(right_part)[:300]
    if result is None:
        return 0.4 if str(expected.value) in seen.texts[0] else 0.1, got
    our_words, right_words = (re.findall(r"[\w.-]+", text) for text in (got, wanted))
    longest = max(len(our_words), len(right_words), 1)
    likenesses = [
        type(result) is type(expected.value),
        sorted(our_words) == sorted(right_words),
        len(commonprefix([our_words, right_words])) / longest,
        min(len(our_words), len(right_words)) / longest,
    ]
    return 0.15 + 0.1 * sum(likenesses), got


def _pure_expressions(code: Definition) -> dict[int, dict[str, CodeType]]:
    """Compile the expressions that are safe to evaluate again, by their line and their text.

    Their values are recorded as the code runs, to help in choosing edits that might fix it.
    """
    found: dict[int, dict[str, CodeType]] = {}
    for node in code.nodes:
        if isinstance(node, ast.expr) and not isinstance(node, ast.Name) and _is_pure(node):
            with suppress(SyntaxError):
                compiled = compile(f"({code.text_of(node)})", "<expression>", "eval")
                found.setdefault(node.lineno, {})[code.text_of(node)] = compiled
    return found


def _is_pure(node: ast.expr) -> bool:
    """Tell whether an expression computes something, and changes nothing."""
    parts = [part for part in ast.walk(node) if isinstance(part, ast.expr)]
    allowed = set[ast.AST]()
    for part in parts:
        match part:
            case ast.Call(ast.Name(name) | ast.Attribute(_, name)) if name in PURE_CALLS:
                allowed |= {part, part.func}
    is_harmless = all(isinstance(part, PURE) or part in allowed for part in parts)
    return is_harmless and not isinstance(node, ast.Constant | ast.Slice)


def _size(value: Any) -> int:
    """Return the bits in an int or the items in a sequence, by which a step on it is slow."""
    if type(value) is int:
        return value.bit_length()
    return len(value) if type(value) in (str, list, tuple) else 0


def _restorer(names: Names) -> Callable[[], None]:
    """Return a function that puts `names` back as they are now, with their data unchanged."""
    kept = dict(names)
    copiers = {}
    for name, value in kept.items():
        if type(value) in (list, dict, set) and name != "__builtins__":
            try:
                hash(tuple(value.values() if isinstance(value, dict) else value))
                copiers[name] = copy.copy  # its items can't change
            except TypeError:
                copiers[name] = copy.deepcopy
        elif hasattr(type(value), "__array__"):
            copiers[name] = copy.copy

    def restore() -> None:
        """Put the names back."""
        names.clear()
        names.update(kept | {name: copier(kept[name]) for name, copier in copiers.items()})

    return restore
