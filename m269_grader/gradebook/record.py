"""The record step: one writer puts marks into nbgrader's gradebook, many at a time.

It writes only what stock autograde would. Marks and comments given by hand are never touched.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from nbformat import from_dict
from nbgrader import api, utils
from sqlalchemy import insert, select, update

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import Work
from m269_grader.course.assignment import Assignment
from m269_grader.gradebook.database import Book

NO_RESPONSE = "No response."  # nbgrader's own words
Change = tuple[str, str, float | None, float | None]  # student, column, before, after


class Entry(NamedTuple):
    """One student's work."""

    student: str
    name: str
    marked: Work | None  # None if it is ungraded
    is_new: bool = False  # whether it replaces other work


def record(book: Book, entries: Sequence[Entry]) -> list[Change]:
    """Write the entries in one transaction, and return the earlier marks that changed."""
    students = [each.student for each in entries]
    added = _add_blank(book, entries)
    grades, comments = book.rows(api.Grade, students), book.rows(api.Comment, students)
    updates, changes = defaultdict[Any, list[dict[str, Any]]](list), []
    overruled = []  # a person changed an automatic mark that is now another
    for entry in entries:
        scores, remarks = judged(book.assignment, entry.marked or {})
        for name, row in grades[entry.student].items():
            if (score := scores.get(name)) != row.auto_score:
                waits = {"needs_manual_grade": score is None and row.manual_score is None}
                updates[api.Grade] += [{"id": row.id, "auto_score": score, **waits}]
                if row.manual_score is not None and None not in (score, row.auto_score):
                    overruled.append(entry.student)
                changes.append((entry.student, name, row.auto_score, score))
        for name, row in comments[entry.student].items():
            if remarks.get(name) != row.auto_comment:
                updates[api.Comment] += [{"id": row.id, "auto_comment": remarks.get(name)}]
    for model, rows in updates.items():
        book.db.execute(update(model), rows)
    flag_if_marked(book, [each.student for each in entries if each.is_new] + overruled)
    return [each for each in changes if each[0] not in added]


def flag_if_marked(book: Book, students: list[str]) -> None:
    """Flag the notebooks of theirs that have a mark or a comment given by hand, and commit."""
    for model in (api.Grade, api.Comment) if students else ():
        rows = [row for each in book.rows(model, students).values() for row in each.values()]
        for row in rows:
            if row.manual_comment if model is api.Comment else _is_by_hand(row):
                flag = [{"id": row.notebook_id, "flagged": True}]
                book.db.execute(update(api.SubmittedNotebook), flag)
    book.db.commit()


def _is_by_hand(grade: Any) -> bool:
    return grade.manual_score is not None or bool(grade.extra_credit)


def _add_blank(book: Book, entries: Sequence[Entry]) -> set[str]:
    """Add the students who are new, and any rows that marked work lacks. Return whose is new."""
    ids, column = [each.student for each in entries], book.assignment.column
    enrolled = set(book.db.scalars(select(api.Student.id).where(api.Student.id.in_(ids))))
    outer, inner = api.SubmittedAssignment, api.SubmittedNotebook
    assignment_id = next(iter(book.stored.values())).assignment_id
    theirs = outer.assignment_id == assignment_id, outer.student_id.in_(ids)
    handed = dict(book.db.execute(select(outer.student_id, outer.id).where(*theirs)).all())
    query = select(inner.assignment_id, inner.notebook_id, inner.id).join(outer).where(*theirs)
    notebooks = {(whole, source): own for whole, source, own in book.db.execute(query)}
    had = {model: book.rows(model, ids) for model in (api.Grade, api.Comment)}
    added = {each.student for each in entries if each.marked} - had[api.Grade].keys()
    tables: dict[Any, list[dict[str, Any]]] = {
        model: [] for model in (api.Student, outer, inner, *had)
    }
    for student, name, marked, _ in entries:
        if student not in enrolled:  # Formgrader shows names as HTML
            last = re.sub("[<>]", "", name) or None  # and a missing first name as "None"
            tables[api.Student] += [{"id": student, "last_name": last, "first_name": last and ""}]
        if marked and student not in handed:
            handed[student] = api.new_uuid()
            tables[outer] += [
                {"id": handed[student], "assignment_id": assignment_id, "student_id": student}
            ]
        for stem, stored in book.stored.items() if marked else []:
            if not (own := notebooks.get((handed[student], stored.id))):
                own = api.new_uuid()
                tables[inner] += [
                    {"id": own, "assignment_id": handed[student], "notebook_id": stored.id}
                ]
            for model, cells in zip(had, (stored.grade_cells, stored.solution_cells)):
                new = [
                    c
                    for c in (*cells, *stored.task_cells)
                    if column(stem, c.name) not in had[model][student]
                ]
                tables[model] += [{"notebook_id": own, "cell_id": cell.id} for cell in new]
    nameless = api.Student.first_name.is_(None), api.Student.last_name.is_not(None)
    book.db.execute(
        update(api.Student).where(api.Student.id.in_(ids), *nameless).values(first_name="")
    )
    for model, rows in tables.items():
        if rows:
            book.db.execute(insert(model.__table__), rows)
    return added


def judged(assignment: Assignment, work: Work) -> tuple[dict[str, float | None], dict[str, str]]:
    """Return nbgrader's score for each cell with marks, and its remark on each blank answer."""
    scores, remarks = dict[str, float | None](), dict[str, str]()
    for stem, marked in work.items():
        for cell in marked["cells"]:
            labels = notebook.labels(cell)
            name = assignment.column(stem, notebook.grade_id(cell))
            if notebook.is_missing(marked):
                scores[name] = 0.0
            elif labels.get("grade") or labels.get("solution"):
                outputs = [o for o in cell.get("outputs", []) if o["output_type"] != "display_data"]
                node = from_dict(cell | {"outputs": outputs})
                if labels.get("grade") and labels["grade_id"] not in notebook.awaiting_review(
                    marked
                ):
                    scores[name] = utils.determine_grade(node)[0]
                if labels.get("solution") and labels.get("checksum") == utils.compute_checksum(
                    node
                ):
                    remarks[name] = NO_RESPONSE
    return scores, remarks


def add_missing_rows(book: Book, students: list[str]) -> None:
    """Add any grade or comment row that these graded students lack, and change nothing else."""
    graded = book.rows(api.Grade, students)
    _add_blank(book, [Entry(student, "", book.assignment.templates) for student in graded])
    book.db.commit()
