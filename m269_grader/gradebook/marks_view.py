"""Reading manual marks: what each answer has, who gave it, and for which work."""

from typing import Any

from m269_grader.course.assignment import Assignment
from m269_grader.gradebook.database import RowsByStudent
from m269_grader.gradebook.graded_work import GradedWork
from m269_grader.gradebook.ledger import Conflict, Event, Key, Ledger, ManualMark, MarkAndComment
from m269_grader.gradebook.questions import questions
from m269_grader.gradebook.rubric import Item, Rubric


class MarksView:
    """The gradebook's rows and the ledger, read together. `ManualMarks` loads and changes them."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment, self.ledger = assignment, Ledger(assignment)
        self.questions = questions(assignment)
        self.graded = GradedWork(assignment, self.questions, self.ledger)
        self.grades: RowsByStudent = {}
        self.comments: RowsByStudent = {}
        self.rubrics: dict[str, Rubric] = {}  # by column

    def answer_keys(self, column: str, student: str) -> tuple[Key, Key]:
        """Return the keys of the mark and of the comment on a student's answer to a question."""
        return Key("mark", column, student), Key("comment", self.questions[column].comment, student)

    def given(self, column: str, student: str) -> ManualMark:
        """Return the manual mark that an answer has been given, here or in Formgrader."""
        key = Key("mark", column, student)
        return ManualMark.of(self.event(key) or {"score": self._gradebook_value(key)})

    def comment(self, column: str, student: str) -> str:
        """Return the comment on an answer. The gradebook has no place for one on some checks."""
        key = Key("comment", column, student)
        return str(self._gradebook_value(key) or self.event(key).get("text", ""))

    def comments_on(self, student: str) -> dict[str, str]:
        """Return all the markers' comments on a student's work, by column."""
        of_questions = [question.comment for question in self.questions.values()]
        columns = dict.fromkeys([*self.comments.get(student, {}), *of_questions])
        return {column: text for column in columns if (text := self.comment(column, student))}

    def mark_and_comment(self, column: str, student: str) -> MarkAndComment:
        """Return the version that counts of the mark and the comment on an answer."""
        comment = self.comment(self.questions[column].comment, student)
        return MarkAndComment(self.given(column, student), comment)

    def score(self, column: str, student: str, mark: ManualMark) -> float | None:
        """Return the number that a manual mark comes to, under the question's present rubric."""
        question = self.questions[column]
        if mark.score is not None or not mark.done:
            return mark.score
        automatic = None
        if question.is_check:
            automatic = self.grades[student][column].auto_score or 0
        return self.rubrics[column].score(mark.items, question.out_of, automatic)

    def ticked(self, column: str, student: str) -> list[Item]:
        """Return the rubric's items that a marker has ticked for a student's answer.

        If the marker typed a score too, that alone counts, so the items come with 0 marks.
        """
        if Key("mark", column, student) not in self.ledger.latest:
            return []  # only our log has ticks
        mark = self.given(column, student)
        items = [item for item in self.rubrics[column].items if item.id in mark.items]
        if mark.score is None:
            return items
        return [Item(item.id, item.text, marks=0) for item in items]

    def values(self, student: str) -> dict[Key, Any]:
        """Return every mark, extra credit and comment that a student has been given by hand."""
        values = {}
        for column in self.grades.get(student, {}):
            for key in (Key("mark", column, student), Key("extra", column, student)):
                if (value := self._gradebook_value(key)) is not None:
                    values[key] = value
        for column, text in self.comments_on(student).items():
            values[Key("comment", column, student)] = text
        return values

    def event(self, key: Key) -> Event:
        """Return the marking log's entry for a mark or a comment, which says who gave it and how.

        It is empty if there is none, or if Formgrader has changed the value since.
        """
        if key not in self.ledger.latest:
            return {}
        is_ours = self._row(key) is None or self._gradebook_value(key) == self._ledger_value(key)
        return self.ledger.latest[key] if is_ours else {}

    def marker(self, key: Key) -> str:
        """Return who gave a mark or a comment. One that we have no event for is Formgrader's."""
        return str(self.event(key).get("by", "Formgrader"))

    def is_copy(self, key: Key) -> bool:
        """Tell whether a mark was only copied from another student's identical answer."""
        return "like" in self.event(key)

    def work_of(self, key: Key) -> str | None:
        """Return the digest of the answer that a mark or a comment was given for, if known.

        Comparing it with the present answer's digest shows whether the mark is outdated.
        """
        event, tie = self.event(key), self.ledger.ties.get(key)
        if tie and (event or tie["value"] == self._gradebook_value(key)):
            return str(tie["work"])
        return event.get("work")

    def is_outdated(self, key: Key) -> bool:
        """Tell whether a mark or a comment was given for work that has since been replaced."""
        work = self.work_of(key)
        if work is None or not self.graded.fingerprints(key.student):
            return False
        return not self.graded.is_current(key, work)

    def outdated(self, student: str) -> list[Key]:
        """Return a student's marks and comments that were given for work since replaced."""
        return [key for key in self.values(student) if self.is_outdated(key)]

    def conflicts(self, student: str, column: str | None = None) -> list[Conflict]:
        """Return markers' open disagreements over a student's current work, or one answer in it.

        Each is a mark and comment that was set aside, until a person chooses which version counts.
        """
        return [
            conflict
            for conflict in self.ledger.conflicts[student].values()
            if column in (None, conflict.column)
            and conflict.id not in self.ledger.settled
            and self.graded.is_current(Key("mark", conflict.column, student), conflict.work)
        ]

    def is_flagged(self, student: str) -> bool:
        """Tell whether any of the student's notebooks is flagged for another look."""
        return any(grade.flagged for grade in self.grades.get(student, {}).values())

    def _row(self, key: Key) -> Any:
        """Return the gradebook's row for a value, or None if it has no place for one."""
        kind, column, student = key
        if kind == "comment":
            return self.comments.get(student, {}).get(column)
        return self.grades.get(student, {}).get(column) if column in self.questions else None

    def _gradebook_value(self, key: Key) -> Any:
        """Return the number or the text that the gradebook has for a value, or else None."""
        kind, _, _ = key
        if (row := self._row(key)) is None:
            return None
        if kind == "extra":
            return row.extra_credit or None
        if kind == "comment":
            return row.manual_comment or None
        return row.manual_score

    def _ledger_value(self, key: Key) -> Any:
        """Return the score or the comment that the gradebook should have, by our marking log."""
        kind, column, student = key
        event = self.ledger.latest[key]
        if kind == "comment":
            return event["text"] or None
        return self.score(column, student, ManualMark.of(event))
