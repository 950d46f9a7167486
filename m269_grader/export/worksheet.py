"""An LMS's marks file: whose each row is, which column to fill, and out of what."""

import re
from dataclasses import dataclass
from pathlib import Path

from m269_grader import files
from m269_grader.errors import Problem
from m269_grader.export.columns import ID, Column, Wanted, plain
from m269_grader.export.table import SEPARATORS, Table

MOST_BYTES = 64 << 20
HEADER_ROWS = 30  # a title and notes may come before the header
PARTICIPANT = re.compile(r"[^\d,;\t|]+(\d+)")
NO_MARK = ("", "Needs Grading")


@dataclass(frozen=True)
class Line:
    """A student's row. `out_of` is None where the file gives no maximum."""

    row: int
    id: str
    name: str
    out_of: float | None


@dataclass(frozen=True)
class Worksheet:
    """A marks file, with the columns for marks and for comments."""

    system: str
    table: Table
    encoding: str
    lines: list[Line]
    title: str
    marks: int
    comments: int | None
    decimal: str


def read(path: Path, wanted: Wanted) -> Worksheet:
    """Read the file, and find the column for the assignment."""
    if path.stat().st_size > MOST_BYTES:
        raise Problem(f"{path} is over the limit of {MOST_BYTES >> 20} MB for a marks file.")
    data = path.read_bytes()
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise Problem(f"{path} is a workbook or a zip. Give the CSV file that the LMS makes.")
    text, encoding = files.decode(data)
    for separator in SEPARATORS:
        table = Table(text, separator)
        for header in range(min(HEADER_ROWS, len(table.rows))):
            reader = _Reader(path, table, header)
            if system := reader.system():
                return reader.worksheet(system, encoding, reader.column(system, wanted))
    raise Problem(
        f"{path} has no header row with the columns of Moodle (Identifier), Canvas (Student, ID) "
        "or Blackboard (Username). Download the marks file from the LMS."
    )


class _Reader:
    """Reads a table on the guess that `header` is its row of titles."""

    def __init__(self, path: Path, table: Table, header: int) -> None:
        self.path, self.table = path, table
        self.titles = [field.value for field in table.rows[header]]
        self.body = [
            row
            for row in range(header + 1, len(table.rows))
            if [field.value for field in table.rows[row]] != self.titles
        ]

    def find(self, title: str) -> int | None:
        found = [at for at, each in enumerate(self.titles) if plain(each) == plain(title)]
        if len(found) > 1:
            raise Problem(f'{self.path} has two columns called "{title}". Remove one.')
        return found[0] if found else None

    def system(self) -> str:
        if self.find("Identifier") is not None:
            return "Moodle"
        if None not in (self.find("ID"), self.find("Student")):
            return "Canvas"
        if self.find("Username") is not None:
            return "Blackboard"
        # Moodle translates its titles, but its first column is always like "Participant 12".
        ids = [self.table.value(row, 0) for row in self.body]
        is_header = (
            len(self.titles) > 5 and all(self.titles) and not re.search(r"\d", self.titles[0])
        )
        return "Moodle" if is_header and ids and all(map(PARTICIPANT.fullmatch, ids)) else ""

    def column(self, system: str, wanted: Wanted) -> int:
        """Return the column to fill."""
        possible = [at for at, title in enumerate(self.titles) if ID.search(title)]
        if system == "Moodle":
            if not wanted.asked and (grade := self.find("Grade")) is not None:
                return grade
            possible = [*range(1, len(self.titles))]
        if not possible:
            raise Problem(
                f"{self.path} has no column for marks. "
                f"Add the assignment in {system}, and download it again."
            )
        students = [row for row in self.body if self.table.value(row, self.whose(system))]
        columns = []
        for at in possible:
            values = {self.table.value(row, at) for row in students}
            columns.append(Column(at, self.titles[at], is_empty=values <= set(NO_MARK)))
        return wanted.choose(columns, str(self.path))

    def whose(self, system: str) -> int:
        """Return the column of the students' ids."""
        return self.find({"Moodle": "Identifier", "Canvas": "ID"}.get(system, "Username")) or 0

    def worksheet(self, system: str, encoding: str, marks: int) -> Worksheet:
        whose = self.whose(system)
        names = [
            at
            for t in ("Full name", "Student", "First Name", "Last Name")
            if (at := self.find(t)) is not None
        ]
        lines, maxima = [], self.maxima(system, marks)
        for row in self.body:
            key = self.table.value(row, whose)
            if system == "Moodle" and not key.isdigit():  # a row of totals is nobody's
                key = match[1] if (match := PARTICIPANT.fullmatch(key)) else ""
            if key:
                name = " ".join(self.table.value(row, at) for at in names)
                lines.append(
                    Line(row, key, name, self.number(maxima[row], key) if maxima else None)
                )
        comments = self.find("Feedback comments") if system == "Moodle" else None
        decimal = self.decimal([] if system == "Blackboard" else [*maxima.values()])
        return Worksheet(
            system, self.table, encoding, lines, self.titles[marks], marks, comments, decimal
        )

    def maxima(self, system: str, marks: int) -> dict[int, str]:
        """Return the text of each row's maximum."""
        if system == "Blackboard":
            found = re.search(r"\[[^]\d]*(\d[\d.,]*)[^]]*\]\s*\|\d+$", self.titles[marks])
            return dict.fromkeys(self.body, found[1]) if found else {}
        if system == "Canvas":
            for row in self.body:
                if any(plain(field.value) == "pointspossible" for field in self.table.rows[row]):
                    return dict.fromkeys(self.body, self.table.value(row, marks))
            raise Problem(f"{self.path} has no Points Possible row. Export the gradebook again.")
        at = self.find("Maximum Grade")
        if at is None and self.find("Identifier") is not None:
            raise Problem(
                f"{self.path} has no Maximum Grade column. "
                "In Moodle, grade this assignment in points."
            )
        return {row: self.table.value(row, marks + 1 if at is None else at) for row in self.body}

    def number(self, text: str, whose: str) -> float:
        if re.fullmatch(r"[1-9](\.\d+)?[eE]\+?\d\d?", text):
            return float(text)
        match = re.fullmatch(
            r"(\d+|\d{1,3}(?:[ ,.'’]\d{3})+(?=[.,]))(?:[.,](\d+))?", re.sub(r"\s", " ", text)
        )
        if match and len(match[2] or "") == 3 and len(match[1]) < 4:
            raise Problem(
                f'{self.path} gives the maximum "{text}", which could mean two numbers. '
                "Write it with two decimals."
            )
        value = float(f"{re.sub('[^0-9]', '', match[1])}.{match[2] or 0}") if match else 0
        if not value:
            raise Problem(
                f'{self.path} gives the maximum "{text}" for {whose}. It must be a number above 0.'
            )
        return value

    def decimal(self, maxima: list[str]) -> str:
        """Return the decimal mark: the maximum's, or any number's, or the separator's usual one."""
        others = (field.value for row in self.body for field in self.table.rows[row])
        for values in (maxima, others):
            for value in values:
                if match := re.fullmatch(r"\d+(?:[ ,.'’]\d{3})*([.,])(\d\d?|\d{4,})", value):
                    return match[1]
        return "," if self.table.separator == ";" else "."
