"""Sharing a class among tutors, each with a page of their own."""

import re
import secrets
from collections import defaultdict
from collections.abc import Callable
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from m269_grader.course import files
from m269_grader.course.errors import Problem
from m269_grader.gradebook.manual_marks import ManualMarks
from m269_grader.lms.rows import Rows, cell, sheets
from m269_grader.marking import student_rows
from m269_grader.marking.answers import Answer, Answers
from m269_grader.marking.deal import Deal
from m269_grader.marking.page import page
from m269_grader.report.results import Result

TUTOR = re.compile(r"(?i)\b(tutor|marker|grader|ta|assistant|bewerter|markierung)s?\b")
NOBODY = "unassigned"
Pair = tuple[set[str], str, str]  # whom a cell may mean, its text, and their tutor


class Shares(NamedTuple):
    """Each tutor's answers, and the rows of a file that name no student with work."""

    answers: dict[str, Answers]
    strays: list[str]


def share(manual: ManualMarks, how: str, results: list[Result], answers: Answers) -> Shares:
    """Deal the answers to so many tutors, or as a file says, and remember that in the ledger."""
    students = sorted({each.student for own in answers.values() for each in own})
    # A page keeps its tutor's work in their browser, under a key that every later split shares.
    event = {"do": "split", "key": manual.ledger.split.get("key") or secrets.token_hex(8)}
    if re.fullmatch(r"-?\d+", how):
        if not 1 <= (count := int(how)) <= len(students):
            raise Problem(f"--split needs from 1 to {len(students)} tutors, one for each student.")
        deal = Deal(count, manual.ledger.split)
        deal.add(answers, [column for column in answers if not manual.questions[column].is_check])
        event, strays, tutor_of = event | deal.stored, list[str](), deal.tutor_of
        shares = {tutor: Answers() for tutor in deal.tutors}
    else:
        tutors, strays = _read(Path(how), results)
        spellings = {name.casefold(): name for name in reversed(tutors.values())}
        shares = {}

        def tutor_of(_column: str, answer: Answer, /) -> str:
            return spellings.get(tutors.get(answer.student, "").casefold(), NOBODY)

    for column, own in answers.items():
        for each in own:
            shares.setdefault(tutor_of(column, each), {}).setdefault(column, []).append(each)
    with manual.opened():
        manual.note([event])
        for column in answers:
            manual.offer_items(column)
    return Shares(shares, strays)


def _read(path: Path, results: list[Result]) -> tuple[dict[str, str], list[str]]:
    by_id, names = student_rows.finder(results), defaultdict[str, set[str]](set)
    for each in (one for one in results if one.sender.name):
        names[each.sender.name.casefold()].add(each.student)
    titled, untitled = list[Pair](), list[Pair]()
    for rows in sheets(path).values():
        body, column = _tutors_column(path, rows, by_id)
        options = []
        for at in (n for n in range(max(map(len, body), default=0)) if n != column):
            pairs = [(cell(row, at), cell(row, column)) for row in body if cell(row, at)]
            found = [(by_id(x) or names.get(x.casefold(), set()), x, y) for x, y in pairs]
            rank = sum(len(who) == 1 for who, *_ in found), sum(bool(by_id(x)) for x, _ in pairs)
            options += [(rank, found)] * bool(rank[0])
        best = max(options, key=lambda each: each[0])[1] if options else []
        if body is not rows:
            titled += best
        elif len({tutor for who, _, tutor in best if who}) < sum(bool(who) for who, *_ in best):
            untitled += best  # a column in which nothing repeats is more likely their names
    if not (titled or untitled):
        need = 'a column of the ids in marks.csv, and one called "tutor" or "Marker"'
        raise Problem(f"{path} doesn't say who marks whom. It needs {need}.")
    tutors, strays = dict[str, str](), []
    for who, text, tutor in titled or untitled:
        tutor = " ".join(tutor.split())
        if len(who) > 1:
            raise Problem(f'in {path}, "{text}" could be {" or ".join(sorted(who))}. Use the ids.')
        if not who:
            strays.append(text)
        elif tutor and tutors.setdefault(min(who), tutor).casefold() != tutor.casefold():
            raise Problem(f"{path} gives {text} to {tutors[min(who)]} and to {tutor}. Keep one.")
    if not tutors:
        raise Problem(f"{path} gives no student a tutor. Fill in that column first.")
    return tutors, strays


def _tutors_column(path: Path, rows: Rows, by_id: Callable[[str], set[str]]) -> tuple[Rows, int]:
    """Return the rows below the titles, and the column. A table of two columns needs no titles."""
    for header, row in enumerate(takewhile(lambda row: not any(map(by_id, row)), rows)):
        body, shares = rows[header + 1 :], dict[tuple[int, ...], int]()
        columns = [at for at, title in enumerate(row) if TUTOR.search(title.replace("_", " "))]
        if not columns or len([*filter(None, row)]) < 2:
            continue
        for at in columns:  # a tutor's name and their email share the class in the same way
            if any(cells := [cell(each, at).casefold() for each in body]):
                shares.setdefault(tuple(map(cells.index, cells)), at)
        if len(shares) > 1:
            both = " and ".join(f'"{row[at]}"' for at in shares.values())
            raise Problem(f"in {path}, {both} could each say who marks whom. Keep one.")
        return body, [*shares.values(), *columns][0]
    return (rows, 1) if max((len([*filter(None, x)]) for x in rows), default=0) == 2 else ([], 0)


def write(manual: ManualMarks, answers: Answers, tutor: str, folder: Path) -> Path:
    """Write one tutor's page, with nothing but their own answers."""
    key = files.digest(ascii([manual.ledger.split["key"], tutor.casefold()]).encode())
    path = folder / f"{manual.assignment.name}-{files.safe_name(tutor)}.html"
    files.write(path, page(manual, answers, key=key, tutor=tutor, met=_met(manual, answers)))
    return path


def _met(manual: ManualMarks, answers: Answers) -> dict[str, list[str]]:
    """Return the changes that the course has dealt with, by student, which a page doesn't redo."""
    met = defaultdict[str, set[str]](set)
    students = {each.student for own in answers.values() for each in own}
    for key, ids in manual.ledger.seen.items():
        if key is None or key[2] in students:
            met[key[2] if key else ""] |= ids  # those to rubrics and flags are nobody's
    return {student: sorted(ids) for student, ids in met.items()}
