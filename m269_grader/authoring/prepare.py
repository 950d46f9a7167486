"""Working out a check's expected values, and how each known mistake behaves."""

import ast
import builtins
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from m269_grader.authoring.excerpt import excerpt
from m269_grader.authoring.exercises import Material
from m269_grader.checks.failure import as_judged
from m269_grader.checks.judge import judge
from m269_grader.checks.observation import Code, Event, Observation, Step, steady, unpack
from m269_grader.checks.result import NotRun
from m269_grader.checks.spec import HiddenCase, HiddenCheck, HiddenRequirement
from m269_grader.course import BadCheck, Cell, Unreadable, notebook
from m269_grader.course.names import names_in
from m269_grader.grading.runner import Runner
from m269_grader.student import compiling
from solutions import Case, Check, Exercise, Requirement


def prepare(check: Check, material: Material, cells: list[Cell], runner: Runner) -> HiddenCheck:
    """Return `check` as the judge needs it, given the solved notebook down to its cell."""
    points = notebook.points(cells[-1]) or 0
    weight = sum(each.weight for each in check.requirements)
    if weight <= 0:
        raise BadCheck("it needs a requirement with some weight")
    requirements = []
    for each in check.requirements:
        read, agree = (_judge(function, material.exercise) for function in (each.read, each.agree))
        facts = each.name, points * each.weight / weight, read, agree, each.side_effect
        requirements.append(HiddenRequirement(*facts, each.seconds, _cases(each)))
    hidden = HiddenCheck(check.function.__name__, check.setup, requirements, {})
    mistakes = material.exercise.mistakes_in(check.function)
    code = [notebook.without_secrets(cell["source"]) for cell in cells if notebook.runs(cell)]
    solved: list[Step] = [*(Code(names_in(each).python) for each in code), hidden.calls]
    mistaken: list[Step] = [Code("")]  # a job needs a step
    for number, mistake in enumerate(mistakes):  # its text, as a student would hand it in
        text = excerpt(mistake.function).whole(name := f"mistake_{number}")
        mistaken += [Code(text), hidden.calls._replace(defined_as=name)]
    [(_, right), (_, wrong)] = sorted(runner.run(enumerate([solved, mistaken]), material.files))
    if isinstance(right, Unreadable) or isinstance(wrong, Unreadable):
        raise BadCheck(right if isinstance(right, Unreadable) else wrong)
    if isinstance(observed := right[-1].observed, NotRun):
        said = (text for step in right for event, text in step.said if event is Event.FAILED)
        raise BadCheck(f"the reference answer {observed.value}. {' '.join(said)}")
    for requirement, observations in zip(requirements, unpack(observed, hidden.calls) or []):
        for case, seen in zip(requirement.cases, observations):
            case.right.insert(0, _expected(requirement, case, seen))
    for mistake, step in zip(mistakes, wrong[2::2]):
        result = judge(hidden, step.observed)
        if result.right:
            raise BadCheck(f"the mistake {mistake.name!r} loses no marks. Add a case that shows it")
        if result.mistake:
            twins = f"{mistake.name!r} and {result.mistake!r}"
            raise BadCheck(f"no case tells the mistakes {twins} apart. Add one")
        hidden.mistakes[result.behaviour] = mistake.name, mistake.hint
    return hidden


def _cases(requirement: Requirement) -> list[HiddenCase]:
    """Return the cases, with only the values that their author calls right as well."""
    if not requirement.cases or isinstance(requirement.cases, str):
        raise BadCheck(f"the requirement {requirement.name!r} needs a list of cases")
    cases = [Case(each) if isinstance(each, str) else each for each in requirement.cases]
    for case in cases:
        try:
            compiling.case(case.code)
        except (SyntaxError, ValueError) as error:
            raise BadCheck(f"the case {case.code!r} isn't valid: {error}") from None
        if bool(case.keys) != bool(cases[0].keys):
            raise BadCheck(f"in {requirement.name!r}, all cases must have keys, or none")
    also = [[_literal(value, each.code) for value in each.also] for each in cases]
    return [HiddenCase(c.code, [*c.keys], right, c.visible) for c, right in zip(cases, also)]


def _expected(requirement: HiddenRequirement, case: HiddenCase, seen: Observation) -> Any:
    if seen.what:
        raise BadCheck(f"the reference answer fails on {case.code[:200]!r}: {seen.what}")
    if case.keys and seen.value is None and not (requirement.read or requirement.agree):
        need = f"{requirement.name!r} needs a `read` that picks out what must be printed"
        raise BadCheck(f"the case {case.code!r} returns nothing, so {need}")
    return _literal(as_judged(seen, case.keys), case.code)


def _literal(value: Any, code: str) -> Any:
    """Return a copy of `value` made of built-in types, which can be stored as text."""
    with suppress(ValueError, SyntaxError, TypeError):
        return ast.literal_eval(steady(dict(value) if isinstance(value, dict) else value))
    cause = f"the case {code[:200]!r} gives {steady(value)[:60]}, which isn't a literal"
    raise BadCheck(f"{cause}. End it with an expression that gives numbers, strings or collections")


def _judge(function: Callable[..., Any] | None, exercise: Exercise) -> str:
    """Return Python that binds `judge` to `function`, and holds no answer."""
    if function is None:
        return ""
    name = function.__name__
    if vars(builtins).get(name) is function:
        return f"judge = {name}"
    text = excerpt(function)
    answers = {check.function.__name__ for check in exercise.checks}
    if used := answers & {*text.helpers, function.__name__}:
        raise BadCheck(f"the judge {function.__name__} uses the answer {min(used)}")
    return text.whole("judge")
