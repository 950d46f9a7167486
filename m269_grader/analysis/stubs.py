"""Telling a function or class that isn't written yet."""

import ast


def functions_in(node: ast.AST | None) -> list[ast.FunctionDef]:
    """Return the methods if the node is a class, the node if it is a function, or else nothing."""
    members = node.body if isinstance(node, ast.ClassDef) else [node]
    return [member for member in members if isinstance(member, ast.FunctionDef)]


def is_stub(node: ast.AST | None) -> bool:
    """Tell whether a function, or every method of a class, holds nothing but placeholders."""
    body = [statement for function in functions_in(node) for statement in function.body]
    return bool(body) and all(map(_is_placeholder, body))


def ends_as_stub(function: ast.FunctionDef) -> bool:
    """Tell whether a function's last statement is a placeholder, such as `pass`."""
    return _is_placeholder(function.body[-1])


def _is_placeholder(statement: ast.stmt) -> bool:
    """Tell whether a statement does nothing, or only raises NotImplementedError."""
    return is_stubs_raise(statement) or is_idle(statement)


def is_stubs_raise(node: ast.AST) -> bool:
    """Tell whether a node is `raise NotImplementedError`, with or without brackets."""
    match node:
        case ast.Raise(ast.Name(error) | ast.Call(ast.Name(error))):
            return error == "NotImplementedError"
    return False


def is_idle(node: ast.stmt) -> bool:
    """Tell whether a statement is `pass`, a docstring or `...`."""
    is_literal = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_literal or isinstance(node, ast.Pass)
