"""Signs that a student has answered in words, though the answer's own cell is blank.

A sign only keeps the answer from an automatic 0. A marker decides what it is worth.
"""

import re
from collections.abc import Iterator

from m269_grader.analysis import notebook
from m269_grader.analysis.names import names_in
from m269_grader.intake.restoring.draft import Draft, Piece, is_given_code, is_given_text, lines

# An import, or the call that IPython makes of a line magic or a shell command.
SETUP = re.compile(
    r"(import|from) [^;]*"
    r"|(\w+ *= *)?get_ipython\(\)\.(system|getoutput|run_line_magic|run_cell_magic\('(ba)?sh').*"
)
NUMBER_FOR_A_LETTER = re.compile(r"([a-z]) *= *\d+")
LABEL = re.compile(r"(?i)\W*(q|question|answer) ?\d+[a-z]?\b(?! *[=,])")  # but not q2 = 0
STEP = re.compile(r"(?i)[#\s\"']*(step ?\d+\b|\d+[.)] )")
EXPLANATION = re.compile(r"#.*(\bO\(|(?i:\b(algorithm|pseudo-?code|question)\b))")
COMMENT = re.compile(r'#.*|"""(?s:.*?)"""')  # or a docstring
NAME = re.compile(
    r"(?i)([#*_-]+ ?[*_]*)?((my |full )?name|student (name|id|number)|e-?mail)[*_ ]*:"
)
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
    if any(_has_label(draft, piece) for piece in draft.pieces):
        return True
    for piece in _outside_tasks(draft):
        own_lines = _own_lines(draft, piece.cell["source"])
        has_steps = sum(bool(STEP.match(line)) for line in own_lines) > 1
        if notebook.is_code(piece.cell):
            has_words = any(map(EXPLANATION.search, own_lines))
        else:
            has_words = is_added_text(draft, piece) and _words_in(own_lines) >= SENTENCE
        if has_steps or has_words:
            return True
    return False


def has_long_comments_beside(draft: Draft, role: int) -> bool:
    """Tell whether the answer before or after this one is code, with sentences in its comments."""
    answers = [r for r, cell in enumerate(draft.originals) if notebook.labels(cell).get("solution")]
    at = answers.index(role)
    beside = answers[max(at - 1, 0) : at + 2]
    for piece in draft.pieces:
        if piece.role in beside and notebook.is_code(piece.cell):
            comments = "\n".join(COMMENT.findall(piece.cell["source"]))
            if _words_in(_own_lines(draft, comments)) >= 2 * SENTENCE:
                return True
    return False


def is_name(line: str) -> bool:
    """Tell whether a line says who the student is, as "Name: …" does."""
    return bool(NAME.match(line))


def is_added_text(draft: Draft, piece: Piece) -> bool:
    """Tell whether a cell is text in which the student wrote more than their name."""
    is_text = piece.role is None and not notebook.is_code(piece.cell)
    return is_text and not all(map(is_name, _own_lines(draft, piece.cell["source"])))


def _has_label(draft: Draft, piece: Piece) -> bool:
    """Tell whether a cell has a label such as "Q2". One that starts a written answer is its own."""
    own_lines = _own_lines(draft, piece.cell["source"])
    is_written = piece.role is not None and not notebook.is_code(piece.cell)
    return any(map(LABEL.match, own_lines[1:] if is_written else own_lines))


def _own_lines(draft: Draft, text: str) -> list[str]:
    """Return the lines of some text that aren't blank, and that the instructor didn't write."""
    stripped = map(str.strip, notebook.without_secrets(text).splitlines())
    return [line for line in stripped if line and line not in draft.given_lines]


def _words_in(text_lines: list[str]) -> int:
    """Return how many words these lines have."""
    return len(re.findall(r"\w+", " ".join(text_lines)))


def _outside_tasks(draft: Draft) -> Iterator[Piece]:
    """Yield the cells, except those that answer a task, as students add their own for that."""
    is_in_task = False
    for piece in draft.pieces:
        if piece.role is not None and not is_given_code(original := draft.originals[piece.role]):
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
