"""Signs that a student has answered in words, though the answer's own cell is blank.

A sign only keeps the answer from an automatic 0. A marker decides what it is worth.
"""

import re

from m269_grader.analysis import notebook
from m269_grader.analysis.names import names_in
from m269_grader.intake.restoring import naming
from m269_grader.intake.restoring.draft import Draft, Piece, adds_words, is_given_text, lines_in

# An import, or the call that IPython makes of a line magic or a shell command.
SETUP = re.compile(
    r"(import|from) [^;]*"
    r"|(\w+ *= *)?get_ipython\(\)\.(system|getoutput|run_line_magic|run_cell_magic\('(ba)?sh').*"
)
NUMBER_FOR_A_LETTER = re.compile(r"([a-z]) *= *\d+")
NUMBERED = r"(q|question|answer) ?\d+[a-z]?\b(?! *[=,])"  # but not q2 = 0
LABEL = re.compile(rf"(?i)\W*{NUMBERED}")
LATER_LABEL = re.compile(rf"(?i)\W*\w.*\b{NUMBERED}")
STEP = re.compile(r"(?i)[#\s\"']*(step ?\d+\b|\d+[.)] )")
EXPLANATION = re.compile(r"#.*(\bO\(|(?i:\b(algorithm|pseudo-?code|question)\b))")
COMMENT = re.compile(r'#.*|"""(?s:.*?)"""')  # or a docstring
SENTENCE_IN_CODE = re.compile(r"""^[^#'"]*[#'"].*\b([A-Za-z]+[,.]? ){7}[A-Za-z]""")
SMALL_WORD = re.compile(r"\b[a-z]")  # which a student's name and number seldom have
SENTENCE = 8  # words


def may_be_written_answer(draft: Draft, piece: Piece) -> bool:
    """Tell whether a cell beside a blank answer is code that may be that answer, such as `O(n)`.

    Any code may be, unless it is the instructor's, is a helper function or only sets things up.
    """
    if not notebook.is_code(piece.cell) or _is_helper(draft, piece):
        return False
    given = lines_in([*filter(notebook.is_code, draft.originals)])
    own_lines = {line.strip() for line in piece.names.python.splitlines()} - given - {""}
    return not all(_only_sets_up(draft, line) for line in own_lines)


def has_answers_elsewhere(draft: Draft) -> bool:
    """Tell whether any cell of the student's looks as if it holds a misplaced answer."""
    own = [piece.cell for piece in draft.with_role(None)]
    top = naming.cells_at_top([piece.cell for piece in draft.pieces], own)
    return any(_may_hold_an_answer(draft, p, is_at_top=p.cell in top) for p in draft.pieces)


def _may_hold_an_answer(draft: Draft, piece: Piece, *, is_at_top: bool) -> bool:
    """Tell whether a cell has a label, numbered steps, or more words than its purpose explains."""
    own_lines = _own_lines(draft, piece.cell["source"])
    own_lines = [line for line in own_lines if not naming.is_name(line, is_at_top=is_at_top)]
    if piece.role is not None and notebook.is_written(draft.originals[piece.role]):
        return len(own_lines) > 1 or any(map(LATER_LABEL.match, own_lines))  # it may answer two
    if any(map(LABEL.match, own_lines)) or sum(bool(STEP.match(line)) for line in own_lines) > 1:
        return True
    if notebook.is_code(piece.cell):
        is_scratch = piece.role is None and not piece.names.functions
        patterns = [EXPLANATION, SENTENCE_IN_CODE] if is_scratch else [EXPLANATION]
        return any(pattern.search(line) for pattern in patterns for line in own_lines)
    if not all(adds_words(piece.cell, text) for text in filter(is_given_text, draft.originals)):
        return False  # it is the instructor's text in another style
    return any(map(SMALL_WORD.search, own_lines)) if is_at_top else bool(own_lines)


def has_long_comments_beside(draft: Draft, role: int) -> bool:
    """Tell whether the answer before or after this one is code, with sentences in its comments.

    One is enough in the answer before, since the question may well be about that code.
    """
    answers = [r for r, cell in enumerate(draft.originals) if notebook.labels(cell).get("solution")]
    at = answers.index(role)
    beside = answers[max(at - 1, 0) : at + 2]
    for piece in draft.pieces:
        if piece.role in beside and notebook.is_code(piece.cell):
            comments = "\n".join(COMMENT.findall(piece.cell["source"]))
            sentences = 1 if at and piece.role == answers[at - 1] else 2
            if _words_in(_own_lines(draft, comments)) >= sentences * SENTENCE:
                return True
    return False


def is_added_text(draft: Draft, piece: Piece) -> bool:
    """Tell whether a cell is text in which the student wrote more than their name."""
    is_text = piece.role is None and not notebook.is_code(piece.cell)
    own_lines = _own_lines(draft, piece.cell["source"])
    return is_text and not all(naming.is_name(line, is_at_top=True) for line in own_lines)


def _own_lines(draft: Draft, text: str) -> list[str]:
    """Return the lines of some text that aren't blank, and that the instructor didn't write."""
    stripped = map(str.strip, notebook.without_secrets(text).splitlines())
    return [line for line in stripped if line and line not in draft.given_lines]


def _words_in(text_lines: list[str]) -> int:
    """Return how many words these lines have."""
    return len(re.findall(r"\w+", " ".join(text_lines)))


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
