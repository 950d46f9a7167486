"""marks.csv."""

import csv
import io
from collections.abc import Iterable

from m269_grader.course import files
from m269_grader.report.pages import number
from m269_grader.report.results import Result


def as_text(text: str) -> str:
    """Return a cell that no spreadsheet will take for a formula."""
    text = files.one_line(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    """Return the text of a table."""
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue()


def marks_csv(results: list[Result], points: dict[str, float]) -> str:
    """Return the table of marks. Those that nobody has given yet are empty."""
    rows = [["student", "name", "status", *points, "total", "max", "notes"]]
    for each in results:
        scores = {mark.grade_id: mark.score for mark in each.marks}
        marks = [*map(scores.get, points), each.total, sum(points.values())]
        notes = [*each.notes, *(f"{mark.title} awaits its marker" for mark in each.awaiting)]
        who = map(as_text, [each.student, each.sender.name])
        rows.append([*who, each.status, *map(number, marks), as_text("; ".join(notes))])
    return as_csv(rows)
