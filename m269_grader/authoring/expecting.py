"""What the reference answer gives on each case, and what it was given."""

import ast
from contextlib import suppress
from dataclasses import replace
from typing import Any

from m269_coach.cases import as_judged
from m269_coach.complexity.growth import FEWEST_SIZES, Run
from m269_grader.checks.result import NotRun
from m269_grader.checks.spec import HiddenCase, HiddenCheck, HiddenRequirement
from m269_grader.course.errors import BadCheck, Unreadable
from m269_grader.sandbox.protocol import (
    Calls,
    Code,
    Event,
    Group,
    Observation,
    Step,
    steady,
    unpack,
)
from m269_grader.sandbox.runner import Beside, Runner
from m269_util import Ending

SPY = """
def m269_spy(*args, **options):
    import copy, inspect
    (bound := inspect.signature({0}).bind(*args, **options)).apply_defaults()
    m269_spy.inputs = copy.deepcopy([*bound.arguments.values()])
    return {0}(*args, **options)
"""


def fill(
    check: HiddenCheck, asked: dict[str, str], cells: list[Step], runner: Runner, beside: Beside
) -> None:
    """Give each case its expected value, and then any inputs that its validator needs.

    `asked` has the expression for those, by a case's code, where its author has given one.
    """
    groups = _observed(check.calls, cells, runner, beside)
    for requirement, observations in zip(check.requirements, groups):
        for at, (case, seen) in enumerate(zip(requirement.cases, observations)):
            if case.series:
                requirement.cases[at] = _counted(case, seen)
            else:
                case.right.insert(0, _expected(requirement, case, seen))
    del vars(check)["calls"]  # some series may be shorter now
    places = [
        (r, at) for r in check.requirements for at, c in enumerate(r.cases) if r.judged(c).validator
    ]
    if not places:
        return
    scripts = [_input_scripts(r.cases[at], check.function, asked) for r, at in places]
    calls = replace(check, rules=None).calls._replace(defined_as="m269_spy")
    calls = calls._replace(groups=[Group(20, each) for each in scripts])
    groups = _observed(calls, [*cells, Code(SPY.format(check.function))], runner, beside)
    for (requirement, at), observations in zip(places, groups):
        case = requirement.cases[at]
        inputs = [_inputs(case, seen) for seen in observations]
        requirement.cases[at] = case._replace(inputs=inputs if case.series else inputs[0])


def _observed(
    calls: Calls, cells: list[Step], runner: Runner, beside: Beside
) -> list[list[Observation]]:
    [right] = runner.do([[*cells, calls]], beside)
    if isinstance(right, Unreadable):
        raise BadCheck(right)
    if isinstance(observed := right[-1].observed, NotRun):
        said = (text for step in right for event, text in step.said if event is Event.FAILED)
        raise BadCheck(f"the reference answer {observed.value}. {' '.join(said)}")
    return unpack(observed, calls) or []


def _expected(requirement: HiddenRequirement, case: HiddenCase, seen: Observation) -> Any:
    code = repr(case.code[:200])
    if case.raises:
        if not seen.has_raised(case.raises):
            early = " before its last line" * (seen.ending is Ending.RAISED and not seen.raised)
            what = f"gives {seen.what or steady(seen.value)[:60]}{early}"
            raise BadCheck(
                f"on {code}, the reference answer {what}, and should raise {case.raises[0]}"
            )
        return None
    if seen.what:
        kind = seen.raised.split()[:1] * (not seen.what.startswith(("NameError", "TypeError")))
        advice = "".join(f". If it should, write Case(code, raises={each})" for each in kind)
        raise BadCheck(f"the reference answer fails on {code}: {seen.what}{advice}")
    if case.keys and seen.value is None and not (requirement.read or requirement.agree):
        need = f"{requirement.name!r} needs a `read` that picks out what must be printed"
        raise BadCheck(f"the case {code} returns nothing, so {need}")
    return literal(as_judged(seen, case.keys), case.code)


def _counted(case: HiddenCase, seen: Observation) -> HiddenCase:
    """Return a growth case with the sizes that the reference can manage, and their values."""
    assert case.series
    run, code, series = Run.of(seen.value, case.series), repr(case.code[:200]), case.series
    if seen.what:
        size = series.sizes[min(len(run.values), len(series.sizes) - 1)]
        raise BadCheck(f"the reference answer fails on {code} for n = {size}: {seen.what}")
    if not run.is_within(series):
        is_short = len(run.values) < FEWEST_SIZES
        what = "takes too many steps" if is_short else f"isn't within O({series.at_most})"
        raise BadCheck(
            f"on {code}, the reference answer {what}. {run.told(series)}".replace("`", "")
        )
    series = series._replace(sizes=series.sizes[: len(run.values)])
    return case._replace(right=[[literal(each, case.code) for each in run.values]], series=series)


def _input_scripts(
    case: HiddenCase, name: str, asked: dict[str, str]
) -> list[tuple[str, list[str]]]:
    """Return the case, at each size if it has several, made to give its inputs."""
    sizes = [*map(case.at, range(len(case.series.sizes)))] if case.series else [case]
    if not (own := asked.get(case.code)):
        return [(f"{name}.inputs = []\n{each.code}\n{name}.inputs", case.keys) for each in sizes]
    leads = [each.code.removesuffix(case.code) for each in sizes]
    return [(lead + own, []) for lead in leads]


def _inputs(case: HiddenCase, seen: Observation) -> Any:
    with suppress(BadCheck):
        if not seen.what and isinstance(seen.value, list | tuple):
            return literal(seen.value, case.code)
    cause = (
        f"the inputs of {case.code[:200]!r} aren't plain data{f' ({seen.what})' * bool(seen.what)}"
    )
    raise BadCheck(f"{cause}, so its validator can't have them. Give the case its own `inputs`")


def literal(value: Any, code: str) -> Any:
    """Return a copy of `value` made of built-in types, which can be stored as text."""
    with suppress(ValueError, SyntaxError, TypeError):
        return ast.literal_eval(steady(dict(value) if isinstance(value, dict) else value))
    cause = f"the case {code[:200]!r} gives {steady(value)[:60]}, which isn't a literal"
    raise BadCheck(f"{cause}. End it with an expression that gives numbers, strings or collections")
