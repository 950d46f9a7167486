"""Diagnosing a variable that fails a test cell: how its value differs, and the line to change.

The search for a fix edits functions. So a cell is *wrapped*: it becomes the body of a function,
whose parameters are the variables from above, and which returns those that the test needs.
"""

import ast
import re
from dataclasses import replace
from difflib import get_close_matches
from functools import partial

from m269_coach.findings.finding import Finding, Kind
from m269_coach.fixes import syntax
from m269_coach.fixes.bench import Snippet, Start
from m269_coach.fixes.size import Hunk, hunks, measure, places, with_hunks
from m269_coach.fixes.task import Task as SearchTask
from m269_grader.analysis import notebook
from m269_grader.analysis.statements import IMPORTS, needed
from m269_grader.analysis.subjects import set_by
from m269_grader.checks.check import Check, Requirement
from m269_grader.checks.result import Failure, Fix
from m269_grader.course.errors import Unreadable
from m269_grader.diagnosis import calls, fixes
from m269_grader.diagnosis.cells.differences import difference
from m269_grader.diagnosis.cells.inquiry import Diagnosed, Inquiry
from m269_grader.diagnosis.cells.narrowing import (
    data_files,
    free_names,
    names_used,
    statement_cases,
    trial_of,
)
from m269_grader.diagnosis.targets import MOST_CHARACTERS
from m269_grader.recording.statements import WRAPPER, search_in_a_cell
from m269_grader.recording.subject import DTYPES, Variable
from m269_grader.sandbox.protocol import Paste, Task
from m269_grader.sandbox.runner import Experiment
from m269_grader.scoring.follow_through import Edit
from m269_grader.scoring.judge import limited_judge
from m269_grader.scoring.program import PlacedStatement
from m269_grader.scoring.trial import Trial
from m269_util import Case

MOST_CELLS, MOST_REPAIRS = 2, 2  # that are searched
MOST_LINES = 4  # in the one statement that is marked when there is no fix
SECONDS = 5.0  # to read a variable


def diagnose(inquiry: Inquiry, test: Trial, name: str, failure: Failure) -> Experiment[Diagnosed]:
    """Return the findings about a variable, and any fix."""
    cases = statement_cases(test)
    uses = sorted({*names_used(cases)} - {name})
    trial = trial_of(test, Check(name, [Requirement("", 1)], uses=uses))
    found = [] if test.stand_ins else (yield from _how_it_differs(inquiry, test, trial))
    fix = (
        None
        if fixes.reaches_out(trial.own)
        else (yield from _find_a_fix(inquiry, test, trial, cases))
    )
    own = _making(trial)
    is_wrong = any(each.kind is Kind.OTHER_VALUE for each in found)
    if not fix and is_wrong and len(own) == 1 and own[0].end - own[0].start <= MOST_LINES:
        lines = [*range(own[0].start + 1, own[0].end + 1)]
        text = f"`{name}` gets its value from one statement, at line {lines[0]}, so look there."
        cell = trial.program.parts[own[0].part].cell["id"]
        found.append(Finding(Kind.PLACE, text, "", name, cell, lines))
    return Diagnosed(found, fix, failure)


def _making(trial: Trial) -> list[PlacedStatement]:
    """Return the student's statements that work out the variable, and no other tested answer."""
    code = [s for s in trial.program.before(trial.name) if set_by(s) or _calls_a_method(s)]
    found = needed(code, {trial.name}, trial.program.tasks - {trial.name})
    found = [s for s in found if not (s.is_given or isinstance(s.node, IMPORTS))]
    last = max((s.part for s in found if trial.name in set_by(s)), default=-1)
    return [s for s in found if s.part <= last or set_by(s)]


def _calls_a_method(statement: PlacedStatement) -> bool:
    """Tell whether a statement may change a variable in place, and doesn't only show it."""
    match statement.node:
        case ast.Expr(ast.Call(ast.Attribute(_, method))):
            return method not in ("head", "tail", "info", "describe", "plot", "sample", "show")
        case ast.Expr():
            return False
    return not isinstance(statement.node, ast.Assert)


def _how_it_differs(inquiry: Inquiry, test: Trial, trial: Trial) -> Experiment[list[Finding]]:
    """Look at the student's variable, and say how it isn't as the model answer's is."""
    name, program = trial.name, trial.program
    pastes = [
        Paste(code, (), SECONDS, ())
        for code in (name, f"type({name}).__name__", DTYPES.format(name))
    ]
    results = yield [*program.files, *program.lead_up(name, program.places[name]), *pastes]
    seen = [] if isinstance(results, Unreadable) else [*map(calls.observed, pastes, results[-3:])]
    if seen and seen[0] and seen[0].error.startswith("NameError") and not _making(trial):
        own = sorted(
            {x for s in program.before(name) if not s.is_given for x in s.binds} - program.tasks
        )
        text = f"No variable is called `{name}`."
        for similar in get_close_matches(name.lower(), own, 1, 0.7) or [
            x for x in own if x.lower() == name.lower()
        ]:
            [*_, last] = (s for s in program.before(name) if similar in s.binds)
            cell = program.parts[last.part].cell["id"]
            text = f"{text} Line {last.start + 1} makes one that is called `{similar}`."
            return [
                Finding(
                    Kind.MISSING_NAME, text, "it has another name", name, cell, [last.start + 1]
                )
            ]
        return [Finding(Kind.MISSING_NAME, text, "it isn't defined")]
    variables = (inquiry.study.variables.get(x, {}) for x in inquiry.tests_down_to(test.name)[::-1])
    model = next((each[name] for each in variables if name in each), None)
    if not (model and seen and all(each and each.has_returned for each in seen)):
        return []
    value, kind, dtypes = (each.value for each in seen if each)
    yours = Variable(value, str(kind)[:60], [*map(str, dtypes)] if isinstance(dtypes, list) else [])
    with limited_judge() as caller:
        said = caller.call(partial(difference, yours, model, inquiry.study.secrets.are_in)).value
    topic = re.sub(
        r"has \d+ (\w+)\(s\), and .* has (\w+)", r"has the wrong number of \1s", said or ""
    )
    return [Finding(Kind.OTHER_VALUE, f"`{name}` {said}.", f"it {topic}")] if said else []


def _find_a_fix(
    inquiry: Inquiry, test: Trial, trial: Trial, cases: list[Case]
) -> Experiment[Fix | None]:
    """Search the last cells that work out the variable, after repairing any syntax error."""
    for part in [*dict.fromkeys(s.part for s in _making(trial)[::-1])][:MOST_CELLS]:
        typed = trial.program.python(part)
        repairs = [texts[-1] for texts in syntax.repairs(typed)[:MOST_REPAIRS]]
        for python in repairs if syntax.error_in(typed) else [typed]:
            versions = [python] if python != typed else []
            for number, version in enumerate([*versions, None]):
                changed = (
                    [version]
                    if version
                    else (yield from _search(trial.edited(part, python), part, cases))
                )
                for text in changed:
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
    program, python = trial.program, trial.program.python(part)
    code = [s for s in trial.statements if s.node and (set_by(s) or _calls_a_method(s))]
    inside = [s for s in code if s.part == part and not isinstance(s.node, IMPORTS)]
    below = [s for s in code if s.part > part and not isinstance(s.node, IMPORTS)]
    label = notebook.grade_id(program.parts[part].cell)
    model = [
        s
        for s in trial.answers.statements
        if notebook.grade_id(trial.answers.parts[s.part].cell) == label and label
    ]
    model = [
        s for s in model if not isinstance(s.node, IMPORTS) and (set_by(s) or _calls_a_method(s))
    ]
    if not inside or len(python) > MOST_CHARACTERS:
        return []
    above = [
        s
        for s in program.before(trial.name)
        if s.node and (s.part < part or isinstance(s.node, IMPORTS))
    ]
    wanted = {*free_names(inside), *free_names(model), *free_names(below), *trial.check.uses}
    above = needed([s for s in above if set_by(s) or _calls_a_method(s)], wanted, trial.stand_ins)
    data = {x for s in above if not s.is_code for x in s.binds} | {*trial.stand_ins}
    parameters = sorted(data & (free_names(inside) | free_names(model)))
    results = sorted(
        {x for s in inside for x in set_by(s)} & {trial.name, *trial.check.uses, *free_names(below)}
    )
    results = results or [trial.name]
    wrap = partial(_wrapped, parameters, results)
    given = [
        *(Snippet(text, True) for text in trial.stand_in_code),
        *(Snippet(s.text, True) for s in above),
    ]
    given += [Snippet(text, True) for text in trial.stand_in_code]
    own, answer = (
        Start((*given, Snippet(text)), len(given), text)
        for text in (wrap(inside), wrap(model or inside))
    )
    copies = ", ".join(f"deepcopy({name})" for name in parameters)
    call = f"{WRAPPER}({copies})"
    lead = "\n".join([f"[{', '.join(results)}] = {call}", *(s.text for s in below)])
    listed = [replace(case, code=f"{lead}\n{case.code}") for case in cases]
    uses = sorted({*wanted, *parameters})
    task = SearchTask(
        WRAPPER, "from copy import deepcopy", [listed], [own], answer if model else None, uses=uses
    )
    key = trial.stem, own, lead, *data_files(trial), *(case.code for case in cases)
    found = yield [*program.files, Task(key, partial(search_in_a_cell, task, call))]
    claims = [each for each in fixes.claims_in(found, 1) if each.is_whole and each.texts]
    return [_unwrapped(python, own.text, each.texts[-1]) for each in claims]


def _wrapped(parameters: list[str], results: list[str], code: list[PlacedStatement]) -> str:
    """Return some statements of a cell as a function. Each line is one further down than it was."""
    lines = [""] * code[-1].end
    for statement in code:
        lines[statement.start : statement.end] = [f"    {x}" for x in statement.text.split("\n")]
    header, ending = (
        f"def {WRAPPER}({', '.join(parameters)}):",
        f"    return [{', '.join(results)}]",
    )
    return "\n".join([header, *lines, ending])


def _unwrapped(cell: str, wrapped: str, edited: str) -> str:
    """Return a cell with the changes that were made to it when it was wrapped."""
    changes = [
        Hunk(max(start - 1, 0), max(end - 1, 0), [line.removeprefix("    ") for line in new])
        for start, end, new in hunks(wrapped, edited)
    ]
    return with_hunks(cell, changes)
