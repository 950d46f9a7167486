"""Run-length encoding."""

from solutions import Check, Exercise, Requirement


def run_length(text: str) -> list[tuple[str, int]]:
    """Return the runs of text, in order, as a list of (character, length)."""
    runs: list[tuple[str, int]] = []
    for character in text:
        if runs and runs[-1][0] == character:
            runs[-1] = (character, runs[-1][1] + 1)
        else:
            runs.append((character, 1))
    return runs


def calls(*texts: str) -> list[str]:
    """Return a case for each text."""
    return [f"run_length({text!r})" for text in texts]


REQUIREMENTS = [
    Requirement("a text with at most one run", calls("", "a", "bb", "ccc", "x" * 12)),
    Requirement(
        "each run is counted, in order",
        calls("ab", "aab", "abb", "cba", "ddcc", "hello", "wwwwbbbk", "a" * 10 + "b" * 11),
    ),
    Requirement(
        "a character can have several runs",
        calls("aba", "abab", "aabaa", "abbaaa", "banana", "mississippi"),
    ),
    Requirement(
        "every character counts as it is",
        calls(" ", "aA", "112", "a  b", " hi ", "AAaa", "3a3", "no!!!"),
    ),
]

EXERCISE = Exercise([Check(run_length, REQUIREMENTS)])
