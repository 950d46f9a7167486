"""What is in `submitted`, whether we, nbgrader or the instructor put it there."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from m269_grader import files, notebook
from m269_grader.collect import archive, receipt
from m269_grader.collect.choosing import choose
from m269_grader.collect.receipt import CAUSE, Receipt, Sender
from m269_grader.course import EXCHANGE_FILES, Assignment
from m269_grader.errors import Unreadable
from m269_grader.notebook import Notebook


@dataclass(frozen=True)
class Submission:
    """One student's work. `content` is the notebook's file, or its text if it needed reading."""

    student: str
    receipt: Receipt
    content: Path | bytes = b""

    def notebook(self) -> Notebook:
        """Return the work, if the receipt has no problem."""
        data = self.content.read_bytes() if isinstance(self.content, Path) else self.content
        found: Notebook = json.loads(data)
        return found


def submissions(assignment: Assignment) -> Iterator[Submission]:
    """Yield each student's submission, in order of their ids."""
    for folder in sorted(assignment.course.root.glob("submitted/[!.]*")):
        if (folder / assignment.name).is_dir():
            yield submission(assignment, folder.name)


def submission(assignment: Assignment, student: str) -> Submission:
    """Return one student's submission, without changing any file."""
    path = assignment.file("submitted", student)
    known = receipt.load(assignment.folder("originals", student))
    handed = put_by_others(assignment, student, known)
    if known and not any(file.name.lower().endswith((".ipynb", ".py")) for file in handed):
        missing = "" if path.exists() else "its notebook is missing: grade the zip or folder again"
        return Submission(student, replace(known, problem=known.problem or missing), path)
    sender = known.sender if known else Sender(student)
    try:
        reading = choose(handed, assignment, student)
    except Unreadable as cause:
        return Submission(student, Receipt(sender, problem=str(cause)))
    text = notebook.dumps(reading.notebook).encode(errors="replace")
    notes = ["graded from a copy that replaced the file handed in"] if known else []
    made = Receipt(
        sender, "", files.digest(text), notes + reading.notes, reading.is_script or bool(known)
    )
    return Submission(student, made, text)


def put_by_others(
    assignment: Assignment, student: str, known: Receipt | None
) -> list[archive.File]:
    """Return the student's files in `submitted` that `collect` didn't make."""
    path, ours = assignment.file("submitted", student), [CAUSE, *EXCHANGE_FILES]
    with suppress(OSError):
        if known and files.digest(path.read_bytes()) == known.notebook:
            ours.append(path.name)
    return [f for f in archive.in_folder(path.parent) if f.name not in ours and not f.is_litter]
