"""Moodle's grading worksheet.

Its titles are translated, but their order is fixed:
Identifier, [Full name, ...], Status, [Group], [Marker], Grade, Maximum Grade, [workflow], Grade can
be changed, Last modified (submission), [Online text], Last modified (grade), [Feedback comments].
"""

import re
from functools import cached_property

from m269_grader.course.errors import Problem
from m269_grader.intake.receipt import Sender
from m269_grader.lms.pairing import Line, Pairs, paired_students
from m269_grader.lms.sheet import Sheet
from m269_grader.lms.spellings import plain
from m269_grader.lms.systems.moodle import clocks, teams
from m269_grader.lms.worksheet import Worksheet

PARTICIPANT = re.compile(r"[^\d,;\t|]+(\d+)")
NUMBER = re.compile(r"\d[\d.,'’\s]*(?:[eE]\+\d+)?")
TIME = re.compile(r"-?|(?=[^[]{,70}$).*\d\D+\d.*\D\d\d?\s?[:.h時时시]\s?\d\d(?!\d).*")
STATUS = re.compile(r"stat(us|ut|o)|estado|статус|状态|狀態|ステータス|상태")
NO = ("No", "Nein", "Non", "Nee", "Não", "Nej", "Nei", "Nie")
DRAFT = "Only a draft in Moodle, which the student hasn't submitted"
LATE = "Late, says Moodle"
ELSEWHERE = "Has no submission in Moodle, so the mark is for work that you supplied"
PERHAPS_NEWER = "Changed in Moodle some hours after the work that was graded. Download it again"
LOCKED = "Filled, but Moodle will skip the row, as its grade can't be changed"
ORDER = (
    "Upload the worksheet first, and the feedback zip after it: Moodle skips a row whose grade "
    "has changed since the download, and a feedback file counts as a change.",
    "To send a correction, download a new worksheet, and export into that.",
)


def participant_number(identifier: str) -> str:
    """Return the number in an identifier such as "Participant 12", or nothing if it has none."""
    if identifier.isdigit():
        return identifier
    match = PARTICIPANT.fullmatch(identifier)
    return match[1] if match else ""


class GradingWorksheet(Worksheet):
    """Moodle's marks file, in any language. Its first column is always like "Participant 12"."""

    titles, usual, refuses_more = ("Identifier",), "Grade", True

    @classmethod
    def sureness(cls, sheet: Sheet) -> int:
        """Score how surely a table is Moodle's marks file: 2 if its ids look so, or else 0."""
        if sheet.has(*cls.titles):
            return 2
        if sum(map(bool, sheet.titles)) < 5 or not re.fullmatch(r"\D+", sheet.titles[0]):
            return 0
        ids = sheet.column(0)
        participants = [text for text in ids if PARTICIPANT.fullmatch(text)]
        return 2 if len(participants) > len(ids) / 2 else 0

    def key(self, row: int) -> str:
        """Return a row's id, such as "12" for "Participant 12", or nothing if it has none."""
        return participant_number(super().key(row))

    @cached_property
    def _is_in_english(self) -> bool:
        """Whether the worksheet's columns can be found by their titles."""
        return self.sheet.has("Identifier", "Grade")

    @cached_property
    def _time_columns(self) -> list[int]:
        """The columns that have only times, or a dash for none."""
        return [
            column
            for column in range(3, len(self.sheet.titles))
            if any(cells := self.cells(column)) and all(map(TIME.fullmatch, cells))
        ]

    def find_marks(self) -> int:
        """Return the Grade column. If translated, it is before the maximum and near the times."""
        if self.chooser.asked or self.sheet.has("Identifier") or self.sheet.has("Grade"):
            return super().find_marks()
        candidates = [*filter(self._could_be_marks, range(2, len(self.sheet.titles) - 1))]
        for time_column in self._time_columns:
            if near := [column for column in candidates if 1 < time_column - column <= 4]:
                return near[-1]
        if len(candidates) == 1 and not self._time_columns:
            return candidates[0]
        return super().find_marks()

    def _could_be_marks(self, column: int) -> bool:
        """Tell whether a column has only numbers, and the next has one number throughout."""
        marks, maxima = set(self.cells(column)) - {"", "-"}, set(self.cells(column + 1))
        return len(maxima) == 1 and all(map(NUMBER.fullmatch, marks | maxima))

    def maxima(self) -> dict[int, str]:
        """Return the text of each row's Maximum Grade. If translated, that follows the grade."""
        column = self.sheet.find("Maximum Grade")
        if column is None and self.sheet.has("Identifier"):
            advice = "In Moodle, grade this assignment in points."
            raise Problem(f"{self.sheet.path} has no Maximum Grade column. {advice}")
        return dict(zip(self.keys, self.cells(self.marks + 1 if column is None else column)))

    @property
    def _modified_columns(self) -> list[int]:
        """The columns that say when the submission, and then the grade, last changed."""
        return [column for column in self._time_columns if column > self.marks][:2]

    def find_comments(self) -> int | None:
        """Return the column for feedback, or else None, with a note on how to turn it on.

        If its title is translated, it is the one after the times of the last changes.
        """
        if (titled := self.sheet.find("Feedback comments")) is not None:
            return titled
        if self._modified_columns and not self._is_in_english:
            after_times = self._modified_columns[-1] + 1
            if after_times < len(self.sheet.titles) and self.sheet.titles[after_times]:
                return after_times
        advice = "To send them, tick Feedback comments in the assignment's settings."
        self.notes.append(f"The worksheet has no column for comments. {advice}")
        return None

    @cached_property
    def _status_column(self) -> int | None:
        """The Status column. If translated, it is the last full one before the group or grade."""
        for column in range(1, self.marks):
            if STATUS.fullmatch(plain(self.sheet.titles[column])):
                return column
        if self._is_in_english:
            return None
        end = min(teams.find_group_column(self) or self.marks, self.marks)
        for column in reversed(range(1, end)):
            if column not in self._time_columns and all(self.cells(column)):
                return column
        return None

    def find_names(self) -> list[int]:
        """Return the columns of students' names. There are none if marking is anonymous."""
        if self._is_in_english:
            return super().find_names()
        is_blind = STATUS.fullmatch(plain(self.sheet.titles[1])) or self.marks < 3
        return [] if is_blind else [1]

    def pair(self) -> Pairs:
        """Return whose submission each row gets its mark from: the student's, or their group's."""
        return teams.pair(self)

    @cached_property
    def _submitted_at(self) -> dict[int, str]:
        """When each row's submission last changed, as Moodle writes it, if there is that column."""
        column = self.sheet.find("Last modified (submission)")
        if column is None and len(self._modified_columns) > 1:
            column = self._modified_columns[0]
        return {} if column is None else dict(zip(self.keys, self.cells(column)))

    def _status(self, row: int) -> str:
        """Return a row's status, such as "Draft (not submitted) - 2 days late"."""
        return "" if self._status_column is None else self.table.value(row, self._status_column)

    @cached_property
    def _statuses_of_work(self) -> set[str]:
        """The statuses that mean "has handed something in", in this worksheet's language.

        They are learnt from the rows that have a time of submission.
        """
        rows = (row for row, time in self._submitted_at.items() if time not in ("", "-"))
        return {self._status(row).split(" - ")[0] for row in rows}

    def _has_no_submission(self, row: int) -> bool:
        """Tell whether Moodle says that a row's student has handed in nothing.

        In any language, such a row has no time, and another status than those that have one.
        """
        status = self._status(row).split(" - ")[0]
        if clocks.NO_SUBMISSION.match(status):
            return True
        is_unlike = bool(self._statuses_of_work) and status not in self._statuses_of_work
        return is_unlike and self._submitted_at[row] == "-"

    def sign_of_other_work(self, line: Line, sender: Sender) -> str:
        """Say how a row shows that the graded work was since withdrawn or replaced in Moodle.

        Return "" if it doesn't. Otherwise the row isn't filled, as the mark may be for old work.
        """
        if not sender.system:  # it didn't come through Moodle
            return ""
        if self._has_no_submission(line.row):
            return f'Moodle says "{self._status(line.row)}"'
        time = self._submitted_at.get(line.row, "")
        if (lead := clocks.lead(time, sender.as_of)) and lead > clocks.ZONES:
            return f"Moodle's is from {time}, and the download's from {sender.as_of}"
        return ""

    def review(self, pairs: Pairs) -> None:
        """Add warnings for the instructor to read before they upload the marks to Moodle.

        They list drafts, late work, locked grades, and work that Moodle lacks or has a newer
        version of.
        """
        self.notes += ORDER
        paired = paired_students(self.lines, pairs)
        senders = {line: self.senders[student] for line, student in paired.items()}
        for line, sender in senders.items():
            if not sender.system and self._has_no_submission(line.row):
                self.lists[ELSEWHERE].append(line.label)
        self._list_newer_work(senders)
        changeable = self._find_changeable()
        for line in self.lines:
            if line.row in pairs:
                self._list_draft_or_late(line)
                if changeable and self.table.value(line.row, changeable) in NO:
                    self.lists[LOCKED].append(line.label)

    def _list_newer_work(self, senders: dict[Line, Sender]) -> None:
        """Warn of students who seem to have changed their work in Moodle hours after the download.

        A gap of hours could be only a time zone, so it counts if it exceeds the class's usual gap.
        """
        leads = {}
        for line, sender in senders.items():
            lead = clocks.lead(self._submitted_at.get(line.row, ""), sender.as_of)
            if lead is not None and lead <= clocks.ZONES:
                leads[line] = lead
        if (usual := clocks.usual_lead(leads.values())) is None:
            return
        for line, lead in leads.items():
            if lead > usual + clocks.SUMMER:
                self.lists[PERHAPS_NEWER].append(f"{line.label}: {self._submitted_at[line.row]}")

    def _find_changeable(self) -> int | None:
        """Return the column "Grade can be changed". If translated, it is just before the times."""
        if (titled := self.sheet.find("Grade can be changed")) is not None:
            return titled
        return next((column - 1 for column in self._time_columns if column > self.marks + 2), None)

    def _list_draft_or_late(self, line: Line) -> None:
        """List a line whose status has brackets, as a draft's does, or says how late it is."""
        first, *rest = self._status(line.row).split(" - ")
        if re.search("[(（]", first):
            self.lists[DRAFT].append(f"{line.label}: {first}")
        for part in rest:
            if re.fullmatch(r"[^:：]*\d[^:：]*", part):  # other times follow a colon
                self.lists[LATE].append(f"{line.label}: {part}")
