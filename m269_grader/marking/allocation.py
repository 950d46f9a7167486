"""Reading a file that says which tutor marks each student."""

import re
from pathlib import Path
from typing import NamedTuple

from m269_grader.course.errors import Problem
from m269_grader.lms.rows import Rows, cell, read_sheets
from m269_grader.marking.student_rows import StudentFinder

TUTOR = re.compile(r"(?i)\b(tutor|marker|grader|ta|assistant|bewerter|markierung)s?\b")


class Allocation(NamedTuple):
    """Each student's tutor, and the cells that name no student with work."""

    tutors: dict[str, str]
    strays: list[str]


class _AllocatedRow(NamedTuple):
    """A row of the file: the text that names a student, whom it may mean, and their tutor."""

    text: str
    students: set[str]
    tutor: str


def read_allocation(path: Path, finder: StudentFinder) -> Allocation:
    """Return who marks whom, with one spelling of each tutor's name."""
    tutors, strays = dict[str, str](), []
    for row in _allocated_rows(path, finder):
        tutor = " ".join(row.tutor.split())
        if len(row.students) > 1:
            either = " or ".join(sorted(row.students))
            raise Problem(f'in {path}, "{row.text}" could be {either}. Use the ids.')
        if not row.students:
            strays.append(row.text)
        elif tutor:
            first = tutors.setdefault(min(row.students), tutor)
            if first.casefold() != tutor.casefold():
                raise Problem(f"{path} gives {row.text} to {first} and to {tutor}. Keep one.")
    if not tutors:
        raise Problem(f"{path} gives no student a tutor. Fill in that column first.")
    spellings = {name.casefold(): name for name in reversed(tutors.values())}
    respelt = {student: spellings[name.casefold()] for student, name in tutors.items()}
    return Allocation(respelt, strays)


def _allocated_rows(path: Path, finder: StudentFinder) -> list[_AllocatedRow]:
    """Return the rows of the sheets that have a tutors' column, or else of those of two columns."""
    titled, untitled = list[_AllocatedRow](), list[_AllocatedRow]()
    for rows in read_sheets(path).values():
        if found := _find_tutors_column(path, rows, finder):
            body, tutor_column = found
            titled += _pair_with_students(body, tutor_column, finder)
        elif max(map(_filled_cells, rows), default=0) == 2:
            allocated = _pair_with_students(rows, tutor_column=1, finder=finder)
            tutors = [row.tutor for row in allocated if row.students]
            if len(set(tutors)) < len(tutors):  # if nothing repeats, they may be students' names
                untitled += allocated
    if not (titled or untitled):
        need = 'a column of the ids in marks.csv, and one called "tutor" or "Marker"'
        raise Problem(f"{path} doesn't say who marks whom. It needs {need}.")
    return titled or untitled


def _find_tutors_column(path: Path, rows: Rows, finder: StudentFinder) -> tuple[Rows, int] | None:
    """Return the rows below the titles and the tutors' column, if a title names that column."""
    for header, titles in enumerate(rows):
        if any(map(finder.by_id, titles)):
            break
        columns = [
            column for column, title in enumerate(titles) if TUTOR.search(title.replace("_", " "))
        ]
        if not columns or _filled_cells(titles) < 2:
            continue
        body, by_partition = rows[header + 1 :], dict[tuple[int, ...], int]()
        for column in columns:  # a tutor's name and their email share the class in the same way
            cells = [cell(row, column).casefold() for row in body]
            if any(cells):
                by_partition.setdefault(tuple(map(cells.index, cells)), column)
        if len(by_partition) > 1:
            both = " and ".join(f'"{titles[column]}"' for column in by_partition.values())
            raise Problem(f"in {path}, {both} could each say who marks whom. Keep one.")
        return body, next(iter(by_partition.values()), columns[0])
    return None


def _pair_with_students(
    body: Rows, tutor_column: int, finder: StudentFinder
) -> list[_AllocatedRow]:
    """Pair each row's tutor with its student, from the column that names the most students."""
    best, best_rank = list[_AllocatedRow](), (0, 0)
    for column in range(max(map(len, body), default=0)):
        if column == tutor_column:
            continue
        rows = [
            _AllocatedRow(text, finder.by_id_or_name(text), tutor=cell(row, tutor_column))
            for row in body
            if (text := cell(row, column))
        ]
        named = sum(len(row.students) == 1 for row in rows)
        rank = named, sum(bool(finder.by_id(row.text)) for row in rows)
        if named and rank > best_rank:
            best, best_rank = rows, rank
    return best


def _filled_cells(row: list[str]) -> int:
    """Return how many cells of a row aren't empty."""
    return sum(map(bool, row))
