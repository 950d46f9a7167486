"""The collect step: from a zip or a folder to notebooks in `submitted`."""

from contextlib import ExitStack
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Misplaced, Problem, Unreadable
from m269_grader.intake import archive, originals
from m269_grader.intake.finding import find_work
from m269_grader.lms.download import Attempt, attempts_in
from m269_grader.lms.mixups import refuse_mixups
from m269_grader.lms.systems import SYSTEMS


class Collected(NamedTuple):
    """What a zip or folder held."""

    system: str  # the LMS that made it, if one did
    students: int  # how many handed something in
    strays: list[str]  # files that are nobody's work
    outdated: list[str]  # students whose work in the course is newer, and was kept
    undated: list[str]  # students whose times the system gives in a form that can't be read


def collect(assignment: Assignment, path: Path) -> Collected:
    """Put each student's newest attempt into the course."""
    with ExitStack() as stack:
        found = _list_files(path, assignment, stack)
        zip_name = path.name if path.is_file() else ""
        attempts, strays = attempts_in(found, assignment.name, zip_name, assignment.stems)
        if not attempts:
            advice = "Give the LMS's zip, or a folder with a <student>.ipynb for each student."
            raise Problem(f"{path} holds no submissions. {advice}")
        refuse_mixups(attempts, assignment)
        by_student = [[*group] for _, group in groupby(attempts, lambda attempt: attempt.sender.id)]
        _refuse_wrong_download([own[-1] for own in by_student], assignment, path)
        outdated = [
            own[0].sender.id
            for own in by_student
            if not originals.take([(attempt.sender, attempt.files) for attempt in own], assignment)
        ]
    system = attempts[0].sender.system
    has_times = any(kind.has_times for kind in SYSTEMS if kind.__name__ == system)
    undated = [own[0].sender.id for own in by_student if has_times and not own[0].sender.time]
    return Collected(system, len(by_student), strays, outdated, undated)


def _list_files(path: Path, assignment: Assignment, stack: ExitStack) -> list[archive.File]:
    """Return the files in a zip or a folder. A zip stays open until `stack` is closed."""
    if not path.exists():
        raise Problem(f"{path} doesn't exist. Give the LMS's zip, or a folder of submissions.")
    root = assignment.course.root.resolve()
    if path.resolve() in (assignment.course.folder("submitted").resolve(), root, *root.parents):
        raise Problem(f"{path} holds the course's own files. To grade submitted/, leave it out.")
    limit = assignment.course.allowances.handed_in_size
    if path.is_dir():
        return archive.in_folder(path, limit)
    try:
        return archive.in_zip(stack.enter_context(path.open("rb")), archive.CLASS_SIZE, limit)
    except Unreadable as cause:
        advice = "Download it again, or give a folder in its place."
        raise Problem(f"{path} {cause}. {advice}") from None


def _refuse_wrong_download(attempts: list[Attempt], assignment: Assignment, path: Path) -> None:
    """Stop before another assignment's work becomes everyone's newest attempt at this one."""
    causes = []
    for attempt in attempts:
        try:
            find_work(attempt.files, assignment, attempt.sender.id)
            return
        except Unreadable as cause:
            if isinstance(cause, Misplaced):
                causes.append(cause)
    if len(causes) >= 3:  # fewer may be the students' own slips
        what = f"{path} has no work for {assignment.name}: {causes[0]}"
        raise Problem(f"{what}.\nNothing was changed.")
