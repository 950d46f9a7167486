"""Whether an author's `Exercise` has the right forms in it, before anything is run."""

import keyword
import re
from collections.abc import Sequence
from dataclasses import replace
from types import ModuleType
from typing import Any

from m269_coach.complexity.growth import RATES
from m269_coach.complexity.rules import ANY_MODULE, SEARCH
from m269_grader.course.errors import BadCheck
from solutions import Case, Check, Exercise, Growth, Item, Mistake, OwnTable, Requirement, Written

WORDS = {
    "constant": "1",
    "logarithmic": "logn",
    "linear": "n",
    "quadratic": "n**2",
    "cubic": "n**3",
}


def checked(exercise: Exercise) -> Exercise:
    """Return it with one spelling for each thing, and every case as a `Case` or a `Growth`."""
    _all(exercise.checks, Check, "an Exercise's checks")
    _all(exercise.mistakes, Mistake | ModuleType, "`mistakes`", "functions under @mistake(...)")
    _all([*dict(exercise.written).values()], Written, "the values of `written`")
    for name, written in exercise.written.items():
        parts = [] if isinstance(written.rubric, str) else written.rubric
        _all(parts, Item | str, f"the rubric of {name}", "Item(text, marks)")
        for item in (each for each in parts if isinstance(each, Item)):
            numbers = [item.marks, item.at_most or 0]
            if not (
                isinstance(item.text, str) and all(isinstance(x, int | float) for x in numbers)
            ):
                raise BadCheck(f"in the rubric of {name}, write Item(text, marks), not {item}")
    for name in ("files", "hidden_files", "packages", "reveals"):
        _all(getattr(exercise, name), str, f"`{name}`", "names")
    _all(exercise.tables, OwnTable, "`tables`")
    checks = [*map(_check, exercise.checks)]
    for table in exercise.tables:
        if not (isinstance(table.exposes, dict) and table.exposes):
            raise BadCheck(f"the table {table.name} needs {{mistake: the kind of input, ...}}")
        _all(
            [*table.exposes], Mistake, f"what {table.name} exposes", "functions under @mistake(...)"
        )
        if any(each.answer is not table.function for each in table.exposes):
            raise BadCheck(f"the mistakes that {table.name} exposes must all be in one answer")
    return replace(exercise, checks=checks)


def _all(items: Any, kind: Any, what: str, wanted: str = "") -> None:
    if not isinstance(items, list | tuple) or not all(isinstance(each, kind) for each in items):
        raise BadCheck(f"{what} must be a list of {wanted or f'{kind.__name__}(...)'}")


def _check(check: Check) -> Check:
    if not (callable(check.function) and hasattr(check.function, "__name__")):
        raise BadCheck("a Check starts with the answer's own name, without brackets or quotes")
    name = check.function.__name__
    _all(check.requirements, Requirement, f"the requirements of {name}")
    if not isinstance(check.setup, str):
        raise BadCheck(f"the setup of {name} must be Python, as a string")
    names = [check.forbid] if isinstance(check.forbid, str) else check.forbid
    requirements = [_requirement(each, check) for each in check.requirements]
    return replace(check, requirements=requirements, forbid=[*map(_forbidden, names)])


def _forbidden(thing: Any) -> str:
    name = str(getattr(thing, "__name__", thing)).strip().removeprefix("import ").strip(".() ")
    name = name.removeprefix("builtins.").replace("imports", ANY_MODULE)
    name = name.replace("not in", SEARCH).replace("__contains__", SEARCH)
    is_name = all(each.isidentifier() for each in name.split(".")) and not keyword.iskeyword(name)
    if not (is_name or name in (ANY_MODULE, SEARCH)):
        raise BadCheck(
            f"`forbid` takes functions, methods, classes, modules or 'in', not {thing!r}"
        )
    return name


def _requirement(requirement: Requirement, check: Check) -> Requirement:
    cases: Any = requirement.cases
    cases = [cases] if isinstance(cases, Case | Growth) else cases
    _all(cases or None, str | Case | Growth, f"the cases of {requirement.name!r}", "cases")
    if not isinstance(requirement.weight, int | float) or requirement.weight < 0:
        raise BadCheck(f"the weight of {requirement.name!r} must be a number, 0 or more")
    has_judge = requirement.read or requirement.agree
    if has_judge and requirement.validator:
        raise BadCheck(f"{requirement.name!r} has a validator, so it needs no `read` or `agree`")
    shared = None if has_judge or requirement.side_effect else check.validator
    return replace(
        requirement, cases=[*map(_case, cases)], validator=requirement.validator or shared
    )


def _case(case: Case | Growth | str) -> Case | Growth:
    case = Case(case) if isinstance(case, str) else case
    if not isinstance(case.code, str):
        raise BadCheck(f"a case's code must be a string, and not {case.code!r}")
    if isinstance(case, Growth):
        return replace(case, at_most=_rate(case))
    kinds: Sequence[Any] = case.raises if isinstance(case.raises, tuple | list) else [case.raises]
    if not all(isinstance(each, type) and issubclass(each, BaseException) for each in kinds):
        raise BadCheck(f"in {case.code!r}, `raises` takes a kind of error, such as IndexError")
    if kinds and (case.keys or case.also):
        raise BadCheck(f"{case.code!r} must raise an error, so it can't have `keys` or `also`")
    return replace(case, raises=tuple(kinds))


def _rate(case: Growth) -> str:
    text = re.sub(r"^[oθ]\(|[\s()×·]|(?<!\*)\*(?!\*)", "", str(case.at_most).lower().strip())
    for old, new in [("^", "**"), ("²", "**2"), ("³", "**3"), ("√", "sqrt"), ("log2", "log")]:
        text = text.replace(old, new)
    for rate in RATES:
        if rate.replace(" ", "") == WORDS.get(text, text):
            return rate
    known = ", ".join(map(repr, RATES))
    raise BadCheck(f"for {case.code!r}, at_most must be one of {known}, and not {case.at_most!r}")
