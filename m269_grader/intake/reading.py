"""From one file's bytes to a plain notebook, whatever the file is called."""

import codecs
import json
import re
import sys
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from m269_grader.analysis import notebook
from m269_grader.analysis.names import defined_by_text
from m269_grader.analysis.notebook import Cell, Notebook
from m269_grader.course import files
from m269_grader.course.errors import Unreadable
from m269_grader.intake import formats

VALUES = 4_000_000  # in the JSON, each of which takes memory
CELLS = 2_000
TEXT = 1_000_000  # characters in all cells
LINES = 50_000  # of code, where a semicolon starts one too
SCRIPT = "Python code"
PROSE = (".md", ".rst", ".tex")
CONFLICTED = "has git conflict markers, so it holds two versions of the work"
LABELS = {"grade_id": str, "checksum": str, "grade": bool, "solution": bool, "locked": bool}


@dataclass(frozen=True)
class Reading:
    """A notebook, and what was done to get it."""

    notebook: Notebook
    notes: list[str] = field(default_factory=list)
    kind: str = ""  # what the file is, if it isn't a Jupyter notebook
    is_repaired: bool = False


def read(name: str, data: bytes) -> Reading:
    """Return the notebook in `data`. The message of Unreadable follows the file's name."""
    text, encoding = files.decode(data)
    notes = []
    if encoding != "utf-8" or data.startswith(codecs.BOM_UTF8):
        spelled = "UTF-8 with a byte-order mark" if encoding == "utf-8" else encoding.upper()
        notes.append(f"read as {spelled}")
    text = text.lstrip("\ufeff").rstrip("\0\x1a")
    if not (sides := formats.sides(text)):
        return replace(_reading(name, text), notes=notes)
    with suppress(Unreadable):
        ours, theirs = (_reading(name, each) for each in sides)
        if _work(ours) == _work(theirs):
            notes.append("it has git conflict markers, but both sides hold the same work")
            return replace(ours, notes=notes, is_repaired=True)
    raise Unreadable(CONFLICTED)


def _work(reading: Reading) -> list[str]:
    lines = (line for cell in reading.notebook["cells"] for line in cell["source"].split("\n"))
    return [line.rstrip() for line in lines if line.strip()]


def _reading(name: str, text: str) -> Reading:
    start = text[:2000].lstrip().lower()
    if not text.strip():
        raise Unreadable("is empty")
    if start.startswith("%pdf"):
        raise Unreadable("is a PDF, not a notebook")
    if start.startswith("<"):
        raise Unreadable("is an HTML page, not a notebook")
    if start.startswith("{"):
        return Reading(_notebook(*_cells_in(text)))
    text, is_python = _text(text), name.lower().endswith(".py")
    fence = None if is_python else formats.fences(text[:TEXT])
    is_code = is_python or defined_by_text(text[:TEXT])
    if "\0" in text or not (fence or (is_code and not name.lower().endswith(PROSE))):
        raise Unreadable("is neither a notebook nor Python")
    _check_size([text], len(text))
    if fence:
        cells, kind = formats.of_markdown(text, fence), "a MyST or Markdown notebook"
    elif formats.MARIMO.search(text):
        cells, kind = formats.of_marimo(text), "a marimo notebook"
    else:
        cells, kind = formats.of_script(text), SCRIPT
    return Reading(_notebook(cells), kind=kind, is_repaired=True)


def _cells_in(text: str) -> tuple[list[Cell], str]:
    """Return the cells, and the version of Python that last ran them."""
    if _has_too_many_values(text):
        raise Unreadable(f"has over the limit of {VALUES:,} JSON values")
    try:
        found = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        if error.msg.startswith("Unterminated") or not re.search(r"[]}]", text[error.pos :]):
            raise Unreadable("was cut short") from None
        raise Unreadable(f"is damaged at line {error.lineno}, where it isn't valid JSON") from None
    except (ValueError, RecursionError):
        raise Unreadable("is damaged: it isn't a notebook's JSON") from None
    try:
        cells = found["cells"] if "cells" in found else found["worksheets"][0]["cells"]
        version = _dict(_dict(found.get("metadata")).get("language_info")).get("version")
        # Too many are refused later.
        return cells if len(cells) > CELLS else [*map(_cell, cells)], str(version)[:20]
    except (LookupError, TypeError, AttributeError):
        raise Unreadable("is JSON, but doesn't have a notebook's cells") from None


def _has_too_many_values(text: str) -> bool:
    """Count without parsing, which is what would take the memory."""
    if sum(map(text.count, ",[{")) <= VALUES:
        return False
    text = text.replace("\\\\", "").replace('\\"', "")  # now every quote starts or ends a string
    if text.count('"') > 4 * VALUES:  # a value has one string, and one more for its key
        return True
    return sum(map(re.sub('"[^"]*"?', "", text).count, ",[{")) > VALUES


def _cell(found: dict[str, Any]) -> Cell:
    """Keep a cell's text, pictures and label. Version 3 called the text `input`."""
    kind = found["cell_type"] if found["cell_type"] in ("code", "raw") else "markdown"
    cell = notebook.new_cell(kind, _text(found.get("source", found.get("input"))))
    given = _dict(_dict(found.get("metadata")).get("nbgrader"))
    labels = {key: given[key] for key, wanted in LABELS.items() if type(given.get(key)) is wanted}
    if type(given.get("points")) in (int, float) and abs(given["points"]) < 1e9:
        labels["points"] = given["points"]
    if labels:
        cell["metadata"]["nbgrader"] = labels | {"schema_version": 3}
    pictures = {
        name: {mime: _text(data) for mime, data in _dict(each).items() if mime.startswith("image/")}
        for name, each in _dict(found.get("attachments")).items()
    }
    return cell | {"attachments": pictures} if pictures and kind != "code" else cell


def _dict(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: Any) -> str:
    return re.sub("\r\n?", "\n", "".join(value or "").encode(errors="replace").decode())


def _check_size(code: list[str], length: int) -> None:
    if length > TEXT:
        raise Unreadable(f"has over the limit of {TEXT:,} characters of code and text")
    if sum(text.count("\n") + text.count(";") for text in code) > LINES:
        raise Unreadable(f"has over the limit of {LINES:,} lines of code for a whole submission")


def _notebook(cells: list[Cell], version: str = "") -> Notebook:
    if len(cells) > CELLS:
        raise Unreadable(f"has over the limit of {CELLS:,} cells")
    # Colab puts pasted pictures into a text cell's own text.
    code = [cell["source"] for cell in cells if notebook.is_code(cell)]
    words = [re.sub(r"base64,[\w+/=]+", "", c["source"]) for c in cells if not notebook.is_code(c)]
    _check_size(code, sum(map(len, code + words)))
    if any(defined_by_text(each) and formats.sides(each) for each in code):
        raise Unreadable(CONFLICTED)
    metadata = {"kernelspec": notebook.KERNEL}
    if (found := re.match(r"3\.(\d+)", version)) and int(found[1]) > sys.version_info.minor:
        metadata["language_info"] = {"name": "python", "version": found[0]}  # only then it matters
    return notebook.new_notebook(cells, metadata)
