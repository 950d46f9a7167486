"""Whether the latest version of a function or table ran, from the cells that the kernel has had."""

import ast
import inspect
import re
import traceback
import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from m269_coach.findings.syntax_advice import advice
from m269_util import comma_advice, ipython_shell

# The line at which a cell's latest run stopped, and the error, by the cell's text.
_stops: dict[str, tuple[int, str]] = {}


def why_not_in_force(name: str, names: Mapping[str, Any]) -> str:
    """Say why the latest cell that makes a function, class or table didn't take effect, if so."""
    if not (cell := _latest_definition(name, names.get("_ih") or [])):
        return ""
    start, lines = f"The latest version of `{name}` didn't run", cell.split("\n")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            compile(cell, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
            tree = ast.parse(cell)
        except SyntaxError as error:
            line = "".join(lines[(error.lineno or 1) - 1 :][:1]).strip()
            what = f"{type(error).__name__} in line {error.lineno}: {error.msg}"
            return f"{start}. {what}\n    {line}\n{advice(line)}".strip()
    if not (written := [node for node in tree.body if _name_made_by(node) == name]):
        return ""
    number, what = _stops.get(cell.strip(), (0, ""))
    if 0 < number <= (written[-1].end_lineno or 0):
        line = lines[number - 1].strip()
        return (
            f"{start}. Its cell stopped in line {number}: {what}.{comma_advice(what)}\n    {line}"
        )
    if isinstance(written[-1], ast.Assign) or (
        name in names and _may_come_from(names[name], name, written[-1])
    ):
        return ""
    return f"{start}: its cell stopped above the `def`."


def _name_made_by(statement: ast.stmt) -> str:
    """Return the name that a statement defines or assigns, if it is of such a kind."""
    if isinstance(statement, ast.Assign):
        return ast.unparse(statement.targets[0])
    return str(getattr(statement, "name", ""))


def _latest_definition(name: str, cells: list[str]) -> str:
    """Return the last of these cells to bind `name`, if it does so by `def`, `class` or `= [`."""
    word = re.escape(name)
    other_ways = rf"{word} *=|del .*\b{word}\b|from .* import .*(\b{word}\b|\*)"
    binding = re.compile(rf"(?m)^(?:( ?(?:def|class) +{word}\b|{word} *= *\[)|{other_ways})")
    for cell in reversed(cells):
        if found := [*binding.finditer(cell)]:
            return cell if found[-1][1] else ""
    return ""


def _may_come_from(value: Any, name: str, definition: ast.stmt) -> bool:
    """Tell whether the notebook's value for `name` could be the one that this definition made.

    If not, the student's latest `def` never ran, and a test would try an older version.
    """
    if isinstance(value, type) or getattr(value, "__name__", "") != name:
        return True  # a class, or a decorated function, has no text to compare
    with suppress(OSError, TypeError, SyntaxError):
        return ast.dump(ast.parse(inspect.getsource(value)).body[0]) == ast.dump(definition)
    return True


def watch_the_cells() -> None:
    """Note where cells stop, and have a check whose function or table is missing say why."""
    if shell := ipython_shell():
        shell.events.register("post_run_cell", _note_any_stop)
        if not shell.custom_exceptions:
            shell.set_custom_exc((NameError,), _on_name_error)


def _note_any_stop(result: Any) -> None:
    """Remember the line at which a cell has just stopped with an error, or that it hasn't."""
    cell = (ipython_shell().user_ns.get("_ih") or [""])[-1].strip()
    _stops.pop(cell, None)
    if error := getattr(result, "error_in_exec", None):
        frames = traceback.walk_tb(error.__traceback__)
        own = [number for frame, number in frames if frame.f_code.co_name == "<module>"]
        with suppress(Exception):  # an error's own __str__ may fail
            _stops[cell] = own[0], f"{type(error).__name__}: {error}"[:200].rstrip(".: ")


def _on_name_error(shell: Any, kind: type, error: Any, trace: Any, tb_offset: Any = None) -> None:
    """Show a NameError as IPython would, or its cause if a check lacks the function to test."""
    name, cell = getattr(error, "name", None) or "", (shell.user_ns.get("_ih") or [""])[-1]
    if name and re.search(r"(?m)^test\(", cell) and (why := why_not_in_force(name, shell.user_ns)):
        lines = [*why.replace("`", "").split("\n"), "Fix that cell and run it, then this one."]
        error._render_traceback_ = lambda: lines
    shell.showtraceback((kind, error, trace), tb_offset=tb_offset)
