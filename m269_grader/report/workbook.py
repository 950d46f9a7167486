"""marks.csv and marks.xlsx, into which people type. What they have typed is never erased."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from m269_grader.course import files
from m269_grader.course.assignment import Assignment
from m269_grader.report.results import Result
from m269_grader.report.spreadsheet import marks_csv, marks_rows

AS_WRITTEN = "as written"  # a hidden sheet, by which a typed mark is told from an old one
# The memo has fingerprints: of marks.csv and marks.xlsx as we left them, then of any other files
# that may be replaced, or of the marks that the workbook was written from.
MEMO = ".written"
NAMES = ("marks.csv", "marks.xlsx")
NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
COLUMN_WIDTH = 22


class Tables(NamedTuple):
    """What the instructor should know about the tables in `reports`."""

    kept: list[Path]  # where each that had been typed in is now
    locked: list[Path]  # those that are out of date, as another program has them open


def write_marks(assignment: Assignment, results: list[Result]) -> Tables:
    """Write marks.csv and marks.xlsx, unless a program has them open. Keep any typed copy."""
    folder, text = assignment.folder("reports"), marks_csv(results, assignment.points)
    tables, memo = Tables(kept=[], locked=[]), _read_memo(folder)
    on_disk = dict.fromkeys(NAMES, "-") | dict(zip(NAMES, memo))  # as we last left each file
    for name in NAMES:
        path = folder / name
        with noting_if_locked(path, tables), suppress(FileNotFoundError):
            fingerprint = files.digest(path.read_bytes())
            if fingerprint in memo:
                on_disk[name] = fingerprint
            else:
                tables.kept.append(_set_aside(path))

    contents = {"marks.csv": text.encode(errors="replace")}
    of_marks = files.digest(ascii([text, [result.work for result in results]]).encode())
    if of_marks not in memo or not (folder / "marks.xlsx").exists():  # it is slow to write
        contents["marks.xlsx"] = workbook_bytes(results, assignment.points)
    # If we are killed now, neither the old files nor the new may pass for typed ones.
    _write_memo(folder, [*on_disk.values(), *map(files.digest, contents.values())])
    for name, content in contents.items():
        if folder / name not in tables.locked:
            with noting_if_locked(folder / name, tables):
                files.write(folder / name, content)
                on_disk[name] = files.digest(content)
    _write_memo(folder, [*on_disk.values()] if tables.locked else [*on_disk.values(), of_marks])
    return tables


@contextmanager
def noting_if_locked(path: Path, tables: Tables) -> Iterator[None]:
    """Go on without a file that can't be changed. On Windows, that is any that Excel has open."""
    try:
        yield
    except PermissionError:
        tables.locked.append(path)


def forget(assignment: Assignment, merged: list[Path]) -> None:
    """Note that these spreadsheets' typed marks are merged, so they needn't be kept any more.

    Otherwise `write_marks` would set a changed marks.csv or marks.xlsx aside before rewriting it.
    """
    folder = assignment.folder("reports")
    fingerprints = [files.digest(path.read_bytes()) for path in merged]
    if memo := _read_memo(folder):
        _write_memo(folder, [*memo[: len(NAMES)], *fingerprints])


def _read_memo(folder: Path) -> list[str]:
    """Return the digests of the marks spreadsheets that may be overwritten, as we noted them.

    A file with another digest has been typed in. With no memo, every file counts as typed in.
    """
    with suppress(FileNotFoundError):
        return (folder / MEMO).read_text("ascii", "replace").split()
    return []


def _write_memo(folder: Path, fingerprints: list[str]) -> None:
    """Save the digests by which marks spreadsheets with no unmerged typing are known."""
    files.write(folder / MEMO, " ".join(fingerprints))


def _set_aside(path: Path) -> Path:
    """Rename a file that was typed in to the first free name such as marks-typed-1.csv."""
    names = (path.with_stem(f"marks-typed-{number}") for number in count(1))
    return path.rename(next(name for name in names if not name.exists()))


def workbook_bytes(results: list[Result], points: dict[str, float]) -> bytes:
    """Return marks.xlsx: the table of marks, and a hidden copy with each work's fingerprint."""
    from openpyxl import Workbook  # it is slow to load
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    titles, *rows = marks_rows(results, points)
    book = Workbook(write_only=True)
    sheet, hidden = book.create_sheet("marks"), book.create_sheet(AS_WRITTEN)
    sheet.freeze_panes, hidden.sheet_state = "C2", "hidden"
    for column in range(1, len(titles) + 1):
        sheet.column_dimensions[get_column_letter(column)].width = COLUMN_WIDTH
    header = [_text_cell(sheet, str(title)) for title in titles]
    for cell in header:
        cell.font = Font(name="Calibri", size=11, bold=True)
    sheet.append(header)
    marks_and_total = slice(3, -2)
    _append_row(hidden, ["student", "work", *titles[marks_and_total]])
    for result, row in zip(results, rows):
        _append_row(sheet, row)
        _append_row(hidden, [row[0], result.work, *row[marks_and_total]])
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def _append_row(sheet: Any, values: Sequence[str | float | None]) -> None:
    """Add a row to a sheet, with each string as text."""
    sheet.append(
        [_text_cell(sheet, value) if isinstance(value, str) else value for value in values]
    )


def _text_cell(sheet: Any, text: str) -> Any:
    """Return a cell that holds a string as text, even if it looks like a formula or an error."""
    from openpyxl.cell import WriteOnlyCell

    cell = WriteOnlyCell(sheet, NOT_IN_XML.sub("?", text) or None)
    if text:
        cell.data_type = "s"
    return cell
