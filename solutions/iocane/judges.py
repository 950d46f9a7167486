"""How the hidden cases read results. These travel to the marker; answers don't."""

import re
from typing import Any


def verdicts(game: dict[str, Any]) -> list[str]:
    """Return the first whole word "wrong" or "good" after each guess."""
    words = [
        re.search(r"\b(wrong|good)\b", text.lower())
        for key, text in game["turns"]
        if key in ("1", "2")
    ]
    return [word[0] if word else "" for word in words]


def scores(game: dict[str, Any]) -> list[list[list[str]]]:
    """Return, for each guess, the numbers in each line with the word "died"."""
    return [
        [re.findall(r"\d+", line) for line in re.findall(r"(?m)^.*\bdied\b.*", text.lower())]
        for key, text in game["turns"]
        if key in ("1", "2")
    ]


def same_scores(actual: list[Any], expected: list[Any]) -> bool:
    """Tell whether each round has a line with the two counts, in their order."""
    return len(actual) == len(expected) and all(
        any(died in line and drank in line[line.index(died) + 1 :] for line in lines)
        for lines, [(died, drank)] in zip(actual, expected)
    )


def ending(game: dict[str, Any]) -> list[Any]:
    """Return the keys that were read, then whether the function returned."""
    return [key for key, _ in game["turns"]] + [game["returned"]]


def pair(result: Any) -> Any:
    """Read a list as a tuple, so that the type costs one mark and not all ten."""
    return tuple(result) if isinstance(result, list) else result


def is_tuple(result: Any) -> bool:
    """Tell whether the result is a tuple of two items."""
    return isinstance(result, tuple) and len(result) == 2
