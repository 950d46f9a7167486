"""The rules that a password breaks."""

from solutions import Check, Exercise, Requirement


def password_problems(password: str, username: str) -> list[str]:
    """Return the names of the rules that password breaks, in the table's order."""
    problems: list[str] = []
    if len(password) < 8:
        problems.append("short")
    if not (any(c.isupper() for c in password) and any(c.islower() for c in password)):
        problems.append("case")
    if not any(c.isdigit() for c in password):
        problems.append("digit")
    if any(c * 3 in password for c in password):
        problems.append("repeat")
    if username.lower() in password.lower():
        problems.append("name")
    return problems


def calls(*passwords: str, username: str = "fox") -> list[str]:
    """Return a case for each password."""
    return [f"password_problems({word!r}, {username!r})" for word in passwords]


REQUIREMENTS = [
    Requirement(
        "a good password",
        calls("Garden42x", "7bananaS!", "gardeN0pq", "Zebra 9 up", "aB3aB3aB3", "Balloon11"),
    ),
    Requirement(
        "the length", calls("aB1", "Tree5", "Planet7", "Planets7", "Plan t 7", "Planetary7")
    ),
    Requirement(
        "both cases",
        calls(
            "planets77", "PLANETS77", "12345678", "planets7!", "PLANETS7!", "PLANETZ7z", "planetZ7z"
        ),
    ),
    Requirement(
        "a digit",
        calls("Planetary", "Planets!!", "Plan etary", "0Planetary", "Planetary9", "Plan1etary"),
    ),
    Requirement(
        "three in a row",
        calls(
            "aaaBcde12",
            "Bcde12aaa",
            "Bc111deFg",
            "Baaaacd12",
            "Baaa1cccd",
            "BaAa1cdef",
            "aBcdef1aa",
            "Baabb1ccd",
        ),
    ),
    Requirement(
        "the username",
        calls("fox12Abcd", "Abcd12fox", "AbFOXcd12", "f1o2x3Abc")
        + calls("A1fox2bcd", "A1Fox2bcd", username="Fox"),
    ),
    Requirement(
        "several rules, in order", calls("", "a", "aaa", "fox", "FOX111", "foxxx", "!!!!!!!!")
    ),
]

EXERCISE = Exercise([Check(password_problems, REQUIREMENTS)])
