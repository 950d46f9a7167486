"""Counting words."""

from solutions import Check, Exercise, Requirement


def word_counts(text: str) -> dict[str, int]:
    """Return a dictionary from each word of text to how often it occurs."""
    counts: dict[str, int] = {}
    for piece in text.lower().split():
        word = piece.strip(".,!?")
        if word:
            counts[word] = counts.get(word, 0) + 1
    return counts


def calls(*texts: str) -> list[str]:
    """Return a case for each text."""
    return [f"word_counts({text!r})" for text in texts]


REQUIREMENTS = [
    Requirement(
        "each word is counted",
        calls("a", "a b", "a a", "a b a", "no no no no", "he then the he", "to be or not to be"),
    ),
    Requirement(
        "any white space separates words",
        calls("", " ", "a  b", " up up ", "one\ntwo", "x\ty\n\nx\n"),
    ),
    Requirement("letter case is ignored", calls("A", "a A", "Hi hi", "The END the End")),
    Requirement(
        "only the marks at the ends of a word are dropped",
        calls("hi.", "a, a", "why? why!", "what?!", "...and", "so ... so", "?", "3.5", "don't go."),
    ),
]

EXERCISE = Exercise([Check(word_counts, REQUIREMENTS)])
