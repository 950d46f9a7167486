"""Blackboard's download and Grade Center file."""

import os
import re
from contextlib import suppress

from m269_grader.course import Unreadable, files
from m269_grader.course.archive import File
from m269_grader.course.receipt import Sender
from m269_grader.lms.sheet import Sheet
from m269_grader.lms.systems import System


class Blackboard(System):
    """Titles and usernames can both hold `_`, so the receipts say where one ends."""

    pattern = re.compile(
        r"(?s)(?P<who>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))"
    )
    titles, vagueness, has_receipts = ("Username",), 1, True

    def __init__(self, found: list[File]) -> None:
        super().__init__(found)
        self.people: dict[str, tuple[str, str]] = {}
        for file, match in self.matches.items():
            with suppress(Unreadable):
                text = "" if match["file"] else files.decode(file.read()[:2000])[0]
                for name, user in re.findall(r"(?m)^[^:\n]*:\s*(.*?)\s*\(([^()\n]+)\)\s*$", text):
                    if match["who"].endswith(f"_{user}"):
                        self.people.setdefault(match["who"], (user, name))
        shared = os.path.commonprefix([match["who"] for match in self.matches.values()])
        self.starts = [who.removesuffix(user) for who, (user, _) in self.people.items()]
        self.starts.append(shared[: shared.rfind("_") + 1])

    def sender(self, match: re.Match[str], file: File) -> Sender:
        who = match["who"]
        start = next(start for start in self.starts if who.startswith(start))
        user, name = self.people.get(who, (who.removeprefix(start), ""))
        time = "{}-{}-{} {}:{}:{}".format(*match["time"].split("-"))
        return Sender(user, name, "Blackboard", order=time, time=time)

    @classmethod
    def maxima(cls, sheet: Sheet, marks: int) -> dict[int, str]:
        found = re.search(r"\[[^]\d]*(\d[\d.,]*)[^]]*\]\s*\|\d+$", sheet.titles[marks])
        return dict.fromkeys(sheet.body, found[1]) if found else {}
