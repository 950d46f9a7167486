"""Finding each answer in code. It may be the last cell to define its function, as after Run All."""

from m269_grader.analysis import notebook
from m269_grader.analysis.names import names_in
from m269_grader.analysis.notebook import is_code, new_cell
from m269_grader.intake.restoring.draft import Draft, Piece, lines

FOUND_ELSEWHERE = "was missing or had lost its label, so another cell was taken for it"
NONE_FOUND = "was missing or had lost its label, and no cell was recognised as it"


def find(draft: Draft) -> None:
    """Find the student's cell for each answer in code, though its label may be lost or doubled.

    That cell gets the answer's role, and so its nbgrader label, and is made code if it was text.
    """
    roles = [role for role, cell in enumerate(draft.originals) if notebook.is_answer(cell)]
    labelled = {role: draft.with_role(role) for role in roles}
    for role, pieces in labelled.items():
        if len(pieces) > 1:
            draft.note(role, "was there more than once, so the last definition was marked")
        for piece in pieces:
            piece.was_text = not is_code(piece.cell)
            piece.cell = new_cell("code", piece.cell["source"])
            piece.role = None if draft.rearranges else role
    for role in roles:
        if not draft.with_role(role):
            _label_last_definition(draft, role, labelled[role])
        if not labelled[role]:
            draft.note(role, FOUND_ELSEWHERE if draft.with_role(role) else NONE_FOUND)
        if any(piece.was_text for piece in draft.with_role(role)):
            draft.note(role, "had been turned into text, and was run as code")


def _label_last_definition(draft: Draft, role: int, labelled: list[Piece]) -> None:
    """Choose the student's cell to mark as the answer that is cell `role` of the handout.

    It is the last to define that answer's function. Failing that, it is one that was `labelled` as
    the answer, or the student's code that stands where the answer belongs.
    """
    stub = draft.originals[role]
    found = _definitions(draft, names_in(stub["source"]).functions)
    found = found or [piece for piece in labelled if piece.role is None]
    if not (found or draft.rearranges):
        found = [piece for piece in draft.own_cells_at(role) if is_code(piece.cell)][:1]
    if not found:
        return
    found[-1].role = role
    if len(found) > 1 and lines(found[-1].cell) == lines(stub):
        draft.note(role, "is still the stub, which replaces the definition above it", always=True)


def _definitions(draft: Draft, functions: frozenset[str]) -> list[Piece]:
    """Return the student's own cells that define any of these functions, and so may be answers.

    A cell that they had turned into text counts only if no code cell attempts the functions.
    Otherwise it is made a raw cell, so that it isn't run.
    """
    found = [piece for piece in draft.with_role(None) if piece.names.functions & functions]
    code = [piece for piece in found if not piece.was_text]
    if all("raise NotImplementedError" in piece.cell["source"] for piece in code):
        return found
    for piece in found:
        if piece.was_text:  # an old attempt, which the student put out of use
            piece.cell = new_cell("raw", piece.cell["source"])
    return code
