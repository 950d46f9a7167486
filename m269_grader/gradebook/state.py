"""Whether a submission's marks are current. Nothing else reads or writes what says so."""

from contextlib import suppress
from enum import Enum, auto

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import KEY, Work
from m269_grader.course import files
from m269_grader.course.folder import Assignment
from m269_grader.intake.receipt import RELEASE
from m269_grader.intake.submitted import Submission, stamp

MARKED = "marked.txt"  # kept out of `autograded`, which nbgrader replaces


class Standing(Enum):
    """How a submission stands to its autograded notebook."""

    UNREADABLE = auto()  # there is nothing to run
    STALE = auto()  # it hasn't been run since it, or the assignment, changed
    PROVISIONAL = auto()  # its marks count, but another release gave them, or something was lacking
    CURRENT = auto()


def standing(assignment: Assignment, submission: Submission) -> tuple[Standing, Work | None]:
    """Return how the submission stands, with its autograded notebooks if those count."""
    if submission.receipt.problem:
        return Standing.UNREADABLE, None
    if not (done := autograded(assignment, submission.student)):
        return Standing.STALE, None
    is_final = True
    for each in done.values():
        then = each["metadata"].setdefault(KEY, {})
        # 1.0.0 didn't name itself, and under nbgrader it stamped nothing.
        now = stamp(assignment, submission, then.get("grader", "1.0.0"))
        if any(then.get(k, v) != v for k, v in now.items()) or (assignment.is_plain and not then):
            return Standing.STALE, None
        is_final &= now["grader"] == RELEASE and not notebook.held(each)
    return Standing.CURRENT if is_final else Standing.PROVISIONAL, done


def is_other_work(assignment: Assignment, student: str, work: Work) -> bool:
    """Tell whether any marks given by hand were for other answers than these."""
    before, memo = autograded(assignment, student), assignment.folder("originals", student) / MARKED
    is_ours = before and all("grader" in each["metadata"].get(KEY, {}) for each in before.values())
    if is_ours or not memo.exists():  # or else nbgrader has replaced what we marked
        return bool(before) and _own_text(before or {}) != _own_text(work)
    return memo.read_text("utf-8") != _own_text(work)


def save(assignment: Assignment, student: str, work: Work) -> None:
    """Say that the work is done. Its marks must be in the gradebook already."""
    for stem, each in work.items():
        files.write(assignment.file("autograded", student, stem=stem), notebook.dumps(each))
    remember(assignment, student, work)


def remember(assignment: Assignment, student: str, work: Work) -> None:
    """Say that any marks given by hand from now on are for this work."""
    files.write(assignment.folder("originals", student) / MARKED, _own_text(work))


def autograded(assignment: Assignment, student: str) -> Work | None:
    """Return the student's notebooks as they were last graded, if they all were."""
    paths = {stem: assignment.file("autograded", student, stem=stem) for stem in assignment.stems}
    with suppress(OSError, ValueError, KeyError, TypeError):
        return {stem: {"metadata": {}} | notebook.read(path) for stem, path in paths.items()}
    return None


def _own_text(work: Work) -> str:
    cells = [cell for each in work.values() for cell in each["cells"]]
    has_task = any(notebook.labels(cell).get("task") for cell in cells)  # any cell may answer it
    own = (c for c in cells if has_task or notebook.is_written(c) or notebook.is_code(c))
    texts = (cell["source"].strip() for cell in own if not notebook.is_locked(cell))
    return files.digest(*(text.encode(errors="replace") for text in texts))
