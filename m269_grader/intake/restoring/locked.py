"""The instructor's cells are always used. What a student added to one may be kept beside it."""

from textwrap import indent

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import Cell, grade_id, is_code, new_cell
from m269_grader.intake.restoring.draft import (
    Draft,
    Piece,
    adds_words,
    is_given_code,
    lacks_a_line,
    lines,
)
from m269_grader.intake.restoring.written import NOT_FOUND

NO_CELL = "# This answer has no cell of its own."


def restore(draft: Draft) -> None:
    """Undo a student's edits to the instructor's cells, such as tests, before grading.

    If a cell was duplicated, only the first copy keeps its nbgrader label.
    """
    for role, original in enumerate(draft.originals):
        if not _is_instructors(draft, role):
            continue
        copies = draft.with_role(role)
        for piece in copies:
            if _was_edited(piece.cell, original):
                _keep_additions(draft, piece, role)
                draft.note(role, "was changed, so the original was used", always=True)
            piece.cell = original
        for piece in copies[1:]:
            draft.note(role, "was there more than once")
            if is_given_code(original):
                piece.cell, piece.role = new_cell("code", original["source"]), None
            else:
                draft.pieces.remove(piece)


def _is_instructors(draft: Draft, role: int) -> bool:
    """Tell whether the instructor's version of a cell replaces the student's copy.

    Under nbgrader, students may change a cell with no label. A question is restored even so, and
    what they added to it is kept beside it.
    """
    original = draft.originals[role]
    is_text_with_no_label = draft.rearranges and not grade_id(original)
    return notebook.is_locked(original) or is_text_with_no_label or draft.is_question(role)


def _was_edited(cell: Cell, original: Cell) -> bool:
    """Tell whether a student has changed one of the instructor's cells."""
    if cell["cell_type"] == original["cell_type"] and lines(cell) == lines(original):
        return False
    return not notebook.is_as_labelled(cell)  # an earlier handout's cell has its own checksum


def _keep_additions(draft: Draft, piece: Piece, role: int) -> None:
    """Keep what a student added to an instructor's cell, as a cell of their own next to it."""
    original = draft.originals[role]
    has_function = bool(piece.names.functions & draft.functions)
    asks_for_words = draft.is_question(role) or bool(notebook.labels(original).get("task"))
    has_written_answer = asks_for_words and adds_words(piece.cell, original)
    text, at = piece.cell["source"], draft.pieces.index(piece)
    known = {*lines(original), ""}
    added = "\n".join(line for line in text.splitlines() if line.strip() not in known)
    if draft.is_question(role) and not added and lacks_a_line([piece.cell], original):
        piece.undone = text  # they may have chosen an option by deleting the others
    if not (draft.rearranges or has_function or has_written_answer):  # so nbgrader would drop it
        if is_given_code(original):
            piece.undone = indent(added, "    ")  # as Markdown shows code
        return
    if added and (is_code(original) or (has_function and not draft.rearranges)):
        code = new_cell("code", notebook.without_secrets(text))
        draft.pieces.insert(at, Piece(code, was_text=not is_code(piece.cell)))
    elif added:
        pictures = {"attachments": piece.cell.get("attachments", {})}
        words = new_cell(piece.cell["cell_type"], added) | pictures
        draft.pieces.insert(at + 1, Piece(words, was_in_question=True))


def put_back_missing(draft: Draft) -> None:
    """Put back the cells with grade ids that a student deleted, so that they can be graded.

    Each goes after the instructor's cell that comes before it in the handout.
    """
    present = {piece.role for piece in draft.pieces}
    for role, original in enumerate(draft.originals):
        if role in present or not grade_id(original):
            continue
        piece, at = Piece(_in_place_of(original), role), draft.place_for(role)
        if notebook.is_locked(original):
            draft.note(role, "was missing, and was put back")
        if notebook.is_check(original) and not draft.rearranges:  # or it is moved down later
            at += len(draft.own_cells_at(role))
        elif draft.rearranges and not notebook.is_check(original):
            # It must come after any edited copy of itself, and so replace that.
            rivals = [p for p in draft.pieces if p.names.functions & piece.names.functions]
            at = max([at, *(draft.pieces.index(rival) + 1 for rival in rivals[:1])])
        draft.pieces.insert(at, piece)


def _in_place_of(original: Cell) -> Cell:
    """Return the cell to insert for one that a student deleted: a placeholder, if an answer."""
    if notebook.is_answer(original):  # a stub could replace the student's code
        return new_cell("code", NO_CELL)
    return new_cell("markdown", NOT_FOUND) if notebook.is_written(original) else original
