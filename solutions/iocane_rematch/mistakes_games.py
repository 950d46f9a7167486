"""Known mistakes in beat_poisoner, win_rate and tournament."""

from random import Random
from typing import Any

from solutions import mistake
from solutions.iocane.answers import next_placement, record_guess

from .answers import (
    Counts,
    Player,
    beat_poisoner,
    fallback_placement,
    record_all,
    tournament,
    win_rate,
)


def winning(rounds: int, length: int) -> str:
    """Play by the rules."""
    counts: Counts = {}
    guesses = ""
    for _ in range(rounds):
        cup = next_placement(counts, guesses[-length:])
        if len(guesses) >= length:
            record_guess(counts, guesses[-length:], cup)
        guesses += cup
    return guesses


@mistake(beat_poisoner, "the result is a list", "Compare its type with the examples'.")
def returns_list(rounds: int, pattern_length: int) -> Any:
    return list(winning(rounds, pattern_length))


@mistake(
    beat_poisoner,
    "every guess is '2'",
    "The real poisoner records each guess, and uses those counts. Does your model of it do both?",
)
def never_learns(rounds: int, pattern_length: int) -> Any:
    return "2" * rounds


@mistake(
    beat_poisoner,
    "a guess is recorded under a pattern that includes it",
    "A guess follows its pattern. Do you add it to your guesses before or after recording?",
)
def records_too_late(rounds: int, pattern_length: int) -> Any:
    counts: Counts = {}
    guesses = ""
    for _ in range(rounds):
        guesses += next_placement(counts, guesses[-pattern_length:])
        if len(guesses) >= pattern_length:
            record_guess(counts, guesses[-pattern_length:], guesses[-1])
    return guesses


def wins(guesses: str, longest: int) -> int:
    """Count the player's wins, by the rules."""
    counts: Counts = {}
    won = 0
    for at, guess in enumerate(guesses):
        won += guess == fallback_placement(counts, guesses[:at], longest)
        record_all(counts, guesses[:at], guess, longest)
    return won


@mistake(win_rate, "the poisoner's share is returned", "Who wins when the guess is the cup?")
def swaps_sides(guesses: str, longest: int) -> Any:
    return 1 - wins(guesses, longest) / len(guesses)


@mistake(win_rate, "the number of wins is returned", "A rate lies between 0 and 1. Out of what?")
def returns_count(guesses: str, longest: int) -> Any:
    return float(wins(guesses, longest))


@mistake(
    win_rate,
    "the guess is recorded before the cup is chosen",
    "The poisoner must not see a guess before it has placed the poison. Which step is first?",
)
def peeks(guesses: str, longest: int) -> Any:
    counts: Counts = {}
    won = 0
    for at, guess in enumerate(guesses):
        record_all(counts, guesses[:at], guess, longest)
        won += guess == fallback_placement(counts, guesses[:at], longest)
    return won / len(guesses)


@mistake(
    tournament,
    "the rates are those of the first game alone",
    "Print each game that you rate. Are they all there, and do they differ? "
    "Two Random objects with one seed give the same numbers.",
)
def reseeds(player: Player, lengths: list[int], games: int, seed: int) -> Any:
    return {length: win_rate(player(Random(seed)), length) for length in lengths}


@mistake(
    tournament,
    "each length faces different games",
    "Each call of the player makes a new game. Could you make the games before trying any length?",
)
def new_games(player: Player, lengths: list[int], games: int, seed: int) -> Any:
    dice = Random(seed)
    return {n: sum(win_rate(player(dice), n) for _ in range(games)) / games for n in lengths}


@mistake(tournament, "the rates are added, not averaged", "Can a win rate be more than 1?")
def adds(player: Player, lengths: list[int], games: int, seed: int) -> Any:
    dice = Random(seed)
    played = [player(dice) for _ in range(games)]
    return {n: sum(win_rate(each, n) for each in played) for n in lengths}
