"""nbgrader's hooks, through which its own commands and Formgrader do as ours do.

They leave alone any assignment that `m269 build` didn't make.
"""

from pathlib import Path
from typing import Any

from nbformat import from_dict
from nbgrader import preprocessors as stock
from nbgrader.api import Gradebook
from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback, NbGraderException
from nbgrader.plugins import CsvExportPlugin

from m269_grader.course import Assignment, Course, notebook
from m269_grader.course.submitted import submission
from m269_grader.grading.pipeline import mark, scheme_of
from m269_grader.grading.repair import repaired
from m269_grader.grading.runner import Runner
from m269_grader.report import results
from m269_grader.report.spreadsheet import as_csv, as_text
from m269_grader.report.write import write_one_page

EXPORT_COLUMNS = """assignment duedate timestamp student_id last_name first_name email
raw_score late_submission_penalty score max_score"""


def install(config: Any, config_file: str) -> None:
    """Add our hooks to nbgrader's `config`, for the course that holds `config_file`."""
    config.CourseDirectory.root = str(Path(config_file).resolve().parent)
    config.ClearMarkScheme.enforce_metadata = False  # the rubric is in a locked cell
    config.Autograde.sanitize_preprocessors = [Repair, *Autograde.sanitize_preprocessors.default()]
    steps = Autograde.autograde_preprocessors.default()
    steps = [Mark if each is stock.Execute else each for each in steps]
    steps.insert(steps.index(stock.SaveAutoGrades) + 1, LeaveBlank)
    config.Autograde.autograde_preprocessors = steps
    steps = [*GenerateAssignment.preprocessors.default()]
    steps.insert(steps.index(stock.SaveCells) + 1, ListInValidate)
    config.GenerateAssignment.preprocessors = steps
    clearing = [stock.ClearHiddenTests, stock.ClearMarkScheme, ClearOurOutput]
    config.GenerateFeedback.preprocessors = [*clearing, *GenerateFeedback.preprocessors.default()]
    config.GenerateFeedback.post_convert_hook = write_our_feedback
    config.ExportApp.plugin_class = Export


def _ours(config: Any, resources: Any) -> Assignment | None:
    name, file = (resources["nbgrader"][key] for key in ("assignment", "notebook"))
    course = Course(Path.cwd(), config)  # nbgrader's converters work in the course's folder
    return course.assignments.get(name) if name == file else None


class ListInValidate(stock.NbGraderPreprocessor):
    """Validate lists only graded cells, so in the release an unmarked check is one, worth 0.

    The gradebook doesn't hear of it, since nbgrader lets no graded assignment gain a graded cell.
    """

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        """Return the release."""
        for cell in filter(
            notebook.is_unmarked_check, nb.cells if notebook.KEY in nb.metadata else []
        ):
            cell.metadata.nbgrader.update(grade=True, points=0)
            cell.metadata.tags = [
                each for each in cell.metadata.get("tags", []) if each != "skip-execution"
            ]
        return nb, resources


class Repair(stock.NbGraderPreprocessor):
    """The repair step."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        """Return the repaired notebook."""
        nb.metadata.pop(notebook.KEY, None)
        if not (assignment := _ours(self.config, resources)):
            return nb, resources
        handed = submission(assignment, resources["nbgrader"]["student"])
        if handed.receipt.problem:
            raise NbGraderException(f"the work is ungraded: {handed.receipt.problem}")
        return from_dict(repaired(handed, assignment)), resources


class Mark(stock.Execute):
    """Our pipeline, on a kernel, in place of nbgrader's Execute."""

    def preprocess(self, nb: Any, resources: Any = None, km: Any = None) -> Any:
        """Return the notebook with its outputs."""
        if not (assignment := _ours(self.config, resources)):
            return super().preprocess(nb, resources, km)
        with Runner("kernel", jobs=1) as runner:
            runner.hide(assignment.course)
            [(_, done)] = mark(runner, [(None, nb)], scheme_of(assignment))
        if problem := notebook.problem(done):
            raise NbGraderException(f"the work is ungraded: {problem}")
        return from_dict(done), resources


class LeaveBlank(stock.NbGraderPreprocessor):
    """Takes back the marks that a person must give. nbgrader has a number for every check."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        """Return the notebook as it is."""
        facts = resources["nbgrader"]
        for name in notebook.held(nb):
            with Gradebook(facts["db_url"]) as book:
                grade = book.find_grade(
                    name, facts["notebook"], facts["assignment"], facts["student"]
                )
                grade.auto_score, grade.needs_manual_grade = None, grade.manual_score is None
                book.db.commit()
        return nb, resources


class ClearOurOutput(stock.ClearOutput):
    """Keeps outputs off nbgrader's feedback page, where they could quote a case."""

    def preprocess(self, nb: Any, resources: Any) -> Any:
        """Return the notebook without outputs."""
        return super().preprocess(nb, resources) if notebook.KEY in nb.metadata else (nb, resources)


def write_our_feedback(notebooks: list[str], **_: object) -> None:
    """Replace the pages that nbgrader has just written with ours."""
    course = Course(Path.cwd())
    for path in map(Path, notebooks):
        if assignment := course.assignments.get(path.stem):
            for student in path.parts:  # the settings say which part that is
                if assignment.file("autograded", student) == path:
                    write_one_page(assignment, student)


class Export(CsvExportPlugin):
    """nbgrader's own columns, but ungraded work has no score and names stay text."""

    def export(self, gradebook: Any) -> None:
        """Write the file."""
        course = Course(Path(self.config.CourseDirectory.root), self.config)
        students = [s for s in gradebook.students if s.id in map(str, self.student or [s.id])]
        rows: list[list[object]] = []
        for each in gradebook.assignments:
            if each.name not in map(str, self.assignment or [each.name]):
                continue
            ours = course.assignments.get(each.name)
            ungraded = (
                {r.student for r in results.load(ours) if r.problem or r.held} if ours else ()
            )
            work = {done.student_id: done for done in each.submissions}
            for student in students:
                done = work.get(student.id)
                raw, penalty = (done.score, done.late_submission_penalty) if done else (0.0, 0.0)
                scores = [raw, penalty, max(0.0, raw - penalty)]
                shown = [None] * 3 if student.id in ungraded else scores
                who = [student.id, student.last_name, student.first_name, student.email]
                when = [each.name, each.duedate, done and done.timestamp]
                rows.append([*when, *(as_text(w or "") for w in who), *shown, each.max_score])
        Path(self.to or "grades.csv").write_bytes(as_csv([EXPORT_COLUMNS.split(), *rows]).encode())
