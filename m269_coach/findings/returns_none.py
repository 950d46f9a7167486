"""Why a function gives None, where its text shows that."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress

from m269_coach.findings.evidence import OwnCode, as_code
from m269_coach.findings.stubs import functions_in
from m269_util import NO_RETURN, PRINTED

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
                does = f"`{as_code(value)}` changes `{as_code(owner)}` in place"
            case ast.Call(func=ast.Name(id="print")):
                does = "`print` shows its values"
            case _:
                continue
        return f"{does} and gives None, which you then return.", value.lineno
    return None


def needless_notes(code: Sequence[OwnCode], call: str, *, is_explained: bool) -> list[str]:
    """Return the notes on a None that `is_explained` by a finding, or that the code rules out."""
    if is_explained:
        return [NO_RETURN, PRINTED]
    return [] if may_lack_a_return(code, call) else [NO_RETURN]


def may_lack_a_return(code: Sequence[OwnCode], call: str) -> bool:
    r"""Tell whether the None that a `call` gives may come from a function that ends with no value.

    That is the last one that it names, or another whose result is passed on from there.

    >>> may_lack_a_return([OwnCode("f", "def f(x):\n    if x: return 1")], "f(0)")
    True
    >>> may_lack_a_return([OwnCode("f", "def f(x):\n    return x.get(1)")], "f({})")
    False
    """
    functions = {each.name: each for owner in code for each in functions_in(owner.tree)}
    names = [name for name in re.findall(r"\w+", call) if name in functions][-1:]
    for name in names:
        returned = _returned_values(functions[name])
        if any(as_code(each) == "None" for each in returned):
            return False  # that is the likelier source
        if _can_end_without_a_value(functions[name]):
            return True
        passed_on = [each.func for each in returned if isinstance(each, ast.Call)]
        called = (as_code(each).rpartition(".")[2] for each in passed_on)
        names += [each for each in called if each in functions and each not in names]
    return False


def _can_end_without_a_value(function: ast.FunctionDef) -> bool:
    """Tell whether a function has a bare `return`, or can run off its end."""
    is_bare = any(isinstance(node, ast.Return) and not node.value for node in ast.walk(function))
    with suppress(RecursionError):  # each `elif` is one level deeper
        return is_bare or _can_finish(function.body)
    return False


def _can_finish(block: list[ast.stmt]) -> bool:
    """Tell whether some way through a block may get past its end."""
    for statement in block:
        match statement:
            case ast.Return() | ast.Raise():
                return False
            case ast.If(_, body, orelse) if not (_can_finish(body) or _can_finish(orelse)):
                return False
            case ast.With(_, body) if not _can_finish(body):
                return False
            case ast.Try(body, handlers, orelse):
                if not any(map(_can_finish, [body + orelse, *(each.body for each in handlers)])):
                    return False
            case ast.While(ast.Constant(True)):
                if not any(isinstance(node, ast.Break) for node in ast.walk(statement)):
                    return False
    return True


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
    last_values = {as_code(node.targets[0]): node.value for node in assignments}
    return [*returned, *(value for name, value in last_values.items() if name in names)]
