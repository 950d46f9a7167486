"""The reference answers."""

from math import log2

Code = tuple[str, ...]
Reply = tuple[int, int]


def reply(guess: Code, hidden: Code) -> Reply:
    """Return how many colours are correct, and how many of those are in position."""
    col = pos = 0
    for guessed, actual in zip(guess, hidden):
        col += guessed in hidden
        pos += guessed == actual
    return col, pos


def play_first(hidden: Code, candidates: list[Code]) -> list[Code]:
    """Return the guesses of a game that always guesses the first remaining candidate."""
    played = [candidates[0]]
    while played[-1] != hidden:
        heard = reply(played[-1], hidden)
        candidates = [code for code in candidates if reply(played[-1], code) == heard]
        played.append(candidates[0])
    return played


def split(guess: Code, candidates: list[Code]) -> dict[Reply, list[Code]]:
    """Group the candidates by their reply to `guess`, in linear time."""
    groups: dict[tuple[int, int], list[tuple[str, ...]]] = {}
    for code in candidates:
        groups.setdefault(reply(guess, code), []).append(code)
    return groups


def knuth_guess(candidates: list[Code], guesses: list[Code]) -> Code:
    """Return the guess whose largest group is smallest."""
    ranked = []
    for guess in guesses:
        largest = max(len(group) for group in split(guess, candidates).values())
        ranked.append((largest, guess not in candidates, guess))
    return min(ranked)[-1]


def entropy(sizes: list[int]) -> float:
    """Return the bits that are learned, on average, from groups of these sizes."""
    total = sum(sizes)
    return sum(size / total * log2(total / size) for size in sizes)


def entropy_guess(candidates: list[Code], guesses: list[Code]) -> Code:
    """Return the guess whose groups have the greatest entropy."""
    ranked = []
    for guess in guesses:
        bits = entropy([len(group) for group in split(guess, candidates).values()])
        ranked.append((-round(bits, 9), guess not in candidates, guess))
    return min(ranked)[-1]
