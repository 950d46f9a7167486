"""What the hidden cases that a function fails have in common."""

import builtins
import json
from dataclasses import replace
from functools import partial

from m269_coach.cases import is_growth, is_judged_alike
from m269_coach.findings import traits
from m269_grader.checks.check import Requirement
from m269_grader.course.errors import Unreadable
from m269_grader.sandbox.protocol import Task
from m269_grader.sandbox.runner import Experiment
from m269_grader.scoring.judge import Evidence, Judgement
from m269_grader.scoring.trial import Trial
from m269_util import Ending

Examined = list[tuple[Requirement, Evidence]]


def describe(trial: Trial, found: Judgement) -> Experiment[str]:
    """Return a sentence on what the failing cases share, or else on how many there are."""
    examined = [pair for pair in zip(trial.check.requirements, found.evidence) if pair[0].marks]
    if any(is_growth(each.cases[n]) for each, evidence in examined for n in evidence.failed):
        return ""  # a growth case stands for many inputs, so nothing can be said of it
    failing, passing = _split(examined)
    if not failing:
        return ""
    how = _always_raises(trial, found)
    if passing and (trait := (yield from _shared_trait(trial, failing, passing))):
        return f"In the hidden cases, it fails only when {trait}{how}."
    if sum(len(evidence.failed) for _, evidence in examined) < len(failing):
        return ""  # some were never run, so they can't be counted
    total = len(trial.check.marked_cases)
    count = len(failing) if len(failing) < total else "all"
    return f"It fails {count} of the {total} hidden cases{how}."


def _split(examined: Examined) -> tuple[set[int], set[int]]:
    """Return the numbers of the cases that failed or never ran, and of comparable ones that passed.

    The two sets are contrasted to find what the failing inputs share. A pass is comparable if its
    requirement is judged as a failed one is, and so could have shown the same fault.
    """
    failed = [each for each, evidence in examined if evidence.failed]
    failing, passing, number = set[int](), set[int](), 0
    for requirement, evidence in examined:
        is_comparable = any(_are_judged_alike(requirement, other) for other in failed)
        for at, case in enumerate(requirement.cases):
            if is_growth(case):
                pass
            elif at in evidence.failed or at >= evidence.tried:
                failing.add(number)
            elif is_comparable:
                passing.add(number)
            number += 1
    return failing, passing


def _are_judged_alike(one: Requirement, other: Requirement) -> bool:
    """Tell whether two requirements look at the same part of what a call does."""
    same_judge = is_judged_alike(one.cases[0].expected, other.cases[0].expected)
    return same_judge and one.is_side_effect == other.is_side_effect


def _shared_trait(trial: Trial, failing: set[int], passing: set[int]) -> Experiment[str]:
    """Return, in words, what the inputs of all failing cases have, if it sets them apart.

    It completes "it fails only when ...", and is empty if nothing is found. Cases go by number.
    """
    check, header = trial.check, trial.answers.header_of(trial.name)
    cases = [replace(case, code="") if is_growth(case) else case for case in check.marked_cases]
    results = yield [Task((check, header), partial(traits.survey, header, check.setup, cases))]
    if isinstance(results, Unreadable) or not results[0].found:
        return ""
    return traits.shared(json.loads(results[0].found), failing, passing)


def _always_raises(trial: Trial, found: Judgement) -> str:
    """Return ", always with KeyError" or the like, if every failure is one built-in error."""
    if trial.stand_ins or trial.fixed or found.endings != {Ending.RAISED}:
        return ""  # with other helpers, the student would meet another error
    kind, *others = {error.partition(":")[0] for error in found.errors} or {""}
    is_built_in = isinstance(vars(builtins).get(kind), type)
    return f", always with {kind}" if is_built_in and not others else ""
