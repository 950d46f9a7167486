"""Canvas's download and gradebook export."""

import re
from statistics import median

from m269_grader.course.errors import Problem
from m269_grader.intake.archive import File
from m269_grader.intake.receipt import Sender
from m269_grader.lms.columns import plain
from m269_grader.lms.pages import FORMS, ending
from m269_grader.lms.pairing import Doubt, Line, Pairs, folded, is_legible, words
from m269_grader.lms.sheet import Sheet
from m269_grader.lms.systems import System
from m269_grader.lms.worksheet import Worksheet, who

GROUPS = "Work that seems to be a group's. To give every member its mark, add --groups FILE"
NUMBERED = re.compile(  # a group's name keeps a number at its end
    r"(?s)(?P<start>(?P<name>(?:(?!_\d+_).)*_\d+)(?P<late>)_(?P<id>[1-9]\d*)_(?P<attachment>[1-9]\d*)_)"
    r"(?P<file>.+)"
)
TEAM = re.compile(r"(team|group|grp|gruppe|lab|project|pair|table)\w*_\d+$")


class Gradebook(Worksheet):
    """A row of its own, above the students, gives each column's maximum."""

    titles = ("Student", "ID")

    @classmethod
    def sureness(cls, sheet: Sheet) -> int:
        if sheet.has("LastName", "FirstName", "ID"):
            return 3
        has_shape = sheet.has("ID") and any(re.search(r"\(\d+\)$", each) for each in sheet.titles)
        return super().sureness(sheet) or int(has_shape)

    def find_names(self) -> list[int]:
        return super().find_names() or [*range(self.ids)]

    def maxima(self) -> dict[int, str]:
        if {"complete", "incomplete"} & set(self.cells(self.marks)):
            cause = f'"{self.title}" in {self.sheet.path} is graded as complete or incomplete'
            raise Problem(f"{cause}, and m269 fills in points. In Canvas, display it as Points.")
        rows = [row for row in self.sheet.body if row not in self.keys]
        titled = [
            r for r in rows if "pointspossible" in {plain(f.value) for f in self.table.rows[r]}
        ]
        above = [row for row in rows if row < min(self.keys, default=0)]
        numeric = [row for row in above if self.table.value(row, self.marks)[:1].isdigit()]
        for row in titled or numeric:
            return dict.fromkeys(self.keys, self.table.value(row, self.marks))
        raise Problem(f"{self.sheet.path} has no Points Possible row. Export the gradebook again.")

    def pair(self) -> Pairs:
        """`team_12_106_9006_x` is user 106's for a group, or user 12's with the file `9006_x`."""
        pairs = super().pair()
        for line in self.lines:
            sender = self.senders.get(str(pairs.get(line.row)))
            if sender and re.match(r"[1-9]\d*_", sender.file) and _is_anothers(sender, line):
                pairs[line.row] = Doubt(f"{sender.return_as}{sender.file} may have another's id")
        if not pairs and all(each.id.startswith("anon_") for each in self.senders.values()):
            advice = "Download it again once Canvas shows the students' names."
            raise Problem(f"the work is anonymous, so it matches no row. {advice}")
        return pairs

    def review(self, pairs: Pairs) -> None:
        """A group's work comes under its name, and the id of just one member."""
        for line in () if self.has_groups else self.lines:
            if (sender := self.senders.get(str(pairs.get(line.row)))) and _is_anothers(
                sender, line
            ):
                self.lists[GROUPS].append(f"{sender.name}, with the id of {who(line)}")


def _is_anothers(sender: Sender, line: Line) -> bool:
    """Tell whether the name in the zip has no word of the row's."""
    letters = {word for word in words(line.name) if word.isascii() and is_legible(line.name)}
    return bool(letters and sender.name) and not any(w in folded(sender.name) for w in letters)


class Canvas(System):
    """A name holds the ids of the student and of the file, which grow with time."""

    pattern = re.compile(
        r"(?s)(?P<start>(?P<name>.*?)(?P<late>_?LATE|_late)?(?:_|^(?=anon_))"
        r"(?P<id>[1-9]\d*|anon_\w{5})_(?:(?P<attachment>[1-9]\d*)_|(?=(?:text|link)\.html$)))"
        r"(?P<file>.+)"
    )
    worksheet, vagueness, has_folders = Gradebook, 2, False

    def __init__(self, found: list[File]) -> None:
        super().__init__(found)
        renumbered = {f: m for f in self.matches if (m := NUMBERED.fullmatch(f.parts[0]))}
        certain = [m["attachment"] for f, m in self.matches.items() if f not in renumbered]
        usual = median([int(each) for each in certain if each] or [0])
        for file, other in renumbered.items():  # one assignment's files have ids of a like size
            near = [
                usual / 2 < int(m["attachment"] or 0) < usual * 2
                for m in (self.matches[file], other)
            ]
            if near == [False, True] or (not usual and TEAM.search(other["name"])):
                self.matches[file] = other
        best_last = sorted(self.matches.values(), key=_suitability)
        self.returned = {
            match["id"]: match for match in best_last
        }  # the file that feedback answers

    @classmethod
    def made(cls, found: list[File]) -> bool:
        """Plain names such as `a_2026_1_x.ipynb` look the same, but share their number."""
        if not super().made(found):
            return False
        system = cls(found)
        names = {match["name"] for match in system.matches.values()}
        return 2 * sum(map(len, system.clashes())) <= len(names)

    def sender(self, match: re.Match[str], file: File) -> Sender:
        order, late = match["attachment"] or "", bool(match["late"])
        best = self.returned[match["id"]]
        back = {"return_as": best["start"], "file": best["file"]} if _is_returnable(best) else {}
        return Sender(match["id"], match["name"], "Canvas", late, order, **back)


def _is_returnable(match: re.Match[str]) -> bool:
    """Canvas takes the first two numbers in a name for the ids."""
    return bool(match["attachment"]) and not re.search(r"(^|_)\d+$", match["name"])


def _suitability(match: re.Match[str]) -> tuple[bool, int, int]:
    kind = ending(match["file"])
    rank = -[*FORMS].index(kind) if kind in FORMS else -len(FORMS)
    return bool(match["attachment"]), rank, int(match["attachment"] or 0)
