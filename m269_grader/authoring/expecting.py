"""Making an author's cases into ours, with what the model answer gives as the expected result."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import solutions
from m269_coach import storing
from m269_coach.cases import game_of
from m269_coach.complexity.growth import FEWEST_SIZES, Grows, GrowthPlan, sizes_for
from m269_grader.analysis.names import names_in
from m269_grader.checks.check import Cases, Check, Judges
from m269_grader.checks.result import NotRun
from m269_grader.course.errors import BadCheck, Unreadable
from m269_grader.sandbox.observations import unpack
from m269_grader.sandbox.protocol import Calls, Code, Event, Group, Step
from m269_grader.sandbox.runner import Beside, Runner
from m269_grader.scoring.calls import calls_of
from m269_util import Case, Ending, Observation, Raises, Runs, Valid, compiled, plain, text_of

Authored = solutions.Case | solutions.Growth
SPY = """
def m269_spy(*args, **options):
    import copy, inspect
    (bound := inspect.signature({0}).bind(*args, **options)).apply_defaults()
    m269_spy.inputs = copy.deepcopy([*bound.arguments.values()])
    return {0}(*args, **options)
"""


@dataclass(frozen=True)
class ModelAnswer:
    """The solved notebook down to one check, on which cases can be tried."""

    cells: list[Step]
    runner: Runner
    beside: Beside

    def observe(self, calls: Calls, *more: Step) -> list[list[Observation]]:
        """Run the cells and any `more` steps, and return what the answer does on the calls."""
        [results] = self.runner.do([[*self.cells, *more, calls]], self.beside)
        if isinstance(results, Unreadable):
            raise BadCheck(results)
        if isinstance(observed := results[-1].observed, NotRun):
            said = (text for step in results for event, text in step.said if event is Event.FAILED)
            raise BadCheck(f"the reference answer {observed.value}. {' '.join(said)}")
        return unpack(observed, calls) or []


def draft_case(case: Authored) -> Case:
    """Return an author's case as one that can be run, though its result isn't known yet."""
    for code in [case.code, case.setup] if isinstance(case, solutions.Growth) else [case.code]:
        try:
            compiled(code)
        except (SyntaxError, ValueError) as error:
            raise BadCheck(f"the case {code!r} isn't valid: {error}") from None
    last = ast.parse(case.code).body[-1:]
    must_raise = isinstance(case, solutions.Case) and case.raises
    if not (last and (isinstance(last[0], ast.Expr) or must_raise)):
        raise BadCheck(f"the case {case.code!r} isn't valid: its last line must be an expression")
    if isinstance(case, solutions.Case):
        return Case(case.code, Raises(case.raises) if case.raises else Runs(), [*case.keys])
    if "n" not in names_in(f"{case.setup}\n{case.code}").uses:
        raise BadCheck(f"the setup of {case.code!r} must make an input of size n")
    plan = GrowthPlan(case.setup, sizes_for(case.at_most), case.at_most, prints_are_work=True)
    return Case(case.code, Grows(plan))


def with_results(
    draft: Check, authored: Sequence[Sequence[Authored]], judges: list[Judges], model: ModelAnswer
) -> Check:
    """Fill in each hidden case's expected result, by running the model answer on it.

    Authors write only a case's code. A case that a validator judges also gets that one's inputs.
    """
    requirements = []
    groups = model.observe(calls_of(draft))
    for requirement, own, judge, seen in zip(draft.requirements, authored, judges, groups):
        cases = [
            _with_result(*each, judge, requirement.name)
            for each in zip(requirement.cases, own, seen)
        ]
        requirements.append(replace(requirement, cases=Cases(cases)))
    check = replace(draft, requirements=requirements)
    _add_inputs(check, authored, model)
    return check


def _with_result(draft: Case, own: Authored, seen: Observation, judges: Judges, name: str) -> Case:
    """Return a draft case, made to expect what the model answer was `seen` to do on it.

    `own` is the case as its author wrote it, in the requirement `name`. Raise BadCheck, with advice
    for the author, if the model answer's result won't do.
    """
    code = repr(draft.code[:200])
    if seen.is_endless:
        raise BadCheck(
            f"the reference answer is too slow: it ran out of the time for {name!r} on {code}. "
            "Use smaller cases, or give that Requirement more `seconds`"
        )
    if isinstance(draft.expected, Grows):
        return _with_sizes(draft, draft.expected, seen, judges)
    if isinstance(draft.expected, Raises):
        if draft.passes(seen):
            return Case(draft.code, Raises(tuple(draft.expected.names)))
        is_early = seen.ending is Ending.RAISED and not seen.error_kinds
        what = (
            f"{seen.error or text_of(seen.value)[:60]}{' before its last line' if is_early else ''}"
        )
        wanted = draft.expected.names[0]
        raise BadCheck(f"on {code}, the reference answer gives {what}, and should raise {wanted}")
    if seen.error:
        is_meant = seen.ending is Ending.RAISED and bool(seen.error_kinds)
        is_meant &= not seen.error.startswith(("NameError", "TypeError", "RecursionError"))
        advice = (
            f". If it should, write Case(code, raises={seen.error_kinds[0]})" if is_meant else ""
        )
        raise BadCheck(f"the reference answer fails on {code}: {seen.error}{advice}")
    if draft.keys and seen.value is None and not (judges.read or judges.compare):
        need = f"{name!r} needs a `read` that picks out what must be printed"
        raise BadCheck(f"the case {code} returns nothing, so {need}")
    result = game_of(seen, draft.keys) if draft.keys and not judges.validator else seen.value
    right = [as_data(value, draft.code) for value in (result, *getattr(own, "also", ()))]
    return judges.case(draft.code, draft.keys, right)


def _with_sizes(draft: Case, grows: Grows, seen: Observation, judges: Judges) -> Case:
    """Complete a case that tests how steps grow with input size, from the model answer's run of it.

    It keeps the sizes that the model answer managed, and expects its result at each. A student's
    prints are work only if it printed. Raise BadCheck if it fails, or itself grows too fast.
    """
    counts, code, plan = grows.counts(seen), repr(draft.code[:200]), grows.plan
    if seen.error:
        size = plan.sizes[min(len(counts.values), len(plan.sizes) - 1)]
        raise BadCheck(f"the reference answer fails on {code} for n = {size}: {seen.error}")
    if not counts.is_within(plan):
        is_short = len(counts.values) < FEWEST_SIZES
        what = "takes too many steps" if is_short else f"isn't within O({plan.at_most})"
        counted = counts.describe(plan).replace("`", "")
        raise BadCheck(f"on {code}, the reference answer {what}. {counted}")
    plan = plan._replace(sizes=plan.sizes[: len(counts.values)], prints_are_work=counts.has_printed)
    by_size = [
        judges.case(plan.code_at(n, draft.code), (), [as_data(value, draft.code)])
        for n, value in zip(plan.sizes, counts.values)
    ]
    return Case(draft.code, Grows(plan, by_size))


def _add_inputs(check: Check, authored: Sequence[Sequence[Authored]], model: ModelAnswer) -> None:
    """Store its inputs in each case that an author's `validator(result, *inputs)` will judge.

    Unless the author gave them, they are found by running the case on the model answer, with a spy
    that records the call's arguments.
    """
    validated = [
        (requirement.cases, at, own[at])
        for requirement, own in zip(check.requirements, authored)
        for at, case in enumerate(requirement.cases)
        if isinstance(_at_each_size(case)[0].expected, Valid)
    ]
    if not validated:
        return
    groups = [
        Group(20, _scripts_for_inputs(cases[at], own, check.name)) for cases, at, own in validated
    ]
    calls = calls_of(check)._replace(defined_as="m269_spy", groups=groups, rules=None)
    for (cases, at, own), seen in zip(
        validated, model.observe(calls, Code(SPY.format(check.name)))
    ):
        case = cases[at]
        if isinstance(own, solutions.Case) and own.inputs is not None:
            seen = [Observation(plain([*own.inputs]))]
        sizes = [replace(one, inputs=_inputs(case, x)) for one, x in zip(_at_each_size(case), seen)]
        if isinstance(case.expected, Grows):
            cases[at] = replace(case, expected=replace(case.expected, by_size=sizes))
        else:
            cases[at] = sizes[0]


def _at_each_size(case: Case) -> Sequence[Case]:
    """Return a growth case's ordinary cases, or any other case alone."""
    return case.expected.by_size if isinstance(case.expected, Grows) else [case]


def _scripts_for_inputs(case: Case, own: Authored, name: str) -> list[tuple[str, Sequence[str]]]:
    """Return code, with keys to type, whose value is the inputs that a case's validator needs.

    There is a script for each size of the case. It gives the inputs that the author wrote in `own`,
    or else the arguments that a spy, in place of the function `name`, records. It is empty if the
    author gave them as data.
    """
    sizes = _at_each_size(case)
    if isinstance(own, solutions.Growth) and own.inputs:
        return [(one.code.removesuffix(case.code) + own.inputs, ()) for one in sizes]
    if isinstance(own, solutions.Case) and own.inputs is not None:
        return [("", ())]  # nothing needs to be run
    return [(f"{name}.inputs = []\n{one.code}\n{name}.inputs", case.keys) for one in sizes]


def _inputs(case: Case, seen: Observation) -> Any:
    """Return the inputs that a script from `_scripts_for_inputs` gave, if they can be stored."""
    if not seen.error and isinstance(seen.value, list | tuple) and _is_data(seen.value):
        return as_data(seen.value, case.code)
    why = f" ({seen.error})" if seen.error else ""
    cause = f"the inputs of {case.code[:200]!r} aren't plain data{why}"
    raise BadCheck(f"{cause}, so its validator can't have them. Give the case its own `inputs`")


def _is_data(value: Any) -> bool:
    """Tell whether a converted value has no object in it that isn't data."""
    return '{"Opaque":' not in storing.dumps(value)


def as_data(value: Any, code: str) -> Any:
    """Return a value of the case with that `code` just as a course would store and load it."""
    if _is_data(data := plain(value)):
        return storing.loads(storing.dumps(data))
    cause = f"the case {code[:200]!r} gives {text_of(value)[:60]}, which isn't plain data"
    wanted = "numbers, strings, collections, arrays or tables"
    raise BadCheck(f"{cause}. End it with an expression that gives {wanted}")
