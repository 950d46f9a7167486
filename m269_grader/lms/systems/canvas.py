"""Canvas's download and gradebook export."""

import re

from m269_grader.course import Problem
from m269_grader.course.archive import File
from m269_grader.course.receipt import Sender
from m269_grader.lms.columns import plain
from m269_grader.lms.sheet import Sheet
from m269_grader.lms.systems import System


class Canvas(System):
    """A row of its own gives each column's maximum."""

    pattern = re.compile(
        r"(?s)(?P<start>(?P<name>.*?)(?P<late>_?LATE|_late)?(?:_|^(?=anon_))"
        r"(?P<id>[1-9]\d*|anon_\w{5})_(?:(?P<attachment>[1-9]\d*)_|(?=(?:text|link)\.html$)))"
        r"(?P<file>.+)"
    )
    titles, vagueness, has_folders = ("Student", "ID"), 2, False

    def sender(self, match: re.Match[str], file: File) -> Sender:
        order, late = match["attachment"] or "", bool(match["late"])
        return Sender(match["id"], match["name"], "Canvas", late, order, return_as=match["start"])

    @classmethod
    def maxima(cls, sheet: Sheet, marks: int) -> dict[int, str]:
        for row in sheet.body:
            if any(plain(field.value) == "pointspossible" for field in sheet.table.rows[row]):
                return dict.fromkeys(sheet.body, sheet.table.value(row, marks))
        raise Problem(f"{sheet.path} has no Points Possible row. Export the gradebook again.")
