"""A student's own modules, which travel in their notebook as cells that write them."""

import re
from collections.abc import Mapping

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import Notebook

IMPORT = re.compile(r"(?m)^[ \t]*(?:from +([\w.]+) +)?import +\(?([\w., ]*)")
RUN = re.compile(r"(?m)^[ \t]*%run +(?:-i +)?(?:\./)?(\w+)")


def imported(name: str, work: Notebook, texts: Mapping[str, str]) -> dict[str, str]:
    """Return the student's modules that their notebook imports, directly or through one another.

    `name` is the notebook's file, and `texts` has the code of each `.py` file by its name. The
    result maps the path at which each module is expected to the name of its file.
    """
    folder = name[: name.rfind("/") + 1]
    modules: dict[str, str] = {}
    waiting = [cell["source"] for cell in work["cells"] if notebook.is_code(cell)]
    while waiting:
        for path in imported_paths(waiting.pop()):
            file = _file_for_module(path, folder, texts)
            if file and file != name and path not in modules:
                modules[path] = file
                waiting.append(texts[file])
    return modules


def _file_for_module(path: str, folder: str, texts: Mapping[str, str]) -> str | None:
    """Return the file at that path in the folder, or else the only file with a name like it."""
    if folder + path in texts:
        return folder + path
    # An LMS puts a student's files side by side, and may number one or call it late.
    stem = re.escape(path.removesuffix(".py"))
    pattern = rf"(.*/)?([^./]+ - )?{stem}(-\d+| \(\d+\))?\.py"
    alike = [file for file in texts if re.fullmatch(pattern, file)]
    return alike[0] if len(alike) == 1 else None


def imported_paths(code: str) -> list[str]:
    """Return the paths of the files that the code's imports and `%run`s could mean, except ours.

    >>> imported_paths("import cups, m269_util")
    ['cups.py', 'cups/__init__.py']
    """
    modules = RUN.findall(code)
    for origin, listed in IMPORT.findall(code):
        names = [item.split()[0] for item in listed.split(",") if item.strip()]
        if origin:
            modules += [origin, *(f"{origin}.{name}" for name in names)]
        else:
            modules += names
    paths = []
    for module in modules:
        stem = module.strip(".").replace(".", "/")
        if stem and not re.match(r"m269_|solutions\b", stem):
            paths += [f"{stem}.py", f"{stem}/__init__.py"]
    return paths


def with_modules(work: Notebook, modules: Mapping[str, str]) -> Notebook:
    """Return the notebook with cells at its top that write each module's text to its path."""
    cells = [
        notebook.new_cell("code", f"%%writefile {path}\n{text}") for path, text in modules.items()
    ]
    return notebook.new_notebook([*cells, *work["cells"]], work["metadata"])
