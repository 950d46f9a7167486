"""A teacher's gradebook."""

from solutions import Case, Check, Exercise, Requirement


class Gradebook:
    """The marks of one class."""

    def __init__(self, pass_mark: int) -> None:
        """Start with no marks."""
        self.pass_mark = pass_mark
        self.marks: dict[str, list[int]] = {}

    def record(self, name: str, mark: int) -> None:
        """Add a mark from 0 to 100 for name, or raise ValueError."""
        if not 0 <= mark <= 100:
            raise ValueError("a mark is from 0 to 100")
        self.marks.setdefault(name, []).append(mark)

    def average(self, name: str) -> float | None:
        """Return the mean of name's marks, or None if there are none."""
        if name not in self.marks:
            return None
        return sum(self.marks[name]) / len(self.marks[name])

    def passed(self) -> list[str]:
        """Return the names whose average reaches the pass mark, in order."""
        return [name for name in sorted(self.marks) if (self.average(name) or 0) >= self.pass_mark]

    def best(self) -> str | None:
        """Return the first name with the highest average, or None."""
        return max(sorted(self.marks), key=lambda name: self.average(name) or 0, default=None)


def book(marks: str, then: str, pass_mark: int = 40) -> str:
    """Return a case that records marks such as 'a50 b7', and then does more."""
    steps = [f"g.record({word[0]!r}, {word[1:]})" for word in marks.split()]
    return "; ".join([f"g = Gradebook({pass_mark})", *steps, then])


REQUIREMENTS = [
    Requirement(
        "the average of a student's marks",
        [
            book(x, "g.average('a')")
            for x in (
                "a50",
                "a0",
                "a100",
                "a50 a55",
                "a10 b90 a30",
                "a60 a60 a30",
                "a1 a1 a2",
                "a0 a80",
            )
        ],
    ),
    Requirement(
        "no marks yet",
        [book("", "[g.average('a'), g.passed(), g.best()]")]
        + [
            book(x, "[g.average('z'), g.passed(), g.best()]")
            for x in ("a50", "b10", "a5 b70", "c0", "c45 a90")
        ],
    ),
    Requirement(
        "who has passed",
        [
            book(x, "g.passed()")
            for x in (
                "a39",
                "a40",
                "a39 a40",
                "c70 a50 b60",
                "a90 a80 b10",
                "a30 a30 b45",
                "a10 b20 c90",
            )
        ]
        + [
            book("a50 b70", "g.passed()", 60),
            book("a0 b20", "g.passed()", 0),
            book("a70", "g.passed(); g.passed()"),
        ],
    ),
    Requirement(
        "the best student",
        [
            book(x, "g.best()")
            for x in (
                "a0",
                "a10 b20",
                "a90 b20 c50",
                "b70 a70",
                "a70 b70",
                "a50 a50 b60",
                "a100 a0 b60",
                "a50 b50 b51",
            )
        ],
    ),
    Requirement(
        "an impossible mark is refused",
        [
            Case(book(x, f"g.record('a', {m})"), raises=ValueError)
            for x in ("", "a50")
            for m in (-1, 101)
        ]
        + [
            book(x, "None")
            + "\ntry:\n    g.record('a', 150)\nexcept ValueError:\n    pass"
            + "\n[g.average('a'), g.passed(), g.best()]"
            for x in ("", "a20", "b60")
        ],
    ),
    Requirement(
        "gradebooks share nothing",
        [
            book(
                f"a{m}",
                "h = Gradebook(90); h.record('b', 70); [g.passed(), h.passed(), h.average('a')]",
            )
            for m in (0, 30, 40, 60, 90, 100)
        ],
    ),
]

EXERCISE = Exercise([Check(Gradebook, REQUIREMENTS)])
