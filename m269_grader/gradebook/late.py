"""Late penalties. They depend on the marks, so they are worked out whenever those are read."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cached_property
from typing import Any

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import select

from m269_grader.course import times
from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Problem
from m269_grader.course.folder import TIMESTAMP
from m269_grader.gradebook import state
from m269_grader.gradebook.database import Book, RowsByStudent, Updates
from m269_grader.intake import receipt
from m269_grader.intake.submitted import submission

WESTMOST = timedelta(hours=12)  # no clock is further behind UTC


@dataclass
class Deadline:
    """An assignment's due date and extensions, and what its late plugin takes off."""

    assignment: Assignment
    due: datetime | None  # in UTC
    extensions: dict[str, timedelta]
    late: dict[str, float | None] = field(default_factory=dict)  # what `seconds` gave, by student

    @classmethod
    def of(cls, book: Book) -> "Deadline":
        """Read an assignment's due date and extensions from the gradebook."""
        row, submitted = book.assignment_row, api.SubmittedAssignment
        query = select(submitted.student_id, submitted.extension).where(
            submitted.assignment_id == row.id, submitted.extension.is_not(None)
        )
        return cls(book.assignment, row.duedate, dict(book.db.execute(query).all()))

    def seconds(self, student: str, time: datetime | None) -> float | None:
        """Return how late work handed in then is, or None if that depends on an unknown zone."""
        if not (self.due and time):
            return 0
        due = self.due + self.extensions.get(student, timedelta())
        if time.tzinfo:
            return max(0, (times.in_utc(time) - due).total_seconds())
        return None if time > due - WESTMOST else 0

    def penalty(self, student: str, score: float, seconds: float | None) -> float | None:
        """Return what a notebook with this score loses, as nbgrader would have it."""
        if not seconds:
            return None
        try:
            given = self._plugin.late_submission_penalty(student, score, seconds)
            return None if given is None else max(0.0, min(float(given), score))
        except Exception as error:  # the instructor's own Python
            cause = f"the course's late plugin failed for {student}: {error!r}"
            raise Problem(f"{cause}.\nFix it, and run the same command again.") from None

    @cached_property
    def _plugin(self) -> Any:
        """The course's late plugin, made as nbgrader would make it."""
        course, log = self.assignment.course, logging.Logger("late", logging.ERROR)
        with course.importable():
            step = AssignLatePenalties(config=course.config, log=log)
            step.init_plugin()
        return step.plugin_inst

    def store_penalties(self, book: Book, grades: RowsByStudent) -> bool:
        """Store these students' times and penalties, and tell whether any changed."""
        updates: Updates = defaultdict(list)
        zone = times.zone_of(self.assignment.course)
        for student, by_column in grades.items():
            if not (rows := [*by_column.values()]):
                continue
            stored_time = rows[0].timestamp
            if not (time := self._time_handed_in(student, stored_time, zone)):
                continue  # so any penalty is the instructor's own
            utc_time = times.in_utc(time) if time.tzinfo else None
            if utc_time != stored_time:
                if self._has_ungraded_work(student, stored_time):
                    continue  # nbgrader takes an equal time to mean that this work has been graded
                change = {"id": rows[0].assignment_id, "timestamp": utc_time}
                updates[api.SubmittedAssignment].append(change)
            self.late[student] = self.seconds(student, time)
            for change in self._changed_penalties(student, rows):
                updates[api.SubmittedNotebook].append(change)
        book.update(updates)
        book.db.commit()
        return bool(updates)

    def _time_handed_in(
        self, student: str, stored_time: datetime | None, zone: tzinfo | None
    ) -> datetime | None:
        """Return when a student's work was handed in, by its files or else by the gradebook."""
        known = receipt.load(self.assignment.folder("originals", student))
        time = times.stamp(self.assignment, student, known.sender.time if known else "", zone)
        if not time and stored_time:  # given through nbgrader's API
            return stored_time.replace(tzinfo=timezone.utc)
        return time

    def _changed_penalties(self, student: str, grades: list[Any]) -> Iterator[dict[str, Any]]:
        """Yield an update for each of a student's notebooks whose stored penalty is wrong."""
        stored = {grade.notebook_id: grade.late_submission_penalty for grade in grades}
        for notebook_id, stored_penalty in stored.items():
            score = sum(_score(grade) for grade in grades if grade.notebook_id == notebook_id)
            penalty = self.penalty(student, score, self.late[student])
            if penalty != stored_penalty:
                yield {"id": notebook_id, "late_submission_penalty": penalty}

    def _has_ungraded_work(self, student: str, stored_time: datetime | None) -> bool:
        """Tell whether other work has come since the marks that are stored with that time."""
        graded = self.assignment.folder("autograded", student) / TIMESTAMP
        submitted = self.assignment.folder("submitted", student) / TIMESTAMP
        both_exist = graded.exists() and submitted.exists()
        if stored_time is None and both_exist and graded.read_bytes() == submitted.read_bytes():
            return False  # it has just been graded for the first time
        return state.standing(self.assignment, submission(self.assignment, student))[1] is None

    def in_words(self, student: str = "") -> str:
        """Say when the work is due, on the course's clock."""
        due = self.due and self.due + self.extensions.get(student, timedelta())
        return times.shown(due, times.zone_of(self.assignment.course)) if due else ""


def _score(grade: Any) -> float:
    """Return the marks that count in a gradebook's row, with any extra credit."""
    given = grade.auto_score if grade.manual_score is None else grade.manual_score
    return float((given or 0) + (grade.extra_credit or 0))
