"""Choosing the column for an assignment's marks. Where that is unclear, the instructor says."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from m269_grader.course import Problem

ID = re.compile(r"\s*(?:\((\d+)\)|(?:\[[^][]*\]\s*)?\|(\d+))$")  # Canvas's, or Blackboard's
CALCULATED = re.compile(r"^(Weighted )?Total\b|Pts: up to")  # Blackboard's own columns


def plain(text: str) -> str:
    """Return a title without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", text.casefold())


class Column(NamedTuple):
    """A column that can take marks. `is_empty` if it has none yet."""

    at: int
    title: str
    is_empty: bool

    def names(self, assignment: str) -> bool:
        """Tell whether the title has every word of the assignment's name."""
        return all(plain(word) in plain(self.title) for word in assignment.split("_"))


class Wanted(NamedTuple):
    """The assignment, the course's others, and any title or id that the instructor gave."""

    assignment: str
    others: Sequence[str]
    asked: str | None

    def choose(self, columns: list[Column], file: str) -> int:
        """Return the position of the only column that can be meant."""
        found = _called(self.asked, columns) if self.asked else self._guess(columns)
        if len(found) == 1:
            return found[0].at
        how_many = "two" if len(found) == 2 else len(found)
        what = f"{how_many} columns that could be for {self.assignment}:"
        if not found:
            what = f'no column for "{self.asked or self.assignment}". It has'
        listed = ", ".join(f'"{each.title}"' for each in (found or columns)[:12])
        raise Problem(f"{file} has {what} {listed}.\nChoose one with --column.")

    def _guess(self, columns: list[Column]) -> list[Column]:
        def owner(column: Column) -> str:
            return max(filter(column.names, (self.assignment, *self.others)), key=len, default="")

        named = [each for each in columns if owner(each) == self.assignment]
        own = [each for each in columns if not CALCULATED.search(each.title)]
        is_the_only_one = len(own) == 1 and own[0].is_empty and not owner(own[0])
        return own if is_the_only_one else named


def _called(asked: str, columns: list[Column]) -> list[Column]:
    exact = [each for each in columns if plain(asked) == plain(each.title)]
    named = [each for each in columns if plain(asked) == plain(ID.sub("", each.title))]
    numbered = [c for c in columns if (found := ID.search(c.title)) and asked in found.groups()]
    return exact or named or numbered
