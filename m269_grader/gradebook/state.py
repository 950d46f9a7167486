"""Whether a submission's marks are current. Nothing else reads or writes what says so."""

from contextlib import suppress
from enum import Enum, auto

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import KEY, Work
from m269_grader.course import files
from m269_grader.course.assignment import Assignment
from m269_grader.intake.receipt import RELEASE
from m269_grader.intake.submitted import Submission, stamp

MARKED = "marked.txt"  # kept out of `autograded`, which nbgrader replaces


class Standing(Enum):
    """Whether a submission's autograded notebooks are up to date, or it must be run again."""

    UNREADABLE = auto()  # there is nothing to run
    STALE = auto()  # it hasn't been run since it, or the assignment, changed
    PROVISIONAL = auto()  # its marks count, but another release gave them, or something was lacking
    CURRENT = auto()


def standing(assignment: Assignment, submission: Submission) -> tuple[Standing, Work | None]:
    """Return whether a submission's marks are up to date, and its notebooks if those count.

    Each autograded notebook records the work, checks and release that made it. Those are compared
    with today's, so that unchanged work needn't be run again.
    """
    if submission.receipt.problem:
        return Standing.UNREADABLE, None
    if not (done := autograded(assignment, submission.student)):
        return Standing.STALE, None
    is_final = True
    for marked in done.values():
        then = marked["metadata"].get(KEY, {})
        release = then.get("grader", "")
        if not stamp(assignment, submission, release).items() <= then.items():
            return Standing.STALE, None
        is_final &= release == RELEASE and not notebook.awaiting_review(marked)
    return Standing.CURRENT if is_final else Standing.PROVISIONAL, done


def is_other_work(assignment: Assignment, student: str, work: Work) -> bool:
    """Tell whether this work differs from what the student had graded before.

    If so, any marks given by hand were for other answers, and need another look.
    """
    before, memo = autograded(assignment, student), assignment.folder("originals", student) / MARKED
    is_ours = before and all("grader" in each["metadata"].get(KEY, {}) for each in before.values())
    if is_ours or not memo.exists():  # or else nbgrader has replaced what we marked
        old, new = ([*filter(None, _answers(each))] for each in (before or {}, work))
        return bool(before) and old != new  # an empty cell, as Shift+Enter adds, is no change
    return memo.read_text("utf-8") != _digest_of_answers(work)


def save(assignment: Assignment, student: str, work: Work) -> None:
    """Write the notebooks, which say that the work is done. Record its marks first."""
    for stem, each in work.items():
        files.write(assignment.file("autograded", student, stem=stem), notebook.dumps(each))
    remember(assignment, student, work)


def remember(assignment: Assignment, student: str, work: Work) -> None:
    """Save a digest of the work being graded, which any marks by hand from now on are for.

    `is_other_work` compares later work with it, even if nbgrader has replaced our notebooks.
    """
    files.write(assignment.folder("originals", student) / MARKED, _digest_of_answers(work))


def autograded(assignment: Assignment, student: str) -> Work | None:
    """Return the student's notebooks as they were last graded, if they all were."""
    paths = {stem: assignment.file("autograded", student, stem=stem) for stem in assignment.stems}
    with suppress(OSError, ValueError, KeyError, TypeError):
        return {stem: {"metadata": {}} | notebook.read(path) for stem, path in paths.items()}
    return None


def _digest_of_answers(work: Work) -> str:
    """Return a fingerprint of the cells that a student wrote."""
    return files.digest(*(text.encode(errors="replace") for text in _answers(work)))


def _answers(work: Work) -> list[str]:
    """Return the text of the cells that a student wrote, and that a marker may read."""
    cells = [cell for each in work.values() for cell in each["cells"]]
    has_task = any(notebook.labels(cell).get("task") for cell in cells)  # any cell may answer it
    own = (c for c in cells if has_task or notebook.is_written(c) or notebook.is_code(c))
    return [cell["source"].strip() for cell in own if not notebook.is_locked(cell)]
