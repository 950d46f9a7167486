"""The collect step: from a zip or a folder to notebooks in `submitted`.

The students' own files are kept in `originals`, in a folder for each attempt.
"""

import io
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from m269_grader.course import Assignment, Problem, Unreadable, archive, files, receipt
from m269_grader.course.choosing import choose
from m269_grader.course.errors import Misplaced
from m269_grader.course.folder import TIMESTAMP
from m269_grader.course.receipt import CAUSE, Receipt, Sender
from m269_grader.course.submitted import put_by_others, read_work
from m269_grader.lms.attempts import Attempt, attempts_in


class Collected(NamedTuple):
    """What a zip or folder held."""

    system: str  # the LMS that made it, if one did
    students: int  # how many handed something in
    strays: list[str]  # files that are nobody's work
    outdated: list[str]  # students whose work in the course is newer, and was kept


def collect(assignment: Assignment, path: Path) -> Collected:
    """Put each student's newest attempt into the course."""
    with ExitStack() as stack:
        found = _listed(path, assignment, stack)
        attempts, strays = attempts_in(found, assignment.name, path.name if path.is_file() else "")
        if not attempts:
            advice = "Give the LMS's zip, or a folder with a <student>.ipynb for each student."
            raise Problem(f"{path} holds no submissions. {advice}")
        by_student = [[*group] for _, group in groupby(attempts, lambda each: each.sender.id)]
        _refuse_wrong_download([own[-1] for own in by_student], assignment, path)
        outdated = [own[0].sender.id for own in by_student if not _take(own, assignment)]
    return Collected(attempts[0].sender.system, len(by_student), strays, outdated)


def _listed(path: Path, assignment: Assignment, stack: ExitStack) -> list[archive.File]:
    if not path.exists():
        raise Problem(f"{path} doesn't exist. Give the LMS's zip, or a folder of submissions.")
    root = assignment.course.root.resolve()
    if path.resolve() in (assignment.course.folder("submitted").resolve(), root, *root.parents):
        raise Problem(f"{path} holds the course's own files. To grade submitted/, leave it out.")
    if path.is_dir():
        return archive.in_folder(path)
    try:
        return archive.in_zip(stack.enter_context(path.open("rb")), archive.CLASS_SIZE)
    except Unreadable as cause:
        advice = "Download it again, or give a folder in its place."
        raise Problem(f"{path} {cause}. {advice}") from None


def _refuse_wrong_download(attempts: list[Attempt], assignment: Assignment, path: Path) -> None:
    """Stop before another assignment's work becomes everyone's newest attempt at this one."""
    causes = []
    for attempt in attempts:
        try:
            choose(attempt.files, assignment, attempt.sender.id)
            return
        except Unreadable as cause:
            causes += [cause] if isinstance(cause, Misplaced) else []
    if len(causes) >= 3:  # fewer may be the students' own slips
        what = f"{path} has no work for {assignment.name}: {causes[0]}"
        raise Problem(f"{what}.\nNothing was changed.")


def _take(attempts: list[Attempt], assignment: Assignment) -> bool:
    """Keep one student's attempts, and submit the last unless the course has a newer one."""
    sender = attempts[-1].sender
    student = files.safe_name(sender.id)
    folder, originals = (assignment.folder(step, student) for step in ("submitted", "originals"))
    for attempt in attempts:
        original, handed = _keep(attempt.files, originals)
    before = receipt.load(originals)
    if before and before.original != original and _is_outdated(sender, original, before):
        return False
    if before and not sender.system:  # a file sent again by email is still that student's
        sender = before.sender
    is_there = any(not f.is_litter and f.name != TIMESTAMP for f in archive.in_folder(folder))
    if before and before.original == original and is_there:
        replace(before, sender=sender).save(originals)
        return True
    _keep(put_by_others(assignment, student, before), originals)
    earlier = {*before.earlier, before.original} - {original} if before else set()
    now, text = read_work(handed, assignment, Receipt(sender, original, earlier=sorted(earlier)))
    if sum(each.is_dir() for each in originals.glob("*")) > 1:
        now.notes.append("this is the newest attempt, and the earlier work is kept")
    # The notebook goes last: if we are killed before it, the next run sees that it's missing.
    for stale in archive.in_folder(folder):
        if not stale.is_litter:
            folder.joinpath(*stale.parts).unlink(missing_ok=True)
    now.save(originals)
    with suppress(ValueError):
        files.write(folder / TIMESTAMP, str(datetime.fromisoformat(sender.time)))
    if now.problem:
        files.write(folder / CAUSE, f"{now.problem}\n")
    else:
        files.write(assignment.file("submitted", student), text)
    return True


def _is_outdated(sender: Sender, original: str, before: Receipt) -> bool:
    """Tell whether an LMS's work is older than the course's, or has been replaced once."""
    is_replaced = bool(sender.system) and original in before.earlier
    return sender.precedes(before.sender) or (is_replaced and not before.sender.precedes(sender))


def _keep(handed: list[archive.File], originals: Path) -> tuple[str, list[archive.File]]:
    """Copy the files, byte for byte. Return their folder's name, and the files in memory."""
    contents: list[tuple[str, bytes]] = []
    ready, size = [], 0
    for file in handed:
        with suppress(Unreadable):  # `choose` gives the cause
            if not file.is_litter and size <= archive.STUDENT_SIZE:
                contents.append((file.name, file.read()))
                size += file.size
                file = replace(file, opener=partial(io.BytesIO, contents[-1][1]))
        ready.append(file)
    unread = [f"{file.size}" for file in handed if file.size > archive.FILE_SIZE]
    digests = sorted(files.digest(data) for _, data in contents)
    original = files.digest(*map(str.encode, digests + unread))
    names: set[str] = set()
    for number, (name, data) in enumerate(contents):
        name = files.safe_name(f"{number}-{name}" if name.lower() in names else name)
        names.add(name.lower())
        files.write(originals / original / name, data)
    return original, ready
