"""The reference answers, with the two functions that the notebook gives."""

from collections import Counter


def colours(guess: str, hidden: str) -> int:
    """Count the pegs of `guess` that can each be paired with a peg of `hidden`."""
    return (Counter(guess) & Counter(hidden)).total()


def positions(guess: str, hidden: str) -> int:
    """Count the places at which `guess` and `hidden` have the same colour."""
    return sum(ours == theirs for ours, theirs in zip(guess, hidden))


def in_order(codes: list[str]) -> list[str]:
    """Return the codes in ascending order, by insertion sort, in O(n²) time."""
    result: list[str] = []
    for code in codes:
        place = len(result)
        while place > 0 and code < result[place - 1]:
            place = place - 1
        result.insert(place, code)
    return result


class Index:
    """The codes, in a set for each reply. Only `matching` takes more than constant time."""

    def __init__(self, guess: str) -> None:
        self.guess = guess
        self.groups: dict[tuple[int, int], set[str]] = {}

    def add(self, code: str) -> None:
        """Store the code, unless it is there already."""
        reply = (colours(self.guess, code), positions(self.guess, code))
        self.groups.setdefault(reply, set()).add(code)

    def remove(self, code: str) -> None:
        """Take the code out, or raise ValueError if it isn't there."""
        reply = (colours(self.guess, code), positions(self.guess, code))
        if code not in self.groups.get(reply, set()):
            raise ValueError(f"{code} is not in the index")
        self.groups[reply].remove(code)

    def count(self, col: int, pos: int) -> int:
        """Return how many codes fit the reply."""
        return len(self.groups.get((col, pos), set()))

    def matching(self, col: int, pos: int) -> list[str]:
        """Return those codes, in ascending order."""
        return in_order(list(self.groups.get((col, pos), set())))
