"""Why a function gives None, where its text shows that."""

import ast
import re

IN_PLACE = {"sort", "reverse", "append", "extend", "insert", "remove", "update", "add", "clear"}


def why_none(definition: ast.AST, case: str = "") -> tuple[str, int] | None:
    """Return a sentence and a line if a function returns the result of a call that has none.

    For a class, the function is the last method that the code of the `case` calls.

    >>> why_none(ast.parse("def f(items): return items.sort()"))
    ('`items.sort()` changes `items` in place and gives None, which you then return.', 1)
    """
    if isinstance(definition, ast.ClassDef):
        method_called = _last_method_called(definition, case)
        return why_none(method_called) if method_called else None
    for value in _returned_values(definition):
        match value:
            case ast.Call(func=ast.Attribute(value=owner, attr=method)) if method in IN_PLACE:
                does = f"`{ast.unparse(value)}` changes `{ast.unparse(owner)}` in place"
            case ast.Call(func=ast.Name(id="print")):
                does = "`print` shows its values"
            case _:
                continue
        return f"{does} and gives None, which you then return.", value.lineno
    return None


def _last_method_called(definition: ast.ClassDef, case: str) -> ast.stmt | None:
    """Return the method of a class that a case's code ends by calling, if there is one."""
    if last_call := re.search(r"\.(\w+)\([^.]*$", case):
        for member in reversed(definition.body):
            if getattr(member, "name", "") == last_call[1]:
                return member
    return None


def _returned_values(function: ast.AST) -> list[ast.expr]:
    """Return what each `return` gives, and then the last value assigned to each returned name."""
    nodes = list(ast.walk(function))
    returned = [node.value for node in nodes if isinstance(node, ast.Return) and node.value]
    names = {value.id for value in returned if isinstance(value, ast.Name)}
    assignments = [node for node in nodes if isinstance(node, ast.Assign)]
    assignments.sort(key=lambda node: node.lineno)
    last_values = {ast.unparse(node.targets[0]): node.value for node in assignments}
    return [*returned, *(value for name, value in last_values.items() if name in names)]
