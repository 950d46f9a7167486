"""What a test's failed assertion compared, and for which values of its loops.

An *assertion* is an `assert`, or a call such as `assertEqual(a, b)` or `assert_allclose(a, b)`.
Its *sides* are the two values that it compares. `Noting` rewrites a cell so that the sides are
handed to a `Notes` as they are worked out. Nothing is evaluated twice.
"""

import ast
import re
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from types import FrameType
from typing import Any, NamedTuple

from m269_util import Observation, agree, as_shown, cut, is_plain, near_miss, plain, text_of

NAME = "_m269_notes"  # the built-in name under which a rewritten cell finds the `Notes`
ASSERTING = re.compile(r"assert|(eq|ok)_$")
ABOUT_TRUTH = re.compile(r"(?i)assert_?(true|false|$)|ok_")
# How two sides should relate. What is CLOSE may differ in ways that the assertion allows.
EQUAL, CLOSE, OTHER = "equal", "close", "other"
OPERATORS = {ast.Eq: EQUAL, ast.Is: CLOSE}
CALLS = {  # a pattern for the names of the functions that assert each relation
    OTHER: r"assert_?(not_?(in|equals?|almost.*)|in|less.*|greater.*|is_?not)",
    EQUAL: r"eq_|assert_?(list|dict|set|tuple|multi_?line|frame|series)?_?equals?",
    CLOSE: r".*(equals?|close|equiv)|assert_?is",
}
MOST_FRAMES = 50  # whose notes are kept
MOST_VARIABLES = 6


class Comparison(NamedTuple):
    """The expressions whose values an assertion compares, and how those should relate."""

    sides: list[ast.expr]
    relation: str  # EQUAL, CLOSE or OTHER


def comparison_in(statement: ast.AST) -> Comparison | None:
    """Return what a statement compares, if it is an assertion with two sides.

    >>> [statement] = ast.parse("assert abs(area(2) - 12.57) < 0.01").body
    >>> [*map(ast.unparse, comparison_in(statement).sides)]
    ['area(2)', '12.57']
    """
    match statement:
        case ast.Assert(test):
            return _compared_by(test)
        case ast.Expr(ast.Call(function, [first, *_]) as call) if is_assertion(statement):
            return _compared_by(first if ABOUT_TRUTH.fullmatch(_name_of(function)) else call)
    return None


def is_assertion(statement: ast.AST) -> bool:
    """Tell whether a statement is an `assert`, or calls a function that is named like one."""
    match statement:
        case ast.Expr(ast.Call(function)):
            return bool(ASSERTING.match(_name_of(function)))
    return isinstance(statement, ast.Assert)


def _compared_by(test: ast.expr) -> Comparison | None:
    """Return what a condition, or a call that asserts, compares."""
    match test:
        case ast.Compare(ast.Call(size, [ast.BinOp(a, ast.Sub(), b)]), [ast.Lt() | ast.LtE()]) if (
            _name_of(size) in ("abs", "fabs", "norm")
        ):
            return Comparison([a, b], CLOSE)
        case ast.Compare(left, [operator], [right]):
            return Comparison([left, right], OPERATORS.get(type(operator), OTHER))
        case ast.Call(ast.Attribute(ast.Compare(a, [ast.Eq()], [b]), "all"), []):
            return Comparison([a, b], CLOSE)
        case ast.Call(function, [ast.Compare(a, [ast.Eq()], [b])]) if _name_of(function) == "all":
            return Comparison([a, b], CLOSE)
        case ast.Call(ast.Attribute(table, "equals"), [other]):
            return Comparison([table, other], EQUAL)
        case ast.Call(function, [a, b, *_]) if not any(type(x) is ast.Starred for x in (a, b)):
            name = _name_of(function)
            found = (each for each, pattern in CALLS.items() if re.fullmatch(pattern, name, re.I))
            return next((Comparison([a, b], relation) for relation in found), None)
    return None


def _name_of(function: ast.expr) -> str:
    """Return the last word of what a call calls."""
    return str(getattr(function, "attr", None) or getattr(function, "id", ""))


class Noting(ast.NodeTransformer):
    """Rewrites `assert a == b` as `assert notes.left(notes.start(...), a) == notes.right(b)`."""

    def __init__(self) -> None:
        self.wrappers: dict[ast.AST, tuple[str, list[ast.expr]]] = {}

    def visit(self, node: ast.AST) -> Any:
        """Return a node with the sides of each assertion in it noted."""
        if isinstance(node, ast.stmt) and (found := comparison_in(node)):
            facts = node.lineno, node.end_lineno, found.relation
            start = _call("start", [ast.Constant(fact) for fact in facts], node)
            self.wrappers |= {found.sides[0]: ("left", [start]), found.sides[1]: ("right", [])}
        self.generic_visit(node)
        if node in self.wrappers and isinstance(node, ast.expr):
            method, first = self.wrappers.pop(node)
            return _call(method, [*first, node], node)
        return node


def _call(method: str, arguments: list[ast.expr], place: ast.AST) -> ast.expr:
    """Return a call of one of the notes' methods, at the place of another node."""
    function = ast.Attribute(ast.Name(NAME, ast.Load()), method, ast.Load())
    return ast.fix_missing_locations(ast.copy_location(ast.Call(function, arguments, []), place))


class Noted(NamedTuple):
    """The latest assertion in one frame: its lines, and the sides that it has worked out so far."""

    lines: range
    relation: str
    sides: list[Any]


class Notes:
    """Keeps the sides of each running test's latest assertion. `listener` gets every pair."""

    def __init__(self, listener: Callable[[Noted], object] = lambda _: None) -> None:
        self.listener, self.latest = listener, dict[FrameType, Noted]()

    def start(self, first: int, last: int, relation: str) -> Noted:
        """Note that the assertion at these lines has begun."""
        frame, noted = sys._getframe(1), Noted(range(first, last + 1), relation, [])
        if len(self.latest) > MOST_FRAMES:
            running = {each for each, _ in traceback.walk_stack(frame)}
            self.latest = {each: x for each, x in self.latest.items() if each in running}
        self.latest[frame] = noted
        return noted

    def left(self, noted: Noted, value: Any) -> Any:
        """Note the first side, and return it."""
        noted.sides.append(value)
        return value

    def right(self, value: Any) -> Any:
        """Note the second side, and return it."""
        if noted := self.latest.get(sys._getframe(1)):
            noted.sides.append(value)
            self.listener(noted)
        return value

    def behind(self, error: BaseException) -> tuple[FrameType, Noted] | None:
        """Return the assertion that raised an error by comparing its sides, and its frame."""
        frames = [*traceback.walk_tb(error.__traceback__)]
        for at, (frame, line) in reversed([*enumerate(frames)]):
            noted = self.latest.get(frame)
            if noted and line in noted.lines and len(noted.sides) == 2:
                is_deeper = any(each.f_globals is frame.f_globals for each, _ in frames[at + 1 :])
                return (
                    (frame, noted) if isinstance(error, AssertionError) and not is_deeper else None
                )
        return None


def side_text(value: Any) -> str:
    """Return the text of one side of an assertion."""
    return as_shown(plain(value, keep_objects=True), text_of(value))[:2000]


def difference(yours: Any, expected: Any, relation: str) -> str:
    """Name the way in which the student's side differs from the other, if there is a name.

    >>> difference([2, 1], [1, 2], EQUAL)
    'These are the right items, in another order.'
    """
    actual, right = (plain(each, keep_objects=True) for each in (yours, expected))
    if relation != EQUAL or not is_plain(right) or agree(actual, right):
        return ""
    seen = Observation(actual, kind="" if actual is yours else type(yours).__name__)
    with suppress(Exception):  # their items can't be compared
        if right is expected or type(yours) is type(expected):
            return near_miss(seen, right)
    return ""


def statement_at(tree: ast.AST, line: int) -> list[ast.stmt]:
    """Return the statements that hold a line, from the outermost to the innermost."""
    statements = [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]
    return [node for node in statements if node.lineno <= line <= (node.end_lineno or 0)]


def loop_values(tree: ast.AST, line: int, variables: Mapping[str, Any]) -> list[str]:
    r"""Return what tells one pass through a line from another: each `name = value` as text.

    >>> loop_values(ast.parse("for n in range(9):\n    assert f(n)"), 2, {"n": 4, "f": abs})
    ['n = 4']
    """
    *around, statement = statement_at(tree, line) or [ast.Pass()]
    names = [name for name in dict.fromkeys(_changing(around, statement)) if name in variables]
    texts = {name: side_text(variables[name]) for name in names if name[0] != "_"}
    shown = [f"{name} = {cut(text, 120)}" for name, text in texts.items() if text[:1] != "<"]
    return shown[:MOST_VARIABLES]


def _changing(around: list[ast.stmt], statement: ast.stmt) -> Iterator[str]:
    """Yield the targets of the loops `around` a statement, and its names that they assign."""
    loops = [node for node in around if isinstance(node, ast.For | ast.While)]
    for loop in loops:
        yield from _names_in(loop.target, ast.Store) if isinstance(loop, ast.For) else []
    assigned = {name for loop in loops for name in _names_in(loop, ast.Store)}
    yield from (name for name in _names_in(statement, ast.Load) if name in assigned)


def _names_in(node: ast.AST, use: type[ast.expr_context]) -> list[str]:
    """Return the names that some code reads, or that it assigns, in the order of its text."""
    names = [n for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, use)]
    return [name.id for name in sorted(names, key=lambda n: (n.lineno, n.col_offset))]
