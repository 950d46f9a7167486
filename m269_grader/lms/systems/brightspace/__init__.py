"""Brightspace's download."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from m269_grader.intake.archive import File
from m269_grader.intake.receipt import Sender
from m269_grader.lms.pairing import folded
from m269_grader.lms.systems import Owner, System
from m269_grader.lms.systems.brightspace.grades import Grades

DAYS = (
    r"(?P<month>[^\W\d]+)\.? (?P<day>\d\d?),? (?P<year>\d{4})",
    r"(?P<day>\d\d?)\.? (?:de )?(?P<month>[^\W\d]+)[.,]* (?:de )?(?P<year>\d{4})",
    r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)",
)
CLOCK = r",? (?P<hour>\d\d?)(?:[:_.]| ?h ?)?(?P<minute>\d\d)(?: ?(?P<half>[AaPp])\.? ?[Mm]\.?)?"
MONTHS = (  # how they start in western Europe's languages
    *("jan|ene|gen", "fe[bv]", "mar(?!r)|mrt|maa", "a[pvb]r", "ma[yijg]|mei", "jun|juin|giu"),
    *("jul|juil|lug", "aug|aou|ago", "se[pt]", "o[cktu]t", "nov", "de[czs]|dic"),
)


class Brightspace(System):
    """Each attempt has a folder, named with a time as the teacher's own settings write it."""

    pattern = re.compile(
        r"(?s)(?P<start>(?P<id>\d+)-(?P<assignment>\d+) - (?P<name>.+?) ?- "
        r"(?P<when>(?:(?! - ).)*\b20\d\d\b(?:(?! - ).)*\d\d(?:(?! - ).)*))(?: - (?P<file>.+))?"
    )
    worksheet, has_times = Grades, True

    def __init__(self, found: list[File]) -> None:
        super().__init__(found)
        self.times = defaultdict[str, dict[str, str]](
            dict
        )  # each student's, as written and as read
        for match in self.matches.values():
            self.times[match["id"]][match["when"]] = _time(match["when"])

    def sender(self, match: re.Match[str], file: File) -> Sender:
        times = self.times[match["id"]]
        time = times[match["when"]] if all(times.values()) else ""
        # Downloads only grow, so one with more attempts is newer. The count stands for the seconds.
        order = time or f"{max(times.values())[:17]:0>17}{min(len(times), 99):02}"
        back = match["start"] + (" - " if match["file"] else "/")
        return Sender(match["id"], match["name"], "Brightspace", False, order, time, back)

    def owner(self, file: File) -> Owner:
        """Attempts whose order can't be read are one, so that none is taken for the newest."""
        if not (owned := super().owner(file)):
            return None
        sender, work = owned
        if work and not sender.time:
            work = replace(work, parts=(self.matches[file]["when"], *work.parts))
        return sender, work

    def clashes(self) -> list[list[str]]:
        """A group's attempts bear the names of different members, but the same two numbers."""
        seconds = defaultdict[str, set[str]](set)
        for match in self.matches.values():
            seconds[match["id"]].add(match["assignment"])
        return [each for each in super().clashes() if len(seconds[each[0].split("-")[0]]) > 1]

    def is_its_own(self, file: File) -> bool:
        return file.name.lower() == "index.html"


def _time(when: str) -> str:
    """Return a time as text that sorts, or else nothing."""
    for day in DAYS:
        if found := re.fullmatch(day + CLOCK, " ".join(when.split())):
            month, hour = folded(found["month"]), int(found["hour"])
            months = [n for n, start in enumerate(MONTHS, 1) if re.match(start, month)]
            if found["half"]:
                hour = hour % 12 + 12 * (found["half"] in "Pp")
            with suppress(ValueError):
                number = months[0] if len(months) == 1 else int(month)
                date = int(found["year"]), number, int(found["day"])
                return str(datetime(*date, hour, int(found["minute"])))
    return ""
