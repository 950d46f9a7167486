"""Brightspace's download."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from m269_grader.intake.archive import File
from m269_grader.intake.receipt import Sender
from m269_grader.lms.spellings import folded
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
    """Reads whose each file is in a Brightspace download.

    Each attempt has a folder, named with a time as the teacher's own settings write it.
    """

    pattern = re.compile(
        r"(?s)(?P<start>(?P<id>\d+)-(?P<assignment>\d+) - (?P<name>.+?) ?- "
        r"(?P<when>(?:(?! - ).)*\b20\d\d\b(?:(?! - ).)*\d\d(?:(?! - ).)*))(?: - (?P<file>.+))?"
    )
    worksheet, has_times = Grades, True

    def __init__(self, found: list[File]) -> None:
        super().__init__(found)
        # Each student's times, as they are written and as they are read.
        self.times = defaultdict[str, dict[str, str]](dict)
        for match in self.matches.values():
            self.times[match["id"]][match["when"]] = _sortable_time(match["when"])

    def sender(self, match: re.Match[str], file: File) -> Sender:
        """Return who handed a file in and when, from its name in Brightspace's download.

        If any of a student's times can't be read, none of their files is given a time.
        """
        times = self.times[match["id"]]
        time = times[match["when"]] if all(times.values()) else ""
        # Downloads only grow, so one with more attempts is newer. The count stands for the seconds.
        order = time or f"{max(times.values())[:17]:0>17}{min(len(times), 99):02}"
        back = match["start"] + (" - " if match["file"] else "/")
        return Sender(
            match["id"], match["name"], "Brightspace", order=order, time=time, return_as=back
        )

    def owner(self, file: File) -> Owner:
        """Return who handed a file in, and the file under the name that they gave it.

        Attempts whose times can't be read are treated as one, with a folder for each.
        """
        if not (owned := super().owner(file)):
            return None
        sender, work = owned
        if work and not sender.time:
            work = replace(work, parts=(self.matches[file]["when"], *work.parts))
        return sender, work

    def shared_ids(self) -> list[list[str]]:
        """Return the sets of folder names that give one id to different people.

        A group's members rightly share an id, and are known by sharing the second number too.
        """
        second_numbers = defaultdict[str, set[str]](set)
        for match in self.matches.values():
            second_numbers[match["id"]].add(match["assignment"])
        shared = super().shared_ids()
        return [names for names in shared if len(second_numbers[names[0].split("-")[0]]) > 1]

    def is_its_own(self, file: File) -> bool:
        """Tell whether this is the index that Brightspace adds to a download, and no one's work."""
        return file.name.lower() == "index.html"


def _sortable_time(when: str) -> str:
    """Return the time in a folder's name as text that sorts, or nothing if it can't be read.

    >>> _sortable_time("9. Okt. 2025 2105")
    '2025-10-09 21:05:00'
    """
    for day in DAYS:
        if found := re.fullmatch(day + CLOCK, " ".join(when.split())):
            month, hour = folded(found["month"]), int(found["hour"])
            months = [place for place, start in enumerate(MONTHS, 1) if re.match(start, month)]
            if found["half"]:
                hour %= 12
                if found["half"] in "Pp":
                    hour += 12
            with suppress(ValueError):
                number = months[0] if len(months) == 1 else int(month)
                date = int(found["year"]), number, int(found["day"])
                return str(datetime(*date, hour, int(found["minute"])))
    return ""
