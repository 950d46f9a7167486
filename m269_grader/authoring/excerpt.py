"""Copying a function's text out of its module, with whatever it needs from there."""

import ast
import copy
import importlib
import inspect
import sys
import textwrap
from collections.abc import Callable, Collection
from functools import cache
from importlib.util import resolve_name
from types import ModuleType
from typing import Any, NamedTuple

from m269_grader.course import BadCheck
from m269_grader.course.names import names_in, span


class Excerpt(NamedTuple):
    """A function's text."""

    helpers: dict[str, str]  # the imports, constants and functions that it needs, by name
    definition: str  # the function itself, without decorators
    body: str  # its statements after the docstring, not indented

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
        raise BadCheck(f"{function.__name__} must be a `def` at the top level of its module")
    helpers: dict[str, str] = {}
    definition = "\n".join(lines[node.lineno - 1 : node.end_lineno])
    _gather(module, names_in(definition).uses, {*provided, node.name}, helpers)
    first = node.body[bool(ast.get_docstring(node)) and len(node.body) > 1]
    start = first.lineno - 1
    while lines[start - 1].lstrip().startswith("#"):
        start -= 1
    body = "\n".join(lines[start : node.end_lineno])
    if first.lineno == node.lineno:
        body = ast.unparse(ast.Module(node.body, []))
    return Excerpt(helpers, definition, textwrap.dedent(body))


@cache
def _parsed(module: ModuleType) -> tuple[list[str], dict[str, ast.stmt]]:
    source = inspect.getsource(module)
    nodes = {name: n for n in ast.parse(source).body for name in names_in(ast.unparse(n)).needs}
    return source.splitlines(), nodes


def _gather(
    module: ModuleType, names: Collection[str], seen: set[str], helpers: dict[str, str]
) -> None:
    """Add the text of each name to `helpers`, after the text that it needs."""
    lines, nodes = _parsed(module)
    for name in [name for name in nodes if name in names]:
        node = nodes[name]
        if name in seen:
            continue
        if isinstance(node, ast.Import | ast.ImportFrom):
            alias = next(
                each for each in node.names if name == (each.asname or each.name).split(".")[0]
            )
            origin = _sibling(module, node)
            if origin is None:
                alone = copy.copy(node)
                alone.names = [alias]
                helpers[name] = ast.unparse(alone)
            elif alias.name in _parsed(origin)[1] and not alias.asname:
                _gather(origin, {name}, seen, helpers)
            else:
                raise BadCheck(f"write `from .module import name` for what {name} stands for")
            seen.add(name)
        else:
            seen.add(name)
            text = "\n".join(lines[slice(*span(node))])
            _gather(module, names_in(text).uses, seen, helpers)
            helpers[name] = text


def _sibling(module: ModuleType, node: ast.Import | ast.ImportFrom) -> ModuleType | None:
    """Return the module of solutions that `node` imports from, if it does."""
    if not isinstance(node, ast.ImportFrom):
        return None
    name = resolve_name("." * node.level + (node.module or ""), module.__package__)
    ours = name.partition(".")[0] in ("solutions", module.__name__.partition(".")[0])
    return importlib.import_module(name) if ours else None
