"""Known mistakes in play_batch."""

from collections.abc import Iterable
from typing import Any

from solutions import mistake

from .answers import next_placement, play_batch, record_guess

Counts = dict[str, list[int]]
LEARNED: Counts = {}


def wins_per_round(guesses: Iterable[str], length: int, counts: Counts) -> list[bool]:
    """Play by the rules. The mistakes that call this go wrong around it."""
    pattern, won = "", []
    for guess in guesses:
        won.append(guess == next_placement(counts, pattern))
        if len(pattern) == length:
            record_guess(counts, pattern, guess)
        pattern = (pattern + guess)[-length:]
    return won


@mistake(
    play_batch,
    "wins and losses are swapped",
    "The result is the player's: a win is naming the poisoned cup. Which comes first?",
)
def swaps_result(guesses: Iterable[str], pattern_length: int = 4) -> Any:
    won = wins_per_round(guesses, pattern_length, {})
    return won.count(False), won.count(True)


@mistake(
    play_batch,
    "the result is a list",
    "Compare the brackets around your result with those in the examples.",
)
def returns_list(guesses: Iterable[str], pattern_length: int = 4) -> Any:
    won = wins_per_round(guesses, pattern_length, {})
    return [won.count(True), won.count(False)]


@mistake(
    play_batch,
    "the default pattern length isn't 4",
    "Compare your def line with the one that you were given.",
    sign=r"def play_batch\(.*=\s*3\b",
)
def other_default(guesses: Iterable[str], pattern_length: int = 3) -> Any:
    won = wins_per_round(guesses, pattern_length, {})
    return won.count(True), won.count(False)


@mistake(play_batch, other_default.name, other_default.hint, sign=r"def play_batch\([^=\n]*\n")
def no_default(guesses: Iterable[str], pattern_length: int) -> Any:
    won = wins_per_round(guesses, pattern_length, {})
    return won.count(True), won.count(False)


@mistake(
    play_batch,
    "the first rounds aren't counted",
    "A round is won or lost even before there is a full pattern. Are those counted?",
)
def skips_opening(guesses: Iterable[str], pattern_length: int = 4) -> Any:
    won = wins_per_round(guesses, pattern_length, {})[pattern_length:]
    return won.count(True), won.count(False)


@mistake(
    play_batch,
    "a game shorter than the pattern causes an error",
    "Does your code assume that there are at least pattern_length guesses?",
)
def needs_full_pattern(guesses: Iterable[str], pattern_length: int = 4) -> Any:
    guesses = list(guesses)
    guesses[pattern_length - 1]
    won = wins_per_round(guesses, pattern_length, {})
    return won.count(True), won.count(False)


@mistake(
    play_batch,
    "a game shorter than the pattern isn't counted",
    "Each guess is a round, however few there are. What should one guess give?",
)
def ignores_short_game(guesses: Iterable[str], pattern_length: int = 4) -> Any:
    won = wins_per_round(guesses, pattern_length, {})
    if len(won) < pattern_length:
        return 0, 0
    return won.count(True), won.count(False)


@mistake(
    play_batch,
    "the last guess is left out",
    "Wins and losses should add up to the number of guesses. Where does your loop end?",
)
def drops_last(guesses: Iterable[str], pattern_length: int = 4) -> Any:
    won = wins_per_round(guesses, pattern_length, {})[:-1]
    return won.count(True), won.count(False)


@mistake(
    play_batch,
    "the pattern is one guess too long",
    "Print the pattern in each round. How long does it get?",
)
def window_too_long(guesses: Iterable[str], pattern_length: int = 4) -> Any:
    won = wins_per_round(guesses, pattern_length + 1, {})
    return won.count(True), won.count(False)


@mistake(
    play_batch,
    "the pattern length is always 4",
    "Where does your code use the parameter pattern_length?",
)
def fixed_length(guesses: Iterable[str], pattern_length: int = 4) -> Any:
    won = wins_per_round(guesses, 4, {})
    return won.count(True), won.count(False)


@mistake(
    play_batch,
    "a generator of guesses causes an error",
    "A generator has no length and no positions. What can you do with any iterable?",
)
def needs_sequence(guesses: Iterable[str], pattern_length: int = 4) -> Any:
    len(guesses)  # type: ignore[arg-type]
    won = wins_per_round(guesses, pattern_length, {})
    return won.count(True), won.count(False)


@mistake(
    play_batch,
    "one game remembers the one before",
    "Restart the kernel, and call `play_batch('12', 1)` twice. "
    "Where is your dictionary created, and how often?",
)
def keeps_dictionary(guesses: Iterable[str], pattern_length: int = 4) -> Any:
    won = wins_per_round(guesses, pattern_length, LEARNED)
    return won.count(True), won.count(False)


@mistake(
    play_batch,
    "the guess is recorded before the cup is chosen",
    "The computer must not see a guess before it has placed the poison. Which step is first?",
)
def peeks(guesses: Iterable[str], pattern_length: int = 4) -> Any:
    counts: Counts = {}
    pattern, won = "", []
    for guess in guesses:
        if len(pattern) == pattern_length:
            record_guess(counts, pattern, guess)
        won.append(guess == next_placement(counts, pattern))
        pattern = (pattern + guess)[-pattern_length:]
    return won.count(True), won.count(False)


@mistake(
    play_batch,
    "the poison is always in cup 2",
    "Print the pattern, the counts and the cup in each round. Do the counts grow? Are they used?",
)
def never_learns(guesses: Iterable[str], pattern_length: int = 4) -> Any:
    won = [guess == "2" for guess in guesses]
    return won.count(True), won.count(False)


@mistake(
    play_batch,
    "the pattern never moves on",
    "Print the pattern in each round. Does it always hold the latest guesses?",
)
def window_stuck(guesses: Iterable[str], pattern_length: int = 4) -> Any:
    counts: Counts = {}
    pattern, won = "", []
    for guess in guesses:
        won.append(guess == next_placement(counts, pattern))
        if len(pattern) == pattern_length:
            record_guess(counts, pattern, guess)
        pattern = (pattern + guess)[:pattern_length]
    return won.count(True), won.count(False)


@mistake(
    play_batch,
    "a guess is recorded under a pattern that includes it",
    "A guess follows its pattern. Do you update the pattern before or after recording?",
)
def records_too_late(guesses: Iterable[str], pattern_length: int = 4) -> Any:
    counts: Counts = {}
    pattern, won = "", []
    for guess in guesses:
        won.append(guess == next_placement(counts, pattern))
        pattern = (pattern + guess)[-pattern_length:]
        if len(pattern) == pattern_length:
            record_guess(counts, pattern, guess)
    return won.count(True), won.count(False)


@mistake(
    play_batch,
    "the pattern is one guess too short",
    "Print the pattern in each round. Does it reach pattern_length guesses?",
)
def window_too_short(guesses: Iterable[str], pattern_length: int = 4) -> Any:
    counts: Counts = {}
    pattern, won = "", []
    for guess in guesses:
        won.append(guess == next_placement(counts, pattern))
        if len(pattern) == pattern_length - 1:
            record_guess(counts, pattern, guess)
        pattern = (pattern + guess)[1 - pattern_length :] if pattern_length > 1 else ""
    return won.count(True), won.count(False)


@mistake(
    play_batch,
    "the computer learns before there is a full pattern",
    "Print the pattern and the counts in the first rounds. Should anything be recorded yet?",
)
def negative_slice(guesses: Iterable[str], pattern_length: int = 4) -> Any:
    counts: Counts = {}
    played, won = "".join(guesses), []
    for at, guess in enumerate(played):
        pattern = played[at - pattern_length : at]
        won.append(guess == next_placement(counts, pattern))
        record_guess(counts, pattern, guess)
    return won.count(True), won.count(False)


@mistake(
    play_batch,
    "the first full pattern isn't recorded",
    "With length 3, the fourth guess is the first to be recorded. Is it, in your code?",
)
def starts_late(guesses: Iterable[str], pattern_length: int = 4) -> Any:
    counts: Counts = {}
    pattern, won = "", []
    for guess in guesses:
        won.append(guess == next_placement(counts, pattern))
        if len(won) > pattern_length + 1:
            record_guess(counts, pattern, guess)
        pattern = (pattern + guess)[-pattern_length:]
    return won.count(True), won.count(False)
