"""Telling which system made a marks file, and how its cells are divided."""

from pathlib import Path
from typing import NamedTuple

from m269_grader.course import files
from m269_grader.course.errors import Problem
from m269_grader.lms.sheet import Sheet
from m269_grader.lms.systems import SYSTEMS
from m269_grader.lms.table import SEPARATORS, CsvTable
from m269_grader.lms.worksheet import Worksheet

MOST_BYTES = 64 << 20
HEADER_ROWS = 30  # a title and notes may come before the header
WORKSHEETS = {system.__name__: system.worksheet for system in SYSTEMS if system.worksheet}


class Recognised(NamedTuple):
    """A marks file, under its likeliest reading."""

    system: str
    kind: type[Worksheet]
    sheet: Sheet
    encoding: str


def recognise(path: Path) -> Recognised:
    """Read a marks file with the system, separator and row of titles that fit it best."""
    if path.stat().st_size > MOST_BYTES:
        raise Problem(f"{path} is over the limit of {MOST_BYTES >> 20} MB for a marks file.")
    data = path.read_bytes()
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise Problem(f"{path} is a workbook or a zip. Give the CSV file that the LMS makes.")
    text, encoding = files.decode(data)
    best, found = (1, 0), None
    for table in (CsvTable(text, separator) for separator in SEPARATORS):
        for header in range(min(HEADER_ROWS, len(table.rows))):
            sheet = Sheet(path, table, header)
            for system, kind in WORKSHEETS.items():
                rank = kind.sureness(sheet), sum(map(bool, sheet.titles))
                if rank > best:
                    best, found = rank, Recognised(system, kind, sheet, encoding)
    if not found:
        known = " or ".join(
            f"{name} ({', '.join(kind.titles)})" for name, kind in WORKSHEETS.items()
        )
        advice = "Download the marks file from the LMS, and leave its columns in their order."
        raise Problem(f"{path} has no header row with the columns of {known}. {advice}")
    return found
