"""Choosing the column for an assignment's marks. Where that is unclear, the instructor says."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from m269_grader.course.errors import Problem

ID = re.compile(  # what Canvas, Blackboard or Brightspace adds to an assignment's title
    r"\s*(?:\((\d+)\)|(?:\[[^][]*\]\s*)?\|(\d+)|Points Grade(?: <.*>)?|<.*>)$"
)
CALCULATED = re.compile(r"^(Weighted )?Total\b|Pts: up to")  # Blackboard's own columns


def plain(text: str) -> str:
    """Return a title without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", text.casefold())


def loosely(key: str) -> str:
    """Undo what a spreadsheet does to an id, and ignore its letter case."""
    digits = re.fullmatch(r"'?0*(\d+|\d{1,3}(?:[,.\s]\d{3})+)(?:[.,]0{1,2})?", key)
    return re.sub(r"\D", "", digits[1]) if digits else key.casefold()


class Column(NamedTuple):
    """A column that can take marks. `is_empty` if it has none yet."""

    at: int
    title: str
    is_empty: bool

    def names(self, assignment: str) -> bool:
        """Tell whether the title has every word and number of the assignment's name."""
        title = ID.sub("", self.title)
        starts = re.finditer(r"(?<![^\W\d_])[^\W\d_]|(?<=[a-z])[A-Z]|(?<!\d)\d", title)
        rests = tuple(_unpadded(title[each.start() :]) for each in starts)
        words = map(_unpadded, assignment.split("_"))
        return not self.miscounts(assignment) and all(
            any(rest.startswith(word) for rest in rests) for word in words
        )

    def miscounts(self, assignment: str) -> bool:
        """Tell whether the assignment's name has a number that the title lacks."""
        texts = assignment, ID.sub("", self.title)
        ours, theirs = ({*map(int, re.findall(r"\d+", each))} for each in texts)
        return not ours <= theirs


def _unpadded(text: str) -> str:
    return plain(re.sub(r"(?<!\d)0+(?=\d)", "", text))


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
        if is_the_only_one and own[0].miscounts(self.assignment):  # such as ps10 for ps1
            series = re.sub(r"\d+", "", self.assignment)
            is_the_only_one = not (
                own[0].names(series) and re.search(r"\d", ID.sub("", own[0].title))
            )
        return own if is_the_only_one else named


def _called(asked: str, columns: list[Column]) -> list[Column]:
    exact = [each for each in columns if plain(asked) == plain(each.title)]
    named = [each for each in columns if plain(asked) == plain(ID.sub("", each.title))]
    numbered = [c for c in columns if (found := ID.search(c.title)) and asked in found.groups()]
    return exact or named or numbered
