"""Which of a student's files is which notebook, in an assignment that nbgrader alone made."""

import copy
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from m269_grader.course import archive, files, notebook
from m269_grader.course.choosing import MOST_VERSIONS, WORK, some, texts
from m269_grader.course.errors import Misplaced, Unreadable
from m269_grader.course.folder import EXCHANGE_FILES, Assignment
from m269_grader.course.names import defined_by_text
from m269_grader.course.notebook import Notebook, Work, grade_id
from m269_grader.course.reading import Reading, read
from m269_grader.course.receipt import CAUSE

TEXT = re.compile(r"(?i)\.(py|q?md|txt|json)$|^[^.]*$")  # it may be a notebook in another form
COPY = re.compile(r"(?i)\.(pdf|html?)$")
SPARE = re.compile(r"(?i)copy|old|backup|untitled|scratch|draft")
ALIKE = 0.25  # of a notebook's signs, that make a file of another name a version of it
Signs = tuple[frozenset[str], ...]


class Matched(NamedTuple):
    """A student's work, and what was done to find it."""

    work: Work
    others: dict[str, bytes]  # the files that go beside the notebooks, by their paths from them
    notes: list[str]
    is_repaired: bool


@dataclass
class Sorted:
    """What a student's files turned out to be."""

    versions: dict[str, dict[str, Reading]] = field(default_factory=dict)  # by notebook, then file
    contents: dict[str, bytes] = field(default_factory=dict)  # of those that aren't notebooks
    damaged: list[Unreadable] = field(default_factory=list)  # each may be the real work
    refused: list[Unreadable] = field(default_factory=list)

    @property
    def misplaced(self) -> list[Unreadable]:
        """Why some belong to another assignment."""
        return [each for each in self.refused if isinstance(each, Misplaced)]


def match(
    handed: list[archive.File], assignment: Assignment, student: str, by_name: bool
) -> Matched:
    """Return each notebook that was handed in. If one may be there but can't be told, say why.

    With `by_name`, as under nbgrader, a version with the right name comes before any other.
    """
    found = _sort(handed, assignment)
    names = {stem: _best(stem, each, assignment, by_name) for stem, each in found.versions.items()}
    chosen = {stem: found.versions[stem].pop(name) for stem, name in names.items()}
    for stem in (each for each in assignment.stems if each not in chosen):
        for other in _holders(stem, {s: chosen[s] for s in found.versions}, assignment):
            names[stem], chosen[stem] = names[other], copy.deepcopy(chosen[other])
    worked = [s for s, each in chosen.items() if texts(each.notebook) != _release(assignment, s)[1]]
    if not chosen or (found.damaged and len(worked) < len(assignment.stems)):
        why = some([*map(str, found.damaged + found.refused)], "; ")
        why = why or "no notebook of this assignment was handed in"
        raise Misplaced(why) if found.misplaced else Unreadable(why)
    notes = []
    for stem in assignment.stems:
        if stem in chosen:
            notes += _how_read(names[stem], chosen[stem], stem, student)
        elif copies := [n for n in found.contents if stem.lower() in n.lower() and COPY.search(n)]:
            raise Unreadable(f"{copies[0]} was handed in, but not the notebook {stem}.ipynb")
        else:
            notes.append(f"{stem}.ipynb wasn't handed in, so its marks are 0")
    aside = [name for each in found.versions.values() for name, r in each.items() if not r.kind]
    if aside := [*aside, *map(str, found.damaged + found.misplaced)]:
        notes.append(f"left aside: {some(aside, ', ')}")
    return Matched(
        {stem: each.notebook for stem, each in chosen.items()},
        _beside(found.contents, [*names.values()], assignment),
        [*map(files.one_line, notes)],
        any(each.is_repaired for each in chosen.values()),
    )


def _holders(stem: str, chosen: dict[str, Reading], assignment: Assignment) -> Iterator[str]:
    """Yield the notebooks into which a student has merged this one."""
    for other, reading in chosen.items():
        ours, theirs = (_release(assignment, each)[0] for each in (stem, other))
        if (
            _likeness(_signs(reading.notebook), tuple(map(frozenset.difference, ours, theirs)))
            > ALIKE
        ):
            if any(a & b for a, b in zip(ours[:1], theirs)):  # a grade id could mean either's cell
                raise Unreadable(f"{stem}.ipynb and {other}.ipynb have been merged into one file")
            yield other


def _sort(handed: list[archive.File], assignment: Assignment) -> Sorted:
    found = Sorted()
    for name, data in archive.unpacked(handed):
        try:
            if isinstance(data, Unreadable):
                raise data
            if not WORK.search(name):
                found.contents[name] = data
            if any(each.search(name) for each in (WORK, TEXT, COPY)):
                reading = read(name, data)
                if stem := _stem_of(name, reading, assignment):
                    found.versions.setdefault(stem, {})[name] = reading
        except Misplaced as cause:
            found.refused.append(cause)
        except Unreadable as cause:
            causes = found.damaged if WORK.search(name) else found.refused
            causes.append(Unreadable(f"{name} {cause}"))
        if sum(map(len, found.versions.values())) > MOST_VERSIONS * len(assignment.stems):
            break
    return found


def _how_read(name: str, reading: Reading, stem: str, student: str) -> list[str]:
    notes = [f"{name}: {each}" for each in reading.notes]
    if reading.kind:
        notes.append(f"{name} is {reading.kind}, and was marked as {stem}.ipynb")
    elif PurePosixPath(name).name not in (f"{stem}.ipynb", f"{student}.ipynb"):
        notes.append(f"{stem}.ipynb was graded from {name}")
    return notes


def _beside(
    contents: dict[str, bytes], work: list[str], assignment: Assignment
) -> dict[str, bytes]:
    """Return the other files, by their paths from the notebooks, which are named in `work`."""
    folders = [name[: name.rfind("/") + 1] for name in work]
    ours, found = {*assignment.support, *EXCHANGE_FILES, CAUSE}, dict[str, bytes]()
    for name in (each for each in contents if each not in work):
        folder = max((each for each in folders if name.startswith(each)), key=len, default="")
        path = "/".join(map(files.safe_name, name.removeprefix(folder).split("/")))
        places = [*ours, *found]  # a file can't be where a folder is, either
        if not any(f"{path}/".startswith(f"{k}/") or k.startswith(f"{path}/") for k in places):
            found[path] = contents[name]
    return found


def _signs(work: Notebook) -> Signs:
    """Return a notebook's grade ids, its lines, and the functions that it defines."""
    sources = [cell["source"] for cell in work["cells"]]
    lines = {line.strip() for each in sources for line in each.splitlines()} - {""}
    code = [cell["source"] for cell in work["cells"] if notebook.is_code(cell)]
    ids = frozenset(map(grade_id, work["cells"])) - {""}
    return ids, frozenset(lines), frozenset[str]().union(*map(defined_by_text, code))


@lru_cache(maxsize=256)
def _released(path: Path, _changed: int) -> tuple[Signs, list[str]]:
    with suppress(ValueError, LookupError, TypeError):
        return _signs(release := notebook.read(path)), texts(release)
    return (), []


def _release(assignment: Assignment, stem: str) -> tuple[Signs, list[str]]:
    return _released(path := assignment.file("release", stem=stem), path.stat().st_mtime_ns)


def _likeness(theirs: Signs, ours: Signs) -> float:
    shares = [len(a & b) / len(b) for a, b in zip(theirs, ours) if b]
    return sum(shares) / max(len(shares), 1)


def _stem_of(name: str, reading: Reading, assignment: Assignment) -> str:
    """Return the notebook of which a file is a version, if it is one."""
    signs, file = _signs(reading.notebook), PurePosixPath(name).stem.lower()
    scores = {s: _likeness(signs, _release(assignment, s)[0]) for s in assignment.stems}
    word = r"(?<![a-z\d]){}(?![a-z\d])"
    named = [s for s in scores if re.search(word.format(re.escape(s.lower())), file)]
    namesake = max(named, key=len, default="")
    stem = max(scores, key=lambda s: scores[s] + 0.1 * (s == namesake))
    if any(name == each or name.endswith(f"/{each}") for each in assignment.support):
        return ""
    if scores[stem] < 0.8 and (other := _owner(signs, scores[stem] + ALIKE, assignment)):
        raise Misplaced(f"{name} looks like the {other} assignment, not {assignment.name}")
    return stem if scores[stem] >= ALIKE else "" if reading.kind else namesake


def _owner(signs: Signs, least: float, assignment: Assignment) -> str:
    """Return another assignment with a notebook that has more than this likeness, if any has."""
    for other in (each for each in assignment.course.names if each != assignment.name):
        for path in assignment.course.folder("release", ".", other).glob("*.ipynb"):
            if _likeness(signs, _released(path, path.stat().st_mtime_ns)[0]) > least:
                return other
    return ""


def _best(stem: str, versions: dict[str, Reading], assignment: Assignment, by_name: bool) -> str:
    """Return the version to mark: one with work in it, a notebook, and of the right name."""
    blank = _release(assignment, stem)[1]
    names = [*{tuple(texts(each.notebook)): n for n, each in [*versions.items()][::-1]}.values()]
    worked = [name for name in names if texts(versions[name].notebook) != blank]
    proper = [name for name in names if PurePosixPath(name).name == f"{stem}.ipynb"]
    notebooks = [name for name in worked if not versions[name].kind]
    others = [name for name in worked if not proper or stem.lower() in name.lower()]
    named = [name for name in notebooks if name in proper]
    if named and not by_name:  # `b-1.ipynb` may well be the later one
        named += [
            n for n in notebooks if n not in proper and not SPARE.search(PurePosixPath(n).name)
        ]
    found = named or notebooks or others or (proper or names)[:1]
    if len(found) > 1:
        which = some(sorted(found), " and ")
        raise Unreadable(f"there is more than one version of {stem}.ipynb: {which}")
    return found[0]
