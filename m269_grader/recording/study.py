"""Studying one notebook: running its model answer under the tests, and making cases from that."""

import ast
import builtins
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import deepcopy
from time import process_time
from typing import Any

from m269_coach import assertions, storing
from m269_coach.fixes.search import watchdog
from m269_grader.analysis.names import parse
from m269_grader.recording import leniency, recorder
from m269_grader.recording.functions import FunctionCases
from m269_grader.recording.model import Model, Signs
from m269_grader.recording.new_calls import NewCalls
from m269_grader.recording.objects import scripts_for
from m269_grader.recording.recorder import CallRecorder, Recording, Watching
from m269_grader.recording.subject import (
    DTYPES,
    Example,
    Plan,
    PlannedCell,
    PlannedSubject,
    Study,
    Subject,
    Variable,
)
from m269_grader.recording.values import Writer
from m269_util import Caller, ipython_shell, is_plain, plain, text_of

SLOW_CELL = 1.5  # seconds. Such a test isn't probed, so it is taken to let anything pass
MOST_CHARACTERS = 2_000_000  # of a variable's text


def study(plan: Plan, beat: Callable[[], object]) -> str:
    """Return the `Study` of a notebook, stored. `beat` is a sign of life."""
    sys.setrecursionlimit(3 * sys.getrecursionlimit())  # each call of a subject is now two
    visible = Run(plan, beat).through(is_whole=False) if plan.subjects else Recording()
    public = {cell.check for cell in plan.cells if cell.check and cell.is_public}
    visible.calls = [call for call in visible.calls if call.check in public]
    (run := Run(plan, beat)).through(is_whole=True)
    answers = [x.value for each in run.variables.values() for x in each.values()]
    scalars = [each for each in answers if isinstance(each, int | float | str)]
    plan = plan._replace(secrets=plan.secrets.and_those_in(text_of(scalars)))
    subjects = []
    for planned in plan.subjects:
        try:
            subjects.append(_subject(planned, plan, run, visible, beat))
        except Exception:  # its values may do anything. Its tests' own statements still serve
            subjects.append(Subject(planned.name, planned.checks))
    return storing.dumps(Study(subjects, run.variables))


def _subject(
    planned: PlannedSubject, plan: Plan, run: "Run", visible: Recording, beat: Callable[[], object]
) -> Subject:
    """Return the cases of one function or class, from the `run` with its hidden tests."""
    caller, whole = Caller({}, is_watching=False), run.recorder.recording
    model, subject = Model(planned, plan, caller), Subject(planned.name, planned.checks)
    groups: list[list[tuple[Example, Signs]]] = []
    with caller.limited(watchdog(lambda: model.bench.work, beat), scripted=True):
        if not callable(model.definition) or model.reaches_out:
            return subject
        if isinstance(model.definition, type):
            for cell in (each for each in plan.cells if each.check in planned.checks):
                groups.append(
                    scripts_for(cell.check, cell.whole, model, whole, visible, plan.secrets)
                )
        else:
            tolerated = leniency.tolerated(run.refused[planned.name])
            tested = FunctionCases(model, planned.checks, whole, visible, tolerated)
            subject, groups = tested.subject(), [NewCalls(tested, plan.secrets).examples()]
        for found in groups:
            new, practice = model.choose(found, for_the_coach=plan.for_the_coach)
            subject.new.extend(new)
            subject.practice.extend(practice)
    return subject


class Run:
    """One run of the model answer's cells in this process's shell, from a clean start."""

    def __init__(self, plan: Plan, beat: Callable[[], object]) -> None:
        self.plan, self.beat, self.shell = plan, beat, ipython_shell()
        self.variables: dict[str, dict[str, Variable]] = {}
        self.refused = defaultdict[str, set[str]](set)  # the probes, by the function's name
        self.given: dict[str, Any] = {}
        writer = Writer(self.given, _keywords(plan), [cell.whole for cell in plan.cells])
        self.recorder = CallRecorder({each.name for each in plan.subjects}, plan.given, writer)

    def through(self, *, is_whole: bool) -> Recording:
        """Run every cell, with or without its hidden tests, and return what was recorded."""
        names, notes = self.shell.user_ns, assertions.Notes(self.recorder.hear)
        first_names = dict(names)
        vars(builtins).update({assertions.NAME: notes, recorder.NAME: self.recorder.watch})
        self.shell.ast_transformers = [Watching(), assertions.Noting()]
        for cell in self.plan.cells:
            self.recorder.check, self.recorder.is_in_answer = cell.check, cell.is_answer
            self.given |= {name: names[name] for name in self.plan.given if name in names}
            if is_whole and cell.variables:
                self.variables[cell.check] = dict(_described(cell, names))
            start, outcome = process_time(), self._run(cell.whole if is_whole else cell.visible)
            if is_whole and cell.check and process_time() - start < SLOW_CELL:
                self._probe(cell, outcome)
        names.clear()
        names |= first_names
        return self.recorder.recording

    def _run(self, source: str) -> tuple[bool, str]:
        """Run a cell. Return whether it ended well, and any number that may be its marks."""
        self.beat()
        done = self.shell.run_cell(source)
        is_number = isinstance(plain(done.result), int | float)
        return done.success, text_of(done.result) if is_number else ""

    def _probe(self, cell: PlannedCell, outcome: tuple[bool, str]) -> None:
        """Run a test cell again for each probe of its functions, and note those that it refuses."""
        calls = [x for x in self.recorder.recording.calls if x.check == cell.check and not x.owner]
        if not (calls and self._outcome_with(cell, "", lambda work: work()) == outcome):
            return
        for name in dict.fromkeys(call.subject for call in calls):
            own, refused = [call for call in calls if call.subject == name], self.refused[name]
            for probe in leniency.worth_trying(own, refused):
                if self._outcome_with(cell, name, leniency.PROBES[probe]) != outcome:
                    refused.add(probe)

    def _outcome_with(
        self, cell: PlannedCell, name: str, probe: leniency.Probe
    ) -> tuple[bool, str]:
        """Run a test cell with one function's calls probed, and then put the names back."""
        names = self.shell.user_ns
        before = dict(names)
        self.recorder.alter = lambda called, work: probe(work) if called == name else work()
        try:
            return self._run(cell.whole)
        finally:
            self.recorder.alter = None
            names |= before


def _described(cell: PlannedCell, names: dict[str, Any]) -> Iterator[tuple[str, Variable]]:
    """Yield each variable that a cell is about to test, if it is data."""
    for name in (each for each in cell.variables if each in names and not callable(names[each])):
        with suppress(MemoryError, RecursionError):
            value = deepcopy(plain(names[name]))
            if is_plain(value) and len(text_of(value)) < MOST_CHARACTERS:
                dtypes = eval(DTYPES.format(name), names)
                yield name, Variable(value, type(names[name]).__name__, dtypes)


def _keywords(plan: Plan) -> set[str]:
    """Return the strings that the model answer names, which a new input mustn't misspell."""
    trees = filter(None, (parse(cell.whole)[1] for cell in plan.cells if cell.is_answer))
    values = [n.value for tree in trees for n in ast.walk(tree) if isinstance(n, ast.Constant)]
    return {value for value in values if isinstance(value, str) and value.strip()}
