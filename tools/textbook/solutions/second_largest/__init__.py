"""The second largest number."""

from solutions import Check, Exercise, Requirement


def second_largest(numbers: list[int]) -> int | None:
    """Return the second largest of the different values in numbers, or None."""
    values = sorted(set(numbers))
    if len(values) < 2:
        return None
    return values[-2]


def calls(*lists: list[int]) -> list[str]:
    """Return a case for each list."""
    return [f"second_largest({numbers})" for numbers in lists]


REQUIREMENTS = [
    Requirement(
        "different numbers, in any order",
        calls([1, 2], [2, 1], [1, 3, 2], [3, 1, 2], [2, 3, 1], [9, 100, 20, 3], [6, 5, 4, 3, 2])
        + calls([0, 4], [-1, -2], [-3, 5], [-7, 0, -2], [-5, -9, -1, -4], [-5000, -2000, -3000]),
    ),
    Requirement(
        "a repeated value counts once",
        calls([2, 2, 1], [1, 2, 2], [1, 1, 2], [7, 3, 7, 7], [4, 6, 4, 6, 1], [0, -1, 0, -1]),
    ),
    Requirement("too few different values give None", calls([], [1], [0], [3, 3], [-2, -2, -2])),
    Requirement(
        "the list is unchanged",
        [
            f"(second_largest(numbers := {numbers}), numbers)"
            for numbers in ([5, 4], [2, 8, 5], [6, 1, 6, 3])
        ],
    ),
]

EXERCISE = Exercise([Check(second_largest, REQUIREMENTS)])
