"""A written answer is the student's text between its question and the instructor's next cell."""

import ast
import re

from m269_grader.analysis import notebook
from m269_grader.analysis.names import parse
from m269_grader.analysis.notebook import Cell
from m269_grader.intake.restoring.draft import Draft, Piece, lines

# nbgrader gives 0 for the untouched prompt, and leaves this one to a person.
NOT_FOUND = "*No written answer was found here. Look for it in the student's other cells.*"
# IPython would run these: a cell magic for text, a question, which it takes for `help`, and a
# line that it takes for a call with no brackets.
WORDS = re.compile(r"(?m)\A\s*%%(markdown|latex|html)\b|^[^#!%\n]*\S \S.*\?\s*$|^\s*[,;/?] ?\w+ ")


def split_from_questions(draft: Draft) -> None:
    """Move an answer that was typed into its question's cell to a cell of its own, below that.

    This must come before the question is restored, or the answer would be lost.
    """
    for role, question in enumerate(draft.originals[:-1]):
        if not (_is_question(draft, role) and (prompt := _untouched_prompt(draft, role + 1))):
            continue
        at = draft.pieces.index(prompt)
        above = draft.pieces[at - 1]
        if not at or above.role not in (None, role) or notebook.is_code(above.cell):
            continue
        added = _added_to(question, above.cell["source"])
        if added and not notebook.is_as_labelled(above.cell):  # an earlier handout may say more
            answer = above.cell | {"source": added, "metadata": {}}  # with any pictures
            above.cell, above.role = question, role
            draft.pieces.insert(at, Piece(answer))


def _is_question(draft: Draft, role: int) -> bool:
    """Tell whether the instructor's cell at index `role` is text that leads to a written answer."""
    cell, following = draft.originals[role : role + 2]
    is_given_text = not (notebook.is_code(cell) or notebook.is_written(cell))
    return is_given_text and notebook.is_written(following) and bool(lines(cell))


def _untouched_prompt(draft: Draft, role: int) -> Piece | None:
    """Return the student's cell for a written answer, if it is still as it was handed out."""
    copies = draft.with_role(role)
    is_untouched = len(copies) == 1 and lines(copies[0].cell) == lines(draft.originals[role])
    return copies[0] if is_untouched else None


def _added_to(question: Cell, text: str) -> str:
    """Return what a text has besides the whole question, or nothing if it lacks part of that."""
    added = []
    for line in lines(question):
        before, found, text = text.partition(line)
        if not found:
            return ""
        added.append(before)
    return "\n\n".join(filter(None, map(str.strip, [*added, text])))


def gather_all(draft: Draft) -> None:
    """Put each written answer into the cell that is marked, if the student typed it nearby.

    An answer's cell that was turned into another kind of cell is turned back.
    """
    for role, original in enumerate(draft.originals):
        if not notebook.is_written(original):
            continue
        if draft.rearranges or role in draft.lost or _is_answered_nearby(draft, role):
            _gather(draft, role)
        for piece in draft.with_role(role):
            if piece.cell["cell_type"] != original["cell_type"] and not draft.rearranges:
                text = notebook.new_cell(original["cell_type"], piece.cell["source"])
                piece.cell = piece.cell | text
                draft.note(role, "had been turned into another kind of cell")


def _is_answered_nearby(draft: Draft, role: int) -> bool:
    """Tell whether a written answer's prompt is untouched, and the student's text is next to it.

    Text above it counts only if the question is above that. Otherwise it may be the question
    itself, as an earlier handout put it.
    """
    if not (prompt := _untouched_prompt(draft, role)):
        return False
    at = draft.pieces.index(prompt)
    near = draft.pieces[at + 1 : at + 2]
    if at > 1 and draft.pieces[at - 2].role == role - 1 and _is_question(draft, role - 1):
        near.append(draft.pieces[at - 1])
    return any(p.role is None and not notebook.is_code(p.cell) and lines(p.cell) for p in near)


def _gather(draft: Draft, role: int) -> None:
    """Join one written answer's copies, and the student's prose next to it, into a single cell."""
    original = draft.originals[role]
    copies = draft.with_role(role)
    answer, near = copies[-1], _neighbours(draft, copies[-1])
    parts = [p for p in draft.pieces if p in copies or (p in near and _is_prose(p))]
    blank = ((), (NOT_FOUND,), lines(original))
    texts = list(dict.fromkeys(p.cell["source"] for p in parts if lines(p.cell) not in blank))
    is_elsewhere = any(_is_prose(p) for p in draft.with_role(None) if p not in parts)
    is_lost = not texts and (answer.cell["source"] == NOT_FOUND or is_elsewhere)
    if is_lost:
        draft.note(role, "has no answer below its question", always=True)
    elif len(copies) > 1 or texts not in ([], [answer.cell["source"]]):
        draft.note(role, "was gathered from the text below its question")
    text = NOT_FOUND if is_lost else "\n\n".join(texts) or original["source"]
    pictures = {k: v for p in parts for k, v in p.cell.get("attachments", {}).items()}
    answer.cell = notebook.new_cell("markdown", text) | {"attachments": pictures}
    draft.pieces = [piece for piece in draft.pieces if piece is answer or piece not in parts]


def _neighbours(draft: Draft, answer: Piece) -> list[Piece]:
    """Return the cells around a written answer, up to the instructor's cell on either side.

    The student may have typed part of the answer in any of them.
    """
    at = draft.pieces.index(answer)
    others = [n for n, piece in enumerate(draft.pieces) if piece.role not in (None, answer.role)]
    start = max((n for n in others if n < at), default=-1) + 1
    return draft.pieces[start : min((n for n in others if n > at), default=None)]


def _is_prose(piece: Piece) -> bool:
    """Tell whether a cell holds words: text, or code that is all strings or isn't Python.

    Such a cell may be part of a written answer, even if the student typed it as code.
    """
    if not lines(piece.cell) or piece.names.functions:
        return False
    text = piece.cell["source"]
    tree = parse(text)[1] if notebook.is_code(piece.cell) and not WORDS.search(text) else None
    values = [isinstance(each, ast.Expr) and each.value for each in tree.body] if tree else []
    return all(isinstance(each, ast.Constant) and isinstance(each.value, str) for each in values)
