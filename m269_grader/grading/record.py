"""The record step: one writer puts marks into nbgrader's gradebook, many at a time.

It writes only what stock autograde would. Marks and comments given by hand are never touched.
"""

import logging
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from nbformat import from_dict
from nbgrader import api, utils
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import insert, select, update

from m269_grader.course import notebook
from m269_grader.course.folder import TIMESTAMP, Assignment
from m269_grader.course.notebook import Notebook

NO_RESPONSE = "No response."  # nbgrader's own words


@dataclass(frozen=True)
class Entry:
    """One student's work. `marked` is None if ungraded; `is_new` if it replaces other work."""

    student: str
    name: str
    marked: Notebook | None
    is_new: bool = False


@dataclass(frozen=True)
class Change:
    """A mark that is not what it was."""

    student: str
    grade_id: str
    before: float | None
    after: float | None


class Recorder:
    """Writes one assignment's marks, and remembers which of them changed."""

    def __init__(self, gradebook: Any, assignment: Assignment) -> None:
        self.db, self.assignment = gradebook.db, assignment
        self.stored = assignment.stored(gradebook)
        self.keys = {"assignment": self.stored.assignment_id, "notebook": self.stored.id}
        self.graded = {cell.id: cell.name for cell in self.stored.grade_cells}
        self.answers = {cell.id: cell.name for cell in self.stored.solution_cells}
        self.changes: list[Change] = []

    def record(self, entries: Sequence[Entry]) -> None:
        """Write the entries in one transaction."""
        self._add_students(entries)
        known = self._known([each.student for each in entries])
        self._add([each for each in entries if each.marked and each.student not in known])
        self._update({known[each.student].key: each for each in entries if each.student in known})
        for student, row in known.items():
            if (time := self._time(student)) and time != row.timestamp:
                self._set(api.SubmittedAssignment, row.id, timestamp=time)
        self.db.commit()

    def assign_late_penalties(self) -> None:
        """Ask nbgrader's late plugin about work that came after the assignment's due date."""
        if not self.stored.assignment.duedate:
            return
        course, name = self.assignment.course, self.assignment.name
        step = AssignLatePenalties(config=course.config, log=logging.Logger("late", logging.ERROR))
        for each in self.stored.submissions:
            if each.assignment.total_seconds_late or each.late_submission_penalty:
                facts = {"notebook": name, "assignment": name, "student": each.student.id}
                facts["db_url"] = course.directory.db_url
                step.preprocess(from_dict({"cells": []}), {"nbgrader": facts})

    def _known(self, students: list[str]) -> dict[str, Any]:
        handed = api.SubmittedAssignment
        query = (
            select(
                handed.student_id,
                handed.id,
                handed.timestamp,
                api.SubmittedNotebook.id.label("key"),
            )
            .join(api.SubmittedNotebook)
            .where(handed.assignment_id == self.keys["assignment"], handed.student_id.in_(students))
        )
        return {row.student_id: row for row in self.db.execute(query)}

    def _insert(self, model: Any, rows: list[dict[str, Any]]) -> None:
        if rows:
            self.db.execute(insert(model.__table__), rows)

    def _add_students(self, entries: Sequence[Entry]) -> None:
        ids = [each.student for each in entries]
        known = set(self.db.scalars(select(api.Student.id).where(api.Student.id.in_(ids))))
        # Formgrader shows names as HTML.
        rows = [{"id": e.student, "last_name": re.sub("[<>]", "", e.name) or None} for e in entries]
        self._insert(api.Student, [row for row in rows if row["id"] not in known])

    def _add(self, entries: list[Entry]) -> None:
        handed, notebooks, grades, comments = [], [], [], []
        for entry in entries:
            outer, inner = api.new_uuid(), api.new_uuid()
            scores, remarks = _judged(entry.marked)
            whose = {"student_id": entry.student, "timestamp": self._time(entry.student)}
            handed.append({"id": outer, "assignment_id": self.keys["assignment"], **whose})
            notebooks.append(
                {"id": inner, "assignment_id": outer, "notebook_id": self.keys["notebook"]}
            )
            for cell, name in self.graded.items():
                score = {
                    "auto_score": scores.get(name),
                    "needs_manual_grade": scores.get(name) is None,
                }
                grades.append({"notebook_id": inner, "cell_id": cell, **score})
            for cell, name in self.answers.items():
                comments.append(
                    {"notebook_id": inner, "cell_id": cell, "auto_comment": remarks.get(name)}
                )
        self._insert(api.SubmittedAssignment, handed)
        self._insert(api.SubmittedNotebook, notebooks)
        self._insert(api.Grade, grades)
        self._insert(api.Comment, comments)

    def _update(self, entries: dict[str, Entry]) -> None:
        """Bring known work up to date, and flag new work that has old marks given by hand."""
        judged = {key: _judged(entry.marked) for key, entry in entries.items()}
        by_hand = set()
        grade, comment = api.Grade, api.Comment
        columns = (
            grade.id,
            grade.notebook_id,
            grade.cell_id,
            grade.auto_score,
            grade.manual_score,
            grade.extra_credit,
        )
        for row in self.db.execute(select(*columns).where(grade.notebook_id.in_(entries))).all():
            name = self.graded.get(row.cell_id, "")
            score = judged[row.notebook_id][0].get(name)
            if row.manual_score is not None or row.extra_credit:
                by_hand.add(row.notebook_id)
            if score != row.auto_score:
                waits = grade.manual_score.is_(None) if score is None else False
                self._set(grade, row.id, auto_score=score, needs_manual_grade=waits)
                self.changes.append(
                    Change(entries[row.notebook_id].student, name, row.auto_score, score)
                )
        texts = (comment.id, comment.notebook_id, comment.cell_id, comment.auto_comment)
        for row in self.db.execute(select(*texts).where(comment.notebook_id.in_(entries))).all():
            remark = judged[row.notebook_id][1].get(self.answers.get(row.cell_id, ""))
            if remark != row.auto_comment:
                self._set(comment, row.id, auto_comment=remark)
        for key, entry in entries.items():
            if entry.is_new and key in by_hand:
                self._set(api.SubmittedNotebook, key, flagged=True)

    def _set(self, model: Any, key: str, **values: object) -> None:
        self.db.execute(update(model.__table__).where(model.__table__.c.id == key).values(values))

    def _time(self, student: str) -> datetime | None:
        with suppress(OSError, ValueError, OverflowError):
            text = (self.assignment.folder("submitted", student) / TIMESTAMP).read_text("utf-8")
            time: datetime = utils.parse_utc(text.strip())
            return time
        return None


def _judged(marked: Notebook | None) -> tuple[dict[str, float | None], dict[str, str]]:
    """Return nbgrader's score for each cell with marks, and its remark on each blank answer."""
    scores, remarks = {}, {}
    for cell in marked["cells"] if marked else []:
        labels = notebook.labels(cell)
        if labels.get("grade") or labels.get("solution"):
            node = from_dict(cell | {"outputs": cell.get("outputs", [])[-1:]})
            if labels.get("grade"):
                scores[labels["grade_id"]] = utils.determine_grade(node)[0]
            if labels.get("solution") and labels.get("checksum") == utils.compute_checksum(node):
                remarks[labels["grade_id"]] = NO_RESPONSE
    return scores, remarks
