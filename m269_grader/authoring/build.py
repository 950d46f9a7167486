"""The build step: from notebooks and their solutions to a course and its handouts."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import nbformat
from nbgrader.api import MissingEntry

from m269_grader.authoring.compose import compose
from m269_grader.authoring.exercises import Material
from m269_grader.authoring.practice import PACKAGE as COACH
from m269_grader.authoring.practice import coach_files
from m269_grader.authoring.verify import verify
from m269_grader.course import Assignment, Course, Notebook, Problem, files, gradebook, notebook
from m269_grader.course.choosing import FROM_HANDOUT
from m269_grader.course.folder import CONFIG
from m269_grader.course.notebook import grade_id
from m269_grader.grading.runner import Runner
from m269_grader.report import pages


def build(root: Path, materials: Sequence[Material]) -> Course:
    """Check every exercise, and only then create or update the course."""
    additions(root, materials)
    with Runner() as runner:
        sources = [compose(material, runner) for material in materials]
        for material, source in zip(materials, sources):
            verify(material, source, runner)
    root.mkdir(parents=True, exist_ok=True)
    course = Course(root)
    with course.locked():
        _configure(root)
        assignments = [Assignment(course, material.name) for material in materials]
        for assignment, source in zip(assignments, sources):
            _refuse_changed_cells(assignment, source)
        for assignment, material, source in zip(assignments, materials, sources):
            files.write(assignment.file("source"), nbformat.writes(nbformat.from_dict(source)))
            for path, file in material.files.items():
                files.write(assignment.folder("source") / path, file.read_bytes())
            files.remove(assignment.folder("hidden"))
            for path, file in material.hidden_files.items():
                files.write(assignment.folder("hidden") / path, file.read_bytes())
                (assignment.folder("source") / path).unlink(missing_ok=True)  # it was handed out
            files.remove(assignment.folder("source") / COACH.name)
            for path, content in coach_files(material).items():
                files.write(assignment.folder("source") / path, content)
            assignment.generate()
            _hand_out(assignment, material)
    return Course(root)


def additions(root: Path, materials: Sequence[Material]) -> list[str]:
    """Return what a build adds to a course with assignments that it didn't make."""
    course, names = Course(root), [each.name for each in materials]
    if not root.is_dir() or not (theirs := {*course.names} - course.assignments.keys()):
        return []
    for name in sorted(theirs.intersection(names)):
        cause = f"{course.folder('source', '.', name)} wasn't made by m269, and would be replaced"
        raise Problem(f"{cause}.\nRename one of the two, or build into another folder.")
    where = f"{course.directory.source_directory}/, {course.directory.release_directory}/, handout/"
    found = [
        f"the assignment {n}, in {where} and the gradebook" for n in names if n not in course.names
    ]
    hooks = f"a call at the end of {CONFIG}, so that nbgrader marks just those as m269 does"
    return found + [hooks] * ("m269_grader" not in _settings(root))


def _settings(root: Path) -> str:
    return (root / CONFIG).read_text(encoding="utf-8") if (root / CONFIG).exists() else ""


def _configure(root: Path) -> None:
    """Write nbgrader's settings, keeping any that the instructor has made."""
    if "m269_grader" not in (existing := _settings(root)):
        name = (
            "" if existing or Course(root).names else re.sub(r"[^\w.-]", "_", root.resolve().name)
        )
        ours = pages.render("nbgrader_config.py.jinja", __package__, name=name)
        files.write(root / CONFIG, existing + ours)
        try:
            Course(root).config  # noqa: B018
        except Problem:
            files.write(root / CONFIG, existing)
            raise


def _refuse_changed_cells(assignment: Assignment, source: Notebook) -> None:
    """Stop where nbgrader would, before it deletes the release as it fails."""
    changed: set[str] = set()
    with gradebook.opened(assignment.course) as opened, suppress(MissingEntry):
        stored = opened.find_notebook(assignment.name, assignment.name)
        kinds = stored.source_cells, stored.grade_cells, stored.solution_cells, stored.task_cells
        for kind, cells in zip(("grade_id", "grade", "solution", "task"), kinds):
            now = {grade_id(c) for c in source["cells"] if notebook.labels(c).get(kind)}
            changed |= now ^ {cell.name for cell in cells} if stored.num_submissions else set()
    if changed:
        cause = f"{assignment.name} has graded work, so its labelled cells can't change"
        raise Problem(f"{cause}: {', '.join(sorted(changed))}.\nUndo that, or build a new course.")


def _hand_out(assignment: Assignment, material: Material) -> None:
    """Zip the release, with what a student needs to start."""
    contents = assignment.released()
    for name in FROM_HANDOUT:
        contents[name] = pages.render(f"{name}.jinja", __package__, material=material).encode()
    path = assignment.course.root / "handout" / f"{assignment.name}.zip"
    files.write(path, files.zipped(contents))
