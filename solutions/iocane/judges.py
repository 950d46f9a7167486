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


def is_no_list(result: Any) -> bool:
    """Tell whether the result has a type that `pair` doesn't let through."""
    return not isinstance(result, list)


def is_steady(result: Any) -> Any:
    """Tell whether a cup is no number, which `str` lets through, or two cups are the same.

    A dictionary of counts is read as it is.
    """
    if isinstance(result, dict):
        return result
    return result[0] == result[1] if isinstance(result, tuple) else not isinstance(result, int)


def hidden_verdict(game: dict[str, Any], expected: dict[str, Any]) -> str:
    """Say so if the game's own words, and not its logic, may be why a verdict is wrong."""
    rule = 'The first whole word "Wrong" or "Good" after a guess counts as its verdict.'
    prompt = game["opening"].rpartition("\n")[2]
    for (_, text), got, wanted in zip(game["turns"], verdicts(game), verdicts(expected)):
        others = re.sub(r"(?m)^.*\bdied\b.*", "", text.removesuffix(prompt))
        if got and got != wanted and re.search(rf"\b{wanted}\b", text.lower()):
            return f'Your own wording hides a verdict: "{got}" comes before "{wanted}". {rule}'
        if not got and re.search("[A-Za-z]{2}", others):
            return f"Your own wording hides your verdicts, since it has neither word. {rule}"
        if got != wanted:
            break
    return ""


def hidden_score(game: dict[str, Any], _expected: dict[str, Any]) -> str:
    """Say so if the game prints two counts, but without the word by which they are found."""
    prompt = game["opening"].rpartition("\n")[2]
    texts = [text.removesuffix(prompt).lower() for key, text in game["turns"] if key in ("1", "2")]
    if texts and all(len(re.findall(r"\d+", t)) > 1 and "died" not in t for t in texts):
        return 'Your own wording hides the score. It is read from the line with the word "died".'
    return ""
