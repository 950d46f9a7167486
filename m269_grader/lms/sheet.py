"""A marks file's table, read by its titles, whichever system made it."""

import re
from functools import cached_property
from pathlib import Path

from m269_grader.course.errors import Problem
from m269_grader.lms.spellings import plain
from m269_grader.lms.table import CsvTable


class Sheet:
    r"""A table, on the guess that `header` is its row of titles.

    >>> sheet = Sheet(Path("marks.csv"), CsvTable("Marks\nID,Grade\n7,2.5", ","), header=1)
    >>> sheet.find("grade"), sheet.column(1)
    (1, ['2.5'])
    """

    def __init__(self, path: Path, table: CsvTable, header: int) -> None:
        self.path, self.table = path, table
        self.titles = [field.value for field in table.rows[header]]
        self.header = header

    @cached_property
    def body(self) -> list[int]:
        """The rows below the titles, but not any that repeat them."""
        rows, rest = self.table.rows, range(self.header + 1, len(self.table.rows))
        alike = [row for row in rest if rows[row][0].value == self.titles[0]]
        again = {row for row in alike if [field.value for field in rows[row]] == self.titles}
        return [row for row in rest if row not in again]

    def has(self, *titles: str) -> bool:
        """Tell whether the sheet has all of these titles."""
        return set(map(plain, self.titles)).issuperset(map(plain, titles))

    def column(self, position: int) -> list[str]:
        """Return a column's cells."""
        return [self.table.value(row, position) for row in self.body]

    def find(self, title: str) -> int | None:
        """Return the position of the column with this title, if there is one."""
        found = [column for column, text in enumerate(self.titles) if plain(text) == plain(title)]
        if len(found) > 1:
            raise Problem(f'{self.path} has two columns called "{title}". Remove one.')
        return found[0] if found else None

    def read_maximum(self, text: str, whose: str) -> float:
        """Return a row's maximum mark, in any locale's spelling, and refuse an unclear one."""
        if re.fullmatch(r"[1-9](\.\d+)?[eE]\+?\d\d?", text):
            return float(text)
        spaced = re.sub(r"\s", " ", text)
        match = re.fullmatch(r"(\d+|\d{1,3}(?:[ ,.'’]\d{3})+(?=[.,]))(?:[.,](\d+))?", spaced)
        given = f'{self.path} gives the maximum "{text}"'
        if match and len(match[2] or "") == 3 and len(match[1]) < 4:
            raise Problem(f"{given}, which could mean two numbers. Write it with two decimals.")
        value = float(f"{re.sub('[^0-9]', '', match[1])}.{match[2] or 0}") if match else 0
        if not value:
            raise Problem(f"{given} for {whose}. It must be a number above 0.")
        return value

    def decimal_mark(self, maxima: list[str]) -> str:
        """Return the decimal mark: the maximum's, or any number's, or the separator's usual one."""
        others = (field.value for row in self.body for field in self.table.rows[row])
        for values in (maxima, others):
            for value in values:
                if match := re.fullmatch(r"\d+(?:[ ,.'’]\d{3})*([.,])(\d\d?|\d{4,})", value):
                    return match[1]
        return "," if self.table.separator == ";" else "."
