"""The cells of a notebook that is kept as text: a script, marimo's Python, or MyST Markdown."""

import ast
import re
import textwrap

from m269_grader.analysis.names import parse
from m269_grader.analysis.notebook import Cell, new_cell
from m269_grader.analysis.statements import pieces
from m269_grader.course.errors import Unreadable

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
MARIMO = re.compile(r"(?m)^\w+ *= *marimo\.App\(")
FENCE = r"(?ms)^(`{3,}|:{3,}) *%s[^\n]*\n(.*?)^\1[ \t]*$"
MYST = re.compile(FENCE % r"\{(?:code-cell|python)\}")
JUPYTEXT = re.compile(FENCE % "i?python")
OPTIONS = re.compile(r"\A(?:---\n(?s:.*?)\n---\n|(?::[\w-]+:.*\n)+)")
MARKER = re.compile(r"(<{7}|>{7}|\|{7})( .*)?|={7}")


def of_script(text: str) -> list[Cell]:
    """Split at an export's cell markers, and further wherever that confines a syntax error."""
    parts: list[str] = []
    for part in re.split(r"(?m)^(?=# ?(?:In ?\[.*\]:|%%))", text):
        parts += [part] if parse(part)[1] else pieces(part)
    return [new_cell("code", part.strip("\n")) for part in parts if part.strip()]


def of_marimo(text: str) -> list[Cell]:
    """Take each cell's code out of the function that marimo wraps it in."""
    if not (tree := parse(text)[1]):
        raise Unreadable("is a marimo notebook that isn't valid Python")
    lines, cells = text.split("\n"), []
    for node in tree.body:
        marks = [lines[each.lineno - 1] for each in getattr(node, "decorator_list", [])]
        is_cell = any(re.match(r"@\w+\.cell\b", each) for each in marks)
        if isinstance(node, ast.With) or (is_cell and isinstance(node, FUNCTIONS)):
            body = node.body[:-1] if isinstance(node.body[-1], ast.Return) else node.body
            rows = lines[_first_line(body[0]) - 1 : body[-1].end_lineno] if body else []
            cells.append(_marimo_cell("\n".join(r.removeprefix("    ") for r in rows), body))
        elif isinstance(node, (*FUNCTIONS, ast.ClassDef)) and marks:
            start = node.decorator_list[0].end_lineno
            cells.append(new_cell("code", "\n".join(lines[start : node.end_lineno])))
        elif isinstance(node, ast.Expr) and "_unparsable_cell" in lines[node.lineno - 1]:
            cells.append(new_cell("code", _text_in(node)))
    return [each for each in cells if not re.fullmatch(r"\s*(import marimo.*)?", each["source"])]


def _first_line(node: ast.stmt) -> int:
    return min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])


def _marimo_cell(code: str, body: list[ast.stmt]) -> Cell:
    is_text = len(body) == 1 and code.startswith("mo.md(")
    return new_cell("markdown", _text_in(body[0])) if is_text else new_cell("code", code)


def _text_in(node: ast.stmt) -> str:
    texts = [each.value for each in ast.walk(node) if isinstance(each, ast.Constant)]
    return textwrap.dedent(str(texts[0])).strip("\n") if texts else ""


def fences(text: str) -> re.Pattern[str] | None:
    """Return what finds the code cells, if this is a notebook in Markdown."""
    if text.count("```") + text.count(":::") > 8000:  # more than any notebook has cells for
        return None
    is_jupytext = re.match(r"\s*---\n(?:.*\n){0,40}?\s*(jupytext|kernelspec):", text)
    return MYST if MYST.search(text) else JUPYTEXT if is_jupytext else None


def of_markdown(text: str, fence: re.Pattern[str]) -> list[Cell]:
    """Return the fenced code, and the text between."""
    cells: list[Cell] = []
    for number, part in enumerate(fence.split(OPTIONS.sub("", text))):
        if number % 3 == 2:
            cells.append(new_cell("code", OPTIONS.sub("", part).strip("\n")))
        elif number % 3 == 0:
            cells += [new_cell("markdown", t.strip()) for t in re.split(r"(?m)^\+\+\+.*", part)]
    return [each for each in cells if each["source"]]


def sides(text: str) -> tuple[str, str] | None:
    """Return the two versions of a file that git left with conflict markers."""
    if "<<<<<<< " not in text:
        return None
    ours, theirs, side, conflicts = list[str](), list[str](), ">", 0
    for line in text.splitlines(keepends=True):
        if (
            MARKER.fullmatch(line.rstrip())
            and line[0] in {">": "<", "<": "|=", "|": "=", "=": ">"}[side]
        ):
            side, conflicts = line[0], conflicts + (line[0] == ">")
        else:
            ours += [line] * (side in "><")
            theirs += [line] * (side in ">=")
    return ("".join(ours), "".join(theirs)) if conflicts else None
