"""What is in `submitted`, whether we, nbgrader or the instructor put it there."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from m269_grader.course import archive, files, notebook, receipt
from m269_grader.course.choosing import choose
from m269_grader.course.errors import Unreadable
from m269_grader.course.folder import ANY, EXCHANGE_FILES, Assignment
from m269_grader.course.notebook import Notebook
from m269_grader.course.receipt import CAUSE, Receipt, Sender


@dataclass(frozen=True)
class Submission:
    """One student's work. `content` is the notebook's file, or its text if it needed reading."""

    student: str
    receipt: Receipt
    content: Path | bytes = b""

    def notebook(self) -> Notebook:
        """Return the work, if the receipt has no problem."""
        data = self.content.read_bytes() if isinstance(self.content, Path) else self.content
        return dict(json.loads(data))


def submissions(assignment: Assignment) -> Iterator[Submission]:
    """Yield each student's submission, in order of their ids."""
    for student in assignment.course.those_in("submitted", ANY, assignment.name):
        yield submission(assignment, student)


def submission(assignment: Assignment, student: str) -> Submission:
    """Return one student's submission, without changing any file."""
    path = assignment.file("submitted", student)
    known = receipt.load(assignment.folder("originals", student))
    handed = put_by_others(assignment, student, known)
    if known and not any(file.name.lower().endswith((".ipynb", ".py")) for file in handed):
        missing = "" if path.exists() else "its notebook is missing: grade the zip or folder again"
        return Submission(student, replace(known, problem=known.problem or missing), path)
    notes = ["graded from a copy that replaced the file handed in"] if known else []
    start = Receipt(known.sender if known else Sender(student), notes=notes, repaired=bool(known))
    return Submission(student, *read_work(handed, assignment, start))


def read_work(
    handed: list[archive.File], assignment: Assignment, start: Receipt
) -> tuple[Receipt, bytes]:
    """Return the completed receipt, and the text of the notebook if one can be made."""
    try:
        reading = choose(handed, assignment, start.sender.id)
    except Unreadable as cause:
        return replace(start, problem=str(cause), notes=[]), b""
    text = notebook.dumps(reading.notebook).encode(errors="replace")
    notes, repaired = start.notes + reading.notes, start.repaired or reading.is_repaired
    return replace(start, notebook=files.digest(text), notes=notes, repaired=repaired), text


def put_by_others(
    assignment: Assignment, student: str, known: Receipt | None
) -> list[archive.File]:
    """Return the student's files in `submitted` that `collect` didn't make."""
    path, ours = assignment.file("submitted", student), [CAUSE, *EXCHANGE_FILES]
    with suppress(OSError):
        if known and files.digest(path.read_bytes()) == known.notebook:
            ours.append(path.name)
    return [f for f in archive.in_folder(path.parent) if f.name not in ours and not f.is_litter]
