"""Which of a student's other files go beside their notebooks, and under what names."""

import re
import sys
from collections import Counter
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
    """Return the files by their paths from the nearest of the notebooks named in `work`.

    >>> by_paths({"lab/data/a.csv": b""}, work=["lab/ps1.ipynb"])
    {'data/a.csv': b''}
    """
    folders = [name[: name.rfind("/") + 1] for name in work]
    relative: dict[str, bytes] = {}
    for name, content in contents.items():
        nearest = max(filter(name.startswith, folders), key=len, default="")
        relative.setdefault(name.removeprefix(nearest), content)
    return relative


class Renamed(NamedTuple):
    """The files that an LMS or a browser renamed, each with the name that the code uses."""

    sure: dict[str, str]
    unsure: dict[str, str]  # another file, or an installed module, could be the one that it means


def own_names(paths: list[str], code: str) -> Renamed:
    """Return the names that a student's files had before an LMS or a browser changed them.

    Their `code` still uses the old names, so it would fail unless the files get those back.

    >>> own_names(["helper-1.py", "data-1.csv"], "import helper; open('data-1.csv')").sure
    {'helper-1.py': 'helper.py'}
    """
    earlier_paths: dict[str, str] = {}
    for path in paths:
        folder, slash, name = path.rpartition("/")
        for earlier in _earlier_names(name):
            is_lacking = folder + slash + earlier not in paths
            if is_lacking and _is_used(earlier, code) and not _is_used(name, code):
                earlier_paths.setdefault(path, folder + slash + earlier)
    claims = Counter(earlier_paths.values())
    renamed = Renamed(sure={}, unsure={})
    for path, earlier in earlier_paths.items():
        if claims[earlier] == 1 and not _is_installed(earlier):
            renamed.sure[path] = earlier
        else:
            renamed.unsure[path] = earlier
    return renamed


def _is_installed(path: str) -> bool:
    """Tell whether a path such as `random.py` has the name of an installed module."""
    module = path.removesuffix(".py")
    is_module = path.endswith(".py") and module.isidentifier()
    return is_module and (module in sys.modules or find_spec(module) is not None)


def _earlier_names(name: str) -> list[str]:
    """Return the names that a file may have had before it was given a number or a prefix.

    >>> _earlier_names("late - data-1.csv")
    ['late - data.csv', 'data-1.csv', 'data.csv']
    """
    unprefixed = PREFIX.sub("", name)
    candidates = [NUMBER.sub("", name, count=1), unprefixed, NUMBER.sub("", unprefixed, count=1)]
    return [candidate for candidate in dict.fromkeys(candidates) if candidate != name]


def _is_used(name: str, code: str) -> bool:
    """Tell whether the code names a file: in full, in an import, or by its stem in quotes.

    That shows under which name a student's code expects a file that an LMS may have renamed.
    """
    stem, _, ending = name.partition(".")
    patterns = [rf"(?<![\w.-]){re.escape(name)}(?![\w-])"]
    if stem and ending in ("py", "ipynb"):
        patterns.append(rf"(\bimport|\bfrom|%run)\b.*(?<![\w-]){re.escape(stem)}(?![\w-])")
    if stem and f"{stem}-" not in code:  # or the code numbers such files itself
        patterns.append(rf"""['"]{re.escape(stem)}['"]""")
    return bool(re.search("|".join(patterns), code))


def placed(contents: dict[str, bytes], assignment: Assignment) -> dict[str, bytes]:
    """Return the student's files that can be written without replacing one of the instructor's."""
    notebooks = [f"{stem}.ipynb" for stem in assignment.stems]
    taken = {*assignment.support, *notebooks, *EXCHANGE_FILES, CAUSE}
    writable = {}
    for path, content in contents.items():
        if can_be_written(path) and not any(_clash(path, other) for other in taken):
            writable[path] = content
            taken.add(path)
    return writable


def _clash(path: str, other: str) -> bool:
    """Tell whether two files have the same path, or one is where the other needs a folder."""
    return path == other or path.startswith(f"{other}/") or other.startswith(f"{path}/")


def can_be_written(path: str) -> bool:
    """Tell whether this system allows every name in a path."""
    return all(map(files.can_be_called, path.split("/")))
