"""The record step: one writer puts marks into nbgrader's gradebook, many at a time.

It writes only what stock autograde would. Marks and comments given by hand are never touched.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from nbformat import from_dict
from nbgrader import api, utils
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import insert, select, update

from m269_grader.course import Notebook, notebook
from m269_grader.course.folder import TIMESTAMP
from m269_grader.course.gradebook import Book

NO_RESPONSE = "No response."  # nbgrader's own words
Change = tuple[str, str, float | None, float | None]  # student, grade_id, before, after


class Entry(NamedTuple):
    """One student's work."""

    student: str
    name: str
    marked: Notebook | None  # None if it is ungraded
    is_new: bool = False  # whether it replaces other work


def record(book: Book, entries: Sequence[Entry]) -> list[Change]:
    """Write the entries in one transaction, and return the earlier marks that changed."""
    students = [each.student for each in entries]
    added = _add_blank(book, entries)
    grades, comments = book.rows(api.Grade, students), book.rows(api.Comment, students)
    updates, changes = defaultdict[Any, list[dict[str, Any]]](list), []
    for entry in entries:
        scores, remarks = _judged(entry.marked)
        for name, row in grades[entry.student].items():
            if (score := scores.get(name)) != row.auto_score:
                waits = {"needs_manual_grade": score is None and row.manual_score is None}
                updates[api.Grade] += [{"id": row.id, "auto_score": score, **waits}]
                changes.append((entry.student, name, row.auto_score, score))
            if entry.is_new and (row.manual_score is not None or row.extra_credit):
                updates[api.SubmittedNotebook] += [{"id": row.notebook_id, "flagged": True}]
        for name, row in comments[entry.student].items():
            if remarks.get(name) != row.auto_comment:
                updates[api.Comment] += [{"id": row.id, "auto_comment": remarks.get(name)}]
        with suppress(OSError, ValueError, OverflowError, StopIteration):
            row = next(iter(grades[entry.student].values()))
            file = book.assignment.folder("submitted", entry.student) / TIMESTAMP
            if (time := utils.parse_utc(file.read_text("utf-8").strip())) != row.timestamp:
                updates[api.SubmittedAssignment] += [{"id": row.assignment_id, "timestamp": time}]
    for model, rows in updates.items():
        book.db.execute(update(model), rows)
    book.db.commit()
    return [each for each in changes if each[0] not in added]


def _add_blank(book: Book, entries: Sequence[Entry]) -> set[str]:
    """Add the students who are new, and rows with no marks for new work. Return whose that is."""
    ids, stored = [each.student for each in entries], book.stored
    enrolled = set(book.db.scalars(select(api.Student.id).where(api.Student.id.in_(ids))))
    added = {each.student for each in entries if each.marked} - book.rows(api.Grade, ids).keys()
    models = api.Student, api.SubmittedAssignment, api.SubmittedNotebook, api.Grade, api.Comment
    tables: list[list[dict[str, Any]]] = [[] for _ in models]
    students, handed, notebooks, grades, comments = tables
    for student, name, _, _ in entries:
        if student not in enrolled:  # Formgrader shows names as HTML
            students += [{"id": student, "last_name": re.sub("[<>]", "", name) or None}]
        if student in added:
            outer, inner = api.new_uuid(), api.new_uuid()
            handed += [{"id": outer, "assignment_id": stored.assignment_id, "student_id": student}]
            notebooks += [{"id": inner, "assignment_id": outer, "notebook_id": stored.id}]
            grades += [{"notebook_id": inner, "cell_id": cell.id} for cell in stored.grade_cells]
            comments += [{"notebook_id": inner, "cell_id": c.id} for c in stored.solution_cells]
    for model, rows in zip(models, tables):
        if rows:
            book.db.execute(insert(model.__table__), rows)
    return added


def assign_late_penalties(book: Book) -> None:
    """Ask nbgrader's late plugin about work that came after the assignment's due date."""
    course, name = book.assignment.course, book.assignment.name
    step = AssignLatePenalties(config=course.config, log=logging.Logger("late", logging.ERROR))
    facts = {"notebook": name, "assignment": name, "db_url": course.directory.db_url}
    for each in book.stored.submissions if book.stored.assignment.duedate else []:
        if each.assignment.total_seconds_late or each.late_submission_penalty:
            resources = {"nbgrader": facts | {"student": each.student.id}}
            step.preprocess(from_dict({"cells": []}), resources)


def _judged(marked: Notebook | None) -> tuple[dict[str, float | None], dict[str, str]]:
    """Return nbgrader's score for each cell with marks, and its remark on each blank answer."""
    scores, remarks = {}, {}
    for cell in marked["cells"] if marked else []:
        labels = notebook.labels(cell)
        if labels.get("grade") or labels.get("solution"):
            node = from_dict(cell | {"outputs": cell.get("outputs", [])[-1:]})
            if labels.get("grade") and labels["grade_id"] not in notebook.held(marked or {}):
                scores[labels["grade_id"]] = utils.determine_grade(node)[0]
            if labels.get("solution") and labels.get("checksum") == utils.compute_checksum(node):
                remarks[labels["grade_id"]] = NO_RESPONSE
    return scores, remarks
