"""Compiling code again, so that it does the same but reports each step to a meter.

For example, `items[1:] + rest` becomes, with a number for each site:

    meter.apply_operator(2, "Add", meter.indexing(1, items, True)[1:], rest)
"""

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
LAZY_ANNOTATIONS = __future__.annotations.compiler_flag
COSTLY = (ast.Add, ast.Mult, ast.Sub, ast.BitOr, ast.BitAnd, ast.BitXor)  # on containers
QUOTED = (ast.Call, ast.BinOp, ast.Compare, ast.Subscript, ast.Starred, ast.Assign, ast.AugAssign)
LONGEST_TEXT, LONGEST_LINE = 80, 200  # characters that a message may quote
Key = tuple[str, int, tuple[str, ...]]


class Site(NamedTuple):
    """A place in the code at which steps may be taken.

    >>> sites = []
    >>> _ = script("items[1:]", sites, meter=None)
    >>> sites
    [Site(file='', line=1, definition='', function='', text='items[1:]', aside='')]
    """

    file: str  # or '' in a case
    line: int
    definition: str  # the function or class, at the top level, that holds it
    function: str  # the innermost
    text: str  # the expression there, unless it is a loop or the start of a function
    aside: str  # "print" or "assert", if it is part of one

    @property
    def code(self) -> str:
        """The text of the whole line that the site is on."""
        return linecache.getline(self.file, self.line).strip()[:LONGEST_LINE]


def key(code: CodeType) -> Key:
    """Return the name, line and free variables by which a function's rewritten code is found."""
    return code.co_name, code.co_firstlineno, code.co_freevars


def rewritten(file: str, *, flags: int, sites: list[Site], meter: object) -> dict[Key, CodeType]:
    """Return the new code of each function in a file or cell, and add their sites to `sites`.

    Functions that share a key, such as two lambdas on one line, are left out.
    """
    by_key = defaultdict[Key, list[CodeType]](list)
    with suppress(SyntaxError, ValueError, RecursionError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for statement in ast.parse("".join(linecache.getlines(file))).body:
            with suppress(SyntaxError, RecursionError):  # the cell's other statements may have run
                tree = ast.Module([Rewriter(file, sites).visit(statement)], [])
                module = _compile(tree, meter, file=file, flags=flags & LAZY_ANNOTATIONS)
                _, *functions = codes_in(module)
                for code in functions:
                    by_key[key(code)].append(code)
    return {shared_key: codes[0] for shared_key, codes in by_key.items() if len(codes) == 1}


def script(code: str, sites: list[Site], meter: object) -> tuple[CodeType, CodeType]:
    """Compile a test case's code so that it reports its steps to `meter` as it runs.

    Return the statements before its last line, to `exec`, and that expression, to `eval`.
    """
    *before, last = Rewriter("", sites).visit(ast.parse(code)).body
    return _compile(ast.Module(before, []), meter), _compile(ast.Expression(last.value), meter)


def _compile(
    tree: ast.Module | ast.Expression, meter: object, *, file: str = "<case>", flags: int = 0
) -> CodeType:
    """Compile a rewritten tree into code that reports to this meter."""
    mode = "eval" if isinstance(tree, ast.Expression) else "exec"
    flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    code = compile(ast.fix_missing_locations(tree), file, mode, flags=flags, dont_inherit=True)
    return _with_meter(code, meter)


def _with_meter(code: CodeType, meter: object) -> CodeType:
    """Return compiled code with the meter in place of each constant METER, however deep."""
    constants: list[object] = []
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            constants.append(_with_meter(constant, meter))
        elif isinstance(constant, str) and constant == METER:
            constants.append(meter)
        else:
            constants.append(constant)
    return code.replace(co_consts=tuple(constants))


class Rewriter(ast.NodeTransformer):
    """Puts a call of one of the meter's methods at each step that may cost something."""

    def __init__(self, file: str, sites: list[Site]) -> None:
        """Prepare to rewrite code from this file, and to add each site that is found to `sites`."""
        self.file, self.sites = file, sites
        self.ancestors: list[ast.AST] = []  # of the node that is being visited, outermost first

    def visit(self, node: ast.AST) -> Any:
        """Return the node, rewritten from its leaves up."""
        if isinstance(node, ast.pattern | ast.arg):  # these can't hold a call
            return node
        # Take the texts while the children are still as the student wrote them.
        text = ast.unparse(node)[:LONGEST_TEXT] if isinstance(node, QUOTED) else ""
        target = ast.unparse(node.target) if isinstance(node, ast.AugAssign) else ""
        self.ancestors.append(node)
        self.generic_visit(node)
        self.ancestors.pop()
        if self._aside_around(node) == "print" and not isinstance(node, ast.Call):
            return node  # debugging costs nothing
        if isinstance(node, ast.expr):
            return self._rewrite_expression(node, text)
        self._rewrite_statement(node, text=text, target=target)
        return node

    def _aside_around(self, node: ast.AST) -> str:
        """Return "print" or "assert" if the node is part of one, and '' if it isn't.

        Such code is taken for debugging, so it is mostly let off the task's rules on what may be
        called.
        """
        path = [*self.ancestors, node]
        if any(_called_name(outer) == "print" for outer in path):
            return "print"
        if any(isinstance(outer, ast.Assert) for outer in path):
            return "assert"
        return ""

    def _report(self, method: str, node: Any, *args: ast.expr, text: str = "") -> ast.expr:
        """Return the tree of a call `meter.method(site, *args)`, by which a node reports its work.

        `site` is the index of a new record of where the node is, so that a message can name the
        student's line.
        """
        path = [*self.ancestors, node]
        names = [outer.name for outer in path if isinstance(outer, ast.FunctionDef | ast.ClassDef)]
        site = Site(
            file=self.file,
            line=node.lineno,
            definition=names[0] if names else "",
            function=names[-1] if names else "",
            text=text,
            aside=self._aside_around(node),
        )
        self.sites.append(site)
        function = ast.Attribute(ast.Constant(METER), method, ast.Load())
        call = ast.Call(function, args=[ast.Constant(len(self.sites) - 1), *args], keywords=[])
        return ast.copy_location(call, node)

    def _rewrite_statement(self, node: ast.AST, *, text: str, target: str) -> None:
        """Change a statement, or a comprehension's `for`, so that it reports its steps."""
        match node:
            case ast.FunctionDef() | ast.For() | ast.While():
                method = "enter_function" if isinstance(node, ast.FunctionDef) else "count_step"
                report = ast.Expr(self._report(method, node))
                node.body.insert(0, ast.copy_location(report, node))
            case ast.comprehension():
                node.ifs.insert(0, self._report("count_step", node.target))
            case ast.Assign():
                self._rewrite_assignment(node, text)
            case ast.AugAssign() if isinstance(node.op, COSTLY):
                self._rewrite_update(node, text=text, target=target)
            case ast.Match() if _has_starred_pattern(node):
                node.subject = self._report("count_copy", node, node.subject, text="match")

    def _rewrite_assignment(self, node: ast.Assign, text: str) -> None:
        """Change `first, *rest = items` to report its copy, and `x = x + y` to report an append."""
        match node.targets, node.value:
            case [ast.Tuple(elts=parts) | ast.List(elts=parts)], _:
                if any(isinstance(part, ast.Starred) for part in parts):
                    node.value = self._report("count_items", node, node.value, text=text)
            case [ast.Name(id=name)], ast.Call(
                func=ast.Attribute(attr="apply_operator") as method, args=[_, _, ast.Name(), _]
            ) if text.startswith(f"{name} = {name} + "):
                method.attr = "apply_append"

    def _rewrite_update(self, node: ast.AugAssign, *, text: str, target: str) -> None:
        """Change `target += value` so that it reports the target's old value and the new one."""
        # The target is read a second time for that, which isn't safe if it has a call in it.
        old = ast.parse("None" if "(" in target else target, mode="eval").body
        for part in ast.walk(old):
            ast.copy_location(part, node)
        is_variable = ast.Constant(target.isidentifier())
        node.value = self._report(
            "count_update", node, _name_of(node.op), is_variable, old, node.value, text=text
        )

    def _rewrite_expression(self, node: ast.expr, text: str) -> ast.expr:
        """Return an expression that gives the same value, and reports its steps."""
        match node:
            case ast.BinOp(left, op, right) if _may_make_container(left, op, right):
                return self._report("apply_operator", node, _name_of(op), left, right, text=text)
            case ast.Compare(left, [op], [right]) if _may_go_through_input(left, op, right):
                method = (
                    "apply_search" if isinstance(op, ast.In | ast.NotIn) else "apply_comparison"
                )
                return self._report(method, node, _name_of(op), left, right, text=text)
            case ast.Lambda():
                node.body = ast.BoolOp(ast.And(), [self._report("enter_function", node), node.body])
            case ast.Call():
                self._rewrite_call(node, text)
            case ast.Subscript(owner, index, context):
                moves = ast.Constant(isinstance(index, ast.Slice) or isinstance(context, ast.Del))
                node.value = self._report("indexing", node, owner, moves, text=text)
            case ast.Starred(value, ast.Load()):
                node.value = self._report("count_items", node, value, text=text)
            case ast.Dict(keys, values):
                for position, dict_key in enumerate(keys):
                    if dict_key is None:
                        copied = values[position]
                        values[position] = self._report("count_copy", node, copied, text="{**...}")
        return node

    def _rewrite_call(self, node: ast.Call, text: str) -> None:
        """Change a call so that the meter sees its function, and any function that it is given."""

        def reported(argument: ast.expr) -> ast.expr:
            """Return the argument, passed through the meter if it could be a function."""
            if isinstance(argument, ast.Name | ast.Attribute | ast.Call):
                return self._report("passing", node, argument, text=text)
            return argument

        name = _called_name(node)
        if name not in ("isinstance", "issubclass", "print"):  # these don't call what they get
            node.args = [reported(argument) for argument in node.args]
            for keyword in node.keywords:
                keyword.value = reported(keyword.value)
        if name not in ("super", "print"):
            node.func = self._report("calling", node, node.func, text=text)


def _called_name(node: ast.AST) -> str:
    """Return `f` for a call `f(...)`, and '' for any other node."""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        return node.func.id
    return ""


def _name_of(operator: ast.operator | ast.cmpop) -> ast.Constant:
    """Return a constant that holds the name by which the meter knows an operator, such as 'Add'."""
    return ast.Constant(type(operator).__name__)


def _has_starred_pattern(node: ast.Match) -> bool:
    """Tell whether a `match` has a pattern such as `[first, *rest]`, which copies its subject."""
    return any(isinstance(part, ast.MatchStar) and part.name for part in ast.walk(node))


def _is_scalar(node: ast.AST) -> bool:
    """Tell whether a node is a constant with no items, such as a number or None."""
    return isinstance(node, ast.Constant) and not isinstance(node.value, str | bytes)


def _may_make_container(left: ast.expr, op: ast.operator, right: ast.expr) -> bool:
    """Tell whether an operation could build a container, as `a + b` could but `a + 1` can't."""
    if isinstance(op, ast.Mult):
        return True
    return isinstance(op, COSTLY) and not (_is_scalar(left) or _is_scalar(right))


def _may_go_through_input(left: ast.expr, op: ast.cmpop, right: ast.expr) -> bool:
    """Tell whether a comparison could take longer on a larger input, as `x in "abc"` can't."""
    if isinstance(op, ast.Is | ast.IsNot):
        return False
    if isinstance(op, ast.In | ast.NotIn):
        return not isinstance(right, ast.Constant | ast.List | ast.Tuple | ast.Set)
    return not (_is_scalar(left) or _is_scalar(right))
