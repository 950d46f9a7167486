"""Canvas's download and gradebook export."""

import re
from dataclasses import replace
from statistics import median

from m269_grader.course.errors import Problem
from m269_grader.intake.archive import File
from m269_grader.intake.receipt import Sender
from m269_grader.lms.feedback_files import FORMS, ending
from m269_grader.lms.pairing import Doubt, Line, Pairs, paired_students
from m269_grader.lms.sheet import Sheet
from m269_grader.lms.spellings import folded, is_legible, name_words, plain
from m269_grader.lms.systems import System
from m269_grader.lms.worksheet import Worksheet

GROUPS = "Work that seems to be a group's. To give every member its mark, add --groups FILE"
NUMBERED = re.compile(  # a group's name keeps a number at its end
    r"(?s)(?P<start>(?P<name>(?:(?!_\d+_).)*_\d+)(?P<late>)_(?P<id>[1-9]\d*)_(?P<attachment>[1-9]\d*)_)"
    r"(?P<file>.+)"
)
TEAM = re.compile(r"(team|group|grp|gruppe|lab|project|pair|table)\w*_\d+$")


class GradebookExport(Worksheet):
    """Canvas's marks file. A row of its own, above the students, gives each column's maximum."""

    titles = ("Student", "ID")

    @classmethod
    def sureness(cls, sheet: Sheet) -> int:
        """Score how surely a table is Canvas's marks file, by its titles. It is 0 if it isn't."""
        if sheet.has("LastName", "FirstName", "ID"):
            return 3
        has_shape = sheet.has("ID") and any(re.search(r"\(\d+\)$", title) for title in sheet.titles)
        return super().sureness(sheet) or int(has_shape)

    def find_names(self) -> list[int]:
        """Return the columns of students' names: by title, or else all those before the ids."""
        return super().find_names() or [*range(self.ids)]

    def maxima(self) -> dict[int, str]:
        """Return each row's maximum mark, from Points Possible. Refuse a pass/fail column."""
        if {"complete", "incomplete"} & set(self.cells(self.marks)):
            cause = f'"{self.title}" in {self.sheet.path} is graded as complete or incomplete'
            raise Problem(f"{cause}, and m269 fills in points. In Canvas, display it as Points.")
        rows = [row for row in self.sheet.body if row not in self.keys]
        titled = [
            row
            for row in rows
            if any(plain(field.value) == "pointspossible" for field in self.table.rows[row])
        ]
        above = [row for row in rows if row < min(self.keys, default=0)]
        numeric = [row for row in above if self.table.value(row, self.marks)[:1].isdigit()]
        for row in titled or numeric:
            return dict.fromkeys(self.keys, self.table.value(row, self.marks))
        raise Problem(f"{self.sheet.path} has no Points Possible row. Export the gradebook again.")

    def pair(self) -> Pairs:
        """Pair by id, but doubt a name that could hold either of two students' ids.

        `team_12_106_9006_x` is user 106's for a group, or user 12's with the file `9006_x`.
        """
        pairs = super().pair()
        for line, student in paired_students(self.lines, pairs).items():
            sender = self.senders[student]
            if re.match(r"[1-9]\d*_", sender.file) and _has_other_name(sender, line):
                pairs[line.row] = Doubt(f"{sender.return_as}{sender.file} may have another's id")
        if not pairs and all(sender.id.startswith("anon_") for sender in self.senders.values()):
            advice = "Download it again once Canvas shows the students' names."
            raise Problem(f"the work is anonymous, so it matches no row. {advice}")
        return pairs

    def review(self, pairs: Pairs) -> None:
        """List the work that seems to be a group's: it has their name, and one member's id."""
        if self.has_groups:
            return
        for line, student in paired_students(self.lines, pairs).items():
            if _has_other_name(sender := self.senders[student], line):
                self.lists[GROUPS].append(f"{sender.name}, with the id of {line.label}")


def _has_other_name(sender: Sender, line: Line) -> bool:
    """Tell whether a submission's name has no word of the name in its row of the marks file.

    The work may then be a group's, or have been matched to the wrong student.
    """
    words = {word for word in name_words(line.name) if word.isascii()}
    if not (words and sender.name and is_legible(line.name)):
        return False
    return not any(word in folded(sender.name) for word in words)


class Canvas(System):
    """Reads whose each file is in a Canvas download, from the file's name.

    A name holds the ids of the student and of the file. Files' ids grow with time.
    """

    pattern = re.compile(
        r"(?s)(?P<start>(?P<name>.*?)(?P<late>_?LATE|_late)?(?:_|^(?=anon_))"
        r"(?P<id>[1-9]\d*|anon_\w{5})_(?:(?P<attachment>[1-9]\d*)_|(?=(?:text|link)\.html$)))"
        r"(?P<file>.+)"
    )
    worksheet, vagueness, has_folders = GradebookExport, 2, False

    def __init__(self, found: list[File]) -> None:
        super().__init__(found)
        self._reread_numbered_names()
        best_last = sorted(self.matches.values(), key=_fitness_for_feedback)
        self.returned = {
            match["id"]: match for match in best_last
        }  # the file that feedback answers

    def _reread_numbered_names(self) -> None:
        """Correct the reading of files' names in which a group's number was taken for a user's id.

        `team_12_106_9006_x` may be user 106's file 9006, for "team_12". That reading wins if only
        its file id is near the other files' ids, or if none is certain and the name is like a
        team's.
        """
        other_readings = {
            file: match for file in self.matches if (match := NUMBERED.fullmatch(file.parts[0]))
        }
        certain = [
            int(match["attachment"])
            for file, match in self.matches.items()
            if match["attachment"] and file not in other_readings
        ]
        usual = median(certain or [0])
        for file, other in other_readings.items():
            fits_better = _is_near(other, usual) and not _is_near(self.matches[file], usual)
            if fits_better or (not usual and TEAM.search(other["name"])):
                self.matches[file] = other

    @classmethod
    def made(cls, found: list[File]) -> bool:
        """Tell Canvas's names from plain ones such as `a_2026_1_x.ipynb`, which share a number."""
        if not super().made(found):
            return False
        system = cls(found)
        names = {match["name"] for match in system.matches.values()}
        return 2 * sum(map(len, system.shared_ids())) <= len(names)

    def sender(self, match: re.Match[str], file: File) -> Sender:
        """Return who handed a file in, and the name under which Canvas would take feedback."""
        sender = Sender(
            match["id"],
            match["name"],
            "Canvas",
            late=bool(match["late"]),
            order=match["attachment"] or "",
        )
        best = self.returned[match["id"]]
        if _is_returnable(best):
            return replace(sender, return_as=best["start"], file=best["file"])
        return sender


def _is_near(match: re.Match[str], usual: float) -> bool:
    """Tell whether the file id read from a Canvas name is within a factor of 2 of the usual.

    One assignment's files have ids of similar size, so another size suggests a misread name.
    """
    return usual / 2 < int(match["attachment"] or 0) < usual * 2


def _is_returnable(match: re.Match[str]) -> bool:
    """Tell whether Canvas would take feedback under this name, whose first two numbers it reads."""
    return bool(match["attachment"]) and not re.search(r"(^|_)\d+$", match["name"])


def _fitness_for_feedback(match: re.Match[str]) -> tuple[bool, int, int]:
    """Return a key that sorts last the file under whose name feedback is best returned."""
    kind = ending(match["file"])
    rank = -[*FORMS].index(kind) if kind in FORMS else -len(FORMS)
    return bool(match["attachment"]), rank, int(match["attachment"] or 0)
