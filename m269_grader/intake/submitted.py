"""What is in `submitted`, whether we, nbgrader or the instructor put it there."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import Notebook
from m269_grader.course import files
from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Unreadable
from m269_grader.course.folder import ANY, EXCHANGE_FILES
from m269_grader.intake import archive, receipt
from m269_grader.intake.finding import find_work
from m269_grader.intake.litter import without_litter
from m269_grader.intake.receipt import CAUSE, RELEASE, Receipt, Sender

NOT_WORK = (CAUSE, *EXCHANGE_FILES)


@dataclass(frozen=True)
class Submission:
    """One student's work. `contents` has each file, or its text if it needed reading, by path.

    >>> Submission("7", Receipt(Sender("7")), {"lab.ipynb": b'{"cells": []}'}).notebook("lab")
    {'cells': []}
    """

    student: str
    receipt: Receipt
    contents: Mapping[str, Path | bytes] = field(default_factory=dict)

    def read(self, path: str) -> bytes:
        """Return the content of one of the submission's files."""
        content = self.contents[path]
        return content.read_bytes() if isinstance(content, Path) else content

    def others(self, assignment: Assignment) -> dict[str, bytes]:
        """Return the files that go beside the notebooks, by their paths from those."""
        theirs = self.contents.keys() - {f"{stem}.ipynb" for stem in assignment.stems}
        return {path: self.read(path) for path in sorted(theirs - assignment.support.keys())}

    def notebook(self, stem: str) -> Notebook | None:
        """Return the notebook of that name, if it was handed in."""
        path = f"{stem}.ipynb"
        return dict(json.loads(self.read(path))) if path in self.contents else None


def submissions(assignment: Assignment) -> Iterator[Submission]:
    """Yield each student's submission, in order of their ids."""
    for student in assignment.course.those_in("submitted", ANY, assignment.name):
        yield submission(assignment, student)


def submission(assignment: Assignment, student: str) -> Submission:
    """Return one student's submission, without changing any file."""
    known = receipt.load(assignment.folder("originals", student))
    ours, others = sorted_out(assignment, student, known)
    if known and not any(file.is_code for file in others):
        missing = "" if ours else "its notebook is missing: grade the zip or folder again"
        return Submission(student, replace(known, problem=known.problem or missing), ours)
    notes = ["graded from a copy that replaced the file handed in"] if known else []
    start = Receipt(known.sender if known else Sender(student), notes=notes, repaired=bool(known))
    return Submission(student, *read_work(others, assignment, start, by_name=True))


def read_work(
    handed: list[archive.File], assignment: Assignment, start: Receipt, *, by_name: bool = False
) -> tuple[Receipt, dict[str, bytes]]:
    """Find the work among a student's files. Return its receipt, and the files for `submitted`."""
    try:
        found = find_work(handed, assignment, start.sender.id, by_name=by_name)
    except Unreadable as cause:
        return replace(start, problem=str(cause), notes=[]), {}
    texts = {
        f"{k}.ipynb": notebook.dumps(v).encode(errors="replace") for k, v in found.work.items()
    }
    contents = found.others | texts
    notes, repaired = start.notes + found.notes, start.repaired or found.is_repaired
    facts = replace(start, notebook=_digest(contents, assignment), notes=notes, repaired=repaired)
    return replace(facts, left_out=found.left_out, documents=found.documents), contents


def _digest(contents: dict[str, bytes], assignment: Assignment) -> str:
    """Return a fingerprint of the files in `submitted`, and of their names if those can vary."""
    names = sorted(contents)
    parts = [contents[name] for name in names]
    if assignment.handling.keeps_other_files:
        parts += [name.encode() for name in names]
    return files.digest(*parts)


def that_matter(found: list[archive.File], assignment: Assignment) -> list[archive.File]:
    """Return the files on which marks can depend. If others are kept, a test may read a dotfile."""
    if assignment.handling.keeps_other_files:
        return without_litter(found, assignment)
    return [file for file in found if not file.is_hidden]


def files_in(folder: Path, assignment: Assignment) -> list[archive.File]:
    """Return the files that matter, in one of a student's folders."""
    found = archive.in_folder(folder, assignment.course.allowances.handed_in_size)
    return that_matter(found, assignment)


def sorted_out(
    assignment: Assignment, student: str, known: Receipt | None
) -> tuple[dict[str, Path], list[archive.File]]:
    """Split a student's files in `submitted` into those that we made, and any others.

    Ours are known by the digest in the receipt. If that no longer fits, as when the instructor has
    edited the notebook, all the files count as others.
    """
    folder = assignment.folder("submitted", student)
    found = [file for file in files_in(folder, assignment) if file.name not in NOT_WORK]
    notebooks = {f"{stem}.ipynb" for stem in assignment.stems}
    made = [f for f in found if assignment.handling.keeps_other_files or f.name in notebooks]
    with suppress(Unreadable):
        if known and _digest({f.name: f.read() for f in made}, assignment) == known.notebook:
            return {f.name: folder / f.name for f in made}, [f for f in found if f not in made]
    return {}, found


def stamp(assignment: Assignment, submission: Submission, release: str = RELEASE) -> dict[str, str]:
    """Return what an autograded notebook records of the work, checks and release behind it.

    Comparing a stored stamp with a fresh one shows whether the work must be graded again.
    """
    work = {"work": submission.receipt.notebook, "documents": submission.receipt.all_documents}
    return work | {"checks": assignment.fingerprint(release), "grader": release}
