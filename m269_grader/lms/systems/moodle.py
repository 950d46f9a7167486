"""Moodle's download and grading worksheet."""

import re

from m269_grader.course import Problem
from m269_grader.course.archive import File
from m269_grader.course.receipt import Sender
from m269_grader.lms.sheet import Sheet
from m269_grader.lms.systems import System

PARTICIPANT = re.compile(r"[^\d,;\t|]+(\d+)")


class Moodle(System):
    """It translates its titles, but its first column is always like "Participant 12"."""

    pattern = re.compile(r"(?s)(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
    titles, marks, comments, refuses_more = ("Identifier",), "Grade", "Feedback comments", True

    def sender(self, match: re.Match[str], file: File) -> Sender:
        back = f"{match['name']}_{match['id']}_assignsubmission_file_/"
        return Sender(match["id"], match["name"], "Moodle", order=file.date, return_as=back)

    @classmethod
    def may_have_made(cls, sheet: Sheet) -> bool:
        ids, titles = [sheet.table.value(row, 0) for row in sheet.body], sheet.titles
        is_header = len(titles) > 5 and all(titles) and not re.search(r"\d", titles[0])
        return bool(is_header and ids and all(map(PARTICIPANT.fullmatch, ids)))

    @classmethod
    def student(cls, text: str) -> str:
        match = PARTICIPANT.fullmatch(text)
        return text if text.isdigit() else match[1] if match else ""

    @classmethod
    def maxima(cls, sheet: Sheet, marks: int) -> dict[int, str]:
        at = sheet.find("Maximum Grade")
        if at is None and sheet.find("Identifier") is not None:
            advice = "In Moodle, grade this assignment in points."
            raise Problem(f"{sheet.path} has no Maximum Grade column. {advice}")
        return {row: sheet.table.value(row, marks + 1 if at is None else at) for row in sheet.body}
