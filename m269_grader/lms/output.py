"""Writing the marks where `--output` says, without losing any file that is there."""

import zipfile
from contextlib import suppress
from pathlib import Path

from m269_grader.course import files
from m269_grader.course.assignment import Assignment
from m269_grader.course.copies import keep_copies
from m269_grader.course.errors import Problem
from m269_grader.lms.columns import ID, Wanted
from m269_grader.lms.filling import SIGNATURE
from m269_grader.lms.recognise import MOST_BYTES, recognise
from m269_grader.lms.sheet import Sheet
from m269_grader.lms.worksheet import NO_MARK

NOT_TEXT = (".zip", ".xlsx", ".xlsm", ".xls", ".ods", ".numbers", ".ipynb", ".db")
ADVICE = "Give --output a new name. Nothing was written."
MEMO = ".exported"  # the fingerprint of each marks file that we wrote


def check_marks(output: Path, worksheet: Path | None) -> None:
    """Make sure that a table of marks can be written there, as text."""
    if output.suffix.lower() in NOT_TEXT:
        cause = f"the marks are written as CSV text, which {output.name} can't hold"
        raise Problem(f"{cause}. Give --output a name that ends in .csv.")
    if _has_content(output) and not _is_marks(output, worksheet):
        raise Problem(f"{output} exists, and isn't a marks file from an earlier export. {ADVICE}")


def write_marks(assignment: Assignment, output: Path, content: bytes) -> list[Path]:
    """Write the file. If it replaces one that we didn't write, keep a copy and return that.

    A gradebook with marks given in the LMS can look the same as one that we filled.
    """
    memo = assignment.folder("reports") / MEMO
    ours = [*(memo.read_text("utf-8").split() if memo.exists() else []), files.digest(content)]
    is_theirs = _has_content(output) and files.digest(output.read_bytes()) not in ours
    copies = keep_copies(assignment, {output.name: output}) if is_theirs else []
    files.write(memo, "\n".join(dict.fromkeys(ours)))
    files.write(output, content)
    return copies


def check_pages(output: Path) -> None:
    """Make sure that the zip of feedback pages can be written there."""
    if _has_content(output) and not _is_pages(output):
        raise Problem(f"{output} exists, and isn't a zip of feedback pages. {ADVICE}")


def _has_content(path: Path) -> bool:
    if path.is_dir():
        raise Problem(f"{path} is a folder. Give --output the name of a file.")
    return path.is_file() and path.stat().st_size > 0


def _is_marks(path: Path, worksheet: Path | None) -> bool:
    """Tell whether it is our own table, or could be a copy of such a worksheet that we filled."""
    if path.stat().st_size > MOST_BYTES:
        return False
    text = files.decode(path.read_bytes())[0].lstrip("\ufeff")
    if text.startswith("student,name,status,") or (worksheet and path.samefile(worksheet)):
        return True
    if not worksheet:
        return False
    given = recognise(worksheet)
    with suppress(Problem):
        found = recognise(path)
        if found.system != given.system or not _has_same_columns(found.sheet, given.sheet):
            return False
        if not found.kind.usual:  # a whole gradebook, in which our marks look like any others
            return True
        sheet = found.kind(found.sheet, Wanted("", [], None), {})
        is_blank = {*NO_MARK}.issuperset(sheet.cells(sheet.marks))
        return is_blank or sheet.comments is None or SIGNATURE in text
    return False


def _has_same_columns(earlier: Sheet, now: Sheet) -> bool:
    """A course gains columns as it goes on, and may lose a few."""
    kept = {*earlier.titles} & {*now.titles}
    items = {each for each in earlier.titles if ID.search(each)}
    return bool(items & kept) if items else 2 * len(kept) > len(earlier.titles)


def _is_pages(path: Path) -> bool:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as packed:
        return all(Path(name).stem.endswith("-feedback") for name in packed.namelist())
    return False
