"""Signs that a student has answered in words, though the answer's own cell is blank.

A sign only keeps the answer from an automatic 0. A marker decides what it is worth.
"""

import re
from collections.abc import Iterator

from m269_grader.analysis import notebook
from m269_grader.analysis.names import names_in
from m269_grader.intake.restoring.draft import Draft, Piece, is_given_text, lines

# An import, or the call that IPython makes of a line magic or a shell command.
SETUP = re.compile(
    r"(import|from) [^;]*"
    r"|(\w+ *= *)?get_ipython\(\)\.(system|getoutput|run_line_magic|run_cell_magic\('(ba)?sh').*"
)
NUMBER_FOR_A_LETTER = re.compile(r"([a-z]) *= *\d+")
LABEL = re.compile(r"(?i)\W*(q|question|answer) ?\d+[a-z]?\b(?! *[=,])")  # but not q2 = 0
STEP = re.compile(r"(?i)[#\s\"']*(step ?\d+\b|\d+[.)] )")
EXPLANATION = re.compile(r"#.*(\bO\(|(?i:\b(algorithm|pseudo-?code|question)\b))")
SENTENCE = 8  # words, which is more than a student's name and number take


def may_be_written_answer(draft: Draft, piece: Piece) -> bool:
    """Tell whether a cell beside a blank answer is code that may be that answer, such as `O(n)`.

    Any code may be, unless it is the instructor's, is a helper function or only sets things up.
    """
    if not notebook.is_code(piece.cell) or _is_helper(draft, piece):
        return False
    given = {line for cell in draft.originals if notebook.is_code(cell) for line in lines(cell)}
    own_lines = {line.strip() for line in piece.names.python.splitlines()} - given - {""}
    return not all(_only_sets_up(draft, line) for line in own_lines)


def has_answers_elsewhere(draft: Draft) -> bool:
    """Tell whether any cell of the student's looks as if it holds a misplaced answer."""
    for piece in _outside_tasks(draft):
        own_lines = [line for line in lines(piece.cell) if line not in draft.given_lines]
        if sum(bool(STEP.match(line)) for line in own_lines) > 1:
            return True
        labels = sum(bool(LABEL.match(line)) for line in own_lines)
        if notebook.is_code(piece.cell):
            is_a_sign = labels > 0 or any(map(EXPLANATION.search, own_lines))
        elif piece.role is None:
            is_a_sign = labels > 0 or len(" ".join(own_lines).split()) >= SENTENCE
        else:
            is_a_sign = labels > 1  # one label in an answer's cell is that answer's own
        if is_a_sign:
            return True
    return False


def is_added_text(draft: Draft, piece: Piece) -> bool:
    """Tell whether a cell is text with some line that the instructor didn't write."""
    is_text = piece.role is None and not notebook.is_code(piece.cell)
    return is_text and not draft.given_lines.issuperset(lines(piece.cell))


def _outside_tasks(draft: Draft) -> Iterator[Piece]:
    """Yield the cells, except those that answer a task, as students add their own for that."""
    is_in_task = False
    for piece in draft.pieces:
        if piece.role is not None and notebook.grade_id(original := draft.originals[piece.role]):
            is_in_task = bool(notebook.labels(original).get("task"))
        if not is_in_task:
            yield piece


def _is_helper(draft: Draft, piece: Piece) -> bool:
    """Tell whether a cell defines a function of the student's own, which another cell uses."""
    code = filter(notebook.is_code, draft.originals)
    own = piece.names.functions.difference(*(names_in(cell["source"]).functions for cell in code))
    return any(own & other.names.uses for other in draft.pieces if other is not piece)


def _only_sets_up(draft: Draft, line: str) -> bool:
    """Tell whether a line says nothing to a reader. `n = 5` may, if the handout speaks of n."""
    if match := NUMBER_FOR_A_LETTER.fullmatch(line):
        texts = (cell["source"] for cell in draft.originals if is_given_text(cell))
        return not any(re.search(rf"\b{match[1]}\b", text) for text in texts)
    return bool(SETUP.fullmatch(line)) and "#" not in line
