"""An LMS's marks file: whose each row is, which column to fill, and out of what."""

from collections import defaultdict
from collections.abc import Sequence
from typing import ClassVar

from m269_grader.course.errors import Problem
from m269_grader.intake.receipt import Sender
from m269_grader.lms.columns import ID, Column, ColumnChooser
from m269_grader.lms.pairing import Line, Pairs, Senders, pair_by_id
from m269_grader.lms.sheet import Sheet

NO_MARK = ("", "-", "Needs Grading")
NAMES = ("Full name", "Student", "First Name", "Last Name")


class Worksheet:
    r"""What all marks files share. Each system's module has a subclass.

    `ids`, `names`, `marks` and `comments` are the positions of columns, and `keys` has the id in
    each student's row.

    >>> from pathlib import Path
    >>> from m269_grader.lms.systems.canvas import GradebookExport
    >>> from m269_grader.lms.table import CsvTable
    >>> table = CsvTable("Student,ID,PS1 (5)\nPoints Possible,,20\nSimulated,7,", ",")
    >>> sheet, chooser = Sheet(Path("marks.csv"), table, 0), ColumnChooser("ps1", [], None)
    >>> worksheet = GradebookExport(sheet, chooser, {"7": Sender("7")})
    >>> worksheet.lines, worksheet.pair()
    ([Line(row=2, id='7', name='Simulated', out_of=20.0)], {2: '7'})
    """

    titles: ClassVar[tuple[str, ...]]  # by which it is known; the last is the ids'
    usual = ""  # the title of the column to fill, unless each assignment has its own
    refuses_more = False  # whether the system refuses a mark above the maximum

    def __init__(self, sheet: Sheet, chooser: ColumnChooser, senders: Senders) -> None:
        self.sheet, self.table, self.chooser, self.senders = sheet, sheet.table, chooser, senders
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
        self.decimal = sheet.decimal_mark(
            [text for text in maxima.values() if text not in self.title]
        )
        self.names = self.find_names()
        self.lines: list[Line] = []
        for row, key in self.keys.items():
            name = " ".join(self.table.value(row, column) for column in self.names).strip()
            out_of = sheet.read_maximum(maxima[row], key) if maxima else None
            self.lines.append(Line(row, key, name, out_of))

    @classmethod
    def sureness(cls, sheet: Sheet) -> int:
        """Score how surely a table is this LMS's marks file, so that the best fit can be chosen.

        It is 0 if it isn't, and more for more of the expected titles or for a rarer shape.
        """
        return 1 + len(cls.titles) if sheet.has(*cls.titles) else 0

    def cells(self, column: int) -> list[str]:
        """Return a column's cells in the students' rows."""
        return [self.table.value(row, column) for row in self.keys]

    def find_ids(self) -> int:
        """Return the column of the ids."""
        return self.sheet.find(self.titles[-1]) or 0

    def key(self, row: int) -> str:
        """Return a row's id, or nothing if the row is nobody's."""
        return self.table.value(row, self.ids)

    def find_names(self) -> list[int]:
        """Return the columns of the students' names."""
        return [column for title in NAMES if (column := self.sheet.find(title)) is not None]

    def find_marks(self) -> int:
        """Return the column to fill."""
        titles = self.sheet.titles
        if not self.usual:
            return self.choose([column for column, title in enumerate(titles) if ID.search(title)])
        found = None if self.chooser.asked else self.sheet.find(self.usual)
        return self.choose(range(1, len(titles))) if found is None else found

    def choose(self, positions: Sequence[int]) -> int:
        """Return the one of these columns that is the assignment's."""
        if not positions:
            advice = "Add the assignment in the LMS, and download it again."
            raise Problem(f"{self.sheet.path} has no column for marks. {advice}")
        titles, blank = self.sheet.titles, set(NO_MARK)
        columns = [
            Column(position, titles[position], is_empty=blank.issuperset(self.cells(position)))
            for position in positions
        ]
        return self.chooser.choose(columns, str(self.sheet.path))

    def find_comments(self) -> int | None:
        """Return the column for feedback, if there is one."""
        return None

    def maxima(self) -> dict[int, str]:
        """Return the text of each row's maximum, if the file gives them."""
        raise NotImplementedError

    def pair(self) -> Pairs:
        """Return which student's submission each row of the marks file gets its mark from."""
        return pair_by_id(self.lines, self.senders)

    def sign_of_other_work(self, line: Line, sender: Sender) -> str:
        """Say how the row shows that the work has been replaced or withdrawn, if it does."""
        return ""

    def review(self, pairs: Pairs) -> None:
        """Add this LMS's own warnings for the instructor to `notes` and `lists`, if it has any.

        It is called once `pairs` says whose work each row gets.
        """
