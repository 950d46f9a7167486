"""A check runs once the functions that it needs are final, and its variables exist.

A later change to a variable doesn't move it: scratch cells reuse names all the time.
"""

import builtins

from m269_grader.analysis import notebook
from m269_grader.analysis.names import closure
from m269_grader.intake.restoring.draft import Draft, Piece


def move_checks(draft: Draft) -> None:
    """Move each test cell below the last of the student's cells that defines what it needs.

    A student may have put an answer below its test, which would then fail when run in order.
    """
    pieces = draft.pieces
    checks = {p: p.role for p in pieces if p.role is not None and notebook.is_check(p.cell)}
    others = [piece for piece in pieces if piece not in checks]
    needs: dict[str, set[str]] = {}
    defines: dict[Piece, set[str]] = {}
    for piece in others:
        names = piece.names
        first_bound = names.needs.keys() - needs.keys()
        defines[piece] = (first_bound | names.functions) - vars(builtins).keys()
        for name, used in names.needs.items():
            needs.setdefault(name, set()).update(used)
    for check, role in reversed(checks.items()):
        needed = closure({"*", *check.names.uses} - check.names.needs.keys(), needs)
        last = max((pieces.index(piece) for piece in others if defines[piece] & needed), default=0)
        if last > pieces.index(check):
            pieces.remove(check)
            pieces.insert(last, check)
            draft.note(role, "was moved below the code that it tests")
