"""Which statements of a plain notebook are the student's, and which values depend on those."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from enum import IntEnum

from m269_grader.analysis import notebook
from m269_grader.analysis.names import closure, names_in, parse
from m269_grader.analysis.notebook import Cell
from m269_grader.analysis.statements import Statement, statements

FILLING = ("append", "extend", "insert", "add", "update", "setdefault")  # a collection's methods


class Tie(IntEnum):
    """How closely a value is tied to the student's code."""

    NONE = 0
    UNKNOWN = 1  # their code may reach it by a side effect, as with what is printed
    PASSED_TO_IT = 2  # so their code may have changed it in place
    MADE_BY_IT = 3


def statements_of(cell: Cell) -> list[Statement]:
    """Return the statements at the top level of a code cell, as they are run."""
    return statements(names_in(cell["source"]).python)


class Authorship:
    """Knows the instructor's statements, and the names of the `modules` that were handed in."""

    def __init__(self, template: Sequence[Cell], modules: Collection[str]) -> None:
        self.modules = modules
        cells = [c for c in template if notebook.is_code(c) and not notebook.is_answer(c)]
        self.given = {each.text.strip() for cell in cells for each in statements_of(cell)}

    def is_students(self, cell: Cell, statement: Statement) -> bool:
        """Tell whether the student wrote it. They can edit a given cell that has no label."""
        return not notebook.is_locked(cell) and statement.text.strip() not in self.given

    def students_side(self, earlier: Sequence[Cell], test: Cell, line: int) -> int | None:
        """Return which side of the `assert a == b` at that line is the student's: 0 or 1.

        Return None if both sides depend on their code alike, or if that can't be told.
        """
        ties = _Ties(self.modules)
        for cell in earlier:
            for each in statements_of(cell):
                if self.is_students(cell, each) or notebook.is_answer(cell):
                    ties.mentioned |= {*re.findall(r"\w+", each.text)}
                    theirs = each.binds | each.changes
                    ties.bind(theirs - _imported(each.node, self.modules)[1], Tie.MADE_BY_IT)
                elif each.node:
                    for step in _steps(each.node):
                        ties.follow(step)

        tree = parse(test["source"].strip())[1]  # as IPython numbers its lines
        found = []
        for step in (step for each in (tree.body if tree else []) for step in _steps(each)):
            match step:
                case ast.Assert(ast.Compare(left, [ast.Eq()], [right])) if (
                    step.lineno <= line <= (step.end_lineno or 0)
                ):
                    pairs = [(left, right), (right, left)]
                    found.append([n for n, pair in enumerate(pairs) if ties.is_closer(*pair)])
            ties.follow(step)
        return found[0][0] if found and found[0] and found.count(found[0]) == len(found) else None


class _Ties:
    """The tie of each name, as statements are followed in order."""

    def __init__(self, modules: Collection[str]) -> None:
        self.modules = modules
        self.names: dict[str, Tie] = {}
        self.functions: dict[str, set[str]] = {}  # what each reads, whenever it is called
        self.mentioned: set[str] = set()  # every word in the student's code

    def bind(self, names: Collection[str], tie: Tie) -> None:
        for name in names:
            self.names[name] = tie
            self.functions.pop(name, None)

    def of(self, node: ast.AST) -> Tie:
        reached = closure(_read(node), self.functions)
        has_state = any(isinstance(each, ast.Attribute) for each in ast.walk(node))
        is_open = has_state or reached & {"open", *self.functions, *self.mentioned & {*self.names}}
        ties = [self.names.get(name, Tie.NONE) for name in reached]
        return max([Tie.UNKNOWN if is_open else Tie.NONE, *ties])

    def is_closer(self, side: ast.expr, other: ast.expr) -> bool:
        """Tell whether `side` is surely the student's result, and `other` what it should be."""
        if _is_literal(other):
            return not _is_literal(side)
        if self.of(side) is Tie.MADE_BY_IT:
            return self.of(other) is not Tie.MADE_BY_IT
        return self.of(side) is Tie.PASSED_TO_IT and self.of(other) is Tie.NONE

    def follow(self, step: ast.AST) -> None:
        if isinstance(step, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            self.bind([step.name], Tie.NONE)
            self.functions[step.name] = _read(step)
            return
        theirs, libraries = _imported(step, self.modules)
        self.bind(theirs, Tie.MADE_BY_IT)
        self.bind(libraries, Tie.NONE)
        tie = self.of(step)
        for node in ast.walk(step):
            match node:
                case ast.Subscript(ast.Name(name), _, ast.Store()):
                    self._raise([name], tie)
                case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), method))) if method in FILLING:
                    self._raise([name], tie)
                case ast.Call(function, arguments) if self.of(function) is Tie.MADE_BY_IT:
                    passed = [each.id for each in arguments if isinstance(each, ast.Name)]
                    self._raise(passed, Tie.PASSED_TO_IT)
        match step:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
                for target, own in zip(targets, [*map(self.of, values)]):
                    self.bind(_stored(target), own)
            case ast.AugAssign(target):
                self._raise(_stored(target), tie)
            case _:
                self.bind(_stored(step), tie)

    def _raise(self, names: Collection[str], tie: Tie) -> None:
        self.names |= {name: max(tie, self.names.get(name, Tie.NONE)) for name in names}


def _steps(node: ast.stmt) -> Iterator[ast.AST]:
    """Yield the simple statements in this one, and the headers of its blocks, in order."""
    if isinstance(node, ast.For):
        yield ast.Assign([node.target], node.iter)
    elif isinstance(node, ast.With):
        yield from node.items
    elif not isinstance(node, ast.If | ast.While | ast.Try):
        yield node
        return
    handlers = [line for each in getattr(node, "handlers", []) for line in each.body]
    for each in [
        *node.body,
        *handlers,
        *getattr(node, "orelse", []),
        *getattr(node, "finalbody", []),
    ]:
        yield from _steps(each)


def _stored(node: ast.AST) -> set[str]:
    """Return the names that it assigns, apart from a comprehension's own."""
    return _names(node, ast.Store) - _local(node)


def _read(node: ast.AST) -> set[str]:
    """Return the names that it reads, apart from its own variables and parameters."""
    return _names(node, ast.Load) - _local(node)


def _local(node: ast.AST) -> set[str]:
    found = set[str]()
    for each in ast.walk(node):
        if isinstance(each, ast.arg):
            found.add(each.arg)
        elif isinstance(each, ast.comprehension | ast.FunctionDef):
            found |= _names(each, ast.Store)
    return found


def _names(node: ast.AST, use: type) -> set[str]:
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, use)}


def _imported(node: ast.AST | None, modules: Collection[str]) -> tuple[set[str], set[str]]:
    """Return the names that an import takes from one of these modules, and from any other."""
    theirs, others = set[str](), set[str]()
    for each in node.names if isinstance(node, ast.Import | ast.ImportFrom) else []:
        origin = (getattr(node, "module", None) or each.name).partition(".")[0]
        (theirs if origin in modules else others).add(each.asname or each.name.partition(".")[0])
    return theirs, others


def _is_literal(node: ast.expr) -> bool:
    return not any(isinstance(each, ast.Name) for each in ast.walk(node))
