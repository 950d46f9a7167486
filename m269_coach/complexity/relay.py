"""What `yield from` is given in place of an iterable, so that each item it passes on is counted."""

from collections.abc import Callable, Iterable
from typing import Any


class Relay(map):  # type: ignore[type-arg]
    """Passes on an iterable's items. Unlike a generator, it takes none of Python's limited stack.

    >>> counted = []
    >>> [*Relay("ab", lambda: counted.append(1))], counted
    (['a', 'b'], [1, 1])
    """

    _source: Any

    def __new__(cls, items: Iterable[Any], count: Callable[[], object]) -> "Relay":
        """Make one that calls `count` for each item."""

        def counted(item: Any) -> Any:
            count()
            return item

        source = iter(items)
        relay = super().__new__(cls, counted, source)
        relay._source = source
        return relay

    def __getattr__(self, name: str) -> Any:
        """Return the `send`, `throw` or `close` of a generator that it passes on."""
        return getattr(self._source, name)
