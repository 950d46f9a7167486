"""An LMS's marks file: whose each row is, which column to fill, and out of what."""

from dataclasses import dataclass
from pathlib import Path

from m269_grader.course import files
from m269_grader.course.errors import Problem
from m269_grader.lms.columns import Wanted, plain
from m269_grader.lms.sheet import Sheet
from m269_grader.lms.system import System
from m269_grader.lms.systems import SYSTEMS
from m269_grader.lms.table import SEPARATORS, Table

MOST_BYTES = 64 << 20
HEADER_ROWS = 30  # a title and notes may come before the header
NAMES = ("Full name", "Student", "First Name", "Last Name")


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

    system: type[System]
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
            sheet = Sheet(path, table, header)
            titles = set(map(plain, sheet.titles))
            found = [each for each in SYSTEMS if titles.issuperset(map(plain, each.titles))]
            found.sort(key=lambda each: -len(each.titles))  # the more titles, the surer
            for system in found or [each for each in SYSTEMS if each.may_have_made(sheet)]:
                return _worksheet(sheet, system, encoding, system.column(sheet, wanted))
    known = " or ".join(f"{each.__name__} ({', '.join(each.titles)})" for each in SYSTEMS)
    raise Problem(
        f"{path} has no header row with the columns of {known}. "
        "Download the marks file from the LMS."
    )


def _worksheet(sheet: Sheet, system: type[System], encoding: str, marks: int) -> Worksheet:
    whose, maxima, table = system.whose(sheet), system.maxima(sheet, marks), sheet.table
    names = [at for title in NAMES if (at := sheet.find(title)) is not None]
    lines = []
    for row in sheet.body:
        if key := system.student(table.value(row, whose)):
            name = " ".join(table.value(row, at) for at in names)
            lines.append(Line(row, key, name, sheet.number(maxima[row], key) if maxima else None))
    comments = sheet.find(system.comments) if system.comments else None
    # A maximum in a title isn't written as the spreadsheet writes its numbers.
    decimal = sheet.decimal([each for each in maxima.values() if each not in sheet.titles[marks]])
    return Worksheet(system, table, encoding, lines, sheet.titles[marks], marks, comments, decimal)
