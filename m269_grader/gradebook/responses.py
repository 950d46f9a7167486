"""A student's response to each question, and the fingerprint by which a mark is tied to it.

A fingerprint has two parts, with a dot between. The first is of the cells that the marker reads.
The second is of all that the mark rests on, such as the files beside the notebook. A notebook
that doesn't list its files, as when nbgrader has graded it, has only the first.

Work may keep the fingerprints that it had before, in its notebooks' metadata. `regrading` says why.
"""

from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import Any

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import KEY, Cell, Work, grade_id
from m269_grader.course import files
from m269_grader.course.assignment import Assignment
from m269_grader.gradebook.around import cells_around, may_be_anywhere
from m269_grader.gradebook.questions import Question

Fingerprints = dict[str, str]  # by each question's column
WHOLE = ""  # in place of a column, for all of the student's work
KEPT = "fingerprints"  # the key in a notebook's metadata for those that the work had before


def is_same(one: str, other: str) -> bool:
    """Tell whether two fingerprints are of the same work, by the best part that both have.

    A fingerprint is a digest of an answer, and after a dot perhaps one that also covers the code
    and files that it depends on.

    >>> is_same("a.b", "a"), is_same("a.b", "a.c")
    (True, False)
    """
    ours, theirs = [*zip(one.split("."), other.split("."))][-1]
    return ours == theirs


def fingerprints(
    assignment: Assignment, questions: Mapping[str, Question], work: Work
) -> Fingerprints:
    """Return the fingerprint of a student's response to each question, and of their whole work.

    A fingerprint is a digest. Each mark given by hand is stored with one, so that we notice when
    the student hands in work that changes what was marked.
    """
    return from_cells(assignment, questions, work) | kept(work)


def kept(work: Work) -> Fingerprints:
    """Return the fingerprints that some work has kept from an earlier grading."""
    return Fingerprints(facts_of(work).get(KEPT, {}))


def from_cells(
    assignment: Assignment, questions: Mapping[str, Question], work: Work
) -> Fingerprints:
    """Return the fingerprints that a student's cells and files give, whatever they had before."""
    own, editable = {}, {}
    for stem, graded in work.items():
        own[stem] = own_cells(assignment, stem, graded["cells"])
        editable[stem] = [cell for cell in graded["cells"] if not notebook.is_locked(cell)]
    own_digests = {stem: digest_of_cells(cells) for stem, cells in own.items()}
    listed_files = facts_of(work).get("files")
    beside, documents = listed_files or {}, _documents(work)

    def fingerprint(first_part: str, cells: list[Cell], paths: Mapping[str, str]) -> str:
        """Add a second part, of the cells and files that a mark rests on, if files are listed."""
        if listed_files is None:
            return first_part
        parts = digest_of_cells(cells), ascii(sorted(paths.items()))
        return f"{first_part}.{files.digest(*map(str.encode, parts))}"

    by_column = {}
    for column, question in questions.items():
        stem = question.stem
        if question.is_check:
            code = [cell for cell in editable[stem] if notebook.is_code(cell)]
            by_column[column] = fingerprint(own_digests[stem], code, beside)
        elif question.is_task:  # any cell may answer it
            by_column[column] = fingerprint(own_digests[stem], editable[stem], beside | documents)
        else:
            answer = [*answer_cells(question, work[stem]["cells"], own[stem])]
            around = cells_around(answer, work[stem]["cells"])
            if assignment.handling.rearranges_cells:  # their text has been joined to the answer
                around = [*filter(notebook.is_code, around)]
            cells, paths = _rests_on(answer, around, editable[stem], beside)
            by_column[column] = fingerprint(digest_of_cells(answer), cells, {**paths, **documents})
    every_cell = [cell for cells in editable.values() for cell in cells]
    by_column[WHOLE] = fingerprint(digest_of_cells(every_cell), every_cell, beside | documents)
    return by_column


def facts_of(work: Work) -> dict[str, Any]:
    """Return what we have recorded in the metadata of a student's first notebook."""
    facts: dict[str, Any] = next(iter(work.values()))["metadata"].get(KEY, {})
    return facts


def _documents(work: Work) -> dict[str, str]:
    """Return a student's documents, if any, as if one file. Any answer may go on in them."""
    digest = facts_of(work).get("documents")
    return {"": digest} if digest else {}


def _rests_on(
    answer: list[Cell], around: list[Cell], editable: list[Cell], beside: Mapping[str, str]
) -> tuple[list[Cell], Mapping[str, str]]:
    """Return the cells and the files that the mark for an answer depends on.

    Code depends on the code above it and on every file. Text depends on the cells around it and
    the files that those name, or on everything if it sends its reader elsewhere.
    """
    if may_be_anywhere(answer):
        return editable, beside
    if any(map(notebook.is_code, answer)):
        above = takewhile(lambda cell: cell is not answer[0], editable)
        return [*filter(notebook.is_code, above), *answer], beside
    return answer + around, _files_named(answer + around, beside)


def _files_named(cells: list[Cell], beside: Mapping[str, str]) -> dict[str, str]:
    """Return the digests of those of a student's files that these cells mention, by path."""
    text = "".join(cell["source"] for cell in cells)
    return {path: digest for path, digest in beside.items() if path in text}


def digest_with_files(cells: list[Cell], work: Work) -> str:
    """Return a digest of some of a student's cells, the files that those name and any documents."""
    named = _files_named(cells, facts_of(work).get("files") or {}) | _documents(work)
    return ".".join([digest_of_cells(cells), *named.values()])


def own_cells(assignment: Assignment, stem: str, cells: list[Cell]) -> list[Cell]:
    """Return the cells of a notebook that aren't just as the instructor gave them."""
    given = {cell["source"] for cell in assignment.templates[stem]["cells"] if not grade_id(cell)}
    return [cell for cell in cells if not (notebook.is_locked(cell) or cell["source"] in given)]


def answer_cells(question: Question, cells: list[Cell], own: list[Cell]) -> Iterator[Cell]:
    """Yield a question's answer cell, or for a task the student's cells up to the next question."""
    for position, cell in enumerate(cells):
        if not question.answer or grade_id(cell) != question.answer:
            continue
        if notebook.is_locked(cell):
            below = takewhile(lambda later: not grade_id(later), cells[position + 1 :])
            yield from (later for later in below if later in own)
        else:
            yield cell


def digest_of_cells(cells: list[Cell]) -> str:
    """Return a digest that ignores only blank lines, and the spaces at the ends of lines.

    It shows whether an answer has changed, and whether two students' answers are identical.
    """
    lines = [line.rstrip() for cell in cells for line in cell["source"].splitlines()]
    pictures = [str(cell["attachments"]) for cell in cells if cell.get("attachments")]
    return files.digest("\n".join([*filter(None, lines), *pictures]).encode(errors="replace"))
