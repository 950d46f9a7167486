"""Copying a function's text out of its module, with whatever it needs from there."""

import ast
import copy
import importlib
import inspect
import sys
import textwrap
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache
from importlib.util import resolve_name
from types import ModuleType
from typing import Any

from m269_grader.course.names import binds, reads


class NotCopyable(Exception):
    """The function has no text that would work on its own."""


@dataclass(frozen=True)
class Excerpt:
    """A function's text.

    Attributes:
        helpers: The imports, constants and functions that it needs, by name.
        definition: The function itself, without decorators.
        body: Its statements after the docstring, not indented.
    """

    helpers: dict[str, str]
    definition: str
    body: str

    def whole(self, name: str) -> str:
        """Return the text of a cell that defines the function as `name`."""
        renamed = f"def {name}{self.definition[self.definition.index('(') :]}"
        return "\n\n".join([*dict.fromkeys(self.helpers.values()), renamed])


def excerpt(function: Callable[..., Any], provided: Collection[str] = ()) -> Excerpt:
    """Return the text of `function`, leaving out the `provided` names."""
    module = sys.modules[function.__module__]
    lines, nodes = _parsed(module)
    node = nodes.get(function.__name__)
    if not isinstance(node, ast.FunctionDef):
        raise NotCopyable(f"{function.__name__} must be a `def` at the top level of its module")
    helpers: dict[str, str] = {}
    undecorated = copy.copy(node)
    undecorated.decorator_list = []
    _gather(module, reads(undecorated), {*provided, node.name}, helpers)
    first = node.body[bool(ast.get_docstring(node)) and len(node.body) > 1]
    start = first.lineno - 1
    while lines[start - 1].lstrip().startswith("#"):
        start -= 1
    body = "\n".join(lines[start : node.end_lineno])
    if first.lineno == node.lineno:
        body = ast.unparse(ast.Module(node.body, []))
    return Excerpt(
        helpers, "\n".join(lines[node.lineno - 1 : node.end_lineno]), textwrap.dedent(body)
    )


@cache
def _parsed(module: ModuleType) -> tuple[list[str], dict[str, ast.stmt]]:
    source = inspect.getsource(module)
    return source.splitlines(), {
        name: node for node in ast.parse(source).body for name in binds(node)
    }


def _gather(module: ModuleType, names: set[str], seen: set[str], helpers: dict[str, str]) -> None:
    """Add the text of each name to `helpers`, after the text that it needs."""
    lines, nodes = _parsed(module)
    for name in [name for name in nodes if name in names]:
        node = nodes[name]
        if name in seen:
            continue
        if isinstance(node, ast.Import | ast.ImportFrom):
            alias = next(each for each in node.names if name in binds(ast.Import([each])))
            origin = _sibling(module, node)
            if origin is None:
                alone = copy.copy(node)
                alone.names = [alias]
                helpers[name] = ast.unparse(alone)
            elif alias.name in _parsed(origin)[1] and not alias.asname:
                _gather(origin, {name}, seen, helpers)
            else:
                raise NotCopyable(f"write `from .module import name` for what {name} stands for")
            seen.add(name)
        else:
            seen.add(name)
            _gather(module, reads(node), seen, helpers)
            start = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
            helpers[name] = "\n".join(lines[start - 1 : node.end_lineno])


def _sibling(module: ModuleType, node: ast.Import | ast.ImportFrom) -> ModuleType | None:
    """Return the module of solutions that `node` imports from, if it does."""
    if not isinstance(node, ast.ImportFrom):
        return None
    name = resolve_name("." * node.level + (node.module or ""), module.__package__)
    ours = name.partition(".")[0] in ("solutions", module.__name__.partition(".")[0])
    return importlib.import_module(name) if ours else None
