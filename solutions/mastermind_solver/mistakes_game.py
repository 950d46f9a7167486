"""Known mistakes in reply, play_first and split."""

from typing import Any

from solutions import mistake

from .answers import Code, play_first, reply, split


def counts(guess: Code, hidden: Code) -> tuple[int, int]:
    """Return the right reply."""
    return len(set(guess) & set(hidden)), sum(a == b for a, b in zip(guess, hidden))


@mistake(reply, "the two counts are swapped", "Which count comes first: colours, or positions?")
def swaps_counts(guess: Code, hidden: Code) -> Any:
    return counts(guess, hidden)[::-1]


@mistake(
    reply,
    "colours in position are left out of the first count",
    "The first count includes the second. What is the reply to a winning guess?",
)
def counts_apart(guess: Code, hidden: Code) -> Any:
    col, pos = counts(guess, hidden)
    return col - pos, pos


@mistake(reply, "the reply is a list", "A reply will be a dictionary's key. Can a list be one?")
def returns_list(guess: Code, hidden: Code) -> Any:
    return list(counts(guess, hidden))


def game(hidden: Code, candidates: list[Code]) -> list[Code]:
    """Play by the rules."""
    played: list[Code] = []
    for code in candidates:
        if all(reply(guess, code) == reply(guess, hidden) for guess in played):
            played.append(code)
    return played


@mistake(play_first, "the winning guess is left out", "Is the last guess added before you stop?")
def drops_last(hidden: Code, candidates: list[Code]) -> Any:
    return game(hidden, candidates)[:-1]


@mistake(
    play_first,
    "the number of guesses is returned",
    "Compare the type of your result with the examples'.",
)
def returns_count(hidden: Code, candidates: list[Code]) -> Any:
    return len(game(hidden, candidates))


@mistake(
    play_first,
    "the replies are ignored",
    "A reply rules out more codes than the one guessed. Which others can go?",
)
def tries_all(hidden: Code, candidates: list[Code]) -> Any:
    return candidates[: candidates.index(hidden) + 1]


@mistake(
    play_first,
    "candidates are removed from the caller's list",
    "The caller will play another game with that list. Can you make a new one in each round?",
)
def removes_items(hidden: Code, candidates: list[Code]) -> Any:
    played = game(hidden, candidates)
    candidates[:] = [hidden]
    return played


@mistake(
    split,
    "each group keeps only its last candidate",
    "What happens to a group when a second candidate gives the same reply?",
)
def overwrites(guess: Code, candidates: list[Code]) -> Any:
    return {reply(guess, code): [code] for code in candidates}


@mistake(
    split,
    "the first candidate of each group is lost",
    "When the reply is new, you make its list. What happens to the candidate?",
)
def skips_first(guess: Code, candidates: list[Code]) -> Any:
    replies = {reply(guess, code) for code in candidates}
    return {key: [c for c in candidates if reply(guess, c) == key][1:] for key in replies}


@mistake(
    split,
    "the groups are counted, not listed",
    "Each value should say which candidates give the reply, not how many.",
)
def counts_groups(guess: Code, candidates: list[Code]) -> Any:
    replies = [reply(guess, code) for code in candidates]
    return {key: replies.count(key) for key in replies}


@mistake(
    split,
    "replies that no candidate gives are included",
    "When do you create a group: before looking at any candidate, or when one needs it?",
)
def empty_groups(guess: Code, candidates: list[Code]) -> Any:
    keys = [(col, pos) for col in range(5) for pos in range(5)]
    return {key: [c for c in candidates if reply(guess, c) == key] for key in keys}
