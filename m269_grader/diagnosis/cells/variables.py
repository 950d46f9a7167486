"""Diagnosing a variable that fails a test cell: how its value differs, and the line to change."""

import re
from dataclasses import replace
from difflib import get_close_matches
from functools import partial

from m269_coach.findings.finding import Finding, Kind
from m269_coach.findings.returns_none import IN_PLACE
from m269_coach.fixes import syntax
from m269_coach.fixes.size import measure, places
from m269_coach.fixes.task import Task as SearchTask
from m269_grader.analysis import notebook
from m269_grader.analysis.statements import free_names
from m269_grader.analysis.subjects import answered_in, set_by
from m269_grader.checks.check import Check, Requirement
from m269_grader.checks.result import Failure, Fix
from m269_grader.course.errors import Unreadable
from m269_grader.diagnosis import calls, fixes
from m269_grader.diagnosis.cells.differences import difference
from m269_grader.diagnosis.cells.inquiry import Diagnosed, Inquiry
from m269_grader.diagnosis.cells.narrowing import data_files, names_used, trial_of
from m269_grader.diagnosis.cells.statement_cases import statement_cases
from m269_grader.diagnosis.cells.wrapping import SETUP, making, wrap
from m269_grader.diagnosis.targets import MOST_CHARACTERS
from m269_grader.recording.statements import WRAPPER, search_in_a_cell
from m269_grader.recording.subject import DTYPES, Variable
from m269_grader.sandbox.protocol import Paste, Task
from m269_grader.sandbox.runner import Experiment
from m269_grader.scoring.follow_through import Edit
from m269_grader.scoring.judge import limited_judge
from m269_grader.scoring.program import PlacedStatement, Program
from m269_grader.scoring.trial import Trial
from m269_util import NO_RETURN, Case, Observation, agree

MOST_CELLS, MOST_REPAIRS = 2, 2  # that are searched
MOST_EARLIER = 8  # cells, that are tried for a fault which shows only later
MOST_LINES = 4  # in the one statement that is marked when there is no fix
SECONDS = 5.0  # to read a variable
CHANGE = re.compile(  # of a variable's value, in place
    rf"(\w+)\.(?:{'|'.join(sorted(IN_PLACE))}|pop)\(|shuffle\((\w+)"
)


def diagnose(inquiry: Inquiry, test: Trial, name: str, failure: Failure) -> Experiment[Diagnosed]:
    """Return the findings about a variable, and any fix."""
    trial, cases = trial_for(test, name)
    found = [] if test.stand_ins else (yield from _how_it_differs(inquiry, test, trial))
    own = making(trial)
    is_its_own_fault = not own or (yield from _model_cell_helps(inquiry, test, own[-1].part))
    above = [] if is_its_own_fault else (yield from _spoilt_above(inquiry, test, own))
    is_safe = not (fixes.reaches_out(trial.own) or (above and own[0].part == own[-1].part))
    fix = (yield from _find_a_fix(inquiry, test, trial, cases)) if is_safe else None
    is_wrong = any(each.kind is Kind.OTHER_VALUE for each in found)
    is_short = len(own) == 1 and own[0].end - own[0].start <= MOST_LINES
    if not fix and is_wrong and is_short and is_its_own_fault:
        lines = [*range(own[0].start + 1, own[0].end + 1)]
        text = f"`{name}` gets its value from one statement, at line {lines[0]}, so look there."
        cell = trial.program.parts[own[0].part].cell["id"]
        found.append(Finding(Kind.PLACE, text, "", name, cell, lines))
    failure = replace(failure, note=failure.note.replace(NO_RETURN, "").strip())
    return Diagnosed(found if fix else [*above, *found], fix, failure)


def _model_cell_helps(inquiry: Inquiry, test: Trial, part: int) -> Experiment[bool]:
    """Tell whether the test cell passes with the model answer's text in one of the answer cells."""
    label = notebook.grade_id(test.program.parts[part].cell)
    for at, twin in enumerate(test.answers.parts):
        if notebook.is_answer(twin.cell) and notebook.grade_id(twin.cell) == label:
            edit = Edit(part, test.answers.python(at), "")
            return test.name in (yield from inquiry.passing(test, edit))
    return False


def _spoilt_above(
    inquiry: Inquiry, test: Trial, own: list[PlacedStatement]
) -> Experiment[list[Finding]]:
    """Name an earlier answer cell that changes what a variable is made from, as by sorting it."""
    reads, program = {name for statement in own for name in statement.reads}, test.program
    earlier = [s for s in program.statements if s.part < own[-1].part and s.reads & reads]
    for part in [*dict.fromkeys(s.part for s in earlier[::-1])][:MOST_EARLIER]:
        cell = program.parts[part].cell
        if (made := answered_in(cell)) and (yield from _model_cell_helps(inquiry, test, part)):
            tested = {name for x in program.parts if x.check for name in x.check.subjects}
            name = max(made, key=tested.__contains__)
            text = f"Look at your cell above that makes `{name}`: these tests pass with the model "
            text += "answer's in its place."
            if reads & _changed_by([s for s in program.statements if s.part == part]):
                text += " Does it change any data that this answer uses?"
            return [Finding(Kind.WRONG_HELPER, text, f"it fails through the cell of `{name}`")]
    return []


def _changed_by(cell: list[PlacedStatement]) -> set[str]:
    """Return the variables from above whose values a cell seems to change."""
    changed = {"".join(each) for statement in cell for each in CHANGE.findall(statement.text)}
    return changed.union(*map(set_by, cell)).intersection(free_names(cell))


def trial_for(test: Trial, name: str) -> tuple[Trial, list[Case]]:
    """Return a trial about a variable, and the statements of its test cell as cases."""
    cases = statement_cases(test)
    uses = sorted({*names_used(cases)} - {name})
    return trial_of(test, Check(name, [Requirement("", 1)], uses=uses)), cases


def _how_it_differs(inquiry: Inquiry, test: Trial, trial: Trial) -> Experiment[list[Finding]]:
    """Look at the student's variable, and say how it isn't as the model answer's is."""
    name, seen = trial.name, (yield from _looked_at(trial.program, trial.name))
    if seen and seen[0] and seen[0].error.startswith("NameError") and not making(trial):
        return [_missing(trial)]
    variables = (inquiry.study.variables.get(x, {}) for x in inquiry.tests_down_to(test.name)[::-1])
    model = next((each[name] for each in variables if name in each), None)
    if not (model and seen and all(each and each.has_returned for each in seen)):
        return []
    [again, *_] = (yield from _looked_at(trial.answers, name)) or [None]
    if not (again and agree(again.value, model.value)):
        return []  # an earlier test, which isn't run here, has a part in its value
    value, kind, dtypes = (each.value for each in seen if each)
    yours = Variable(value, str(kind)[:60], [*map(str, dtypes)] if isinstance(dtypes, list) else [])
    with limited_judge() as caller:
        said = caller.call(partial(difference, yours, model, inquiry.study.secrets.are_in)).value
    if not said:
        return []
    topic = re.sub(r"has \d+ (\w+)\(s\), and .*", r"has the wrong number of \1s", said)
    return [Finding(Kind.OTHER_VALUE, f"`{name}` {said}.", f"it {topic}")]


def _looked_at(program: Program, name: str) -> Experiment[list[Observation | None]]:
    """Run a narrowed program, and observe a variable's value, its type and those of its columns."""
    codes = name, f"type({name}).__name__", DTYPES.format(name)
    pastes = [Paste(code, (), SECONDS, ()) for code in codes]
    results = yield [*program.files, *program.lead_up(name, program.places[name]), *pastes]
    return [] if isinstance(results, Unreadable) else [*map(calls.observed, pastes, results[-3:])]


def _missing(trial: Trial) -> Finding:
    """Say that there is no such variable, and point at any with a name like its own."""
    name, program = trial.name, trial.program
    own = [s for s in program.before(name) if not s.is_given]
    makers = {x.lower(): (x, s) for s in own for x in sorted(s.binds - program.tasks)}
    text = f"No variable is called `{name}`."
    if not (close := get_close_matches(name.lower(), sorted(makers), 1, 0.7)):
        return Finding(Kind.MISSING_NAME, text, "it isn't defined")
    similar, statement = makers[close[0]]
    cell, line = program.parts[statement.part].cell["id"], statement.start + 1
    text += f" Line {line} makes one that is called `{similar}`."
    return Finding(Kind.MISSING_NAME, text, "it has another name", name, cell, [line])


def _find_a_fix(
    inquiry: Inquiry, test: Trial, trial: Trial, cases: list[Case]
) -> Experiment[Fix | None]:
    """Search the last cells that work out the variable, after repairing any syntax error."""
    for part in [*dict.fromkeys(s.part for s in making(trial)[::-1])][:MOST_CELLS]:
        typed = trial.program.python(part)
        repairs = [texts[-1] for texts in syntax.repairs(typed)[:MOST_REPAIRS]]
        for python in repairs if syntax.error_in(typed) else [typed]:
            if fix := (yield from _confirmed(inquiry, test, trial, part, python)):
                return fix
            for text in (yield from _search(trial.edited(part, python), part, cases)):
                if fix := (yield from _confirmed(inquiry, test, trial, part, text)):
                    return fix
    return None


def _confirmed(
    inquiry: Inquiry, test: Trial, trial: Trial, part: int, new: str
) -> Experiment[Fix | None]:
    """Return a cell's new text as a fix, if it is a small change that the real tests pass."""
    old, cell = trial.program.python(part), trial.program.parts[part].cell["id"]
    size = measure(f"def f():\n{old}", f"def f():\n{new}")
    if old == new or not (size.is_small or size.new_lines == size.old_lines == 1):
        return None
    fix = Fix(cell, places(old, new), old.strip("\n"), new.strip("\n"), size.is_slight)
    found = yield from inquiry.confirmed(test, fix, Edit(part, new, trial.name), set())
    return found if found and found.is_whole else None


def _search(trial: Trial, part: int, cases: list[Case]) -> Experiment[list[str]]:
    """Return the texts of one cell after each change that the search claims to be a fix."""
    wrapped = wrap(trial, part)
    if not wrapped or len(wrapped.cell) > MOST_CHARACTERS:
        return []
    listed = wrapped.leading(cases)
    task = SearchTask(WRAPPER, SETUP, [listed], [wrapped.own], wrapped.model, uses=wrapped.uses)
    key = trial.stem, wrapped.own, *data_files(trial), *(case.code for case in listed)
    found = yield [*trial.program.files, Task(key, partial(search_in_a_cell, task, wrapped.call))]
    claims = [each for each in fixes.claims_in(found, 1) if each.is_whole and each.texts]
    return [wrapped.unwrapped(each.texts[-1]) for each in claims]
