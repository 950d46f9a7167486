"""The build step: from notebooks and their solutions to a course and its handouts."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import nbformat
from nbgrader.api import MissingEntry

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import Notebook, grade_id
from m269_grader.authoring.compose import compose
from m269_grader.authoring.exercises import Material
from m269_grader.authoring.practice import PACKAGE as COACH
from m269_grader.authoring.practice import coach_files
from m269_grader.authoring.replacing import replace_files
from m269_grader.authoring.verify import verify
from m269_grader.course import files
from m269_grader.course.errors import Problem
from m269_grader.course.folder import CONFIG, Assignment, Course
from m269_grader.gradebook import database
from m269_grader.intake.choosing import FROM_HANDOUT
from m269_grader.report import pages
from m269_grader.sandbox.runner import Runner


def build(
    root: Path, materials: Sequence[Material], tell: Callable[[Path], object] = lambda _: None
) -> Course:
    """Check every exercise, and only then create or update the course.

    It must `tell` where it has kept a copy of each edited file that it replaces.
    """
    additions(root, materials)
    with Runner() as runner:
        if root.is_dir():
            runner.allowances = Course(root).allowances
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


def last_coach(root: Path, name: str) -> str:
    """Return the coach that an assignment was last built with, or else the full one."""
    if not (root.is_dir() and (assignment := Course(root).assignments.get(name))):
        return "full"
    if remembered := assignment.settings.get("coach"):
        return str(remembered)
    helper, coach = (assignment.folder("source") / each for each in ("m269_util.py", COACH.name))
    if coach.is_dir():
        return "full" if (coach / "search.py").exists() or (coach / "fixes").exists() else "hints"
    could_have_one = helper.exists() and COACH.name.encode() in helper.read_bytes()
    return "off" if could_have_one else "full"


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
    with database.opened(assignment.course) as opened, suppress(MissingEntry):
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
