"""Moodle's grading worksheet.

Its titles are translated, but their order is fixed:
Identifier, [Full name, ...], Status, [Group], [Marker], Grade, Maximum Grade, [workflow], Grade can
be changed, Last modified (submission), [Online text], Last modified (grade), [Feedback comments].
"""

import re
from functools import cached_property

from m269_grader.course.errors import Problem
from m269_grader.intake.receipt import Sender
from m269_grader.lms.columns import plain
from m269_grader.lms.pairing import Line, Pairs
from m269_grader.lms.sheet import Sheet
from m269_grader.lms.systems.moodle import submitted, teams
from m269_grader.lms.worksheet import Worksheet, who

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


class GradingWorksheet(Worksheet):
    """Its first column is always like "Participant 12"."""

    titles, usual, refuses_more = ("Identifier",), "Grade", True

    @classmethod
    def sureness(cls, sheet: Sheet) -> int:
        if sheet.has(*cls.titles):
            return 2
        if sum(map(bool, sheet.titles)) < 5 or not re.fullmatch(r"\D+", sheet.titles[0]):
            return 0
        ids = sheet.column(0)
        return 2 * (2 * sum(bool(PARTICIPANT.fullmatch(each)) for each in ids) > len(ids))

    @staticmethod
    def student(text: str) -> str:
        """Return the number in an identifier."""
        match = PARTICIPANT.fullmatch(text)
        return text if text.isdigit() else match[1] if match else ""

    def key(self, row: int) -> str:
        return self.student(super().key(row))

    @cached_property
    def times(self) -> list[int]:
        """The columns that have only times, or a dash for none."""
        columns = {at: self.cells(at) for at in range(3, len(self.sheet.titles))}
        return [
            at for at, cells in columns.items() if any(cells) and all(map(TIME.fullmatch, cells))
        ]

    def find_marks(self) -> int:
        """Untitled, it is before the maximum: one number throughout, shortly before the times."""
        if self.wanted.asked or self.sheet.has("Identifier") or self.sheet.has("Grade"):
            return super().find_marks()
        found = [at for at in range(2, len(self.sheet.titles) - 1) if self._could_be_marks(at)]
        for time in self.times:
            if near := [at for at in found if 1 < time - at <= 4]:
                return near[-1]
        return found[0] if len(found) == 1 and not self.times else super().find_marks()

    def _could_be_marks(self, at: int) -> bool:
        marks, maxima = set(self.cells(at)) - {"", "-"}, set(self.cells(at + 1))
        return len(maxima) == 1 and all(map(NUMBER.fullmatch, marks | maxima))

    def maxima(self) -> dict[int, str]:
        at = self.sheet.find("Maximum Grade")
        if at is None and self.sheet.has("Identifier"):
            advice = "In Moodle, grade this assignment in points."
            raise Problem(f"{self.sheet.path} has no Maximum Grade column. {advice}")
        return dict(zip(self.keys, self.cells(self.marks + 1 if at is None else at)))

    @property
    def _modified(self) -> list[int]:
        """The columns that say when the submission, and then the grade, last changed."""
        return [each for each in self.times if each > self.marks][:2]

    def find_comments(self) -> int | None:
        at, titles = self.sheet.find("Feedback comments"), self.sheet.titles
        if at is None and self._modified and not self.sheet.has("Identifier", "Grade"):
            after = self._modified[-1] + 1
            at = after if after < len(titles) and titles[after] else None
        if at is None:
            advice = "To send them, tick Feedback comments in the assignment's settings."
            self.notes.append(f"The worksheet has no column for comments. {advice}")
        return at

    @cached_property
    def status(self) -> int | None:
        """Untitled, it is the last before the grade that always has text, but for the groups."""
        before = {at: self.sheet.titles[at] for at in range(1, self.marks)}
        titled = [at for at, title in before.items() if STATUS.fullmatch(plain(title))]
        if titled or self.sheet.has("Identifier", "Grade"):
            return next(iter(titled), None)
        last = teams.column(self) or self.marks
        found = (at for at in before if at < last and at not in self.times and all(self.cells(at)))
        return max(found, default=None)

    def find_names(self) -> list[int]:
        if self.sheet.has("Identifier", "Grade"):
            return super().find_names()
        is_blind = STATUS.fullmatch(plain(self.sheet.titles[1])) or self.marks < 3
        return [] if is_blind else [1]

    def pair(self) -> Pairs:
        return teams.pair(self)

    @cached_property
    def submitted_at(self) -> dict[int, str]:
        """When each row's submission last changed, as Moodle writes it, if there is that column."""
        at = self.sheet.find("Last modified (submission)")
        if at is None and len(self._modified) > 1:
            at = self._modified[0]
        return {} if at is None else dict(zip(self.keys, self.cells(at)))

    def _status(self, row: int) -> str:
        return "" if self.status is None else self.table.value(row, self.status)

    @cached_property
    def _statuses_of_work(self) -> set[str]:
        rows = (row for row, time in self.submitted_at.items() if time not in ("", "-"))
        return {self._status(row).split(" - ")[0] for row in rows}

    def _has_nothing(self, row: int) -> bool:
        """In any language, such a row has no time, and another status than those that have one."""
        status = self._status(row).split(" - ")[0]
        is_unlike = bool(self._statuses_of_work) and status not in self._statuses_of_work
        return bool(submitted.NO_SUBMISSION.match(status)) or (
            is_unlike and self.submitted_at[row] == "-"
        )

    def other_work(self, line: Line, sender: Sender) -> str:
        if not sender.system:  # it didn't come through Moodle
            return ""
        if self._has_nothing(line.row):
            return f'Moodle says "{self._status(line.row)}"'
        time = self.submitted_at.get(line.row, "")
        if (lead := submitted.lead(time, sender.as_of)) and lead > submitted.ZONES:
            return f"Moodle's is from {time}, and the download's from {sender.as_of}"
        return ""

    def _review_times(self, pairs: Pairs) -> None:
        """List work that is newer by less than time zones can be, but by more than the others'."""
        senders = {ln: self.senders.get(str(pairs.get(ln.row))) for ln in self.lines}
        leads = {}
        for line, sender in ((k, v) for k, v in senders.items() if v):
            lead = submitted.lead(self.submitted_at.get(line.row, ""), sender.as_of)
            if lead is not None and lead <= submitted.ZONES:
                leads[line] = lead
            if not sender.system and self._has_nothing(line.row):
                self.lists[ELSEWHERE].append(who(line))
        if (usual := submitted.usual_lead(leads.values())) is not None:
            newer = [line for line, lead in leads.items() if lead > usual + submitted.SUMMER]
            self.lists[PERHAPS_NEWER] += [f"{who(ln)}: {self.submitted_at[ln.row]}" for ln in newer]

    def review(self, pairs: Pairs) -> None:
        """A status is like "Draft (not submitted) - 2 days late". Other times follow a colon."""
        self.notes += ORDER
        self._review_times(pairs)
        changeable = self.sheet.find("Grade can be changed")
        if changeable is None:
            changeable = next((at - 1 for at in self.times if at > self.marks + 2), None)
        for line in (each for each in self.lines if each.row in pairs):
            first, *rest = self._status(line.row).split(" - ")
            if re.search("[(（]", first):
                self.lists[DRAFT].append(f"{who(line)}: {first}")
            for part in (each for each in rest if re.fullmatch(r"[^:：]*\d[^:：]*", each)):
                self.lists[LATE].append(f"{who(line)}: {part}")
            if changeable and self.table.value(line.row, changeable) in NO:
                self.lists[LOCKED].append(who(line))
