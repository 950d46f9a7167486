"""Rewriting the records of one assignment. Each step can be repeated, should it be interrupted."""

import csv
import io
import json
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from nbgrader import api

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import KEY
from m269_grader.course import files
from m269_grader.course.assignment import FORMAT, Assignment
from m269_grader.course.errors import Problem, Unreadable
from m269_grader.course.folder import ANY
from m269_grader.gradebook import database, record
from m269_grader.gradebook.database import RowsByStudent
from m269_grader.gradebook.questions import questions
from m269_grader.gradebook.regrading import Regrading, Version
from m269_grader.intake import originals, receipt
from m269_grader.intake.finding import find_work
from m269_grader.intake.submitted import stamp, submission
from m269_grader.migration.results import explain_syntax_errors, upgrade_results
from m269_grader.report import workbook
from m269_grader.report.pages import number

FIRST_RELEASE = "1.0.0"
Kind = TypeVar("Kind", bound=Assignment)


def migrate(assignment: Kind) -> Kind:
    """Bring an assignment's records up to today's formats, unless they are, and return it."""
    stored_format = assignment.settings.get("format", 1)
    if stored_format > FORMAT:
        raise Problem(f"{assignment.course.root} was used with a newer m269. Upgrade this one.")
    if stored_format == FORMAT:
        return assignment
    _remember_the_coach(assignment)
    if not _is_released(assignment):  # it must be built or generated again first
        assignment.remember(format=stored_format)
        return assignment
    with assignment.course.locked():
        _upgrade_receipts(assignment)
        _list_documents(assignment)
        if students := _upgrade_notebooks(assignment):
            _add_grades_for_tasks(assignment, students)
            _adopt_marks_table(assignment)
        _upgrade_memos(assignment)
        assignment.remember(format=FORMAT)
    return assignment


def _is_released(assignment: Assignment) -> bool:
    """Tell whether the notebooks that students got are there, as the migration needs them."""
    try:
        return bool(assignment.templates)
    except Problem:
        return False


def _upgrade_receipts(assignment: Assignment) -> None:
    """Give each receipt of 1.0.0 a history. It named the replaced attempts, but had no dates."""
    for student in assignment.course.those_in("originals", ANY, assignment.name):
        path = assignment.folder("originals", student) / receipt.RECEIPT
        with suppress(OSError, ValueError, LookupError, TypeError):  # a damaged one is ignored
            data = json.loads(path.read_bytes())
            if data["format"] == 1:
                undated = data["sender"] | {"late": False, "order": "", "time": ""}
                history = [{"original": x, "sender": undated} for x in data.pop("earlier", [])]
                history.append({"original": data["original"], "sender": data["sender"]})
                files.write(path, json.dumps(data | {"format": receipt.FORMAT, "history": history}))


def _list_documents(assignment: Assignment) -> None:
    """Add the student's documents to each receipt, so that only a new one counts as a change."""
    for student in assignment.course.those_in("originals", ANY, assignment.name):
        folder = assignment.folder("originals", student)
        known = receipt.load(folder)
        if known and known.history and not known.problem:
            attempt = originals.counted_attempt(known.history)
            with suppress(OSError, Unreadable):
                found = find_work(originals.kept(assignment, student, attempt), assignment, student)
                if found.documents:
                    replace(known, documents=found.documents).save(folder)


def _upgrade_memos(assignment: Assignment) -> None:
    """Convert each marked.txt, which had only a digest of the answers that were last graded."""
    students = assignment.course.those_in("originals", ANY, assignment.name)
    regrading = Regrading(assignment, questions(assignment) if students else {})
    for student in students:
        path = assignment.folder("originals", student) / "marked.txt"
        with suppress(OSError):  # there may be none, or the originals may be read-only
            memo = Version(answers=files.decode(path.read_bytes())[0])
            last = regrading.last(student)
            regrading.remember(student, last if last and last.work else memo)
            path.unlink()


def _upgrade_notebooks(assignment: Assignment) -> list[str]:
    """Convert the results in each autograded notebook. Return the students that 1.0.0 graded."""
    first_release = []
    for student in assignment.course.those_in("autograded", ANY, assignment.name):
        for path in sorted(assignment.folder("autograded", student).glob("*.ipynb")):
            try:
                marked = notebook.read(path)
                has_results = upgrade_results(marked)
            except (ValueError, LookupError, TypeError):
                continue  # it is damaged, so the work will be run again
            facts = marked.setdefault("metadata", {}).get(KEY, {})
            is_unsigned = "grader" not in facts and (has_results or "work" in facts)
            if is_unsigned:  # under nbgrader's own autograde, 1.0.0 stamped nothing at all
                for cell in marked["cells"]:
                    explain_syntax_errors(cell)
            if is_unsigned or "grader" in facts:  # 1.1.0's stamp lacks only the documents
                handed = submission(assignment, student)
                marked["metadata"][KEY] = facts = stamp(assignment, handed, FIRST_RELEASE) | facts
                files.write(path, notebook.dumps(marked))
            if facts.get("grader") == FIRST_RELEASE:
                first_release.append(student)
    return first_release


def _add_grades_for_tasks(assignment: Assignment, students: list[str]) -> None:
    """Add the gradebook's rows for manually graded tasks, which 1.0.0 left out."""
    with database.opened(assignment.course) as opened:
        book = database.Book(opened, assignment)
        record.add_missing_rows(book, students)


def _adopt_marks_table(assignment: Assignment) -> None:
    """Record the marks.csv of 1.0.0 as ours to replace, unless somebody has typed into it."""
    path = assignment.folder("reports") / "marks.csv"
    memo = path.with_name(workbook.MEMO)
    if memo.exists() or not path.exists():
        return
    with database.opened(assignment.course) as opened:
        grades = database.Book(opened, assignment).rows(api.Grade)
    with suppress(csv.Error):
        text = files.decode(path.read_bytes())[0]
        titles, *rows = [*filter(None, csv.reader(io.StringIO(text, newline="")))] or [[]]
        if all(_has_only_these_marks(titles, row, grades) for row in rows):
            files.write(memo, files.digest(path.read_bytes()))


def _has_only_these_marks(titles: list[str], row: list[str], grades: RowsByStudent) -> bool:
    """Tell whether each mark in a row of marks.csv is the one that the gradebook has."""
    student = row[0].removeprefix("'")  # which stops a spreadsheet from seeing a formula
    for column, typed in zip(titles[3:-3], row[3:-3]):
        grade = grades.get(student, {}).get(column)
        if typed and typed != number(grade and database.score(grade)):
            return False
    return True


def _remember_the_coach(assignment: Assignment) -> None:
    """Record how much help a handout of release 1.1.0 gave, so that a new build gives the same.

    That release stored no `coach` setting, so it is told from the files that it left in `source`.
    """
    helper, coach = (assignment.folder("source") / name for name in ("m269_util.py", "m269_coach"))
    if "coach" in assignment.settings or not helper.exists():
        return
    if coach.is_dir() and not any(coach.rglob("search.py")):
        assignment.remember(coach="hints", format=1)
    elif not coach.is_dir() and b"m269_coach" in helper.read_bytes():  # 1.0.0 had no coach
        assignment.remember(coach="off", format=1)
