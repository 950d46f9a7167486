"""Which of a student's files is their work for this assignment."""

from dataclasses import replace

from m269_grader import files, notebook
from m269_grader.collect import archive
from m269_grader.collect.reading import Reading, read
from m269_grader.course import Assignment
from m269_grader.errors import Unreadable
from m269_grader.names import names_in
from m269_grader.notebook import Notebook

FROM_HANDOUT = ("README.md", "environment.yml")


def choose(handed: list[archive.File], assignment: Assignment, student: str) -> Reading:
    """Return the one notebook for `assignment`, or say why there isn't one."""
    readings: dict[str, Reading] = {}
    refused: list[str] = []
    ours = {*FROM_HANDOUT, *(file.name for file in assignment.support)}
    for name, data in archive.unpacked(handed):
        if name.rpartition("/")[2] in ours:
            continue
        try:
            if isinstance(data, Unreadable):
                raise data
            reading = read(name, data)
            _check_assignment(reading.notebook, assignment)
        except Unreadable as cause:
            refused.append(f"{name} {cause}")
            continue
        if all(_texts(reading) != _texts(other) for other in readings.values()):
            readings[f"another {name}" if name in readings else name] = reading
        if len(readings) > 20:
            break
    names = [name for name, each in readings.items() if not each.is_script] or [*readings]
    if not names:
        refused.sort(key=lambda cause: ".ipynb" not in cause.lower())
        raise Unreadable(_some(refused, "; ") or "no notebook was handed in")
    if len(names) > 1:
        raise Unreadable(f"there is more than one version of the work: {_some(names, ' and ')}")
    name, chosen = names[0], readings[names[0]]
    notes = [f"{name} {note}" if note.startswith("was") else note for note in chosen.notes]
    if not chosen.is_script and name not in (f"{assignment.name}.ipynb", f"{student}.ipynb"):
        notes.append(f"graded from {name}")
    refused += [f"{other} is Python code" for other in readings if other != name]
    if refused:
        notes.append(f"left aside: {_some(refused, ', ')}")
    return replace(chosen, notes=[files.one_line(note) for note in notes])


def _some(items: list[str], between: str) -> str:
    more = [f"{len(items) - 3} more"] if len(items) > 3 else []
    return files.one_line(between.join([item[-200:] for item in items[:3]] + more))


def _texts(reading: Reading) -> list[str]:
    return [text for cell in reading.notebook["cells"] if (text := cell["source"].strip())]


def _check_assignment(work: Notebook, assignment: Assignment) -> None:
    """Refuse work that has more of another assignment's labels, or else of its functions."""
    every = [assignment, *assignment.course.assignments.values()]  # a tie goes to the first
    labels = set(map(notebook.grade_id, work["cells"]))
    scores = [len(labels & (each.points.keys() | each.functions)) for each in every]
    if not any(scores):
        code = filter(notebook.is_code, work["cells"])
        defined = {name for cell in code for name in names_in(cell["source"]).functions}
        scores = [len(defined & each.functions) for each in every]
    if not any(scores):
        raise Unreadable(f"defines none of {', '.join(sorted(assignment.functions))}")
    if scores[0] < max(scores):
        other = every[scores.index(max(scores))]
        raise Unreadable(f"looks like the {other.name} assignment, not {assignment.name}")
