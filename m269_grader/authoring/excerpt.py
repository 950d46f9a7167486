"""Copying the text of a function or class out of its module, with whatever it needs from there."""

import ast
import copy
import importlib
import inspect
import re
import sys
import textwrap
from collections.abc import Callable, Collection
from functools import cache
from importlib.util import resolve_name
from types import ModuleType
from typing import Any, NamedTuple

from m269_grader.analysis.names import names_in, span
from m269_grader.analysis.statements import DEFINITIONS
from m269_grader.course.errors import BadCheck


class Excerpt(NamedTuple):
    """The text of a function or class."""

    helpers: dict[str, str]  # the imports, constants and functions that it needs, by name
    definition: str  # the function itself, without decorators
    body: str  # its statements after the docstring, not indented

    def whole(self, name: str) -> str:
        """Return the text of a cell that defines the function as `name`."""
        old = re.findall(r"(?m)^(?:def|class) +(\w+)", self.definition)[0]
        renamed = _renamed(self.definition, old, name)
        helpers = [*dict.fromkeys(self.helpers.values())]
        calls_back = any(old in names_in(each).uses for each in helpers) and old not in self.helpers
        return "\n\n".join([*helpers, renamed, *[f"{old} = {name}"] * (calls_back and old != name)])


def _renamed(text: str, old: str, new: str) -> str:
    """Return a definition under another name, where it calls itself too."""
    only_calls = r"(?=\()" * text.startswith("def")
    return re.sub(rf"(?<![\w.]){old}\b{only_calls}", new, text)


def excerpt(
    function: Callable[..., Any], provided: Collection[str] = (), answer: object = None
) -> Excerpt:
    """Return the text of `function`, without the `provided` names. It may be a wrong `answer`."""
    module, node = _located(function)
    if isinstance(node, ast.ClassDef):
        return _of_class(function, provided, answer)
    helpers: dict[str, str] = {}
    lines = _parsed(module)[0]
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


def _located(function: Any) -> tuple[ModuleType, ast.FunctionDef | ast.ClassDef]:
    module, name = sys.modules.get(function.__module__), getattr(function, "__name__", function)
    node = _parsed(module)[1].get(name) if module and hasattr(module, "__file__") else None
    if not (module and isinstance(node, DEFINITIONS)):
        raise BadCheck(f"{name} must be a `def` or a `class` at the top level of its module")
    return module, node


def _of_class(kind: Any, provided: Collection[str], answer: Any) -> Excerpt:
    """Return a class. A mistake that changes only some methods is written out in full."""
    module, node = _located(kind)
    kept = [ast.unparse(each) for each in node.decorator_list]
    own = _parsed(module)[0][node.lineno - 1 : node.end_lineno]
    text = "\n".join([*(f"@{x}" for x in kept if not re.match(r"(\w+\.)?mistake\(", x)), *own])
    helpers: dict[str, str] = {}
    if kind.__bases__ == (answer,) and "super(" not in text:
        home, base = _located(answer)
        members = {_key(each): _text(home, each) for each in base.body}
        members |= {_key(each): _text(module, each) for each in node.body}
        first = _parsed(home)[0][span(base)[0] : span(base.body[0])[0]]
        text = "\n".join([*first, "\n\n".join(members.values())])
        text = _renamed(text, base.name, node.name)
        _gather(home, names_in(text).uses, {*provided, node.name, base.name}, helpers)
    elif kind.__bases__ == (answer,):  # it needs a copy of the answer, under another name
        right, name = _of_class(answer, provided, None), answer.__name__
        helpers = right.helpers | {f"Base{name}": _renamed(right.definition, name, f"Base{name}")}
        text = re.sub(rf"(?<![\w.]){name}\b(?!\()", f"Base{name}", text)
        text = _renamed(text, name, node.name)
    _gather(module, names_in(text).uses, {*provided, *helpers, node.name}, helpers)
    return Excerpt(helpers, text, text)


def _text(module: ModuleType, node: ast.stmt) -> str:
    return "\n".join(_parsed(module)[0][slice(*span(node))])


def _key(member: ast.stmt) -> str:
    if isinstance(member, DEFINITIONS):
        return " ".join([member.name, *map(ast.unparse, member.decorator_list)])
    return (
        ast.unparse(member.targets[0]) if isinstance(member, ast.Assign) else type(member).__name__
    )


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
