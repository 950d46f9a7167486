"""Which of a student's files a plain course's tests may read: all but what programs left behind."""

import re
from contextlib import suppress

from m269_grader.analysis import notebook
from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Unreadable
from m269_grader.intake.archive import LITTER, STORE, File
from m269_grader.intake.reading import read


def without_litter(found: list[File], assignment: Assignment) -> list[File]:
    """Return the files without litter, and without any tool's store that no code names.

    Litter is a folder such as `__MACOSX`, and a store is one such as `.cache` or `.git`.
    """
    kept = [file for file in found if not any(map(LITTER.fullmatch, file.parts))]
    stores = {part for file in kept for part in file.parts if STORE.fullmatch(part)}
    if not stores:
        return kept
    code = "\n".join([assignment.given_code, *(_code_in(file) for file in kept if file.is_code)])
    unnamed = {store for store in stores if not _is_named(store, code)}
    return [file for file in kept if unnamed.isdisjoint(file.parts)]


def _is_named(folder: str, code: str) -> bool:
    """Tell whether the code has the folder in a path, other than from the home folder.

    If it does, a tool's folder such as `.cache` is kept with the work, as the code may read it.

    >>> [_is_named(".cache", x) for x in ("open('.cache/a')", "@functools.cache", "~/.cache/")]
    [True, False, False]
    """
    return bool(re.search(rf"""(?<![\w.-])(?<!~/){re.escape(folder)}['"/\\]""", code))


def _code_in(file: File) -> str:
    """Return all the code in a notebook or a script, or nothing if the file can't be read."""
    with suppress(Unreadable):
        cells = read(file.name, file.read()).notebook["cells"]
        return "\n".join(cell["source"] for cell in cells if notebook.is_code(cell))
    return ""
