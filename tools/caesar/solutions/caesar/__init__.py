"""The caesar exercise."""

from solutions import Check, Exercise, Requirement


def caesar(text: str, shift: int) -> str:
    """Return text with each letter moved shift places round the alphabet."""
    result = ""
    for character in text:
        if character.isalpha():
            first = ord("A") if character.isupper() else ord("a")
            result += chr(first + (ord(character) - first + shift) % 26)
        else:
            result += character
    return result


REQUIREMENTS = [
    Requirement(
        "small letters move along",
        [
            "caesar('', 4)",
            "caesar('a', 1)",
            "caesar('cat', 0)",
            "caesar('abba', 1)",
            "caesar('hello', 5)",
        ],
    ),
    Requirement(
        "the alphabet goes round, for any shift",
        [
            "caesar('xyz', 2)",
            "caesar('wxy', 1)",
            "caesar('bad', -3)",
            "caesar('dog', 55)",
        ],
    ),
    Requirement(
        "capitals stay capitals",
        [
            "caesar('AZ', 1)",
            "caesar('Python', 13)",
            "caesar('McCoy', 7)",
            "caesar('YES', 10)",
        ],
    ),
    Requirement(
        "other characters are unchanged",
        [
            "caesar('a b', 2)",
            "caesar('room 101', 4)",
            "caesar('wait,  what?!', 3)",
            "caesar(' my_file ', 1)",
        ],
    ),
]

EXERCISE = Exercise([Check(caesar, REQUIREMENTS)])
