"""Choosing the column for an assignment's marks. Where that is unclear, the instructor says."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from m269_grader.course.errors import Problem
from m269_grader.lms.spellings import plain

ID = re.compile(  # what Canvas, Blackboard or Brightspace adds to an assignment's title
    r"\s*(?:\((\d+)\)|(?:\[[^][]*\]\s*)?\|(\d+)|Points Grade(?: <.*>)?|<.*>)$"
)
CALCULATED = re.compile(r"^(Weighted )?Total\b|Pts: up to")  # Blackboard's own columns
WORD_START = re.compile(r"(?<![^\W\d_])[^\W\d_]|(?<=[a-z])[A-Z]|(?<!\d)\d")  # or a number's


class Column(NamedTuple):
    """A column that can take marks. `is_empty` if it has none yet.

    >>> column = Column(position=4, title="Week 3: PS 1 (57)", is_empty=True)
    >>> column.names("ps1"), column.names("ps12")
    (True, False)
    """

    position: int
    title: str
    is_empty: bool

    @property
    def own_title(self) -> str:
        """The title that the instructor gave the column, without what the system adds."""
        return ID.sub("", self.title)

    def names(self, assignment: str) -> bool:
        """Tell whether this gradebook column seems to be an assignment's, going by its title.

        The title must have every word and number of the assignment's name.
        """
        title = self.own_title
        tails = [_unpadded(title[match.start() :]) for match in WORD_START.finditer(title)]
        words = map(_unpadded, assignment.split("_"))
        has_words = all(any(tail.startswith(word) for tail in tails) for word in words)
        return has_words and not self.lacks_a_number_of(assignment)

    def lacks_a_number_of(self, assignment: str) -> bool:
        """Tell whether the assignment's name has a number that the title lacks."""
        return not _numbers(assignment) <= _numbers(self.own_title)

    def is_another_in_series(self, assignment: str) -> bool:
        """Tell whether the title is the assignment's with another number, as PS10 is to ps1."""
        series = re.sub(r"\d+", "", assignment)
        is_numbered = bool(_numbers(self.own_title))
        return is_numbered and self.lacks_a_number_of(assignment) and self.names(series)


def _unpadded(text: str) -> str:
    """Return a title without case, punctuation or leading zeros, so "PS 01" matches "ps1"."""
    return plain(re.sub(r"(?<!\d)0+(?=\d)", "", text))


def _numbers(text: str) -> set[int]:
    """Return the whole numbers in a text."""
    return {int(digits) for digits in re.findall(r"\d+", text)}


class ColumnChooser(NamedTuple):
    """Chooses which column of an LMS's marks file gets an assignment's marks.

    It goes by the title or id `asked` for with --column, or else by the assignment's name. `others`
    names the course's assignments, so that none of their columns is taken.
    """

    assignment: str
    others: Sequence[str]
    asked: str | None

    def choose(self, columns: list[Column], file: str) -> int:
        """Return the position of the only column that can be meant."""
        found = _columns_called(self.asked, columns) if self.asked else self._guess(columns)
        if len(found) == 1:
            return found[0].position
        how_many = "two" if len(found) == 2 else len(found)
        what = f"{how_many} columns that could be for {self.assignment}:"
        if not found:
            what = f'no column for "{self.asked or self.assignment}". It has'
        listed = ", ".join(f'"{column.title}"' for column in (found or columns)[:12])
        raise Problem(f"{file} has {what} {listed}.\nChoose one with --column.")

    def _guess(self, columns: list[Column]) -> list[Column]:
        """Return the columns that name the assignment, or the only one if it is empty and free."""
        fillable = [column for column in columns if not CALCULATED.search(column.title)]
        if len(fillable) == 1:
            [only] = fillable
            is_taken = self._assignment_of(only) or only.is_another_in_series(self.assignment)
            if only.is_empty and not is_taken:
                return [only]
        return [column for column in columns if self._assignment_of(column) == self.assignment]

    def _assignment_of(self, column: Column) -> str:
        """Return the longest of the course's assignments that a column names, if it names any."""
        return max(filter(column.names, (self.assignment, *self.others)), key=len, default="")


def _columns_called(asked: str, columns: list[Column]) -> list[Column]:
    """Return the columns with this whole title, or else this title of their own, or this id."""
    exact = [column for column in columns if plain(asked) == plain(column.title)]
    named = [column for column in columns if plain(asked) == plain(column.own_title)]
    numbered = [
        column
        for column in columns
        if (match := ID.search(column.title)) and asked in match.groups()
    ]
    return exact or named or numbered
