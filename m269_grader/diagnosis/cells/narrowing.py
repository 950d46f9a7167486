"""A plain notebook as a program with one check of our own, in place of its test cells.

Any experiment that works on an authored check then works on that one. Its test cells keep only the
visible statements that prepare for a test, such as imports, so it holds no hidden test.
"""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from m269_coach.assertions import is_assertion
from m269_coach.findings.stubs import is_idle
from m269_coach.recorded import Asserted
from m269_grader.analysis import notebook
from m269_grader.analysis.authorship import Authorship
from m269_grader.analysis.names import names_in
from m269_grader.analysis.statements import (
    DEFINITIONS,
    IMPORTS,
    Statement,
    statements,
    without,
)
from m269_grader.checks.check import Check
from m269_grader.course import files
from m269_grader.diagnosis.cells.visible import visible_text
from m269_grader.sandbox.protocol import Whole
from m269_grader.scoring.calls import calls_of
from m269_grader.scoring.program import Part, Program
from m269_grader.scoring.scheme import Scheme
from m269_grader.scoring.trial import Trial
from m269_util import Case

MOST_STATEMENTS = 25  # of one test cell, that become cases by themselves


def narrowed(
    scheme: Scheme, stem: str, program: Program, test: str, checks: Sequence[Check]
) -> Program:
    """Return a program down to one test cell, then these checks. Its parts keep their places."""
    tested = frozenset(name for each in scheme.checks[stem].values() for name in each.subjects)
    parts, tainted = list[Part](), {*tested}
    for cell, step, *_ in program.parts[: program.places[test] + 1]:
        assert isinstance(step, Whole)
        source = step.source and visible_text(scheme, stem, cell)
        if notebook.is_check(cell):
            python = names_in(source).python
            source = without(python, {n for s in _testing(python, tainted) for n in s.numbers})
            source = source if all(s.node for s in statements(python)) else ""
        parts.append(Part(cell, step._replace(source=source)))
    parts += [Part(parts[-1].cell, calls_of(check), check) for check in checks]
    given = Authorship(scheme.templates[stem]["cells"], ()).given
    return replace(program, parts=parts, failed={}, tested=tested, given=given)


def trial_of(test: Trial, check: Check, at: str = "") -> Trial:
    """Return the trial of one of our checks, where a test cell is, or where the one `at` is."""
    scheme, stem, at = test.scheme, test.stem, at or test.name
    program, model = (narrowed(scheme, stem, x, at, [check]) for x in (test.program, test.answers))
    return Trial(scheme, stem, program, check, test.stand_ins, model=model)


def _testing(python: str, tainted: set[str]) -> Iterator[Statement]:
    """Yield a test cell's statements that do more than prepare, and add to the `tainted` names.

    Those are the names whose values, or calls, depend on the student's answers.
    """
    for statement in statements(python):
        node = statement.node
        if statement.reads & tainted:
            tainted |= statement.binds
        has_imports = node and any(isinstance(part, IMPORTS) for part in ast.walk(node))
        prepares = (has_imports or isinstance(node, ast.Assign)) and not statement.reads & tainted
        if not (prepares or isinstance(node, DEFINITIONS)):
            yield statement


def statement_cases(test: Trial) -> list[Case]:
    """Return a test cell as cases: each assertion with what it needs, and then the whole cell."""
    program, earlier = test.answers, _left_out_above(test)
    whole = statements(program.python(program.places[test.name]))
    own = [s for s in whole if s.node and not is_idle(s.node)]
    codes = [
        _code([*_leading_to([*earlier, *own[:number]], free_names([statement])), statement])
        for number, statement in enumerate(own)
        if _has_an_assertion(statement)
    ]
    codes = codes[:: len(codes) // MOST_STATEMENTS + 1]
    codes.append(_code([*_leading_to(earlier, free_names(own)), *own]))
    return [Case(code, Asserted()) for code in dict.fromkeys(codes) if code]


def _left_out_above(test: Trial) -> list[Statement]:
    """Return the statements of the earlier test cells that a narrowed program doesn't run."""
    program, found, tainted = test.answers, list[Statement](), set[str]()
    for at, part in enumerate(program.parts[: program.places[test.name]]):
        if part.check:
            tainted.update(part.check.subjects)
            visible = names_in(visible_text(test.scheme, test.stem, part.cell)).python
            testing = {s.text for s in _testing(visible, tainted)}
            kept = {s.text for s in statements(visible)} - testing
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


def free_names(code: Iterable[Statement]) -> set[str]:
    """Return the names that some statements read before they bind them."""
    bound, free = set[str](), set[str]()
    for statement in code:
        is_block = isinstance(statement.node, ast.For | ast.With)
        free |= statement.reads - bound - (statement.binds if is_block else set())
        bound |= statement.binds
    return free


def _has_an_assertion(statement: Statement) -> bool:
    """Tell whether a statement can fail a test by itself."""
    if not statement.node or statement.defines:
        return False
    parts = [*ast.walk(statement.node)]
    return any(is_assertion(x) or isinstance(x, ast.With | ast.Raise) for x in parts)


def _code(found: Iterable[Statement]) -> str:
    """Return the text of some statements."""
    return "\n".join(statement.text for statement in found)


def names_used(cases: Iterable[Case]) -> list[str]:
    """Return the notebook's names that some cases may use."""
    return sorted({name for case in cases for name in free_names(statements(case.code))})


def data_files(trial: Trial) -> list[str]:
    """Return a digest of each of the student's own files, on which a search may depend."""
    own = [each for each in trial.program.files if not each.path.endswith(".ipynb")]
    return [files.digest(each.path.encode(errors="replace"), each.content) for each in own]
