"""Which failing call to show, and in what form."""

import ast
from collections.abc import Sequence
from dataclasses import replace

from m269_coach.cases import is_growth
from m269_coach.findings.evidence import Outcome
from m269_util import Case, Ending, Equals, Observation, Raises, call_size, simplest

BY_STATE = "If this depends on what your code keeps between calls, it may differ when you run it."


def simplest_failure(failed: Sequence[Outcome]) -> Outcome:
    """Return the failure that is easiest to follow. A wrong result comes before a slow one."""
    ordinary = [each for each in failed if not is_growth(each.case)] or failed
    sizes = [call_size(each.case.code, each.case.keys) for each in ordinary]
    return ordinary[simplest(sizes)]


def is_judged_whole(case: Case) -> bool:
    """Tell whether a case passes only with the very result that is shown as expected.

    Otherwise, to say that a change makes "this call" pass would promise too much.
    """
    expected = case.expected
    if type(expected) is Equals:
        return not (expected.read or expected.compare or expected.also or case.keys)
    return isinstance(expected, Raises)


def in_one_line(code: str) -> str:
    r"""Return a case's simple statements on one line, without its imports.

    >>> in_one_line("import math\nitems = [math.pi]\nf(items)")
    'items = [math.pi]; f(items)'
    """
    return "; ".join(x for x in code.split("\n") if not x.startswith(("import ", "from ")))


def about_an_argument(code: str) -> str:
    r"""If a case looks at an argument after a call, and not at the result, say so.

    >>> about_an_argument("items = [2, 1]\nf(items)\nitems")
    'That is what `items` holds after the call, and not what the call returns.'
    """
    name = code.rpartition("\n")[2]
    is_argument = name.isidentifier() and name != code
    text = f"That is what `{name}` holds after the call, and not what the call returns."
    return text if is_argument else ""


def as_far_as(dialogue: Outcome, keys: int) -> Outcome:
    """Return a failure as the student will see it, if they are told to type only so many keys.

    What a later key leads to, such as an error, is then no part of it.
    """
    if not 0 < keys < len(dialogue.seen.texts) - 1:
        return dialogue
    seen = Observation(ending=Ending.OUT_OF_KEYS, texts=dialogue.seen.texts[: keys + 1])
    return dialogue._replace(case=replace(dialogue.case, keys=dialogue.case.keys[:keys]), seen=seen)


def is_guarded(code: str) -> bool:
    """Tell whether a case's code lets an error pass, so as not to charge for it twice."""
    return "except Exception" in code


def without_guards(code: str) -> str:
    r"""Return a case's code without any `try` that only keeps a fault from being charged twice.

    It may then raise an error where the case didn't, so run it before showing it.

    >>> without_guards("try:\n    result = f([])\nexcept Exception:\n    result = 0\nresult")
    'f([])'
    """
    if not is_guarded(code):
        return code
    kept: list[ast.stmt] = []
    for statement in ast.parse(code).body:
        match statement:
            case ast.Try(body, [ast.ExceptHandler(ast.Name("Exception"))], orelse, []):
                kept += orelse or body
            case _:
                kept.append(statement)
    match kept[-2:]:
        case [ast.Assign([ast.Name(assigned)], value), ast.Expr(ast.Name(name))] if (
            assigned == name
        ):
            kept[-2:] = [ast.Expr(value)]
    return ast.unparse(ast.Module(kept, []))
