"""A copy of what a function in a live notebook can reach, so that trying it changes nothing."""

import copy
import dis
import inspect
import sys
from abc import ABCMeta
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from types import (
    BuiltinMethodType,
    CellType,
    CodeType,
    FunctionType,
    MemberDescriptorType,
    ModuleType,
)
from typing import Any

Names = dict[str, Any]
MOST_ITEMS = 5000  # a collection with more, however deep, is shared and not copied
MOST_OBJECTS = 100  # of the notebook's own classes. Copying a longer chain would recurse too deeply
COLLECTIONS = (dict, list, tuple, set, frozenset)
PURE_MODULES = {
    *("math", "random", "itertools", "functools", "collections", "heapq", "bisect", "copy", "re"),
    *("string", "statistics", "fractions", "decimal", "operator", "typing", "dataclasses", "enum"),
    *("time", "builtins", "abc"),
}
OPENINGS = {  # ways out of Python, or round this list
    *("open", "exec", "eval", "compile", "getattr", "setattr", "globals", "vars", "breakpoint"),
    *("get_ipython", "__import__", "__builtins__", "__globals__", "__subclasses__", "builtins"),
}


def names_of(function: Callable[..., Any]) -> Names:
    """Return the global names of a function, of the one that it wraps, or of a class's methods."""
    if isinstance(function, type):
        methods = (each for kind in function.__mro__ for each in _members(kind))
        found = [each.__globals__ for each in methods if type(each) is FunctionType]
        own = [each for each in found if each.get("__name__") == function.__module__]
        return own[0] if own else getattr(sys.modules.get(function.__module__), "__dict__", {})
    names: Names = getattr(inspect.unwrap(function), "__globals__", {})
    return names


def _members(kind: type) -> Iterator[Any]:
    """Yield a class's functions and data, but not what Python keeps about it."""
    for name, value in vars(kind).items():
        if isinstance(value, property):
            yield from (value.fget, value.fset, value.fdel)
        elif isinstance(value, staticmethod | classmethod):
            yield value.__func__
        elif not _is_special(name) or (type(value) is FunctionType and not vars(value)):
            yield value


def _is_special(name: str) -> bool:
    return name.startswith(("__", "_abc_")) and name.endswith(("__", "_impl"))


def codes_in(code: CodeType) -> Iterator[CodeType]:
    """Yield some code, and then all that is defined inside it."""
    yield code
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield from codes_in(each)


class Reach:
    """The notebook's names that a function or class may use, and everything inside their values."""

    def __init__(self, function: Callable[..., Any], also: Sequence[str] = ()) -> None:
        self.function, self.notebook = function, names_of(function)
        self.names: Names = {name: self.notebook[name] for name in also if name in self.notebook}
        self.words: set[str] = set()  # every name in the code, even after a dot
        self.globals: set[str] = {*also}  # those of them that are global, defined or not
        self.functions: list[FunctionType] = []  # the notebook's
        self.classes: list[type] = []
        self.objects = 0  # of those classes
        self.modules: set[str] = set()  # that it imports, or has anything from
        self.shared: dict[int, Any] = {}  # what a copy has in common with the notebook
        waiting, seen = [*self.names.values(), function], set[int]()
        while waiting:
            if id(value := waiting.pop()) not in seen:
                seen.add(id(value))
                waiting += self._inside(value)

    def _inside(self, value: Any) -> list[Any]:
        if isinstance(value, FunctionType) and value.__globals__ is self.notebook:
            self.functions.append(value)
            for step in (
                s for code in codes_in(value.__code__) for s in dis.get_instructions(code)
            ):
                if step.opname == "IMPORT_NAME":
                    self.modules.add(step.argval.partition(".")[0])
                elif step.opcode in dis.hasname:
                    self.words.add(step.argval)
                    self.globals.update([step.argval] if "GLOBAL" in step.opname else [])
            self.names = {n: self.notebook[n] for n in sorted(self.globals) if n in self.notebook}
            defaults = [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
            closed = [each for cell in value.__closure__ or () for each in _contents(cell)]
            return [*self.names.values(), *defaults, *closed]
        if isinstance(value, COLLECTIONS):
            if len([*islice(_items(value), MOST_ITEMS + 1)]) <= MOST_ITEMS:
                return [
                    each for each in _items(value) if not isinstance(each, (*COLLECTIONS, int, str))
                ]
            self.shared[id(value)] = value
            return []
        if isinstance(value, BuiltinMethodType) and isinstance(value.__self__, COLLECTIONS):
            return [value.__self__]
        if self._is_own_class(value):
            self.classes.append(value)
            return [*value.__bases__, *_members(value)]
        if self._is_own_class(type(value)) and self.objects < MOST_OBJECTS:
            self.objects += 1
            slots = [
                n
                for n, each in inspect.getmembers(type(value))
                if type(each) is MemberDescriptorType
            ]
            parts = [*getattr(value, "__dict__", {}).values()]
            return [type(value), *parts, *(getattr(value, name, None) for name in slots)]
        kind = value if isinstance(value, type) or inspect.isroutine(value) else type(value)
        module = value.__name__ if isinstance(value, ModuleType) else kind.__module__
        module = module or type(getattr(value, "__self__", None)).__module__
        held = {**getattr(value, "__dict__", {})} if not isinstance(value, ModuleType) else {}
        if (
            isinstance(value, partial)
            or "__wrapped__" in held
            or module == self.notebook.get("__name__")
        ):
            self.shared[id(value)] = value  # its code would still use the notebook's own names
            inner = [held.get("__wrapped__"), value.func if isinstance(value, partial) else None]
            return [*inner, *(each for each in vars(kind).values() if type(each) is FunctionType)]
        self.modules.add(module.partition(".")[0].lstrip("_"))
        self.words.add(getattr(kind, "__name__", ""))
        return []

    def _is_own_class(self, value: Any) -> bool:
        return type(value) in (type, ABCMeta) and value.__module__ == self.notebook.get("__name__")

    @property
    def is_pure(self) -> bool:
        """Whether no version of a copy could touch the notebook, or anything outside Python."""
        return self.modules <= PURE_MODULES and not (self.words & OPENINGS or self.shared)

    def copy_into(self, space: Names) -> Callable[..., Any]:
        """Give `space` its own functions and data, and return the copy of the function."""
        cells = {id(c): (c, CellType()) for old in self.functions for c in old.__closure__ or ()}
        copies: dict[int, Any] = {
            k: v for k, v in self.shared.items() if isinstance(v, COLLECTIONS)
        }
        for old in self.functions:
            closure = tuple(cells[id(each)][1] for each in old.__closure__ or ())
            copies[id(old)] = FunctionType(old.__code__, space, old.__name__, None, closure)
        for kind in sorted(self.classes, key=lambda each: len(each.__mro__)):
            copies[id(kind)] = _copied_class(kind, copies)
        for kind in self.classes:  # their data may be objects of any of them
            for name, value in vars(kind).items():
                if not (_is_special(name) or hasattr(type(value), "__get__")):
                    setattr(copies[id(kind)], name, _copied(value, copies))
        for cell, new in cells.values():
            for each in _contents(cell):
                new.cell_contents = _copied(each, copies)
        for old in self.functions:
            for part in ("__defaults__", "__kwdefaults__", "__dict__"):
                setattr(copies[id(old)], part, _copied(getattr(old, part), copies))
        for name, value in self.names.items():
            fresh = _copied(value, copies)
            is_callers = name in ("input", "print") and name in space  # a Caller has set it aside
            if (fresh is not value or not callable(value) or name not in space) and not is_callers:
                space[name] = fresh
        found: Callable[..., Any] = copies.get(id(self.function), self.function)
        return found


def _copied_class(kind: type, copies: dict[int, Any]) -> Any:
    def new(old: Any) -> Any:
        return copies.get(id(old), old)

    members: dict[str, Any] = {}
    for name, value in vars(kind).items():
        if isinstance(value, property):
            members[name] = property(new(value.fget), new(value.fset), new(value.fdel))
        elif isinstance(value, staticmethod | classmethod):
            members[name] = type(value)(new(value.__func__))
        elif name not in ("__dict__", "__weakref__") and type(value) is not MemberDescriptorType:
            members[name] = new(value)
    return type(kind)(kind.__name__, tuple(map(new, kind.__bases__)), members)


def _items(value: Any) -> Iterator[Any]:
    """Yield all that a collection holds, however deep. It may hold itself."""
    waiting = [value]
    while waiting:
        each = waiting.pop()
        for item in each.values() if isinstance(each, dict) else each:
            yield item
            waiting += [item] if isinstance(item, COLLECTIONS) else []


def _contents(cell: CellType) -> list[Any]:
    with suppress(ValueError):  # it is empty
        return [cell.cell_contents]
    return []


def _copied(value: Any, memo: dict[int, Any]) -> Any:
    if isinstance(value, BuiltinMethodType) and isinstance(value.__self__, COLLECTIONS):
        return getattr(_copied(value.__self__, memo), value.__name__)
    if id(value) in memo or inspect.ismethod(value):
        return memo.get(id(value), value)
    with suppress(Exception):  # a module or a file can't be copied
        return copy.deepcopy(value, memo)
    return value
