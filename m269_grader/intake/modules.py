"""A student's own modules, which travel in their notebook as cells that write them."""

import re
from collections.abc import Mapping

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import Notebook

IMPORT = re.compile(r"(?m)^[ \t]*(?:from +([\w.]+) +)?import +\(?([\w., ]*)")
RUN = re.compile(r"(?m)^[ \t]*%run +(?:-i +)?(?:\./)?(\w+)")


def imported(name: str, work: Notebook, texts: Mapping[str, str]) -> dict[str, str]:
    """Return the files among `texts` that the file `name` imports, by their paths from it."""
    folder = name[: name.rfind("/") + 1]
    found: dict[str, str] = {}
    waiting = [cell["source"] for cell in work["cells"] if notebook.is_code(cell)]
    while waiting:
        for path in _paths(waiting.pop()):
            # An LMS puts a student's files side by side, and may number one or call it late.
            pattern = r"([^./]+ - )?" + re.escape(path[:-3]) + r"(-\d+| \(\d+\))?\.py"
            alike = [each for each in texts if re.fullmatch(rf"(.*/)?{pattern}", each)]
            alike = [folder + path] if folder + path in texts else alike
            if len(alike) == 1 and alike != [name] and path not in found:
                found[path] = alike[0]
                waiting.append(texts[alike[0]])
    return found


def _paths(code: str) -> list[str]:
    modules = RUN.findall(code)
    for origin, names in IMPORT.findall(code):
        items = [each.split()[0] for each in names.split(",") if each.strip()]
        modules += [origin, *(f"{origin}.{each}" for each in items)] if origin else items
    stems = [each.strip(".").replace(".", "/") for each in modules]
    stems = [each for each in stems if not re.match(r"m269_|solutions\b|$", each)]
    return [path for each in stems for path in (f"{each}.py", f"{each}/__init__.py")]


def with_modules(work: Notebook, modules: Mapping[str, str]) -> Notebook:
    """Return the notebook with a first cell for each module's path and text."""
    cells = [notebook.new_cell("code", f"%%writefile {p}\n{text}") for p, text in modules.items()]
    return notebook.new_notebook([*cells, *work["cells"]], work["metadata"])
