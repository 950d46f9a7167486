"""A copy of what a function in a live notebook can reach, so that trying it changes nothing."""

import copy
import dis
import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any

Names = dict[str, Any]
MOST_ITEMS = 20_000  # a larger collection is shared, and not copied
PURE_MODULES = {
    *("math", "random", "itertools", "functools", "collections", "heapq", "bisect", "copy", "re"),
    *("string", "statistics", "fractions", "decimal", "operator", "typing", "dataclasses", "enum"),
    *("time", "builtins"),
}
OPENINGS = {  # ways out of Python, or round this list
    *("open", "exec", "eval", "compile", "getattr", "setattr", "globals", "vars", "breakpoint"),
    *("get_ipython", "__import__", "__builtins__", "__globals__", "__subclasses__", "builtins"),
}


def names_of(function: Callable[..., Any]) -> Names:
    """Return the global names of a function, or of the one that it wraps."""
    names: Names = getattr(inspect.unwrap(function), "__globals__", {})
    return names


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield from _codes(each)


class Reach:
    """The notebook's names that a function may use, and everything inside their values."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.notebook = function, names_of(function)
        self.names: Names = {}
        self.words: set[str] = set()  # every name in the code, even after a dot
        self.globals: set[str] = set()  # those of them that are global, defined or not
        self.functions: list[FunctionType] = []  # the notebook's
        self.modules: set[str] = set()  # that it imports, or has anything from
        waiting, seen = [function], set[int]()
        while waiting:
            if id(value := waiting.pop()) not in seen:
                seen.add(id(value))
                waiting += self._inside(value)

    def _inside(self, value: Any) -> list[Any]:
        if isinstance(value, FunctionType) and value.__globals__ is self.notebook:
            self.functions.append(value)
            for step in (s for code in _codes(value.__code__) for s in dis.get_instructions(code)):
                if step.opname == "IMPORT_NAME":
                    self.modules.add(step.argval.partition(".")[0])
                elif step.opcode in dis.hasname:
                    self.words.add(step.argval)
                    self.globals.update([step.argval] if "GLOBAL" in step.opname else [])
            self.names = {n: self.notebook[n] for n in sorted(self.globals) if n in self.notebook}
            closed = inspect.getclosurevars(value).nonlocals.values() if value.__closure__ else ()
            return [*self.names.values(), *(value.__defaults__ or ()), *closed]
        if isinstance(value, dict | list | tuple | set):
            items = value.values() if isinstance(value, dict) else value
            return [each for each in items if type(each) not in (int, str, float)]
        owner = value if isinstance(value, type) or inspect.isroutine(value) else type(value)
        module = value.__name__ if isinstance(value, ModuleType) else owner.__module__ or "builtins"
        if hasattr(value, "__wrapped__"):
            return [value.__wrapped__]
        if module == self.notebook.get("__name__"):  # a class of theirs, or one of its objects
            parts = {
                name: v for name, v in getattr(value, "__dict__", {}).items() if name[0] != "_"
            }
            return [owner, *parts.values(), *filter(inspect.isfunction, vars(owner).values())]
        self.modules.add(module.partition(".")[0].lstrip("_"))
        self.words.add(getattr(value, "__name__", ""))
        return []

    @property
    def is_pure(self) -> bool:
        """Whether no version of it could touch a file, or anything else outside Python."""
        return self.modules <= PURE_MODULES and not self.words & OPENINGS

    def copy_into(self, space: Names) -> Callable[..., Any]:
        """Give `space` its own functions and data, and return the copy of the function."""
        memo: dict[int, Any] = {}
        for old in self.functions:
            memo[id(old)] = FunctionType(old.__code__, space, old.__name__, None, old.__closure__)
        for old in self.functions:
            for part in ("__defaults__", "__kwdefaults__", "__dict__"):
                setattr(memo[id(old)], part, _copied(getattr(old, part), memo))
        for name, value in self.names.items():
            is_data = not callable(value) and name not in ("input", "print")  # a Caller's own
            if id(value) in memo or is_data or name not in space:
                space[name] = _copied(value, memo)
        found: Callable[..., Any] = memo.get(id(self.function), self.function)
        return found


def _copied(value: Any, memo: dict[int, Any]) -> Any:
    if id(value) in memo:
        return memo[id(value)]
    with suppress(Exception):  # a module or a file can't be copied
        if not (isinstance(value, list | dict | set) and len(value) > MOST_ITEMS):
            return copy.deepcopy(value, memo)
    return value
