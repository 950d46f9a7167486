"""Whether the latest version of a function ran, from the cells that the kernel has been given."""

import ast
import inspect
import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from m269_util import ipython_shell


def why_not_in_force(name: str, names: Mapping[str, Any]) -> str:
    """Say why the latest cell that defines `name` didn't take effect, if it didn't."""
    if not (cell := _latest_definition(name, names.get("_ih") or [])):
        return ""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            tree = ast.parse(cell)
        except SyntaxError as error:
            line = "".join(cell.split("\n")[(error.lineno or 1) - 1 :][:1]).strip()
            what = f"{type(error).__name__} in line {error.lineno}: {error.msg}"
            return f"The latest version of `{name}` didn't run. {what}\n    {line}"
    written = [node for node in tree.body if getattr(node, "name", "") == name]
    if not written or (name in names and _may_come_from(names[name], name, written[-1])):
        return ""
    return f"The latest version of `{name}` didn't run: its cell stopped above the `def`."


def _latest_definition(name: str, cells: list[str]) -> str:
    """Return the last of these cells to bind `name`, if it does so with `def` or `class`."""
    word = re.escape(name)
    other_ways = rf"{word} *=|del .*\b{word}\b|from .* import .*(\b{word}\b|\*)"
    binding = re.compile(rf"(?m)^(?: ?(?:def|class) +{word}\b|{other_ways})")
    for cell in reversed(cells):
        if found := [*binding.finditer(cell)]:
            return cell if found[-1][0].split()[0] in ("def", "class") else ""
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


def explain_missing_functions() -> None:
    """Have a check whose function is missing say why, in place of a NameError."""
    shell = ipython_shell()
    if shell and not shell.custom_exceptions:
        shell.set_custom_exc((NameError,), _on_name_error)


def _on_name_error(shell: Any, kind: type, error: Any, trace: Any, tb_offset: Any = None) -> None:
    """Show a NameError as IPython would, or its cause if a check lacks the function to test."""
    name, cell = getattr(error, "name", None) or "", (shell.user_ns.get("_ih") or [""])[-1]
    if name and re.search(r"(?m)^test\(", cell) and (why := why_not_in_force(name, shell.user_ns)):
        lines = [*why.replace("`", "").split("\n"), "Fix that cell and run it, then this one."]
        error._render_traceback_ = lambda: lines
    shell.showtraceback((kind, error, trace), tb_offset=tb_offset)
