"""Writing the assertion that tells the model answer's result from a mutant's."""

import math
from collections.abc import Iterator
from typing import Any

from m269_coach.cases import errors_wanted
from m269_coach.recorded import Leniency, are_alike
from m269_grader.inputs.shapes import holds
from m269_util import Array, Case, DataFrame, Series, text_of

LONGEST = 80  # characters, of a value that is written whole
MISSING = object()  # in place of a part that the mutant's result lacks


def assertion(case: Case, wrong: Any = MISSING) -> str:
    """Return code that passes where a case does, and fails on the `wrong` result. It may be none.

    >>> from m269_util import Equals
    >>> assertion(Case("f(2)", Equals([1, 2])), wrong=[1])
    'assert f(2) == [1, 2]'
    >>> assertion(Case("f(2)", Equals({"mean": 0.5})), wrong={"mean": 0})
    "assert abs(f(2)['mean'] - 0.5) < 1e-06"
    """
    *before, last = case.code.split("\n")
    if errors := errors_wanted(case):
        lines = ["try:", f"    {last}", f"except {errors[0]}:", "    pass", "else:"]
        return "\n".join([*before, *lines, f"    assert False, 'it should raise {errors[0]}'"])
    last = f"({last})" if " " in last.partition("(")[0] else last
    leniency = getattr(case.expected, "leniency", Leniency())
    condition = next(_conditions(last, case.expected.value, wrong, leniency), "")
    return condition and "\n".join([*before, f"assert {condition}"])


def _conditions(code: str, right: Any, wrong: Any, leniency: Leniency) -> Iterator[str]:
    """Yield what is true of some code's `right` value, and false of the `wrong` one."""
    if wrong is not MISSING and are_alike(wrong, right, leniency):
        return
    if right is None:
        yield f"{code} is None"
    elif isinstance(right, bool):
        yield code if right else f"not {code}"
    elif isinstance(right, float):
        yield _near(code, right, leniency.tolerance)
    elif isinstance(right, DataFrame):
        yield from _of_table(code, right, wrong, leniency)
    elif _is_exact(right) and len(text_of(right)) <= LONGEST:
        yield _equal(code, right, any_order=leniency.any_order)
    elif isinstance(right, str | list | tuple | dict | set):
        yield from _of_parts(code, right, wrong, leniency)


def _near(code: str, right: float, tolerance: float) -> str:
    """Return the condition that some code gives about that number."""
    if math.isnan(right):
        return f"{code} != {code}  # it is NaN"
    if math.isinf(right):
        return f"{code} == float('{right}')"
    most = tolerance * max(1, abs(right))
    return f"abs({code} {'+' if right < 0 else '-'} {abs(right):.9g}) < {most:.1g}"


def _equal(code: str, right: Any, *, any_order: bool) -> str:
    """Return the condition that some code gives a short value."""
    if isinstance(right, list | tuple) and any_order and len(right) > 1:
        if holds(sorted, right):
            return f"sorted({code}) == {text_of(sorted(right))}"
        return f"sorted({code}, key=str) == {text_of(sorted(right, key=str))}"
    return f"{code} == {'set()' if right == set() else text_of(right)}"


def _is_exact(value: Any) -> bool:
    """Tell whether a value can be written as a literal, and compared with `==`."""
    if type(value) in (list, tuple, set, dict):
        return all(map(_is_exact, [*value, *(value.values() if type(value) is dict else ())]))
    return value is None or type(value) in (bool, int, str)


def _of_parts(code: str, right: Any, wrong: Any, leniency: Leniency) -> Iterator[str]:
    """Yield conditions on the size of a collection, or on its items."""
    if isinstance(right, Array) and getattr(wrong, "shape", None) != right.shape:
        yield f"{code}.shape == {right.shape}"
    if not hasattr(wrong, "__len__") or len(wrong) != len(right):
        yield f"len({code}) == {len(right)}"
    elif isinstance(right, set) or (leniency.any_order and not isinstance(right, Series | dict)):
        lacking = [item for item in right if _is_exact(item) and item not in wrong]
        yield from (f"{item!r} in {code}" for item in sorted(lacking, key=str))
    else:
        inner, theirs = Leniency(leniency.tolerance), dict(_parts(wrong))
        for key, part in _parts(right):
            yield from _conditions(f"{code}{key}", part, theirs.get(key, MISSING), inner)


def _parts(value: Any) -> Iterator[tuple[str, Any]]:
    """Yield each item of a collection, after the code that picks it out."""
    if isinstance(value, Series):
        yield from ((f".loc[{x!r}]", y) for x, y in zip(value.labels, value) if _is_exact(x))
    elif isinstance(value, dict):
        yield from ((f"[{key!r}]", item) for key, item in value.items() if _is_exact(key))
    elif isinstance(value, list | tuple | str):
        yield from ((f"[{at}]", item) for at, item in enumerate(value))


def _of_table(code: str, right: DataFrame, wrong: Any, leniency: Leniency) -> Iterator[str]:
    """Yield conditions on a table's shape, its columns, or one of its cells."""
    shape = len(right), len(right.columns)
    if not isinstance(wrong, DataFrame) or (len(wrong), len(wrong.columns)) != shape:
        yield f"{code}.shape == {shape}"
        return
    for column in filter(_is_exact, right.columns):
        if column not in wrong.columns:
            yield f"{column!r} in {code}.columns"
            return
        for at, pair in enumerate(zip(right[column], wrong[column])):
            place = f"{code}[{column!r}].iloc[{at}]"
            yield from _conditions(place, *pair, Leniency(leniency.tolerance))
