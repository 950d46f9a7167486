"""Inputs that are unlike any test's, such as negative numbers where all of theirs are positive.

The task may not allow them, so only an instructor ever sees one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from m269_coach.fixes.bench import Bench
from m269_grader.inputs.new_cases import MOST_STEPS, places_in, spread, with_value
from m269_grader.inputs.scripts import code_and_keys, script_of
from m269_util import Case, Equals, Raises, is_plain

MOST_VARIED, MOST_CASES = 12, 80


def wider_cases(cases: Sequence[Case], bench: Bench) -> list[Case]:
    """Return variations of some cases, with the results of the model answer, which is loaded."""
    drafts: dict[str, Equals] = {}  # how each is judged, by its code
    for like in spread(cases, MOST_VARIED):
        if like.keys or not isinstance(like.expected, Equals):
            continue
        script = script_of(like, bench.setup)
        for at, number in places_in(script):
            old, leniency = script[at].slots[number].value, getattr(like.expected, "leniency", None)
            if leniency and type(old) is float and 0 < old <= leniency.tolerance:
                continue  # it may be a tolerance, which the result is judged by
            for value in unlike(old):
                drafts[code_and_keys(with_value(script, at, number, value))[0]] = like.expected
    found = []
    for code in spread(sorted(drafts.keys() - {x.code for x in cases}, key=_size), MOST_CASES):
        seen, steps = bench.observe(code, (), MOST_STEPS)
        error = seen.error.partition(":")[0]
        if steps <= MOST_STEPS and seen.has_returned and is_plain(seen.value):
            found.append(Case(code, replace(drafts[code], value=seen.value)))
        elif error and any(f"raise {error}" in each.text for each in bench.snippets):
            found.append(Case(code, Raises(error)))
    return found


def _size(code: str) -> tuple[int, str]:
    """Return a key that puts the shortest code first."""
    return len(code), code


def unlike(value: Any) -> Iterator[Any]:
    """Yield versions of a value of the kinds that tests often leave out.

    >>> [*unlike([1, 2])]
    [[], [1], [1, 2, 1], [2, 1], [-1, -2]]
    """
    if type(value) in (int, float):
        yield from (type(value)(0), type(value)(1), -value)
    elif type(value) in (list, tuple, str):
        yield from (value[:0], value[:1], value + value[:1], value[::-1])
        if type(value) is str:
            yield from (value.upper(), value.capitalize())
        elif all(type(item) in (int, float) for item in value):
            yield type(value)(-item for item in value)
    elif type(value) in (dict, set):
        yield type(value)()
