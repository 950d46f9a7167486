"""Whether the latest version of a function ran, from the cells that the kernel has been given."""

import ast
import inspect
import re
import sys
import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import Any


def unrun(name: str, names: Mapping[str, Any]) -> str:
    """Return why the latest cell that defines `name` isn't in force, if it isn't."""
    history = names.get("_ih") or []
    word = re.escape(name)
    others = rf"{word} *=|del .*\b{word}\b|from .* import .*(\b{word}\b|\*)"
    binds = rf"(?m)^(?: ?(?:def|class) +{word}\b|{others})"
    cells = [each for each in history if re.search(binds, each)]
    if not cells or [*re.finditer(binds, cells[-1])][-1][0].split()[0] not in ("def", "class"):
        return ""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            tree = ast.parse(cells[-1])
        except SyntaxError as error:
            line = "".join(cells[-1].split("\n")[(error.lineno or 1) - 1 :][:1]).strip()
            what = f"{type(error).__name__} in line {error.lineno}: {error.msg}"
            return f"The latest version of `{name}` didn't run. {what}\n    {line}"
    latest = [each for each in tree.body if getattr(each, "name", "") == name][-1:]
    with suppress(OSError, TypeError, SyntaxError):  # it has no text to compare
        if name in names and (
            isinstance(names[name], type)
            or getattr(names[name], "__name__", "") != name
            or ast.dump(ast.parse(inspect.getsource(names[name])).body[0]) in map(ast.dump, latest)
        ):
            return ""
        if latest:
            return f"The latest version of `{name}` didn't run: its cell stopped above the `def`."
    return ""


def watch() -> None:
    """Have a check whose function is missing say why, in place of a NameError."""
    ipython = sys.modules.get("IPython")
    shell = ipython and ipython.get_ipython()
    if shell and not shell.custom_exceptions:
        shell.set_custom_exc((NameError,), _on_name_error)


def _on_name_error(shell: Any, kind: type, error: Any, trace: Any, tb_offset: Any = None) -> None:
    name, cell = getattr(error, "name", None) or "", (shell.user_ns.get("_ih") or [""])[-1]
    if name and re.search(r"(?m)^test\(", cell) and (why := unrun(name, shell.user_ns)):
        lines = [*why.replace("`", "").split("\n"), "Fix that cell and run it, then this one."]
        error._render_traceback_ = lambda: lines
    shell.showtraceback((kind, error, trace), tb_offset=tb_offset)
