"""The files in which a student may have written answers. We call them documents.

A file is one unless something else explains why it was handed in.
"""

import re
import zipfile
from collections.abc import Callable, Collection
from contextlib import suppress
from itertools import chain
from pathlib import Path, PurePosixPath

from m269_grader.analysis.notebook import Cell, is_code
from m269_grader.course import files
from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Misplaced, Unreadable
from m269_grader.course.folder import EXCHANGE_FILES
from m269_grader.intake import archive, modules
from m269_grader.intake.reading import read
from m269_grader.intake.restoring.draft import lines_in
from m269_grader.intake.sorting import FROM_HANDOUT, Sorted

FOR_READING = re.compile(r"(?i)\.(docx?|odt|rtf|pdf|tex|txt|md|png|jpe?g|gif|webp|svg|heic)$")
LEFT_BY_A_PROGRAM = re.compile(r"(^|/)(~\$|anaconda_projects/)|Zone\.Identifier$")
COMMENT = re.compile(r"(?m)^[^#\n]*#+ *(\S+ \S+ .*\S)")  # of three words or more


def documents(
    found: Sorted, work: Collection[str], all_code: Callable[[], str], assignment: Assignment
) -> dict[str, str]:
    """Return a digest of each document, by its name.

    `work` names the files that are marked, and any copies that add no text to them. `all_code`
    gives the student's code with the instructor's.
    """
    handed = {name: name.encode() for name in found.unread} | found.contents | found.passed_over
    others = {
        name: data
        for name, data in handed.items()
        if not (_is_work(name, work, found) or _is_left_by_a_program(name))
        and not (_is_handed_out(name, data, assignment) or _is_empty(name, data))
    }
    code = all_code() if others else ""
    return {
        files.one_line(name): files.digest(data)
        for name, data in others.items()
        # A text or picture may be an answer even if the student's own code names it.
        if not _is_used(name, assignment.given_code if FOR_READING.search(name) else code)
    }


def _is_work(name: str, work: Collection[str], found: Sorted) -> bool:
    """Tell whether a file is the work, an archive that holds it, or work for another assignment."""
    if any(f"{each}/".startswith(f"{name}/") for each in work):
        return True
    return isinstance(found.refused.get(name), Misplaced)


def adds_text(copy: list[Cell], known: list[Cell]) -> bool:
    """Tell whether a copy of the work has text, or a comment of a few words, that `known` lacks."""
    known_text = "\n".join(cell["source"] for cell in known)
    text = lines_in([cell for cell in copy if not is_code(cell)])
    comments = (COMMENT.findall(cell["source"]) for cell in copy if is_code(cell))
    return any(line not in known_text for line in chain(text, *comments))


def _is_empty(name: str, data: bytes) -> bool:
    """Tell whether a file has nothing in it, as Untitled.ipynb often hasn't."""
    if name.endswith(".ipynb"):
        with suppress(Unreadable):
            return not lines_in(read(name, data).notebook["cells"])
    return not data.strip()


def _is_left_by_a_program(name: str) -> bool:
    """Tell whether some program made a file, as Word makes a lock file."""
    is_from_exchange = PurePosixPath(name).name in EXCHANGE_FILES
    return is_from_exchange or archive.is_hidden(name) or bool(LEFT_BY_A_PROGRAM.search(name))


def _is_handed_out(name: str, data: bytes, assignment: Assignment) -> bool:
    """Tell whether a file is the handout's. One that is for reading must have the same words."""
    file = PurePosixPath(name).name
    originals = list[Path | zipfile.Path](x for x in assignment.support.values() if x.name == file)
    with suppress(OSError, zipfile.BadZipFile):
        if file in FROM_HANDOUT and (in_zip := zipfile.Path(assignment.handout, file)).exists():
            originals.append(in_zip)
    if not FOR_READING.search(file):
        return bool(originals)
    return any(data.split() == original.read_bytes().split() for original in originals)


def _is_used(name: str, code: str) -> bool:
    """Tell whether some code names a file or its archive, or imports it.

    >>> [_is_used(name, "import shapes; open('a_1.csv')") for name in ("shapes/box.py", "1.csv")]
    [True, False]
    """
    *folders, file = name.split("/")
    if file in FROM_HANDOUT:  # our helper's messages mention these
        return False
    if file.endswith(".py"):
        imported = {part for path in modules.imported_paths(code) for part in path.split("/")}
        if not {*folders[-1:], file}.isdisjoint(imported - {"__init__.py"}):
            return True
    names = [file, *(folder for folder in folders if folder.endswith(".zip"))]
    return any(re.search(rf"(?<![\w.-]){re.escape(each)}(?!\w)", code) for each in names)
