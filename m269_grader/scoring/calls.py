"""The only part of a check that the student's process gets: its cases' code, with no results."""

from functools import lru_cache

from m269_coach.complexity import growth
from m269_coach.complexity.growth import Grows
from m269_grader.checks.check import Check, Requirement
from m269_grader.sandbox.protocol import Calls, Group

WATCHED = 10  # code may take so many times as long while a rule is looked out for


@lru_cache(maxsize=256)
def calls_of(check: Check) -> Calls:
    """Return the request that has a student's process run a check's cases.

    It holds their code and time limits, but no expected result, so the student's code can't read
    one.
    """
    groups = [_group(each, is_watched=bool(check.rules)) for each in check.requirements]
    return Calls(check.name, check.name, check.setup, groups, uses=check.uses, rules=check.rules)


def _group(requirement: Requirement, *, is_watched: bool) -> Group:
    """Return a requirement's cases as the student's process gets them, with their time limit."""
    cases = requirement.cases
    plans = {
        n: case.expected.plan for n, case in enumerate(cases) if isinstance(case.expected, Grows)
    }
    seconds = requirement.seconds * (WATCHED if is_watched else 1) + growth.SECONDS * len(plans)
    return Group(seconds, [(case.code, case.keys) for case in cases], plans)
