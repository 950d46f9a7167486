"""Known mistakes in filter_candidates."""

from itertools import permutations
from typing import Any

from solutions import mistake

from .answers import Code, colours, filter_candidates, positions


def reply(guess: Code, code: Code) -> tuple[int, int]:
    """Return both counts."""
    return colours(guess, code), positions(guess, code)


@mistake(
    filter_candidates,
    "the result isn't sorted",
    "The candidates can come in any order. What does the postcondition say about the result?",
)
def never_sorts(guess: Code, col: int, pos: int, candidates: list[Code]) -> Any:
    return [c for c in candidates if reply(guess, c) == (col, pos)]


@mistake(
    filter_candidates,
    "the result is in descending order",
    "Ascending order puts the smallest first. Which way does yours go?",
)
def sorts_down(guess: Code, col: int, pos: int, candidates: list[Code]) -> Any:
    return sorted((c for c in candidates if reply(guess, c) == (col, pos)), reverse=True)


@mistake(
    filter_candidates,
    "all 360 codes are searched",
    "After a few guesses only some codes remain. Which list does your loop go through?",
)
def searches_everything(guess: Code, col: int, pos: int, candidates: list[Code]) -> Any:
    return sorted(c for c in permutations("ROYGBV", 4) if reply(guess, c) == (col, pos))


@mistake(
    filter_candidates,
    "no match gives None",
    "What is the sequence of the matching candidates when there are none?",
)
def none_for_empty(guess: Code, col: int, pos: int, candidates: list[Code]) -> Any:
    return sorted(c for c in candidates if reply(guess, c) == (col, pos)) or None


@mistake(
    filter_candidates,
    "nothing is returned",
    "What does your function hand back? A missing return gives None, and so does a list's sort.",
    sign=r"\b(for|while|filter)\b",
)
def returns_nothing(guess: Code, col: int, pos: int, candidates: list[Code]) -> Any:
    [c for c in candidates if reply(guess, c) == (col, pos)].sort()


@mistake(
    filter_candidates,
    "the result is printed, not returned",
    "The caller needs to use the list. How does a function hand a value back?",
)
def prints_result(guess: Code, col: int, pos: int, candidates: list[Code]) -> Any:
    print(sorted(c for c in candidates if reply(guess, c) == (col, pos)))


@mistake(
    filter_candidates,
    "0 positions is treated as any number",
    "A reply of 0 tells the player something too. What does your code do when pos is 0?",
)
def zero_means_any(guess: Code, col: int, pos: int, candidates: list[Code]) -> Any:
    return sorted(
        c
        for c in candidates
        if colours(guess, c) == col and (not pos or positions(guess, c) == pos)
    )


@mistake(
    filter_candidates,
    "one matching count is enough",
    "A candidate must give the whole reply. How do you join your two conditions?",
)
def either_count(guess: Code, col: int, pos: int, candidates: list[Code]) -> Any:
    return sorted(c for c in candidates if colours(guess, c) == col or positions(guess, c) == pos)


@mistake(
    filter_candidates,
    "the positions are ignored",
    "A reply has two counts. Where do you use pos?",
)
def ignores_positions(guess: Code, col: int, pos: int, candidates: list[Code]) -> Any:
    return sorted(c for c in candidates if colours(guess, c) == col)


@mistake(
    filter_candidates,
    "the colours are ignored",
    "A reply has two counts. Where do you use col?",
)
def ignores_colours(guess: Code, col: int, pos: int, candidates: list[Code]) -> Any:
    return sorted(c for c in candidates if positions(guess, c) == pos)


@mistake(
    filter_candidates,
    "col and pos are swapped",
    "Which of the two given functions goes with which count?",
)
def swaps_counts(guess: Code, col: int, pos: int, candidates: list[Code]) -> Any:
    return sorted(c for c in candidates if reply(guess, c) == (pos, col))


@mistake(
    filter_candidates,
    "larger counts are accepted too",
    "Could a code that gives more correct colours than the reply be the hidden one?",
)
def at_least(guess: Code, col: int, pos: int, candidates: list[Code]) -> Any:
    return sorted(c for c in candidates if colours(guess, c) >= col and positions(guess, c) >= pos)


@mistake(
    filter_candidates,
    "the search ends at the first match",
    "More than one candidate can match. Does your code go on after it has found one?",
)
def first_only(guess: Code, col: int, pos: int, candidates: list[Code]) -> Any:
    return [c for c in candidates if reply(guess, c) == (col, pos)][:1]


@mistake(
    filter_candidates,
    "items are removed from the caller's list",
    "The caller still needs its list. Can you collect the matches somewhere else?",
)
def removes_items(guess: Code, col: int, pos: int, candidates: list[Code]) -> Any:
    for code in list(candidates):
        if reply(guess, code) != (col, pos):
            candidates.remove(code)
    return sorted(candidates)


@mistake(
    filter_candidates,
    "items are removed from the list during a loop over it",
    "Removing an item makes the loop skip the next. Can you collect the matches somewhere else?",
)
def removes_while_looping(guess: Code, col: int, pos: int, candidates: list[Code]) -> Any:
    for code in candidates:
        if reply(guess, code) != (col, pos):
            candidates.remove(code)
    return sorted(candidates)
