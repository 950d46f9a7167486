"""Compiling code again, so that it does the same but reports each step to a meter."""

import __future__

import ast
import linecache
import warnings
from collections import defaultdict
from contextlib import suppress
from types import CodeType
from typing import Any, NamedTuple

from m269_coach.copying import codes_in

METER = "<the meter>"  # a constant that is replaced once compiled, so that it needs no name
FUTURE = __future__.annotations.compiler_flag
COSTLY = (ast.Add, ast.Mult, ast.Sub, ast.BitOr, ast.BitAnd, ast.BitXor)
Key = tuple[str, int, tuple[str, ...]]


class Site(NamedTuple):
    """A place in the code."""

    file: str
    line: int
    definition: str  # the function or class, at the top level, that holds it
    function: str  # the innermost
    text: str  # the expression there, unless it is a loop or the start of a function
    aside: str  # "print" or "assert", if it is part of one

    @property
    def code(self) -> str:
        """The whole line."""
        return linecache.getline(self.file, self.line).strip()[:200]


def key(code: CodeType) -> Key:
    """Return what a function's code shares with its rewritten form."""
    return code.co_name, code.co_firstlineno, code.co_freevars


def rewritten(file: str, flags: int, sites: list[Site], meter: object) -> dict[Key, CodeType]:
    """Return the new code of each function in a file or cell. Its `sites` are added."""
    found = defaultdict[Key, list[CodeType]](list)
    with suppress(SyntaxError, ValueError, RecursionError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for node in ast.parse("".join(linecache.getlines(file))).body:
            with suppress(SyntaxError, RecursionError):  # the cell's other statements may have run
                tree = ast.Module([Rewriter(file, sites).visit(node)], [])
                _, *inside = codes_in(_compile(tree, file, "exec", flags & FUTURE, meter))
                for code in inside:
                    found[key(code)].append(code)
    return {each: codes[0] for each, codes in found.items() if len(codes) == 1}


def script(code: str, sites: list[Site], meter: object) -> tuple[CodeType, CodeType]:
    """Return a case's statements before its last line, and that expression, both rewritten."""
    *before, last = Rewriter("", sites).visit(ast.parse(code)).body
    first = _compile(ast.Module(before, []), "<case>", "exec", 0, meter)
    return first, _compile(ast.Expression(last.value), "<case>", "eval", 0, meter)


def _compile(tree: Any, file: str, mode: str, flags: int, meter: object) -> CodeType:
    def bound(value: Any) -> Any:
        if isinstance(value, CodeType):
            return value.replace(co_consts=tuple(map(bound, value.co_consts)))
        return meter if isinstance(value, str) and value == METER else value

    flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    code: CodeType = bound(compile(ast.fix_missing_locations(tree), file, mode, flags, True))
    return code


def _is_number(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and not isinstance(node.value, str | bytes)


def _may_be_long(left: ast.expr, op: ast.cmpop, right: ast.expr) -> bool:
    """Tell whether a comparison could go through the input. One with a literal can't."""
    if isinstance(op, ast.In | ast.NotIn):
        return not isinstance(right, ast.Constant | ast.List | ast.Tuple | ast.Set)
    return not (_is_number(left) or _is_number(right))


class Rewriter(ast.NodeTransformer):
    """Puts a call of one of the meter's methods at each step that may cost something."""

    def __init__(self, file: str, sites: list[Site]) -> None:
        self.file, self.sites = file, sites
        self.around: list[ast.AST] = []

    def visit(self, node: ast.AST) -> Any:
        """Return the node, rewritten from its leaves up."""
        if isinstance(node, ast.pattern | ast.arg):
            return node
        is_named = isinstance(node, ast.Call | ast.BinOp | ast.Compare | ast.Subscript)
        is_named |= isinstance(node, ast.Starred | ast.Assign | ast.AugAssign)
        text = ast.unparse(node)[:80] if is_named else ""
        target = ast.unparse(node.target) if isinstance(node, ast.AugAssign) else ""
        self.around.append(node)
        self.generic_visit(node)
        self.around.pop()
        if self._aside(node) == "print" and not isinstance(node, ast.Call):
            return node  # debugging costs nothing
        return self._statement(node, text, target) or self._expression(node, text) or node

    def _aside(self, node: ast.AST) -> str:
        path = [*self.around, node]
        if any(getattr(getattr(each, "func", None), "id", "") == "print" for each in path):
            return "print"
        return "assert" * any(isinstance(each, ast.Assert) for each in path)

    def _report(self, method: str, node: Any, text: str, *args: ast.expr) -> ast.expr:
        path = [*self.around, node]
        names = [n.name for n in path if isinstance(n, ast.FunctionDef | ast.ClassDef)] or [""]
        line = node.lineno
        self.sites.append(Site(self.file, line, names[0], names[-1], text, self._aside(node)))
        called = ast.Attribute(ast.Constant(METER), method, ast.Load())
        call = ast.Call(called, [ast.Constant(len(self.sites) - 1), *args], [])
        return ast.copy_location(call, node)

    def _statement(self, node: ast.AST, text: str, target: str) -> ast.AST | None:
        match node:
            case ast.FunctionDef() | ast.For() | ast.While():
                method = "enter" if isinstance(node, ast.FunctionDef) else "tick"
                node.body.insert(
                    0, ast.copy_location(ast.Expr(self._report(method, node, "")), node)
                )
            case ast.comprehension():
                node.ifs.insert(0, self._report("tick", node.target, ""))
            case ast.Assign([ast.Tuple(parts) | ast.List(parts)]) if any(
                isinstance(each, ast.Starred) for each in parts
            ):
                node.value = self._report("each", node, text, node.value)
            case ast.Assign([ast.Name(name)], ast.Call(args=[_, _, ast.Name(left), _]) as call) if (
                name == left and text.startswith(f"{name} = {name} + ")
            ):  # CPython extends a string in place
                vars(call.func)["attr"] = "append"
            case ast.AugAssign() if isinstance(node.op, COSTLY):
                old = ast.parse("None" if "(" in target else target, mode="eval").body
                for each in ast.walk(old):
                    ast.copy_location(each, node)
                how = ast.Constant(type(node.op).__name__ + "Name" * target.isidentifier())
                node.value = self._report("update", node, text, how, old, node.value)
            case ast.Match() if any(
                isinstance(each, ast.MatchStar) and each.name for each in ast.walk(node)
            ):
                node.subject = self._report("copy", node, "match", node.subject)
            case _:
                return None
        return node

    def _expression(self, node: ast.AST, text: str) -> ast.AST | None:
        match node:
            case ast.Lambda():
                node.body = ast.BoolOp(ast.And(), [self._report("enter", node, ""), node.body])
            case ast.Call():
                self._call(node, text)
            case ast.BinOp(left, op, right) if isinstance(op, COSTLY):
                if isinstance(op, ast.Mult) or not (_is_number(left) or _is_number(right)):
                    how = ast.Constant(type(op).__name__)
                    return self._report("combine", node, text, how, left, right)
            case ast.Compare(left, [op], [right]) if not isinstance(op, ast.Is | ast.IsNot):
                if _may_be_long(left, op, right):
                    how = ast.Constant(type(op).__name__)
                    return self._report("compare", node, text, how, left, right)
            case ast.Subscript(owner, index, context):
                moves = ast.Constant(isinstance(index, ast.Slice) or isinstance(context, ast.Del))
                node.value = self._report("indexing", node, text, owner, moves)
            case ast.Starred(value, ast.Load()):
                node.value = self._report("each", node, text, value)
            case ast.Dict(keys, values):
                for at in (at for at, each in enumerate(keys) if each is None):
                    values[at] = self._report("copy", node, "{**...}", values[at])
        return None

    def _call(self, node: ast.Call, text: str) -> None:
        def passed(value: ast.expr) -> ast.expr:
            could_be_function = isinstance(value, ast.Name | ast.Attribute | ast.Call)
            return self._report("passing", node, text, value) if could_be_function else value

        if getattr(node.func, "id", "") not in ("isinstance", "issubclass", "print"):
            node.args = [*map(passed, node.args)]
            for each in node.keywords:
                each.value = passed(each.value)
        if getattr(node.func, "id", "") not in ("super", "print"):
            node.func = self._report("calling", node, text, node.func)
