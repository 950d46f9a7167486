"""Turning the rows of a student's own test table into cases, as text."""

import ast
import json
from contextlib import suppress
from typing import Any

from m269_coach.cases import taken_apart
from m269_grader.sandbox.protocol import Rows, steady
from m269_util import Dialogue, Fresh, InPlace, Valid, row_error

MOST_ROWS = 100


def as_cases(step: Rows, names: dict[str, Any]) -> str:
    """Return JSON: for each row, its name and code, its result or errors, and why it is no use."""
    table = names.get(step.table)
    if not isinstance(table, list | tuple):
        return ""
    return json.dumps([_case(step.function, row) for row in table[: MOST_ROWS + 1]])


def _case(function: str, row: Any) -> tuple[str, str, str, list[str], str]:
    if error := row_error(row):
        return "", "", "", [], error
    title, *inputs, expected = row
    if isinstance(expected, Valid | Dialogue) or any(isinstance(x, Fresh) for x in inputs):
        return title, "", "", [], "must have plain inputs or a Script, and a plain result or Raises"
    script, inputs, wanted, raises = taken_apart(row)
    with suppress(ValueError, SyntaxError, TypeError):
        ast.literal_eval(steady([inputs, wanted]))
        code = script or f"{function}({', '.join(map(steady, inputs))})"
        if isinstance(expected, InPlace):
            code = f"inputs = {steady(inputs)}\n{function}(*inputs)\ninputs[0]"
        return title, code, steady(wanted), raises, ""
    return title, "", "", [], "must hold only numbers, strings and collections, or else a Script"
