"""Why a function gives None, where its text shows that."""

import ast
import re

IN_PLACE = {"sort", "reverse", "append", "extend", "insert", "remove", "update", "add", "clear"}


def why_none(definition: ast.AST, case: str = "") -> str:
    """Return a sentence if the function returns the result of a call that has none.

    Of a class, it is the method in which the `case` ends.
    """
    if isinstance(definition, ast.ClassDef):
        final = re.findall(r"\.(\w+)\([^.]*$", case)
        methods = [each for each in definition.body if [getattr(each, "name", "")] == final]
        return why_none(methods[-1]) if methods else ""
    nodes = [*ast.walk(definition)]
    returned = [each.value for each in nodes if isinstance(each, ast.Return) and each.value]
    names = {each.id for each in returned if isinstance(each, ast.Name)}
    stored = [each for each in nodes if isinstance(each, ast.Assign)]
    last = {ast.unparse(s.targets[0]): s.value for s in sorted(stored, key=lambda s: s.lineno)}
    for call in [*returned, *(value for name, value in last.items() if name in names)]:
        called = call.func if isinstance(call, ast.Call) else None
        if isinstance(called, ast.Attribute) and called.attr in IN_PLACE:
            text, owner = ast.unparse(call), ast.unparse(called.value)
            return f"`{text}` changes `{owner}` in place and gives None, which you then return."
        if isinstance(called, ast.Name) and called.id == "print":
            return "`print` shows its values and gives None, which you then return."
    return ""
