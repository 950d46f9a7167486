"""Working out a check's expected values, and how each known mistake behaves."""

import ast
import builtins
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from m269_grader.build.excerpt import NotCopyable, excerpt
from m269_grader.inside import limits
from m269_grader.inside.hidden import HiddenCase, HiddenCheck, HiddenRequirement, define
from m269_grader.inside.judging import observe
from m269_grader.inside.marker import mark
from solutions import Case, Check, Exercise, Requirement


class BadCheck(Exception):
    """The author's check can't be used. The message gives the cause."""


def prepare(check: Check, exercise: Exercise, points: float, names: list[str]) -> HiddenCheck:
    """Return `check` as the marker needs it, worth `points` in all."""
    name = check.function.__name__
    weight = sum(each.weight for each in check.requirements)
    if weight <= 0:
        raise BadCheck("it needs a requirement with some weight")
    try:
        space = define(check.setup) | {name: check.function}
    except Exception as error:  # the author's own Python
        raise BadCheck(f"its setup raises {error!r}") from None
    requirements = [
        HiddenRequirement(
            each.name,
            points * each.weight / weight,
            _judge(each.read, exercise),
            _judge(each.agree, exercise),
            each.side_effect,
            each.seconds,
            _cases(each, space),
        )
        for each in check.requirements
    ]
    hidden = HiddenCheck(name, names, check.setup, requirements, {})
    mistakes: dict[str, tuple[str, str]] = {}
    for mistake in exercise.mistakes_in(check.function):
        # Its text, run afresh, is what a student who made the mistake would hand in.
        notebook: dict[str, Any] = {"__name__": "mistake"}
        exec(excerpt(mistake.function).whole("wrong"), notebook)
        result = mark(hidden, notebook["wrong"], notebook, set())
        if result.right:
            raise BadCheck(f"the mistake {mistake.name!r} loses no marks. Add a case that shows it")
        if result.behaviour in mistakes:
            twin = mistakes[result.behaviour][0]
            raise BadCheck(
                f"no case tells the mistakes {mistake.name!r} and {twin!r} apart. Add one"
            )
        mistakes[result.behaviour] = mistake.name, mistake.hint
    return replace(hidden, mistakes=mistakes)


def _cases(requirement: Requirement, names: dict[str, Any]) -> list[HiddenCase]:
    if not requirement.cases or isinstance(requirement.cases, str):
        raise BadCheck(f"the requirement {requirement.name!r} needs a list of cases")
    cases: list[HiddenCase] = []
    with limits.limited(requirement.seconds, {}):
        for each in requirement.cases:
            case = Case(each) if isinstance(each, str) else each
            hidden = HiddenCase(case.code, [*case.keys], [], case.visible)
            try:
                seen = observe(hidden, names)
            except (SyntaxError, ValueError) as error:
                raise BadCheck(f"the case {case.code!r} isn't valid: {error}") from None
            if seen.error:
                raise BadCheck(f"the reference answer fails on {case.code[:200]!r}: {seen.error!r}")
            if bool(case.keys) != bool(cases[0].keys if cases else case.keys):
                raise BadCheck(f"in {requirement.name!r}, all cases must have keys, or none")
            is_judged = requirement.read or requirement.agree
            if case.keys and seen.value["result"] is None and not is_judged:
                raise BadCheck(
                    f"the case {case.code!r} returns nothing, so {requirement.name!r} "
                    "needs a `read` that picks out what must be printed"
                )
            hidden.right.extend(_literal(value, case) for value in (seen.value, *case.also))
            cases.append(hidden)
    return cases


def _literal(value: Any, case: Case) -> Any:
    """Return a copy of `value` made of built-in types, which can travel as text."""
    try:
        return ast.literal_eval(repr(dict(value) if isinstance(value, dict) else value))
    except (ValueError, SyntaxError):
        raise BadCheck(
            f"the case {case.code[:200]!r} gives a {type(value).__name__} that can't be written "
            "as a literal. End it with an expression that gives numbers, strings or collections"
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
