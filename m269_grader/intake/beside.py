"""Which of a student's other files go beside their notebooks, and under what names."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from importlib.util import find_spec
from typing import NamedTuple

from m269_grader.course import files
from m269_grader.course.assignment import Assignment
from m269_grader.course.folder import EXCHANGE_FILES
from m269_grader.intake.receipt import CAUSE

# Canvas numbers a file that is sent again, as browsers do, and ILIAS puts "late" in front.
NUMBER = re.compile(r"(-\d+| \(\d+\))(?=(\.[^.-]+)*$)|^-\d+(?=\.)")
PREFIX = re.compile(r"^[^.]+? - ")


def by_paths(contents: dict[str, bytes], work: list[str]) -> dict[str, bytes]:
    """Return the files by their paths from the notebooks, which are named in `work`."""
    folders, found = [name[: name.rfind("/") + 1] for name in work], dict[str, bytes]()
    for name, content in contents.items():
        folder = max((each for each in folders if name.startswith(each)), key=len, default="")
        found.setdefault(name.removeprefix(folder), content)
    return found


class Renamed(NamedTuple):
    """The name that the code has for each file that was renamed on its way to us."""

    sure: dict[str, str]
    unsure: dict[str, str]  # another file, or an installed module, could be the one that it means


def own_names(paths: list[str], code: str) -> Renamed:
    """Return the names that files had before the LMS changed them.

    >>> own_names(["helper-1.py", "data-1.csv"], "import helper; open('data-1.csv')").sure
    {'helper-1.py': 'helper.py'}
    """
    found: dict[str, str] = {}
    for path in paths:
        folder, slash, name = path.rpartition("/")
        for earlier in _earlier_names(name):
            is_lacking = folder + slash + earlier not in paths
            if is_lacking and _is_used(earlier, code) and not _is_used(name, code):
                found.setdefault(path, folder + slash + earlier)
    claims = Counter(found.values())
    sure = {path: own for path, own in found.items() if claims[own] == 1 and not _is_installed(own)}
    return Renamed(sure, {path: own for path, own in found.items() if path not in sure})


def _is_installed(path: str) -> bool:
    module = path.removesuffix(".py")
    is_module = path.endswith(".py") and module.isidentifier()
    return is_module and (module in sys.modules or find_spec(module) is not None)


def _earlier_names(name: str) -> Iterator[str]:
    for each in dict.fromkeys([name, PREFIX.sub("", name)]):
        yield from {each, NUMBER.sub("", each, count=1)} - {name}


def _is_used(name: str, code: str) -> bool:
    stem, _, ending = name.partition(".")
    forms = [rf"(?<![\w.-]){re.escape(name)}(?![\w-])"]
    if stem and ending in ("py", "ipynb"):
        forms.append(rf"(\bimport|\bfrom|%run)\b.*(?<![\w-]){re.escape(stem)}(?![\w-])")
    if stem and f"{stem}-" not in code:  # or the code numbers such files itself
        forms.append(rf"""['"]{re.escape(stem)}['"]""")
    return bool(re.search("|".join(forms), code))


def placed(contents: dict[str, bytes], assignment: Assignment) -> dict[str, bytes]:
    """Return those that can be written: none takes the place of the instructor's own."""
    notebooks = [f"{stem}.ipynb" for stem in assignment.stems]
    taken, found = {*assignment.support, *notebooks, *EXCHANGE_FILES, CAUSE}, {}
    for path, content in contents.items():
        # A file can't be where a folder is, either.
        clashes = (f"{path}/".startswith(f"{k}/") or k.startswith(f"{path}/") for k in taken)
        if can_be_written(path) and not any(clashes):
            found[path] = content
            taken.add(path)
    return found


def can_be_written(path: str) -> bool:
    """Tell whether this system allows a path."""
    return all(map(files.can_be_called, path.split("/")))
