"""Lines that can't do what they seem to, whatever the input.

Each sentence is true of the text alone. It may not be why a case fails, so it is an aside
unless a change at its line helps, and isn't said at all if a fix leaves its line alone.
"""

import ast
import builtins
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from m269_coach.findings.evidence import OwnCode, as_code, variables_in
from m269_coach.findings.finding import Finding, Kind
from m269_coach.findings.stubs import functions_in

PURE_FUNCTIONS = {"sorted", "reversed", "round", "abs"}
STRING_METHODS = {"lower", "upper", "strip", "lstrip", "rstrip", "title", "capitalize", "replace"}
COLLECTIONS = (ast.List, ast.Dict, ast.Set, ast.ListComp)
LONGEST_QUOTE = 60


class Pitfall(NamedTuple):
    """A line, what to say after its number, and the same for a lecturer."""

    line: int
    text: str
    topic: str


def findings(code: Sequence[OwnCode]) -> Iterator[Finding]:
    r"""Yield the first pitfall in the student's definitions, if there is one.

    >>> [each.text for each in findings([OwnCode("f", "def f(n):\n    n == 1\n    return n")])]
    ['Line 2 works out `n == 1`, and then does nothing with the result.']
    """
    functions = {each.name for each in code if isinstance(each.tree, ast.FunctionDef)}
    for owner in code:
        if pitfall := min(_pitfalls_in(owner.tree, functions), default=None):
            line, text, topic = pitfall
            yield owner.finding(Kind.PITFALL, f"Line {line} {text}", topic, line)
            return


def _pitfalls_in(tree: ast.AST, functions: set[str]) -> Iterator[Pitfall]:
    """Yield each pitfall in a definition. `functions` are the names of the student's own."""
    nodes, methods = [*ast.walk(tree)], {each.name for each in functions_in(tree)}
    variables = variables_in(nodes)
    tried = {each for node in nodes if isinstance(node, ast.Try) for each in node.body}
    plain = {each.name for each in functions_in(tree) if not each.decorator_list}
    for node in nodes:
        match node:
            case ast.Expr(value) if node not in tried:  # there, it may be meant to raise an error
                yield from _dropped_result(value, methods | functions)
            case ast.Return(ast.Call(ast.Name(name)) | ast.Name(name)) if _is_an_error(name):
                text = f"has `return` before `{name}`, which doesn't raise it."
                yield Pitfall(node.lineno, text, "an error is returned, and not raised")
            case ast.For() | ast.While():
                yield from _single_pass(node)
            case ast.BoolOp(ast.Or(), [ast.Compare(), ast.Constant(bare) as value, *_]) if bare:
                text = f"has {_quoted(value)} by itself after `or`, which always counts as true."
                yield Pitfall(value.lineno, text, "a bare value follows `or`")
            case ast.BoolOp():
                yield from _settled_test(node)
            case ast.Attribute(ast.Name("self"), name, ast.Store()) if name in plain:
                text = f"stores a value as `self.{name}`, which hides the method of that name."
                yield Pitfall(node.lineno, text, "an attribute hides a method")
            case ast.Assign([first, second, *_], value) if isinstance(value, COLLECTIONS):
                both = f"{_quoted(first)} and {_quoted(second)}"
                text = f"makes just one collection, which {both} share."
                yield Pitfall(node.lineno, text, "two names share one collection")
            case ast.Compare(_, [ast.Eq() | ast.NotEq()], [ast.Attribute(_, "nan" | "NaN")]):
                text = "compares a value with NaN, which never equals anything, not even a NaN."
                yield Pitfall(node.lineno, text, "a value is compared with NaN")
            case ast.Call() | ast.BinOp():
                yield from _shared_item(node)
        if isinstance(node, ast.If | ast.While | ast.IfExp):
            yield from _uncalled_test(node.test, functions - variables, plain)


def _is_an_error(name: str) -> bool:
    """Tell whether a name is that of a built-in kind of error."""
    return name.endswith("Error") and hasattr(builtins, name)


def _quoted(node: ast.AST) -> str:
    """Return an expression to quote, or words for one that is too long."""
    text = as_code(node)
    return f"`{text}`" if len(text) <= LONGEST_QUOTE else "a value"


def _dropped_result(value: ast.expr, own_names: set[str]) -> Iterator[Pitfall]:
    """Yield a statement that is only an expression, if it changes nothing."""
    match value:
        case ast.Attribute(_, name):
            text = f"names `{name}`, but has no brackets to call it."
            yield Pitfall(value.lineno, text, "a method isn't called")
            return
        case ast.Call(ast.Name(name)) if name in PURE_FUNCTIONS - own_names:
            pass
        case ast.Call(ast.Attribute(_, name), _, []) if name in STRING_METHODS - own_names:
            pass
        case ast.Compare() | ast.BinOp():
            pass
        case _:
            return
    text = f"works out {_quoted(value)}, and then does nothing with the result."
    yield Pitfall(value.lineno, text, "a result is worked out and dropped")


def _single_pass(loop: ast.For | ast.While) -> Iterator[Pitfall]:
    """Yield the last `return` of a loop whose body always ends in one."""
    if any(isinstance(node, ast.Continue) for node in ast.walk(loop)):
        return
    if last := _final_return(loop.body):
        text = (
            f"returns from inside the loop of line {loop.lineno}, which never gets a second pass."
        )
        yield Pitfall(last.lineno, text, "it returns inside a loop, on the first pass")


def _final_return(block: list[ast.stmt]) -> ast.Return | None:
    """Return the last `return` of a block, if every way through it ends in one."""
    while block and isinstance(last := block[-1], ast.If) and _final_return(last.body):
        block = last.orelse  # no recursion here, as a long chain of `elif` would be too deep
    return block[-1] if block and isinstance(block[-1], ast.Return) else None


def _settled_test(test: ast.BoolOp) -> Iterator[Pitfall]:
    """Yield a condition such as `x != 1 or x != 2`, whose value doesn't depend on `x`."""
    is_or = isinstance(test.op, ast.Or)
    compared = defaultdict[str, set[object]](set)
    for part in test.values:
        match part:
            case ast.Compare(ast.Name(name), [operator], [ast.Constant(value)]):
                if isinstance(operator, ast.NotEq if is_or else ast.Eq):
                    compared[name].add(value)
    for name in (name for name, values in compared.items() if len(values) > 1):
        how = "always" if is_or else "never"
        text = f"has a condition that is {how} true, as `{name}` can't equal two different values."
        yield Pitfall(test.lineno, text, f"a condition is {how} true")


def _shared_item(node: ast.Call | ast.BinOp) -> Iterator[Pitfall]:
    """Yield `[[]] * n` or `dict.fromkeys(keys, [])`."""
    match node:
        case ast.BinOp(ast.List([item]), ast.Mult()) | ast.Call(
            ast.Attribute(_, "fromkeys"), [_, item]
        ):
            if isinstance(item.left if isinstance(item, ast.BinOp) else item, COLLECTIONS):
                text = (
                    f"repeats one {_quoted(item)}, so the entries that it makes are all one object."
                )
                yield Pitfall(node.lineno, text, "all entries share one collection")


def _uncalled_test(test: ast.expr, functions: set[str], methods: set[str]) -> Iterator[Pitfall]:
    """Yield a condition that is a function or a method itself, and not a call of it."""
    match test:
        case ast.UnaryOp(ast.Not(), operand):
            yield from _uncalled_test(operand, functions, methods)
            return
        case ast.Name(name) if name in functions:
            pass
        case ast.Attribute(_, name) if name in methods or (name[:2] == "is" and hasattr("", name)):
            pass
        case _:
            return
    text = f"tests `{name}` itself, as it has no brackets to call it."
    yield Pitfall(test.lineno, text, "a function isn't called")
