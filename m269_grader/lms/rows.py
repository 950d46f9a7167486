"""The rows of a table that a person has saved, as text or as a workbook."""

import io
import re
import warnings
from pathlib import Path
from typing import Any

from m269_grader.course import files
from m269_grader.course.errors import Problem
from m269_grader.lms.table import SEPARATORS, CsvTable

Rows = list[list[str]]


def read_sheets(path: Path) -> dict[str, Rows]:
    """Return a workbook's sheets by name, or a text file's rows under each possible separator."""
    data = path.read_bytes()
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise Problem(f"{path} is an old or a protected workbook. Save it as .xlsx or as CSV.")
    if data.startswith(b"PK\3\4"):
        return _workbook_sheets(path, data)
    text = files.decode(data)[0]
    return {
        separator: [[field.value for field in row] for row in CsvTable(text, separator).rows]
        for separator in SEPARATORS
    }


def _workbook_sheets(path: Path, data: bytes) -> dict[str, Rows]:
    """Return the text in each cell of an Excel workbook, by the sheets' names."""
    import openpyxl  # it is slow to load

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            with_values = openpyxl.load_workbook(io.BytesIO(data), data_only=True)
            with_formulas = openpyxl.load_workbook(io.BytesIO(data))
    except Exception:  # it has no error of its own
        raise Problem(f"{path} can't be read as a workbook. Save it as .xlsx or as CSV.") from None
    return {
        values.title: [[*map(_cell_text, *pair)] for pair in zip(values.rows, formulas.values)]
        for values, formulas in zip(with_values.worksheets, with_formulas.worksheets)
    }


def _cell_text(cell: Any, formula: Any) -> str:
    """Return a workbook's cell as text, or its formula if that was never worked out.

    Such a formula mustn't pass for a blank, nor 75% for 0.75.
    """
    value = formula if cell.value is None else cell.value
    if type(value) in (int, float) and "%" in re.sub(r'".*?"|\\.', "", cell.number_format):
        return f"{value * 100:.15g}%"
    if type(value) is float:
        return f"{value:.15g}"
    return "" if value is None else str(value).strip()


def cell(row: list[str], column: int) -> str:
    """Return a row's cell. Spreadsheets leave out the empty ones at the end of a row."""
    return row[column] if column < len(row) else ""
