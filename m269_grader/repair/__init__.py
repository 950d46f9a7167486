"""The repair step: from whatever cells a student left, the notebook that is graded."""

from m269_grader import notebook
from m269_grader.course import Assignment
from m269_grader.notebook import Notebook
from m269_grader.repair import answers, fixed, order, written
from m269_grader.repair.draft import Draft


def repair(submitted: Notebook, assignment: Assignment) -> Notebook:
    """Return the notebook to grade, with the repairs listed in its metadata."""
    draft = Draft(submitted["cells"], assignment)
    fixed.recognise(draft)
    fixed.restore(draft)
    answers.find(draft)
    fixed.add_missing(draft)
    written.find(draft)
    order.move_checks(draft)
    ours = {"format": notebook.FORMAT, "repairs": list(dict.fromkeys(draft.notes))}
    metadata = assignment.release["metadata"] | {notebook.KEY: ours}
    return notebook.new_notebook(draft.cells(), metadata)
