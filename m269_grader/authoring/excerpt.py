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
    """The text of a function or class, with the text of what it needs from its module.

    >>> area = Excerpt({"PI": "PI = 3"}, "def model(r): return PI * r * r", "return PI * r * r")
    >>> print(area.whole("area"))
    PI = 3
    <BLANKLINE>
    def area(r): return PI * r * r
    """

    helpers: dict[str, str]  # the imports, constants and functions that it needs, by name
    definition: str  # the function itself, without decorators
    body: str  # its statements after the docstring, not indented

    def whole(self, name: str) -> str:
        """Return the text of a cell that defines the function as `name`, after its helpers."""
        old_name = re.findall(r"(?m)^(?:def|class) +(\w+)", self.definition)[0]
        helpers = list(dict.fromkeys(self.helpers.values()))
        parts = [*helpers, _renamed(self.definition, old_name, name)]
        helpers_call_it = any(old_name in names_in(helper).uses for helper in helpers)
        if helpers_call_it and old_name != name and old_name not in self.helpers:
            parts.append(f"{old_name} = {name}")
        return "\n\n".join(parts)


def _renamed(definition: str, old: str, new: str) -> str:
    """Return a function's or class's definition with a new name, also where it uses itself."""
    pattern = rf"(?<![\w.]){old}\b"
    if definition.startswith("def"):
        pattern += r"(?=\()"  # a variable may have the function's name
    return re.sub(pattern, new, definition)


def excerpt(
    function: Callable[..., Any], provided: Collection[str] = (), answer: object = None
) -> Excerpt:
    """Return the text of a function or class, with its helpers apart from the `provided` names.

    If it is a known mistake, `answer` is the model answer of which it is a wrong version.
    """
    module, node = _definition_of(function)
    if isinstance(node, ast.ClassDef):
        return _class_excerpt(function, provided, answer)
    lines = _source_of(module).lines
    definition = "\n".join(lines[node.lineno - 1 : node.end_lineno])
    helpers: dict[str, str] = {}
    _add_helpers(helpers, module, names_in(definition).uses, seen={*provided, node.name})
    return Excerpt(helpers, definition, body=_body_text(node, lines))


def _body_text(function: ast.FunctionDef, lines: list[str]) -> str:
    """Return a function's statements and comments after its docstring, without their indent."""
    first = function.body[0]
    if ast.get_docstring(function) and len(function.body) > 1:
        first = function.body[1]
    if first.lineno == function.lineno:
        return textwrap.dedent(ast.unparse(ast.Module(function.body, [])))
    start = first.lineno - 1
    while lines[start - 1].lstrip().startswith("#"):
        start -= 1
    return textwrap.dedent("\n".join(lines[start : function.end_lineno]))


def _definition_of(function: Any) -> tuple[ModuleType, ast.FunctionDef | ast.ClassDef]:
    """Return the module and the top-level statement that define a function or class."""
    module = sys.modules.get(function.__module__)
    name: Any = getattr(function, "__name__", function)
    if module and hasattr(module, "__file__"):
        node = _source_of(module).bindings.get(name)
        if isinstance(node, DEFINITIONS):
            return module, node
    raise BadCheck(f"{name} must be a `def` or a `class` at the top level of its module")


def _class_excerpt(kind: Any, provided: Collection[str], answer: Any) -> Excerpt:
    """Return the text of a class, written out in full if it inherits from the model `answer`."""
    module, node = _definition_of(kind)
    text = _class_text(module, node)
    helpers: dict[str, str] = {}
    if kind.__bases__ == (answer,) and "super(" in text:
        text, helpers = _with_copy_of_answer(text, node.name, answer, provided)
    elif kind.__bases__ == (answer,):
        text, helpers = _merged_with_answer(kind, answer, provided)
    _add_helpers(helpers, module, names_in(text).uses, seen={*provided, *helpers, node.name})
    return Excerpt(helpers, definition=text, body=text)


def _class_text(module: ModuleType, node: ast.FunctionDef | ast.ClassDef) -> str:
    """Return the text of a class with its decorators, apart from `@mistake(...)`."""
    decorators = [f"@{ast.unparse(decorator)}" for decorator in node.decorator_list]
    kept = [line for line in decorators if not re.match(r"@(\w+\.)?mistake\(", line)]
    return "\n".join([*kept, *_source_of(module).lines[node.lineno - 1 : node.end_lineno]])


def _merged_with_answer(
    mistake: Any, answer: Any, provided: Collection[str]
) -> tuple[str, dict[str, str]]:
    """Return the text and helpers of the model answer's class, with a mistake's methods put in."""
    mistake_module, wrong = _definition_of(mistake)
    answer_module, right = _definition_of(answer)
    members = {_member_key(node): _statement_text(answer_module, node) for node in right.body}
    members |= {_member_key(node): _statement_text(mistake_module, node) for node in wrong.body}
    header = _source_of(answer_module).lines[span(right)[0] : span(right.body[0])[0]]
    text = _renamed("\n".join([*header, "\n\n".join(members.values())]), right.name, wrong.name)
    helpers: dict[str, str] = {}
    seen = {*provided, wrong.name, right.name}
    _add_helpers(helpers, answer_module, names_in(text).uses, seen)
    return text, helpers


def _with_copy_of_answer(
    text: str, name: str, answer: Any, provided: Collection[str]
) -> tuple[str, dict[str, str]]:
    """Return the text and helpers of a mistaken class, made to inherit from a copy of the answer.

    The copy of `Stack` is called `BaseStack`, which leaves the name `Stack` for the mistake.
    """
    right = _class_excerpt(answer, provided, answer=None)
    base_name = f"Base{answer.__name__}"
    helpers = right.helpers | {base_name: _renamed(right.definition, answer.__name__, base_name)}
    text = re.sub(rf"(?<![\w.]){answer.__name__}\b(?!\()", base_name, text)
    return _renamed(text, answer.__name__, name), helpers


def _statement_text(module: ModuleType, node: ast.stmt) -> str:
    """Return the lines of a module that a statement takes, with its decorators."""
    start, end = span(node)
    return "\n".join(_source_of(module).lines[start:end])


def _member_key(member: ast.stmt) -> str:
    """Return a key for a class's member, which is the same for a member that overrides it."""
    if isinstance(member, DEFINITIONS):  # a property's getter and setter differ in decorators
        return " ".join([member.name, *map(ast.unparse, member.decorator_list)])
    if isinstance(member, ast.Assign):
        return ast.unparse(member.targets[0])
    return type(member).__name__


class _Source(NamedTuple):
    """The source code of a module."""

    lines: list[str]
    bindings: dict[str, ast.stmt]  # the last top-level statement that binds each name


@cache
def _source_of(module: ModuleType) -> _Source:
    """Return a module's lines, and the statement that binds each of its global names."""
    source = inspect.getsource(module)
    bindings = {
        name: node for node in ast.parse(source).body for name in names_in(ast.unparse(node)).needs
    }
    return _Source(source.splitlines(), bindings)


def _add_helpers(
    helpers: dict[str, str], module: ModuleType, names: Collection[str], seen: set[str]
) -> None:
    """Add to `helpers` the module's code for each name not yet `seen`, after the code it needs."""
    for name, node in _source_of(module).bindings.items():
        if name not in names or name in seen:
            continue
        if isinstance(node, ast.Import | ast.ImportFrom):
            _add_imported_helper(helpers, module, node, name=name, seen=seen)
            seen.add(name)
        else:
            seen.add(name)
            text = _statement_text(module, node)
            _add_helpers(helpers, module, names_in(text).uses, seen)
            helpers[name] = text


def _add_imported_helper(
    helpers: dict[str, str],
    module: ModuleType,
    node: ast.Import | ast.ImportFrom,
    *,
    name: str,
    seen: set[str],
) -> None:
    """Add to `helpers` the import of a library's name, or the code of one from the solutions."""
    alias = next(a for a in node.names if name == (a.asname or a.name).split(".")[0])
    origin = _solutions_module(module, node)
    if origin is None:
        single_import = copy.copy(node)
        single_import.names = [alias]
        helpers[name] = ast.unparse(single_import)
    elif alias.name in _source_of(origin).bindings and not alias.asname:
        _add_helpers(helpers, origin, {name}, seen)
    else:
        raise BadCheck(f"write `from .module import name` for what {name} stands for")


def _solutions_module(module: ModuleType, node: ast.Import | ast.ImportFrom) -> ModuleType | None:
    """Return the module of solutions that an import takes names from, or None for a library."""
    if not isinstance(node, ast.ImportFrom):
        return None
    name = resolve_name("." * node.level + (node.module or ""), module.__package__)
    is_solutions = name.partition(".")[0] in ("solutions", module.__name__.partition(".")[0])
    return importlib.import_module(name) if is_solutions else None
