"""Signs that a student has answered in words, though the answer's own cell is blank.

A sign only keeps the answer from an automatic 0. A marker decides what it is worth.
"""

import re

from m269_grader.analysis import notebook
from m269_grader.analysis.names import names_in
from m269_grader.intake.restoring.draft import Draft, Piece, is_given_text, lines

# An import, or the call that IPython makes of a line magic or a shell command.
SETUP = re.compile(
    r"(import|from) [^;]*"
    r"|(\w+ *= *)?get_ipython\(\)\.(system|getoutput|run_line_magic|run_cell_magic\('(ba)?sh').*"
)
NUMBER_FOR_A_LETTER = re.compile(r"([a-z]) *= *\d+")
LABEL = re.compile(r"(?i)\W*(q|question) ?\d+[a-z]?\b(?! *[=,])")  # as in "Q2: no", but not q2 = 0
STEP = re.compile(r"(?i)[#\s\"']*(step ?\d+\b|\d+[.)] )")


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
    """Tell whether any cell has words under a label such as "Q2", or numbered steps among code.

    One label in a written answer's cell is taken to be that answer's own.
    """
    given = {line for original in draft.originals for line in lines(original)}
    for piece in draft.pieces:
        own_lines = [line for line in lines(piece.cell) if line not in given]
        is_written = piece.role is not None and notebook.is_written(draft.originals[piece.role])
        labels = [line for line in own_lines if LABEL.match(line)]
        steps = [line for line in own_lines if STEP.match(line)]
        if len(labels) > (1 if is_written else 0):
            return True
        if len(steps) > 1 and notebook.is_code(piece.cell):
            return True
    return False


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
