"""The cells of a notebook that is kept as text: a script, marimo's Python, or Markdown.

jupytext reads percent scripts and Markdown. It is given only what it can read safely: a header
could tell it to start another program, and YAML can expand without limit. It reads marimo's
notebooks only by starting marimo, so those are taken apart here. Nothing is ever run.
"""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import suppress

from m269_grader.analysis.names import parse, span
from m269_grader.analysis.notebook import Cell, is_code, new_cell
from m269_grader.analysis.statements import pieces
from m269_grader.course.errors import Unreadable

SCRIPT_CELL = re.compile(r"(?m)^(?=# ?(?:In ?\[.*\]:|%%))")  # nbconvert's marker, or an editor's
PERCENT_MARKER = re.compile(r"(?m)^# ?%%")
SCRIPT_HEADER = re.compile(r"\A(?:#!.*\n)?(?:#.*coding[:=].*\n)?(?:# ---\n(?:#.*\n)*?# ---\n)?")
MOST_PERCENT_WORK = 500_000  # lines times markers and fences, at each of which jupytext reads on
LONGEST_PERCENT_LINE = 2_000
MOST_MARKER_TEXT = 50_000  # characters, from which jupytext parses each cell's metadata

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
MARIMO = re.compile(r"(?m)^\w+ *= *marimo\.App\(")
MARIMO_BOILERPLATE = re.compile(r"\s*(import marimo.*)?")

OPENING_FENCE = r"(?m)^(`{3,}|:{3,}) *%s.*\n"
DIRECTIVE_FENCE = re.compile(OPENING_FENCE % r"\{(?:code-cell\}|python[ ,}])")  # MyST, Quarto, Rmd
PYTHON_FENCE = re.compile(OPENING_FENCE % "i?python")
JUPYTEXT_HEADER = re.compile(r"\s*---\n(?:.*\n){0,40}?\s*(jupytext|kernelspec):")
MOST_FENCES = 8000  # more than any notebook has cells for
YAML = re.compile(r"\A(?:---\n(?s:.*?)\n---\n|(?::[\w-]+:.*\n)+)")  # a header, or a cell's options
MYST_DIRECTIVE = re.compile(r"(?m)^ {0,3}[`~]{3,}[ \t]*\{(?:code|raw)-cell\}.*")
MYST_BREAK = re.compile(r"(?m)^\+\+\+.*")

CONFLICT_MARKER = re.compile(r"(<{7}|>{7}|\|{7})( .*)?|={7}")
# The parts of a file with conflicts, each known by the character of the marker that starts it.
SHARED, OURS, BASE, THEIRS = ">", "<", "|", "="
NEXT_PARTS = {SHARED: [OURS], OURS: [BASE, THEIRS], BASE: [THEIRS], THEIRS: [SHARED]}


def _read_with_jupytext(text: str, format_name: str) -> list[Cell]:
    """Return the cells that jupytext finds in the text, without metadata or empty cells."""
    import jupytext  # type: ignore[import-untyped]  # slow to import, and seldom needed

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            cells = jupytext.reads(text, format_name).cells
    except Exception as error:  # it has no error of its own
        cause = str(error).partition("\n")[0][:100]
        raise Unreadable(f"is a text notebook that jupytext can't read ({cause})") from None
    return [new_cell(c.cell_type, c.source.strip("\n")) for c in cells if c.source.strip()]


def of_script(text: str) -> list[Cell]:
    """Return the cells of a Python script, split so that any syntax error is confined."""
    cells = []
    for cell in _percent_cells(text) or [new_cell("code", text)]:
        if is_code(cell):
            cells += [new_cell("code", code) for code in _split_code(cell["source"])]
        else:
            cells.append(cell)
    return cells


def _percent_cells(script: str) -> list[Cell] | None:
    """Return the cells of a script with `# %%` markers, or None to have it read as plain code."""
    if not PERCENT_MARKER.search(script) or _is_too_slow_for_jupytext(script):
        return None
    with suppress(Unreadable):
        # A marker comes first, so that nothing is taken for a header. Hydrogen is the percent
        # format in which comments stay comments: py:percent makes `# copy the list` a command.
        cells = _read_with_jupytext("# %%\n" + SCRIPT_HEADER.sub("", script), "py:hydrogen")
        if _keeps_the_code(cells, script):
            return cells
    return None


def _is_too_slow_for_jupytext(script: str) -> bool:
    """Tell whether a percent script is so large that jupytext's quadratic time would matter."""
    lines = script.splitlines()
    markers_and_fences = sum(map(script.count, ("%%", "In[", "<codecell>", "```", "~~~")))
    if markers_and_fences * len(lines) > MOST_PERCENT_WORK:
        return True
    if sum(len(line) for line in lines if "%%" in line) > MOST_MARKER_TEXT:
        return True
    return any(len(line) > LONGEST_PERCENT_LINE for line in lines)


def _keeps_the_code(cells: list[Cell], script: str) -> bool:
    """Tell whether the code cells hold exactly the script's code, with no block cut in two.

    They don't if a student typed code below `# %% [markdown]`, or a marker inside a function.
    """
    code_cells = [_code_lines(cell["source"]) for cell in cells if is_code(cell)]
    if any(lines and lines[0][0].isspace() for lines in code_cells):
        return False
    return [line for lines in code_cells for line in lines] == _code_lines(script)


def _code_lines(code: str) -> list[str]:
    """Return the lines of the code that are neither blank nor comments."""
    return [line for line in code.split("\n") if line.strip() and line.lstrip()[0] != "#"]


def _split_code(code: str) -> list[str]:
    """Split code at markers such as `# In[1]:`, and split again any part with a syntax error."""
    parts: list[str] = []
    for part in SCRIPT_CELL.split(code):
        _, tree = parse(part)
        parts += [part] if tree else pieces(part)
    return [part.strip("\n") for part in parts if part.strip()]


def of_marimo(text: str) -> list[Cell]:
    """Return the cells of a marimo notebook, each taken out of the function that wraps it."""
    _, tree = parse(text)
    if not tree:
        raise Unreadable("is a marimo notebook that isn't valid Python")
    lines = text.split("\n")
    cells = [_marimo_cell(statement, lines) for statement in tree.body]
    return [cell for cell in cells if cell and not MARIMO_BOILERPLATE.fullmatch(cell["source"])]


def _marimo_cell(statement: ast.stmt, lines: list[str]) -> Cell | None:
    """Return the cell that a top-level statement of a marimo notebook holds, if it holds one."""
    if isinstance(statement, ast.With):  # `with app.setup:`
        return _unwrapped_cell(statement.body, lines)
    if isinstance(statement, (*FUNCTIONS, ast.ClassDef)) and statement.decorator_list:
        decorators = [lines[decorator.lineno - 1] for decorator in statement.decorator_list]
        is_wrapper = any(re.match(r"@\w+\.cell\b", decorator) for decorator in decorators)
        if is_wrapper and isinstance(statement, FUNCTIONS):
            return _unwrapped_cell(statement.body, lines)
        start = statement.decorator_list[0].end_lineno  # below `@app.function`
        return new_cell("code", "\n".join(lines[start : statement.end_lineno]))
    if isinstance(statement, ast.Expr) and "_unparsable_cell" in lines[statement.lineno - 1]:
        return new_cell("code", _first_string(statement))
    return None


def _unwrapped_cell(body: list[ast.stmt], lines: list[str]) -> Cell | None:
    """Return the cell in the body of a marimo wrapper, without its indent and its last `return`."""
    if isinstance(body[-1], ast.Return):
        body = body[:-1]
    if not body:
        return None
    start, _ = span(body[0])
    code = "\n".join(line.removeprefix("    ") for line in lines[start : body[-1].end_lineno])
    if len(body) == 1 and code.startswith("mo.md("):
        return new_cell("markdown", _first_string(body[0]))
    return new_cell("code", code)


def _first_string(statement: ast.stmt) -> str:
    """Return the text of the first literal in a statement, without its indent."""
    for node in ast.walk(statement):
        if isinstance(node, ast.Constant):
            return textwrap.dedent(str(node.value)).strip("\n")
    return ""


def fences(text: str) -> re.Pattern[str] | None:
    """Return the pattern of the fence that opens a code cell, if this is a Markdown notebook."""
    if text.count("```") + text.count(":::") > MOST_FENCES:
        return None
    if DIRECTIVE_FENCE.search(text):
        return DIRECTIVE_FENCE
    return PYTHON_FENCE if JUPYTEXT_HEADER.match(text) else None


def of_markdown(text: str, fence: re.Pattern[str]) -> Iterator[Cell]:
    """Yield the cells of a Markdown notebook whose code cells open with `fence`.

    Each code cell is read separately, with the text below it, so that a stray fence or an HTML
    tag in the text can't hide the answers further down.
    """
    introduction, *parts = fence.split(YAML.sub("", text))
    yield from _myst_cells(introduction)
    for marks, section in zip(parts[::2], parts[1::2]):
        backticks = "`" * len(marks)  # jupytext doesn't know fences of colons
        section = re.sub(rf"(?m)^{marks}[ \t]*$", backticks, YAML.sub("", section), count=1)
        yield from _myst_cells(f"{backticks}{{code-cell}}\n{section}")


def _myst_cells(text: str) -> list[Cell]:
    """Return the cells in a piece of MyST Markdown, without letting jupytext load any metadata."""
    text = MYST_BREAK.sub("+++", text)
    text = MYST_DIRECTIVE.sub("\\g<0>\n", text)  # after a blank line, nothing is an option
    return _read_with_jupytext(f"+++\n{text}", "md:myst")  # after a break, nothing is a header


def sides(text: str) -> tuple[str, str] | None:
    """Return our version and their version of a file with git's conflict markers, or else None."""
    if "<<<<<<< " not in text:
        return None
    ours, theirs = [], []
    part, has_conflict = SHARED, False
    for line in text.splitlines(keepends=True):
        if CONFLICT_MARKER.fullmatch(line.rstrip()) and line[0] in NEXT_PARTS[part]:
            part = line[0]
            has_conflict = has_conflict or part == SHARED
            continue
        if part in (SHARED, OURS):
            ours.append(line)
        if part in (SHARED, THEIRS):
            theirs.append(line)
    return ("".join(ours), "".join(theirs)) if has_conflict else None
