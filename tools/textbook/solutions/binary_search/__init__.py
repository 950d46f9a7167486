"""Binary search."""

from solutions import Check, Exercise, Requirement


def binary_search(items: list[int], target: int) -> int:
    """Return the index of target in items, or -1 if it isn't there."""
    low = 0
    high = len(items) - 1
    while low <= high:
        middle = (low + high) // 2
        if items[middle] == target:
            return middle
        if items[middle] < target:
            low = middle + 1
        else:
            high = middle - 1
    return -1


def calls(items: list[int], *targets: int) -> list[str]:
    """Return a case for each target."""
    return [f"binary_search({items}, {target})" for target in targets]


ODD = [-9, -4, 0, 3, 10, 11, 25]
EVEN = [10, 20, 30, 40, 50, 60, 70, 80]

REQUIREMENTS = [
    Requirement(
        "an item inside the list is found",
        calls([1, 3, 5], 3) + calls(ODD, *ODD[1:-1]) + calls(EVEN, *EVEN[1:-1]),
    ),
    Requirement(
        "an item at either end is found",
        calls([4], 4) + calls([4, 6], 4, 6) + calls(ODD, -9, 25) + calls(EVEN, 10, 80),
    ),
    Requirement(
        "a missing value gives -1",
        calls([], 1) + calls([4], 3, 5) + calls([4, 6], 5) + calls(EVEN, 0, 15, 45, 75, 99),
    ),
]

EXERCISE = Exercise([Check(binary_search, REQUIREMENTS)])
