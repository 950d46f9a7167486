"""Writing the marks where `--output` says, without losing any file that is there."""

import zipfile
from contextlib import suppress
from pathlib import Path

from m269_grader.course import files
from m269_grader.course.assignment import Assignment
from m269_grader.course.copies import keep_copies
from m269_grader.course.errors import Problem
from m269_grader.lms.columns import ID, ColumnChooser
from m269_grader.lms.filling import SIGNATURE
from m269_grader.lms.recognise import MOST_BYTES, recognise
from m269_grader.lms.sheet import Sheet
from m269_grader.lms.worksheet import NO_MARK

NOT_TEXT = (".zip", ".xlsx", ".xlsm", ".xls", ".ods", ".numbers", ".ipynb", ".db")
ADVICE = "Give --output a new name. Nothing was written."
MEMO = ".exported"  # the fingerprint of each marks file that we wrote


def check_marks_output(output: Path, worksheet: Path | None) -> None:
    """Refuse an output path that can't hold CSV text, or that holds some other file."""
    if output.suffix.lower() in NOT_TEXT:
        cause = f"the marks are written as CSV text, which {output.name} can't hold"
        raise Problem(f"{cause}. Give --output a name that ends in .csv.")
    if _has_content(output) and not _is_earlier_export(output, worksheet):
        raise Problem(f"{output} exists, and isn't a marks file from an earlier export. {ADVICE}")


def write_marks_file(assignment: Assignment, output: Path, content: bytes) -> list[Path]:
    """Write the exported marks, first backing up any file at `output` that we didn't write.

    Return the backup's path, if one was made. Our own files are known by their digests.
    A gradebook with marks given in the LMS can look the same as one that we filled.
    """
    memo = assignment.folder("reports") / MEMO
    ours = memo.read_text("utf-8").split() if memo.exists() else []
    ours.append(files.digest(content))
    is_theirs = _has_content(output) and files.digest(output.read_bytes()) not in ours
    copies = keep_copies(assignment, {output.name: output}) if is_theirs else []
    files.write(memo, "\n".join(dict.fromkeys(ours)))
    files.write(output, content)
    return copies


def check_pages_output(output: Path) -> None:
    """Refuse an output path that holds anything but an earlier zip of feedback pages."""
    if _has_content(output) and not _is_zip_of_pages(output):
        raise Problem(f"{output} exists, and isn't a zip of feedback pages. {ADVICE}")


def _has_content(path: Path) -> bool:
    """Tell whether an output path is a file with something in it, and refuse a folder."""
    if path.is_dir():
        raise Problem(f"{path} is a folder. Give --output the name of a file.")
    return path.is_file() and path.stat().st_size > 0


def _is_earlier_export(path: Path, worksheet: Path | None) -> bool:
    """Tell whether a file seems to be from an earlier export, and so may be overwritten.

    It does if it is our own table, or could be a filled copy of a marks file like `worksheet`.
    """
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
        earlier = found.kind(found.sheet, ColumnChooser("", others=[], asked=None), senders={})
        is_blank = {*NO_MARK}.issuperset(earlier.cells(earlier.marks))
        return is_blank or earlier.comments is None or SIGNATURE in text
    return False


def _has_same_columns(earlier: Sheet, now: Sheet) -> bool:
    """Tell whether two marks files could be one course's, which gains columns and loses a few."""
    kept = {*earlier.titles} & {*now.titles}
    items = {title for title in earlier.titles if ID.search(title)}
    return bool(items & kept) if items else 2 * len(kept) > len(earlier.titles)


def _is_zip_of_pages(path: Path) -> bool:
    """Tell whether a file is a zip that holds nothing but feedback pages."""
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as packed:
        return all(Path(name).stem.endswith("-feedback") for name in packed.namelist())
    return False
