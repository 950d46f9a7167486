"""Whether a submission's marks are current. Nothing else reads or writes what says so."""

from contextlib import suppress
from enum import Enum, auto
from importlib.metadata import version

from m269_grader.course import files, notebook
from m269_grader.course.folder import Assignment
from m269_grader.course.notebook import KEY, Notebook
from m269_grader.course.submitted import Submission

RELEASE = version("m269-notebooks")
MARKED = "marked.txt"  # kept out of `autograded`, which nbgrader replaces


class Standing(Enum):
    """How a submission stands to its autograded notebook."""

    UNREADABLE = auto()  # there is nothing to run
    STALE = auto()  # it hasn't been run since it, or the assignment, changed
    PROVISIONAL = auto()  # its marks count, but another release gave them, or something was lacking
    CURRENT = auto()


def stamp(assignment: Assignment, submission: Submission, release: str = RELEASE) -> dict[str, str]:
    """Return what a notebook that is marked now says about where its marks came from."""
    work = submission.receipt.notebook
    return {"work": work, "checks": assignment.fingerprint(release), "grader": release}


def standing(assignment: Assignment, submission: Submission) -> tuple[Standing, Notebook | None]:
    """Return how the submission stands, with its autograded notebook if that counts."""
    if submission.receipt.problem:
        return Standing.UNREADABLE, None
    if not (done := _autograded(assignment, submission.student)):
        return Standing.STALE, None
    then = done["metadata"].setdefault(KEY, {})
    # 1.0.0 didn't name itself, and under nbgrader it stamped nothing.
    now = stamp(assignment, submission, then.get("grader", "1.0.0"))
    if any(then.get(key, value) != value for key, value in now.items()):
        return Standing.STALE, None
    is_final = now["grader"] == RELEASE and not notebook.held(done)
    return Standing.CURRENT if is_final else Standing.PROVISIONAL, done


def is_other_work(assignment: Assignment, student: str, work: Notebook) -> bool:
    """Tell whether any marks given by hand were for other answers than these."""
    try:
        last = (assignment.folder("originals", student) / MARKED).read_text("utf-8")
    except FileNotFoundError:  # at most nbgrader has graded it
        before = _autograded(assignment, student)
        last = _own_text(before) if before else ""
    return bool(last) and last != _own_text(work)


def save(assignment: Assignment, student: str, work: Notebook) -> None:
    """Say that the work is done. Its marks must be in the gradebook already."""
    files.write(assignment.file("autograded", student), notebook.dumps(work))
    files.write(assignment.folder("originals", student) / MARKED, _own_text(work))


def _autograded(assignment: Assignment, student: str) -> Notebook | None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        return {"metadata": {}} | notebook.read(assignment.file("autograded", student))
    return None


def _own_text(work: Notebook) -> str:
    own = (c for c in work["cells"] if notebook.is_written(c) or notebook.is_code(c))
    texts = (cell["source"].strip() for cell in own if not notebook.is_fixed(cell))
    return files.digest(*(text.encode(errors="replace") for text in texts))
