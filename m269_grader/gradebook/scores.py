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
    """Return the scores that today's checks gave, by the attempts' folders."""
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
    """Return the sum, less the late penalty of each notebook."""
    parts = dict.fromkeys(manual.assignment.stems, 0.0)
    for column in scores.keys() & manual.questions.keys():
        parts[manual.questions[column].stem] += scores[column]
    penalties = (manual.deadline.penalty(student, each, seconds_late) for each in parts.values())
    return round(sum(parts.values()) - sum(filter(None, penalties)), 2)


def lateness(manual: ManualMarks, student: str, receipt: Receipt, place: int) -> float | None:
    """Return how many seconds late an attempt was."""
    if place == history.counted(receipt.history):
        return manual.deadline.late.get(student, 0)
    clock, zone = (
        history.sender(receipt.history, place).time,
        times.zone_of(manual.assignment.course),
    )
    return manual.deadline.seconds(student, times.local(clock, zone))


def better(
    manual: ManualMarks, student: str, receipt: Receipt, now: Scores | None
) -> Better | None:
    """Return the best earlier attempt, if it beats the newest and nobody has chosen one."""
    attempts = history.attempts(receipt.history)
    if len(attempts) < 2 or any(each.is_chosen for each in attempts):
        return None
    known, found = load(manual.assignment, student), []
    for place, attempt in enumerate(attempts[:-1]):
        then = (now if attempt.original == receipt.original else known.get(attempt.original)) or {}
        both = then.keys() & (then if now is None else now)
        late = lateness(manual, student, receipt, place)
        marks = total(manual, student, {k: then[k] for k in both}, late)
        late = manual.deadline.late.get(student, 0)
        newest = None if now is None else total(manual, student, {k: now[k] for k in both}, late)
        found += [Better(place + 1, marks, newest)] * (marks > (newest or 0))
    return max(found, key=lambda each: (each.marks, each.number), default=None)
