"""Telling scratch code from code that may be a written answer, such as `O(n)` or a `print`."""

import re

from m269_grader.analysis import notebook
from m269_grader.intake.restoring.draft import Draft, Piece, is_given_text, lines

# An import, or the call that IPython makes of a line magic or a shell command.
SETUP = re.compile(
    r"(import|from) [^#;]*"
    r"|(\w+ *= *)?get_ipython\(\)\.(system|getoutput|run_line_magic|run_cell_magic\('(ba)?sh').*"
)
NUMBER_FOR_A_LETTER = re.compile(r"([a-z]) *= *\d+")


def may_be_written_answer(draft: Draft, piece: Piece) -> bool:
    """Tell whether a cell is code in which a student may have answered a question in words.

    Any code may be, unless it is the instructor's, is part of a program or only sets things up.
    """
    if not notebook.is_code(piece.cell) or _is_part_of_program(draft, piece):
        return False
    given = {line for original in draft.originals for line in lines(original)}
    own_lines = {line.strip() for line in piece.names.python.splitlines()} - given - {""}
    return not all(_only_sets_up(draft, line) for line in own_lines)


def _is_part_of_program(draft: Draft, piece: Piece) -> bool:
    """Tell whether a cell defines a function that was asked for, or that another cell uses."""
    used = (other.names.uses for other in draft.pieces if other is not piece)
    return bool(piece.names.functions & draft.functions.union(*used))


def _only_sets_up(draft: Draft, line: str) -> bool:
    """Tell whether a line says nothing to a reader. `n = 5` may, if a question speaks of n."""
    if match := NUMBER_FOR_A_LETTER.fullmatch(line):
        texts = (cell["source"] for cell in draft.originals if is_given_text(cell))
        return not any(re.search(rf"\b{match[1]}\b", text) for text in texts)
    return bool(SETUP.fullmatch(line))
