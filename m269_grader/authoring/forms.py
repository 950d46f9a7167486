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

MISTAKES = "functions under @mistake(...)"
WORDS = {
    "constant": "1",
    "logarithmic": "logn",
    "linear": "n",
    "quadratic": "n**2",
    "cubic": "n**3",
}


def checked(exercise: Exercise) -> Exercise:
    """Return the exercise with its checks in standard form, or raise BadCheck for a bad form."""
    _require_list(exercise.checks, Check, "an Exercise's checks")
    _require_list(exercise.mistakes, Mistake | ModuleType, "`mistakes`", wanted=MISTAKES)
    _require_list([*dict(exercise.written).values()], Written, "the values of `written`")
    for name, written in exercise.written.items():
        _validate_rubric(name, written)
    for name in ("files", "hidden_files", "packages", "reveals"):
        _require_list(getattr(exercise, name), str, f"`{name}`", wanted="names")
    _require_list(exercise.tables, OwnTable, "`tables`")
    checks = [_standard_check(check) for check in exercise.checks]
    for table in exercise.tables:
        _validate_table(table)
    return replace(exercise, checks=checks)


def _require_list(items: Any, kind: Any, what: str, wanted: str = "") -> None:
    """Raise BadCheck, saying `what` is wrong, unless `items` is a list or tuple of that kind."""
    if not isinstance(items, list | tuple) or not all(isinstance(item, kind) for item in items):
        wanted = wanted or f"{kind.__name__}(...)"
        raise BadCheck(f"{what} must be a list of {wanted}")


def _validate_rubric(name: str, written: Written) -> None:
    """Raise BadCheck unless a written answer's rubric is text, or a list of texts and items."""
    if isinstance(written.rubric, str):
        return
    _require_list(written.rubric, Item | str, f"the rubric of {name}", wanted="Item(text, marks)")
    for item in written.rubric:
        if isinstance(item, Item):
            has_numbers = all(isinstance(n, int | float) for n in (item.marks, item.at_most or 0))
            if not (isinstance(item.text, str) and has_numbers):
                raise BadCheck(f"in the rubric of {name}, write Item(text, marks), not {item}")


def _validate_table(table: OwnTable) -> None:
    """Raise BadCheck unless a student's test table is to expose known mistakes in one answer."""
    if not (isinstance(table.exposes, dict) and table.exposes):
        raise BadCheck(f"the table {table.name} needs {{mistake: the kind of input, ...}}")
    _require_list([*table.exposes], Mistake, f"what {table.name} exposes", wanted=MISTAKES)
    if any(mistake.answer is not table.function for mistake in table.exposes):
        raise BadCheck(f"the mistakes that {table.name} exposes must all be in one answer")


def _standard_check(check: Check) -> Check:
    """Return a check with its requirements and forbidden names validated and in standard form."""
    if not (callable(check.function) and hasattr(check.function, "__name__")):
        raise BadCheck("a Check starts with the answer's own name, without brackets or quotes")
    name = check.function.__name__
    _require_list(check.requirements, Requirement, f"the requirements of {name}")
    if not isinstance(check.setup, str):
        raise BadCheck(f"the setup of {name} must be Python, as a string")
    forbidden = [check.forbid] if isinstance(check.forbid, str) else check.forbid
    return replace(
        check,
        requirements=[_standard_requirement(given, check) for given in check.requirements],
        forbid=[_forbidden_name(thing) for thing in forbidden],
    )


def _forbidden_name(thing: Any) -> str:
    """Return the standard name for an item of a check's `forbid`, however the author wrote it.

    >>> [_forbidden_name(thing) for thing in (sorted, ".sort()", "import heapq")]
    ['sorted', 'sort', 'heapq']
    """
    name = str(getattr(thing, "__name__", thing)).strip().removeprefix("import ").strip(".() ")
    name = name.removeprefix("builtins.").replace("imports", ANY_MODULE)
    name = name.replace("not in", SEARCH).replace("__contains__", SEARCH)
    is_name = all(part.isidentifier() for part in name.split(".")) and not keyword.iskeyword(name)
    if not (is_name or name in (ANY_MODULE, SEARCH)):
        raise BadCheck(
            f"`forbid` takes functions, methods, classes, modules or 'in', not {thing!r}"
        )
    return name


def _standard_requirement(requirement: Requirement, check: Check) -> Requirement:
    """Return a requirement with standard cases, and its check's validator if it needs one."""
    cases: Any = requirement.cases
    cases = [cases] if isinstance(cases, Case | Growth) else cases
    what = f"the cases of {requirement.name!r}"
    _require_list(cases or None, str | Case | Growth, what, wanted="cases")  # nor may it be empty
    if not isinstance(requirement.weight, int | float) or requirement.weight < 0:
        raise BadCheck(f"the weight of {requirement.name!r} must be a number, 0 or more")
    has_judge = requirement.read or requirement.agree
    if has_judge and requirement.validator:
        raise BadCheck(f"{requirement.name!r} has a validator, so it needs no `read` or `agree`")
    validator = requirement.validator
    if not (validator or has_judge or requirement.side_effect):
        validator = check.validator
    return replace(requirement, cases=[_standard_case(case) for case in cases], validator=validator)


def _standard_case(case: Case | Growth | str) -> Case | Growth:
    """Return a valid case as a `Case` with a tuple of errors, or a `Growth` with a known rate."""
    case = Case(case) if isinstance(case, str) else case
    if not isinstance(case.code, str):
        raise BadCheck(f"a case's code must be a string, and not {case.code!r}")
    if isinstance(case, Growth):
        return replace(case, at_most=_standard_rate(case))
    kinds: Sequence[Any] = case.raises if isinstance(case.raises, tuple | list) else [case.raises]
    if not all(isinstance(kind, type) and issubclass(kind, BaseException) for kind in kinds):
        raise BadCheck(f"in {case.code!r}, `raises` takes a kind of error, such as IndexError")
    if kinds and (case.keys or case.also):
        raise BadCheck(f"{case.code!r} must raise an error, so it can't have `keys` or `also`")
    return replace(case, raises=tuple(kinds))


def _standard_rate(case: Growth) -> str:
    """Return the growth rate in RATES that is meant by an `at_most` such as "linear"."""
    text = re.sub(r"^[oθ]\(|[\s()×·]|(?<!\*)\*(?!\*)", "", str(case.at_most).lower().strip())
    for old, new in [("^", "**"), ("²", "**2"), ("³", "**3"), ("√", "sqrt"), ("log2", "log")]:
        text = text.replace(old, new)
    for rate in RATES:
        if rate.replace(" ", "") == WORDS.get(text, text):
            return rate
    known = ", ".join(map(repr, RATES))
    raise BadCheck(f"for {case.code!r}, at_most must be one of {known}, and not {case.at_most!r}")
