"""Stand-ins for what square brackets are applied to, which see the index and charge for its use."""

from collections import deque
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from m269_coach.complexity import arrays, operators
from m269_coach.complexity.libraries import Library, library_named
from m269_coach.complexity.sizes import SEQUENCES, is_array, size


class ChargedSequence:
    """Stands in for a sequence in one use of square brackets, and charges for the items moved."""

    def __init__(self, owner: Any, *, charge: Callable[[int], None]) -> None:
        """Wrap a sequence, so that `charge` is called with the cost of indexing it."""
        self.owner, self.charge = owner, charge

    def __getitem__(self, index: Any) -> Any:
        """Return a slice or a deque's item, and charge for copying it or for reaching it."""
        result = self.owner[index]
        self.charge(operators.reading_cost(self.owner, index, result))
        return result

    def __setitem__(self, index: Any, value: Any) -> None:
        """Assign to an item or a slice, and charge for the change."""
        size_before = size(self.owner)
        self.owner[index] = value
        self.charge(operators.writing_cost(self.owner, index, size_before))

    def __delitem__(self, index: Any) -> None:
        """Delete an item or a slice, and charge for the change."""
        size_before = size(self.owner)
        del self.owner[index]
        self.charge(operators.writing_cost(self.owner, index, size_before))


class ChargedArray(ChargedSequence):
    """Stands in for an array, or for an indexer such as `table.loc`, in the same way."""

    def __getitem__(self, index: Any) -> Any:
        """Return part of the array, and charge for it unless it is an item or a view."""
        result = self.owner[index]
        self.charge(arrays.reading_cost(index, result))
        return result

    def __setitem__(self, index: Any, value: Any) -> None:
        """Assign to part of the array, and charge for the items written."""
        size_before = size(arrays.indexed_by(self.owner))
        self.owner[index] = value
        self.charge(arrays.writing_cost(self.owner, index, size_before))

    def __delitem__(self, index: Any) -> None:
        """Delete a column, which moves no items, or a Series' item, which copies the rest."""
        del self.owner[index]
        self.charge(size(self.owner) if len(self.owner.shape) == 1 else 0)


@lru_cache(maxsize=256)
def stand_in_for(kind: type, moves_items: bool) -> type[ChargedSequence] | None:
    """Return the stand-in for a class's values, or None if indexing them costs nothing.

    A slice or a `del` `moves_items`. A plain index costs nothing in a sequence, except in a deque.
    """
    if kind is deque or (moves_items and issubclass(kind, SEQUENCES)):
        return ChargedSequence
    if is_array(kind) or library_named(str(kind.__module__)) is Library.ARRAYS:
        return ChargedArray
    return None
