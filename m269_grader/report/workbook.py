"""marks.csv and marks.xlsx, into which people type. What they have typed is never erased."""

import csv
import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from m269_grader.course import files
from m269_grader.course.assignment import Assignment
from m269_grader.report.results import Result
from m269_grader.report.spreadsheet import marks_csv, marks_rows

AS_WRITTEN = "as written"  # a hidden sheet, by which a typed mark is told from an old one
MEMO = ".written"  # the fingerprints of the files whose marks the course has
NAMES = ("marks.csv", "marks.xlsx")


class Tables(NamedTuple):
    """What the instructor should know about the tables in `reports`."""

    kept: list[Path]  # where each that had been typed in is now
    locked: list[Path]  # those that are out of date, as another program has them open


def write_marks(assignment: Assignment, results: list[Result]) -> Tables:
    """Write both files, unless a program has them open. Keep any that has been changed."""
    folder, text = assignment.folder("reports"), marks_csv(results, assignment.points)
    tables, known = Tables([], []), _known(folder)
    version = files.digest(ascii([text, [each.work for each in results]]).encode())
    ours = dict(zip(NAMES, known))  # the fingerprint of each file as we last left it
    for name in NAMES:
        with noting_if_locked(folder / name, tables):
            if (path := folder / name).exists() and _is_typed_in(
                data := path.read_bytes(), known, text
            ):
                names = (path.with_stem(f"marks-typed-{n}") for n in count(1))
                tables.kept.append(path.rename(next(each for each in names if not each.exists())))
            elif path.exists():
                ours[name] = files.digest(data)

    contents = {"marks.csv": text.encode(errors="replace")}
    if version not in known or not (folder / "marks.xlsx").exists():
        contents["marks.xlsx"] = _workbook(results, assignment.points)
    either = [*(ours.get(name, "-") for name in NAMES), *map(files.digest, contents.values())]
    files.write(folder / MEMO, " ".join(either))  # first, in case we are killed
    for name in (each for each in contents if folder / each not in tables.locked):
        with noting_if_locked(folder / name, tables):
            files.write(folder / name, contents[name])
            ours[name] = files.digest(contents[name])
    now = [ours.get(name, "-") for name in NAMES]
    files.write(folder / MEMO, " ".join(now if tables.locked else [*now, version]))
    return tables


@contextmanager
def noting_if_locked(path: Path, tables: Tables) -> Iterator[None]:
    """Go on without a file that can't be changed. On Windows, that is any that Excel has open."""
    try:
        yield
    except PermissionError:
        tables.locked.append(path)


def forget(assignment: Assignment, merged: list[Path]) -> None:
    """Let these files be replaced, since the course now has their marks."""
    folder = assignment.folder("reports")
    digests = [files.digest(each.read_bytes()) for each in merged]
    if known := _known(folder):
        files.write(folder / MEMO, " ".join([*known[:2], *digests]))  # and not the version


def _known(folder: Path) -> list[str]:
    with suppress(FileNotFoundError):
        return (folder / MEMO).read_text("ascii", "replace").split()
    return []


def _is_typed_in(data: bytes, known: list[str], text: str) -> bool:
    # 1.0.0 left no memo.
    return files.digest(data) not in known if known else not _adds_nothing(data, text)


def _adds_nothing(data: bytes, text: str) -> bool:
    """Tell whether a file has only marks that the new text has too."""
    with suppress(csv.Error):
        old, new = (csv.reader(io.StringIO(x, newline="")) for x in (files.decode(data)[0], text))
        rows = {row[0]: row[3:-3] for row in new}
        return all(
            row[0] in rows and all(a in ("", b) for a, b in zip(row[3:-3], rows[row[0]]))
            for row in old
            if row
        )
    return False


def _workbook(results: list[Result], points: dict[str, float]) -> bytes:
    import xlsxwriter

    plainly = dict.fromkeys(["strings_to_formulas", "strings_to_urls"], False)
    with xlsxwriter.Workbook(data := io.BytesIO(), plainly | {"in_memory": True}) as book:
        sheet, hidden = book.add_worksheet("marks"), book.add_worksheet(AS_WRITTEN)
        titles, *rows = marks_rows(results, points)
        sheet.write_row(0, 0, titles, book.add_format({"bold": True}))
        sheet.freeze_panes(1, 2)
        sheet.set_column(0, len(titles) - 1, 22)
        hidden.write_row(0, 0, ["student", "work", *titles[3:-2]])
        hidden.hide()
        for number, (result, row) in enumerate(zip(results, rows), start=1):
            sheet.write_row(number, 0, row)
            hidden.write_row(number, 0, [row[0], result.work, *row[3:-2]])
    return data.getvalue()
