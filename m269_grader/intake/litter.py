"""Which of a student's files a plain course's tests may read: all but what programs left behind."""

import re
from contextlib import suppress

from m269_grader.analysis import notebook
from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Unreadable
from m269_grader.intake.archive import LITTER, STORE, File
from m269_grader.intake.reading import read


def without_litter(found: list[File], assignment: Assignment) -> list[File]:
    """Return the files to keep. A tool's store, such as `.cache`, stays if any code names it."""
    found = [file for file in found if not any(map(LITTER.fullmatch, file.parts))]
    if not (stores := {part for file in found for part in file.parts if STORE.fullmatch(part)}):
        return found
    code = "\n".join([assignment.given_code, *(_code(file) for file in found if file.is_code)])
    unnamed = {each for each in stores if not _is_named(each, code)}
    return [file for file in found if unnamed.isdisjoint(file.parts)]


def _is_named(folder: str, code: str) -> bool:
    """Tell whether the code has the folder in a path, other than from the home folder.

    >>> [_is_named(".cache", x) for x in ("open('.cache/a')", "@functools.cache", "~/.cache/")]
    [True, False, False]
    """
    return bool(re.search(rf"""(?<![\w.-])(?<!~/){re.escape(folder)}['"/\\]""", code))


def _code(file: File) -> str:
    with suppress(Unreadable):
        cells = read(file.name, file.read()).notebook["cells"]
        return "\n".join(cell["source"] for cell in cells if notebook.is_code(cell))
    return ""
