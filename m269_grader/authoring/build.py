"""The build step: from notebooks and their solutions to a course and its handouts."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import nbformat
from nbgrader.api import MissingEntry

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import Notebook, grade_id
from m269_grader.authoring.assignment import BuiltAssignment
from m269_grader.authoring.compose import compose
from m269_grader.authoring.exercises import Material
from m269_grader.authoring.practice import coach_files
from m269_grader.authoring.replacing import replace_files
from m269_grader.authoring.verify import verify
from m269_grader.course import files
from m269_grader.course.errors import Problem
from m269_grader.course.folder import CONFIG, Course
from m269_grader.gradebook import database
from m269_grader.intake.sorting import FROM_HANDOUT
from m269_grader.migration.stored import migrate
from m269_grader.report import pages
from m269_grader.sandbox.runner import Runner


def build(
    root: Path, materials: Sequence[Material], tell: Callable[[Path], object] = lambda _: None
) -> Course:
    """Check every exercise, and only then create or update the course.

    `tell` is called with the copy that is kept of each edited file that is replaced.
    """
    additions(root, materials)
    with Runner() as runner:
        if root.is_dir():
            runner.allowances = Course(root).allowances
        sources = [compose(material, runner) for material in materials]
        for material, source in zip(materials, sources):
            verify(material, source, runner)
    root.mkdir(parents=True, exist_ok=True)
    for material in materials:  # while the marks are still those of the checks that are there
        if earlier := BuiltAssignment.find(Course(root), material.name):
            migrate(earlier)
    course = Course(root)
    with course.locked():
        _configure(root)
        assignments = [BuiltAssignment(course, material.name) for material in materials]
        for assignment, source in zip(assignments, sources):
            _refuse_changed_cells(assignment, source)
        for assignment, material, source in zip(assignments, materials, sources):
            assignment.remember(coach=material.coach)
            for copy in replace_files(assignment, _contents(material, source)):
                tell(copy)
            assignment.generate()
            _hand_out(assignment, material)
    return Course(root)


def _contents(material: Material, source: Notebook) -> dict[str, bytes]:
    """Return the assignment's files in `source` and `hidden`."""
    text = nbformat.writes(nbformat.from_dict(source))
    contents = {f"source/{material.name}.ipynb": text.encode(errors="replace")}
    for step, placed in [("source", material.files), ("hidden", material.hidden_files)]:
        contents |= {f"{step}/{path}": file.read_bytes() for path, file in placed.items()}
    return contents | {f"source/{path}": data for path, data in coach_files(material).items()}


def as_last_built(root: Path, material: Material) -> Material:
    """Return an exercise with the coach, and the choice of new inputs, that its course has."""
    if not (found := BuiltAssignment.find(Course(root), material.name) if root.is_dir() else None):
        return material
    coach = str(migrate(found).settings.get("coach", "full"))
    return replace(material, coach=coach, new_inputs=found.new_inputs)


def additions(root: Path, materials: Sequence[Material]) -> list[str]:
    """Say what a build would add to an instructor's existing nbgrader course, as phrases to show.

    There are none if m269 made all of its assignments. Raise Problem if the build would replace one
    that m269 didn't make.
    """
    course, names = Course(root), [each.name for each in materials]
    existing = course.names if root.is_dir() else []
    if not (not_ours := {name for name in existing if not BuiltAssignment.find(course, name)}):
        return []
    for name in sorted(not_ours.intersection(names)):
        cause = f"{course.folder('source', '.', name)} wasn't made by m269, and would be replaced"
        raise Problem(f"{cause}.\nRename one of the two, or build into another folder.")
    where = f"{course.directory.source_directory}/, {course.directory.release_directory}/, handout/"
    added = [
        f"the assignment {n}, in {where} and the gradebook" for n in names if n not in course.names
    ]
    hooks = f"a call at the end of {CONFIG}, so that nbgrader marks just those as m269 does"
    return added if "m269_grader" in _settings(root) else [*added, hooks]


def _settings(root: Path) -> str:
    """Return the text of the course's nbgrader_config.py, if it has one."""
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


def _refuse_changed_cells(assignment: BuiltAssignment, source: Notebook) -> None:
    """Raise Problem if a build would add or remove labelled cells after work has been graded.

    nbgrader refuses that too, but it deletes the release as it fails.
    """
    changed: set[str] = set()
    with database.opened(assignment.course) as opened, suppress(MissingEntry):
        stored = opened.find_notebook(assignment.name, assignment.name)
        kinds = stored.source_cells, stored.grade_cells, stored.solution_cells, stored.task_cells
        for kind, cells in zip(("grade_id", "grade", "solution", "task"), kinds):
            now = {grade_id(c) for c in source["cells"] if notebook.labels(c).get(kind)}
            changed |= now ^ {cell.name for cell in cells} if stored.num_submissions else set()
    if changed:
        cause = f"{assignment.name} has graded work, so its labelled cells can't change"
        raise Problem(f"{cause}: {', '.join(sorted(changed))}.\nUndo that, or build a new course.")


def _hand_out(assignment: BuiltAssignment, material: Material) -> None:
    """Zip the release, with what a student needs to start."""
    contents = assignment.released()
    for name in FROM_HANDOUT:
        contents[name] = pages.render(f"{name}.jinja", __package__, material=material).encode()
    files.write(assignment.handout, files.zipped(contents))
