"""Small changes to the model answer that give other results, and still get full marks.

A hunt in the sandbox only proposes them. Each is then marked by the real tests, and so is the
assertion that should catch it.
"""

import ast
import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from m269_coach.cases import at_small_sizes
from m269_coach.fixes.size import hunks
from m269_grader.analysis import notebook
from m269_grader.analysis.statements import statements
from m269_grader.auditing.mutating import Hunt, Mutant, hunt
from m269_grader.auditing.remark import Test
from m269_grader.course.errors import Unreadable
from m269_grader.diagnosis import fixes, new_inputs
from m269_grader.diagnosis.cells import variables, wrapping
from m269_grader.diagnosis.cells.derived import derived_from
from m269_grader.diagnosis.cells.narrowing import names_used, trial_of
from m269_grader.diagnosis.cells.statement_cases import statement_cases
from m269_grader.diagnosis.cells.studies import definition_for
from m269_grader.diagnosis.targets import with_definition
from m269_grader.recording.statements import WRAPPER
from m269_grader.recording.subject import Study, Subject
from m269_grader.sandbox.jobs import StepResult
from m269_grader.sandbox.protocol import Task
from m269_grader.sandbox.runner import Experiment
from m269_grader.scoring.program import Program
from m269_grader.scoring.running import NotebookRun
from m269_grader.scoring.trial import Trial

MOST_SHOWN = 5  # for one answer

Marks = list[tuple[float, bool]]  # what each check gives, and whether it passes


class Survivor(NamedTuple):
    """A change that no test catches.

    Attributes:
        line: The first that changes, in its cell.
        old: The lines that it replaces.
        new: The lines that it puts there.
        test: The one that should catch it.
        catch: What to add to that.
        is_unusual: Whether that has an input which is unlike any that they have.
    """

    line: int
    old: list[str]
    new: list[str]
    test: Test
    catch: str
    is_unusual: bool


class Hunted(NamedTuple):
    """An answer, how many changes to it were tried, and those that survive."""

    name: str
    tried: int
    survivors: list[Survivor]


class Quarry(NamedTuple):
    """A hunt, the part of the program that it changes, and that part's text for each mutant."""

    hunt: Hunt
    part: int
    edited: Callable[[str], str]


def answers_in(run: NotebookRun) -> list[tuple[str, list[str]]]:
    """Return each answer in the model answer's notebook, with its checks. A name may come twice."""
    found: dict[tuple[str, int], list[str]] = {}
    for check in filter(None, (part.check for part in run.program.parts)):
        for name in check.subjects if check.is_test_cell or check.table else [check.name]:
            setting = [s.part for s in run.program.before(check.name) if name in s.binds]
            own = [at for at in setting if notebook.is_answer(run.program.parts[at].cell)]
            found.setdefault((name, max(own, default=-1)), []).append(check.name)
    return [(name, checks) for (name, _), checks in found.items()]


def of(
    run: NotebookRun, study: Study, name: str, tests: list[str], work: int
) -> Experiment[Hunted]:
    """Find the survivors of one answer, which these checks test."""
    subject = replace(study.subject(name, tests) or Subject(name, tests), checks=tests)
    found, quarry = Hunted(name, 0, []), (yield from _quarry(run, subject, work))
    if not quarry or fixes.reaches_out(s for s in run.program.statements if s.part == quarry.part):
        return found
    task = Task((run.stem, name, *tests), partial(hunt, quarry.hunt))
    results = yield [*run.program.files, *run.program.modules, task]
    if isinstance(results, Unreadable) or not results[-1].found:
        return found
    tried, claims = json.loads(results[-1].found)
    for mutant in sorted((Mutant(*each) for each in claims), key=lambda each: each.is_unusual):
        old, new = run.program.python(quarry.part), quarry.edited(mutant.text)
        home, program = _home(run, subject, mutant.probe), run.program.edited(quarry.part, new)
        if len(found.survivors) < MOST_SHOWN and (
            yield from _survives(run, program, home, mutant.catch)
        ):
            [(start, end, lines), *_] = hunks(old, new)
            change = start + 1, old.split("\n")[start:end], lines
            test = Test.of(run, home.name)
            found.survivors.append(Survivor(*change, test, mutant.catch, mutant.is_unusual))
    return found._replace(tried=tried)


def _quarry(run: NotebookRun, subject: Subject, work: int) -> Experiment[Quarry | None]:
    """Return what to hunt, in the way for the answer's kind."""
    last = run.trial(subject.checks[-1])
    if not last.check.is_test_cell:
        return (yield from _of_a_check(last, work))
    if definition_for(last.answers, last.name, subject.name):
        return _of_a_definition(run, subject, work)
    return _of_a_variable(run, subject.name, subject.checks, work)


def _home(run: NotebookRun, subject: Subject, probe: str) -> Trial:
    """Return the test in which a new case belongs: one with cases like it, and with marks."""
    alike = {each.check for each in subject.examples if each.case.code == probe}
    trials = map(run.trial, subject.checks)
    return max(trials, key=lambda each: (bool(each.check.marked), each.name in alike))


def _survives(run: NotebookRun, mutant: Program, home: Trial, catch: str) -> Experiment[bool]:
    """Tell whether a mutant gets the model answer's marks, and `catch` would tell the two apart."""
    full = _marks(run, run.program, run.results)
    if (yield from _marks_of(run, mutant)) != full:
        return False
    if not home.check.is_test_cell:
        return True  # the hunt has judged that case just as the grader would
    at = run.program.places[home.name]
    code = run.program.parts[at].cell["source"].split("\n")
    last = statements(run.program.python(at))[-1:]  # an expression there may give the marks
    end = last[0].start if last and isinstance(last[0].node, ast.Expr) else len(code)
    stricter = "\n".join([*code[:end], catch, *code[end:]])
    if (yield from _marks_of(run, run.program.edited(at, stricter))) != full:
        return False
    return (yield from _marks_of(run, mutant.edited(at, stricter))) != full


def _marks_of(run: NotebookRun, program: Program) -> Experiment[Marks]:
    """Run a version of the notebook, and return what each check gives it."""
    results = yield [*program.files, *program.steps]
    if isinstance(results, Unreadable):
        return []
    return _marks(run, program, results[len(program.files) :])


def _marks(run: NotebookRun, program: Program, results: list[StepResult]) -> Marks:
    """Return each check's marks, but for students' own tables."""
    marked = [(x, gave) for x, gave in zip(program.parts, results) if x.check and not x.check.table]
    judged = [run.scheme.judge(*each).result for each in marked]
    return [(each.score, each.right) for each in judged]


def _in_place(trial: Trial, hunt: Hunt) -> Quarry:
    """Return the quarry for the function or class that a trial's check is about."""
    definition = trial.definitions[-1]
    cell = trial.program.python(definition.part)
    return Quarry(hunt, definition.part, partial(with_definition, cell, definition))


def _of_a_check(trial: Trial, work: int) -> Experiment[Quarry]:
    """Return the quarry for a function with hidden cases."""
    check, answer = trial.check, trial.answers.start_of(trial.name)
    tested = [case for each in check.marked for case in at_small_sizes(each.cases)]
    probes = yield from new_inputs.cases_for(trial)
    return _in_place(trial, Hunt(check.name, check.setup, answer, check.uses, tested, probes, work))


def _of_a_definition(run: NotebookRun, subject: Subject, work: int) -> Quarry:
    """Return the quarry for a function or a class with test cells."""
    tested = [case for test in subject.checks for case in statement_cases(run.trial(test))]
    probes = [each.case for each in subject.examples]
    uses = sorted({*names_used([*tested, *probes])} - {subject.name})
    check = replace(derived_from(subject).check, uses=uses)
    trial = trial_of(run.trial(subject.checks[-1]), check)
    answer = trial.answers.start_of(subject.name)
    return _in_place(trial, Hunt(subject.name, "", answer, uses, tested, probes, work))


def _of_a_variable(run: NotebookRun, name: str, tests: list[str], work: int) -> Quarry | None:
    """Return the quarry for the last cell that works out a variable."""
    trial, cases = variables.trial_for(run.trial(tests[0]), name)
    part = max((statement.part for statement in wrapping.making(trial)), default=-1)
    if not (wrapped := wrapping.wrap(trial, part)):
        return None
    tested, code = wrapped.leading(cases), (WRAPPER, wrapping.SETUP, wrapped.own, wrapped.uses)
    return Quarry(Hunt(*code, tested, [], work, wrapped.lead, name), part, wrapped.unwrapped)
