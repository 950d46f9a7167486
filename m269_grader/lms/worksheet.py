"""An LMS's marks file: whose each row is, which column to fill, and out of what."""

from pathlib import Path
from typing import NamedTuple

from m269_grader.course import Problem, files
from m269_grader.lms.columns import ID, Column, Wanted, plain
from m269_grader.lms.sheet import Sheet
from m269_grader.lms.systems import SYSTEMS, System
from m269_grader.lms.table import SEPARATORS, Table

MOST_BYTES = 64 << 20
HEADER_ROWS = 30  # a title and notes may come before the header
NO_MARK = ("", "Needs Grading")
NAMES = ("Full name", "Student", "First Name", "Last Name")


class Line(NamedTuple):
    """A student's row. `out_of` is None where the file gives no maximum."""

    row: int
    id: str
    name: str
    out_of: float | None


class Worksheet:
    """A marks file, with the columns for marks and for comments."""

    def __init__(self, sheet: Sheet, system: type[System], encoding: str, wanted: Wanted) -> None:
        self.table, self.system, self.encoding = sheet.table, system, encoding
        self.ids = sheet.find(system.titles[-1]) or 0
        self.marks = self._column(sheet, wanted)
        self.title, maxima = sheet.titles[self.marks], system.maxima(sheet, self.marks)
        self.comments = sheet.find(system.comments) if system.comments else None
        # A maximum in a title isn't written as the spreadsheet writes its numbers.
        self.decimal = sheet.decimal([each for each in maxima.values() if each not in self.title])
        names = [at for title in NAMES if (at := sheet.find(title)) is not None]
        self.lines: list[Line] = []
        for row in sheet.body:
            if key := system.student(self.table.value(row, self.ids)):
                name = " ".join(self.table.value(row, at) for at in names)
                out_of = sheet.number(maxima[row], key) if maxima else None
                self.lines.append(Line(row, key, name, out_of))

    def _column(self, sheet: Sheet, wanted: Wanted) -> int:
        usual = self.system.marks
        if usual and not wanted.asked and (found := sheet.find(usual)) is not None:
            return found
        students = [row for row in sheet.body if self.table.value(row, self.ids)]
        columns = [
            Column(at, title, all(self.table.value(row, at) in NO_MARK for row in students))
            for at, title in enumerate(sheet.titles)
            if (at if usual else ID.search(title))
        ]
        if not columns:
            advice = f"Add the assignment in {self.system.__name__}, and download it again."
            raise Problem(f"{sheet.path} has no column for marks. {advice}")
        return wanted.choose(columns, str(sheet.path))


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
            sheet = Sheet(path, table, header)
            titles = set(map(plain, sheet.titles))
            found = [each for each in SYSTEMS if titles.issuperset(map(plain, each.titles))]
            found.sort(key=lambda each: -len(each.titles))  # the more titles, the surer
            for system in found or [each for each in SYSTEMS if each.may_have_made(sheet)]:
                return Worksheet(sheet, system, encoding, wanted)
    known = " or ".join(f"{each.__name__} ({', '.join(each.titles)})" for each in SYSTEMS)
    advice = "Download the marks file from the LMS."
    raise Problem(f"{path} has no header row with the columns of {known}. {advice}")
