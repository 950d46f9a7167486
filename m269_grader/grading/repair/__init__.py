"""The repair step: from whatever cells a student left, the notebook that is graded."""

from m269_grader.course import Assignment, Notebook, notebook
from m269_grader.course.state import stamp
from m269_grader.course.submitted import Submission
from m269_grader.grading.repair import answers, fixed, order, written
from m269_grader.grading.repair.draft import Draft


def repaired(submission: Submission, assignment: Assignment) -> Notebook:
    """Return the notebook to grade, with the repairs listed in its metadata."""
    work = submission.notebook()
    draft = Draft(work["cells"], assignment)
    fixed.recognise(draft)
    fixed.restore(draft)
    answers.find(draft)
    fixed.add_missing(draft)
    written.find(draft)
    order.move_checks(draft)
    ours = {"format": notebook.FORMAT, "repairs": list(dict.fromkeys(draft.notes))}
    if version := work["metadata"].get("language_info", {}).get("version"):
        ours["python"] = version
    metadata = assignment.release["metadata"] | {notebook.KEY: ours | stamp(assignment, submission)}
    return notebook.new_notebook(draft.cells(), metadata)
