"""A written answer is the student's text between its question and the instructor's next cell."""

import ast
import re

from m269_grader.analysis import notebook
from m269_grader.analysis.names import parse
from m269_grader.intake.restoring.draft import Draft, Piece, lines

# nbgrader gives 0 for the untouched prompt, and leaves this one to a person.
NOT_FOUND = "*No written answer was found here. Look for it in the student's other cells.*"
# IPython would run these: a cell magic for text, a question, which it takes for `help`, and a
# line that it takes for a call with no brackets.
WORDS = re.compile(r"(?m)\A\s*%%(markdown|latex|html)\b|^[^#!%\n]*\S \S.*\?\s*$|^\s*[,;/?] ?\w+ ")


def find(draft: Draft) -> None:
    """Gather the student's text around each written answer's cell into it."""
    for role, original in enumerate(draft.originals):
        if notebook.is_written(original):
            gather(draft, role)


def gather(draft: Draft, role: int) -> None:
    """Do so for one answer."""
    original = draft.originals[role]
    copies = draft.playing(role)
    answer, near = copies[-1], _gap(draft, copies[-1])
    parts = [p for p in draft.pieces if p in copies or (p in near and _is_prose(p))]
    blank = ((), (NOT_FOUND,), lines(original))
    texts = list(dict.fromkeys(p.cell["source"] for p in parts if lines(p.cell) not in blank))
    is_elsewhere = any(_is_prose(p) for p in draft.playing(None) if p not in parts)
    is_lost = not texts and (answer.cell["source"] == NOT_FOUND or is_elsewhere)
    if is_lost:
        draft.note(role, "has no answer below its question", anyway=True)
    elif len(copies) > 1 or texts not in ([], [answer.cell["source"]]):
        draft.note(role, "was gathered from the text below its question")
    text = NOT_FOUND if is_lost else "\n\n".join(texts) or original["source"]
    pictures = {k: v for p in parts for k, v in p.cell.get("attachments", {}).items()}
    answer.cell = notebook.new_cell("markdown", text) | {"attachments": pictures}
    draft.pieces = [piece for piece in draft.pieces if piece is answer or piece not in parts]


def _gap(draft: Draft, answer: Piece) -> list[Piece]:
    """Return the pieces between the instructor's cells on either side of `answer`."""
    at = draft.pieces.index(answer)
    others = [n for n, piece in enumerate(draft.pieces) if piece.role not in (None, answer.role)]
    start = max((n for n in others if n < at), default=-1) + 1
    return draft.pieces[start : min((n for n in others if n > at), default=None)]


def _is_prose(piece: Piece) -> bool:
    """Tell whether it holds words: text, or code that is all comments, strings or not Python."""
    if not lines(piece.cell) or piece.names.functions:
        return False
    text = piece.cell["source"]
    tree = parse(text)[1] if notebook.is_code(piece.cell) and not WORDS.search(text) else None
    values = [isinstance(each, ast.Expr) and each.value for each in tree.body] if tree else []
    return all(isinstance(each, ast.Constant) and isinstance(each.value, str) for each in values)
