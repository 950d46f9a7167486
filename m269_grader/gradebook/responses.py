"""A student's response to each question, and the fingerprint by which a mark is tied to it.

A fingerprint has two parts, with a dot between. The first is of the cells that the marker reads.
The second is of all that the mark rests on, such as the files beside the notebook. A notebook
that doesn't list its files, as when nbgrader has graded it, has only the first.
"""

from collections.abc import Iterator, Mapping
from itertools import takewhile

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import KEY, Cell, Work, grade_id
from m269_grader.course import files
from m269_grader.course.assignment import Assignment
from m269_grader.gradebook.questions import Question

Fingerprints = dict[str, str]  # by each question's column
WHOLE = ""  # in place of a column, for all of the student's work


def is_same(one: str, other: str) -> bool:
    """Tell whether two fingerprints are of the same work, by the best part that both have.

    >>> is_same("a.b", "a"), is_same("a.b", "a.c")
    (True, False)
    """
    ours, theirs = [*zip(one.split("."), other.split("."))][-1]
    return ours == theirs


def fingerprints(
    assignment: Assignment, questions: Mapping[str, Question], work: Work
) -> Fingerprints:
    """Return those of a student's autograded notebooks."""
    own = {stem: own_cells(assignment, stem, each["cells"]) for stem, each in work.items()}
    as_read = {stem: of_cells(cells) for stem, cells in own.items()}
    beside = next(iter(work.values()))["metadata"].get(KEY, {}).get("files")

    def both(first: str, cells: list[Cell], paths: Mapping[str, str]) -> str:
        second = files.digest(of_cells(cells).encode(), ascii(sorted(paths.items())).encode())
        return first if beside is None else f"{first}.{second}"

    editable = {k: [c for c in v["cells"] if not notebook.is_locked(c)] for k, v in work.items()}
    found = {}
    for column, question in questions.items():
        cells = editable[question.stem]
        if question.is_check:
            found[column] = both(
                as_read[question.stem], [*filter(notebook.is_code, cells)], beside or {}
            )
        elif question.is_task:  # any cell may answer it
            found[column] = both(as_read[question.stem], cells, beside or {})
        else:
            shown = [*answer_cells(question, work[question.stem]["cells"], own[question.stem])]
            found[column] = both(of_cells(shown), *_rests_on(shown, cells, beside or {}))
    every = [cell for cells in editable.values() for cell in cells]
    return found | {WHOLE: both(of_cells(every), every, beside or {})}


def _rests_on(
    answer: list[Cell], cells: list[Cell], beside: Mapping[str, str]
) -> tuple[list[Cell], Mapping[str, str]]:
    """Return what else an answer rests on: earlier code and all files, or a text's pictures."""
    if any(map(notebook.is_code, answer)):
        above = takewhile(lambda cell: cell is not answer[0], cells)
        return [*filter(notebook.is_code, above), *answer], beside
    text = "".join(cell["source"] for cell in answer)
    return answer, {path: each for path, each in beside.items() if path in text}


def own_cells(assignment: Assignment, stem: str, cells: list[Cell]) -> list[Cell]:
    """Return the cells of a notebook that aren't just as the instructor gave them."""
    given = {each["source"] for each in assignment.templates[stem]["cells"] if not grade_id(each)}
    return [each for each in cells if not (notebook.is_locked(each) or each["source"] in given)]


def answer_cells(question: Question, cells: list[Cell], own: list[Cell]) -> Iterator[Cell]:
    """Yield the answer's cell. A task's are the student's, from there to the next question."""
    for at, cell in enumerate(cells):
        if question.answer and grade_id(cell) == question.answer:
            below = takewhile(lambda each: not grade_id(each), cells[at + 1 :])
            yield from (c for c in below if c in own) if notebook.is_locked(cell) else [cell]


def of_cells(cells: list[Cell]) -> str:
    """Return a digest that ignores only blank lines, and the spaces at the ends of lines."""
    lines = [line.rstrip() for each in cells for line in each["source"].splitlines()]
    parts = [*filter(None, lines), *(str(c["attachments"]) for c in cells if c.get("attachments"))]
    return files.digest("\n".join(parts).encode(errors="replace"))
