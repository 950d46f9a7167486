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


@mistake(record_all, "the empty ending isn't counted", "Which length does your loop start from?")
def no_empty(pattern_dict: Counts, history: str, guess: str, longest: int) -> None:
    for ending in endings(history, longest)[:-1]:
        record_guess(pattern_dict, ending, guess)


@mistake(record_all, "the longest ending isn't counted", "What is the last number of range(n)?")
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
    "the shortest ending is tried first",
    "A longer pattern says more about the player. Which way does your loop go?",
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
    "the empty ending is never tried",
    "The last ending to try is ''. Does your loop reach it, and does your slice give it?",
)
def never_empty(pattern_dict: Counts, history: str, longest: int) -> Any:
    return decide(pattern_dict, endings(history, longest)[:-1])


@mistake(
    fallback_placement,
    "only the longest ending is tried",
    "Does your function return in the first turn of its loop, whatever it finds?",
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
    "a slice starts before the history does",
    "Print each ending that you try when the history is shorter than longest. Are they in order?",
)
def negative_start(pattern_dict: Counts, history: str, longest: int) -> Any:
    return decide(pattern_dict, [history[len(history) - n :] for n in range(longest, -1, -1)])
