"""Whether the value that a statement leaves in a variable may be used later."""

import ast
from collections.abc import Iterator, Sequence, Set
from enum import Enum, auto
from typing import NamedTuple


class Fate(Enum):
    """What some statements do first with a variable's value."""

    USED = auto()  # on at least one way through them
    DROPPED = auto()  # on every way, by a new value or a `return`
    KEPT = auto()


class Variable(NamedTuple):
    """A variable of a function. What the `ignored` nodes do with it doesn't count.

    >>> function = ast.parse("def f(): size = 1; size = 2; return size").body[0]
    >>> [Variable("size", function).is_read_after(each) for each in function.body]
    [False, True, False]
    """

    name: str
    function: ast.FunctionDef
    ignored: Set[ast.AST] = frozenset()

    def is_read_in(self, tree: ast.AST) -> bool:
        """Tell whether some code reads it. A comprehension's variable of that name is another."""
        match tree:
            case _ if tree in self.ignored:
                return False
            case ast.Name(self.name, ast.Load()) | ast.AugAssign(ast.Name(self.name)):
                return True
            case ast.expr() if self._is_hidden_by(loops := getattr(tree, "generators", [])):
                return self.is_read_in(loops[0].iter)
        return any(map(self.is_read_in, ast.iter_child_nodes(tree)))

    def is_read_after(self, statement: ast.AST) -> bool:
        """Tell whether the value that it has after one of the function's statements may be used."""
        for node in ast.walk(self.function):
            if isinstance(node, ast.Global | ast.Nonlocal) and self.name in node.names:
                return True
            if isinstance(node, ast.For | ast.While) and self._is_read_later_in(node, statement):
                return True
            # Any part of an outer `try`, or of an inner function, may be run after it.
            is_outer = isinstance(node, ast.Try) and _holds(node, statement)
            is_inner = isinstance(node, ast.FunctionDef | ast.Lambda) and node is not self.function
            if (is_outer or is_inner) and self.is_read_in(node):
                return True
        return self._fate_in([*_following(statement, self.function)]) is Fate.USED

    def _is_read_later_in(self, loop: ast.For | ast.While, statement: ast.AST) -> bool:
        """Tell whether a loop around a statement may use its value, in this turn or the next."""
        if loop in self.ignored or not _holds(loop, statement):
            return False
        start = loop.test if isinstance(loop, ast.While) else loop.iter
        fates = self._fate_in([*_following(statement, loop)]), self._fate_in(loop.body)
        return Fate.USED in fates or any(map(self.is_read_in, [start, *loop.orelse]))

    def _is_hidden_by(self, loops: list[ast.comprehension]) -> bool:
        """Tell whether a comprehension's loops have a variable of the same name."""
        return any(self._is_set_by(loop.target) for loop in loops)

    def _is_set_by(self, target: ast.expr) -> bool:
        """Tell whether it is the target of an assignment or a loop, or one of several."""
        if isinstance(target, ast.Tuple):
            return any(map(self._is_set_by, target.elts))
        return isinstance(target, ast.Name) and target.id == self.name

    def _fate_in(self, statements: Sequence[ast.stmt]) -> Fate:
        """Return what becomes of its value when some statements are run in turn."""
        fates = map(self._fate_at, statements)
        return next((fate for fate in fates if fate is not Fate.KEPT), Fate.KEPT)

    def _fate_at(self, statement: ast.stmt) -> Fate:
        """Return what becomes of its value when one statement is run."""
        match statement:
            case ast.If(test, body, otherwise) if not self.is_read_in(test):
                fates = {self._fate_in(body), self._fate_in(otherwise)}
                return next(fate for fate in (Fate.USED, Fate.KEPT, Fate.DROPPED) if fate in fates)
            case ast.Assign([target], value) | ast.For(target, value) if self._is_set_by(target):
                is_used = statement not in self.ignored and self.is_read_in(value)
                return Fate.USED if is_used else Fate.DROPPED
        if self.is_read_in(statement):
            return Fate.USED
        return Fate.DROPPED if isinstance(statement, ast.Return) else Fate.KEPT


def _holds(outer: ast.AST, statement: ast.AST) -> bool:
    """Tell whether a statement is inside another node."""
    return outer is not statement and statement in ast.walk(outer)


def _following(statement: ast.AST, outer: ast.AST) -> Iterator[ast.stmt]:
    """Yield the rest of a statement's block, then of each block around that, as far as `outer`.

    It stops short at a loop, whose `break` may pass over the rest, and goes on after that loop.
    """
    for _, block in ast.iter_fields(outer):
        for at, child in enumerate(block if isinstance(block, list) else []):
            if isinstance(child, ast.AST) and statement in ast.walk(child):
                if not isinstance(child, ast.For | ast.While):
                    yield from _following(statement, child)
                if isinstance(child, ast.stmt):
                    yield from block[at + 1 :]
