"""Keeping every attempt's files in `originals`, and putting the one that counts in `submitted`."""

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
from m269_grader.intake.submitted import (
    Submission,
    files_in,
    read_work,
    sorted_out,
    submission,
    that_matter,
)

NEWEST = "this is the newest attempt, and the earlier work is kept"
COPY = "this is the instructor's copy, and the work that was handed in is kept"
CHOSEN = "this is the attempt that the instructor chose"


def take(attempts: Sequence[tuple[Sender, list[File]]], assignment: Assignment) -> bool:
    """Keep one student's attempts from a download, and submit whichever of theirs now counts.

    Return whether that is the download's last attempt, and not other work that the course has.
    """
    student = assignment.course.id_of(attempts[-1][0].id)
    originals = assignment.folder("originals", student)
    stored = before = receipt.load(originals)
    arrivals = []
    for sender, found in attempts:
        sighting, handed = keep(that_matter(found, assignment), sender, originals)
        arrivals.append((sighting, partial(_is_readable, found, assignment, sender.id)))
        visible = [file for file in handed if not file.is_hidden]
        if before and len(visible) < len(handed):
            before = _with_hidden_files(before, _fingerprint(visible), sighting)

    def extended(known: History) -> History:
        """Return a student's history of attempts, with this download's added in their places."""
        for arrival, is_readable in arrivals:
            known = history.with_sighting(known, arrival, is_readable)
        return known

    known = extended(before.history if before else [])
    if before and _still_counts(assignment, student, before, known):
        sender = history.sender(known, history.counted(known))
        if sender.time != before.sender.time:
            (assignment.folder("submitted", student) / TIMESTAMP).unlink(missing_ok=True)
        if (updated := replace(before, sender=sender, history=known)) != stored:
            updated.save(originals)
    else:
        known = extended(_with_instructors_copy(assignment, student, before))
        _submit(assignment, student, known, {sighting.original: handed})
    return counted_attempt(known).original == sighting.original


def _with_hidden_files(before: Receipt, without: str, whole: Sighting) -> Receipt:
    """Update a student's receipt when an attempt that was kept without dotfiles comes with them.

    Otherwise the same work would count as a new attempt. `without` is the digest of its visible
    files, under which it was kept, and `whole` is the record of all of them.
    """
    known = [
        replace(seen, original=whole.original, names=whole.names)
        if seen.original == without and seen.sender.order == whole.sender.order
        else seen
        for seen in before.history
    ]
    return replace(before, history=known)


def up_to_date_submissions(assignment: Assignment) -> list[Submission]:
    """Return all submissions. Any that another release made are first made again."""
    handed = []
    for student in assignment.course.those_in("submitted", ANY, assignment.name):
        found = submission(assignment, student)
        before = found.receipt  # that of an instructor's copy has no history, so the copy stays
        if before.history and not before.problem and before.reader != RELEASE:
            _submit(assignment, student, before.history, {})
            found = submission(assignment, student)
        handed.append(found)
    return handed


def choose(assignment: Assignment, student: str, before: Receipt, place: int) -> None:
    """Make the attempt at that place in a student's history the one that counts."""
    known = history.choose(_with_instructors_copy(assignment, student, before), place)
    _submit(assignment, student, known, {})


def kept(assignment: Assignment, student: str, sighting: Sighting) -> list[File]:
    """Return an attempt's files, under the names that they were handed in with."""
    folder = assignment.folder("originals", student) / sighting.original
    found = archive.in_folder(folder, assignment.course.allowances.handed_in_size)
    names = sighting.names or {file.name: file.name for file in found}
    return [replace(f, parts=tuple(names[f.name].split("/"))) for f in found if f.name in names]


def keep(handed: list[File], sender: Sender, originals: Path) -> tuple[Sighting, list[File]]:
    """Copy an attempt's files into `originals`. Return its record, and the files in memory."""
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
    """Return a digest of the contents of an attempt's files, which names its folder.

    So the same work is recognised in a later download, even if its files have been renamed.
    """
    digests = [files.digest(data) for _, data in _contents(handed) if data is not None]
    unread = [f"{file.size}" for file in handed if file.size > file.limit]
    return files.digest(*map(str.encode, sorted(digests) + unread))


def _contents(handed: list[File]) -> Iterator[tuple[File, bytes | None]]:
    """Yield each file with its content, or None if it is unreadable or past a student's limit."""
    size = 0
    for file in handed:
        data = None
        with suppress(Unreadable):  # the cause is given when the work is looked for
            if size <= archive.FULL_FILES * file.limit:
                data = file.read()
                size += file.size
        yield file, data


def counted_attempt(known: History) -> Sighting:
    """Return the attempt that counts."""
    return history.attempts(known)[history.counted(known)]


def _is_readable(found: list[File], assignment: Assignment, student: str) -> bool:
    """Tell whether the assignment's work can be found among these files."""
    with suppress(Unreadable):
        find_work(found, assignment, student)
        return True
    return False


def _still_counts(assignment: Assignment, student: str, before: Receipt, known: History) -> bool:
    """Tell whether `submitted` already has the attempt that counts, as this release reads it."""
    if before.original != counted_attempt(known).original or before.reader != RELEASE:
        return False
    present = files_in(assignment.folder("submitted", student), assignment)
    return any(file.name not in EXCHANGE_FILES for file in present)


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
    place, attempt = history.counted(known), counted_attempt(known)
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
