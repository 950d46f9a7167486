"""Moodle's download."""

import re

from m269_grader.intake.archive import File
from m269_grader.intake.receipt import Sender
from m269_grader.lms.systems import System
from m269_grader.lms.systems.moodle.grading_worksheet import GradingWorksheet


class Moodle(System):
    """Reads whose each file is in a Moodle download, which has only the latest attempts."""

    pattern = re.compile(  # the number is a participant's or a group's; the default group has none
        r"(?s)(?P<who>(?P<name>.*?)(?:_(?P<id>\d+)|_?))_assignsubmission_[a-z]+(?:_(?P<file>.*))?"
    )
    worksheet = GradingWorksheet

    def sender(self, match: re.Match[str], file: File) -> Sender:
        """Return who handed a file in, from its name, and the folder for their feedback.

        The name has no time, so the file's date in the zip puts attempts in order.
        """
        back = f"{match['who']}_assignsubmission_file_/" if match["id"] else ""
        key = match["id"] or match["name"]
        return Sender(
            key, match["name"], "Moodle", order=file.date, return_as=back, as_of=file.modified
        )
