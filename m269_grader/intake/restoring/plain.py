"""Repairing a notebook that nbgrader alone made. Undamaged work runs just as nbgrader runs it.

So no test is moved, and a cell with no label is the student's to change.
"""

from m269_grader.analysis import notebook
from m269_grader.analysis.names import names_in
from m269_grader.analysis.notebook import grade_id, is_code, new_cell
from m269_grader.intake.restoring import written
from m269_grader.intake.restoring.draft import Draft, Piece, lines
from m269_grader.intake.restoring.fixed import in_place_of, likeness, was_edited


def repair(draft: Draft) -> None:
    """Find the instructor's cells, restore the locked ones, and put back any that is lost."""
    _by_label(draft)
    lost = [r for r, cell in enumerate(draft.originals) if grade_id(cell) and not draft.playing(r)]
    _by_content(draft, lost)
    for piece in [*draft.pieces]:
        original = draft.originals[piece.role] if piece.role is not None else piece.cell
        if piece.role is not None and notebook.is_locked(original):
            if was_edited(piece.cell, original):
                _keep_answers(draft, piece)
                draft.note(piece.role, "was changed, so the original was used", anyway=True)
            piece.cell = original
        elif piece.role is not None and piece.cell["cell_type"] != original["cell_type"]:
            piece.cell = piece.cell | new_cell(original["cell_type"], piece.cell["source"])
            draft.note(piece.role, "had been turned into another kind of cell")
    _put_back(draft)
    for role, original in enumerate(draft.originals):
        if notebook.is_written(original) and (role in lost or _is_answered_below(draft, role)):
            written.gather(draft, role)


def _by_label(draft: Draft) -> None:
    roles = {grade_id(cell): role for role, cell in enumerate(draft.originals) if grade_id(cell)}
    taken = set[int]()
    for piece in reversed(draft.pieces):
        if (role := roles.get(grade_id(piece.cell))) in taken:
            draft.note(role or 0, "was there more than once, so the last one was marked")
        elif role is not None:
            piece.role = role
            taken.add(role)


def _by_content(draft: Draft, lost: list[int]) -> None:
    """Match cells by their text, a test by likeness, and an answer by its functions or place."""
    free = [role for role in range(len(draft.originals)) if not draft.playing(role)]
    places: dict[tuple[str, ...], list[int]] = {}
    for role in free:
        places.setdefault(lines(draft.originals[role]), []).append(role)
    at = -1
    for piece in draft.pieces:
        same = [] if piece.role is not None else places.get(lines(piece.cell), [])
        if later := [role for role in same if role > at and not _is_blank(draft, piece, role, at)]:
            same.remove(later[0])
            piece.role = later[0]
        at = at if piece.role is None else piece.role
    for role in (each for each in lost if not draft.playing(each)):
        original, own = draft.originals[role], draft.playing(None)
        if notebook.is_locked(original):
            own = [p for p in own if not p.names.functions & draft.functions]
            found = [p for p in own if 0.5 < likeness(p.cell, original) <= 1][-1:]
        else:
            functions = names_in(original["source"]).functions if is_code(original) else set[str]()
            found = [p for p in own if p.names.functions & functions][-1:]
            found = (
                found or [p for p in _gap(draft, role) if is_code(p.cell) and is_code(original)][:1]
            )
        for piece in found:
            piece.role = role
    for role in filter(draft.playing, lost):
        draft.note(role, "had lost its label, and was recognised by what it holds")


def _is_blank(draft: Draft, piece: Piece, role: int, at: int) -> bool:
    """Tell a text that many cells have, such as a stub, unless it is the very next one."""
    twins = sum(lines(each) == lines(piece.cell) for each in draft.originals)
    return (twins > 1 or not lines(piece.cell)) and role != at + 1


def _gap(draft: Draft, role: int) -> list[Piece]:
    """Return the student's own cells between the instructor's on either side of `role`."""
    start = _after_earlier(draft, role)
    own = draft.pieces[start:]
    return own[: next((n for n, each in enumerate(own) if each.role is not None), len(own))]


def _after_earlier(draft: Draft, role: int) -> int:
    earlier = [
        (p.role, n) for n, p in enumerate(draft.pieces) if p.role is not None and p.role < role
    ]
    return max(earlier, default=(0, -1))[1] + 1


def _keep_answers(draft: Draft, piece: Piece) -> None:
    """Keep a copy of a locked cell in which the student has defined an answer."""
    if piece.names.functions & draft.functions:
        draft.pieces.insert(
            draft.pieces.index(piece), Piece(new_cell("code", piece.cell["source"]))
        )


def _put_back(draft: Draft) -> None:
    for role, original in enumerate(draft.originals):
        if grade_id(original) and not draft.playing(role):
            piece, at = Piece(in_place_of(original), role), _after_earlier(draft, role)
            draft.note(
                role,
                "was missing, and was put back" if notebook.is_locked(original) else "was missing",
            )
            is_test = notebook.is_check(original)  # it must come after what it tests
            draft.pieces.insert(at + len(_gap(draft, role)) * is_test, piece)


def _is_answered_below(draft: Draft, role: int) -> bool:
    """Tell whether the prompt is untouched, and the student's own text comes next."""
    [piece] = draft.playing(role)
    below = draft.pieces[draft.pieces.index(piece) + 1 :][:1]
    is_own = any(p.role is None and not is_code(p.cell) and lines(p.cell) for p in below)
    return is_own and lines(piece.cell) == lines(draft.originals[role])
