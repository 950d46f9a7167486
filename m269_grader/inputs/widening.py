"""Inputs that are unlike any test's, such as negative numbers where all of theirs are positive.

The task may not allow them, so only an instructor ever sees one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from m269_coach.fixes.bench import Bench
from m269_grader.inputs.new_cases import MOST_STEPS, places_in, spread, with_value
from m269_grader.inputs.scripts import Domain, Script, code_and_keys, script_of
from m269_util import Case, Equals, Raises, is_plain

MOST_VARIED, MOST_CASES = 12, 80


def wider_cases(cases: Sequence[Case], bench: Bench) -> list[Case]:
    """Return variations of some cases, with the results of the model answer, which is loaded."""
    drafts: dict[str, Equals] = {}  # how each is judged, by its code
    usable = [
        x for x in spread(cases, MOST_VARIED) if isinstance(x.expected, Equals) and not x.keys
    ]
    scripts = [script_of(like, bench.setup) for like in usable]
    ordered = Domain([*map(_numbers_in, scripts)])  # such as the two ends of an interval
    for like, script in zip(usable, scripts):
        assert isinstance(like.expected, Equals)
        for at, number in places_in(script):
            old, leniency = script[at].slots[number].value, getattr(like.expected, "leniency", None)
            if leniency and type(old) is float and 0 < old <= leniency.tolerance:
                continue  # it may be a tolerance, which the result is judged by
            for value in unlike(old):
                if ordered.keeps_relations(
                    _numbers_in(new := with_value(script, at, number, value))
                ):
                    drafts[code_and_keys(new)[0]] = like.expected
    found = []
    for code in spread(sorted(drafts.keys() - {x.code for x in cases}, key=_size), MOST_CASES):
        seen, steps = bench.observe(code, (), MOST_STEPS)
        error = seen.error.partition(":")[0]
        if steps <= MOST_STEPS and seen.has_returned and is_plain(seen.value):
            found.append(Case(code, replace(drafts[code], value=seen.value)))
        elif error and any(f"raise {error}" in each.text for each in bench.snippets):
            found.append(Case(code, Raises(error)))
    return found


def _numbers_in(script: Script) -> Script:
    """Return a script with only the slots that hold numbers."""
    return [
        each._replace(slots=[x for x in each.slots if type(x.value) in (int, float)])
        for each in script
    ]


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
