"""A copy of what a function in a live notebook can reach, so that trying it changes nothing.

A function's *reach* is the global names that it may use, and all that is inside their values.
What can't be copied is *shared* with the notebook. A reach is *pure* if nothing in it is shared,
and nothing in it could touch the world outside Python.
"""

import dis
import inspect
import io
import pickle
import sys
from abc import ABCMeta
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from types import (
    BuiltinFunctionType,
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
NOT_DATA = (type, FunctionType, BuiltinFunctionType, CodeType, property)  # never copied as data
COLLECTIONS = (dict, list, tuple, set, frozenset, deque)
PURE_MODULES = {
    *("math", "random", "itertools", "functools", "collections", "heapq", "bisect", "copy", "re"),
    *("string", "statistics", "fractions", "decimal", "operator", "typing", "dataclasses", "enum"),
    *("time", "builtins", "abc", "numpy", "pandas"),
}
IMPURE_NAMES = {  # ways out of Python, or round the list of pure modules
    *("open", "exec", "eval", "compile", "getattr", "setattr", "globals", "vars", "breakpoint"),
    *("get_ipython", "__import__", "__builtins__", "__globals__", "__subclasses__", "builtins"),
}
# What those two libraries have that writes a file, draws, or changes a setting.
_WRITING = """save savez savez_compressed savetxt tofile dump memmap DataSource ExcelWriter HDFStore
to_csv to_excel to_pickle to_json to_parquet to_feather to_hdf to_sql to_html to_latex to_markdown
to_xml to_stata to_orc to_clipboard plot hist boxplot seterr set_printoptions set_option options"""
WRITING_NAMES = {*_WRITING.split()}


class Reach:
    r"""The notebook's names that a function or class may use, and everything inside their values.

    >>> notebook = {"__name__": "__main__"}
    >>> exec("seen = []\ndef note(item): seen.append(item)", notebook)
    >>> reach, space = Reach(notebook["note"]), {}
    >>> reach.copy_into(space)("a")
    >>> space["seen"], notebook["seen"], reach.is_pure
    (['a'], [], True)
    """

    def __init__(self, function: Callable[..., Any], also: Sequence[str] = ()) -> None:
        """Find all that a function can reach, and `also` what these global names can."""
        self.function, self.notebook = function, globals_of(function)
        self.names: Names = {name: self.notebook[name] for name in also if name in self.notebook}
        self.words: set[str] = set()  # every name in the code, even after a dot
        self.globals: set[str] = {*also}  # those of them that are global, defined or not
        self.functions: list[FunctionType] = []  # the notebook's
        self.classes: list[type] = []
        self.object_count = 0  # of those classes
        self.modules: set[str] = set()  # that it imports, or has anything from
        self.shared: dict[int, Any] = {}  # what a copy has in common with the notebook, by id
        waiting, seen = [*self.names.values(), function], set[int]()
        while waiting:
            value = waiting.pop()
            if id(value) not in seen:
                seen.add(id(value))
                waiting += self._visit(value)

    @property
    def is_pure(self) -> bool:
        """Whether no version of a copy could touch the notebook, or anything outside Python.

        Only then is it safe to run automatic edits of the student's code, in search of a fix.
        """
        may_write = self.modules & {"numpy", "pandas"} and self.words & WRITING_NAMES
        is_closed = self.modules <= PURE_MODULES and not (self.words & IMPURE_NAMES or may_write)
        return is_closed and not self.shared

    def copy_into(self, space: Names) -> Callable[..., Any]:
        """Return a copy of the function, so that trying it leaves the notebook's variables alone.

        Its globals are `space`, which is given a copy of each global that the function may use.
        What can't be copied is shared.
        """
        copier = _Copier(self, space)
        for name, value in self.names.items():
            copied = copier.copy_of(value)
            # A Caller may have put its own input, print or sleep there.
            is_library_function = copied is value and callable(value)
            is_spoken_for = name in space and (is_library_function or name in ("input", "print"))
            if not is_spoken_for:
                space[name] = copied
        function: Callable[..., Any] = copier.counterpart(self.function)
        return function

    def _visit(self, value: Any) -> list[Any]:
        """Record one value that can be reached, and return the values that it leads to.

        This is one step of the walk that finds all that must be copied along with a function.
        """
        if isinstance(value, FunctionType) and value.__globals__ is self.notebook:
            return self._visit_function(value)
        if isinstance(value, COLLECTIONS):
            return self._visit_collection(value)
        if _is_collection_method(value):
            return [value.__self__]
        if self._is_own_class(value):
            self.classes.append(value)
            return [*value.__bases__, *_members(value)]
        if self._is_own_class(type(value)) and self.object_count < MOST_OBJECTS:
            self.object_count += 1
            return [type(value), *_attribute_values(value)]
        return self._visit_other(value)

    def _visit_function(self, function: FunctionType) -> list[Any]:
        """Record one of the notebook's functions, and return its globals, defaults and closure."""
        self.functions.append(function)
        for code in codes_in(function.__code__):
            self._record_names_in(code)
        defined = [name for name in sorted(self.globals) if name in self.notebook]
        self.names = {name: self.notebook[name] for name in defined}
        defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
        closure = [value for cell in function.__closure__ or () for value in _contents(cell)]
        return [*self.names.values(), *defaults, *closure]

    def _record_names_in(self, code: CodeType) -> None:
        """Record the modules that some compiled code imports, and the names that it uses."""
        for instruction in dis.get_instructions(code):
            if instruction.opname == "IMPORT_NAME":
                self.modules.add(instruction.argval.partition(".")[0])
            elif instruction.opcode in dis.hasname:
                self.words.add(instruction.argval)
                if "GLOBAL" in instruction.opname:
                    self.globals.add(instruction.argval)

    def _visit_collection(self, collection: Any) -> list[Any]:
        """Return the items of a collection that the walk must visit too, such as functions.

        A collection that is too large to copy is recorded as shared with the notebook instead.
        """
        items = list(islice(_nested_items(collection), MOST_ITEMS + 1))
        if len(items) > MOST_ITEMS:
            self.shared[id(collection)] = collection
            return []
        return [item for item in items if not isinstance(item, (*COLLECTIONS, int, str))]

    def _visit_other(self, value: Any) -> list[Any]:
        """Record any other value that a function can reach, such as a module or a `partial`.

        Its library is noted, to tell later whether it could touch the world outside Python. Or else
        it is marked as shared with the notebook, and the functions in it are returned.

        A wrapper such as `partial` or `cache` is shared, as its copy would run the same code on
        the notebook's own names. So is any other object of the notebook's that gets this far.
        """
        kind = value if isinstance(value, type) or inspect.isroutine(value) else type(value)
        attributes: Names = {}
        if isinstance(value, ModuleType):
            module = value.__name__
        else:
            module = kind.__module__ or type(getattr(value, "__self__", None)).__module__
            attributes = getattr(value, "__dict__", {})
        is_wrapper = isinstance(value, partial) or "__wrapped__" in attributes
        if is_wrapper or module == self.notebook.get("__name__"):
            self.shared[id(value)] = value
            partly_applied = value.func if isinstance(value, partial) else None
            methods = [member for member in vars(kind).values() if type(member) is FunctionType]
            return [attributes.get("__wrapped__"), partly_applied, *methods]
        self.modules.add(module.partition(".")[0].lstrip("_"))  # `_heapq` is `heapq`, in C
        self.words.add(getattr(kind, "__name__", ""))
        return []

    def _is_own_class(self, value: Any) -> bool:
        """Tell whether a value is an ordinary class that the notebook defines."""
        return type(value) in (type, ABCMeta) and value.__module__ == self.notebook.get("__name__")


class _Writer(pickle.Pickler):
    """Pickles data, but sets aside any code in it, and any part that has been copied already."""

    def __init__(self, stream: io.BytesIO, copies: dict[int, Any]) -> None:
        super().__init__(stream)
        self.copies, self.counterparts = copies, list[Any]()

    def persistent_id(self, part: Any) -> int | None:
        """Return the number under which a part's counterpart is set aside, or None to pickle it."""
        if id(part) not in self.copies and not isinstance(part, NOT_DATA):
            return None
        self.counterparts.append(self.copies.get(id(part), part))
        return len(self.counterparts) - 1


class _Reader(pickle.Unpickler):
    """Reads what a `_Writer` has just written, and puts back the parts that it set aside."""

    def __init__(self, stream: io.BytesIO, counterparts: list[Any]) -> None:
        super().__init__(stream)
        self.counterparts = counterparts

    def persistent_load(self, number: int) -> Any:
        """Return the part that was set aside under that number."""
        return self.counterparts[number]


class _Copier:
    """New functions and classes for all those in a reach, which use `space` as their globals.

    They may refer to each other in circles, so all are made before any is given its data.
    """

    def __init__(self, reach: Reach, space: Names) -> None:
        """Copy each function and class in a reach, with its data."""
        # By the id of each original. A shared collection stands for itself.
        self.copies: dict[int, Any] = {
            key: value for key, value in reach.shared.items() if isinstance(value, COLLECTIONS)
        }
        self.originals: list[Any] = []  # kept, so that no other object gets one of those ids
        self.cells: dict[int, tuple[CellType, CellType]] = {}  # of closures: each, and its copy
        for function in reach.functions:
            self.copies[id(function)] = self._bare_function(function, space)
        for kind in sorted(reach.classes, key=lambda kind: len(kind.__mro__)):  # bases first
            self.copies[id(kind)] = self._bare_class(kind)
        self._fill_in_data(reach)

    def counterpart(self, original: Any) -> Any:
        """Return the copy that has been made of something, or else the thing itself."""
        return self.copies.get(id(original), original)

    def copy_of(self, value: Any) -> Any:
        """Return a deep copy of a value, or the value itself if it can't be copied."""
        if _is_collection_method(value):
            return getattr(self.copy_of(value.__self__), value.__name__)
        if id(value) in self.copies or inspect.ismethod(value):
            return self.counterpart(value)
        with suppress(Exception):  # a module or a file can't be copied
            return self._deep_copy(value)
        return value

    def _deep_copy(self, value: Any) -> Any:
        """Copy some data, in which each thing that has a counterpart is replaced by that.

        `copy.deepcopy` won't do, as from Python 3.14 it never replaces a function or a class.
        """
        stream = io.BytesIO()
        (writer := _Writer(stream, self.copies)).dump(value)
        stream.seek(0)
        copied = (reader := _Reader(stream, writer.counterparts)).load()
        made = reader.memo.copy()  # so that two variables that share a part still do
        for key, (number, original) in writer.memo.copy().items():
            self.copies[key] = made[number]
            self.originals.append(original)
        return copied

    def _bare_function(self, function: FunctionType, space: Names) -> FunctionType:
        """Return a function with the same code and new globals, but as yet with no data."""
        closure = []
        for cell in function.__closure__ or ():
            _, new_cell = self.cells.setdefault(id(cell), (cell, CellType()))
            closure.append(new_cell)
        return FunctionType(function.__code__, space, function.__name__, closure=tuple(closure))

    def _bare_class(self, kind: type) -> Any:
        """Return a class with the copies of another's bases and methods, but the same data."""
        members: dict[str, Any] = {}
        for name, member in vars(kind).items():
            is_made_by_python = (
                name in ("__dict__", "__weakref__") or type(member) is MemberDescriptorType
            )
            if isinstance(member, property):
                accessors = member.fget, member.fset, member.fdel
                members[name] = property(*map(self.counterpart, accessors))
            elif isinstance(member, staticmethod | classmethod):
                members[name] = type(member)(self.counterpart(member.__func__))
            elif not is_made_by_python:
                members[name] = self.counterpart(member)
        return type(kind)(kind.__name__, tuple(map(self.counterpart, kind.__bases__)), members)

    def _fill_in_data(self, reach: Reach) -> None:
        """Give the new classes, closures and functions their own copies of the originals' data."""
        for kind in reach.classes:
            for name, member in vars(kind).items():
                if not (_is_special(name) or hasattr(type(member), "__get__")):
                    setattr(self.counterpart(kind), name, self.copy_of(member))
        for cell, new_cell in self.cells.values():
            for value in _contents(cell):
                new_cell.cell_contents = self.copy_of(value)
        for function in reach.functions:
            for name in ("__defaults__", "__kwdefaults__", "__dict__"):
                setattr(self.counterpart(function), name, self.copy_of(getattr(function, name)))


def globals_of(function: Callable[..., Any]) -> Names:
    """Return the global names of a function, of the one that it wraps, or of a class's methods."""
    if not isinstance(function, type):
        names: Names = getattr(inspect.unwrap(function), "__globals__", {})
        return names
    module = function.__module__
    for kind in function.__mro__:
        for member in _members(kind):
            if type(member) is FunctionType and member.__globals__.get("__name__") == module:
                return member.__globals__
    return getattr(sys.modules.get(module), "__dict__", {})


def codes_in(code: CodeType) -> Iterator[CodeType]:
    """Yield some compiled code, and then that of all that is defined inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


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
    """Tell whether a member's name is one of Python's own, such as `__doc__` or `_abc_impl`."""
    return name.startswith(("__", "_abc_")) and name.endswith(("__", "_impl"))


def _is_collection_method(value: Any) -> bool:
    """Tell whether a value is a built-in collection's bound method, such as `seen.append`."""
    return isinstance(value, BuiltinMethodType) and isinstance(value.__self__, COLLECTIONS)


def _attribute_values(instance: Any) -> list[Any]:
    """Return the values of an object's attributes, whether in its `__dict__` or its `__slots__`."""
    members = inspect.getmembers(type(instance))
    slots = [name for name, member in members if type(member) is MemberDescriptorType]
    in_slots = [getattr(instance, name, None) for name in slots]
    return [*getattr(instance, "__dict__", {}).values(), *in_slots]


def _nested_items(collection: Any) -> Iterator[Any]:
    """Yield all that a collection holds, however deep, and without end if it holds itself."""
    waiting = [collection]
    while waiting:
        inner = waiting.pop()
        for item in inner.values() if isinstance(inner, dict) else inner:
            yield item
            if isinstance(item, COLLECTIONS):
                waiting.append(item)


def _contents(cell: CellType) -> list[Any]:
    """Return a list of the value in a closure's cell, which is empty if that isn't assigned yet."""
    with suppress(ValueError):
        return [cell.cell_contents]
    return []
