"""Telling a function or class that isn't written yet."""

import ast

from m269_util import is_placeholder


def functions_in(node: ast.AST | None) -> list[ast.FunctionDef]:
    """Return the methods if the node is a class, the node if it is a function, or else nothing."""
    members = node.body if isinstance(node, ast.ClassDef) else [node]
    return [member for member in members if isinstance(member, ast.FunctionDef)]


def is_stub(node: ast.AST | None) -> bool:
    """Tell whether a function, or every method of a class, holds nothing but placeholders."""
    body = [statement for function in functions_in(node) for statement in function.body]
    return bool(body) and all(map(is_placeholder, body))


def ends_as_stub(function: ast.FunctionDef) -> bool:
    """Tell whether a function's last statement is a placeholder, such as `pass`."""
    return is_placeholder(function.body[-1])


def is_idle(node: ast.stmt) -> bool:
    """Tell whether a statement is `pass`, a docstring or `...`."""
    return is_placeholder(node) and not isinstance(node, ast.Raise)
