"""Finding the table of marks in a copy of marks.csv or marks.xlsx, however it was saved."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from m269_grader.course.errors import Problem
from m269_grader.lms.rows import Rows, cell
from m269_grader.lms.spellings import plain
from m269_grader.marking.student_rows import StudentFinder

Cells = dict[str, str]  # one student's, by title


class TypedTable(NamedTuple):
    """Each student's cells, and the ids in the filled rows that are no student's."""

    students: dict[str, Cells]
    strays: list[str]


def typed_number(text: str) -> float | None:
    """Return the number of marks in a cell, or None if it holds something else.

    >>> typed_number("2,5"), typed_number("'3"), typed_number("-1"), typed_number("75%")
    (2.5, 3.0, None, None)
    """
    match = re.fullmatch(r"'?\+?(\d+[.,]?\d*|[.,]\d+)", text)
    return float(match[1].replace(",", ".")) if match else None


def rows_of_marks(path: Path, sheets: Iterable[Rows], columns: Collection[str]) -> Rows:
    """Return the rows, from the titles down, of the only sheet with students and these columns."""
    wanted, tables = {plain(column) for column in columns}, []
    for rows in sheets:
        for position, row in enumerate(rows):
            titles = {plain(title) for title in row}
            if "student" in titles and titles & wanted:
                tables.append(rows[position:])
                break
    if not tables:
        choices = " or ".join(f'"{column}"' for column in columns)
        cause = f'{path} has no row of titles with "student" and {choices}'
        raise Problem(f"{cause}. Start from a copy of marks.xlsx.")
    if len(tables) > 1:
        raise Problem(f"{path} has more than one sheet of marks. Keep one.")
    return tables[0]


def refuse_split_marks(path: Path, rows: Rows, columns: Iterable[str], out_of: float) -> None:
    """Refuse a row in which a mark such as 2,5 became two cells, and pushed the rest along."""
    titles = [plain(title) for title in rows[0]]
    mark_positions = [titles.index(title) for title in map(plain, columns) if title in titles]
    for row in rows[1:]:
        if len(row) <= len(titles):
            continue
        max_is_in_place = "max" in titles and typed_number(row[titles.index("max")]) == out_of
        digits_follow_a_mark = any(row[position + 1].isdigit() for position in mark_positions)
        if any(row[len(titles) :]) or (digits_follow_a_mark and not max_is_in_place):
            advice = "Put a mark with a decimal comma in quotes, or use marks.xlsx."
            who = row[titles.index("student")]
            raise Problem(f"in {path}, the row of {who} has more cells than the titles. {advice}")


def other_columns(rows: Rows, known_titles: Iterable[str]) -> list[str]:
    """Return the titles of the columns that aren't among these, and have something in them."""
    known = {plain(title) for title in known_titles}
    return [
        cell(rows[0], position)
        for position in range(max(map(len, rows)))
        if plain(cell(rows[0], position)) not in known
        and any(cell(row, position) for row in rows[1:])
    ]


def read_table(path: Path, rows: Rows, titles: list[str], finder: StudentFinder) -> TypedTable:
    """Return each student's cells under these titles, refusing a row whose student is unclear."""
    positions = _positions(path, rows[0], titles)
    id_position, table = positions.pop("student"), TypedTable({}, [])
    for row in rows[1:]:
        if row == rows[0]:
            continue
        cells = {title: cell(row, position) for title, position in positions.items()}
        typed_id = cell(row, id_position)
        students = sorted(finder.by_id(typed_id))
        if len(students) > 1:
            either = " or ".join(students)
            raise Problem(f'in {path}, "{typed_id}" could be {either}. Use marks.xlsx.')
        if not students:
            if any(cells.values()):
                table.strays.append(typed_id or "a row with no student")
        elif table.students.setdefault(students[0], cells) != cells:
            raise Problem(f"{path} has two different rows for {typed_id}. Keep one.")
    return table


def _positions(path: Path, header: list[str], titles: list[str]) -> dict[str, int]:
    """Return where "student" and each of these titles is, ignoring case if no spelling is exact."""
    positions = {}
    for title in ["student", *titles]:
        exact = [position for position, text in enumerate(header) if text == title]
        matches = exact or [
            position
            for position, text in enumerate(header)
            if plain(text) == plain(title) and text not in titles
        ]
        if len(matches) > 1:
            raise Problem(f'{path} has two columns called "{title}". Remove one.')
        if matches:
            positions[title] = matches[0]
    return positions
