"""Known mistakes in record_all and fallback_placement."""

from typing import Any

from solutions import mistake
from solutions.iocane.answers import next_placement, record_guess

from .answers import Counts, fallback_placement, record_all


def endings(history: str, longest: int) -> list[str]:
    """Return the endings that the rules use, longest first."""
    return [history[at:] for at in range(max(0, len(history) - longest), len(history) + 1)]


def decide(pattern_dict: Counts, patterns: list[str]) -> str:
    """Return the cup by the first of these patterns whose counts differ."""
    useful = [each for each in patterns if len(set(pattern_dict.get(each, []))) == 2]
    return next_placement(pattern_dict, useful[0]) if useful else "2"


@mistake(
    record_all,
    "the whole history is counted in place of the empty ending",
    "Try `'121'[-0:]` in a cell. Is that the ending of length 0?",
)
def minus_zero(pattern_dict: Counts, history: str, guess: str, longest: int) -> None:
    for ending in endings(history, longest):
        record_guess(pattern_dict, ending or history, guess)


@mistake(
    record_all, "the empty ending isn't counted", "Every history ends in ''. Does yours count that?"
)
def no_empty(pattern_dict: Counts, history: str, guess: str, longest: int) -> None:
    for ending in endings(history, longest)[:-1]:
        record_guess(pattern_dict, ending, guess)


@mistake(
    record_all,
    "the longest ending isn't counted",
    "If longest is 2, there are endings of three lengths. Which of them does your code count?",
)
def one_short(pattern_dict: Counts, history: str, guess: str, longest: int) -> None:
    for ending in endings(history, longest)[1:]:
        record_guess(pattern_dict, ending, guess)


@mistake(
    record_all,
    "a short history is counted more than once",
    "What is `'12'[-3:]`? How many endings does a history of two guesses have?",
)
def repeats(pattern_dict: Counts, history: str, guess: str, longest: int) -> None:
    for length in range(longest + 1):
        record_guess(pattern_dict, history[-length:] if length else "", guess)


@mistake(
    fallback_placement,
    "the shortest ending decides, not the longest",
    "Which way do you go through the endings, and do you stop at the first that decides?",
)
def shortest_first(pattern_dict: Counts, history: str, longest: int) -> Any:
    return decide(pattern_dict, endings(history, longest)[::-1])


@mistake(
    fallback_placement,
    "a tie doesn't fall back",
    "An ending can be in the dictionary and still give no reason to choose. When?",
)
def stops_at_tie(pattern_dict: Counts, history: str, longest: int) -> Any:
    seen = [ending for ending in endings(history, longest) if ending in pattern_dict]
    return decide(pattern_dict, seen[:1])


@mistake(
    fallback_placement,
    "the empty ending never decides",
    "The last ending to try is ''. Print each ending that you try: do you get that far?",
)
def never_empty(pattern_dict: Counts, history: str, longest: int) -> Any:
    return decide(pattern_dict, endings(history, longest)[:-1])


@mistake(
    fallback_placement,
    "only the longest ending ever decides",
    "If that ending is unseen or tied, a shorter one gets its turn. Does your code go on to it?",
)
def no_fallback(pattern_dict: Counts, history: str, longest: int) -> Any:
    return decide(pattern_dict, endings(history, longest)[:1])


@mistake(
    fallback_placement,
    "the whole history is tried in place of the empty ending",
    "Try `'121'[-0:]` in a cell. Is that the ending of length 0?",
)
def tries_minus_zero(pattern_dict: Counts, history: str, longest: int) -> Any:
    return decide(pattern_dict, [ending or history for ending in endings(history, longest)])


@mistake(
    fallback_placement,
    "the wrong ending decides when the history is shorter than longest",
    "Print each ending that you try for such a history. Do they go from longest to shortest?",
)
def negative_start(pattern_dict: Counts, history: str, longest: int) -> Any:
    return decide(pattern_dict, [history[len(history) - n :] for n in range(longest, -1, -1)])
