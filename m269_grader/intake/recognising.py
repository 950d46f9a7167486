"""Telling which of an assignment's notebooks a student's file is a version of, if any."""

import builtins
import re
from collections.abc import Iterable, Iterator
from collections.abc import Set as AbstractSet
from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from m269_grader.analysis import notebook
from m269_grader.analysis.names import defined_by_text, names_in
from m269_grader.analysis.notebook import Cell, Notebook, grade_id
from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Foreign, Misplaced, Unreadable
from m269_grader.intake.reading import Reading

FOREIGN = "seems to be another year's or course's notebook: most of its cells aren't those of"
ALIKE = 0.25  # the likeness that makes a file of another name a version of a notebook
SURE = 0.8  # and that at which no other assignment is considered


class Signs(NamedTuple):
    """A notebook's grade ids, lines and function names, by which a student's copy is recognised."""

    grade_ids: frozenset[str] = frozenset()
    lines: frozenset[str] = frozenset()
    functions: frozenset[str] = frozenset()

    @classmethod
    def of(cls, work: Notebook) -> "Signs":
        """Return a notebook's grade ids, lines and function names, to compare with a handout's."""
        cells = work["cells"]
        lines = {line.strip() for cell in cells for line in cell["source"].splitlines()}
        functions = (defined_by_text(cell["source"]) for cell in cells if notebook.is_code(cell))
        ids = frozenset(map(grade_id, cells))
        return cls(ids - {""}, frozenset(lines - {""}), frozenset[str]().union(*functions))

    def likeness_to(self, original: "Signs") -> float:
        """Return how much this notebook resembles a handed-out one, from 0 to 1.

        That is the mean of the shares of its grade ids, lines and function names that are here.
        """
        shares = [len(own & theirs) / len(theirs) for own, theirs in zip(self, original) if theirs]
        return sum(shares) / max(len(shares), 1)


class Release(NamedTuple):
    """What is known of a notebook as it was handed out."""

    signs: Signs = Signs()
    texts: tuple[str, ...] = ()
    tasks: frozenset[str] = frozenset()  # the functions that students write
    marked_ids: frozenset[str] = frozenset()
    changeable_texts: tuple[str, ...] = ()


def texts(work: Notebook) -> tuple[str, ...]:
    """Return what a notebook's cells hold, by which two files are the same work."""
    return tuple(text for cell in work["cells"] if (text := cell["source"].strip()))


def changeable_texts(work: Notebook) -> tuple[str, ...]:
    """Return a notebook's `texts`, without the locked cells that are as they were handed out.

    Each cell's own checksum says so, even if a later build has changed that cell.
    """
    cells = [c for c in work["cells"] if not (notebook.is_locked(c) and notebook.is_as_labelled(c))]
    return texts({"cells": cells})


def release_of(assignment: Assignment, stem: str) -> Release:
    """Return what is known of one of the assignment's notebooks as it was handed out."""
    path = assignment.file("release", stem=stem)
    return _read_release(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=256)
def _read_release(path: Path, _changed: int) -> Release:
    """Read a released notebook, once for each time that it has changed."""
    with suppress(ValueError, LookupError, TypeError):
        release = notebook.read(path)
        marked = frozenset(grade_id(cell) for cell in release["cells"] if notebook.points(cell))
        return Release(
            signs=Signs.of(release),
            texts=texts(release),
            tasks=notebook.to_write(release["cells"]),
            marked_ids=marked,
            changeable_texts=changeable_texts(release),
        )
    return Release()


def _other_releases(assignment: Assignment) -> Iterator[tuple[str, Release]]:
    """Yield each notebook of the course's other assignments, after its assignment's name."""
    for other in (name for name in assignment.course.names if name != assignment.name):
        for path in assignment.course.folder("release", ".", other).glob("*.ipynb"):
            yield other, _read_release(path, path.stat().st_mtime_ns)


def stem_of(name: str, reading: Reading, assignment: Assignment) -> str:
    """Return the notebook of which a file is a version, or "" if it is some other file.

    Raise Unreadable, with the cause, if it looks like work but isn't for this assignment.
    """
    if assignment.handling.keeps_other_files:
        return _by_likeness(name, reading, assignment)
    return _by_answers(name, reading.notebook, assignment)


def _by_answers(name: str, work: Notebook, assignment: Assignment) -> str:
    """Return the name of the assignment's one notebook, if a student's file is work on it.

    It is if it has some of its grade ids, or else defines some of the functions asked for, and fits
    no other assignment better. Otherwise raise Unreadable, with the cause.
    """
    [stem] = assignment.stems
    own = release_of(assignment, stem)
    releases = [(assignment.name, own), *_other_releases(assignment)]  # a tie goes to the first
    labels = {*map(grade_id, work["cells"])}
    scores = [len(labels & (release.marked_ids | release.tasks)) for _, release in releases]
    if not any(scores):
        found = [names_in(cell["source"]) for cell in work["cells"] if notebook.is_code(cell)]
        defined = {bound for names in found for bound in (*names.functions, *names.needs)}
        scores = [len(defined & release.tasks) for _, release in releases]
    if not any(scores):
        raise Unreadable(f"defines none of {', '.join(sorted(own.tasks))}")
    if scores[0] < max(scores):
        raise _misplaced(name, releases[scores.index(max(scores))][0], assignment)
    if _is_another_notebook(work, assignment, stem):
        raise Misplaced(f"{name} {FOREIGN} {stem}.ipynb")
    return stem


def _by_likeness(name: str, reading: Reading, assignment: Assignment) -> str:
    """Return the handed-out notebook that a student's file is a version of, or "" for none.

    The file may be only a helper, so it must have much of that notebook's content, or its name.
    Raise Misplaced if it seems to be for another assignment or course.
    """
    if any(name == path or name.endswith(f"/{path}") for path in assignment.support):
        return ""
    signs, namesake = Signs.of(reading.notebook), _namesake(name, assignment.stems)
    scores = {s: signs.likeness_to(release_of(assignment, s).signs) for s in assignment.stems}
    stem = max(scores, key=lambda s: scores[s] + (0.1 if s == namesake else 0))
    for other, release in _other_releases(assignment) if scores[stem] < SURE else ():
        if signs.likeness_to(release.signs) > scores[stem] + ALIKE:
            raise _misplaced(name, other, assignment)
    if scores[stem] < ALIKE:
        if reading.kind or not namesake:
            return ""
        stem = namesake
    if _is_another_notebook(reading.notebook, assignment, stem):
        raise Foreign(f"{name} {FOREIGN} {stem}.ipynb")
    if scores[stem] < ALIKE and not _names_an_answer(reading.notebook, assignment, stem):
        raise Foreign(f"{name} has none of the cells of {stem}.ipynb, and none of its answers")
    return stem


def _misplaced(name: str, other: str, assignment: Assignment) -> Misplaced:
    """Return the error for a file that belongs to the course's `other` assignment."""
    return Misplaced(f"{name} looks like the {other} assignment, not {assignment.name}")


def _namesake(name: str, stems: list[str]) -> str:
    """Return the longest of these notebook names that is a whole word of a file's name, or ""."""
    file, word = PurePosixPath(name).stem.lower(), r"(?<![a-z\d]){}(?![a-z\d])"
    named = [stem for stem in stems if re.search(word.format(re.escape(stem.lower())), file)]
    return max(named, key=len, default="")


def _is_another_notebook(work: Notebook, assignment: Assignment, stem: str) -> bool:
    """Tell whether the work was done in some other handout than that of the notebook `stem`.

    It was if its grade ids are mostly unknown, unless only the ids differ, as after they have been
    generated again: it then has most of the functions, or most lines of the tests.
    """
    ids = {*map(grade_id, work["cells"])} - {""}
    known = {grade_id(cell) for each in assignment.templates.values() for cell in each["cells"]}
    if not ids or _has_most(ids, known):
        return False
    given, code = assignment.templates[stem]["cells"], filter(notebook.is_code, work["cells"])
    defined = {name for cell in code for name in names_in(cell["source"]).functions}
    return not (
        _has_most({*map(grade_id, given)} - {""}, ids)
        or _has_most(notebook.to_write(given), defined)
        or _has_most(
            _visible_lines(filter(notebook.is_check, given)), _visible_lines(work["cells"])
        )
    )


def _has_most(wanted: AbstractSet[str], found: AbstractSet[str]) -> bool:
    """Tell whether over half of what is wanted has been found."""
    return len(wanted & found) > len(wanted - found)


def _visible_lines(cells: Iterable[Cell]) -> set[str]:
    """Return the lines of these cells that students see, without their indentation."""
    sources = (notebook.without_secrets(cell["source"]) for cell in cells)
    return {line.strip() for source in sources for line in source.splitlines()} - {""}


def _names_an_answer(work: Notebook, assignment: Assignment, stem: str) -> bool:
    """Tell whether a notebook that was written from scratch has any name that the tests need.

    If it has none, it is refused as unrelated work, although its file has the right name.
    """
    cells = [cell for cell in assignment.templates[stem]["cells"] if notebook.is_code(cell)]
    used = {name for c in cells if notebook.is_check(c) for name in names_in(c["source"]).uses}
    given = {n for c in cells if not notebook.is_answer(c) for n in names_in(c["source"]).needs}
    needed = used - given - vars(builtins).keys()
    return not needed or not needed.isdisjoint(re.findall(r"\w+", "\n".join(texts(work))))


def is_merged_into(stem: str, other: str, work: Notebook, assignment: Assignment) -> bool:
    """Tell whether a student's version of the notebook `other` holds the notebook `stem` too."""
    ours, theirs = (release_of(assignment, each).signs for each in (stem, other))
    only_ours = Signs(*map(frozenset.difference, ours, theirs))
    if Signs.of(work).likeness_to(only_ours) <= ALIKE:
        return False
    if ours.grade_ids & theirs.grade_ids:  # a grade id could mean either's cell
        raise Unreadable(f"{stem}.ipynb and {other}.ipynb have been merged into one file")
    return True
