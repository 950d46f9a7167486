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
from m269_grader.analysis.notebook import Cell, Work
from m269_grader.course.assignment import Assignment
from m269_grader.gradebook.database import Book, RowsByStudent, Updates

NO_RESPONSE = "No response."  # nbgrader's own words
Change = tuple[str, str, float | None, float | None]  # student, column, before, after


class AutomaticMarks(NamedTuple):
    """What nbgrader makes of one student's autograded notebooks."""

    scores: dict[str, float | None]  # by column
    blank_answers: list[str]  # the columns of the answers that are as they were handed out

    @classmethod
    def of(cls, assignment: Assignment, work: Work) -> "AutomaticMarks":
        """Score some autograded notebooks by nbgrader's rule."""
        return cls(automatic_scores(assignment, work), sorted(_blank_answers(assignment, work)))


class Entry(NamedTuple):
    """One student's work, to be recorded."""

    student: str
    name: str
    automatic: AutomaticMarks | None  # None if the work is ungraded
    is_new: bool = False  # whether it replaces other work


def record(book: Book, entries: Sequence[Entry]) -> list[Change]:
    """Write the entries in one transaction, and return the earlier marks that changed."""
    students = [entry.student for entry in entries]
    _enrol(book, entries)
    grades, comments = book.rows(api.Grade, students), book.rows(api.Comment, students)
    first_timers = set(students) - grades.keys()
    graded = [entry.student for entry in entries if entry.automatic]
    if _add_blank_rows(book, graded, grades, comments):
        grades, comments = book.rows(api.Grade, students), book.rows(api.Comment, students)
    updates: Updates = defaultdict(list)
    changes, to_flag = [], [entry.student for entry in entries if entry.is_new]
    for entry in entries:
        scores, blank = entry.automatic or AutomaticMarks({}, [])
        for column, row in grades[entry.student].items():
            if (score := scores.get(column)) == row.auto_score:
                continue
            awaits_marker = score is None and row.manual_score is None
            change = {"id": row.id, "auto_score": score, "needs_manual_grade": awaits_marker}
            updates[api.Grade].append(change)
            if None not in (row.manual_score, score, row.auto_score):
                to_flag.append(entry.student)  # a person changed a mark that is now another
            if entry.student not in first_timers:
                changes.append((entry.student, column, row.auto_score, score))
        for column, row in comments[entry.student].items():
            comment = NO_RESPONSE if column in blank else None
            if comment != row.auto_comment:
                updates[api.Comment].append({"id": row.id, "auto_comment": comment})
    book.update(updates)
    flag_if_marked(book, to_flag)
    return changes


def flag_if_marked(book: Book, students: list[str]) -> None:
    """Flag these students' notebooks that have a mark or a comment given by hand, and commit."""
    notebook_ids = set[str]()
    if students:
        for grades in book.rows(api.Grade, students).values():
            notebook_ids |= {row.notebook_id for row in grades.values() if _is_by_hand(row)}
        for comments in book.rows(api.Comment, students).values():
            notebook_ids |= {row.notebook_id for row in comments.values() if row.manual_comment}
    if notebook_ids:
        flags = [{"id": notebook_id, "flagged": True} for notebook_id in notebook_ids]
        book.update({api.SubmittedNotebook: flags})
    book.db.commit()


def add_missing_rows(book: Book, students: list[str]) -> None:
    """Add any grade or comment row that these graded students lack, and change nothing else."""
    grades, comments = book.rows(api.Grade, students), book.rows(api.Comment, students)
    _add_blank_rows(book, [*grades], grades, comments)
    book.db.commit()


def _is_by_hand(grade: Any) -> bool:
    """Tell whether a gradebook's row has a manual mark or extra credit."""
    return grade.manual_score is not None or bool(grade.extra_credit)


def _enrol(book: Book, entries: Sequence[Entry]) -> None:
    """Add the students who aren't in the gradebook yet, with names that Formgrader can show."""
    is_theirs = api.Student.id.in_([entry.student for entry in entries])
    enrolled = set(book.db.scalars(select(api.Student.id).where(is_theirs)))
    # Formgrader shows a missing first name as "None", and any name as HTML.
    lacks_first_name = api.Student.first_name.is_(None), api.Student.last_name.is_not(None)
    book.db.execute(update(api.Student).where(is_theirs, *lacks_first_name).values(first_name=""))
    rows = []
    for entry in entries:
        if entry.student not in enrolled:
            name = re.sub("[<>]", "", entry.name) or None
            rows.append({"id": entry.student, "last_name": name, "first_name": name and ""})
    _insert(book, api.Student, rows)


def _add_blank_rows(
    book: Book, students: list[str], grades: RowsByStudent, comments: RowsByStudent
) -> bool:
    """Add the grades and comments that these students lack, and tell whether any did."""
    notebook_ids = _submitted_notebook_ids(book, students)
    new_grades, new_comments = [], []
    for (student, stem), notebook_id in notebook_ids.items():
        source = book.notebooks[stem]
        for cell in (*source.grade_cells, *source.task_cells):
            if book.assignment.column(stem, cell.name) not in grades[student]:
                new_grades.append({"notebook_id": notebook_id, "cell_id": cell.id})
        for cell in (*source.solution_cells, *source.task_cells):
            if book.assignment.column(stem, cell.name) not in comments[student]:
                new_comments.append({"notebook_id": notebook_id, "cell_id": cell.id})
    _insert(book, api.Grade, new_grades)
    _insert(book, api.Comment, new_comments)
    return bool(new_grades or new_comments)


def _submitted_notebook_ids(book: Book, students: list[str]) -> dict[tuple[str, str], str]:
    """Return the id of each student's notebooks, by student and stem, adding any missing rows."""
    submission_ids, model = _submission_ids(book, students), api.SubmittedNotebook
    query = select(model.assignment_id, model.notebook_id, model.id)
    rows = book.db.execute(query.where(model.assignment_id.in_(submission_ids.values())))
    existing = {(row.assignment_id, row.notebook_id): row.id for row in rows}
    ids, new_rows = {}, []
    for student, submission_id in submission_ids.items():
        for stem, source in book.notebooks.items():
            if not (own_id := existing.get((submission_id, source.id))):
                own_id = api.new_uuid()
                parents = {"assignment_id": submission_id, "notebook_id": source.id}
                new_rows.append({"id": own_id} | parents)
            ids[student, stem] = own_id
    _insert(book, model, new_rows)
    return ids


def _submission_ids(book: Book, students: list[str]) -> dict[str, str]:
    """Return the id of each student's submission in the gradebook, adding any missing rows."""
    assignment_id, model = book.assignment_row.id, api.SubmittedAssignment
    query = select(model.student_id, model.id).where(
        model.assignment_id == assignment_id, model.student_id.in_(students)
    )
    existing = dict(book.db.execute(query).all())
    ids = {student: existing.get(student) or api.new_uuid() for student in students}
    new_rows = [
        {"id": ids[student], "assignment_id": assignment_id, "student_id": student}
        for student in ids
        if student not in existing
    ]
    _insert(book, model, new_rows)
    return ids


def _insert(book: Book, model: Any, rows: list[dict[str, Any]]) -> None:
    """Add rows to the table of one of nbgrader's models, with one statement."""
    if rows:
        book.db.execute(insert(model.__table__), rows)


def automatic_scores(assignment: Assignment, work: Work) -> dict[str, float | None]:
    """Return nbgrader's score for each cell with marks in some graded work, by column."""
    scores = dict[str, float | None]()
    for stem, marked in work.items():
        for cell in marked["cells"]:
            labels = notebook.labels(cell)
            column = assignment.column(stem, notebook.grade_id(cell))
            if notebook.is_missing(marked):
                scores[column] = 0.0
            elif labels.get("grade") and labels["grade_id"] not in notebook.awaiting_review(marked):
                scores[column] = utils.determine_grade(_as_node(cell))[0]
    return scores


def _blank_answers(assignment: Assignment, work: Work) -> set[str]:
    """Return the columns of the answer cells that are still as they were handed out."""
    return {
        assignment.column(stem, notebook.grade_id(cell))
        for stem, marked in work.items()
        if not notebook.is_missing(marked)
        for cell in marked["cells"]
        if notebook.labels(cell).get("solution")
        and notebook.labels(cell).get("checksum") == utils.compute_checksum(_as_node(cell))
    }


def _as_node(cell: Cell) -> Any:
    """Return a cell as nbgrader's functions take it, without the displays that they don't read."""
    outputs = cell.get("outputs", [])
    kept = [output for output in outputs if output["output_type"] != "display_data"]
    return from_dict(cell | {"outputs": kept})
