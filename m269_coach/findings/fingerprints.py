"""Fingerprints of failures, which two ways of writing one mistake have in common.

Courses store the fingerprints of their known mistakes, so a change here is a change of format.
"""

from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from typing import Any

from m269_coach.cases import Transcript
from m269_util import Case, Ending, Equals, Observation, text_of

SLIPS = ("NameError", "UnboundLocalError", "AttributeError")  # no wrong idea causes these


def fingerprint(lines: Iterable[str]) -> str:
    """Return a short digest of some lines, to store and compare in place of the lines."""
    text = "".join(f"{line}\n" for line in lines)
    return sha256(text.encode(errors="replace")).hexdigest()[:16]


def failure_line(case: Case, seen: Observation, *, is_side_effect: bool = False) -> str:
    """Sum up how a case failed, without what its judge ignores.

    These lines are digested and compared, to recognise answers that have the same mistake.

    >>> failure_line(Case("f()", Equals([1, 2], read=sorted)), Observation([3, 1]))
    ' [1, 3]'
    """
    result = _result_text(case, seen) if seen.has_returned or case.keys else "error"
    line = f"{_manner(case, seen, result)} {result}"
    if result in ("True", "False") and not is_side_effect:
        line += text_of(seen.value)  # or all wrong orders, say, would be one mistake
    return line[:10_000]


def _result_text(case: Case, seen: Observation) -> str:
    """Return the text of the part of a result that the case judges, or "None" if it has none.

    Failures are compared by this text to recognise a known mistake, so it leaves out what doesn't
    matter, such as a dictionary's order.
    """
    expected, part = case.expected, seen.value
    with suppress(Exception):  # the author's `read` may fail on it
        if isinstance(expected, Equals):
            result = expected.result(seen, case)
            if isinstance(expected, Transcript) and not (expected.read or expected.compare):
                result["result"] = _canonical(result["result"])
            part = expected.part_of(result)
        if part is seen.value and isinstance(part, list) and seen.kind not in ("", "list"):
            return seen.shown  # it was a deque, say
        return text_of(_canonical(part))
    return "None"


def _manner(case: Case, seen: Observation, result: str) -> str:
    """Return a word for the way in which a case failed, such as an error's type or "printed".

    Known mistakes are recognised by how they fail. This keeps two of them apart when the text of
    their `result` is the same.
    """
    error = seen.error.partition(":")[0] if seen.ending is Ending.RAISED else seen.ending.name
    if case.keys:  # one fault ends games in many ways, and the transcript says enough
        return error if error in SLIPS else ""
    if not seen.has_returned:
        return error
    printed = seen.texts[0].rstrip().rstrip("'\".")
    if seen.value is None and printed and printed.endswith(str(case.expected.value)):
        return "printed"
    return type(seen.value).__name__ if result in ("True", "False", "None") else ""


def _canonical(value: Any) -> Any:
    """Drop what a comparison ignores: a dictionary's order, and rounding errors.

    Two wrong answers with the same mistake then give the same text.
    """
    if isinstance(value, dict):
        return sorted((text_of(key), _canonical(item)) for key, item in value.items())
    return round(value, 6) + 0 if isinstance(value, float) else value
