"""How the hidden cases read results. These travel to the marker; answers don't."""

import re
from collections import Counter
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


def scored_rounds(game: dict[str, Any]) -> list[Any]:
    """Return the verdict and the scores of each round."""
    return [*zip(verdicts(game), scores(game))]


def same_scores(actual: list[Any], expected: list[Any]) -> bool:
    """Tell whether each round has a line with the two counts, in their order.

    A game that learns wrongly pays for that elsewhere. So from the third round, unless the right
    verdict is given, either count may be the one that goes up.
    """
    possible, last_died = {(0, 0)}, "0"
    for number, ((verdict, lines), (right, [(died, _)])) in enumerate(zip(actual, expected)):
        deaths = (0, 1) if number > 1 and verdict != right else (int(died != last_died),)
        counts = {(a + death, b + 1 - death) for a, b in possible for death in deaths}
        possible = {(a, b) for a, b in counts if any(in_turn(str(a), str(b), x) for x in lines)}
        last_died = died
    return bool(possible) and len(actual) == len(expected)


def in_turn(first: str, second: str, line: list[str]) -> bool:
    """Tell whether a line has one number, and later on the other."""
    return first in line and second in line[line.index(first) + 1 :]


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


def replies(game: dict[str, Any]) -> list[str]:
    """Return what is printed after each guess, without the lines that ask for the next one.

    Those are the lines that also open the game, perhaps with another round's number in them. But
    a line above the prompt that has two zeros is a score.
    """
    *above, prompt = game["opening"].split("\n")
    asking = [prompt, *(line for line in above if numbers(line).count("0") < 2)]
    questions = {re.sub(r"\d+", "0", line) for line in asking}
    return [
        "\n".join(line for line in text.split("\n") if re.sub(r"\d+", "0", line) not in questions)
        for key, text in game["turns"]
        if key in ("1", "2")
    ]


def numbers(text: str) -> list[str]:
    """Return the numbers in a text."""
    return re.findall(r"\d+", text)


def hidden_verdict(game: dict[str, Any], expected: dict[str, Any]) -> str:
    """Say so if the game's own words, and not its logic, may be why a verdict is wrong."""
    rule = 'The first whole word "Wrong" or "Good" after a guess counts as its verdict.'
    for text, got, wanted in zip(replies(game), verdicts(game), verdicts(expected)):
        # A verdict isn't the sentence with "died", or a line that starts by showing some values.
        others = re.sub(r"(?im)[^.!\n]*\bdied\b.*|^[^.!\n]*[\d{\[].*", "", text)
        if got and got != wanted and re.search(rf"\b{wanted}\b", text.lower()):
            return f'Your own wording hides a verdict: "{got}" comes before "{wanted}". {rule}'
        has_quit = len(game["turns"]) < len(expected["turns"])  # so its words may be a goodbye
        if not got and not has_quit and re.search("[A-Za-z]{2}", others):
            return f"Your own wording hides your verdicts, since it has neither word. {rule}"
        if got != wanted:
            break
    return ""


def hidden_score(game: dict[str, Any], expected: dict[str, Any]) -> str:
    """Say so if each round prints both counts, but without the word by which they are found."""
    rounds = [*zip(replies(game), scores(expected))]
    is_hidden = all(
        Counter(counts) <= Counter(numbers(text)) and not re.search(r"(?i)\bdied\b", text)
        for text, [counts] in rounds
    )
    if rounds and is_hidden:
        return 'Your own wording hides the score. It is read from the line with the word "died".'
    return ""
