"""A module for each learning-management system. To add a system, add its module."""

import re
from dataclasses import replace
from importlib import import_module
from pkgutil import iter_modules
from typing import ClassVar

from m269_grader.course.archive import File
from m269_grader.course.receipt import Sender
from m269_grader.lms.sheet import Sheet

Owner = tuple[Sender, File | None] | None  # a receipt has a sender, but is no work


class System:
    """What a system's zip and marks file are like. An instance reads one download's names."""

    pattern: ClassVar[re.Pattern[str]]  # a name at the top of its zip; `file` is the student's part
    vagueness = 0  # the systems whose names are least distinctive are tried last
    has_folders = True  # whether such a name can be a folder's
    has_receipts = False  # whether a name with no `file` is the system's own note
    titles: ClassVar[tuple[str, ...]]  # by which its marks file is known; the last is the ids'
    marks = ""  # the title of the column to fill, unless each assignment's own ends in an id
    comments = ""  # the title of a column for feedback
    refuses_more = False  # whether it refuses a mark above the maximum

    def __init__(self, found: list[File]) -> None:
        self.matches = {file: m for file in found if (m := self.pattern.fullmatch(file.parts[0]))}

    def sender(self, match: re.Match[str], file: File) -> Sender:
        """Return who handed the file in."""
        raise NotImplementedError

    def owner(self, file: File) -> Owner:
        """Return whose the file is, and the file under the name that they gave it."""
        if not (match := self.matches.get(file)):
            return None
        parts = (*filter(None, [match["file"]]), *file.parts[1:])
        work = replace(file, parts=parts or file.parts)
        return self.sender(match, file), None if self.has_receipts and not parts else work

    @classmethod
    def may_have_made(cls, sheet: Sheet) -> bool:
        """Tell whether a sheet that has no system's titles is this one's all the same."""
        return False

    @classmethod
    def student(cls, text: str) -> str:
        """Return the id in a cell of the ids' column, or nothing if the row is nobody's."""
        return text

    @classmethod
    def maxima(cls, sheet: Sheet, marks: int) -> dict[int, str]:
        """Return the text of each row's maximum, if the file gives them."""
        raise NotImplementedError


for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
SYSTEMS = tuple(sorted(System.__subclasses__(), key=lambda each: each.vagueness))
