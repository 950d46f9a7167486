"""How like the model answer some code reads."""

import builtins
import keyword
from collections import Counter
from functools import lru_cache

from m269_coach.fixes.size import tokens

KEPT_NAMES = {*keyword.kwlist, *vars(builtins)}
# Any of these can do the student's work for them, and so hide a fault from a distance.
POWERFUL = {"sorted", "sort", "min", "max", "abs"}


def drift(before: str, after: str, model: str) -> float:
    """Return how much less like the model answer a change makes some code, from -1 to 1.

    >>> drift("return a < b", "return a <= b", model="return x <= y") < 0
    True
    """
    return _likeness(before, model) - _likeness(after, model) if model else 0


def has_foreign_call(before: str, after: str, model: str) -> bool:
    """Tell whether a change brings in a powerful function that the model answer does without."""
    return bool(POWERFUL.intersection(tokens(after)).difference(tokens(before), tokens(model)))


def _likeness(text: str, model: str) -> float:
    """Return the share of their phrases that two texts have in common."""
    own, wanted = _phrases(text), _phrases(model)
    return (own & wanted).total() / ((own | wanted).total() or 1)


@lru_cache(maxsize=16)
def _phrases(text: str) -> Counter[tuple[str, ...]]:
    """Count each three tokens in a row of some code: as they are, and with its names left out."""
    words = tokens(text)
    blank = ["" if word.isidentifier() and word not in KEPT_NAMES else word for word in words]
    return Counter(phrase for each in (words, blank) for phrase in zip(each, each[1:], each[2:]))
