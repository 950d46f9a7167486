"""Working out a check's expected values, and how each known mistake behaves."""

import ast
import builtins
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from m269_grader.authoring.excerpt import NotCopyable, excerpt
from m269_grader.authoring.exercises import Material
from m269_grader.checks.failure import as_judged
from m269_grader.checks.judge import judge
from m269_grader.checks.observation import Event, Observation, Step, steady, unpack
from m269_grader.checks.result import NotRun
from m269_grader.checks.spec import HiddenCase, HiddenCheck, HiddenRequirement
from m269_grader.course.errors import Unreadable
from m269_grader.grading.runner import Runner
from m269_grader.student.cases import compiled
from solutions import Case, Check, Exercise, Requirement


class BadCheck(Exception):
    """The author's check can't be used. The message gives the cause."""


def prepare(check: Check, material: Material, points: float, runner: Runner) -> HiddenCheck:
    """Return `check` as the judge needs it, worth `points` in all."""
    weight = sum(each.weight for each in check.requirements)
    if weight <= 0:
        raise BadCheck("it needs a requirement with some weight")
    requirements = [
        HiddenRequirement(
            each.name,
            points * each.weight / weight,
            _judge(each.read, material.exercise),
            _judge(each.agree, material.exercise),
            each.side_effect,
            each.seconds,
            _cases(each),
        )
        for each in check.requirements
    ]
    hidden = HiddenCheck(check.function.__name__, check.setup, requirements, {})
    mistakes = material.exercise.mistakes_in(check.function)
    right, *wrong = _try(
        [check.function, *(m.function for m in mistakes)], hidden, material, runner
    )
    if isinstance(right, NotRun) or not (groups := unpack(right, hidden.calls)):
        why = right if isinstance(right, NotRun) else NotRun.NO_RESULT
        raise BadCheck(f"the reference answer {why.value}")
    for requirement, observations in zip(requirements, groups):
        for case, seen in zip(requirement.cases, observations):
            case.right[:] = [
                _literal(v, case) for v in (_expected(requirement, case, seen), *case.right)
            ]
    named: dict[str, tuple[str, str]] = {}
    for mistake, observed in zip(mistakes, wrong):
        result = judge(hidden, observed)
        if result.right:
            raise BadCheck(f"the mistake {mistake.name!r} loses no marks. Add a case that shows it")
        if result.behaviour in named:
            twin = named[result.behaviour][0]
            raise BadCheck(
                f"no case tells the mistakes {mistake.name!r} and {twin!r} apart. Add one"
            )
        named[result.behaviour] = mistake.name, mistake.hint
    return replace(hidden, mistakes=named)


def _try(
    functions: list[Callable[..., Any]], check: HiddenCheck, material: Material, runner: Runner
) -> list[bytes | NotRun]:
    """Run the text of each function on the cases, as if a student had handed it in."""
    steps: list[Step] = []
    for number, function in enumerate(functions):
        name = f"version_{number}" if number else check.function
        steps += [excerpt(function).whole(name), check.calls._replace(defined_as=name)]
    [(_, seen)] = runner.run([(None, steps)], material.files)
    if isinstance(seen, Unreadable):
        raise BadCheck(str(seen))
    for event, text in [*seen[0].said, *seen[1].said]:
        if event is Event.FAILED:
            raise BadCheck(text.rstrip("."))
    return [each.observed for each in seen[1::2]]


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
    return [HiddenCase(each.code, [*each.keys], [*each.also], each.visible) for each in cases]


def _expected(requirement: HiddenRequirement, case: HiddenCase, seen: Observation) -> Any:
    if seen.what:
        raise BadCheck(f"the reference answer fails on {case.code[:200]!r}: {seen.what}")
    if case.keys and seen.value is None and not (requirement.read or requirement.agree):
        raise BadCheck(
            f"the case {case.code!r} returns nothing, so {requirement.name!r} "
            "needs a `read` that picks out what must be printed"
        )
    return as_judged(seen, case.keys)


def _literal(value: Any, case: HiddenCase) -> Any:
    """Return a copy of `value` made of built-in types, which can be stored as text."""
    try:
        return ast.literal_eval(steady(dict(value) if isinstance(value, dict) else value))
    except (ValueError, SyntaxError, TypeError):
        raise BadCheck(
            f"the case {case.code[:200]!r} gives {steady(value)[:60]}, which can't be written as "
            "a literal. End it with an expression that gives numbers, strings or collections"
        ) from None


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
        raise NotCopyable(f"the judge {function.__name__} uses the answer {min(used)}")
    return text.whole("judge")
