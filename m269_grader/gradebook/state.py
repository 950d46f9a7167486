"""Whether a submission's marks are current. Nothing else reads or writes what says so."""

from contextlib import suppress
from enum import Enum, auto

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import KEY, Work
from m269_grader.course import files
from m269_grader.course.assignment import Assignment
from m269_grader.intake.receipt import RELEASE
from m269_grader.intake.submitted import Submission, stamp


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


def save(assignment: Assignment, student: str, work: Work) -> None:
    """Write the notebooks, which say that the work is done. Record its marks first."""
    for stem, each in work.items():
        files.write(assignment.file("autograded", student, stem=stem), notebook.dumps(each))


def autograded(assignment: Assignment, student: str) -> Work | None:
    """Return the student's notebooks as they were last graded, if they all were."""
    paths = {stem: assignment.file("autograded", student, stem=stem) for stem in assignment.stems}
    with suppress(OSError, ValueError, KeyError, TypeError):
        return {stem: {"metadata": {}} | notebook.read(path) for stem, path in paths.items()}
    return None
