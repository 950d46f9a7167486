"""The repair step: from whatever cells a student left, the notebook that is graded."""

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import Notebook, Work
from m269_grader.course import files
from m269_grader.course.folder import Assignment
from m269_grader.intake.restoring import answers, fixed, order, plain, written
from m269_grader.intake.restoring.draft import Draft
from m269_grader.intake.submitted import Submission, stamp

STEPS = (
    fixed.recognise,
    fixed.restore,
    answers.find,
    fixed.add_missing,
    written.find,
    order.move_checks,
)


def repaired(submission: Submission, assignment: Assignment) -> Work:
    """Return the notebooks to grade, each with its repairs listed in its metadata."""
    work = {stem: _repaired(submission, assignment, stem) for stem in assignment.stems}
    beside = {path: files.digest(data) for path, data in submission.others(assignment).items()}
    for each in work.values():
        each["metadata"][notebook.KEY]["files"] = beside
    return work


def _repaired(submission: Submission, assignment: Assignment, stem: str) -> Notebook:
    template = assignment.templates[stem]
    work = submission.notebook(stem)
    draft = Draft((work or template)["cells"], template["cells"])
    for step in [plain.repair] if assignment.is_plain else STEPS:
        step(draft)
    where = f"in {stem}.ipynb, " * (len(assignment.stems) > 1)
    repairs = [where + each for each in dict.fromkeys(draft.notes)]
    ours = {"format": notebook.FORMAT, "repairs": repairs} | ({} if work else {"missing": True})
    if version := work and work["metadata"].get("language_info", {}).get("version"):
        ours["python"] = version
    metadata = template["metadata"] | {notebook.KEY: ours | stamp(assignment, submission)}
    return notebook.new_notebook(draft.cells(), metadata)
