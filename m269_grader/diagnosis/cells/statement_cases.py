"""A test cell's own statements as cases, for when only they can judge some code."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence

from m269_coach.assertions import is_assertion
from m269_coach.findings.stubs import is_idle
from m269_coach.recorded import Asserted
from m269_grader.analysis.names import names_in
from m269_grader.analysis.statements import IMPORTS, Statement, free_names, statements
from m269_grader.diagnosis.cells.narrowing import left_out
from m269_grader.diagnosis.cells.visible import visible_text
from m269_grader.scoring.trial import Trial
from m269_util import Case

MOST_STATEMENTS = 25  # of one test cell, that become cases by themselves


def statement_cases(test: Trial) -> list[Case]:
    """Return a test cell as cases: each of its tests with what that needs, and the whole cell."""
    program, earlier = test.answers, _left_out_above(test)
    whole = statements(program.python(program.places[test.name]))
    own = [s for s in whole if s.node and not is_idle(s.node)]
    helpers = {s.defines for s in [*program.before(test.name), *own] if "assert" in s.text}
    codes, methods = list[str](), list[str]()
    for number, statement in enumerate(own):
        lead = _code([*_leading_to([*earlier, *own[:number]], free_names([statement])), statement])
        methods += [f"{lead}\n{call}" for call in _calls_of_methods(statement)]
        codes += [lead] if _can_fail(statement, helpers) else []
    codes = methods or codes  # a runner of `unittest` would only run those methods all at once
    codes = codes[:: len(codes) // MOST_STATEMENTS + 1]
    codes += [] if methods else [_code([*_leading_to(earlier, free_names(own)), *own])]
    return [Case(code, Asserted()) for code in dict.fromkeys(codes) if code]


def _calls_of_methods(statement: Statement) -> Iterator[str]:
    """If a statement defines a class for `unittest`, yield code that runs each of its tests."""
    node = statement.node
    for method in node.body if isinstance(node, ast.ClassDef) and node.bases else []:
        if isinstance(method, ast.FunctionDef) and method.name.startswith("test"):
            test = f"{statement.defines}({method.name!r})"
            yield f"import unittest\nunittest.TestSuite([{test}]).debug()"


def _left_out_above(test: Trial) -> list[Statement]:
    """Return the statements of the earlier test cells that a narrowed program doesn't run."""
    scheme, program, found = test.scheme, test.answers, list[Statement]()
    testing = {(at, statement.text) for at, statement in left_out(scheme, test.stem, program)}
    for at, part in enumerate(program.parts[: program.places[test.name]]):
        if part.check:
            visible = statements(names_in(visible_text(scheme, test.stem, part.cell)).python)
            kept = {s.text for s in visible if (at, s.text) not in testing}
            found += [s for s in statements(program.python(at)) if s.node and s.text not in kept]
    return found


def _leading_to(code: Sequence[Statement], names: set[str]) -> list[Statement]:
    """Return the statements that give some names the values which they have at the end.

    Tests use the same few names again and again, so whatever precedes an assignment is left out.
    """
    made = {name for s in code if not isinstance(s.node, IMPORTS) for name in s.binds}
    wanted, found = {*names}, list[Statement]()
    for statement in (s for s in reversed(code) if s.node and not is_assertion(s.node)):
        checkers = {*re.findall(r"(\w+)\.assert", statement.text)}
        changed = statement.changes - checkers
        changed &= changed if isinstance(statement.node, ast.Expr) else made
        if wanted & (statement.binds | changed):
            found.insert(0, statement)
            wanted -= statement.binds if isinstance(statement.node, ast.Assign) else set()
            wanted |= free_names([statement])
    return found


def _can_fail(statement: Statement, helpers: set[str]) -> bool:
    """Tell whether a statement is a test by itself. The `helpers` have assertions in them."""
    if not statement.node or statement.defines:
        return False
    parts = [*ast.walk(statement.node)]
    return bool(statement.reads & helpers) or any(
        is_assertion(x) or isinstance(x, ast.With | ast.Raise) for x in parts
    )


def _code(found: Iterable[Statement]) -> str:
    """Return the text of some statements."""
    return "\n".join(statement.text for statement in found)
