"""nbgrader's hooks, through which its own commands and Formgrader do as ours do.

They leave alone any assignment that `m269 build` didn't make.
"""

import csv
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from nbformat import from_dict
from nbgrader import preprocessors as stock
from nbgrader.converters import Autograde, GenerateFeedback
from nbgrader.plugins import CsvExportPlugin
from nbgrader.utils import setenv

from m269_grader import notebook
from m269_grader.course import Course
from m269_grader.inside import sandbox
from m269_grader.repair import repair
from m269_grader.run import kernel
from m269_grader.settle import settle


def install(config: Any, root: Path) -> None:
    """Add our hooks to nbgrader's `config`, for the course at `root`."""
    config.CourseDirectory.root = str(root)
    config.ClearMarkScheme.enforce_metadata = False  # the rubric is in a locked cell
    config.Autograde.sanitize_preprocessors = [Repair, *Autograde.sanitize_preprocessors.default()]
    config.Autograde.autograde_preprocessors = [
        step
        for each in Autograde.autograde_preprocessors.default()
        for step in ([GuardedExecute, Settle] if each is stock.Execute else [each])
    ]
    clearing = [stock.ClearHiddenTests, stock.ClearMarkScheme, ClearOurOutput]
    config.GenerateFeedback.preprocessors = [*clearing, *GenerateFeedback.preprocessors.default()]
    config.GenerateFeedback.post_convert_hook = write_our_feedback
    config.ExportApp.plugin_class = Export


# nbgrader's converters work in the course's folder.


class Repair(stock.NbGraderPreprocessor):
    """The repair step."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        """Return the repaired notebook."""
        nb.metadata.pop(notebook.KEY, None)
        ours = Course(Path.cwd()).assignments.get(resources["nbgrader"]["assignment"])
        return from_dict(repair(nb, ours)) if ours else nb, resources


class GuardedExecute(stock.Execute):
    """nbgrader's Execute, in a scratch folder and under the guard."""

    def preprocess(self, nb: Any, resources: Any = None, km: Any = None) -> Any:
        """Run the notebook."""
        if notebook.KEY not in nb.metadata:
            self.extra_arguments, self.shutdown_kernel = [], "graceful"
            return super().preprocess(nb, resources, km)
        self.extra_arguments = [*kernel.ARGUMENTS]
        self.shutdown_kernel = "immediate"  # student code may have left threads running
        course = Course(Path.cwd())
        variables = {sandbox.HIDDEN: str(course.root), "PYTHONHASHSEED": "0"}
        with TemporaryDirectory(prefix="m269-") as scratch, setenv(**variables):
            for file in course.assignment(resources["nbgrader"]["assignment"]).support:
                shutil.copy(file, scratch)
            super().preprocess(nb, {"metadata": {"path": scratch}}, km)
        return nb, resources


class Settle(stock.NbGraderPreprocessor):
    """Scores a check by our result, and as 0 without one."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        """Return the settled notebook."""
        if notebook.KEY in nb.metadata:
            settle(nb)
        return from_dict(nb), resources


class ClearOurOutput(stock.ClearOutput):
    """Keeps outputs off nbgrader's feedback page, where they could quote a case."""

    def preprocess(self, nb: Any, resources: Any) -> Any:
        """Return the notebook without outputs."""
        return super().preprocess(nb, resources) if notebook.KEY in nb.metadata else (nb, resources)


def write_our_feedback(notebooks: list[str], **_: object) -> None:
    """Replace the pages that nbgrader has just written with ours."""
    from m269_grader import report

    course = Course(Path.cwd())
    for path in map(Path, notebooks):
        if assignment := course.assignments.get(path.parent.name):
            report.write_one_page(assignment, path.parent.parent.name)


class Export(CsvExportPlugin):
    """nbgrader's own columns, but ungraded work has no score and names stay text."""

    def export(self, gradebook: Any) -> None:
        """Write the file."""
        from m269_grader.report import results, spreadsheet

        course = Course(Path(self.config.CourseDirectory.root))
        with Path(self.to or "grades.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(EXPORT_COLUMNS.split())
            for assignment in gradebook.assignments:
                if self.assignment and assignment.name not in map(str, self.assignment):
                    continue
                ours = course.assignments.get(assignment.name)
                ungraded = {r.student for r in results.load(ours) if r.problem} if ours else set()
                work = {each.student_id: each for each in assignment.submissions}
                for student in gradebook.students:
                    if self.student and student.id not in map(str, self.student):
                        continue
                    done = work.get(student.id)
                    raw, penalty = (
                        (done.score, done.late_submission_penalty) if done else (0.0, 0.0)
                    )
                    scores = (
                        [None] * 3
                        if student.id in ungraded
                        else [raw, penalty, max(0.0, raw - penalty)]
                    )
                    who = [student.id, student.last_name, student.first_name, student.email]
                    writer.writerow(
                        [
                            assignment.name,
                            assignment.duedate,
                            done and done.timestamp,
                            *(spreadsheet.as_text(each or "") for each in who),
                            *scores,
                            assignment.max_score,
                        ]
                    )


EXPORT_COLUMNS = (
    "assignment duedate timestamp student_id last_name first_name email "
    "raw_score late_submission_penalty score max_score"
)
