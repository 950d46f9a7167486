"""Right answers that share no code with the reference ones."""

import random
from statistics import mean

from .answers import Counts, Player


def beat_poisoner(rounds: int, pattern_length: int) -> str:
    # The winner takes turns after each pattern: first 2, then 1, and so on.
    seen: list[str] = []
    guesses = "2" * min(rounds, pattern_length)
    while len(guesses) < rounds:
        latest = guesses[len(guesses) - pattern_length :]
        guesses += "1" if seen.count(latest) % 2 else "2"
        seen.append(latest)
    return guesses


def record_all(pattern_dict: Counts, history: str, guess: str, longest: int) -> None:
    for start in range(len(history) + 1):
        ending = history[start:]
        if len(ending) <= longest:
            ones, twos = pattern_dict.get(ending, (0, 0))
            pattern_dict[ending] = [ones + (guess == "1"), twos + (guess == "2")]


def fallback_placement(pattern_dict: Counts, history: str, longest: int) -> str:
    ending = history[-longest:] if longest else ""
    while True:
        if ending in pattern_dict and len(set(pattern_dict[ending])) == 2:
            return str(pattern_dict[ending].index(min(pattern_dict[ending])) + 1)
        if not ending:
            return "2"
        ending = ending[1:]


def win_rate(guesses: str, longest: int) -> float:
    learned: Counts = {}
    lost = 0
    for at in range(len(guesses)):
        if fallback_placement(learned, guesses[:at], longest) != guesses[at]:
            lost += 1
        record_all(learned, guesses[:at], guesses[at], longest)
    return 1 - lost / len(guesses)


def tournament(player: Player, lengths: list[int], games: int, seed: int) -> dict[int, float]:
    rates = {}
    for length in lengths:
        source = random.Random(seed)
        rates[length] = mean(win_rate(player(source), length) for _ in range(games))
    return rates
