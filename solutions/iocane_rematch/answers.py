"""The reference answers. The notebook gives record_guess and next_placement."""

from collections.abc import Callable
from random import Random

from solutions.iocane.answers import next_placement, record_guess

Counts = dict[str, list[int]]
Player = Callable[[Random], str]


def beat_poisoner(rounds: int, pattern_length: int) -> str:
    """Return the guesses that name the first poisoner's cup in every round."""
    pattern_dict: dict[str, list[int]] = {}
    guesses = ""
    for _ in range(rounds):
        pattern = guesses[-pattern_length:]
        cup = next_placement(pattern_dict, pattern)
        if len(pattern) == pattern_length:
            record_guess(pattern_dict, pattern, cup)
        guesses += cup
    return guesses


def record_all(pattern_dict: Counts, history: str, guess: str, longest: int) -> None:
    """Count `guess` after each ending of `history`, from the empty one to `longest`."""
    for length in range(min(longest, len(history)) + 1):
        record_guess(pattern_dict, history[len(history) - length :], guess)


def fallback_placement(pattern_dict: Counts, history: str, longest: int) -> str:
    """Return the cup to poison, by the longest ending whose counts differ."""
    for length in range(min(longest, len(history)), -1, -1):
        ones, twos = pattern_dict.get(history[len(history) - length :], [0, 0])
        if ones != twos:
            return "1" if ones < twos else "2"
    return "2"


def win_rate(guesses: str, longest: int) -> float:
    """Return the share of rounds that `guesses` win against the new poisoner."""
    pattern_dict: dict[str, list[int]] = {}
    history, wins = "", 0
    for guess in guesses:
        wins += guess == fallback_placement(pattern_dict, history, longest)
        record_all(pattern_dict, history, guess, longest)
        history += guess
    return wins / len(guesses)


def tournament(player: Player, lengths: list[int], games: int, seed: int) -> dict[int, float]:
    """Return the player's mean win rate for each length, over the same seeded games."""
    dice = Random(seed)
    played = [player(dice) for _ in range(games)]
    return {length: sum(win_rate(each, length) for each in played) / games for length in lengths}
