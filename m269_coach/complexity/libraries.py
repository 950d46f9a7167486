"""How much of a library's work can be seen, when a call of it has no price."""

import random
import sys
from collections import ChainMap, UserDict, UserList, UserString
from collections.abc import Sequence
from enum import Enum, auto
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from itertools import chain, takewhile
from traceback import walk_stack
from types import FrameType, FunctionType, ModuleType
from typing import Any

from m269_coach.complexity.sizes import deep_size, is_array, size, unless_short

# In these standard modules, what has no price takes constant time, or is in Python and is traced.
PRICED_MODULES = (
    "abc array bisect builtins collections contextlib copy dataclasses enum functools graphlib"
    " heapq inspect itertools logging math operator queue random sys threading time traceback"
    " types typing warnings weakref"
)
# This Python in those modules has no price, yet it hands whole containers to built-ins.
_WRAPPERS = [vars(kind).values() for kind in (UserList, UserString, UserDict, ChainMap)]
HIDING_WORK = {
    function.__code__
    for function in chain([random.Random.choices], *_WRAPPERS)
    if isinstance(function, FunctionType)
}
MACHINERY = ("IPython", "ipykernel", "importlib")  # what these call isn't the student's algorithm


class Library(Enum):
    """How the work of a module's functions is counted."""

    SEEN = auto()  # by their lines and their prices. The student's own modules are like this
    ARRAYS = auto()  # by the size of what they work on, as in NumPy and pandas
    UNSEEN = auto()  # it may be done in C, at a cost that we don't know


def library_of(function: Any) -> Library:
    """Return the kind of library that a function, method or class is from.

    >>> import re
    >>> library_of([].append).name, library_of(re.compile("a+").findall).name
    ('SEEN', 'UNSEEN')
    """
    module = getattr(function, "__module__", None)
    if module is None:  # as for a method that is written in C
        owner = getattr(function, "__self__", getattr(function, "__objclass__", function))
        module = (owner if isinstance(owner, type) else type(owner)).__module__
    return library_named(str(module))


@cache
def library_named(module: str) -> Library:
    """Return the kind of library that the module of this name is part of."""
    package = module.partition(".")[0]
    if package == "__main__" or package.removeprefix("_") in PRICED_MODULES.split():
        return Library.SEEN
    if package in sys.stdlib_module_names:
        return Library.UNSEEN
    if _defines_arrays(package):
        return Library.ARRAYS
    return Library.UNSEEN if _has_compiled_code(package) else Library.SEEN


def _defines_arrays(package: str) -> bool:
    """Tell whether an imported package offers a class of arrays, and has code in C for them."""
    members = [*getattr(sys.modules.get(package), "__dict__", {}).values()]
    classes = [member for member in members if issubclass(type(member), type)]
    return any(map(is_array, classes)) and _has_compiled_code(package)


def _has_compiled_code(package: str) -> bool:
    """Tell whether any imported module of a package is compiled, and so can't be traced."""
    return any(
        str(getattr(module, "__file__", "")).endswith(tuple(EXTENSION_SUFFIXES))
        for name, module in [*sys.modules.items()]
        if name.partition(".")[0] == package
    )


def may_hide_work(frame: FrameType) -> bool:
    """Tell whether the library's function in this frame may use built-ins that should be priced."""
    modules = (str(caller.f_globals.get("__name__")) for caller, _ in walk_stack(frame))
    inner = takewhile(lambda module: not module.startswith("m269_"), modules)
    package, *callers = (module.partition(".")[0] for module in inner)
    if package in sys.stdlib_module_names:
        return frame.f_code in HIDING_WORK
    return library_named(package) is Library.SEEN and {package, *callers}.isdisjoint(MACHINERY)


def owner_of(function: Any) -> list[Any]:
    """Return a list that has a bound method's object, and is empty for any other function."""
    owner = getattr(function, "__self__", None)
    return [] if owner is None or isinstance(owner, ModuleType | type) else [owner]


def items_in_reach(inputs: Sequence[Any], result: Any) -> int:
    """Return how many items a call of unknown cost may have gone through.

    They are those of its owner and its arguments. If those show none, as a file doesn't, they are
    those of its result.
    """
    items = deep_size(inputs, with_attributes=True) + sum(map(_rows_in_database, inputs))
    return items or unless_short(size(result))


def _rows_in_database(value: Any) -> int:
    """Return the rows that were written through an SQLite connection or cursor, or else 0."""
    if type(value).__module__ != "sqlite3":
        return 0
    return int(getattr(getattr(value, "connection", value), "total_changes", 0))


def draws_at_random(function: object) -> bool:
    """Tell whether a function is a method of a generator of random numbers, even NumPy's."""
    module = type(getattr(function, "__self__", None)).__module__
    return module == "random" or module.startswith("numpy.random")
