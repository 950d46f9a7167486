"""Telling a function or class that isn't written yet."""

import ast


def functions_in(node: ast.AST | None) -> list[ast.FunctionDef]:
    """Return a function, or the methods of a class."""
    parts = node.body if isinstance(node, ast.ClassDef) else [node]
    return [each for each in parts if isinstance(each, ast.FunctionDef)]


def is_stub(node: ast.AST | None) -> bool:
    """Tell whether a function, or each method of a class, only passes or says that it's a stub."""
    lines = [line for each in functions_in(node) for line in each.body]
    return bool(lines) and all(is_stubs_raise(each) or is_idle(each) for each in lines)


def is_stubs_raise(node: ast.AST) -> bool:
    """Tell whether this is `raise NotImplementedError`."""
    error = node.exc if isinstance(node, ast.Raise) else None
    return getattr(getattr(error, "func", error), "id", "") == "NotImplementedError"


def ends_as_stub(function: ast.FunctionDef) -> bool:
    """Tell whether its last statement waits to be replaced."""
    return is_stubs_raise(function.body[-1]) or is_idle(function.body[-1])


def is_idle(node: ast.stmt) -> bool:
    """Tell whether this is `pass`, a docstring or `...`."""
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_text or isinstance(node, ast.Pass)
