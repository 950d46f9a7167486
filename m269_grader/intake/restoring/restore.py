"""Restoring a submission's notebooks, one step after another."""

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import Notebook, Work
from m269_grader.course import files
from m269_grader.course.assignment import Assignment
from m269_grader.intake.restoring import answers, locked, order, roles, written
from m269_grader.intake.restoring.draft import Draft
from m269_grader.intake.submitted import Submission, stamp


def restore_cells(draft: Draft) -> None:
    """Find the instructor's cells and the answers, and put back what is changed or missing."""
    roles.by_label(draft)
    roles.by_text(draft)
    roles.by_spelling(draft)
    roles.by_likeness(draft)
    roles.by_question(draft)
    locked.restore(draft)
    answers.find(draft)
    locked.put_back_missing(draft)
    written.gather_all(draft)
    if draft.rearranges:
        order.move_checks(draft)


def restored_work(submission: Submission, assignment: Assignment) -> Work:
    """Return the notebooks to grade, each with its repairs listed in its metadata."""
    work = {stem: _restored_notebook(submission, assignment, stem) for stem in assignment.stems}
    beside = {path: files.digest(data) for path, data in submission.others(assignment).items()}
    for restored in work.values():
        restored["metadata"][notebook.KEY]["files"] = beside
    return work


def _restored_notebook(submission: Submission, assignment: Assignment, stem: str) -> Notebook:
    """Return one notebook to grade. The template stands for one that wasn't handed in."""
    template, work = assignment.templates[stem], submission.notebook(stem)
    rearranges = assignment.handling.rearranges_cells
    cells, documents = (work or template)["cells"], [*submission.receipt.documents]
    cells = [cell for cell in cells if not notebook.loads_the_coach(cell)]
    draft = Draft(cells, template["cells"], rearranges=rearranges, documents=documents)
    restore_cells(draft)
    where = f"in {stem}.ipynb, " if len(assignment.stems) > 1 else ""
    facts = {"format": notebook.FORMAT, "repairs": [where + x for x in dict.fromkeys(draft.notes)]}
    if not work:
        facts["missing"] = True
    elif version := work["metadata"].get("language_info", {}).get("version"):
        facts["python"] = version
    metadata = template["metadata"] | {notebook.KEY: facts | stamp(assignment, submission)}
    number = assignment.stems.index(stem)  # a page finds a marked line by its cell's id alone
    return notebook.new_notebook(draft.cells(), metadata, f"cell-{number}" if number else "cell")
