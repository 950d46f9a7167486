"""How a variable differs from the model answer's, in words that give none of its values away."""

from collections.abc import Callable
from typing import Any

from m269_coach.recorded import Leniency, are_alike
from m269_grader.recording.subject import Variable
from m269_util import Array, DataFrame, Series, cut, text_of

ITS = "the model answer's"
STRICT, ANY_ORDER = Leniency(), Leniency(any_order=True)
MOST_TO_MATCH = 500  # items, that are compared in any order

IsSecret = Callable[[str], bool]


def difference(yours: Variable, model: Variable, is_secret: IsSecret) -> str:
    """Return the first way in which a value differs, to follow its name, or nothing if it doesn't.

    >>> short, long = Variable([1], "list", []), Variable([1, 99], "list", [])
    >>> difference(short, long, is_secret=lambda _: False)
    "has 1 item(s), and the model answer's has more"
    """
    actual, right = yours.value, model.value
    if actual is None and right is not None:
        return "is None"
    are_numbers = all(isinstance(each, int | float) for each in (actual, right))
    is_type_moot = (are_numbers and actual != right) or _are_sets(actual, right)
    if type(actual) is not type(right) and not is_type_moot:
        return f"has the type {yours.kind}, and {ITS} has the type {model.kind}"
    if isinstance(right, DataFrame):
        return _of_table(yours, model, is_secret)
    if isinstance(right, Array) and not isinstance(right, Series) and actual.shape != right.shape:
        return f"has the shape {actual.shape}, which isn't {ITS}"
    if isinstance(right, list | tuple | set | frozenset | dict):
        said = _of_collection(actual, right)
        return said or _of_item_types("has items of", yours.dtypes, model.dtypes)
    return "" if are_alike(actual, right, STRICT) else f"has another value than {ITS}"


def _are_sets(*values: Any) -> bool:
    """Tell whether some values are all sets, of whatever kind."""
    return all(isinstance(each, set | frozenset) for each in values)


def _of_size(actual: Any, right: Any, noun: str) -> str:
    """Say so if one of two collections is the longer."""
    if len(actual) == len(right):
        return ""
    compared = "more" if len(actual) < len(right) else "fewer"
    return f"has {len(actual)} {noun}(s), and {ITS} has {compared}"


def _is_reordered(actual: Any, right: Any) -> bool:
    """Tell whether two collections that differ do so only in their order."""
    return len(right) <= MOST_TO_MATCH and are_alike(actual, right, ANY_ORDER)


def _of_collection(actual: Any, right: Any) -> str:
    """Say how a list, set, dictionary, array or series differs."""
    if said := _of_size(actual, right, "key" if isinstance(right, dict) else "item"):
        return said
    if are_alike(actual, right, STRICT):
        return ""
    if isinstance(right, dict) and actual.keys() == right.keys():
        return f"has the same keys as {ITS}, with some other value"
    if isinstance(right, dict):
        return f"has other keys than {ITS}"
    if _is_reordered(actual, right):
        return f"has the same items as {ITS}, in another order"
    if isinstance(right, Series) and not are_alike(actual.labels, right.labels, STRICT):
        return f"has another index than {ITS}"
    return f"has as many items as {ITS}, but they aren't all the same"


def _of_table(yours: Variable, model: Variable, is_secret: IsSecret) -> str:
    """Say how a table differs: in its columns, rows or index, or one column's type or values."""
    actual, right = yours.value, model.value
    if lacking := [column for column in right.columns if column not in actual.columns]:
        name = text_of(lacking[0])
        is_told = isinstance(lacking[0], str) and not is_secret(name)
        return f"has no column {cut(name)}" if is_told else f"lacks a column that {ITS} has"
    if extra := [column for column in actual.columns if column not in right.columns]:
        return f"has a column {cut(text_of(extra[0]))}, which {ITS} doesn't"
    if said := _of_size(actual, right, "row"):
        return said
    if not are_alike(actual, right, STRICT) and _is_reordered(actual, right):
        return f"has the same rows as {ITS}, in another order"
    if not are_alike(actual.labels, right.labels, STRICT):
        return f"has another index than {ITS}"
    own_types = dict(zip(map(text_of, actual.columns), yours.dtypes))
    for column, dtype in zip(right.columns, model.dtypes):
        name = text_of(column)
        opening = f"has a column {cut(name)} of"
        if said := _of_item_types(opening, [own_types.get(name, dtype)], [dtype]):
            return said
        if not are_alike(actual[column], right[column], STRICT):
            return f"differs from {ITS} in the values of its column {cut(name)}"
    is_in_order = actual.columns == right.columns
    return "" if is_in_order else f"has the same columns as {ITS}, in another order"


def _of_item_types(opening: str, yours: list[str], model: list[str]) -> str:
    """Say so if the type of an array's or a column's items differs, and not just in its width."""
    kinds = [each.lower().rstrip("0123456789").partition("[")[0] for each in (*yours, *model)]
    is_text = {*kinds} <= {"object", "str", "string"}
    if len(kinds) != 2 or kinds[0] == kinds[1] or is_text:
        return ""
    return f"{opening} the type {cut(yours[0])}, where {ITS} has {model[0]}"
