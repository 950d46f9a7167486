"""A car park with numbered bays."""

from solutions import Case, Check, Exercise, Requirement


class CarPark:
    """A car park whose bays are numbered from 1."""

    def __init__(self, bays: int) -> None:
        """Start with that many bays, all free, and no takings."""
        self.bays = bays
        self.cars: dict[str, tuple[int, int]] = {}
        self.money = 0

    def arrive(self, plate: str, hour: int) -> int | None:
        """Park in the lowest free bay and return its number, or None if full."""
        if plate in self.cars:
            raise ValueError("that car is already here")
        free = self.free_bays()
        if not free:
            return None
        self.cars[plate] = (free[0], hour)
        return free[0]

    def leave(self, plate: str, hour: int) -> int:
        """Free the car's bay and return its fee."""
        if plate not in self.cars:
            raise ValueError("that car is not here")
        _, start = self.cars.pop(plate)
        fee = min(10, 2 * max(0, hour - start - 1))
        self.money += fee
        return fee

    def free_bays(self) -> list[int]:
        """Return a new list of the free bays, in ascending order."""
        taken = [bay for bay, _ in self.cars.values()]
        return [bay for bay in range(1, self.bays + 1) if bay not in taken]

    def takings(self) -> int:
        """Return the sum of the fees so far."""
        return self.money


def parked(bays: int, plates: str, then: str) -> str:
    """Return a case in which these cars arrive at hour 8, and then more happens."""
    return "; ".join([f"p = CarPark({bays})", *(f"p.arrive({x!r}, 8)" for x in plates), then])


REQUIREMENTS = [
    Requirement(
        "cars fill the bays from 1",
        [parked(4, x, "p.arrive('Z', 9)") for x in ("", "A", "AB", "ABC")]
        + [parked(n, x, "p.free_bays()") for n, x in [(1, ""), (3, ""), (3, "A"), (2, "AB")]],
    ),
    Requirement(
        "a full car park turns cars away",
        [parked(len(x), x, "[p.arrive('Z', 9), p.free_bays()]") for x in ("A", "AB", "ABC")]
        + [
            parked(len(x), x, "p.arrive('Z', 9); p.leave('A', 9); p.arrive('Z', 9)")
            for x in ("A", "BA", "BCA")
        ],
    ),
    Requirement(
        "the fee follows the stay",
        [parked(2, "A", f"p.leave('A', {hour})") for hour in (8, 9, 10, 11, 13, 14, 15, 23)]
        + ["p = CarPark(1); p.arrive('A', 0); p.leave('A', 3)"],
    ),
    Requirement(
        "a bay is free again when its car leaves",
        [parked(4, "ABC", f"p.leave({x!r}, 9); p.free_bays()") for x in "ABC"]
        + [
            parked(4, "ABC", f"p.leave({x!r}, 9); p.leave({y!r}, 9); p.arrive({x!r}, 10)")
            for x, y in ("AB", "BA", "CB")
        ]
        + [parked(2, "A", "p.leave('A', 9); p.arrive('A', 12); p.leave('A', 15)")],
    ),
    Requirement(
        "the takings add up",
        [parked(2, "A", "p.takings()")]
        + [
            parked(2, "AB", f"p.leave('A', {a}); p.leave('B', {b}); p.takings()")
            for a, b in [(8, 9), (8, 11), (10, 12), (11, 20), (20, 22)]
        ],
    ),
    Requirement(
        "impossible requests raise ValueError",
        [
            Case(parked(n, x, "p.arrive('A', 9)"), raises=ValueError)
            for n, x in [(2, "A"), (1, "A"), (3, "BA")]
        ]
        + [Case(parked(2, x, "p.leave('Z', 9)"), raises=ValueError) for x in ("", "A")]
        + [Case(parked(2, "A", "p.leave('A', 9); p.leave('A', 10)"), raises=ValueError)],
    ),
    Requirement(
        "nothing is shared",
        [parked(n, "A", "p.free_bays().clear(); p.free_bays()") for n in (2, 3, 4)]
        + [
            parked(
                n,
                "A",
                "p.leave('A', 12); p.arrive('B', 12); q = CarPark(2); "
                "[q.arrive('B', 13), q.free_bays(), q.takings()]",
            )
            for n in (1, 2, 3)
        ],
    ),
]

EXERCISE = Exercise([Check(CarPark, REQUIREMENTS)])
