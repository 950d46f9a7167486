"""The automatic marks of the attempts that don't count, kept beside them as scores.json."""

import json
from contextlib import suppress
from typing import NamedTuple

from m269_grader.course import files, times
from m269_grader.course.assignment import Assignment
from m269_grader.gradebook.manual_marks import ManualMarks
from m269_grader.intake import history
from m269_grader.intake.receipt import RELEASE, Receipt

SCORES = "scores.json"
Scores = dict[str, float]  # by column. Empty for work that can't be graded


class Better(NamedTuple):
    """An earlier attempt with more marks than the newest, in the columns that both have."""

    number: int  # from 1
    marks: float
    newest: float | None  # None if that is ungraded


def load(assignment: Assignment, student: str) -> dict[str, Scores]:
    """Return the saved scores of a student's attempts, by the name of each attempt's folder.

    They spare us running old attempts again. None are returned if the assignment's checks, or
    m269's release, have changed since.
    """
    with suppress(OSError, ValueError, KeyError, TypeError):
        data = json.loads((assignment.folder("originals", student) / SCORES).read_bytes())
        if data["checks"] == assignment.fingerprint(RELEASE):
            return dict(data["scores"])
    return {}


def add(assignment: Assignment, student: str, original: str, scores: Scores) -> None:
    """Keep an attempt's scores, so that it isn't run again."""
    known = load(assignment, student) | {original: scores}
    data = {"checks": assignment.fingerprint(RELEASE), "scores": known}
    files.write(assignment.folder("originals", student) / SCORES, json.dumps(data))


def total(manual: ManualMarks, student: str, scores: Scores, seconds_late: float | None) -> float:
    """Return the sum of an attempt's scores, less the late penalty of each notebook."""
    parts = dict.fromkeys(manual.assignment.stems, 0.0)
    for column in scores.keys() & manual.questions.keys():
        parts[manual.questions[column].stem] += scores[column]
    penalties = (manual.deadline.penalty(student, part, seconds_late) for part in parts.values())
    return round(sum(parts.values()) - sum(filter(None, penalties)), 2)


def lateness(manual: ManualMarks, student: str, receipt: Receipt, place: int) -> float | None:
    """Return how many seconds late an attempt was."""
    if place == history.counted(receipt.history):
        return manual.deadline.late.get(student, 0)
    clock = history.sender(receipt.history, place).time
    zone = times.zone_of(manual.assignment.course)
    return manual.deadline.seconds(student, times.local(clock, zone))


def better(
    manual: ManualMarks, student: str, receipt: Receipt, now: Scores | None
) -> Better | None:
    """Return the best earlier attempt, if it beats the newest and nobody has chosen one.

    `now` has the newest attempt's scores, or is None if that attempt is ungraded.
    """
    attempts = history.attempts(receipt.history)
    if len(attempts) < 2 or any(attempt.is_chosen for attempt in attempts):
        return None
    known = load(manual.assignment, student) | {receipt.original: now or {}}
    candidates = []
    for place, attempt in enumerate(attempts[:-1]):
        then, newest = known.get(attempt.original) or {}, None
        if now is not None:
            then = {column: score for column, score in then.items() if column in now}
            comparable = {column: now[column] for column in then}
            newest = total(manual, student, comparable, manual.deadline.late.get(student, 0))
        marks = total(manual, student, then, lateness(manual, student, receipt, place))
        if marks > (newest or 0):
            candidates.append(Better(number=place + 1, marks=marks, newest=newest))
    return max(candidates, key=lambda earlier: (earlier.marks, earlier.number), default=None)
