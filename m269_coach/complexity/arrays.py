"""What work on arrays costs, such as NumPy's arrays and pandas' Series and DataFrames.

It costs a step for each item that is read or made, unless it is listed here as costing otherwise.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from m269_coach.complexity.sizes import array_size, deep_size, is_array, size

# Functions and methods, by name. Those of the first kind give a view, an item or a fact.
CONSTANT = (
    "__len__ __iter__ asanyarray asarray atleast_1d atleast_2d broadcast_to diagonal expand_dims"
    " flip fliplr flipud get get_loc isscalar item items iterrows itertuples keys moveaxis"
    " ndenumerate ndim nditer ravel reshape shape size squeeze swapaxes to_numpy transpose view"
)
BY_RESULT = "choice diag head tail take"
BY_LATER_ARGUMENTS = "at put"
SORTS = "argsort lexsort rank sort sort_index sort_values"
PRODUCTS = "dot matmul"
SLIDING = "convolve correlate polymul"
# What these cost depends on their options, but is at most about that of a product of matrices.
ALGEBRA = (
    "cholesky corr corrcoef cov det eig eigh eigvals eigvalsh einsum inner inv lstsq matrix_power"
    " matrix_rank multi_dot pinv qr slogdet solve svd tensordot"
)
READING_CALLERS_VARIABLES = ("eval", "query")  # so they must be called from the student's own frame


def operator_cost(name: str, first: Any, second: Any, result: Any) -> int:
    """Return how many items an operator or comparison goes through, or 0 if it has no arrays."""
    items = max(array_size(first), array_size(second), array_size(result))
    if name == "MatMult" and items:
        return max(items, _product_cost(first, second))
    return items


def search_cost(owner: Any) -> int:
    """Return how many items `in` looks at. In pandas it looks for a label, by hashing."""
    has_labels = hasattr(owner, "keys") or hasattr(owner, "get_loc")
    return 0 if has_labels else size(owner)


def call_cost(name: str, inputs: Sequence[Any], result: Any) -> float:
    """Return the steps of a function or method of an array library. A method's owner is first."""
    first, *later = inputs or [None]
    if array_size(first):
        if name in CONSTANT.split():
            return 0
        if name in BY_RESULT.split():
            return size(result)
        if name == "searchsorted":
            return size(first).bit_length() * max(size(result), 1)
    if name in BY_LATER_ARGUMENTS.split():
        return deep_size(later if array_size(first) else later[1:])  # `add.at` has an owner too
    items = max(size(first), deep_size(inputs, with_attributes=True), size(result))
    if name in SORTS.split():
        return items * math.log2(items + 1)
    if name in PRODUCTS.split() and later:
        return max(items, _product_cost(first, later[0]))
    if name in SLIDING.split() and later:
        return max(items, size(result) * min(size(first), size(later[0])))
    return items


def unknown_cost(name: str, inputs: Sequence[Any]) -> int:
    """Return the steps that a function of an array library may take beyond its `call_cost`."""
    if name not in ALGEBRA.split():
        return 0
    return int(max((math.prod(_shape_of(each)) for each in inputs), default=0) ** 1.5)


def _product_cost(first: Any, second: Any) -> int:
    """Return the multiplications in a product of matrices."""
    shape = _shape_of(second)
    return math.prod(_shape_of(first)) * (shape[-1] if len(shape) > 1 else 1)


def _shape_of(value: Any) -> list[int]:
    """Return the lengths along an array's axes, or those that nested lists would have as one.

    >>> _shape_of([[1, 2, 3], [4, 5, 6]]), _shape_of(7)
    ([2, 3], [])
    """
    if type(value) in (list, tuple, range):
        return [len(value), *(_shape_of(value[0]) if value else [])]
    return [*map(int, value.shape)] if is_array(type(value)) else []


def reading_cost(index: Any, result: Any) -> int:
    """Return the steps of `array[index]`, which are none for a single item or a view."""
    chosen = _items_in_index(index)
    return max(chosen, array_size(result)) if chosen else 0


def writing_cost(owner: Any, index: Any, size_before: int) -> int:
    """Return the steps of `owner[index] = value`, which has just been done."""
    table = indexed_by(owner)
    if size(table) != size_before:  # pandas copies a table to add a row, but not to add a column
        is_new_column = table is owner and len(table.shape) > 1
        return len(table) if is_new_column else size(table)
    written = 0
    with suppress(Exception):  # a mask that is a function may no longer fit
        written = array_size(owner[index])
    return max(written, _items_in_index(index))


def indexed_by(owner: Any) -> Any:
    """Return an array itself, or the table that an indexer such as `table.loc` belongs to."""
    return owner if is_array(type(owner)) else getattr(owner, "obj", None)


def _items_in_index(index: Any) -> int:
    """Return the size of the masks and lists of positions in an index, or 0 if it has none."""
    parts = index if type(index) is tuple else (index,)
    return sum(size(part) for part in parts if not isinstance(part, str | tuple))
