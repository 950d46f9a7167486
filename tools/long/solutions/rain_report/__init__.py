"""A summary of a rain gauge's readings."""

from solutions import Check, Exercise, Requirement


def rain_report(readings: list[int]) -> tuple[float, int, int] | None:
    """Return (mean, wettest, longest dry spell), or None if no reading counts."""
    days: list[int] = []
    for reading in readings:
        if reading == 999:
            break
        if reading >= 0:
            days.append(reading)
    if not days:
        return None
    spell = longest = 0
    for day in days:
        spell = spell + 1 if day == 0 else 0
        longest = max(longest, spell)
    return sum(days) / len(days), max(days), longest


def calls(*lists: list[int]) -> list[str]:
    """Return a case for each list of readings."""
    return [f"rain_report({readings})" for readings in lists]


REQUIREMENTS = [
    Requirement("wet days", calls([4], [1, 2], [9, 2, 4], [2, 9, 5], [3, 3, 10], [1, 1, 2])),
    Requirement(
        "dry spells",
        calls([0], [0, 0, 5], [5, 0, 0], [0, 3, 0], [0, 0, 0, 2, 0, 1], [0, 2, 0, 0, 4], [0, 0, 0]),
    ),
    Requirement(
        "faulty readings are skipped",
        calls([-1, 4], [4, -3], [2, -1, -1, 6], [0, -1, 0, 3], [-5, 0, 2], [3, -2, 0, -7]),
    ),
    Requirement(
        "999 ends the readings",
        calls(
            [3, 999],
            [3, 999, 8],
            [0, 999, 0, 0],
            [2, 999, 4, 999],
            [1000, 2, 999],
            [5, 0, 0, 999, -1],
        ),
    ),
    Requirement("no reading counts", calls([], [999], [-1], [-2, -3], [999, 5], [-1, 999, 0])),
    Requirement(
        "the list is unchanged",
        [
            f"r = {r}; [rain_report(r), r]"
            for r in ([3, 1, 2], [1, -1], [2, 999, 1], [0, 4, 0], [-1, 5, 999], [7])
        ],
    ),
]

EXERCISE = Exercise([Check(rain_report, REQUIREMENTS)])
