"""nbgrader's hooks, through which its own commands and Formgrader do as ours do.

They leave alone any assignment that `m269 build` didn't make.
"""

from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from nbformat import from_dict
from nbgrader import preprocessors as stock
from nbgrader.api import Gradebook
from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback, NbGraderException
from nbgrader.plugins import CsvExportPlugin
from traitlets.config.loader import LazyConfigValue
from traitlets.utils.importstring import import_item

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import Work
from m269_grader.course.assignment import Assignment
from m269_grader.course.folder import Course
from m269_grader.gradebook import database
from m269_grader.gradebook.manual_marks import ManualMarks
from m269_grader.gradebook.record import flag_if_marked
from m269_grader.gradebook.regrading import Regrading
from m269_grader.intake.restoring.restore import restored_work
from m269_grader.intake.submitted import submission
from m269_grader.nbgrader import formgrader
from m269_grader.opening import open_built
from m269_grader.pipeline.mark import mark
from m269_grader.report import results
from m269_grader.report.spreadsheet import as_csv, as_text
from m269_grader.report.write import write_one_page
from m269_grader.sandbox.runner import Runner
from m269_grader.scoring.running import Restored
from m269_grader.scoring.scheme import Scheme

EXPORT_COLUMNS = """assignment duedate timestamp student_id last_name first_name email
raw_score late_submission_penalty score max_score"""


# A course's own settings could leave our answers or hidden cases in a release.
OUR_WAY: dict[Any, dict[str, Any]] = {
    stock.ClearSolutions: {
        "begin_solution_delimeter": "BEGIN SOLUTION",
        "end_solution_delimeter": "END SOLUTION",
        "code_stub": {"python": "# YOUR CODE HERE\nraise NotImplementedError()"},
    },
    stock.ClearHiddenTests: {
        "begin_test_delimeter": "BEGIN HIDDEN TESTS",
        "end_test_delimeter": "END HIDDEN TESTS",
    },
    stock.ClearMarkScheme: {
        "begin_mark_scheme_delimeter": "BEGIN MARK SCHEME",
        "end_mark_scheme_delimeter": "END MARK SCHEME",
        "enforce_metadata": False,  # the rubric is in a locked cell
    },
}


def install(config: Any, config_file: str) -> None:
    """Add our hooks to what `config` has already, for the course that holds `config_file`."""
    config.CourseDirectory.setdefault("root", str(Path(config_file).resolve().parent))
    config.Autograde.sanitize_preprocessors = [
        RestoreCells,
        *_steps(config, Autograde, "sanitize_preprocessors"),
    ]
    steps = _steps(config, Autograde, "autograde_preprocessors")
    steps = [_unless_ours(step) if _is(step, stock.Execute) else step for step in steps]
    config.Autograde.autograde_preprocessors = [
        RunChecks,
        *_after(stock.SaveAutoGrades, LeaveBlank, steps),
    ]
    config.GenerateAssignment.preprocessors = [
        *map(_unless_ours, _steps(config, GenerateAssignment, "preprocessors")),
        MakeRelease,
    ]
    config.GenerateFeedback.preprocessors = [
        Hide,
        *_steps(config, GenerateFeedback, "preprocessors"),
    ]
    theirs = config.GenerateFeedback.get("post_convert_hook")
    config.GenerateFeedback.post_convert_hook = partial(write_our_feedback, theirs)
    config.ExportApp.setdefault("plugin_class", Export)
    theirs = config.Autograde.get("pre_convert_hook")
    config.Autograde.pre_convert_hook = partial(notice_unreadable, theirs)
    config.ExchangeFactory.setdefault("release_feedback", formgrader.ReleaseFeedback)
    Autograde.init_destination = _migrate_before_clearing  # no hook runs early enough
    formgrader.install()


def _migrate_before_clearing(self: Any, assignment_id: str, student_id: str) -> Any:
    """Migrate an assignment of ours before nbgrader deletes a student's autograded notebook.

    The migration reads that notebook to learn which work the marks by hand are for.
    """
    open_built(Course(Path.cwd(), self.config), assignment_id)
    return super(Autograde, self).init_destination(assignment_id, student_id)


def _steps(config: Any, converter: Any, name: str) -> list[Any]:
    """Return a converter's preprocessors, as the settings have them so far."""
    usual = [*getattr(converter, name).default()]
    found = config[converter.__name__].get(name, usual)
    steps = found.get_value(usual) if isinstance(found, LazyConfigValue) else found
    return [import_item(step) if isinstance(step, str) else step for step in steps]


def _is(step: Any, kind: type) -> bool:
    """Tell whether one of a converter's steps is a preprocessor of that kind."""
    return isinstance(step, type) and issubclass(step, kind)


def _after(kind: type, new: type, steps: list[Any]) -> list[Any]:
    """Return the steps, with a new one after each that is of that kind."""
    extended = []
    for step in steps:
        extended += [step, new] if _is(step, kind) else [step]
    return extended


def _unless_ours(step: Any) -> Any:
    """Return a preprocessor that does as `step` does, but leaves our own notebooks alone."""
    if not isinstance(step, type):
        return step
    usual = getattr(step, "preprocess")  # noqa: B009

    def preprocess(self: Any, nb: Any, resources: Any, *more: Any) -> Any:
        """Run the usual step, unless the notebook is one of ours."""
        is_ours = _ours(self.config, resources)
        return (nb, resources) if is_ours else usual(self, nb, resources, *more)

    return type(step.__name__, (step,), {"preprocess": preprocess})


def _ours(config: Any, resources: Any) -> Assignment | None:
    """Return the assignment that nbgrader is converting, if `m269 build` made it."""
    name, file = (resources["nbgrader"][key] for key in ("assignment", "notebook"))
    course = Course(Path.cwd(), config)  # nbgrader's converters work in the course's folder
    return open_built(course, name) if name == file else None


class MakeRelease(stock.NbGraderPreprocessor):
    """Releases one of our notebooks with nbgrader's usual steps, and two of our own."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        """Return one of our source notebooks as students get it, and any other as it is."""
        if not _ours(self.config, resources):
            return nb, resources
        steps = [*GenerateAssignment.preprocessors.default()]
        steps = _after(stock.ClearSolutions, PutStubsBack, steps)
        for step in _after(stock.SaveCells, ListInValidate, steps):
            if step is not getattr(stock, "InstantiateTests", None):
                nb, resources = step(parent=self, **OUR_WAY.get(step, {})).preprocess(nb, resources)
        return nb, resources


class PutStubsBack(stock.NbGraderPreprocessor):
    """nbgrader has one stub for every answer. Ours are as their author wrote them."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        """Return the notebook with its author's stub in each answer cell."""
        stubs = nb.metadata[notebook.KEY].pop("stubs", {})
        for cell in filter(notebook.is_answer, nb.cells):
            cell.source = stubs.get(notebook.grade_id(cell), cell.source)
        return nb, resources


class ListInValidate(stock.NbGraderPreprocessor):
    """Validate lists only graded cells, so in the release an unmarked check is one, worth 0.

    The gradebook doesn't hear of it, since nbgrader lets no graded assignment gain a graded cell.
    """

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        """Return the notebook with each unmarked check labelled as a graded cell worth 0."""
        for cell in filter(notebook.is_unmarked_check, nb.cells):
            cell.metadata.nbgrader.update(grade=True, points=0)
            tags = cell.metadata.get("tags", [])
            cell.metadata.tags = [tag for tag in tags if tag != "skip-execution"]
        return nb, resources


class RestoreCells(stock.NbGraderPreprocessor):
    """Restores the instructor's cells as `m269 grade` does, before nbgrader's own steps."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        """Return the student's notebook with the instructor's cells put back."""
        nb.metadata.pop(notebook.KEY, None)
        if not (assignment := _ours(self.config, resources)):
            return nb, resources
        handed = submission(assignment, resources["nbgrader"]["student"])
        if handed.receipt.problem:
            raise NbGraderException(f"{formgrader.UNGRADED}: {handed.receipt.problem}")
        work = restored_work(handed, assignment)
        _note_new_work(assignment, handed.student, work)
        return from_dict(work[assignment.name]), resources


def _note_new_work(assignment: Assignment, student: str, work: Work) -> None:
    """Log the work that nbgrader is about to grade, and flag marks by hand if it has changed.

    Opening the manual marks first records that those given so far were for the earlier work.
    """
    with ManualMarks(assignment).opened([student]) as manual:
        regrading = Regrading(assignment, manual.questions)
        version, is_new = regrading.carry_over(student, work)
        manual.note(manual.graded.version_events(student, version.from_cells | version.kept))
    if is_new:
        with database.opened(assignment.course) as opened:
            flag_if_marked(database.Book(opened, assignment), [student])
    regrading.remember(student, version)


class RunChecks(stock.NbGraderPreprocessor):
    """Our pipeline, on a kernel, in place of nbgrader's Execute."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        """Mark one of our notebooks, and return it with each check's result as its output."""
        if not (assignment := _ours(self.config, resources)):
            return nb, resources
        with Runner("kernel", jobs=1) as runner:
            runner.work_for(assignment.course)
            [(_, work)] = mark(
                runner, Scheme.of(assignment), [(None, Restored({assignment.name: nb}))]
            )
        done = work[assignment.name]
        student = resources["nbgrader"]["student"]
        if problem := notebook.problem(done):
            formgrader.take_back_marks(assignment, student)
            raise NbGraderException(f"{formgrader.UNGRADED}: {problem}")
        return from_dict(done), resources


class LeaveBlank(stock.NbGraderPreprocessor):
    """Takes back the marks that a person must give. nbgrader has a number for every check."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        """Clear the gradebook's automatic score for each check that awaits manual review."""
        facts = resources["nbgrader"]
        for name in notebook.awaiting_review(nb):
            with Gradebook(facts["db_url"]) as book:
                grade = book.find_grade(
                    name, facts["notebook"], facts["assignment"], facts["student"]
                )
                grade.auto_score, grade.needs_manual_grade = None, grade.manual_score is None
                book.db.commit()
        return nb, resources


class Hide(stock.NbGraderPreprocessor):
    """Keeps our rubrics and cases, and outputs that could quote them, off nbgrader's page."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        """Return one of our notebooks without its hidden tests, mark schemes and outputs."""
        steps = [stock.ClearHiddenTests, stock.ClearMarkScheme, stock.ClearOutput]
        for step in steps if _ours(self.config, resources) else []:
            nb, resources = step(parent=self, **OUR_WAY.get(step, {})).preprocess(nb, resources)
        return nb, resources


def notice_unreadable(theirs: Any, notebooks: list[str], **facts: object) -> None:
    """Before nbgrader autogrades, clear the old automatic marks of work that is now unreadable.

    nbgrader would fail on such a file and leave them. Then call `theirs`, the course's own hook.
    """
    course = Course(Path.cwd())
    for folder in {Path(path).parent for path in notebooks}:
        named = [open_built(course, name) for name in course.names if name in folder.parts]
        for assignment, student in product(filter(None, named), folder.parts):
            is_theirs = assignment.folder("submitted", student) == folder
            if is_theirs and submission(assignment, student).receipt.problem:
                formgrader.take_back_marks(assignment, student)
    _call(theirs, notebooks=notebooks, **facts)


def _call(hook: Any, **facts: object) -> None:
    """Call a hook from the course's own settings, if there is one. It may be given by name."""
    if hook:
        (import_item(hook) if isinstance(hook, str) else hook)(**facts)


def write_our_feedback(theirs: Any, notebooks: list[str], **facts: object) -> None:
    """Replace the pages that nbgrader has just written with ours, then call the course's hook."""
    course = Course(Path.cwd())
    for path in map(Path, notebooks):
        if assignment := open_built(course, path.stem):
            for student in path.parts:  # the settings say which part that is
                if assignment.file("autograded", student) == path:
                    write_one_page(assignment, student)
    _call(theirs, notebooks=notebooks, **facts)


class Export(CsvExportPlugin):
    """nbgrader's own columns, but ungraded work has no score and names stay text."""

    def export(self, gradebook: Any) -> None:
        """Write a CSV file with a row for each chosen student and assignment."""
        students = [s for s in gradebook.students if _is_chosen(s.id, self.student)]
        rows = [
            row
            for assignment in gradebook.assignments
            if _is_chosen(assignment.name, self.assignment)
            for row in self._rows(assignment, students)
        ]
        Path(self.to or "grades.csv").write_bytes(as_csv([EXPORT_COLUMNS.split(), *rows]).encode())

    def _rows(self, assignment: Any, students: list[Any]) -> Iterator[list[object]]:
        """Yield each student's row for one of the gradebook's assignments."""
        course = Course(Path(self.config.CourseDirectory.root), self.config)
        ours = open_built(course, assignment.name)
        ungraded = {r.student for r in results.load(ours) if r.problem or r.reviews} if ours else ()
        submissions = {work.student_id: work for work in assignment.submissions}
        for student in students:
            work = submissions.get(student.id)
            raw, penalty = (work.score, work.late_submission_penalty) if work else (0.0, 0.0)
            scores = (
                [None] * 3 if student.id in ungraded else [raw, penalty, max(0.0, raw - penalty)]
            )
            when = [assignment.name, assignment.duedate, work and work.timestamp]
            who = [student.id, student.last_name, student.first_name, student.email]
            yield [*when, *(as_text(text or "") for text in who), *scores, assignment.max_score]


def _is_chosen(name: str, chosen: list[object]) -> bool:
    """Tell whether a name is among those that an option lists. An empty list means all."""
    return not chosen or name in map(str, chosen)
