"""Which of a student's files is which notebook, in an assignment that nbgrader alone made."""

import builtins
import copy
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from m269_grader.analysis import notebook
from m269_grader.analysis.names import defined_by_text, names_in
from m269_grader.analysis.notebook import Notebook, Work, grade_id
from m269_grader.course import files
from m269_grader.course.errors import Foreign, Misplaced, Unreadable
from m269_grader.course.folder import Assignment
from m269_grader.intake import archive, beside
from m269_grader.intake.choosing import (
    FOREIGN,
    MOST_VERSIONS,
    WORK,
    is_another_notebook,
    some,
    texts,
)
from m269_grader.intake.litter import without_litter
from m269_grader.intake.reading import Reading, read

TEXT = re.compile(r"(?i)\.(py|q?md|txt|json)$|^[^.]*$")  # it may be a notebook in another form
COPY = re.compile(r"(?i)\.(pdf|html?)$")
SPARE = re.compile(r"(?i)copy|old|backup|untitled|scratch|draft")
RUN = re.compile(r"%run\b.*")
ALIKE = 0.25  # of a notebook's signs, that make a file of another name a version of it
Signs = tuple[frozenset[str], ...]


class Matched(NamedTuple):
    """A student's work, and what was done to find it."""

    work: Work
    others: dict[str, bytes]  # the files that go beside the notebooks, by their paths from them
    notes: list[str]
    is_repaired: bool
    left_out: list[str]  # why each file that should go there too can't


@dataclass
class Sorted:
    """What a student's files turned out to be."""

    versions: dict[str, dict[str, Reading]] = field(default_factory=dict)  # by notebook, then file
    contents: dict[str, bytes] = field(default_factory=dict)  # of every file that can be read
    archives: list[str] = field(default_factory=list)
    unread: dict[str, Unreadable] = field(default_factory=dict)  # such as one that is too large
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
    _set_helpers_aside(found)
    names = {stem: _best(stem, each, assignment, by_name) for stem, each in found.versions.items()}
    chosen = {stem: found.versions[stem].pop(name) for stem, name in names.items()}
    for stem in (each for each in assignment.stems if each not in chosen):
        for other in _holders(stem, {s: chosen[s] for s in found.versions}, assignment):
            names[stem], chosen[stem] = names[other], copy.deepcopy(chosen[other])
    worked = [s for s, each in chosen.items() if texts(each.notebook) != _release(assignment, s)[1]]
    if not chosen or (found.damaged and len(worked) < len(assignment.stems)):
        why = some([*dict.fromkeys(map(str, found.damaged + found.refused))], "; ")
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
    others, left_out = _others(found, [*names.values()])
    code = _code(chosen.values(), others, assignment)
    if not by_name:
        renamed, unsure = beside.own_names([*others], code)
        notes += [f"{path} was used as {own}" for path, own in renamed.items()]
        left_out += [f"{path} may have been meant as {own}" for path, own in unsure.items()]
        others = {renamed.get(path, path): content for path, content in others.items()}

    aside = [name for each in found.versions.values() for name, r in each.items() if not r.kind]
    aside += [*map(str, found.damaged + found.misplaced), *left_out]
    data = [f"{name} " for name in found.archives if PurePosixPath(name).name in code]
    unopened = (*_shut(found, names.values()), *data)
    if aside := [each for each in dict.fromkeys(aside) if not each.startswith(unopened)]:
        notes.append(f"left aside: {some(aside, ', ')}")
    return Matched(
        {stem: each.notebook for stem, each in chosen.items()},
        beside.placed(others, assignment),
        [*map(files.one_line, notes)],
        any(each.is_repaired for each in chosen.values()),
        [*map(files.one_line, left_out)],
    )


def _shut(found: Sorted, work: Collection[str]) -> tuple[str, ...]:
    """Return how the names start inside the archives that don't hold the work."""
    folders = (f"{name}/" for name in found.archives)
    return tuple(each for each in folders if not any(name.startswith(each) for name in work))


def _others(found: Sorted, work: list[str]) -> tuple[dict[str, bytes], list[str]]:
    """Return the files besides the work, by their paths from it, and why any others are lacking."""
    shut = _shut(found, work)
    opened = [name for name in found.archives if f"{name}/" not in shut]
    spare = [name for each in found.versions.values() for name, r in each.items() if not r.kind]
    skipped = {*work, *opened, *spare}
    contents = {n: x for n, x in found.contents.items() if not (n in skipped or n.startswith(shut))}
    left_out = [f"{name} {why}" for name, why in found.unread.items() if not name.startswith(shut)]
    others = beside.by_paths(contents, work)
    unfit = [path for path in others if not beside.can_be_written(path)]
    return others, left_out + [f"{path} has a name that this system refuses" for path in unfit]


def _code(readings: Iterable[Reading], others: dict[str, bytes], assignment: Assignment) -> str:
    """Return all the Python that may name one of the other files."""
    cells = [cell for each in readings for cell in each.notebook["cells"]]
    modules = [content for path, content in others.items() if path.endswith((".py", ".ipynb"))]
    texts = [cell["source"] for cell in cells if notebook.is_code(cell)]
    return "\n".join([assignment.given_code, *texts, *(files.decode(x)[0] for x in modules)])


def _set_helpers_aside(found: Sorted) -> None:
    """A notebook with no labels, that another one runs, is no version of the work."""
    for versions in found.versions.values():
        for name, reading in [*versions.items()]:
            others = (each.notebook for each in versions.values() if each is not reading)
            runs = "\n".join(
                line for each in others for line in RUN.findall("\n".join(texts(each)))
            )
            file = PurePosixPath(name).name
            is_run = file in runs or beside.own_names([file], runs).sure
            if is_run and not any(map(grade_id, reading.notebook["cells"])):
                del versions[name]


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
    others = partial(without_litter, assignment=assignment)
    for name, data in archive.unpacked(handed, with_others=others):
        try:
            if isinstance(data, Unreadable):
                found.unread |= {} if name in found.contents else {name: data}
                raise data
            found.contents.setdefault(name, data)  # a lone compressed file has its archive's name
            if isinstance(data, archive.Packed):
                found.archives.append(name)
            elif _may_be_a_notebook(name):
                reading = read(name, data)
                if stem := _stem_of(name, reading, assignment):
                    found.versions.setdefault(stem, {})[name] = reading
        except Misplaced as cause:
            found.refused.append(cause)
            found.damaged += [cause] * isinstance(cause, Foreign)
        except Unreadable as cause:
            causes = found.damaged if WORK.search(name) else found.refused
            causes.append(Unreadable(f"{name} {cause}"))
        if sum(map(len, found.versions.values())) > MOST_VERSIONS * len(assignment.stems):
            break
    return found


def _may_be_a_notebook(name: str) -> bool:
    return not archive.is_hidden(name) and any(each.search(name) for each in (WORK, TEXT, COPY))


def _how_read(name: str, reading: Reading, stem: str, student: str) -> list[str]:
    notes = [f"{name}: {each}" for each in reading.notes]
    if reading.kind:
        notes.append(f"{name} is {reading.kind}, and was marked as {stem}.ipynb")
    elif PurePosixPath(name).name not in (f"{stem}.ipynb", f"{student}.ipynb"):
        notes.append(f"{stem}.ipynb was graded from {name}")
    return notes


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
    if scores[stem] < ALIKE and (reading.kind or not namesake):
        return ""
    stem = stem if scores[stem] >= ALIKE else namesake
    if is_another_notebook(reading.notebook, assignment, stem):
        raise Foreign(f"{name} {FOREIGN} {stem}.ipynb")
    if scores[stem] < ALIKE and not _names_an_answer(reading.notebook, assignment, stem):
        raise Foreign(f"{name} has none of the cells of {stem}.ipynb, and none of its answers")
    return stem


def _names_an_answer(work: Notebook, assignment: Assignment, stem: str) -> bool:
    """Tell whether a notebook that was written from scratch has any name that the tests need."""
    cells = [cell for cell in assignment.templates[stem]["cells"] if notebook.is_code(cell)]
    used = {name for c in cells if notebook.is_check(c) for name in names_in(c["source"]).uses}
    given = {n for c in cells if not notebook.is_answer(c) for n in names_in(c["source"]).needs}
    needed = used - given - vars(builtins).keys()
    return not needed or not needed.isdisjoint(re.findall(r"\w+", "\n".join(texts(work))))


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
