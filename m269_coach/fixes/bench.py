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
from functools import lru_cache
from os.path import commonprefix
from types import CodeType, FrameType
from typing import Any, NamedTuple

from m269_coach.cases import Case, as_judged, defined, reader
from m269_coach.fixes.edits.definition import Definition
from m269_util import Caller, Ending, agree, kinds_of, value_of

FILE = "<fix>"
LARGEST = 50_000  # items or bits in a variable; a few more steps of doubling would never end
CASE_WORK = 100  # what starting a case costs, in steps
STUCK_WORK = 4_000_000  # and a loop in C that had to be stopped, or filling the memory
PASSED = 1.0
Watcher = Callable[[FrameType, str], None]
_PURE = (
    ast.Name,
    ast.Subscript,
    ast.BinOp,
    ast.UnaryOp,
    ast.Constant,
    ast.Slice,
    ast.Tuple,
    ast.List,
)


class Statement(NamedTuple):
    """Code at the top level of a notebook. What `is_given` keeps no state, so it is run once."""

    text: str
    is_given: bool = False


class Result(NamedTuple):
    """How a case went. `closeness` is from 0 for an error to PASSED."""

    closeness: float
    gist: str  # what it gave, or where it went wrong
    steps: int


class Overrun(BaseException):
    """Ends a case that has taken too many steps."""


@lru_cache(maxsize=256)
def _compiled(text: str, file: str) -> CodeType:
    text = re.sub(r"\bexcept\s*(BaseException\s*)?:", "except Exception:", text)  # not Overrun
    code: CodeType = compile(text, file, "exec", __future__.annotations.compiler_flag)
    return code


class Bench:
    """The names among which versions of one statement are tried. Use it within `caller.limited`."""

    def __init__(
        self,
        caller: Caller,
        function: str,
        setup: str,
        statements: Sequence[Statement],
        fill: Callable[[dict[str, Any]], None] | None = None,
        uses: Sequence[str] = (),
    ) -> None:
        self.caller, self.function, self.statements = caller, function, statements
        self.names: dict[str, Any] = {"__name__": "__main__"}
        self.setup: dict[str, Any] = {}
        self.work, self.fill, self.uses = 0, fill, uses
        if fill:
            fill(self.names)
        caller.call(lambda: exec(setup, self.setup))
        for each in statements:
            if each.is_given:
                caller.call(lambda: exec(_compiled(each.text, "<given>"), self.names))  # noqa: B023
        self._fresh = [_copier(self.names), _copier(self.setup)]
        self._expected: dict[int, list[Any]] = {}

    def load(self, at: int, text: str) -> bool:
        """Start afresh, with `text` as the statement at that place. Tell whether it compiles."""
        self.work += 200 + len(text)
        try:
            version = _compiled.__wrapped__(text, FILE)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return False
        for restore in self._fresh:
            restore()
        random.seed(0)
        for number, each in enumerate(self.statements):
            if not each.is_given:
                code = version if number == at else _compiled(each.text, "<own>")
                self._counted(lambda: exec(code, self.names), (), 20_000)  # noqa: B023
        return True

    def run(self, case: Case, limit: int, watcher: Watcher | None = None) -> Result:
        """Try what was loaded on one case."""
        self.setup.update((name, self.names.get(name)) for name in (self.function, *self.uses))
        names = dict(self.setup)
        seen, error, steps = self._counted(
            lambda: value_of(case.code, names), case.keys, limit, watcher
        )
        is_stuck = seen.ending is Ending.OUT_OF_TIME or error.startswith("MemoryError")
        self.work += STUCK_WORK if is_stuck else CASE_WORK
        if steps > limit or seen.ending is Ending.OUT_OF_TIME:
            return Result(0, "overrun", steps)
        if case.raises and seen.has_raised(case.raises):
            return Result(PASSED, "", steps)
        if case.raises:
            return Result(0.2 if seen.raised or not error else 0, error or "no error", steps)
        if seen.ending is not Ending.RETURNED and not case.keys:
            return Result(0, error, steps)
        judged = self.caller.call(lambda: self._judge(case, as_judged(seen, case.keys), seen.texts))
        if judged.ending is Ending.INTERRUPTED:
            raise KeyboardInterrupt
        closeness, gist = judged.value or (0.1, "unreadable")
        return Result(
            closeness if closeness == PASSED or not error else closeness / 2, gist + error, steps
        )

    def _judge(self, case: Case, value: Any, texts: list[str]) -> tuple[float, str]:
        read = reader(case.read, case.agree, case.keys) or (lambda value: value)
        if id(case) not in self._expected:
            self._expected[id(case)] = [read(copy.deepcopy(each)) for each in case.right]
        rights, actual = self._expected[id(case)], read(value)
        compare = defined(case.agree)
        with suppress(Exception):
            alike = (
                compare(actual, copy.deepcopy(r)) if compare else agree(actual, r) for r in rights
            )
            if not case.complaint(value) if case.validator else any(alike):
                return PASSED, ""
        got, wanted = repr(actual)[:300], repr(rights[0])[:300]
        if value is None:
            return 0.4 if str(case.right[0]) in texts[0] else 0.1, got
        ours, theirs = (re.findall(r"[\w.-]+", each) for each in (got, wanted))
        longest = max(len(ours), len(theirs), 1)
        shares = [
            type(value) is type(case.right[0]),
            sorted(ours) == sorted(theirs),
            len(commonprefix([ours, theirs])) / longest,
            min(len(ours), len(theirs)) / longest,
        ]
        return 0.15 + 0.1 * sum(shares), re.sub(r" at 0x\w+", "", got)

    def _counted(
        self,
        work: Callable[[], Any],
        keys: Sequence[str],
        limit: int,
        watcher: Watcher | None = None,
    ) -> tuple[Any, str, int]:
        steps, error, kinds, names = 0, "", "", self.names

        def step(frame: FrameType, event: str, _value: object) -> Any:
            nonlocal steps
            steps += 1
            if watcher and frame.f_code.co_filename == FILE:
                watcher(frame, event)
            if not steps % 16 and (size := max(map(_size, frame.f_locals.values()), default=0)):
                steps += limit if size > LARGEST else size // 1000 * 16  # those steps are slow
            if steps > limit:
                raise Overrun
            return step

        def traced() -> Any:
            nonlocal error, kinds, steps
            sys.settrace(lambda frame, *_: step if frame.f_globals is names else None)
            try:
                return work()
            except Overrun:
                steps = limit + 1
            except (Exception, SystemExit) as raised:
                kinds = "" if isinstance(raised, NotImplementedError) else kinds_of(raised)
                error = (
                    f"{type(raised).__name__}: {re.sub(r'(?<![a-z_])[0-9]+', '', str(raised)[:80])}"
                )
            return None

        seen = self.caller.call(traced, keys)
        if seen.ending is Ending.INTERRUPTED and self.fill:  # by a student who is waiting
            raise KeyboardInterrupt
        if error:
            seen.ending, seen.raised = Ending.RAISED, kinds
        self.work += steps
        return seen, error, steps

    def inspect(self, at: int, text: str, cases: Sequence[tuple[Case, int]]) -> Definition:
        """Return the definition, with the lines that these cases ran and the values that it had."""
        code = Definition(text)
        pure: dict[int, dict[str, CodeType]] = {}
        for node in code.nodes:
            if isinstance(node, ast.expr) and not isinstance(node, ast.Name) and _is_pure(node):
                with suppress(SyntaxError):
                    found = compile(f"({code.of(node)})", FILE[1:], "eval")
                    pure.setdefault(node.lineno, {})[code.of(node)] = found
        visits: dict[int, int] = {}

        def watch(frame: FrameType, event: str) -> None:
            code.ran.add(line := frame.f_lineno)
            visits[line] = visits.get(line, 0) + 1
            if event == "exception":
                code.crashes.add(line)
            if visits[line] > 6:
                return
            self.work += 50
            values = {name: value for name, value in frame.f_locals.items() if name[0] != "."}
            scope = self.names | values
            held = getattr(values.get("self"), "__dict__", {})
            values |= {f"self.{name}": value for name, value in held.items()}
            for said, expression in pure.get(line, {}).items():
                with suppress(Exception):
                    values[said] = eval(expression, scope)
            for said, value in values.items():
                code.types[said].add(type(value))
                with suppress(Exception):
                    code.values[said].add(f"{number} {re.sub(r' at 0x.*', '', repr(value)[:100])}")

        self.load(at, text)
        code.outside = {name for name in self.names if name[0] != "_"}
        for number, (case, limit) in enumerate(cases):  # noqa: B007
            visits.clear()
            self.run(case, limit, watch)
        return code


def _is_pure(node: ast.expr) -> bool:
    parts = [each for each in ast.walk(node) if isinstance(each, ast.expr)]
    calls = [each for each in parts if getattr(getattr(each, "func", None), "id", "") == "len"]
    is_plain = all(isinstance(each, _PURE) or each in calls for each in parts)
    return is_plain and not isinstance(node, ast.Constant | ast.Slice)


def _size(value: Any) -> int:
    if type(value) is int:
        return value.bit_length()
    return len(value) if type(value) in (str, list, tuple) else 0


def _copier(names: dict[str, Any]) -> Callable[[], None]:
    """Return a function that puts `names` back as they are now, with their lists unchanged."""
    kept = dict(names)
    containers = {name: v for name, v in kept.items() if type(v) in (list, dict, set)}
    containers.pop("__builtins__", None)
    ways = {}
    for name, value in containers.items():
        try:
            hash(tuple(value.values() if isinstance(value, dict) else value))
            ways[name] = copy.copy
        except TypeError:
            ways[name] = copy.deepcopy

    def restore() -> None:
        names.clear()
        names.update(kept | {name: way(kept[name]) for name, way in ways.items()})

    return restore
