"""Putting texts in an order in which similar ones come next to each other."""

import re
import zlib
from collections.abc import Sequence
from itertools import pairwise

BITS = 2048  # in the sketch of a text's words


def order_by_likeness(texts: Sequence[str]) -> list[int]:
    """Return the texts' positions, from the first, going on each time to the likest that is left.

    >>> order_by_likeness(["sort the list", "count each vote", "sort the whole list"])
    [0, 2, 1]
    """
    left = {position: _sketch(text) for position, text in enumerate(texts)}
    order, last = [0], left.pop(0)
    while left:
        likeness = {
            position: (last & sketch).bit_count() / (last | sketch | 1).bit_count()
            for position, sketch in left.items()
        }
        order.append(max(likeness, key=likeness.__getitem__))
        last = left.pop(order[-1])
    return order


def _sketch(text: str) -> int:
    """Return a set of bits, as an integer, with one for each word and pair of words in a text.

    The share of bits that two such sets have in common is a quick measure of texts' similarity.
    """
    words = re.findall(r"\w+", text.casefold())
    phrases = [*words, *map(" ".join, pairwise(words))]
    return sum({1 << zlib.crc32(phrase.encode(errors="replace")) % BITS for phrase in phrases})
