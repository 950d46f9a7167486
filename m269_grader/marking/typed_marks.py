"""Turning the marks that were typed into a copy of marks.csv or marks.xlsx into offers."""

import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from m269_grader.course import files
from m269_grader.gradebook.ledger import Key, ManualMark, MarkAndComment
from m269_grader.gradebook.manual_marks import ManualMarks
from m269_grader.gradebook.responses import is_same
from m269_grader.intake.originals import CHOSEN, COPY, NEWEST
from m269_grader.lms.rows import read_sheets
from m269_grader.marking import typed_table
from m269_grader.marking.offer import OTHER_WORK, UNKNOWN_WORK, MarkerFile, Offer
from m269_grader.marking.student_rows import StudentFinder
from m269_grader.marking.typed_table import Cells, typed_number
from m269_grader.report.pages import number
from m269_grader.report.results import CONFLICTING, OUTDATED, VERSION, Result
from m269_grader.report.workbook import AS_WRITTEN

OTHER = "Not read, because only hand-marked questions are. These differ from the course"
STRAY = "Not read, because the course has no graded work of theirs"
UNREAD = "Not read, because only marks are. Write comments on the marking page"
# How those of our own notes end that a student may have had when the file was written.
OUR_ENDINGS = (
    "awaits its marker",
    "for another look",
    OUTDATED,
    CONFLICTING,
    VERSION.partition("}")[2],
)


def read_typed_marks(path: Path, manual: ManualMarks, results: list[Result]) -> MarkerFile:
    """Return the marks in a spreadsheet that differ from the course's, as offers."""
    sheets, finder = read_sheets(path), StudentFinder(results)
    hidden_rows = sheets.pop(AS_WRITTEN, [])
    titles, out_of = [*manual.questions, "total", "notes"], sum(manual.assignment.points.values())
    rows = typed_table.rows_of_marks(path, sheets.values(), manual.questions)
    typed_table.refuse_split_marks(path, rows, manual.questions, out_of)
    typed, strays = typed_table.read_table(path, rows, titles, finder)
    as_written = {}
    if hidden_rows:
        as_written = typed_table.read_table(path, hidden_rows, [*titles, "work"], finder).students

    source = files.digest(bytes(path.resolve()))
    is_same_file = _has_earlier_marks(typed, manual, source)
    file = MarkerFile(by=path.stem, source=source, is_same_file=is_same_file)
    if strays:
        file.lists[STRAY] += strays
    for title in typed_table.other_columns(rows, [*titles, "student", "name", "status", "max"]):
        file.lists[UNREAD].append(f'the column "{title}" of {path.name}')
    for result in results:
        if (cells := typed.get(result.student)) is not None:
            row = _TypedRow(path, manual, result, cells, as_written.get(result.student))
            row.add_to(file)
    return file


def _has_earlier_marks(typed: dict[str, Cells], manual: ManualMarks, source: str) -> bool:
    """Tell whether a spreadsheet is the same one that was merged from this path before.

    It is if it still fills every cell that was taken then, and so it may correct those marks.
    Another tutor's file, saved over the first, lacks the marks that it gave.
    """
    given = [key for key, event in manual.ledger.latest.items() if event.get("source") == source]
    return all(typed.get(key.student, {}).get(key.column) for key in given)


@dataclass
class _TypedRow:
    """One student's row in a spreadsheet, beside their result in the course."""

    path: Path
    manual: ManualMarks
    result: Result
    cells: Cells
    as_written: Cells | None  # the row before anything was typed, which only a workbook has

    @property
    def notes(self) -> str | None:
        """The row's notes, or None if the file has no such column."""
        return self.cells.get("notes")

    def add_to(self, file: MarkerFile) -> None:
        """Add the marks that were typed into this row to `file`, to be merged into the course.

        Whatever else was typed, such as notes or impossible marks, is listed there for the
        instructor.
        """
        student = self.result.student
        if added := self._added_notes():
            file.lists[UNREAD].append(f"{student}, notes: {'; '.join(added)}")
        for title, text in self.cells.items():
            if title == "notes" or not self._was_typed(title, file):
                continue
            score = typed_number(text)
            if title == "total" and number(score) == number(self._sum_of_marks()):
                continue
            if title == "total" or self.manual.questions[title].is_check:
                in_course = number(self._in_course(title)) or "blank"
                file.lists[OTHER].append(f"{student}, {title}: {text}, not {in_course}")
            elif score is None or score > self.manual.questions[title].out_of:
                file.faults.append(self._fault(title))
            elif self.result.problem:
                file.lists[STRAY].append(student)
            else:
                file.offers.append(self._offer(title, score))

    def _added_notes(self) -> list[str]:
        """Return the parts of the row's notes that we didn't write."""
        present = "; ".join(self.result.notes).split("; ")
        ours = (*filter(None, present), *OUR_ENDINGS)
        return [note for note in (self.notes or "").split("; ") if note and not note.endswith(ours)]

    def _in_course(self, title: str) -> float | None:
        """Return the marks that the course has now for a column, or for the total."""
        if title == "total":
            return self.result.total
        return {mark.grade_id: mark.score for mark in self.result.marks}.get(title)

    def _was_typed(self, title: str, file: MarkerFile) -> bool:
        """Tell whether a cell holds something that a person typed and the course doesn't have."""
        key, score = Key("mark", title, self.result.student), typed_number(self.cells[title])
        if score is None:
            return bool(self.cells[title])
        is_untouched = self.as_written and score == typed_number(self.as_written.get(title, ""))
        if is_untouched and not file.gave(self.manual.event(key)):  # else it takes a mark back
            return False
        if number(score) != number(self._in_course(title)):
            return True
        # An equal mark that was typed makes a twin's copy the student's own. A CSV file's notes
        # show whether the cell was blank when it was written.
        may_be_typed = (
            self.as_written is not None or self.notes is None or f"{title} awaits" in self.notes
        )
        return may_be_typed and self.manual.is_copy(key)

    def _sum_of_marks(self) -> float:
        """Return the total that the row's marks come to, with the course's in any blank cells."""
        total = 0.0
        for mark in self.result.marks:
            typed = typed_number(self.cells.get(mark.grade_id, ""))
            total += (mark.score or 0) if typed is None else typed
        return total - self.result.penalty

    def _fault(self, column: str) -> str:
        """Say why a cell holds no possible mark."""
        text, result = self.cells[column], self.result
        why = "isn't a number of marks"
        if typed_number(text) is not None:
            why = f"is over the maximum of {number(self.manual.questions[column].out_of)}"
        who = result.label if result.sender.name else result.student
        return f'In {self.path}, "{text}" for {who} in {column} {why}.'

    def _offer(self, column: str, score: float) -> Offer:
        """Return a typed score as a proposed change to an answer, which keeps its comment.

        Its `base` is the mark that the typist started from, by which a clash is noticed.
        """
        stored = self.manual.mark_and_comment(column, self.result.student)
        base = ManualMark()
        if self.as_written is not None:
            written = typed_number(self.as_written.get(column, ""))
            if number(written) == number(self._in_course(column)):
                base = stored.mark
        return Offer(
            column,
            self.result.student,
            value=MarkAndComment(ManualMark.of({"score": score}), stored.comment),
            base=MarkAndComment(base, stored.comment),
            works={"mark": self._work_seen(column, score)},
        )

    def _work_seen(self, column: str, score: float) -> str:
        """Work out which version of a student's answer a mark in a spreadsheet was typed for.

        Return that version's digest, or `OTHER_WORK` or `UNKNOWN_WORK`, so that a mark for replaced
        work isn't taken. The evidence is the hidden sheet, the row's notes or the file's age.
        """
        if self.as_written and self.as_written.get("work"):
            is_current = self.as_written["work"] == self.result.work
            return self.result.fingerprints[column] if is_current else OTHER_WORK
        if self.notes is None:
            return self._work_by_file_time(column)
        # A 0 in a row that awaited no marker was the automatic 0 for a blank answer. If the course
        # now has no mark there, the student has since written one.
        was_blank_answer = score == 0 and "awaits" not in self.notes and not self.as_written
        if was_blank_answer and self._in_course(column) is None:
            return OTHER_WORK
        return self._work_by_notes(column, self.notes)

    def _work_by_notes(self, column: str, notes: str) -> str:
        """Return the digest of the answer that a typed mark was for, going by the row's notes.

        We wrote in them how often the work had changed by then, which picks out its version. Return
        `OTHER_WORK` if they fit no version that we know.
        """
        versions = self.manual.ledger.versions[self.result.student]
        match = re.search(re.escape(VERSION).replace(r"\{\}", r"(\d+)"), notes)
        times_changed = int(match[1]) if match else 0
        lacks_an_attempt = any(
            note in self.result.notes and note not in notes for note in (NEWEST, COPY, CHOSEN)
        )
        if times_changed >= len(versions) or (lacks_an_attempt and len(versions) == 1):
            return OTHER_WORK
        return str(versions[times_changed]["works"].get(column, OTHER_WORK))

    def _work_by_file_time(self, column: str) -> str:
        """Guess which version of an answer a typed mark was for, when the row has no notes to say.

        If the answer never changed, return its digest. If it changed after the spreadsheet was
        saved, return `OTHER_WORK`. In doubt, return `UNKNOWN_WORK`.
        """
        current = self.result.fingerprints[column]
        versions = self.manual.ledger.versions[self.result.student]
        different = [
            position
            for position, version in enumerate(versions)
            if not is_same(version["works"].get(column, ""), current)
        ]
        if different:
            last_change = versions[min(different[-1] + 1, len(versions) - 1)]
            changed_at = datetime.fromisoformat(last_change["time"]).timestamp()
            return OTHER_WORK if changed_at > self.path.stat().st_mtime else UNKNOWN_WORK
        return UNKNOWN_WORK if self.result.is_another_attempt and len(versions) == 1 else current
