"""Which of a student's files is their work for this assignment."""

import re
from collections.abc import Iterable
from collections.abc import Set as AbstractSet
from dataclasses import replace
from typing import NamedTuple

from m269_grader.analysis import notebook
from m269_grader.analysis.names import names_in
from m269_grader.analysis.notebook import Cell, Notebook
from m269_grader.course import files
from m269_grader.course.errors import Misplaced, Unreadable
from m269_grader.course.folder import Assignment
from m269_grader.intake import archive, modules
from m269_grader.intake.reading import SCRIPT, TEXT, Reading, read

FROM_HANDOUT = ("README.md", "environment.yml")
MOST_VERSIONS = 20
FOREIGN = "seems to be another year's or course's notebook: most of its cells aren't those of"
WORK = re.compile(r"(?i)\.(ipynb(\.txt|\.json)?|zip|tar|t?gz|bz2|xz)$")


class Versions(NamedTuple):
    """What a student's files turned out to be."""

    readings: dict[str, Reading]  # the different versions of the work
    refused: dict[str, Unreadable]  # why other files are none
    is_damaged: bool  # whether one of those may be the real work
    scripts: dict[str, str]  # the text of each `.py` file


def choose(handed: list[archive.File], assignment: Assignment, student: str) -> Reading:
    """Return the one notebook for `assignment`, or say why there isn't one."""
    readings, causes, is_damaged, scripts = _read_all(handed, assignment)
    uses = {name: modules.imported(name, each.notebook, scripts) for name, each in readings.items()}
    blank = texts(assignment.release)
    used = {file for name in uses for file in uses[name].values()}
    worked = [n for n, each in readings.items() if texts(each.notebook) != blank and n not in used]
    names = [name for name in worked if not readings[name].kind]
    if not is_damaged:  # or the real work may be in the notebook that can't be read
        names = names or worked or [*readings]
    if not names:
        is_misplaced = any(isinstance(each, Misplaced) for each in causes.values())
        cause = some([*map(str, causes.values())], "; ") or "no notebook was handed in"
        raise Misplaced(cause) if is_misplaced else Unreadable(cause)
    if len(names) > 1:
        raise Unreadable(f"there is more than one version of the work: {some(names, ' and ')}")
    name, chosen = names[0], readings.pop(names[0])
    notes, own = [*chosen.notes], uses[name]
    if chosen.kind == SCRIPT:
        notes.append(f"{name} is Python code and not a notebook, and was marked from its functions")
    elif chosen.kind:
        notes.append(f"{name} is {chosen.kind}, and was marked from its cells")
    elif name not in (f"{assignment.name}.ipynb", f"{student}.ipynb"):
        notes.append(f"graded from {name}")
    if own:
        notes.append(f"marked with the code that it imports from {some([*own.values()], ', ')}")
        code = {path: scripts[file] for path, file in own.items()}
        chosen = replace(chosen, notebook=modules.with_modules(chosen.notebook, code))
    aside = {file: str(cause) for file, cause in causes.items()}
    aside |= {n: f"{n} is {r.kind or 'untouched'}" for n, r in readings.items()}
    if refused := [why for file, why in aside.items() if file not in own.values()]:
        notes.append(f"left aside: {some(refused, ', ')}")
    return replace(chosen, notes=[files.one_line(note) for note in notes])


def _read_all(handed: list[archive.File], assignment: Assignment) -> Versions:
    readings, scripts = dict[str, Reading](), dict[str, str]()
    refused, damaged = dict[str, Unreadable](), dict[str, Unreadable]()
    ours = {*FROM_HANDOUT, *(file.name for file in assignment.support.values())}
    for name, data in archive.unpacked(handed):
        if name.rpartition("/")[2] in ours or len(readings) > MOST_VERSIONS:
            continue
        try:
            if isinstance(data, Unreadable):
                raise data
            if name.endswith(".py") and len(data) + sum(map(len, scripts.values())) < TEXT:
                scripts[name] = re.sub("\r\n?", "\n", files.decode(data)[0].lstrip("\ufeff"))
            reading = read(name, data)
        except Unreadable as cause:
            (damaged if WORK.search(name) else refused)[name] = Unreadable(f"{name} {cause}")
            continue
        if why := _not_for(assignment, reading.notebook, name):
            refused[name] = why
        elif all(texts(reading.notebook) != texts(each.notebook) for each in readings.values()):
            readings[f"another {name}" if name in readings else name] = reading
    return Versions(readings, damaged | refused, bool(damaged), scripts)


def some(items: list[str], between: str) -> str:
    """Return the first few items on one line."""
    more = [f"{len(items) - 3} more"] if len(items) > 3 else []
    return files.one_line(between.join([item[-200:] for item in items[:3]] + more))


def texts(work: Notebook) -> list[str]:
    """Return what its cells hold, by which two files are the same work."""
    return [text for cell in work["cells"] if (text := cell["source"].strip())]


def _not_for(assignment: Assignment, work: Notebook, file: str) -> Unreadable | None:
    """Say if the work has more of another assignment's labels, or else of its functions."""
    every = [assignment, *assignment.course.assignments.values()]  # a tie goes to the first
    labels = set(map(notebook.grade_id, work["cells"]))
    scores = [len(labels & (each.points.keys() | each.functions)) for each in every]
    if not any(scores):
        code = filter(notebook.is_code, work["cells"])
        found = [names_in(cell["source"]) for cell in code]
        defined = {name for each in found for name in (*each.functions, *each.needs)}
        scores = [len(defined & each.functions) for each in every]
    if not any(scores):
        return Unreadable(f"{file} defines none of {', '.join(sorted(assignment.functions))}")
    if scores[0] < max(scores):
        other = every[scores.index(max(scores))]
        return Misplaced(f"{file} looks like the {other.name} assignment, not {assignment.name}")
    if is_another_notebook(work, assignment, assignment.name):
        return Misplaced(f"{file} {FOREIGN} {assignment.name}.ipynb")
    return None


def is_another_notebook(work: Notebook, assignment: Assignment, stem: str) -> bool:
    """Tell whether the work was done in some other handout than that of the notebook `stem`.

    It was if its grade ids are mostly unknown, unless only the ids differ, as after they have been
    generated again: it then has most of the functions, or most lines of the tests.
    """
    ids = {notebook.grade_id(cell) for cell in work["cells"]} - {""}
    known = {notebook.grade_id(c) for each in assignment.templates.values() for c in each["cells"]}
    if not ids or len(ids & known) > len(ids - known):
        return False

    def has_most(wanted: AbstractSet[str], found: AbstractSet[str]) -> bool:
        return len(wanted & found) > len(wanted - found)

    def lines(cells: Iterable[Cell]) -> set[str]:
        sources = (notebook.without_secrets(cell["source"]) for cell in cells)
        return {line.strip() for each in sources for line in each.splitlines()} - {""}

    given, code = assignment.templates[stem]["cells"], filter(notebook.is_code, work["cells"])
    defined = {name for cell in code for name in names_in(cell["source"]).functions}
    return not (
        has_most({*map(notebook.grade_id, given)} - {""}, ids)
        or has_most(notebook.to_write(given), defined)
        or has_most(lines(filter(notebook.is_check, given)), lines(work["cells"]))
    )
