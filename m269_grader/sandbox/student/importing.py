"""Adjusting a library for student code, without the cost of importing it for every student."""

import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any


def after_import(name: str, adjust: Callable[[Any], object]) -> None:
    """Call `adjust` on the module of that name: now if it is loaded, or else as soon as it is."""
    if module := sys.modules.get(name):
        adjust(module)
    else:
        sys.meta_path.insert(0, _Finder(name, adjust))


class _Finder:
    """Finds one module as usual, and has it adjusted once its code has run."""

    def __init__(self, name: str, adjust: Callable[[Any], object]) -> None:
        self.name, self.adjust = name, adjust

    def find_spec(self, name: str, path: Any = None, _target: Any = None, /) -> ModuleSpec | None:
        """Return the usual way to load our module, with the adjustment added."""
        spec = PathFinder.find_spec(name, path) if name == self.name else None
        if not (spec and spec.loader):
            return None
        execute = spec.loader.exec_module

        def execute_and_adjust(module: ModuleType) -> None:
            """Run the module's code, and then adjust it."""
            execute(module)
            with suppress(AttributeError):  # a student's own module may have the same name
                self.adjust(module)

        vars(spec.loader)["exec_module"] = execute_and_adjust
        return spec
