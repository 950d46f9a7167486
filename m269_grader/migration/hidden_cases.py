"""Checks in formats 1 and 2, which were Python literals.

Format 1 has fingerprints of another kind, so it names no mistakes until it is built again.
"""

import ast
from collections.abc import Sequence
from typing import Any, NamedTuple

from m269_coach.complexity.growth import Grows, GrowthPlan
from m269_coach.complexity.rules import Rules
from m269_grader.checks.check import Cases, Check, Judges, KnownMistake, Requirement, TableTargets
from m269_util import Case, Raises


class _OldCase(NamedTuple):
    """A case as those formats stored it. With a `plan`, its lists have an item for each size."""

    code: str
    keys: list[str]
    right: list[Any]
    is_visible: bool
    is_practised: bool = False
    raises: Sequence[str] = ()
    inputs: Sequence[Any] = ()
    plan: Sequence[Any] | None = None


def upgraded_check(literal: str) -> Check:
    """Return the check that an earlier release stored as this text."""
    data = ast.literal_eval(literal)
    table = TableTargets(*data["table"]) if data.get("table") else None
    return Check(
        name=data["function"],
        requirements=[_requirement(each, is_table=bool(table)) for each in data["requirements"]],
        setup=data["setup"],
        uses=data.get("uses", []),
        known=[KnownMistake(*mistake) for mistake in data.get("known", [])],
        rules=Rules(*data["rules"]) if data.get("rules") else None,
        table=table,
        hidden_files=data.get("files", []),
    )


def _requirement(data: dict[str, Any], *, is_table: bool) -> Requirement:
    """Convert a stored requirement. That of a student's table kept its kind of input in `cause`."""
    judges = Judges(data["read"], data["agree"], data.get("validator", ""))
    cases = [_OldCase(*case) for case in data["cases"]]
    return Requirement(
        name=data["name"],
        marks=data["marks"],
        cases=Cases(_case(case, judges) for case in cases),
        seconds=data["seconds"],
        is_side_effect=data["side_effect"],
        cause="" if is_table else data.get("cause", ""),
        kind_of_input=data["cause"] if is_table else "",
        visible=[number for number, case in enumerate(cases) if case.is_visible],
        practised=[number for number, case in enumerate(cases) if case.is_practised],
    )


def _case(old: _OldCase, judges: Judges) -> Case:
    """Convert a stored case, which its requirement's judges apply to."""
    if old.raises:
        return Case(old.code, Raises(tuple(old.raises)))
    if not old.plan:
        return judges.case(old.code, old.keys, old.right, old.inputs)
    plan = GrowthPlan(*old.plan)
    by_size = [
        judges.case(plan.code_at(n, old.code), (), [right], old.inputs[at] if old.inputs else ())
        for at, (n, right) in enumerate(zip(plan.sizes, old.right[0]))
    ]
    return Case(old.code, Grows(plan, by_size))
