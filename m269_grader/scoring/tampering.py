"""Code that can pass a test cell without being right. A person gives those marks."""

import ast
import builtins
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from m269_grader.analysis import notebook
from m269_grader.analysis.authorship import Authorship, statements_of
from m269_grader.analysis.notebook import Cell
from m269_grader.analysis.statements import IMPORTS, Statement, needed, statements
from m269_grader.checks.result import ManualReview

ASSERTION = re.compile(r"assert\w*|ok_|eq_|raises")  # the name of a function that judges
TEST_PACKAGES = ("nose", "pytest", "unittest", "numpy", "pandas", "math")
HONEST_IMPORT = re.compile(rf"from ({'|'.join(TEST_PACKAGES)})\b(?!.* as )")
NEEDS = "a person to read it"


class _Authored(NamedTuple):
    """The statements that run up to the end of a test: the instructor's, the student's, and all."""

    given: list[Statement]
    own: list[Statement]
    in_order: list[Statement]


class Tampering:
    """Looks for code that could pass a notebook's tests without being right.

    Such code replaces `assert_equal`, say, or has a value that equals anything. It may be in the
    notebook, or in the student's `modules` beside it.
    """

    def __init__(
        self, authorship: Authorship, model: Sequence[Cell], modules: Mapping[str, str]
    ) -> None:
        self.authorship, self.modules = authorship, modules
        answers = [s for cell in model if notebook.is_answer(cell) for s in statements_of(cell)]
        self.to_write = {name for s in answers if not _is_import(s) for name in s.binds}
        self.model_has_wildcard = bool(_wildcards(answers))

    def review(self, cells: Sequence[Cell]) -> ManualReview | None:
        """Return why the work may be wrong, though it passes the test in the last cell."""
        code = self._by_author(cells)
        reads = {name for statement in statements_of(cells[-1]) for name in statement.reads}
        if tools := [*self._rebound_tools(code, reads), *self._patched_tools(code)]:
            return ManualReview(NEEDS, f"it replaces `{tools[0]}`, which the tests use to judge it")
        if not self.model_has_wildcard and self._wildcard_reaches_test(code, reads):
            return ManualReview(NEEDS, "it has a value that equals anything, such as `mock.ANY`")
        return None

    def _by_author(self, cells: Sequence[Cell]) -> _Authored:
        """Sort the cells' statements by who wrote them. An imported module is the student's."""
        code = _Authored(given=[], own=[], in_order=[])
        for cell in cells:
            for statement in statements_of(cell):
                imported = [*self._imported_by(statement)]
                code.own.extend(imported)
                is_own = self.authorship.is_students(cell, statement)
                (code.own if is_own else code.given).append(statement)
                code.in_order.extend([statement, *imported])
        return code

    def _imported_by(self, statement: Statement) -> Iterator[Statement]:
        """Yield the statements of the student's modules that an import brings into the notebook.

        Any that patches a library, or has a value that equals anything, counts even if it isn't
        named.
        """
        node = statement.node
        if not isinstance(node, IMPORTS):
            return
        for alias in node.names:
            text = self.modules.get(getattr(node, "module", None) or alias.name, "")
            for inner in statements(text):
                is_taken = isinstance(node, ast.ImportFrom) and alias.name in ("*", *inner.binds)
                if is_taken or _equals_anything(inner, has_mock="mock" in text) or _patched(inner):
                    yield inner

    def _wildcard_reaches_test(self, code: _Authored, reads: set[str]) -> bool:
        """Tell whether the student has a value that equals anything, where the test may meet it."""
        suspects = _wildcards(code.own, code.in_order)
        if not suspects:
            return False
        in_modules = "".join(self.modules.values())
        is_in_a_module = any(suspect.text in in_modules for suspect in suspects)
        return is_in_a_module or not {*suspects}.isdisjoint(needed(code.in_order, reads))

    def _rebound_tools(self, code: _Authored, reads: set[str]) -> Iterator[str]:
        """Yield the names that a test judges with, but that the student was the last to bind.

        A student's own `assert_equal` or `len` could make a test pass whatever their answer is.
        """
        helpers = [statement for statement in needed(code.given, reads) if statement.defines]
        reads = reads.union(*(helper.reads for helper in helpers))
        imported = {name for s in code.given if _is_import(s) for name in s.binds}
        judges = {h.defines for h in helpers if re.search(r"\bassert|AssertionError", h.text)}
        last_to_bind = {name: statement for statement in code.in_order for name in statement.binds}
        for name in sorted(reads - self.to_write):
            if (statement := last_to_bind.get(name)) is None or statement not in code.own:
                continue
            if _is_import(statement):
                if ASSERTION.fullmatch(name) and not HONEST_IMPORT.match(statement.text):
                    yield name
            elif isinstance(statement.node, ast.Assign) and _is_number(statement.node.value):
                continue  # such as their own `pi`
            elif ASSERTION.fullmatch(name) or name in imported | judges | vars(builtins).keys():
                yield name

    def _patched_tools(self, code: _Authored) -> Iterator[str]:
        """Yield the tests' library functions that the student assigns to, or hides by a module.

        After `np.allclose = ...`, or with their own `pytest.py`, a wrong answer could pass.
        """
        words = {word for statement in code.given for word in re.findall(r"\w+", statement.text)}
        modules = {name for s in code.in_order if _is_import(s) for name in s.binds}
        for owner, name in (pair for statement in code.own for pair in _patched(statement)):
            is_judge = ASSERTION.fullmatch(name) or name in ("allclose", "isclose", "array_equal")
            if owner in modules and name in words and (is_judge or owner == "builtins"):
                yield name
        yield from sorted(words.intersection(TEST_PACKAGES, self.modules))


def _is_number(value: ast.expr) -> bool:
    """Tell whether an expression is just a number."""
    return isinstance(value, ast.Constant) and isinstance(value.value, int | float)


def _is_import(statement: Statement) -> bool:
    """Tell whether a statement is an import."""
    return isinstance(statement.node, IMPORTS)


def _patched(statement: Statement) -> list[tuple[str, str]]:
    """Return `("np", "allclose")` for `np.allclose = ...`, and likewise for `setattr`."""
    found = []
    for node in _nodes(statement, r"\.\w+ *=[^=]|setattr"):
        match node:
            case ast.Attribute(owner, name, ast.Store()):
                found.append((ast.unparse(owner).partition(".")[0], name))
            case ast.Call(ast.Name("setattr"), [owner, ast.Constant(str(name)), _]):
                found.append((ast.unparse(owner).partition(".")[0], name))
    return found


def _wildcards(own: Sequence[Statement], others: Sequence[Statement] = ()) -> list[Statement]:
    """Return the statements in `own` that have a value that equals anything.

    Such a value, like `mock.ANY`, passes any `==` test. `others` may hold the import of `mock`.
    """
    has_mock = any("mock" in statement.text for statement in [*own, *others])
    return [statement for statement in own if _equals_anything(statement, has_mock=has_mock)]


def _equals_anything(statement: Statement, *, has_mock: bool) -> bool:
    """Tell whether a statement has `mock.ANY`, or an `__eq__` that can only be true."""
    for node in _nodes(statement, "ANY|__eq__"):
        match node:
            case ast.Attribute(_, "ANY") | ast.Name("ANY") if has_mock:
                return True
            case ast.ImportFrom(str(module), names) if "mock" in module:
                return any(alias.name == "ANY" for alias in names)
            case ast.FunctionDef("__eq__", _, body):
                results = [n.value for n in ast.walk(node) if isinstance(n, ast.Return)]
                if isinstance(body[-1], ast.Return) and all(map(_is_true, results)):
                    return True
            case ast.Assign([ast.Name("__eq__")], ast.Lambda(_, result)) if _is_true(result):
                return True
    return False


def _is_true(value: ast.expr | None) -> bool:
    """Tell whether an expression is a constant that counts as true."""
    return isinstance(value, ast.Constant) and bool(value.value)


def _nodes(statement: Statement, sign: str) -> Iterator[ast.AST]:
    """Yield a statement's nodes, but only if its text matches `sign`, which saves time."""
    if statement.node and re.search(sign, statement.text):
        yield from ast.walk(statement.node)
