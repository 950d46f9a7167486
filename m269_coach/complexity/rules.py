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


class Rules(NamedTuple):
    """Each thing to `forbid` is a function, a class, a method or a module, by its name."""

    forbid: Sequence[str] = ()
    recursive: bool = False
    tasks: Sequence[str] = ()  # the other checked functions, whose recursion is their own

    def broken_by(self, function: Any) -> str:
        """Return the forbidden name that a function goes by, if it does."""
        while isinstance(function, partial):
            function = function.func
        names = {*_names(function)}
        for name in self.forbid:
            module, _, member = name.rpartition(".")
            if name in names or (
                module and getattr(sys.modules.get(module), member, 0) is function
            ):
                return _module(function) if name == ANY_MODULE else name
        return ""


@dataclass
class Seen:
    """What the code did: the first forbidden `name` that it used, and where."""

    name: str = ""
    function: str = ""
    line: int = 0
    code: str = ""
    is_recursive: bool = False
    names_itself: bool = False  # some function that ran has a call of itself in its text

    @classmethod
    def of(cls, data: Any) -> "Seen":
        """Return what some plain data claims."""
        with suppress(TypeError, ValueError, OverflowError):
            name, function, line, code, *facts = data
            return cls(str(name), str(function), int(line), str(code), *map(bool, facts))
        return cls()

    def breach(self, rules: Rules, checked: str) -> str:
        """Say how the function or class that is `checked` breaks the rules, if it does."""
        if self.name in rules.forbid or (self.name and ANY_MODULE in rules.forbid):
            what = f"uses `{self.name[:60]}`, which this task doesn't allow"
            if not self.line:
                return f"`{checked}` {what}."
            inside = f", in `{self.function[:60]}`," * (self.function not in ("", checked))
            return f"Line {self.line:d}{inside} {what}: `{self.code[:200]}`."
        if rules.recursive and not self.is_recursive:
            return f"`{checked}` must be recursive, but neither it nor a helper ever called itself."
        return ""


def _module(function: Any) -> str:
    owner = getattr(function, "__self__", None)
    kind = getattr(function, "__objclass__", function if owner is None else type(owner))
    module = getattr(function, "__module__", None) or getattr(kind, "__module__", "")
    return str(module).partition(".")[0].removeprefix("_" * (module != "__main__"))


def _names(function: Any) -> Iterator[str]:
    """Yield every name for something that the student didn't write."""
    if isinstance(function, operator.methodcaller):
        yield repr(function).split("'")[1]
        return
    owner = getattr(function, "__self__", None)
    is_method = owner is not None and not isinstance(owner, ModuleType)
    module, name = _module(function), getattr(function, "__name__", "")
    is_inherited = is_method and not hasattr(function, "__func__")  # as by a subclass of list
    is_library = module in sys.stdlib_module_names or _is_installed(module)
    if not (is_inherited or (is_library and not module.startswith(OWN))):
        return
    yield from [SEARCH] * (name == "__contains__" and isinstance(owner, list | tuple | str))
    yield from (name, getattr(function, "__qualname__", ""))
    yield from (f"{kind.__name__}.{name}" for kind in type(owner).__mro__ if is_method)
    # Whoever made a container used its module. It may have been the case, and not the student.
    if not (is_method and hasattr(owner, "__len__")) and module not in ("builtins", "typing"):
        yield from (module, ANY_MODULE) if is_library else ()


def _is_installed(module: str) -> bool:
    return "-packages" in (getattr(sys.modules.get(module), "__file__", None) or "")
