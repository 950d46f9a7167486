"""An LMS's marks file: whose each row is, which column to fill, and out of what."""

from collections import defaultdict
from collections.abc import Sequence
from typing import ClassVar

from m269_grader.course.errors import Problem
from m269_grader.intake.receipt import Sender
from m269_grader.lms.columns import ID, Column, Wanted
from m269_grader.lms.pairing import Line, Pairs, Senders, by_id
from m269_grader.lms.sheet import Sheet

NO_MARK = ("", "-", "Needs Grading")
NAMES = ("Full name", "Student", "First Name", "Last Name")


class Worksheet:
    """What all marks files share. Each system's module has a subclass."""

    titles: ClassVar[tuple[str, ...]]  # by which it is known; the last is the ids'
    usual = ""  # the title of the column to fill, unless each assignment has its own
    refuses_more = False  # whether the system refuses a mark above the maximum

    def __init__(self, sheet: Sheet, wanted: Wanted, senders: Senders) -> None:
        self.sheet, self.table, self.wanted, self.senders = sheet, sheet.table, wanted, senders
        self.notes: list[str] = []  # what the instructor should know before uploading
        self.lists: dict[str, list[str]] = defaultdict(list)  # and about whom
        self.has_groups = False  # whether the instructor gave a file of them
        self.ids = self.find_ids()
        self.keys = {row: key for row in sheet.body if (key := self.key(row))}
        self.marks = self.find_marks()
        self.title = sheet.titles[self.marks]
        maxima = self.maxima()
        self.comments = self.find_comments()
        # A maximum in a title isn't written as the spreadsheet writes its numbers.
        self.decimal = sheet.decimal([each for each in maxima.values() if each not in self.title])
        self.names = self.find_names()
        self.lines: list[Line] = []
        for row, key in self.keys.items():
            name = " ".join(self.table.value(row, at) for at in self.names).strip()
            out_of = sheet.number(maxima[row], key) if maxima else None
            self.lines.append(Line(row, key, name, out_of))

    @classmethod
    def sureness(cls, sheet: Sheet) -> int:
        """Return 0 if the sheet isn't this system's, and more for more titles or a rarer shape."""
        return 1 + len(cls.titles) if sheet.has(*cls.titles) else 0

    def cells(self, at: int) -> list[str]:
        """Return a column's cells in the students' rows."""
        return [self.table.value(row, at) for row in self.keys]

    def find_ids(self) -> int:
        """Return the column of the ids."""
        return self.sheet.find(self.titles[-1]) or 0

    def key(self, row: int) -> str:
        """Return a row's id, or nothing if the row is nobody's."""
        return self.table.value(row, self.ids)

    def find_names(self) -> list[int]:
        """Return the columns of the students' names."""
        return [at for title in NAMES if (at := self.sheet.find(title)) is not None]

    def find_marks(self) -> int:
        """Return the column to fill."""
        titles = self.sheet.titles
        if not self.usual:
            return self.choose([at for at, title in enumerate(titles) if ID.search(title)])
        found = None if self.wanted.asked else self.sheet.find(self.usual)
        return self.choose(range(1, len(titles))) if found is None else found

    def choose(self, places: Sequence[int]) -> int:
        """Return the one of these columns that is the assignment's."""
        if not places:
            advice = "Add the assignment in the LMS, and download it again."
            raise Problem(f"{self.sheet.path} has no column for marks. {advice}")
        titles, blank = self.sheet.titles, set(NO_MARK)
        columns = [Column(at, titles[at], blank.issuperset(self.cells(at))) for at in places]
        return self.wanted.choose(columns, str(self.sheet.path))

    def find_comments(self) -> int | None:
        """Return the column for feedback, if there is one."""
        return None

    def maxima(self) -> dict[int, str]:
        """Return the text of each row's maximum, if the file gives them."""
        raise NotImplementedError

    def pair(self) -> Pairs:
        """Return whose work each row gets."""
        return by_id(self.lines, self.senders)

    def other_work(self, line: Line, sender: Sender) -> str:
        """Say how the row shows that the work has been replaced or withdrawn, if it does."""
        return ""

    def review(self, pairs: Pairs) -> None:
        """Add to `notes` and `lists`, once it is settled whose each row is."""


def who(line: Line) -> str:
    """Name a row in a list."""
    return f"{line.name} ({line.id})".strip()
