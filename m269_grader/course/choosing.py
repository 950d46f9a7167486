"""Which of a student's files is their work for this assignment."""

import re
from dataclasses import replace

from m269_grader.course import archive, files, notebook
from m269_grader.course.errors import Misplaced, Unreadable
from m269_grader.course.folder import Assignment
from m269_grader.course.names import names_in
from m269_grader.course.notebook import Notebook
from m269_grader.course.reading import Reading, read

FROM_HANDOUT = ("README.md", "environment.yml")
MOST_VERSIONS = 20
Versions = tuple[dict[str, Reading], list[Unreadable], bool]


def choose(handed: list[archive.File], assignment: Assignment, student: str) -> Reading:
    """Return the one notebook for `assignment`, or say why there isn't one."""
    readings, causes, is_damaged = _read_all(handed, assignment)
    refused = [*map(str, causes)]
    blank = _texts(assignment.release)
    worked = [name for name, each in readings.items() if _texts(each.notebook) != blank]
    names = [name for name in worked if not readings[name].is_script]
    if not is_damaged:  # or the real work may be in the notebook that can't be read
        names = names or worked or [*readings]
    if not names:
        kind = Misplaced if any(isinstance(each, Misplaced) for each in causes) else Unreadable
        raise kind(_some(refused, "; ") or "no notebook was handed in")
    if len(names) > 1:
        raise Unreadable(f"there is more than one version of the work: {_some(names, ' and ')}")
    name, chosen = names[0], readings.pop(names[0])
    notes = [*chosen.notes]
    if chosen.is_script:
        notes.append(f"{name} is Python code and not a notebook, and was marked from its functions")
    elif name not in (f"{assignment.name}.ipynb", f"{student}.ipynb"):
        notes.append(f"graded from {name}")
    refused += [f"{n} is {'Python code' if n in worked else 'untouched'}" for n in readings]
    if refused:
        notes.append(f"left aside: {_some(refused, ', ')}")
    return replace(chosen, notes=[files.one_line(note) for note in notes])


def _read_all(handed: list[archive.File], assignment: Assignment) -> Versions:
    """Return the different versions, why other files are none, and if one is a damaged notebook."""
    readings: dict[str, Reading] = {}
    refused: list[Unreadable] = []
    damaged: list[Unreadable] = []
    ours = {*FROM_HANDOUT, *(file.name for file in assignment.support)}
    for name, data in archive.unpacked(handed):
        if name.rpartition("/")[2] in ours or len(readings) > MOST_VERSIONS:
            continue
        try:
            if isinstance(data, Unreadable):
                raise data
            reading = read(name, data)
        except Unreadable as cause:
            is_work = re.search(r"(?i)\.(ipynb(\.txt|\.json)?|zip)$", name)
            (damaged if is_work else refused).append(Unreadable(f"{name} {cause}"))
            continue
        if why := _not_for(assignment, reading.notebook, name):
            refused.append(why)
        elif all(_texts(reading.notebook) != _texts(each.notebook) for each in readings.values()):
            readings[f"another {name}" if name in readings else name] = reading
    return readings, damaged + refused, bool(damaged)


def _some(items: list[str], between: str) -> str:
    more = [f"{len(items) - 3} more"] if len(items) > 3 else []
    return files.one_line(between.join([item[-200:] for item in items[:3]] + more))


def _texts(work: Notebook) -> list[str]:
    return [text for cell in work["cells"] if (text := cell["source"].strip())]


def _not_for(assignment: Assignment, work: Notebook, file: str) -> Unreadable | None:
    """Say if the work has more of another assignment's labels, or else of its functions."""
    every = [assignment, *assignment.course.assignments.values()]  # a tie goes to the first
    labels = set(map(notebook.grade_id, work["cells"]))
    scores = [len(labels & (each.points.keys() | each.functions)) for each in every]
    if not any(scores):
        code = filter(notebook.is_code, work["cells"])
        defined = {name for cell in code for name in names_in(cell["source"]).functions}
        scores = [len(defined & each.functions) for each in every]
    if not any(scores):
        return Unreadable(f"{file} defines none of {', '.join(sorted(assignment.functions))}")
    if scores[0] < max(scores):
        other = every[scores.index(max(scores))]
        return Misplaced(f"{file} looks like the {other.name} assignment, not {assignment.name}")
    return None
