"""Right answers that share no code with the reference ones."""

import math
from collections import Counter

from .answers import Code, Reply


def reply(guess: Code, hidden: Code) -> Reply:
    places = [at for at in range(4) if guess[at] == hidden[at]]
    return 8 - len({*guess, *hidden}), len(places)


def play_first(hidden: Code, candidates: list[Code]) -> list[Code]:
    played: list[Code] = []
    for code in candidates:
        if all(reply(guess, code) == reply(guess, hidden) for guess in played):
            played = [*played, code]
    return played


def split(guess: Code, candidates: list[Code]) -> dict[Reply, list[Code]]:
    replies = [reply(guess, code) for code in candidates]
    return {key: [c for c, r in zip(candidates, replies) if r == key] for key in set(replies)}


def knuth_guess(candidates: list[Code], guesses: list[Code]) -> Code:
    def largest(guess: Code) -> int:
        return max(Counter(reply(guess, code) for code in candidates).values())

    return min(candidates + guesses, key=largest)


def entropy(sizes: list[int]) -> float:
    weighted = 0.0
    for size in sizes:
        weighted += size * math.log(size)
    return (math.log(sum(sizes)) - weighted / sum(sizes)) / math.log(2)


def entropy_guess(candidates: list[Code], guesses: list[Code]) -> Code:
    def cost(guess: Code) -> int:
        sizes = Counter(reply(guess, code) for code in candidates).values()
        return math.prod(int(size**size) for size in sizes)

    return min(candidates + guesses, key=cost)
