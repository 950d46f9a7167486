"""The kinds of expected result for cases that come from an instructor's own `assert` tests.

Nobody has said which parts of a result matter. So a case expects what the model answer gave, but
only as strictly as the tests have been seen to.
"""

import cmath
from dataclasses import dataclass
from typing import Any, NamedTuple

from m269_util import DataFrame, Equals, Opaque, Runs, Series, agree, text_of

LEAST_TOLERANCE = 1e-6  # two right ways to compute a float can differ by about so much


class Leniency(NamedTuple):
    """What a function's tests let pass. A list, a tuple and an array always count as the same.

    Attributes:
        tolerance: By how much a float may be off, as a share of it or of 1, whichever is more.
        any_order: The items, or a table's rows, may come in any order.
        any_inner_order: So may the items of each item.
        any_labels: The index of a table or a series doesn't matter.
        any_column_names: A table's columns are known by their places.
    """

    tolerance: float = LEAST_TOLERANCE
    any_order: bool = False
    any_inner_order: bool = False
    any_labels: bool = False
    any_column_names: bool = False


@dataclass(frozen=True)
class Alike(Equals):
    """The code must give `value`, apart from what the tests don't look at.

    >>> from m269_util import Case, Observation
    >>> case = Case("factors(6)", Alike([2, 3], leniency=Leniency(any_order=True)))
    >>> case.passes(Observation((3, 2))), case.passes(Observation([2, 2]))
    (True, False)
    """

    leniency: Leniency = Leniency()  # noqa: RUF009

    def matches(self, actual: Any, right: Any) -> bool:
        """Tell whether a result differs from the model answer's in no way that counts."""
        if isinstance(right, bool):  # `assert found(x)` takes any true value, such as a match
            return not isinstance(actual, str) and bool(actual) is right
        return agree(actual, right) or are_alike(actual, right, self.leniency)


@dataclass(frozen=True)
class Asserted(Runs):
    """Some statements of a test must run, as they do for the model answer in so many `steps`."""

    steps: int = 0


def are_alike(actual: Any, right: Any, leniency: Leniency) -> bool:
    """Compare two plain values leniently."""
    inner = leniency._replace(any_order=leniency.any_inner_order, any_inner_order=False)
    if isinstance(right, DataFrame):
        if not isinstance(actual, DataFrame) or not (places := _places(actual, right, leniency)):
            return False
        actual = _rows(actual, [[row[at] for at in places] for row in actual.rows], leniency)
        right = _rows(right, right.rows, leniency)
    elif isinstance(right, Series) and isinstance(actual, Series):
        actual, right = (_rows(x, [[item] for item in x], leniency) for x in (actual, right))
    if isinstance(right, dict):
        has_the_keys = isinstance(actual, dict) and actual.keys() == right.keys()
        return has_the_keys and all(are_alike(actual[key], right[key], inner) for key in right)
    if isinstance(right, list | tuple | set | frozenset):
        return _have_like_items(actual, right, leniency, inner)
    if isinstance(right, float | complex) and isinstance(actual, int | float | complex):
        most = leniency.tolerance
        return agree(actual, right) or cmath.isclose(actual, right, rel_tol=most, abs_tol=most)
    if isinstance(right, int) and isinstance(actual, float):
        return cmath.isclose(actual, right, rel_tol=1e-12, abs_tol=LEAST_TOLERANCE)
    return not isinstance(actual, Opaque) and agree(actual, right)


def _places(actual: DataFrame, right: DataFrame, leniency: Leniency) -> list[int]:
    """Return where a table has each of the right one's columns, or nothing if it lacks one."""
    if all(column in actual.columns for column in right.columns):
        return [actual.columns.index(column) for column in right.columns]
    is_as_wide = len(actual.columns) == len(right.columns)
    return [*range(len(right.columns))] if leniency.any_column_names and is_as_wide else []


def _rows(table: DataFrame | Series, rows: list[list[Any]], leniency: Leniency) -> list[Any]:
    """Return a table's rows, each after its label if that matters."""
    return rows if leniency.any_labels else [[x, *row] for x, row in zip(table.labels, rows)]


def _have_like_items(actual: Any, right: Any, leniency: Leniency, inner: Leniency) -> bool:
    """Compare two collections, item by item or else in any order."""
    if not isinstance(actual, list | tuple | set | frozenset) or len(actual) != len(right):
        return False
    if not (leniency.any_order or isinstance(right, set | frozenset)):
        is_ordered = isinstance(actual, list | tuple) or len(actual) < 2
        return is_ordered and all(are_alike(a, b, inner) for a, b in zip(actual, right))
    unmatched = sorted(actual, key=text_of)  # so that a match is usually the first
    for item in sorted(right, key=text_of):
        at = next((n for n, x in enumerate(unmatched) if are_alike(x, item, inner)), None)
        if at is None:
            return False
        del unmatched[at]
    return True
