"""Blackboard's download and Grade Center file."""

import os
import re
from contextlib import suppress

from m269_grader.course import files
from m269_grader.course.errors import Problem, Unreadable
from m269_grader.intake.archive import File
from m269_grader.intake.receipt import Sender
from m269_grader.lms.sheet import Sheet
from m269_grader.lms.spellings import normal_id
from m269_grader.lms.systems import System
from m269_grader.lms.worksheet import Worksheet

COLUMN = re.compile(r"(?:\[[^]\d]*(?P<most>\d[\d.,]*)\s*(?P<kind>[^]]*)\]\s*)?\|\d+$")
POINTS = re.compile(r"(?i)|score|pun[kt]\w*|pont\w*|points?|ergebnis|poäng|分数|分數|スコア|점수")
NAME_IN_RECEIPT = re.compile(r"(?m)^[^:\n]*:(.*)\(([^()\n]+)\)[ \t\r]*$")  # and the username
NOT_POINTS = re.compile(r"(?i)[%/]|p\w+[cz]ent|lett?[er]|buchstab|text")


class GradeCenter(Worksheet):
    """Blackboard's marks file. Its titles are translated, but an assignment's ends like `|123`."""

    titles = ("Username",)

    @classmethod
    def sureness(cls, sheet: Sheet) -> int:
        """Score how surely a table is Blackboard's marks file: most if a title ends like `|123`."""
        has_shape = {bool(COLUMN.search(title)) for title in sheet.titles if title} == {True, False}
        return 3 if has_shape else int(sheet.has(*cls.titles))

    def find_ids(self) -> int:
        """Return the Username column.

        Under a translated title, it is the third, unless another alone has the senders' usernames.
        """
        if (titled := self.sheet.find("Username")) is not None:
            return titled
        usernames = {normal_id(sender.id) for sender in self.senders.values()}
        found = [
            column
            for column, title in enumerate(self.sheet.titles)
            if not COLUMN.search(title) and usernames & {*map(normal_id, self.sheet.column(column))}
        ]
        return found[0] if len(found) == 1 else 2

    def find_names(self) -> list[int]:
        """Return the columns of students' names: by title, or the first two before the ids."""
        return super().find_names() or [*range(self.ids)][:2]

    def maxima(self) -> dict[int, str]:
        """Return each row's maximum mark, from the title. Refuse a column that isn't in points."""
        found = COLUMN.search(self.title)
        kind = (found["kind"] or "").strip() if found else ""
        cause = f'{self.sheet.path} shows "{self.title}" as {kind}'
        if NOT_POINTS.search(kind) or not (POINTS.fullmatch(kind) or self.chooser.asked):
            advice = "In Blackboard, set its primary display to Score, and download it again."
            if not NOT_POINTS.search(kind):
                advice += " If that word means points, choose the column with --column."
            raise Problem(f"{cause}, and m269 fills in points.\n{advice}")
        return dict.fromkeys(self.keys, found["most"]) if found and found["most"] else {}


class Blackboard(System):
    """Reads whose each file is in a Blackboard download, from the file's name.

    Assignments' titles and usernames can both hold `_`, so the receipts, which are text files that
    Blackboard adds, say where one ends.
    """

    pattern = re.compile(
        r"(?s)(?P<who>.+?_.+?)_(?P<attempt>[^_\d]+)_(?P<time>\d{4}(?:-\d\d){5})"
        r"(?:\.txt|_(?P<file>.+))"
    )
    worksheet, vagueness, has_receipts, has_times, takes_pages = GradeCenter, 1, True, True, False

    def __init__(self, found: list[File]) -> None:
        super().__init__(found)
        self.people: dict[str, tuple[str, str]] = {}  # the username and name, by a match's `who`
        for file, match in self.matches.items():
            if not match["file"]:
                self._read_receipt(file, match["who"])
        shared = os.path.commonprefix([match["who"] for match in self.matches.values()])
        self.starts = [who.removesuffix(user) for who, (user, _) in self.people.items()]
        self.starts.append(shared[: shared.rfind("_") + 1])

    def _read_receipt(self, receipt: File, who: str) -> None:
        """Note the username and the name in a receipt, if its own name ends with that username."""
        with suppress(Unreadable):
            for name, user in NAME_IN_RECEIPT.findall(files.decode(receipt.read()[:2000])[0]):
                if who.endswith(f"_{user}"):
                    self.people.setdefault(who, (user, name.strip()))

    @classmethod
    def made(cls, found: list[File]) -> bool:
        """Tell whether the names are Blackboard's, with one word for "attempt" in most of them."""
        matches = filter(None, (cls.pattern.fullmatch(file.parts[0]) for file in found))
        pairs = {(match["who"], match["attempt"]) for match in matches}
        words = {word for _, word in pairs}  # downloads in two languages may have been put together
        return super().made(found) and (len(words) == 1 or 2 * len(words) <= len(pairs))

    def sender(self, match: re.Match[str], file: File) -> Sender:
        """Return who handed a file in and when, from its name and Blackboard's receipts."""
        who = match["who"]
        start = next(start for start in self.starts if who.startswith(start))
        user, name = self.people.get(who, (who.removeprefix(start), ""))
        time = "{}-{}-{} {}:{}:{}".format(*match["time"].split("-"))
        return Sender(user, name, "Blackboard", order=time, time=time)
