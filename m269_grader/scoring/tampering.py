"""Code that can pass a test cell without being right. A person gives those marks."""

import ast
import builtins
import re
from collections.abc import Iterator, Mapping, Sequence

from m269_grader.analysis import notebook
from m269_grader.analysis.authorship import Authorship, statements_of
from m269_grader.analysis.notebook import Cell
from m269_grader.analysis.statements import IMPORTS, Statement, needed, statements
from m269_grader.checks.result import ManualReview

ASSERTION = re.compile(r"assert\w*|ok_|eq_|raises")  # the name of a function that judges
TEST_PACKAGES = ("nose", "pytest", "unittest", "numpy", "pandas", "math")
NEEDS = "a person to read it"


class Tampering:
    """Looks at one notebook. `model` has the model answer's cells, and `modules` the student's."""

    def __init__(
        self, authorship: Authorship, model: Sequence[Cell], modules: Mapping[str, str]
    ) -> None:
        self.authorship, self.modules = authorship, modules
        answers = [each for c in model if notebook.is_answer(c) for each in statements_of(c)]
        self.to_write = {name for each in answers if not _is_import(each) for name in each.binds}
        self.is_any_allowed = bool(_wildcards(answers))

    def review(self, cells: Sequence[Cell]) -> ManualReview | None:
        """Return why the work may be wrong, though it passes the test in the last cell."""
        given, own, in_order = list[Statement](), list[Statement](), list[Statement]()
        for cell in cells:
            for each in statements_of(cell):
                is_own = self.authorship.is_students(cell, each)
                brought = [*self._imported_by(each)]
                own += brought + [each] * is_own
                given += [each] * (not is_own)
                in_order += [each, *brought]
        test = statements_of(cells[-1])
        reads = {name for each in test for name in each.reads}

        for why in self._replaced(reads, given, own, in_order):
            return ManualReview(NEEDS, f"it replaces `{why}`, which the tests use to judge it")
        if not self.is_any_allowed and (suspects := _wildcards(own, in_order)):
            from_modules = [
                each for each in suspects if each.text in "".join(self.modules.values())
            ]
            if from_modules or {*needed(in_order, reads)} & {*suspects}:
                return ManualReview(
                    NEEDS, "it has a value that equals anything, such as `mock.ANY`"
                )
        return None

    def _imported_by(self, statement: Statement) -> Iterator[Statement]:
        """Yield the statements of the student's modules that an import brings into the notebook."""
        node = statement.node
        for each in node.names if isinstance(node, IMPORTS) else []:
            origin = getattr(node, "module", None) or each.name
            has_mock = "mock" in (text := self.modules.get(origin, ""))
            for inner in statements(text):
                is_taken = isinstance(node, ast.ImportFrom) and each.name in ("*", *inner.binds)
                if is_taken or _equals_anything(inner, has_mock=has_mock) or _patched(inner):
                    yield inner

    def _replaced(
        self, reads: set[str], given: list[Statement], own: list[Statement], every: list[Statement]
    ) -> Iterator[str]:
        """Yield the tests' tools that are no longer the instructor's when the test runs."""
        helpers = [each for each in needed(given, reads) if each.defines]
        reads = reads.union(*(each.reads for each in helpers))
        imported = {name for each in given if _is_import(each) for name in each.binds}
        judges = {
            each.defines for each in helpers if re.search(r"\bassert|AssertionError", each.text)
        }
        last = {name: each for each in every for name in each.binds}
        for name in sorted(reads - self.to_write):
            if (statement := last.get(name)) is None or statement not in own:
                continue
            if _is_import(statement):
                is_harmless = not ASSERTION.fullmatch(name) or re.match(
                    rf"from ({'|'.join(TEST_PACKAGES)})\b(?!.* as )", statement.text
                )
                yield from [] if is_harmless else [name]
            elif isinstance(statement.node, ast.Assign) and _is_number(statement.node.value):
                continue  # such as their own `pi`
            elif ASSERTION.fullmatch(name) or name in imported | judges | vars(builtins).keys():
                yield name

        words = {word for each in given for word in re.findall(r"\w+", each.text)}
        modules = {name for each in every if _is_import(each) for name in each.binds}
        for owner, name in (pair for each in own for pair in _patched(each)):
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
    """Return the statements in `own` that have a value that equals anything."""
    has_mock = any("mock" in each.text for each in [*own, *others])
    return [each for each in own if _equals_anything(each, has_mock=has_mock)]


def _equals_anything(statement: Statement, *, has_mock: bool) -> bool:
    """Tell whether a statement has `mock.ANY`, or an `__eq__` that can only be true."""
    for node in _nodes(statement, "ANY|__eq__"):
        match node:
            case ast.Attribute(_, "ANY") | ast.Name("ANY") if has_mock:
                return True
            case ast.ImportFrom(str(module), names) if "mock" in module:
                return any(each.name == "ANY" for each in names)
            case ast.FunctionDef("__eq__", _, body):
                results = [
                    each.value
                    for line in body
                    for each in ast.walk(line)
                    if isinstance(each, ast.Return)
                ]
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
