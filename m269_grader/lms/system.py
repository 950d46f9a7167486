"""What a learning-management system's module says about its zip and its marks file."""

import re
from dataclasses import replace
from typing import ClassVar

from m269_grader.course.archive import File
from m269_grader.course.receipt import Sender
from m269_grader.lms.columns import ID, Wanted
from m269_grader.lms.sheet import Sheet


class System:
    """One system. An instance reads the names of one download's files.

    Attributes:
        pattern: Matches a name at the top of its zip, with the student's own name for it as `file`.
        vagueness: The systems whose names are least distinctive are tried last.
        has_folders: Whether such a name can be a folder's.
        titles: The columns by which its marks file is known. The last holds the students' ids.
        comments: The title of a column for feedback.
        refuses_more: Whether it refuses a mark above the maximum.
    """

    pattern: ClassVar[re.Pattern[str]]
    titles: ClassVar[tuple[str, ...]]
    vagueness, has_folders, comments, refuses_more = 0, True, "", False

    def __init__(self, found: list[File]) -> None:
        self.matches = {file: m for file in found if (m := self.pattern.fullmatch(file.parts[0]))}

    def sender(self, match: re.Match[str], file: File) -> Sender:
        """Return who handed the file in."""
        raise NotImplementedError

    def work(self, match: re.Match[str], file: File) -> File | None:
        """Return the file under the name that the student gave it, or None if it is no work."""
        parts = (*filter(None, [match["file"]]), *file.parts[1:])
        return replace(file, parts=parts or file.parts)

    @classmethod
    def may_have_made(cls, sheet: Sheet) -> bool:
        """Tell whether a sheet that has no system's titles is this one's all the same."""
        return False

    @classmethod
    def whose(cls, sheet: Sheet) -> int:
        """Return the column of the students' ids."""
        return sheet.find(cls.titles[-1]) or 0

    @classmethod
    def student(cls, text: str) -> str:
        """Return the id in a cell of that column, or nothing if the row is nobody's."""
        return text

    @classmethod
    def column(cls, sheet: Sheet, wanted: Wanted) -> int:
        """Return the column to fill."""
        possible = [at for at, title in enumerate(sheet.titles) if ID.search(title)]
        return sheet.choose(possible, cls.whose(sheet), wanted, cls.__name__)

    @classmethod
    def maxima(cls, sheet: Sheet, marks: int) -> dict[int, str]:
        """Return the text of each row's maximum, if the file gives them."""
        raise NotImplementedError
