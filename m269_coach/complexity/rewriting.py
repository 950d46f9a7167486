"""Compiling code again, so that it does the same but reports each step to a meter.

For example, `items[1:] + rest` becomes, with a number for each site:

    meter.apply_operator(2, "Add", meter.indexing(1, items, True)[1:], rest)

and `print(items)` becomes `print(items) if meter.runs_debugging(3) else None`. A statement that is
debugging is put under such an `if`.
"""

import __future__

import ast
import linecache
import warnings
from collections import defaultdict
from contextlib import suppress
from types import CodeType
from typing import Any, NamedTuple

from m269_coach.complexity.debugging import Aside, debugging_in
from m269_coach.complexity.effects import Effects
from m269_coach.complexity.suspects import words_commented_out
from m269_coach.complexity.syntax import bare_callee, is_print_or_assert
from m269_coach.copying import codes_in

METER = "<the meter>"  # a constant that is replaced once compiled, so that it needs no name
LAZY_ANNOTATIONS = __future__.annotations.compiler_flag
QUOTED = (
    *(ast.Call, ast.BinOp, ast.UnaryOp, ast.Compare, ast.Subscript, ast.Starred, ast.JoinedStr),
    *(ast.Assign, ast.AugAssign),
)
LONGEST_TEXT, LONGEST_LINE = 80, 200  # characters that a message may quote
WORKING_PRINT = Aside(is_for_printing=True, is_printing=True)
Key = tuple[str, int, tuple[str, ...]]


class Site(NamedTuple):
    """A place in the code at which steps may be taken.

    >>> sites = []
    >>> _ = script("items[1:]", sites, meter=None)
    >>> [(site.line, site.text) for site in sites]
    [(1, 'items[1:]')]
    """

    file: str  # or '' in a case
    line: int
    definition: str  # the function or class, at the top level, that holds it
    function: str  # the innermost
    text: str  # the expression there, or '' if its whole line is to be quoted, as for a loop
    is_debugging: bool = False  # it is part of a print or an assert
    aside: Aside | None = None  # if it is where an aside, or any print, starts

    @property
    def code(self) -> str:
        """The text of the whole line that the site is on."""
        return linecache.getline(self.file, self.line).strip()[:LONGEST_LINE]


def key(code: CodeType) -> Key:
    """Return the name, line and free variables by which a function's rewritten code is found."""
    return code.co_name, code.co_firstlineno, code.co_freevars


def statements_in(file: str) -> list[ast.stmt]:
    """Return the statements of a file or cell, or none if its source can't be had."""
    with suppress(SyntaxError, ValueError, RecursionError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse("".join(linecache.getlines(file))).body
    return []


def rewritten(
    file: str, *, flags: int, sites: list[Site], meter: object, effects: Effects
) -> dict[Key, CodeType]:
    """Return the new code of each function in a file or cell, and add their sites to `sites`.

    Functions that share a key, such as two lambdas on one line, are left out.
    """
    by_key, rewriter = defaultdict[Key, list[CodeType]](list), Rewriter(file, sites, effects)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for statement in statements_in(file):
            with suppress(SyntaxError, ValueError, RecursionError):  # the others may have run
                tree = ast.Module([rewriter.visit(statement)], [])
                module = _compile(tree, meter, file=file, flags=flags & LAZY_ANNOTATIONS)
                _, *functions = codes_in(module)
                for code in functions:
                    by_key[key(code)].append(code)
    return {shared_key: codes[0] for shared_key, codes in by_key.items() if len(codes) == 1}


def script(code: str, sites: list[Site], meter: object) -> tuple[CodeType, CodeType]:
    """Compile a test case's code so that it reports its steps to `meter` as it runs.

    Return the statements before its last line, to `exec`, and that expression, to `eval`.
    """
    *before, last = Rewriter("", sites, Effects()).visit(ast.parse(code)).body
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

    def __init__(self, file: str, sites: list[Site], effects: Effects) -> None:
        """Prepare to rewrite code from this file, and to add each site that is found to `sites`."""
        self.file, self.sites, self.effects = file, sites, effects
        self.commented_out = words_commented_out(linecache.getlines(file))
        self.ancestors: list[ast.AST] = []  # of the node that is being visited, outermost first
        self.debugging: dict[ast.AST, Aside] = {}  # what may be skipped

    def visit(self, node: ast.AST) -> Any:
        """Return the node, rewritten from its leaves up."""
        if isinstance(node, ast.pattern | ast.arg):  # these can't hold a call
            return node
        if self.file and not self.ancestors:  # a case's own prints and asserts aren't debugging
            self.debugging = debugging_in(node, self.effects, self.commented_out)
        # Take the texts while the children are still as the student wrote them.
        text = ast.unparse(node)[:LONGEST_TEXT] if isinstance(node, QUOTED) else ""
        target = ast.unparse(node.target) if isinstance(node, ast.AugAssign) else ""
        self.ancestors.append(node)
        try:
            self.generic_visit(node)
        finally:  # the next statement is rewritten even if this one is nested too deeply
            self.ancestors.pop()
        if self._makes_printed_text(node):
            return self._skippable(node, node)
        if isinstance(node, ast.expr):
            return self._skippable(node, self._rewrite_expression(node, text))
        self._rewrite_statement(node, text=text, target=target)
        return self._skippable(node, node)

    def _makes_printed_text(self, node: ast.AST) -> bool:
        """Tell whether a node only puts a print's text together. That is free, like writing it."""
        if not (self.file and _makes_text(node)):
            return False
        user = next((outer for outer in reversed(self.ancestors) if not _makes_text(outer)), node)
        return bare_callee(user) == "print"

    def _skippable(self, node: ast.AST, rewritten: Any) -> Any:
        """Return a node as it was `rewritten`. If it is an aside, the meter may then skip it."""
        if node not in self.debugging:
            return rewritten
        test = self._report("runs_debugging", node, aside=self.debugging[node])
        if isinstance(node, ast.expr):
            return ast.copy_location(ast.IfExp(test, rewritten, ast.Constant(None)), node)
        return ast.copy_location(ast.If(test, [rewritten], []), node)

    def _report(
        self, method: str, node: Any, *args: ast.expr, text: str = "", aside: Aside | None = None
    ) -> ast.expr:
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
            is_debugging=any(map(is_print_or_assert, path)),
            aside=aside,
        )
        self.sites.append(site)
        index = ast.Constant(len(self.sites) - 1)
        call = ast.copy_location(ast.Call(_meters(method), [index, *args], keywords=[]), node)
        # Python would put an error in this call on the last line of a node that has several.
        call.end_lineno, call.end_col_offset = call.lineno, call.col_offset
        return call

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
            case ast.AugAssign():
                self._rewrite_update(node, text=text, target=target)
            case ast.Match() if _has_starred_pattern(node):
                node.subject = self._report("count_copy", node, node.subject, text="match")

    def _rewrite_assignment(self, node: ast.Assign, text: str) -> None:
        """Change `first, *rest = items` so that it reports its copy."""
        match node.targets:
            case [ast.Tuple(elts=parts) | ast.List(elts=parts)]:
                if any(isinstance(part, ast.Starred) for part in parts):
                    node.value = self._report("count_items", node, node.value, text=text)

    def _rewrite_update(self, node: ast.AugAssign, *, text: str, target: str) -> None:
        """Change `target += value` so that it reports the target's old value and the new one."""
        # The target is read a second time for that, which isn't safe if it has a call in it.
        old = ast.parse("None" if "(" in target else target, mode="eval").body
        for part in ast.walk(old):
            ast.copy_location(part, node)
        is_variable = ast.Constant(target.isidentifier())
        report = self._report(
            "count_update", node, _name_of(node.op), is_variable, old, node.value, text=text
        )
        node.value = _unless_among("numbers", [old, node.value], node.value, report)

    def _rewrite_expression(self, node: ast.expr, text: str) -> ast.expr:
        """Return an expression that gives the same value, and reports its steps."""
        match node:
            case ast.BinOp(left, op, right):
                method = "apply_append" if self._is_append(node) else "apply_operator"
                report = self._report(method, node, _name_of(op), left, right, text=text)
                return _unless_among("numbers", [left, right], node, report)
            case ast.UnaryOp(op, operand) if not isinstance(op, ast.Not):
                report = self._report("count_array", node, operand, text=text)
                node.operand = _unless_among("numbers", [operand], operand, report)
            case ast.Compare():
                return self._rewrite_comparison(node, text)
            case ast.JoinedStr(parts):
                is_alone = ast.Constant(len(parts) == 1)
                for part in parts:
                    if isinstance(part, ast.FormattedValue):
                        part.value = self._report(
                            "count_text", node, part.value, is_alone, text=text
                        )
            case ast.Lambda():
                node.body = ast.BoolOp(ast.And(), [self._report("enter_function", node), node.body])
            case ast.Call():
                self._rewrite_call(node, text)
            case ast.Subscript(owner, index, context):
                moves = isinstance(index, ast.Slice) or isinstance(context, ast.Del)
                text = text if isinstance(context, ast.Load) else ""  # alone, it would be a read
                node.value = self._report("indexing", node, owner, ast.Constant(moves), text=text)
                if not moves:
                    node.value = _unless_among("indexed_freely", [owner], owner, node.value)
            case ast.YieldFrom(value):
                node.value = self._report("count_yields", node, value)
            case ast.Starred(value, ast.Load()):
                node.value = self._report("count_items", node, value, text=text)
            case ast.Dict(keys, values):
                for position, dict_key in enumerate(keys):
                    if dict_key is None:
                        copied = values[position]
                        values[position] = self._report("count_copy", node, copied)
        return node

    def _is_append(self, node: ast.BinOp) -> bool:
        """Tell whether an operation is the sum in `x = x + y`."""
        match self.ancestors[-1], node:
            case ast.Assign([ast.Name(target)]), ast.BinOp(ast.Name(name), ast.Add()):
                return name == target
        return False

    def _rewrite_comparison(self, node: ast.Compare, text: str) -> ast.expr:
        """Return a comparison that reports its steps. A chain becomes links joined by `and`."""
        left, links = node.left, list[ast.expr]()
        for op, right in zip(node.ops, node.comparators):
            is_search = _is_search(op, right)
            arguments = _name_of(op), left, right
            if len(node.ops) > 1:
                flag = ast.Constant(is_search)
                links.append(self._report("apply_link", node, *arguments, flag, text=text))
            elif is_search:
                return self._report("apply_search", node, *arguments, text=text)
            elif isinstance(op, ast.Is | ast.IsNot) or _is_among_constants(op, right):
                return node
            else:
                links.append(self._report("apply_comparison", node, *arguments, text=text))
            left = _meters("middle")  # so that the operand is evaluated only once
        report = ast.BoolOp(ast.And(), links) if len(links) > 1 else links[0]
        return _unless_among("numbers", [node.left, *node.comparators], node, report)

    def _rewrite_call(self, node: ast.Call, text: str) -> None:
        """Change a call so that the meter sees its function, and any function that it is given."""

        def reported(argument: ast.expr) -> ast.expr:
            """Return the argument, passed through the meter if it could be a function."""
            if isinstance(argument, ast.Name | ast.Attribute | ast.Call):
                return self._report("passing", node, argument, text=text)
            return argument

        name = bare_callee(node)
        if name not in ("isinstance", "issubclass", "print"):  # these don't call what they get
            node.args = [reported(argument) for argument in node.args]
            for keyword in node.keywords:
                keyword.value = reported(keyword.value)
        for keyword in node.keywords:
            if keyword.arg is None:  # `**options`
                keyword.value = self._report("count_copy", node, keyword.value, text=text)
        if name == "print" and self.file and node not in self.debugging:
            node.func = self._report("printing", node, node.func, aside=WORKING_PRINT)
        elif name not in ("super", "print"):
            node.func = self._report("calling", node, node.func, text=text)


def _meters(attribute: str) -> ast.expr:
    """Return the tree of `meter.attribute`."""
    return ast.Attribute(ast.Constant(METER), attribute, ast.Load())


def _unless_among(
    classes: str, operands: list[ast.expr], plain: ast.expr, report: ast.expr
) -> ast.expr:
    """Return `report`, but with a shortcut to `plain` for operands of the meter's named `classes`.

    That spares most `i + 1` and `items[i]` a call of the meter. Only variables and constants can be
    looked at beforehand, since other operands mustn't be evaluated twice.
    """
    if not all(isinstance(operand, ast.Name | ast.Constant) for operand in operands):
        return report
    tests: list[ast.expr] = [
        ast.Compare(ast.Attribute(operand, "__class__", ast.Load()), [ast.In()], [_meters(classes)])
        for operand in operands
        if not (isinstance(operand, ast.Constant) and isinstance(operand.value, int | float))
    ]
    if not tests:
        return plain
    test = ast.BoolOp(ast.And(), tests) if len(tests) > 1 else tests[0]
    return ast.copy_location(ast.IfExp(test, plain, report), plain)


def _name_of(operator: ast.operator | ast.cmpop) -> ast.Constant:
    """Return a constant that holds the name by which the meter knows an operator, such as 'Add'."""
    return ast.Constant(type(operator).__name__)


def _makes_text(node: ast.AST) -> bool:
    """Tell whether a node is of a kind that writes values as text, or joins texts."""
    match node:
        case ast.JoinedStr() | ast.FormattedValue() | ast.Starred():
            return True
        case ast.BinOp(op=ast.Add() | ast.Mod()):
            return True
        case ast.Call(ast.Name("str" | "repr") | ast.Attribute(ast.Constant(), "format" | "join")):
            return True
    return False


def _has_starred_pattern(node: ast.Match) -> bool:
    """Tell whether a `match` has a pattern such as `[first, *rest]`, which copies its subject."""
    return any(isinstance(part, ast.MatchStar) and part.name for part in ast.walk(node))


def _is_search(op: ast.cmpop, right: ast.expr) -> bool:
    """Tell whether an `in` could take longer on a larger input, as `x in "abc"` can't."""
    is_literal = isinstance(right, ast.Constant | ast.List | ast.Tuple | ast.Set)
    return isinstance(op, ast.In | ast.NotIn) and not is_literal


def _is_among_constants(op: ast.cmpop, right: ast.expr) -> bool:
    """Tell whether an `in` looks through only constants, so that no item of them can be large."""
    items = getattr(right, "elts", [right])
    return isinstance(op, ast.In | ast.NotIn) and all(isinstance(x, ast.Constant) for x in items)
