"""The students' own files, in a folder for each attempt, and submitting the one that counts."""

import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from m269_grader.course import files
from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Unreadable
from m269_grader.course.folder import ANY, EXCHANGE_FILES, TIMESTAMP
from m269_grader.intake import archive, history, receipt
from m269_grader.intake.archive import File
from m269_grader.intake.finding import find_work
from m269_grader.intake.history import History
from m269_grader.intake.receipt import CAUSE, RELEASE, Receipt, Sender, Sighting
from m269_grader.intake.submitted import files_in, read_work, sorted_out, that_matter

NEWEST = "this is the newest attempt, and the earlier work is kept"
COPY = "this is the instructor's copy, and the work that was handed in is kept"
CHOSEN = "this is the attempt that the instructor chose"


def take(attempts: Sequence[tuple[Sender, list[File]]], assignment: Assignment) -> bool:
    """Keep a student's attempts, submit the one that counts, and tell whether it is the last."""
    student = assignment.course.id_of(attempts[-1][0].id)
    originals = assignment.folder("originals", student)
    before, news = receipt.load(originals), []
    for sender, found in attempts:
        sighting, handed = keep(that_matter(found, assignment), sender, originals)
        news.append((sighting, partial(_is_readable, found, assignment, sender.id)))
        if before and len(visible := [f for f in handed if not f.is_hidden]) < len(handed):
            before = _completed(before, _fingerprint(visible), sighting)

    def extended(known: History) -> History:
        """Return a history with the new attempts in their places."""
        for each in news:
            known = history.with_sighting(known, *each)
        return known

    known = extended(before.history if before else [])
    if not (before and _stands(assignment, student, before, known)):
        known = extended(_with_instructors_copy(assignment, student, before))
        _submit(assignment, student, known, {sighting.original: handed})
    return _counted(known).original == sighting.original


def _completed(before: Receipt, part: str, whole: Sighting) -> Receipt:
    """Replace an attempt's fingerprint `part` if its hidden files have now come with it too."""
    known = [
        replace(each, original=whole.original, names=whole.names)
        if each.original == part and each.sender.order == whole.sender.order
        else each
        for each in before.history
    ]
    return replace(before, history=known)


def read_again(assignment: Assignment) -> None:
    """Read the originals again, wherever another release made what is in `submitted`."""
    for student in assignment.course.those_in("submitted", ANY, assignment.name):
        before = receipt.load(assignment.folder("originals", student))
        is_old = before and before.history and not before.problem and before.reader != RELEASE
        if before and is_old and sorted_out(assignment, student, before)[0]:
            _submit(assignment, student, before.history, {})


def choose(assignment: Assignment, student: str, before: Receipt, place: int) -> None:
    """Submit the attempt at that place in the student's history."""
    known = history.choose(_with_instructors_copy(assignment, student, before), place)
    _submit(assignment, student, known, {})


def kept(assignment: Assignment, student: str, sighting: Sighting) -> list[File]:
    """Return an attempt's files, under the names that they were handed in with."""
    folder = assignment.folder("originals", student) / sighting.original
    found = archive.in_folder(folder, assignment.course.allowances.handed_in_size)
    names = sighting.names or {file.name: file.name for file in found}
    return [replace(f, parts=tuple(names[f.name].split("/"))) for f in found if f.name in names]


def keep(handed: list[File], sender: Sender, originals: Path) -> tuple[Sighting, list[File]]:
    """Copy the files, byte for byte. Return where they are kept, and the files in memory."""
    contents: list[tuple[str, bytes]] = []
    ready = []
    for file, data in _contents(handed):
        if data is not None:
            contents.append((file.name, data))
            file = replace(file, opener=partial(io.BytesIO, data))
        ready.append(file)
    original = _fingerprint(ready)
    names: dict[str, str] = {}
    taken: set[str] = set()
    for number, (name, data) in enumerate(contents):
        kept = files.safe_name(f"{number}-{name}" if name.lower() in taken else name)
        names[kept] = name
        taken.add(kept.lower())
        files.write(originals / original / kept, data)
    return Sighting(original, sender, names), ready


def _fingerprint(handed: list[File]) -> str:
    """Return the name of an attempt's folder, which only its files' contents decide."""
    digests = [files.digest(data) for _, data in _contents(handed) if data is not None]
    unread = [f"{file.size}" for file in handed if file.size > file.limit]
    return files.digest(*map(str.encode, sorted(digests) + unread))


def _contents(handed: list[File]) -> Iterator[tuple[File, bytes | None]]:
    """Yield each file with its content, or None if it is unreadable or past a student's limit."""
    size = 0
    for file in handed:
        data = None
        with suppress(Unreadable):  # `choose` gives the cause
            if size <= archive.FULL_FILES * file.limit:
                data = file.read()
                size += file.size
        yield file, data


def _counted(known: History) -> Sighting:
    """Return the attempt that counts."""
    return history.attempts(known)[history.counted(known)]


def _is_readable(found: list[File], assignment: Assignment, student: str) -> bool:
    """Tell whether the assignment's work can be found among these files."""
    with suppress(Unreadable):
        find_work(found, assignment, student)
        return True
    return False


def _stands(assignment: Assignment, student: str, before: Receipt, known: History) -> bool:
    """If what is in `submitted` still counts, bring its receipt up to date and say so."""
    folder = assignment.folder("submitted", student)
    is_there = any(file.name not in EXCHANGE_FILES for file in files_in(folder, assignment))
    if before.original != _counted(known).original or before.reader != RELEASE or not is_there:
        return False
    sender = history.sender(known, history.counted(known))
    if sender.time != before.sender.time:
        (folder / TIMESTAMP).unlink(missing_ok=True)
    replace(before, sender=sender, history=known).save(assignment.folder("originals", student))
    return True


def _with_instructors_copy(assignment: Assignment, student: str, before: Receipt | None) -> History:
    """Keep any files that someone else has put in `submitted`, and add them to the history."""
    known, others = before.history if before else [], sorted_out(assignment, student, before)[1]
    sighting, _ = keep(others, Sender(student), assignment.folder("originals", student))
    if not any(file.is_code for file in others):
        return known
    return history.with_sighting(known, replace(sighting, is_copy=True), lambda: True)


def _submit(
    assignment: Assignment, student: str, known: History, at_hand: dict[str, list[File]]
) -> None:
    """Put the attempt that counts into `submitted`, with its receipt.

    `at_hand` has attempts that are still in memory. Unlike the kept copies, those include any file
    that was too large to keep, with the reason.
    """
    folder, originals = (assignment.folder(step, student) for step in ("submitted", "originals"))
    place, attempt = history.counted(known), _counted(known)
    handed = at_hand.get(attempt.original) or kept(assignment, student, attempt)
    start = Receipt(history.sender(known, place), attempt.original, history=known, reader=RELEASE)
    now, contents = read_work(handed, assignment, start)
    if len(history.attempts(known)) > 1:
        now.notes.append(CHOSEN if attempt.is_chosen else COPY if attempt.is_copy else NEWEST)
    is_not_from_an_lms = (attempt.is_copy or not now.sender.system) and not now.sender.time
    # The notebook goes last: if we are killed before it, the next run sees that it's missing.
    for stale in files_in(folder, assignment):
        if not (is_not_from_an_lms and stale.name in EXCHANGE_FILES):
            folder.joinpath(*stale.parts).unlink(missing_ok=True)
    files.remove_empty_folders(folder)  # a file may be about to take the name of one
    now.save(originals)
    if now.problem:
        files.write(folder / CAUSE, f"{now.problem}\n")
    for path, content in contents.items():
        files.write(folder / path, content)
