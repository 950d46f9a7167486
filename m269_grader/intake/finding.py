"""Finding the work among a student's files: a version of each notebook, and what goes beside it."""

import copy
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import Work
from m269_grader.course import files
from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Misplaced, Unreadable
from m269_grader.intake import archive, beside, modules
from m269_grader.intake.documents import adds_text, documents
from m269_grader.intake.reading import SCRIPT, Reading
from m269_grader.intake.recognising import changeable_texts, is_merged_into, release_of, texts
from m269_grader.intake.sorting import PRINTOUT, Sorted, sort_files

SPARE = re.compile(r"(?i)copy|old|backup|untitled|scratch|draft")


class Found(NamedTuple):
    """A student's work, and what was done to find it."""

    work: Work
    others: dict[str, bytes]  # the files that go beside the notebooks, by their paths from them
    notes: list[str]
    is_repaired: bool
    left_out: list[str]  # why each file that should go there too can't
    documents: dict[str, str]  # the digest of each file that may hold written answers, by name


class Chosen(NamedTuple):
    """The file that is marked as one of the notebooks."""

    name: str
    reading: Reading


class Extras(NamedTuple):
    """What became of a student's files other than the chosen ones."""

    files: dict[str, bytes]  # those that go beside the notebooks
    notes: list[str]
    set_aside: list[str]  # why each of the rest that is worth a mention isn't used
    left_out: list[str]


def find_work(
    handed: list[archive.File], assignment: Assignment, student: str, *, by_name: bool = False
) -> Found:
    """Return each notebook that was handed in. If one may be there but can't be told, say why.

    With `by_name`, as under nbgrader, the files are taken to have the names that they should.
    """
    found = sort_files(handed, assignment)
    chosen = _choose_all(found, assignment, by_name=by_name)
    all_code = partial(_all_code, chosen.values(), found.contents, assignment)
    marked = [*(each.name for each in chosen.values()), *_mere_copies(found, chosen, assignment)]
    notes = [n for stem in assignment.stems for n in _how_read(stem, chosen, assignment, student)]
    if assignment.handling.keeps_other_files:
        extras = _files_beside(found, chosen, assignment, by_name=by_name)
    else:
        extras = _embed_modules(found, chosen, assignment)
    notes += extras.notes
    if extras.set_aside:
        notes.append(f"left aside: {some([*dict.fromkeys(extras.set_aside)], ', ')}")
    return Found(
        work={stem: each.reading.notebook for stem, each in chosen.items()},
        others=extras.files,
        notes=[*map(files.one_line, notes)],
        is_repaired=any(each.reading.is_repaired for each in chosen.values()),
        left_out=[*map(files.one_line, extras.left_out)],
        documents=documents(found, marked, all_code, assignment),
    )


def _choose_all(found: Sorted, assignment: Assignment, *, by_name: bool) -> dict[str, Chosen]:
    """Choose which of a student's files to mark as each of the assignment's notebooks.

    The chosen are removed from `found.versions`. Raise Unreadable if there is none, or if the real
    work may be in a file that is damaged or is only a printout.
    """
    chosen = {}
    for stem, versions in found.versions.items():
        name = _best_version(stem, found, assignment, by_name=by_name)
        chosen[stem] = Chosen(name, versions.pop(name))
    for stem in (each for each in assignment.stems if each not in chosen):
        for other in found.versions:
            if is_merged_into(stem, other, chosen[other].reading.notebook, assignment):
                chosen[stem] = copy.deepcopy(chosen[other])
    worked = [
        stem
        for stem, (_, reading) in chosen.items()
        if not reading.kind and not _is_untouched(reading, stem, assignment)
    ]
    if not chosen or (found.damaged and len(worked) < len(assignment.stems)):
        causes = [*found.damaged.values(), *found.refused.values()]
        why = some([*dict.fromkeys(map(str, causes))], "; ") or "no notebook was handed in"
        raise Misplaced(why) if found.misplaced else Unreadable(why)
    for stem in (each for each in assignment.stems if each not in chosen):
        for name in found.contents:
            if stem.lower() in name.lower() and PRINTOUT.search(name):
                raise Unreadable(f"{name} was handed in, but not the notebook {stem}.ipynb")
    return chosen


def _mere_copies(found: Sorted, chosen: dict[str, Chosen], assignment: Assignment) -> Iterator[str]:
    """Yield the names of the versions that weren't chosen, unless they have text of their own."""
    for stem, versions in found.versions.items():
        for name, reading in versions.items():
            known = chosen[stem].reading.notebook["cells"] + assignment.templates[stem]["cells"]
            if not adds_text(reading.notebook["cells"], known):
                yield name


def _is_untouched(reading: Reading, stem: str, assignment: Assignment) -> bool:
    """Tell whether a file is still just as the notebook `stem` was handed out, by any build."""
    work, release = reading.notebook, release_of(assignment, stem)
    return texts(work) == release.texts or changeable_texts(work) == release.changeable_texts


def _best_version(stem: str, found: Sorted, assignment: Assignment, *, by_name: bool) -> str:
    """Return which of a student's files to mark, of those that are versions of notebook `stem`.

    One with work in it beats an untouched handout, and a real notebook beats a script. If several
    are left, raise Unreadable, as we never guess.
    """
    versions, scripts = found.versions[stem], found.scripts
    distinct: dict[tuple[str, ...], str] = {}
    imported = set[str]()
    for name, reading in versions.items():
        distinct.setdefault(texts(reading.notebook), name)
        imported.update(modules.imported(name, reading.notebook, scripts).values())
    names = [name for name in distinct.values() if name not in imported] or [*distinct.values()]
    worked = [name for name in names if not _is_untouched(versions[name], stem, assignment)]
    notebooks = [name for name in worked if not versions[name].kind]
    proper = [name for name in names if PurePosixPath(name).name == f"{stem}.ipynb"]
    if assignment.handling.trusts_names and proper:
        worked = [name for name in worked if stem.lower() in name.lower()]
        if named := [name for name in notebooks if name in proper]:
            # `lab-1.ipynb` may well be the later one, but `lab-Copy1.ipynb` is a spare.
            rivals = [
                n for n in notebooks if not (n in proper or SPARE.search(PurePosixPath(n).name))
            ]
            notebooks = named if by_name else named + rivals
    best = notebooks or worked or (proper or names)[:1]
    if len(best) > 1:
        what = "the work" if len(assignment.stems) == 1 else f"{stem}.ipynb"
        raise Unreadable(f"there is more than one version of {what}: {some(sorted(best), ' and ')}")
    return best[0]


def _how_read(
    stem: str, chosen: dict[str, Chosen], assignment: Assignment, student: str
) -> list[str]:
    """Return the notes on which file was marked as a notebook, and how it had to be read."""
    if stem not in chosen:
        return [f"{stem}.ipynb wasn't handed in, so its marks are 0"]
    (name, reading), is_alone = chosen[stem], len(assignment.stems) == 1
    # Work that comes with other files is often in a folder, so that is worth no note.
    usual_name = PurePosixPath(name).name if assignment.handling.keeps_other_files else name
    notes = [note if is_alone else f"{name}: {note}" for note in reading.notes]
    if reading.kind and not is_alone:
        notes.append(f"{name} is {reading.kind}, and was marked as {stem}.ipynb")
    elif reading.kind == SCRIPT:
        notes.append(f"{name} is Python code and not a notebook, and was marked from its functions")
    elif reading.kind:
        notes.append(f"{name} is {reading.kind}, and was marked from its cells")
    elif usual_name not in (f"{stem}.ipynb", f"{student}.ipynb"):
        notes.append(f"graded from {name}" if is_alone else f"{stem}.ipynb was graded from {name}")
    return notes


def _embed_modules(found: Sorted, chosen: dict[str, Chosen], assignment: Assignment) -> Extras:
    """Put the student's own modules into each notebook in `chosen` that imports them.

    This is for assignments in which only the notebook is kept. Return notes on what was embedded,
    and on why other files weren't used.
    """
    scripts, notes = found.scripts, []
    unused = {name: str(cause) for name, cause in (found.damaged | found.refused).items()}
    for stem, (name, reading) in chosen.items():
        for other, version in found.versions[stem].items():
            if texts(version.notebook) != texts(reading.notebook):
                unused[other] = f"{other} is {version.kind or 'untouched'}"
        if own := modules.imported(name, reading.notebook, scripts):
            notes.append(f"marked with the code that it imports from {some([*own.values()], ', ')}")
            code = {path: scripts[file] for path, file in own.items()}
            with_code = modules.with_modules(reading.notebook, code)
            chosen[stem] = Chosen(name, replace(reading, notebook=with_code))
            unused = {file: why for file, why in unused.items() if file not in own.values()}
    return Extras({}, notes, [*unused.values()], [])


def _files_beside(
    found: Sorted, chosen: dict[str, Chosen], assignment: Assignment, *, by_name: bool
) -> Extras:
    """Return the student's data files and modules, to put beside their notebooks for grading.

    A file that an LMS renamed gets back the name that the code uses, unless `by_name`. With them
    come notes on the files that were renamed or couldn't be used.
    """
    work = [each.name for each in chosen.values()]
    spare = [name for each in found.versions.values() for name, r in each.items() if not r.kind]
    others, left_out = _other_files(found, work, spare)
    code, notes = _all_code(chosen.values(), others, assignment), []
    if not by_name:
        renamed, unsure = beside.own_names([*others], code)
        notes = [f"{path} was used as {own}" for path, own in renamed.items()]
        left_out += [f"{path} may have been meant as {own}" for path, own in unsure.items()]
        others = {renamed.get(path, path): content for path, content in others.items()}
    aside = [*spare, *map(str, [*found.damaged.values(), *found.misplaced]), *left_out]
    data_archives = [f"{name} " for name in found.archives if PurePosixPath(name).name in code]
    unopened = (*_data_archive_prefixes(found, work), *data_archives)
    aside = [why for why in aside if not why.startswith(unopened)]
    return Extras(beside.placed(others, assignment), notes, aside, left_out)


def _data_archive_prefixes(found: Sorted, work: Collection[str]) -> tuple[str, ...]:
    """Return a path prefix, such as "data.zip/", for each archive that holds no marked notebook.

    Such an archive is data, which goes beside the notebook still packed. Callers use the prefixes
    to skip the files inside it. `work` has the paths of the notebooks that are marked.
    """
    folders = (f"{name}/" for name in found.archives)
    return tuple(folder for folder in folders if not any(name.startswith(folder) for name in work))


def _other_files(
    found: Sorted, work: list[str], spare: list[str]
) -> tuple[dict[str, bytes], list[str]]:
    """Return the files that a student's notebooks may read, and why any can't be provided.

    Each is under its path from the notebook. The marked notebooks (`work`), their `spare` copies
    and the archives that they came in are left out.
    """
    still_packed = _data_archive_prefixes(found, work)
    opened = [name for name in found.archives if f"{name}/" not in still_packed]
    skipped = {*work, *opened, *spare}
    contents = {
        name: data
        for name, data in found.contents.items()
        if not (name in skipped or name.startswith(still_packed))
    }
    left_out = [
        f"{name} {why}" for name, why in found.unread.items() if not name.startswith(still_packed)
    ]
    others = beside.by_paths(contents, work)
    unfit = [path for path in others if not beside.can_be_written(path)]
    return others, left_out + [f"{path} has a name that this system refuses" for path in unfit]


def _all_code(chosen: Collection[Chosen], others: dict[str, bytes], assignment: Assignment) -> str:
    """Return the instructor's and the student's code as one text, to search for files' names."""
    cells = [cell for each in chosen for cell in each.reading.notebook["cells"]]
    code = [cell["source"] for cell in cells if notebook.is_code(cell)]
    code += [files.decode(x)[0] for path, x in others.items() if path.endswith((".py", ".ipynb"))]
    return "\n".join([assignment.given_code, *code])


def some(items: list[str], between: str) -> str:
    """Return the first few items on one line, and how many more there are."""
    more = [f"{len(items) - 3} more"] if len(items) > 3 else []
    return files.one_line(between.join([item[-200:] for item in items[:3]] + more))
