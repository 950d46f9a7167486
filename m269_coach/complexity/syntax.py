"""Small questions about a syntax tree: what a node calls, and whether it prints or asserts."""

import ast
from collections.abc import Iterator
from typing import TypeVar

Node = TypeVar("Node", bound=ast.AST)
LOOPS = (ast.For, ast.While)
ASSIGNMENTS = (ast.Assign, ast.AugAssign, ast.AnnAssign)


def nodes_of(kind: type[Node], tree: ast.AST) -> list[Node]:
    """Return the nodes of one kind in a tree."""
    return [node for node in ast.walk(tree) if isinstance(node, kind)]


def bare_callee(node: ast.AST) -> str:
    """Return `f` for a call `f(...)`, and '' for any other node."""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        return node.func.id
    return ""


def callee(node: ast.AST) -> str:
    """Return `f` for a call `f(...)` or `owner.f(...)`, and '' for any other node.

    To tell them from a file's `write`, those of `sys` are "stdout.write" and "stderr.write".
    """
    match node:
        case ast.Call(ast.Attribute(ast.Attribute(_, "stdout" | "stderr" as stream), "write")):
            return f"{stream}.write"
        case ast.Call(ast.Attribute(_, name)):
            return name
    return bare_callee(node)


def is_print_or_assert(node: ast.AST) -> bool:
    """Tell whether a node is a `print` call, an `assert`, or a `raise AssertionError`."""
    match node:
        case ast.Raise(ast.Name("AssertionError") | ast.Call(ast.Name("AssertionError"))):
            return True
    return isinstance(node, ast.Assert) or bare_callee(node) == "print"


def prints_on_screen(node: ast.AST) -> bool:
    """Tell whether a node is a `print` call, other than one to `stderr`, which is like logging."""
    if not (isinstance(node, ast.Call) and bare_callee(node) == "print"):
        return False
    files = [ast.unparse(keyword.value) for keyword in node.keywords if keyword.arg == "file"]
    return not any(file.endswith("stderr") for file in files)


def outside_prints(tree: ast.AST) -> Iterator[ast.AST]:
    """Yield a tree's nodes, but for its prints and asserts and all that is in them."""
    if not is_print_or_assert(tree):
        yield tree
        for child in ast.iter_child_nodes(tree):
            yield from outside_prints(child)


def stored_in(tree: ast.AST) -> list[ast.Name]:
    """Return the places where some code gives a variable a value. A comprehension's are its own."""
    loops = nodes_of(ast.comprehension, tree)
    private = {name for loop in loops for name in nodes_of(ast.Name, loop.target)}
    names = nodes_of(ast.Name, tree)
    return [name for name in names if isinstance(name.ctx, ast.Store) and name not in private]


def parameters_in(tree: ast.AST) -> set[str]:
    """Return the parameters of the functions in some code."""
    return {node.arg for node in nodes_of(ast.arg, tree)}


def body_of(function: ast.FunctionDef) -> list[ast.stmt]:
    """Return a function's statements, but for its docstring."""
    return function.body[1:] if ast.get_docstring(function) else function.body
