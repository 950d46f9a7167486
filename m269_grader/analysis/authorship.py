"""Which statements of a plain notebook are the student's, and which values depend on those."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from enum import IntEnum

from m269_coach.assertions import comparison_in
from m269_grader.analysis import notebook
from m269_grader.analysis.names import as_numbered, closure, names_in, parse
from m269_grader.analysis.notebook import Cell
from m269_grader.analysis.statements import Statement, statements

FILLING = ("append", "extend", "insert", "add", "update", "setdefault")  # a collection's methods


class Tie(IntEnum):
    """How closely a value is tied to the student's code.

    >>> max(Tie.PASSED_TO_IT, Tie.MADE_BY_IT).name
    'MADE_BY_IT'
    """

    NONE = 0
    UNKNOWN = 1  # their code may reach it by a side effect, as with what is printed
    PASSED_TO_IT = 2  # so their code may have changed it in place
    MADE_BY_IT = 3


def statements_of(cell: Cell) -> list[Statement]:
    """Return the statements at the top level of a code cell, as they are run."""
    return statements(names_in(cell["source"]).python)


class Authorship:
    """Tells the student's code and values from the instructor's.

    >>> labels = {"nbgrader": {"grade_id": "double", "solution": True}}
    >>> answer = notebook.new_cell("code", "def double(x): return x + x", labels)
    >>> test = notebook.new_cell("code", "assert 4 == double(2)")
    >>> Authorship([answer], modules=()).students_side([answer], test, line=1)
    1
    """

    def __init__(self, template: Sequence[Cell], modules: Collection[str]) -> None:
        """Note the instructor's statements in `template`, and the student's own `modules`."""
        self.modules = modules
        cells = [c for c in template if notebook.is_code(c) and not notebook.is_answer(c)]
        self.given = {statement.text.strip() for cell in cells for statement in statements_of(cell)}

    def is_students(self, cell: Cell, statement: Statement) -> bool:
        """Tell whether the student wrote a statement, as they can in any cell that isn't locked."""
        return not notebook.is_locked(cell) and statement.text.strip() not in self.given

    def students_side(self, earlier: Sequence[Cell], test: Cell, line: int) -> int | None:
        """Return which side of the assertion at that line is the student's: 0 or 1.

        Feedback can then say which value their code gave, and which was expected.

        Return None if both sides depend on their code alike, or if that can't be told.
        """
        ties = self._ties_after(earlier)
        _, tree = parse(as_numbered(test["source"]))
        if tree is None:
            return None
        sides = set()  # several asserts can share the line, and they must agree
        for step in _steps(tree.body, into=line):
            if (found := comparison_in(step)) and _holds(step, line):
                sides.add(ties.students_side(*found.sides))
            ties.follow(step)
        return sides.pop() if len(sides) == 1 else None

    def _ties_after(self, cells: Sequence[Cell]) -> "_Ties":
        """Return how far each variable depends on the student's code once these cells have run.

        That shows which side of a later `assert a == b` is their result.
        """
        ties = _Ties(self.modules)
        for cell in cells:
            for statement in statements_of(cell):
                if self.is_students(cell, statement) or notebook.is_answer(cell):
                    ties.follow_students(statement)
                elif statement.node:
                    for step in _steps([statement.node]):
                        ties.follow(step)
        return ties


class _Ties:
    """How far each variable depends on the student's code (its tie), statement by statement.

    This shows which side of a failed `assert a == b` is the student's result.
    """

    def __init__(self, modules: Collection[str]) -> None:
        """Start with no names bound, knowing the names of the student's own `modules`."""
        self.modules = modules
        self.names: dict[str, Tie] = {}
        self.functions: dict[str, set[str]] = {}  # what each reads, whenever it is called
        self.mentioned: set[str] = set()  # every word in the student's code

    def bind(self, names: Collection[str], tie: Tie) -> None:
        """Record that the names have new values with this tie, forgetting their old values.

        A tie says how far a value depends on the student's code.
        """
        for name in names:
            self.names[name] = tie
            self.functions.pop(name, None)

    def tighten(self, names: Collection[str], tie: Tie) -> None:
        """Record that the names' values are tied at least this closely to the student's code."""
        for name in names:
            self.names[name] = max(tie, self.names.get(name, Tie.NONE))

    def tie_of(self, node: ast.AST) -> Tie:
        """Return how far the value of some code depends on the student's, by the names it reads.

        It is at least UNKNOWN if their code could affect it indirectly, as through a file.
        """
        reached = closure(_names_read(node), self.functions)
        has_attribute = any(isinstance(part, ast.Attribute) for part in ast.walk(node))
        open_to_side_effects = {"open", *self.functions, *self.mentioned.intersection(self.names)}
        least = Tie.UNKNOWN if has_attribute or reached & open_to_side_effects else Tie.NONE
        return max([least, *(self.names.get(name, Tie.NONE) for name in reached)])

    def students_side(self, left: ast.expr, right: ast.expr) -> int | None:
        """Return 0 if the student's result is `left`, 1 if it is `right`, or None if unsure."""
        if self.is_students_result(left, right):
            return 0
        return 1 if self.is_students_result(right, left) else None

    def is_students_result(self, side: ast.expr, other: ast.expr) -> bool:
        """Tell whether `side` is surely the student's result, and `other` what it should be."""
        if _is_literal(other):
            return not _is_literal(side)
        if self.tie_of(side) is Tie.MADE_BY_IT:
            return self.tie_of(other) is not Tie.MADE_BY_IT
        return self.tie_of(side) is Tie.PASSED_TO_IT and self.tie_of(other) is Tie.NONE

    def follow_students(self, statement: Statement) -> None:
        """Record that the student made whatever their statement sets, apart from libraries."""
        self.mentioned.update(re.findall(r"\w+", statement.text))
        _, libraries = _imported_names(statement.node, self.modules)
        self.bind((statement.binds | statement.changes) - libraries, Tie.MADE_BY_IT)

    def follow(self, step: ast.AST) -> None:
        """Track which variables depend on the student's code, past one step of the instructor's.

        A step is a simple statement, a definition or a parameter.
        """
        if isinstance(step, ast.arg):
            self.bind([step.arg], Tie.NONE if step.arg == "self" else Tie.MADE_BY_IT)  # it may be
            return
        if isinstance(step, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            self.bind([step.name], Tie.NONE)
            self.functions[step.name] = _names_read(step)
            return
        from_student, libraries = _imported_names(step, self.modules)
        self.bind(from_student, Tie.MADE_BY_IT)
        self.bind(libraries, Tie.NONE)
        tie = self.tie_of(step)
        self._follow_changes_in_place(step, tie)
        self._follow_assignment(step, tie)

    def _follow_changes_in_place(self, step: ast.AST, tie: Tie) -> None:
        """Note that a collection may depend on the student's code once a statement has changed it.

        One that the statement fills depends on it as far as the statement does, which is `tie`. One
        that is passed to the student's function may have been changed there.
        """
        for node in ast.walk(step):
            match node:
                case ast.Subscript(ast.Name(name), _, ast.Store()):
                    self.tighten([name], tie)
                case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), method))) if method in FILLING:
                    self.tighten([name], tie)
                case ast.Call(function, arguments) if self.tie_of(function) is Tie.MADE_BY_IT:
                    passed = [given.id for given in arguments if isinstance(given, ast.Name)]
                    self.tighten(passed, Tie.PASSED_TO_IT)

    def _follow_assignment(self, step: ast.AST, tie: Tie) -> None:
        """Record how far each name that a statement assigns now depends on the student's code.

        That is the whole statement's `tie`, except in `a, b = x, y`, which is taken pair by pair.
        """
        match step:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
                value_ties = [self.tie_of(value) for value in values]
                for target, value_tie in zip(targets, value_ties):
                    self.bind(_names_assigned(target), value_tie)
            case ast.AugAssign(target):
                self.tighten(_names_assigned(target), tie)
            case _:
                self.bind(_names_assigned(step), tie)


def _holds(node: ast.AST, line: int) -> bool:
    """Tell whether a node is a statement with that line in it."""
    return isinstance(node, ast.stmt) and node.lineno <= line <= (node.end_lineno or 0)


def _steps(block: Sequence[ast.stmt], into: int = 0) -> Iterator[ast.AST]:
    """Yield a block's simple statements and its `for` and `with` headers in order, at any depth.

    A definition is one step, unless it holds the line `into`.
    """
    for node in block:
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and _holds(node, into):
            yield from node.args.args if isinstance(node, ast.FunctionDef) else []
            yield from _steps(node.body, into)
        elif isinstance(node, ast.For):
            yield ast.Assign([node.target], node.iter)
            yield from _steps([*node.body, *node.orelse])
        elif isinstance(node, ast.With):
            yield from node.items
            yield from _steps(node.body)
        elif isinstance(node, ast.If | ast.While):
            yield from _steps([*node.body, *node.orelse])
        elif isinstance(node, ast.Try):
            handling = [statement for handler in node.handlers for statement in handler.body]
            yield from _steps([*node.body, *handling, *node.orelse, *node.finalbody])
        else:
            yield node


def _names_assigned(node: ast.AST) -> set[str]:
    """Return the names that a piece of code assigns, apart from its local variables."""
    return _names_used_as(node, ast.Store) - _local_names(node)


def _names_read(node: ast.AST) -> set[str]:
    """Return the names that a piece of code reads, apart from its local variables."""
    return _names_used_as(node, ast.Load) - _local_names(node)


def _local_names(node: ast.AST) -> set[str]:
    """Return the parameters and variables of the functions and comprehensions in some code."""
    names = set()
    for part in ast.walk(node):
        if isinstance(part, ast.arg):
            names.add(part.arg)
        elif isinstance(part, ast.comprehension | ast.FunctionDef):
            names |= _names_used_as(part, ast.Store)
    return names


def _names_used_as(node: ast.AST, use: type[ast.expr_context]) -> set[str]:
    """Return the names that a piece of code reads (`ast.Load`) or assigns (`ast.Store`)."""
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, use)}


def _imported_names(node: ast.AST | None, modules: Collection[str]) -> tuple[set[str], set[str]]:
    """Return the names that an import takes from the student's `modules`, and from libraries."""
    from_student: set[str] = set()
    from_libraries: set[str] = set()
    if isinstance(node, ast.Import | ast.ImportFrom):
        for alias in node.names:
            package = (getattr(node, "module", None) or alias.name).partition(".")[0]
            names = from_student if package in modules else from_libraries
            names.add(alias.asname or alias.name.partition(".")[0])
    return from_student, from_libraries


def _is_literal(node: ast.expr) -> bool:
    """Tell whether an expression uses no names, like `[1, 2]` or `3 * 4`."""
    return not any(isinstance(part, ast.Name) for part in ast.walk(node))
