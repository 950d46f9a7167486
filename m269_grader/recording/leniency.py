"""What a function's tests let pass, found by running them on results that have been tampered with.

A *probe* changes each result in one way, such as by reversing it. If no test cell notices, then
that doesn't matter, and a student's result may differ from the model answer's in that way.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

from m269_coach.recorded import LEAST_TOLERANCE, Leniency
from m269_grader.recording.recorder import Call
from m269_util import text_of

ERRORS = (1e-7, 1e-5, 1e-3, 1e-1)  # by which floats are put off
LONGEST_ITERATOR = 5000


class Tolerated(NamedTuple):
    """What the tests of one function were seen to let pass, or never had the chance to refuse."""

    leniency: Leniency
    any_error: bool  # whichever kind is raised
    any_number: bool  # so floats and arrays may have many right values


class OtherError(Exception):
    """An error that only a test for any error at all would accept."""


def _is_table(value: Any) -> bool:
    """Tell whether a value is a DataFrame or a Series."""
    return hasattr(type(value), "iloc")


def _reversed(value: Any) -> Any:
    """Return a result with its items, or its rows, in the other order."""
    if isinstance(value, Iterator):
        items = [*islice(value, LONGEST_ITERATOR)]
        rest = chain(items, value) if len(items) == LONGEST_ITERATOR else items[::-1]
        return (item for item in rest)
    if _is_table(value):
        turned = value.iloc[::-1]
        return turned.reset_index(drop=True) if [*value.index] == [*range(len(value))] else turned
    is_an_array = hasattr(value, "strides") and value.ndim
    return value[::-1] if type(value) in (list, tuple) or is_an_array else value


def _reversed_inside(value: Any) -> Any:
    """Return a result with the items of each of its items in the other order."""
    return _each(value, lambda item: item[::-1] if type(item) in (list, tuple) else item)


def _each(value: Any, change: Callable[[Any], Any]) -> Any:
    """Return a collection or an iterator with each item changed, or any other value as it is."""
    if isinstance(value, Iterator):
        return (change(item) for item in value)
    if isinstance(value, dict):
        return {key: change(item) for key, item in value.items()}
    return type(value)(map(change, value)) if type(value) in (list, tuple) else value


def _relabelled(value: Any) -> Any:
    """Return a table with another index."""
    return value.set_axis(range(1000, 1000 + len(value))) if _is_table(value) else value


def _renamed(value: Any) -> Any:
    """Return a DataFrame with other names for its columns."""
    return value.add_suffix("_") if _is_table(value) and value.ndim == 2 else value


def _put_off(error: float, value: Any) -> Any:
    """Return a result with each float in it off by that share of itself."""
    if _is_table(value) and value.ndim == 2:
        return value.apply(partial(_put_off, error)) if len(value) else value
    if isinstance(value, float) or getattr(getattr(value, "dtype", None), "kind", "") in ("f", "c"):
        return value * (1 + error)
    return _each(value, partial(_put_off, error))


def _on_result(change: Callable[[Any], Any], work: Callable[[], Any]) -> Any:
    """Make a call, and return its result changed."""
    return change(work())


def _other_error(work: Callable[[], Any]) -> Any:
    """Make a call, and raise another kind of error in place of any that it does."""
    try:
        return work()
    except Exception:
        raise OtherError from None


Probe = Callable[[Callable[[], Any]], Any]  # it is given each call to make
CHANGES: dict[str, Callable[[Any], Any]] = {
    "any_order": _reversed,
    "any_inner_order": _reversed_inside,
    "any_labels": _relabelled,
    "any_column_names": _renamed,
    **{str(error): partial(_put_off, error) for error in ERRORS},
}
PROBES: dict[str, Probe] = {name: partial(_on_result, each) for name, each in CHANGES.items()}
PROBES["any_error"] = _other_error


def worth_trying(calls: list[Call], refused: set[str]) -> Iterator[str]:
    """Yield the probes that could change what these calls gave. `refused` may grow meanwhile."""
    text = "".join("[.]" if call.gives else text_of(call.result)[:2000] for call in calls[:200])
    names = ["any_order", "any_inner_order"] if re.search("[[({]", text) else []
    names += ["any_labels", "any_column_names"] if "index=" in text else []
    names += ["any_error"] if any(call.error for call in calls) else []
    yield from (name for name in names if name not in refused)
    for error in ERRORS if "." in text else ():
        if refused.intersection(str(smaller) for smaller in ERRORS if smaller <= error):
            return
        yield str(error)


def tolerated(refused: set[str]) -> Tolerated:
    """Return what a function's tests let pass, given the probes that some test cell `refused`."""
    too_far = [error for error in ERRORS if str(error) in refused]
    leniency = Leniency(max(min(too_far, default=ERRORS[-1]), LEAST_TOLERANCE))
    leniency = leniency._replace(**{name: name not in refused for name in Leniency._fields[1:]})
    return Tolerated(leniency, any_error="any_error" not in refused, any_number=not too_far)
