"""A simulated Moodle download, with some of the damage that real ones have."""

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import Notebook
from m269_grader.course import files
from m269_grader.demo.students import saved

FIRST_ID = 1001
NAME = "Simulated Student {:02}"
HEADER = "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments"


def _handed_in(number: int, work: Notebook, assignment: str) -> tuple[str, bytes]:
    """Return the name and bytes of the file that a student hands in, damaged for some numbers."""
    name, cells = f"{assignment}.ipynb", work["cells"]
    match number:
        case 1:  # renamed, and saved by Notepad
            return f"Copy of {assignment} (1).ipynb.txt", saved(work).decode().encode("utf-16")
        case 3:  # an answer cell is there twice
            cells.append(next(filter(notebook.is_answer, cells)))
        case 6:  # nbgrader's labels are lost
            work["cells"] = [cell | {"metadata": {}} for cell in cells]
        case 7:  # exported as a script
            code = (cell["source"] for cell in cells if notebook.is_code(cell))
            return f"{assignment}.py", "\n\n".join(code).encode()
        case 9:  # cut short
            return name, saved(work)[:3000]
    return name, saved(work)


def download(works: list[Notebook], assignment: str) -> bytes:
    """Return the zip that Moodle would make of a class's notebooks."""
    contents = {}
    for number, work in enumerate(works):
        name, data = _handed_in(number, work, assignment)
        folder = f"{NAME.format(number + 1)}_{FIRST_ID + number}_assignsubmission_file"
        contents[f"{folder}/{name}"] = data
    return files.zipped(contents)


def worksheet(size: int) -> str:
    """Return the grading worksheet, with one more student, who handed in nothing."""
    statuses = ["Submitted for grading"] * size + ["No submission"]
    rows = [
        f"Participant {FIRST_ID + number},{NAME.format(number + 1)},{status},,100.00,-,"
        for number, status in enumerate(statuses)
    ]
    return "\n".join([f"\ufeff{HEADER}", *rows, ""])
