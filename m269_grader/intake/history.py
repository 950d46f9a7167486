"""The order of a student's attempts, from downloads that may come again and in any order.

A *sighting* is a student's files as one download had them. A *history* is all of a student's
sightings, oldest first. An *attempt* is a run of sightings of the same files. A *copy* is a
sighting that the instructor gave in place of the student's own, such as a repaired notebook.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import groupby

from m269_grader.intake.receipt import Sender, Sighting

History = list[Sighting]


def _by_attempt(history: History) -> list[History]:
    """Group the records of what each download had for a student into that student's attempts.

    Downloads in a row that had the same files are one attempt.
    """
    return [list(run) for _, run in groupby(history, lambda sighting: sighting.original)]


def attempts(history: History) -> History:
    """Return a record for each of a student's attempts, oldest first.

    The history has one for each download, so an attempt may repeat. Its first record is used,
    marked as chosen if the instructor chose any of them.
    """
    return [
        replace(first, is_chosen=True) if any(sighting.is_chosen for sighting in later) else first
        for first, *later in _by_attempt(history)
    ]


def counted(history: History) -> int:
    """Return the index of the attempt that counts: the chosen attempt, or else the newest."""
    all_attempts = attempts(history)
    for place, attempt in enumerate(all_attempts):
        if attempt.is_chosen:
            return place
    return len(all_attempts) - 1


def choose(history: History, place: int) -> History:
    """Return a student's history with the attempt at index `place` as the one that counts."""
    return [
        replace(sighting, is_chosen=index == place)
        for index, sightings in enumerate(_by_attempt(history))
        for sighting in sightings
    ]


def sender(history: History, place: int) -> Sender:
    """Return the student's latest details, with the time and lateness of the attempt at `place`."""
    latest = _students_own(history)[-1].sender
    attempt = attempts(history)[place].sender
    return replace(latest, late=attempt.late, time=attempt.time)


def _students_own(history: History) -> History:
    """Return the records of what the student handed in, without the instructor's replacements."""
    return [sighting for sighting in history if not sighting.is_copy]


def with_sighting(history: History, new: Sighting, is_readable: Callable[[], bool]) -> History:
    """Return a student's history of attempts, with what a new download had for them in its place.

    Downloads may come twice or out of order, and an old one mustn't displace newer work.
    `is_readable` tells whether the new files can be graded, and is called only if that matters.
    """
    own = _students_own(history)
    if not own:
        return [replace(new, is_copy=False)]
    is_outside_the_lms = own[-1].sender.system and not new.sender.system
    if new.is_copy or is_outside_the_lms:
        return _with_copy(history, new)
    for known in own:
        if known.original == new.original and known.sender.order == new.sender.order != "":
            updated = replace(known, sender=new.sender)
            return [updated if sighting is known else sighting for sighting in history]
    for known in own:
        if new.sender.precedes(known.sender):
            return _inserted(history, history.index(known), new)
    return _with_possibly_newest(history, new, is_readable)


def _with_copy(history: History, new: Sighting) -> History:
    """Return a student's history with the instructor's replacement files as the newest attempt.

    Such a copy may be a repaired notebook. One that the history already has changes nothing.
    The copy takes the time and lateness of the attempt that it stands in for.
    """
    known = {sighting.original for sighting in history if sighting.is_copy}
    if new.original in known or new.original == history[-1].original:
        return history
    copy = replace(new, sender=sender(history, counted(history)), is_copy=True)
    return _with_newest(history, copy)


def _with_possibly_newest(
    history: History, new: Sighting, is_readable: Callable[[], bool]
) -> History:
    """Add downloaded files to a student's history, when no date shows them to be older work.

    It becomes the newest attempt, unless it seems to be old work that has been given again.
    """
    own = _students_own(history)
    latest = own[-1]
    if not new.sender.order:  # it is taken for the newest, so it is no older than any other
        new = replace(new, sender=replace(new.sender, order=latest.sender.order))
    if latest.original == new.original:  # nothing new, so a copy or a choice stands
        if latest.sender == new.sender:
            return history
        place = max(index for index, sighting in enumerate(history) if sighting is latest)
        return _inserted(history, place + 1, new)
    same_files = [sighting for sighting in own if sighting.original == new.original]
    if same_files and new.sender.system and not latest.sender.precedes(new.sender):
        return history  # an old download can't be told from a return to old work
    if same_files and not same_files[-1].sender.order and not is_readable():
        return history  # what replaced it may have been the instructor's copy
    return _with_newest(history, new)


def _inserted(history: History, place: int, new: Sighting) -> History:
    """Return a student's history of attempts with a new record inserted at index `place`."""
    return [*history[:place], new, *history[place:]]


def _with_newest(history: History, new: Sighting) -> History:
    """Return a student's history with newer work at its end, which now counts.

    So any choice of attempt that the instructor had made is cancelled.
    """
    return [*(replace(sighting, is_chosen=False) for sighting in history), new]
