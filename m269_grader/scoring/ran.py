"""A cell of a plain nbgrader notebook that has been run, and the error that stopped it."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from nbformat import from_dict
from nbgrader.utils import compute_checksum

from m269_grader.analysis import notebook
from m269_grader.analysis.names import names_in
from m269_grader.analysis.notebook import Cell


class Place(NamedTuple):
    """A line that led to an error."""

    cell: str  # a name that only its cell's lines share, or nothing in a file
    function: str
    line: int
    code: str

    @property
    def words(self) -> str:
        """It, for a student."""
        return f"In {self.function.replace('<module>', 'the cell')}, line {self.line}: {self.code}"


class Error(NamedTuple):
    """What stopped a cell."""

    name: str
    text: str
    places: Sequence[Place] = ()  # from the cell's own line inwards
    sides: Sequence[str] = ()  # of an `assert a == b`

    @classmethod
    def of(cls, data: Any) -> "Error | None":
        """Return the error that some plain data claims."""
        if not data:
            return None
        places = [Place(str(a), str(b)[:80], int(c), str(d)[:200]) for a, b, c, d in data["places"]]
        return cls(
            str(data["name"])[:80],
            str(data["text"])[:300],
            places[:6],
            [*map(str, data["sides"])][:2],
        )

    @property
    def is_ours(self) -> bool:
        """Whether we stopped the cell, or Python ended, so that the words are our own."""
        return self.name in ("CellTimeoutError", "DeadKernelError")

    @property
    def told(self) -> str:
        """It, with where it was."""
        places = dict.fromkeys([*self.places[:1], *self.places[-1:]])
        return f"{self.words} {' → '.join(each.words for each in places)}".strip()

    @property
    def words(self) -> str:
        """It, as a sentence."""
        what = f"{self.name}: {self.text}".strip().removesuffix(":")
        if self.is_ours:
            what = f"{self.text[:1].upper()}{self.text[1:]}"
        return what + "." * (what[-1] not in ".?!")


class Ran(NamedTuple):
    """A cell that has run, and then the same in a run with nothing hidden."""

    cell: Cell
    error: Error | None
    public: Cell
    shown: Error | None

    @property
    def is_untouched(self) -> bool:
        """Whether it is an answer that is still as it was handed out."""
        now: str = compute_checksum(from_dict(self.cell))
        return bool(notebook.labels(self.cell).get("checksum") == now)


def warning(cell: Cell) -> str:
    """Return what a cell wrote to stderr."""
    return "".join(each["text"] for each in cell.get("outputs", []) if each.get("name") == "stderr")


def failed_above(ran: list[Ran]) -> list[Ran]:
    """Return the cell that stopped, and should have given the name that a test lacks."""
    if not (ran[-1].error and ran[-1].error.name == "NameError"):
        return []
    names = re.findall(r"name '(\w+)'", ran[-1].error.text)[:1]
    stopped = [each for each in ran[:-1] if each.error]
    found = [
        each
        for each in stopped
        if names and re.search(rf"\b{names[0]}\b|import \*", each.cell["source"])
    ]
    found = [
        each
        for each in found
        if not notebook.is_check(each.cell) or names[0] in names_in(each.cell["source"]).needs
    ]
    answers = [each for each in ran if notebook.is_answer(each.cell)][-1:]
    return found[-1:] or [each for each in answers if each.error]
