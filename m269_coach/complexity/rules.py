"""Rules about the method: what an answer may not call, and whether it must call itself."""

import operator
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from types import ModuleType
from typing import Any, NamedTuple

ANY_MODULE = "import"
SEARCH = "in"  # the operator, where it goes through a sequence
OWN = ("__main__", "m269_")  # how the names of the modules start that no rule is about
LONGEST_NAME, LONGEST_CODE = 60, 200  # characters in a message, since the student chose them


class Rules(NamedTuple):
    """A task's limits on the method: what an answer may not use, and whether it must recurse.

    Each thing to `forbid` is a function, a class, a method or a module, by its name.

    >>> rules = Rules(forbid=["sorted", "list.sort"])
    >>> rules.broken_by([2, 1].sort), rules.broken_by(len)
    ('list.sort', '')
    """

    forbid: Sequence[str] = ()
    recursive: bool = False
    tasks: Sequence[str] = ()  # the other checked functions, whose recursion is their own

    def broken_by(self, function: Any) -> str:
        """Return the forbidden name that a function goes by, or '' if it is allowed."""
        while isinstance(function, partial):
            function = function.func
        names = set(_library_names(function))
        for name in self.forbid:
            if name in names or _is_member_named(function, name):
                return _module_of(function) if name == ANY_MODULE else name
        return ""


@dataclass
class Seen:
    """What the code did: the first forbidden `name` that it used and where, and any recursion.

    >>> seen = Seen(name="max", function="best", line=2, code="return max(items)")
    >>> print(seen.breach(Rules(forbid=["max"]), "best"))
    Line 2 uses `max`, which this task doesn't allow: `return max(items)`.
    """

    name: str = ""
    function: str = ""
    line: int = 0
    code: str = ""
    is_recursive: bool = False
    names_itself: bool = False  # some function that ran has a call of itself in its text

    @classmethod
    def of(cls, data: Any) -> "Seen":
        """Rebuild the record of forbidden calls and recursion that the student's process sent.

        Its data can't be trusted, so if that is malformed the record is empty.
        """
        with suppress(TypeError, ValueError, OverflowError):
            name, function, line, code, *flags = data
            return cls(str(name), str(function), int(line), str(code), *map(bool, flags))
        return cls()

    def breach(self, rules: Rules, checked: str) -> str:
        """Return a sentence on how the `checked` function or class breaks the rules, or else ''."""
        if self.name in rules.forbid or (self.name and ANY_MODULE in rules.forbid):
            return self._describe_use(checked)
        if rules.recursive and not self.is_recursive:
            return f"`{checked}` must be recursive, but neither it nor a helper ever called itself."
        return ""

    def _describe_use(self, checked: str) -> str:
        """Return a sentence that says which forbidden name was used, and where."""
        use = f"uses `{self.name[:LONGEST_NAME]}`, which this task doesn't allow"
        if not self.line:
            return f"`{checked}` {use}."
        place = f"Line {self.line:d}"
        if self.function not in ("", checked):
            place += f", in `{self.function[:LONGEST_NAME]}`,"
        return f"{place} {use}: `{self.code[:LONGEST_CODE]}`."


def _is_member_named(function: Any, dotted_name: str) -> bool:
    """Tell whether a function is the one that a name such as `heapq.heappush` stands for."""
    module, _, member = dotted_name.rpartition(".")
    return bool(module) and getattr(sys.modules.get(module), member, 0) is function


def _module_of(function: Any) -> str:
    """Return the top-level module that a function or method is from, as `heapq` for `_heapq`."""
    owner = getattr(function, "__self__", None)
    kind = getattr(function, "__objclass__", function if owner is None else type(owner))
    module = getattr(function, "__module__", None) or getattr(kind, "__module__", "")
    if module == "__main__":
        return "__main__"
    return str(module).partition(".")[0].removeprefix("_")


def _library_names(function: Any) -> Iterator[str]:
    """Yield every name by which a rule could forbid a function, unless the student wrote it."""
    if isinstance(function, operator.methodcaller):
        yield repr(function).split("'")[1]
        return
    owner = getattr(function, "__self__", None)
    is_method = owner is not None and not isinstance(owner, ModuleType)
    module, name = _module_of(function), getattr(function, "__name__", "")
    is_inherited = is_method and not hasattr(function, "__func__")  # as by a subclass of list
    is_library = module in sys.stdlib_module_names or _is_installed(module)
    if not (is_inherited or (is_library and not module.startswith(OWN))):
        return
    if name == "__contains__" and isinstance(owner, list | tuple | str):
        yield SEARCH
    yield name
    yield getattr(function, "__qualname__", "")
    if is_method:
        for kind in type(owner).__mro__:
            yield f"{kind.__name__}.{name}"
    # Whoever made a container used its module. It may have been the case, and not the student.
    is_containers_method = is_method and hasattr(owner, "__len__")
    if is_library and not is_containers_method and module not in ("builtins", "typing"):
        yield module
        yield ANY_MODULE


def _is_installed(module: str) -> bool:
    """Tell whether an imported module is from an installed package, as NumPy would be."""
    return "-packages" in (getattr(sys.modules.get(module), "__file__", None) or "")
