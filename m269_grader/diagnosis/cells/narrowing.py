"""A plain notebook as a program with one check of our own, in place of its test cells.

Any experiment that works on an authored check then works on that one. Its test cells keep only the
visible statements that prepare for a test, such as imports, so it holds no hidden test.
"""

import ast
import builtins
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from m269_grader.analysis import notebook
from m269_grader.analysis.authorship import Authorship
from m269_grader.analysis.names import names_in
from m269_grader.analysis.statements import (
    DEFINITIONS,
    IMPORTS,
    Statement,
    free_names,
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


def narrowed(
    scheme: Scheme, stem: str, program: Program, test: str, checks: Sequence[Check]
) -> Program:
    """Return a program down to one test cell, then these checks. Its parts keep their places."""
    tested = frozenset(name for each in scheme.checks[stem].values() for name in each.subjects)
    parts, testing = list[Part](), [*left_out(scheme, stem, program)]
    for at, (cell, step, *_) in enumerate(program.parts[: program.places[test] + 1]):
        assert isinstance(step, Whole)
        source = step.source and visible_text(scheme, stem, cell)
        if notebook.is_check(cell):
            python = names_in(source).python
            source = without(python, {n for part, s in testing if part == at for n in s.numbers})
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


def left_out(scheme: Scheme, stem: str, program: Program) -> Iterator[tuple[int, Statement]]:
    """Yield each visible statement of a test cell that does more than prepare, after its part.

    That is any that depends on the student's answers, or puts a stand-in of its own in the place of
    a function, as a test may to see that it is called.
    """
    tainted = {name for each in scheme.checks[stem].values() for name in each.subjects}
    functions = {*dir(builtins), *tainted}
    for at, (cell, *_) in enumerate(program.parts):
        if not notebook.is_check(cell):
            functions |= names_in(cell["source"]).functions
            continue
        for statement in statements(names_in(visible_text(scheme, stem, cell)).python):
            node, is_import = statement.node, isinstance(statement.node, IMPORTS)
            replaces = bool(statement.binds & (functions - {"_"})) and not is_import
            if statement.reads & tainted or replaces:
                tainted |= statement.binds
            is_ready = not statement.reads & tainted and _prepares(statement)
            if replaces or not (is_ready or isinstance(node, DEFINITIONS)):
                yield at, statement


def _prepares(statement: Statement) -> bool:
    """Tell whether a statement imports something, or sets a variable and no module's member."""
    if isinstance(statement.node, ast.Assign):
        return not any(isinstance(each, ast.Attribute) for each in statement.node.targets)
    return bool(statement.node and any(isinstance(x, IMPORTS) for x in ast.walk(statement.node)))


def names_used(cases: Iterable[Case]) -> list[str]:
    """Return the notebook's names that some cases may use."""
    return sorted({name for case in cases for name in free_names(statements(case.code))})


def data_files(trial: Trial) -> list[str]:
    """Return a digest of each of the student's own files, on which a search may depend."""
    own = [each for each in trial.program.files if not each.path.endswith(".ipynb")]
    return [files.digest(each.path.encode(errors="replace"), each.content) for each in own]
