"""Sharing a class among tutors, each with a page of their own."""

import re
import secrets
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from m269_grader.course import files
from m269_grader.course.errors import Problem
from m269_grader.gradebook.manual_marks import ManualMarks
from m269_grader.marking.allocation import read_allocation
from m269_grader.marking.answers import Answer, Answers
from m269_grader.marking.deal import Deal
from m269_grader.marking.marking_page import render_page
from m269_grader.marking.student_rows import StudentFinder
from m269_grader.report.results import Result

NOBODY = "unassigned"


class Shares(NamedTuple):
    """Each tutor's answers, and the rows of a file that name no student with work."""

    answers: dict[str, Answers]
    strays: list[str]


def share(manual: ManualMarks, how: str, results: list[Result], answers: Answers) -> Shares:
    """Share the answers among tutors, and note that in the ledger. `how` is a number or a path."""
    # A page keeps its tutor's work in their browser, under a key that every later split shares.
    event = {"do": "split", "key": manual.ledger.split.get("key") or secrets.token_hex(8)}
    if re.fullmatch(r"-?\d+", how):
        deal = _deal(manual, answers, count=int(how))
        event |= deal.stored
        nothing_yet = {tutor: Answers() for tutor in deal.tutors}
        shares = Shares(nothing_yet | _by_tutor(answers, deal.tutor_of), strays=[])
    else:
        tutors, strays = read_allocation(Path(how), StudentFinder(results))
        by_tutor = _by_tutor(answers, lambda _, answer: tutors.get(answer.student, NOBODY))
        shares = Shares(by_tutor, strays)
    with manual.opened():
        manual.note([event])
        for column in answers:
            manual.offer_items(column)
    return shares


def _deal(manual: ManualMarks, answers: Answers, count: int) -> Deal:
    """Deal the answers to so many tutors, keeping to the last deal where that is possible."""
    most = len(_students(answers))
    if not 1 <= count <= most:
        raise Problem(f"--split needs from 1 to {most} tutors, one for each student.")
    deal = Deal(count, manual.ledger.split)
    deal.add(answers, [column for column in answers if not manual.questions[column].is_check])
    return deal


def _by_tutor(answers: Answers, tutor_of: Callable[[str, Answer], str]) -> dict[str, Answers]:
    """Return each tutor's answers, given a function from a column and an answer to its tutor."""
    shares: dict[str, Answers] = {}
    for column, to_question in answers.items():
        for answer in to_question:
            shares.setdefault(tutor_of(column, answer), {}).setdefault(column, []).append(answer)
    return shares


def _students(answers: Answers) -> set[str]:
    """Return the students who have any of these answers."""
    return {answer.student for to_question in answers.values() for answer in to_question}


def write(manual: ManualMarks, answers: Answers, tutor: str, folder: Path) -> Path:
    """Write one tutor's page, with nothing but their own answers."""
    key = files.digest(ascii([manual.ledger.split["key"], tutor.casefold()]).encode())
    path = folder / f"{manual.assignment.name}-{files.safe_name(tutor)}.html"
    dealt_with = _changes_dealt_with(manual, _students(answers))
    files.write(path, render_page(manual, answers, key=key, tutor=tutor, met=dealt_with))
    return path


def _changes_dealt_with(manual: ManualMarks, students: set[str]) -> dict[str, list[str]]:
    """Return the ids of the markers' changes that the course already has, by student.

    A tutor's browser keeps their earlier changes, and their new page must not apply these again.
    """
    by_student = defaultdict[str, set[str]](set)
    for key, change_ids in manual.ledger.seen.items():
        if key is None:  # changes to rubrics and flags are nobody's
            by_student[""] |= change_ids
        elif key.student in students:
            by_student[key.student] |= change_ids
    return {student: sorted(change_ids) for student, change_ids in by_student.items()}
