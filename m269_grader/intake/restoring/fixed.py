"""The instructor's cells are always used. What a student added to one is kept beside it."""

from nbformat import from_dict
from nbgrader.utils import compute_checksum

from m269_grader.analysis import notebook
from m269_grader.analysis.names import names_in
from m269_grader.analysis.notebook import Cell, grade_id, is_code, new_cell
from m269_grader.intake.restoring.draft import Draft, Piece, lines
from m269_grader.intake.restoring.written import NOT_FOUND

NO_CELL = "# This answer has no cell of its own."


def recognise(draft: Draft) -> None:
    """Match cells to the instructor's: by label, by equal text, then by likeness."""
    originals = draft.originals
    by_label = {grade_id(cell): role for role, cell in enumerate(originals) if grade_id(cell)}
    for piece in draft.pieces:
        piece.role = by_label.get(grade_id(piece.cell))
    free = [r for r, c in enumerate(originals) if not (draft.playing(r) or notebook.is_answer(c))]
    for piece in draft.playing(None):
        if same := [role for role in free if lines(piece.cell) == lines(originals[role])]:
            piece.role = same[0]
            free.remove(same[0])
    for piece in draft.playing(None):
        if free and not piece.names.functions & draft.functions:
            score, role = max((likeness(piece.cell, originals[role]), role) for role in free)
            if score > 0.5:
                piece.role = role
                free.remove(role)


def likeness(cell: Cell, original: Cell) -> float:
    """Return the share of the original's lines that the cell has, plus 1 for its functions."""
    ours, theirs = set(lines(original)), set(lines(cell))
    share = len(ours & theirs) / max(len(ours), 1)
    if is_code(cell) and is_code(original) and not notebook.is_check(original):
        functions = names_in(original["source"]).functions
        if functions and functions == names_in(cell["source"]).functions:
            return 1 + share
    return share


def restore(draft: Draft) -> None:
    """Use the instructor's text for each of their cells, and give its label to one copy."""
    for role, original in enumerate(draft.originals):
        copies = [] if notebook.labels(original).get("solution") else draft.playing(role)
        for piece in copies:
            if was_edited(piece.cell, original):
                _keep_additions(draft, piece, original)
                draft.note(role, "was changed, so the original was used", anyway=True)
            piece.cell = original
        for piece in copies[1:]:
            draft.note(role, "was there more than once")
            if is_code(original) and not notebook.is_check(original):
                piece.cell, piece.role = new_cell("code", original["source"]), None
            else:
                draft.pieces.remove(piece)


def was_edited(cell: Cell, original: Cell) -> bool:
    """Tell whether a student has changed one of the instructor's cells."""
    if cell["cell_type"] == original["cell_type"] and lines(cell) == lines(original):
        return False
    try:  # an earlier handout's cell still has its own checksum
        return bool(compute_checksum(from_dict(cell)) != notebook.labels(cell)["checksum"])
    except (AttributeError, KeyError, TypeError, ValueError):
        return True


def _keep_additions(draft: Draft, piece: Piece, original: Cell) -> None:
    text, at = piece.cell["source"], draft.pieces.index(piece)
    known = {*lines(original), ""}
    added = "\n".join(line for line in text.splitlines() if line.strip() not in known)
    if added and is_code(original):
        code = new_cell("code", notebook.without_secrets(text))
        draft.pieces.insert(at, Piece(code, was_text=not is_code(piece.cell)))
    elif added:
        draft.pieces.insert(at + 1, Piece(new_cell(piece.cell["cell_type"], added)))


def in_place_of(original: Cell) -> Cell:
    """Return what stands for a labelled cell that is missing."""
    if notebook.is_answer(original):  # a stub could replace the student's code
        return new_cell("code", NO_CELL)
    return new_cell("markdown", NOT_FOUND) if notebook.is_written(original) else original


def add_missing(draft: Draft) -> None:
    """Put each missing labelled cell after the cell that comes before it."""
    at = 0
    for role, original in enumerate(draft.originals):
        if found := draft.playing(role):
            at = draft.pieces.index(found[-1]) + 1
        elif grade_id(original):
            piece = Piece(in_place_of(original), role)
            if piece.cell is original:
                draft.note(role, "was missing, and was put back")
            if not notebook.is_check(original):  # it must replace any edited copy of itself
                rivals = [p for p in draft.pieces if p.names.functions & piece.names.functions]
                at = max([at, *(draft.pieces.index(each) + 1 for each in rivals[:1])])
            draft.pieces.insert(at, piece)
            at += 1
