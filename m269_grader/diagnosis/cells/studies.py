"""Having each notebook of a plain assignment studied, once for the whole class."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from m269_coach.cases import load_trusted
from m269_grader.analysis import notebook
from m269_grader.analysis.names import names_in
from m269_grader.analysis.statements import DEFINITIONS, IMPORTS, statements
from m269_grader.analysis.subjects import set_by
from m269_grader.checks.check import Check, Requirement
from m269_grader.course import files
from m269_grader.course.errors import Unreadable
from m269_grader.diagnosis.cells.narrowing import narrowed
from m269_grader.diagnosis.cells.visible import visible_text
from m269_grader.recording.secrets import Secrets
from m269_grader.recording.study import study
from m269_grader.recording.subject import (
    Example,
    Plan,
    PlannedCell,
    PlannedSubject,
    Study,
    Subject,
    Variable,
)
from m269_grader.sandbox.protocol import Task, Whole
from m269_grader.sandbox.runner import Experiment, Runner
from m269_grader.scoring.program import PlacedStatement, Program
from m269_grader.scoring.running import NotebookRun, Restored, run_submission
from m269_grader.scoring.scheme import Scheme

LARGEST_FILE = 5 << 20  # bytes. The words of a larger one aren't taken to be public
Studies = dict[str, Study]  # by the notebook's name


def of(scheme: Scheme, runner: Runner, *, for_the_coach: bool = False) -> Studies:
    """Return what each notebook's test cells do. One that can't be studied has an empty study."""
    if not scheme.whole_cells:
        return {}
    found = {stem: Study() for stem in scheme.checks}
    run = run_submission(scheme, Restored(scheme.model, scheme.model_files))
    [model] = runner.run([run], scheme.support)
    if isinstance(model, Unreadable):
        return found
    secrets = secrets_of(scheme)
    plans = [(each, _plan(each, secrets, for_the_coach)) for each in model.notebooks.values()]
    return found | dict(runner.run((_studied(*each) for each in plans), scheme.support))


def secrets_of(scheme: Scheme) -> Secrets:
    """Return the words and numbers that only an assignment's hidden tests have."""
    cells = [(stem, cell) for stem, each in scheme.templates.items() for cell in each["cells"]]
    public = [visible_text(scheme, stem, cell) for stem, cell in cells]
    small = (file for file in scheme.support.values() if file.stat().st_size < LARGEST_FILE)
    public += [files.decode(file.read_bytes())[0] for file in small]
    code = [cell["source"] for _, cell in cells if notebook.is_code(cell)]
    return Secrets.of(code, "\n".join(public))


def definition_for(model: Program, test: str, name: str) -> PlacedStatement | None:
    """Return the `def` or `class` that has given the model answer a name, when a test cell runs."""
    binding = [s for s in model.before(test) if name in s.binds]
    own = [s for s in binding if notebook.is_answer(model.parts[s.part].cell)]
    return own[-1] if own and own[-1].defines == name else None


def _plan(run: NotebookRun, secrets: Secrets, for_the_coach: bool) -> Plan:
    """Return what to study in one notebook of the model answer."""
    scheme, model = run.scheme, run.program
    cells, tests = [], dict[PlacedStatement, list[str]]()
    answers = [s for s in model.statements if notebook.is_answer(model.parts[s.part].cell)]
    values = {name for s in answers if not s.is_code for name in set_by(s)}
    values &= {name for check in scheme.checks[run.stem].values() for name in check.depends_on}
    for cell, step, check, _ in model.parts:
        assert isinstance(step, Whole)
        name, variables = check.name if check else "", []
        for subject in check.subjects if check else ():
            if definition := definition_for(model, name, subject):
                tests.setdefault(definition, []).append(name)
            else:
                variables.append(subject)
        visible = step.source and visible_text(scheme, run.stem, cell)
        is_public = not (check and run.trial(name).names_reached & values)
        planned = PlannedCell(visible, step.source, name, notebook.is_answer(cell), variables)
        cells.append(planned._replace(is_public=is_public))
    given = sorted(
        {name for cell in cells if not cell.is_answer for name in _tools_in(cell.visible)}
    )
    subjects = []
    for definition, checks in tests.items():
        check = Check(definition.defines, [Requirement("", 1)], uses=given)
        start = narrowed(scheme, run.stem, model, checks[-1], [check]).start_of(check.name)
        subjects.append(PlannedSubject(check.name, checks, start))
    return Plan(cells, subjects, given, secrets, for_the_coach)


def _tools_in(source: str) -> Iterator[str]:
    """Yield the names that a cell defines or imports."""
    for statement in statements(names_in(source).python):
        if isinstance(statement.node, (*DEFINITIONS, *IMPORTS)):
            yield from statement.binds - {"*"}


def _studied(run: NotebookRun, plan: Plan) -> Experiment[tuple[str, Study]]:
    """Study a notebook in the sandbox. No student's code runs there, so the result is trusted."""
    scheme = run.scheme
    assert scheme.whole_cells
    if not (plan.subjects or any(cell.variables for cell in plan.cells)):
        return run.stem, Study()
    as_a_kernel = Whole("pass", 3 * scheme.whole_cells.seconds + 30)  # it also allows the time
    results = yield [*run.program.files, as_a_kernel, Task(run.stem, partial(study, plan))]
    if isinstance(results, Unreadable) or not results[-1].found:
        return run.stem, Study()
    found: Study = load_trusted(json.loads(results[-1].found), Study, Subject, Example, Variable)

    def allowed(examples: list[Example]) -> list[Example]:
        """Return the new inputs that the instructor hasn't ruled out."""
        return [each for each in examples if scheme.new_inputs.allows(each.case.code)]

    subjects = [
        replace(x, new=allowed(x.new), practice=allowed(x.practice)) for x in found.subjects
    ]
    return run.stem, replace(found, subjects=subjects, secrets=plan.secrets)
