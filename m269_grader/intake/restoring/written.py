"""A written answer is the student's text between its question and the instructor's next cell."""

import ast
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

from m269_grader.analysis import notebook
from m269_grader.analysis.names import parse
from m269_grader.analysis.notebook import Cell
from m269_grader.intake.restoring import signs
from m269_grader.intake.restoring.draft import (
    Draft,
    Piece,
    adds_words,
    is_given_code,
    is_given_text,
    lacks_a_line,
    lines,
)

# nbgrader gives 0 for the untouched prompt, and leaves this one to a person.
NOT_FOUND = "*No written answer was found here. Look for it in the student's other cells.*"
LEFT_FOR_MARKER = "was blank or missing, so it was left for a marker"
GATHERED = "was gathered from the text below its question"
# Such text may be the instructor's own, if they have edited the question since its release.
FROM_QUESTION = "includes text from the question's cell that isn't in the current question"
# IPython would run these: a cell magic for text, a question, which it takes for `help`, and a
# line that it takes for a call with no brackets.
WORDS = re.compile(r"(?m)\A\s*%%(markdown|latex|html)\b|^[^#!%\n]*\S \S.*\?\s*$|^\s*[,;/?] ?\w+ ")

Side = tuple[list[Piece], int | None]  # the cells on one side of an answer, and the next role


def gather_all(draft: Draft) -> None:
    """Put each written answer into the cell that is marked, if the student typed it nearby.

    An answer's cell that was turned into another kind of cell is turned back.
    """
    roles = [role for role, original in enumerate(draft.originals) if notebook.is_written(original)]
    for role in roles:
        original = draft.originals[role]
        if draft.rearranges or role in draft.lost:
            _gather(draft, role)
        else:
            _look_nearby(draft, role)
        for piece in draft.with_role(role):
            if piece.cell["cell_type"] != original["cell_type"] and not draft.rearranges:
                text = notebook.new_cell(original["cell_type"], piece.cell["source"])
                piece.cell = piece.cell | text
                draft.note(role, "had been turned into another kind of cell")
    for role in roles:
        _leave_for_marker_if_misplaced(draft, role)
        if draft.documents and is_not_found(draft.with_role(role)[0].cell["source"]):
            draft.note(role, f"may be answered in {' or '.join(draft.documents[:3])}", always=True)


def is_not_found(source: str) -> bool:
    """Tell whether an answer's text only stands in for one that a marker must look for."""
    return source == NOT_FOUND


def _look_nearby(draft: Draft, role: int) -> None:
    """If a written answer's cell is blank, gather the student's text around it.

    Where that text may be a changed question, or more of the answer before, a marker decides.
    """
    [answer] = draft.with_role(role)
    if not _is_blank(answer, draft.originals[role]):
        return
    (above, role_above), (below, role_below) = _both_sides(draft, answer)
    given = draft.originals[role_above : None if role_below is None else role_below + 1]
    texts = [*filter(is_given_text, given)]
    present = [draft.originals[p.role] for p in draft.pieces if p.role is not None]
    unmatched = [text for text in texts if text not in present]
    prose = [p for p in above + below if p.role is None and _is_prose(p)]
    found = [p for p in prose if not _is_instructors_text(p, texts, unmatched)]
    if not found:
        own = [p.cell for p in above if p in prose]
        if own and any(lacks_a_line(own, text) for text in unmatched[:1]):  # options were deleted
            _leave_for_marker(draft, answer, role)
        return
    follows_an_answer = role_above is not None and notebook.is_written(draft.originals[role_above])
    if unmatched or (follows_an_answer and found[0] in above):
        _leave_for_marker(draft, answer, role)
    else:
        _gather(draft, role)


def _leave_for_marker_if_misplaced(draft: Draft, role: int) -> None:
    """Leave a blank answer for a marker, if there is any sign that it was given in another place.

    Code stays where it is, as other cells may need it. An edit to the question or to given code
    nearby, which restoring undid, is put in a cell of its own for the marker to read.
    """
    [answer] = draft.with_role(role)
    if not _is_blank(answer, draft.originals[role]):
        return
    (above, question), (below, _) = _both_sides(draft, answer)
    asked = [] if question is None else draft.with_role(question)
    edited = [piece for piece in asked + above + below if piece.undone]
    for piece in edited:
        if not any(other.cell["source"] == piece.undone for other in draft.pieces):
            edit = Piece(notebook.new_cell("markdown", piece.undone))
            draft.pieces.insert(draft.pieces.index(piece) + 1, edit)
    has_code = any(signs.may_be_written_answer(draft, p) for p in above + below if p.role is None)
    has_words = _has_text_above(draft, asked) or signs.has_long_comments_beside(draft, role)
    if edited or has_code or has_words or draft.documents or signs.has_answers_elsewhere(draft):
        _leave_for_marker(draft, answer, role)


def _has_text_above(draft: Draft, question: list[Piece]) -> bool:
    """Tell whether the student added text just above a question, as Jupyter's `A` key does."""
    places = (at for at in map(draft.pieces.index, question) if at)
    return any(signs.is_added_text(draft, draft.pieces[at - 1]) for at in places)


def _is_blank(answer: Piece, original: Cell) -> bool:
    """Tell whether a written answer's cell is empty, or has only the instructor's prompt."""
    return lines(answer.cell) in ((), lines(original))


def _leave_for_marker(draft: Draft, answer: Piece, role: int) -> None:
    """Replace a blank answer, which would get 0, with one that waits for a person."""
    answer.cell = notebook.new_cell("markdown", NOT_FOUND)
    draft.note(role, LEFT_FOR_MARKER, always=True)


def _both_sides(draft: Draft, answer: Piece) -> tuple[Side, Side]:
    """Return the cells above a written answer and those below it, nearest first."""
    at = draft.pieces.index(answer)
    return _nearby(draft, reversed(draft.pieces[:at])), _nearby(draft, draft.pieces[at + 1 :])


def _nearby(draft: Draft, pieces: Iterable[Piece]) -> Side:
    """Return the cells up to the first of the instructor's that isn't given code, and its role.

    The role is None if the notebook ends first.
    """
    near: list[Piece] = []
    for piece in pieces:
        if piece.role is not None and not is_given_code(draft.originals[piece.role]):
            return near, piece.role
        near.append(piece)
    return near, None


def _is_instructors_text(piece: Piece, texts: list[Cell], unmatched: list[Cell]) -> bool:
    """Tell whether a cell is a copy of one of the instructor's texts, or a part of a split one.

    A part of a text that is still whole may be an answer, as when one of its options is chosen.
    """
    is_copy = lines(piece.cell) in map(lines, texts)
    return is_copy or any(not adds_words(piece.cell, text) for text in unmatched)


def _gather(draft: Draft, role: int) -> None:
    """Join one written answer's copies, and the student's prose next to it, into a single cell."""
    original = draft.originals[role]
    copies = draft.with_role(role)
    answer, near = copies[-1], _neighbours(draft, copies[-1])
    parts = [p for p in draft.pieces if p in copies or (p in near and _is_prose(p))]
    blank, pictures = ((), (NOT_FOUND,), lines(original)), _pictures_of(parts)
    texts = list(dict.fromkeys(p.cell["source"] for p in parts if lines(p.cell) not in blank))
    is_elsewhere = any(_is_prose(p) for p in draft.with_role(None) if p not in parts)
    is_lost = not texts and (is_not_found(answer.cell["source"]) or is_elsewhere)
    if is_lost:
        draft.note(role, LEFT_FOR_MARKER, always=True)
    elif any(part.was_in_question for part in parts):
        draft.note(role, FROM_QUESTION, always=True)
    elif len(copies) > 1 or texts not in ([], [answer.cell["source"]]):
        draft.note(role, GATHERED)
    text = NOT_FOUND if is_lost else "\n\n".join(texts) or original["source"]
    answer.cell = notebook.new_cell("markdown", text) | {"attachments": pictures}
    draft.pieces = [piece for piece in draft.pieces if piece is answer or piece not in parts]


def _pictures_of(parts: list[Piece]) -> dict[str, Any]:
    """Return the pictures in these cells. Where two share a name, rename one in its cell too."""
    pictures: dict[str, Any] = {}
    for part in parts:
        own = part.cell.get("attachments", {})
        for name, picture in own.items():
            new_name = name
            while pictures.get(new_name, picture) != picture or new_name in own.keys() - {name}:
                new_name = f"_{new_name}"
            pictures[new_name] = picture
            link = "attachment:" + new_name.removesuffix(name)
            pattern = f"attachment:(?={re.escape(name)}|{re.escape(quote(name))})"
            part.cell = part.cell | {"source": re.sub(pattern, link, part.cell["source"])}
    return pictures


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
