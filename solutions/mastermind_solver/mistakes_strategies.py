"""Known mistakes in knuth_guess, entropy and entropy_guess."""

import math
from typing import Any

from solutions import mistake

from .answers import Code, entropy, entropy_guess, knuth_guess, split


def sizes_of(guess: Code, candidates: list[Code]) -> list[int]:
    """Return the sizes of the groups."""
    return [len(group) for group in split(guess, candidates).values()]


@mistake(
    knuth_guess,
    "the guess is always a candidate",
    "A guess that can't win may still tell you most. Is each guess scored, and can it be chosen?",
)
def candidates_only(candidates: list[Code], guesses: list[Code]) -> Any:
    return min(candidates, key=lambda guess: max(sizes_of(guess, candidates)))


@mistake(
    knuth_guess,
    "candidates aren't preferred in a tie",
    "With one candidate left, every guess has the same score. Which should you make?",
)
def no_preference(candidates: list[Code], guesses: list[Code]) -> Any:
    return min(guesses, key=lambda guess: max(sizes_of(guess, candidates)))


@mistake(
    knuth_guess,
    "ties go to the last guess",
    "When a later guess is only as good as the best so far, should it take its place?",
)
def last_of_equals(candidates: list[Code], guesses: list[Code]) -> Any:
    return min(guesses[::-1], key=lambda g: (max(sizes_of(g, candidates)), g not in candidates))


@mistake(
    knuth_guess,
    "a guess is scored by its smallest group",
    "Knuth's rule prepares for the worst reply. Which group would be worst to be left with?",
    # The least of some sizes, and not of the ranked guesses.
    sign=r"\bmin\([\[(]*(map\(len|len\(\w+\) for|\w+, len\(|\w*(size|length)s\w*[()])",
)
def best_case(candidates: list[Code], guesses: list[Code]) -> Any:
    return min(guesses, key=lambda g: (min(sizes_of(g, candidates)), g not in candidates))


@mistake(
    knuth_guess,
    "a guess is scored by its number of groups",
    "What does len give for a dictionary, and what for one of its values?",
)
def most_groups(candidates: list[Code], guesses: list[Code]) -> Any:
    return min(guesses, key=lambda g: (-len(sizes_of(g, candidates)), g not in candidates))


@mistake(entropy, "the sign is wrong", "Entropy is never negative. What is the sign of log2(0.5)?")
def negative(sizes: list[int]) -> Any:
    return sum(size / sum(sizes) * math.log2(size / sum(sizes)) for size in sizes)


@mistake(
    entropy, "the logarithm has base e", "Two equal groups are one bit. Which logarithm says so?"
)
def natural(sizes: list[int]) -> Any:
    return sum(size / sum(sizes) * math.log(sum(sizes) / size) for size in sizes)


@mistake(
    entropy,
    "the groups aren't weighted by their share",
    "Entropy is an average, in which likelier replies count for more. Where is that in yours?",
)
def unweighted(sizes: list[int]) -> Any:
    return sum(math.log2(sum(sizes) / size) for size in sizes)


@mistake(
    entropy_guess,
    "the least entropy is chosen",
    "For Knuth's rule, a smaller score was better. Is that so here?",
)
def least(candidates: list[Code], guesses: list[Code]) -> Any:
    return min(candidates + guesses, key=lambda g: round(entropy(sizes_of(g, candidates)), 9))


@mistake(
    entropy_guess,
    "the guess is always a candidate",
    "A guess that can't win may still tell you most. Is each guess scored, and can it be chosen?",
)
def entropy_of_candidates(candidates: list[Code], guesses: list[Code]) -> Any:
    return max(candidates, key=lambda g: round(entropy(sizes_of(g, candidates)), 9))


@mistake(
    entropy_guess,
    "candidates aren't preferred in a tie",
    "With one candidate left, every guess has an entropy of 0. Which should you make?",
)
def never_finishes(candidates: list[Code], guesses: list[Code]) -> Any:
    return max(guesses, key=lambda g: round(entropy(sizes_of(g, candidates)), 9))
