"""What the notebook's functions keep or return only so that it can be printed.

A *store* is an attribute or a variable. Like a function, it is known by its name alone.
"""

import ast
from collections.abc import Set
from typing import NamedTuple

from m269_coach.complexity.syntax import (
    body_of,
    callee,
    is_print_or_assert,
    nodes_of,
    parameters_in,
    stored_in,
)


class Shown(NamedTuple):
    """The names of what no code uses but prints and asserts.

    >>> code = "def step(self): self.past.append(self.now); self.now += 1; return self.now"
    >>> shown = shown_in(ast.parse(code), reporters=set(), resultless=set())
    >>> [shown.is_record(each) for each in ast.parse(code).body[0].body]
    [True, False, False]
    """

    printed: Set[str] = frozenset()  # stores that only prints and asserts read, but for locals
    unread: Set[str] = frozenset()  # stores that nothing reads, unless in a cell with no function
    results: Set[str] = frozenset()  # functions whose values only prints and asserts use
    recorders: Set[str] = frozenset()  # functions that do nothing but keep records and print

    def is_record(self, statement: ast.AST) -> bool:
        """Tell whether a statement only sets `printed` stores, or appends to `unread` ones."""
        if isinstance(statement, ast.For | ast.If):
            return not statement.orelse and all(map(self.is_record, statement.body))
        name = _name_of(_store_set_by(statement))
        return name in self.printed or (name in self.unread and isinstance(statement, ast.Expr))


def shown_in(module: ast.Module, reporters: Set[str], resultless: Set[str]) -> Shown:
    """Return what is only shown in some cells. `reporters` and `resultless` are as in `Effects`."""
    functions = nodes_of(ast.FunctionDef, module)
    procedures = reporters & resultless
    inside = {node for function in functions for node in ast.walk(function)}
    showing = {
        part for node in ast.walk(module) if _shows(node, procedures) for part in ast.walk(node)
    }
    setting = set(filter(None, map(_store_set_by, ast.walk(module))))
    named: list[ast.Name | ast.Attribute] = [
        *nodes_of(ast.Name, module),
        *nodes_of(ast.Attribute, module),
    ]
    reads = {node for node in named if isinstance(node.ctx, ast.Load)} - setting
    stores = set(map(_name_of, setting)) - {"", *parameters_in(module)}
    idle = stores - set(map(_name_of, (reads & inside) - showing))
    printed = idle & set(map(_name_of, reads & showing))
    # A local variable that is only printed is in no doubt, and `debugging` skips it outright.
    printed -= {name for function in functions for name in _locals_of(function)}
    calls = inside - {statement.value for statement in nodes_of(ast.Expr, module)}
    results = set(map(callee, calls & showing)) - set(map(callee, calls - showing))
    shown = Shown(printed, idle - set(map(_name_of, reads)), results)
    recorders = {each.name for each in functions if _only_records(each, shown, procedures)}
    return shown._replace(recorders=recorders)


def _locals_of(function: ast.FunctionDef) -> set[str]:
    """Return the variables that a function assigns to, unless it declares them global."""
    declared = {name for each in nodes_of(ast.Global, function) for name in each.names}
    return {name.id for name in stored_in(function)} - declared


def _only_records(function: ast.FunctionDef, shown: Shown, procedures: Set[str]) -> bool:
    """Tell whether all that a function does, but for printing, is to keep records."""
    others = [statement for statement in body_of(function) if not _shows(statement, procedures)]
    return bool(others) and all(map(shown.is_record, others))


def _shows(node: ast.AST, procedures: Set[str]) -> bool:
    """Tell whether a node only prints or asserts, as the named `procedures` do."""
    match node:
        case ast.FunctionDef(name):
            return name in (*procedures, "__str__", "__repr__")
        case ast.For(body=body) | ast.If(body=body) if not node.orelse:
            return all(_shows(statement, procedures) for statement in body)
        case ast.Expr(value):
            return _shows(value, procedures)
    return is_print_or_assert(node) or callee(node) in procedures


def _store_set_by(statement: ast.AST) -> ast.expr | None:
    """Return what a statement assigns to or appends to, or sets an item of."""
    match statement:
        case ast.Assign([target]) | ast.AugAssign(target) | ast.AnnAssign(target):
            return target.value if isinstance(target, ast.Subscript) else target
        case ast.Expr(ast.Call(ast.Attribute(owner, "append"))):
            return owner
    return None


def _name_of(node: ast.AST | None) -> str:
    """Return "total" for that variable, ".total" for that attribute, or '' for any other node."""
    match node:
        case ast.Name(name):
            return name
        case ast.Attribute(_, name):
            return f".{name}"
    return ""
