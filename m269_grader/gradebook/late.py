"""Late penalties. They depend on the marks, so they are worked out whenever those are read."""

import logging
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from functools import cached_property
from typing import Any

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import select, update

from m269_grader.course import times
from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Problem
from m269_grader.course.folder import TIMESTAMP
from m269_grader.gradebook import state
from m269_grader.gradebook.database import Book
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
        """Read it from the gradebook."""
        whole, handed = next(iter(book.stored.values())).assignment, api.SubmittedAssignment
        query = select(handed.student_id, handed.extension)
        query = query.where(handed.assignment_id == whole.id, handed.extension.is_not(None))
        return cls(book.assignment, whole.duedate, dict(book.db.execute(query).all()))

    def seconds(self, student: str, time: datetime | None) -> float | None:
        """Return how late that is, or None if it depends on a zone that isn't known."""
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
            raise Problem(f"{cause}.\nMend it, and run the same command again.") from None

    @cached_property
    def _plugin(self) -> Any:
        course, log = self.assignment.course, logging.Logger("late", logging.ERROR)
        with course.importable():
            step = AssignLatePenalties(config=course.config, log=log)
            step.init_plugin()
        return step.plugin_inst

    def settle(self, book: Book, grades: dict[str, dict[str, Any]]) -> bool:
        """Store these students' times and penalties, and tell whether any changed."""
        updates = defaultdict[Any, list[dict[str, Any]]](list)
        zone = times.zone_of(self.assignment.course)
        for student, rows in ((k, [*v.values()]) for k, v in grades.items() if v):
            known = receipt.load(self.assignment.folder("originals", student))
            time = times.stamp(self.assignment, student, known.sender.time if known else "", zone)
            if not time and (stored := rows[0].timestamp):
                time = stored.replace(tzinfo=timezone.utc)  # given through nbgrader's API
            if not time:
                continue  # so any penalty is the instructor's own
            stored = times.in_utc(time) if time.tzinfo else None
            if stored != rows[0].timestamp:
                if self._is_new(student, rows[0].timestamp):
                    continue  # nbgrader takes an equal time to mean that this work has been graded
                change = {"id": rows[0].assignment_id, "timestamp": stored}
                updates[api.SubmittedAssignment].append(change)
            self.late[student] = seconds = self.seconds(student, time)
            for key, row in {each.notebook_id: each for each in rows}.items():
                score = sum(_score(each) for each in rows if each.notebook_id == key)
                penalty = self.penalty(student, score, seconds)
                if penalty != row.late_submission_penalty:
                    change = {"id": key, "late_submission_penalty": penalty}
                    updates[api.SubmittedNotebook].append(change)
        for model, changes in updates.items():
            book.db.execute(update(model), changes)
        book.db.commit()
        return bool(updates)

    def _is_new(self, student: str, stored: datetime | None) -> bool:
        """Tell whether other work has come since the marks that are stored with that time."""
        copy = self.assignment.folder("autograded", student) / TIMESTAMP
        own = self.assignment.folder("submitted", student) / TIMESTAMP
        if (
            stored is None
            and copy.exists()
            and own.exists()
            and copy.read_bytes() == own.read_bytes()
        ):
            return False  # it has just been graded for the first time
        return state.standing(self.assignment, submission(self.assignment, student))[1] is None

    def in_words(self, student: str = "") -> str:
        """Say when the work is due, on the course's clock."""
        due = self.due and self.due + self.extensions.get(student, timedelta())
        return times.shown(due, times.zone_of(self.assignment.course)) if due else ""


def _score(grade: Any) -> float:
    given = grade.auto_score if grade.manual_score is None else grade.manual_score
    return float((given or 0) + (grade.extra_credit or 0))
