"""The rows of a table that a person has saved, as text or as a workbook."""

import io
import re
import warnings
from pathlib import Path
from typing import Any

from m269_grader.course import files
from m269_grader.course.errors import Problem
from m269_grader.lms.table import SEPARATORS, Table

Rows = list[list[str]]


def sheets(path: Path) -> dict[str, Rows]:
    """Return a workbook's sheets by name, or a text file's rows under each possible separator."""
    data = path.read_bytes()
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise Problem(f"{path} is an old or a protected workbook. Save it as .xlsx or as CSV.")
    if not data.startswith(b"PK\3\4"):
        text = files.decode(data)[0]
        return {s: [[f.value for f in row] for row in Table(text, s).rows] for s in SEPARATORS}
    import openpyxl

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            books = [openpyxl.load_workbook(io.BytesIO(data), data_only=x) for x in (True, False)]
    except Exception:  # it has no error of its own
        raise Problem(f"{path} can't be read as a workbook. Save it as .xlsx or as CSV.") from None
    return {
        values.title: [[*map(_text, *pair)] for pair in zip(values.rows, formulas.values)]
        for values, formulas in zip(*(each.worksheets for each in books))
    }


def _text(cell: Any, formula: Any) -> str:
    """Neither a formula that was never worked out, nor 75%, may pass for a blank or for 0.75."""
    value = formula if cell.value is None else cell.value
    if type(value) in (int, float) and "%" in re.sub(r'".*?"|\\.', "", cell.number_format):
        return f"{value * 100:.15g}%"
    return "" if value is None else f"{value:.15g}" if type(value) is float else str(value).strip()


def cell(row: list[str], at: int) -> str:
    """Return a cell. Spreadsheets leave out the empty ones at the end of a row."""
    return row[at] if at < len(row) else ""
