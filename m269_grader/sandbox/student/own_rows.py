"""Turning the rows of a student's own test table into cases, to be judged outside."""

import ast
from contextlib import suppress
from typing import Any

from m269_coach import storing
from m269_coach.cases import is_only_data
from m269_grader.sandbox.protocol import Rows
from m269_util import Case, Dialogue, Fresh, Valid, case_from_row, row_advice, row_error, text_of

MOST_ROWS = 100


def as_cases(step: Rows, names: dict[str, Any]) -> str:
    """Return the rows of a test table that a student wrote, as JSON for the grader to mark.

    Each is its name, its case or else why it is of no use, and any advice for if it fails. With no
    table, return "".
    """
    table = names.get(step.table)
    if not isinstance(table, list | tuple):
        return ""
    return storing.dumps([_named_case(step.function, row) for row in table[: MOST_ROWS + 1]])


def _named_case(function: str, row: Any) -> tuple[str, Case | str, str]:
    """Return a row's name, its case or else what is wrong with the row, and any advice."""
    if error := row_error(row):
        return "", error, ""
    name, case, advice = "".join(row[0]), case_from_row(row, function), row_advice(row, function)
    if isinstance(case.expected, Valid | Dialogue) or any(isinstance(x, Fresh) for x in row):
        return name, "must have plain inputs or a Script, and a plain result or Raises", ""
    with suppress(ValueError, SyntaxError, TypeError):
        if is_only_data(case):
            ast.literal_eval(text_of(case.inputs))  # or the case's code couldn't make them
            return name, case, advice
    return name, advice or "must hold only numbers, strings and collections, or else a Script", ""
