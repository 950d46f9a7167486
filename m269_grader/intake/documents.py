"""The files in which a student may have written answers. We call them documents.

A file is one unless something else explains why it was handed in.
"""

import re
import zipfile
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import PurePosixPath

from m269_grader.analysis.notebook import Cell, is_code
from m269_grader.course import files
from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Unreadable
from m269_grader.course.folder import EXCHANGE_FILES
from m269_grader.intake import archive
from m269_grader.intake.reading import read
from m269_grader.intake.restoring.draft import lines_in
from m269_grader.intake.sorting import FROM_HANDOUT, Sorted

FOR_READING = re.compile(r"(?i)\.(docx?|odt|rtf|pdf|tex|txt|md|png|jpe?g|gif|webp|svg|heic)$")
LEFT_BY_A_PROGRAM = re.compile(r"(^|/)(~\$|anaconda_projects/)|Zone\.Identifier$")
COMMENT = re.compile(r"(?m)^[^#\n]*#+ *(\S+ \S+ .*\S)")  # of three words or more
IMPORT = re.compile(r"(?m)^\s*(?:import|from) .*")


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
        if not (_is_work(name, work, found) or _is_given(name, data, assignment))
        and not _is_empty(name, data)
    }
    code = all_code() if others else ""
    return {
        files.one_line(name): files.digest(data)
        for name, data in others.items()
        # A student's code may only mention their text, or show their picture.
        if not _is_used(name, assignment.given_code if FOR_READING.search(name) else code)
    }


def _is_work(name: str, work: Collection[str], found: Sorted) -> bool:
    """Tell whether a file is the work, an archive that holds it, or work for another assignment."""
    if any(f"{each}/".startswith(f"{name}/") for each in work):
        return True
    return found.refused.get(name) in found.misplaced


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


def _is_given(name: str, data: bytes, assignment: Assignment) -> bool:
    """Tell whether a file is a program's, or is the handout's and has no words added."""
    file = PurePosixPath(name).name
    if file in EXCHANGE_FILES or archive.is_hidden(name) or LEFT_BY_A_PROGRAM.search(name):
        return True
    originals = _handed_out(file, assignment)
    return any(not FOR_READING.search(file) or data.split() == each.split() for each in originals)


def _handed_out(file: str, assignment: Assignment) -> Iterator[bytes]:
    """Yield the content of each of the instructor's files that has this name."""
    yield from (path.read_bytes() for path in assignment.support.values() if path.name == file)
    if file in FROM_HANDOUT:
        with suppress(OSError, KeyError, zipfile.BadZipFile):
            yield zipfile.Path(assignment.handout, file).read_bytes()


def _is_used(name: str, code: str) -> bool:
    """Tell whether some code names a file or its archive, or imports it.

    >>> [_is_used(name, "import shapes; open('a_1.csv')") for name in ("shapes/box.py", "1.csv")]
    [True, False]
    """
    *folders, file = name.split("/")
    if file in FROM_HANDOUT:  # our helper's messages mention these
        return False
    if file.endswith(".py"):
        imported = re.findall(r"\w+", " ".join(IMPORT.findall(code)))
        if not {*folders[-1:], file.removesuffix(".py")}.isdisjoint(imported):
            return True
    names = [file, *(folder for folder in folders if folder.endswith(".zip"))]
    return any(re.search(rf"(?<![\w.-]){re.escape(each)}(?!\w)", code) for each in names)
