"""From one file's bytes to a plain notebook, whatever the file is called."""

import codecs
import json
import re
import sys
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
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
    """The notebook that was read from a file, and what was done to read it.

    >>> reading = read("work.py", "prize = '£5'".encode("cp1252"))
    >>> reading.notebook["cells"][0]["source"], reading.kind, reading.notes
    ("prize = '£5'", 'Python code', ['read as CP1252'])
    """

    notebook: Notebook
    notes: list[str] = field(default_factory=list)
    kind: str = ""  # what the file is, if it isn't a Jupyter notebook
    is_repaired: bool = False


def read(name: str, data: bytes) -> Reading:
    """Return the notebook in a file's bytes, or raise Unreadable with words to follow its name."""
    text, encoding = files.decode(data)
    notes = []
    if encoding != "utf-8":
        notes.append(f"read as {encoding.upper()}")
    elif data.startswith(codecs.BOM_UTF8):
        notes.append("read as UTF-8 with a byte-order mark")
    text = text.lstrip("\ufeff").rstrip("\0\x1a")
    sides = formats.sides(text)
    if not sides:
        return replace(_read_text(name, text), notes=notes)
    with suppress(Unreadable):
        ours, theirs = (_read_text(name, side) for side in sides)
        if _lines_of_work(ours) == _lines_of_work(theirs):
            notes.append("it has git conflict markers, but both sides hold the same work")
            return replace(ours, notes=notes, is_repaired=True)
    raise Unreadable(CONFLICTED)


def _lines_of_work(reading: Reading) -> list[str]:
    """Return the lines of all the notebook's cells, without blank lines or trailing spaces."""
    lines = (line for cell in reading.notebook["cells"] for line in cell["source"].split("\n"))
    return [line.rstrip() for line in lines if line.strip()]


def _read_text(name: str, text: str) -> Reading:
    """Return the notebook in a file's text, whose format is told from how it starts."""
    start = text[:2000].lstrip().lower()
    if not text.strip():
        raise Unreadable("is empty")
    if start.startswith("%pdf"):
        raise Unreadable("is a PDF, not a notebook")
    if start.startswith("{\\rtf"):
        raise Unreadable("is a rich text document, not a notebook")
    if start.startswith("<"):
        raise Unreadable("is an HTML page, not a notebook")
    if start.startswith("{"):
        return _read_jupyter_notebook(text)
    return _read_script_or_markdown(name, _clean_text(text))


def _read_script_or_markdown(name: str, text: str) -> Reading:
    """Return the notebook made from a Python script, a marimo notebook or a Markdown notebook."""
    is_python = name.lower().endswith(".py")
    fence = None if is_python else formats.fences(text[:TEXT])
    is_code = (is_python or defined_by_text(text[:TEXT])) and not name.lower().endswith(PROSE)
    if "\0" in text or not (fence or is_code):
        raise Unreadable("is neither a notebook nor Python")
    _check_size([text], len(text))
    if fence:
        cells = list(islice(formats.of_markdown(text, fence), CELLS + 1))  # enough to refuse it
        kind = "a MyST or Markdown notebook"
    elif formats.MARIMO.search(text):
        cells, kind = formats.of_marimo(text), "a marimo notebook"
    else:
        cells, kind = formats.of_script(text), SCRIPT
    return Reading(_checked_notebook(cells), kind=kind, is_repaired=True)


def _read_jupyter_notebook(text: str) -> Reading:
    """Return the notebook in the JSON of an .ipynb file, of version 3 or 4, without its outputs."""
    document = _load_json(text)
    try:
        cells = document["cells"] if "cells" in document else document["worksheets"][0]["cells"]
        language = _dict_or_empty(_dict_or_empty(document.get("metadata")).get("language_info"))
        _check_cell_count(cells)
        cells = [_clean_cell(cell) for cell in cells]
    except (LookupError, TypeError, AttributeError):
        raise Unreadable("is JSON, but doesn't have a notebook's cells") from None
    return Reading(_checked_notebook(cells, python_version=str(language.get("version"))[:20]))


def _load_json(text: str) -> Any:
    """Return the value of a JSON text, or raise Unreadable to say how the text is damaged."""
    if _has_too_many_values(text):
        raise Unreadable(f"has over the limit of {VALUES:,} JSON values")
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        if error.msg.startswith("Unterminated") or not re.search(r"[]}]", text[error.pos :]):
            raise Unreadable("was cut short") from None
        raise Unreadable(f"is damaged at line {error.lineno}, where it isn't valid JSON") from None
    except (ValueError, RecursionError):
        raise Unreadable("is damaged: it isn't a notebook's JSON") from None


def _has_too_many_values(text: str) -> bool:
    """Tell whether a JSON text has over VALUES values, without the memory that parsing takes."""
    if sum(map(text.count, ",[{")) <= VALUES:
        return False
    text = text.replace("\\\\", "").replace('\\"', "")  # now every quote starts or ends a string
    if text.count('"') > 4 * VALUES:  # a value has one string, and one more for its key
        return True
    outside_strings = re.sub('"[^"]*"?', "", text)
    return sum(map(outside_strings.count, ",[{")) > VALUES


def _clean_cell(saved: dict[str, Any]) -> Cell:
    """Return a valid cell with only the text, nbgrader labels and pictures of a saved cell."""
    kind = saved["cell_type"] if saved["cell_type"] in ("code", "raw") else "markdown"
    source = saved.get("source", saved.get("input"))  # version 3 called it `input`
    cell = notebook.new_cell(kind, _clean_text(source))
    if labels := _valid_labels(saved):
        cell["metadata"]["nbgrader"] = labels | {"schema_version": 3}
    attachments = _dict_or_empty(saved.get("attachments"))
    pictures = {name: _images_in(attachment) for name, attachment in attachments.items()}
    if pictures and kind != "code":
        cell["attachments"] = pictures
    return cell


def _valid_labels(saved: dict[str, Any]) -> dict[str, Any]:
    """Return the nbgrader labels of a saved cell, leaving out any of the wrong type."""
    given = _dict_or_empty(_dict_or_empty(saved.get("metadata")).get("nbgrader"))
    labels = {key: given[key] for key, wanted in LABELS.items() if type(given.get(key)) is wanted}
    if type(given.get("points")) in (int, float) and abs(given["points"]) < 1e9:
        labels["points"] = given["points"]
    return labels


def _images_in(attachment: object) -> dict[str, str]:
    """Return the images in a cell's attachment, by their MIME types."""
    forms = _dict_or_empty(attachment)
    return {mime: _clean_text(data) for mime, data in forms.items() if mime.startswith("image/")}


def _dict_or_empty(value: object) -> dict[str, Any]:
    """Return the value if it is a dictionary, and otherwise an empty dictionary."""
    return value if isinstance(value, dict) else {}


def _clean_text(value: Any) -> str:
    """Return a string, or a list of lines, as one string of valid Unicode with Unix line ends."""
    return re.sub("\r\n?", "\n", "".join(value or "").encode(errors="replace").decode())


def _check_cell_count(cells: list[Cell]) -> None:
    """Raise Unreadable if there are more cells than a notebook may have."""
    if len(cells) > CELLS:
        raise Unreadable(f"has over the limit of {CELLS:,} cells")


def _check_size(code: list[str], characters: int) -> None:
    """Raise Unreadable if the work has too many characters, or too many lines of code."""
    if characters > TEXT:
        raise Unreadable(f"has over the limit of {TEXT:,} characters of code and text")
    if sum(text.count("\n") + text.count(";") for text in code) > LINES:
        raise Unreadable(f"has over the limit of {LINES:,} lines of code for a whole submission")


def _checked_notebook(cells: list[Cell], python_version: str = "") -> Notebook:
    """Return a notebook of the cells, unless they are over a limit or have a git conflict."""
    _check_cell_count(cells)
    code = [cell["source"] for cell in cells if notebook.is_code(cell)]
    # Colab puts pasted pictures into a text cell's own text.
    words = [re.sub(r"base64,[\w+/=]+", "", c["source"]) for c in cells if not notebook.is_code(c)]
    _check_size(code, sum(map(len, code + words)))
    if any(defined_by_text(source) and formats.sides(source) for source in code):
        raise Unreadable(CONFLICTED)
    metadata = {"kernelspec": notebook.KERNEL}
    version = re.match(r"3\.(\d+)", python_version)
    if version and int(version[1]) > sys.version_info.minor:  # only a newer Python matters
        metadata["language_info"] = {"name": "python", "version": version[0]}
    return notebook.new_notebook(cells, metadata)
