"""Working out a check's expected values."""

import ast
import builtins
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from m269_coach.cases import as_judged, compiled
from m269_grader.authoring import known, practice
from m269_grader.authoring.excerpt import excerpt
from m269_grader.authoring.exercises import Material
from m269_grader.checks.observation import Code, Event, Observation, Step, steady, unpack
from m269_grader.checks.result import NotRun
from m269_grader.checks.spec import HiddenCase, HiddenCheck, HiddenRequirement
from m269_grader.course import BadCheck, Cell, Unreadable, notebook
from m269_grader.course.names import names_in
from m269_grader.grading.runner import Runner
from solutions import Case, Check, Exercise, Requirement


def prepare(check: Check, material: Material, cells: list[Cell], runner: Runner) -> HiddenCheck:
    """Return `check` as the judge needs it, given the solved notebook down to its cell."""
    points = notebook.points(cells[-1]) or 0
    weight = sum(each.weight for each in check.requirements)
    if weight <= 0:
        raise BadCheck("it needs a requirement with some weight")
    requirements = []
    for each in check.requirements:
        read, agree, cause = (
            _judge(f, material.exercise) for f in (each.read, each.agree, each.cause)
        )
        facts = each.name, points * each.weight / weight, read, agree, each.side_effect
        requirements.append(HiddenRequirement(*facts, each.seconds, _cases(each), cause))
    hidden = HiddenCheck(check.function.__name__, check.setup, requirements)
    code = [notebook.without_secrets(cell["source"]) for cell in cells if notebook.runs(cell)]
    solved: list[Step] = [*(Code(names_in(each).python) for each in code), hidden.calls]
    [right] = runner.do([solved], material.files)
    if isinstance(right, Unreadable):
        raise BadCheck(right)
    if isinstance(observed := right[-1].observed, NotRun):
        said = (text for step in right for event, text in step.said if event is Event.FAILED)
        raise BadCheck(f"the reference answer {observed.value}. {' '.join(said)}")
    for requirement, observations in zip(requirements, unpack(observed, hidden.calls) or []):
        for case, seen in zip(requirement.cases, observations):
            case.right.insert(0, _expected(requirement, case, seen))
    material.warnings.extend(_charged_twice(hidden))
    taught = known.learn(hidden, check, material, runner)
    if material.coach != "off":
        practice.add(hidden, check, material, cells, taught, runner)
    return hidden


def _charged_twice(check: HiddenCheck) -> Iterator[str]:
    """Yield a warning for each set of requirements with marks that share a case."""
    places: dict[object, dict[str, str]] = {}
    for requirement in (each for each in check.requirements if each.marks):
        for case in requirement.cases:
            key = ast.dump(ast.parse(case.code)), *case.keys
            places.setdefault(key, {})[requirement.name] = case.code
    shared = {tuple(each): min(each.values()) for each in [*places.values()][::-1] if len(each) > 1}
    for names, code in shared.items():
        where = " and in ".join(map(repr, names))
        yield f"the case {code[:200]!r} is charged twice: it is in {where}. Keep it in one."


def _cases(requirement: Requirement) -> list[HiddenCase]:
    """Return the cases, with only the values that their author calls right as well."""
    if not requirement.cases or isinstance(requirement.cases, str):
        raise BadCheck(f"the requirement {requirement.name!r} needs a list of cases")
    cases = [Case(each) if isinstance(each, str) else each for each in requirement.cases]
    for case in cases:
        try:
            compiled(case.code)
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
