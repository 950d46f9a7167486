"""Refusing an output whose name is wrong for it, or that would replace someone's other file."""

import zipfile
from contextlib import suppress
from pathlib import Path

from m269_grader.course import Problem, files
from m269_grader.lms.columns import ID
from m269_grader.lms.recognise import MOST_BYTES, recognise

NOT_TEXT = (".zip", ".xlsx", ".xlsm", ".xls", ".ods", ".numbers", ".ipynb", ".db")
ADVICE = "Give --output a new name. Nothing was written."


def check_marks(output: Path, worksheet: Path | None) -> None:
    """Make sure that a table of marks can be written there, as text."""
    if output.suffix.lower() in NOT_TEXT:
        cause = f"the marks are written as CSV text, which {output.name} can't hold"
        raise Problem(f"{cause}. Give --output a name that ends in .csv.")
    if _has_content(output) and not _is_marks(output, worksheet):
        raise Problem(f"{output} exists, and isn't a marks file from an earlier export. {ADVICE}")


def check_pages(output: Path) -> None:
    """Make sure that the zip of feedback pages can be written there."""
    if _has_content(output) and not _is_pages(output):
        raise Problem(f"{output} exists, and isn't a zip of feedback pages. {ADVICE}")


def _has_content(path: Path) -> bool:
    if path.is_dir():
        raise Problem(f"{path} is a folder. Give --output the name of a file.")
    return path.is_file() and path.stat().st_size > 0


def _is_marks(path: Path, worksheet: Path | None) -> bool:
    """Tell whether it is our own table, or an LMS's file with a column for marks."""
    if path.stat().st_size > MOST_BYTES:
        return False
    if files.decode(path.read_bytes()[:100])[0].lstrip("\ufeff").startswith("student,name,status,"):
        return True
    with suppress(Problem):
        found = recognise(path)
        titles = found.sheet.titles
        if found.kind.usual and found.sheet.has(found.kind.usual):
            return True
        return any(map(ID.search, titles)) or bool(
            worksheet and titles == recognise(worksheet).sheet.titles
        )
    return False


def _is_pages(path: Path) -> bool:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as packed:
        return all(Path(name).stem.endswith("-feedback") for name in packed.namelist())
    return False
