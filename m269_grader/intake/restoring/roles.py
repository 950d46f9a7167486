"""Matching a student's cells to the instructor's: by label, by text or spelling, then likeness."""

import re
from difflib import SequenceMatcher

from m269_grader.analysis import notebook
from m269_grader.analysis.names import names_in
from m269_grader.analysis.notebook import Cell, grade_id, is_code
from m269_grader.intake.restoring.draft import Draft, adds_words, is_given_text, lines

WORD = re.compile(r"([^\W\d_]+)")
RECOGNISED = "had lost its label, and was recognised by what it holds"


def by_label(draft: Draft) -> None:
    """Match each of a student's cells to the instructor's cell that has the same grade id.

    A cell's `role` becomes the index of its match. The instructor's cells whose ids no cell has are
    listed in `draft.lost`.
    """
    roles = {grade_id(cell): role for role, cell in enumerate(draft.originals) if grade_id(cell)}
    for piece in draft.pieces:
        piece.role = roles.get(grade_id(piece.cell))
    for role in roles.values():
        copies = draft.with_role(role)
        if not copies:
            draft.lost.append(role)
        elif len(copies) > 1 and not draft.rearranges:  # so do as nbgrader does
            draft.note(role, "was there more than once, so the last one was marked")
            for piece in copies[:-1]:
                piece.role = None


def by_text(draft: Draft) -> None:
    """Match a student's unmatched cells to the instructor's cells that have the same text.

    This recognises cells that have no grade id, or have lost it. A cell's `role` becomes the index
    of its match. Where texts repeat, the order of the cells decides.
    """
    taken = {piece.role for piece in draft.pieces}
    texts = [*map(lines, draft.originals)]
    free: dict[tuple[str, ...], list[int]] = {}
    for role, text in enumerate(texts):
        if role not in taken:
            free.setdefault(text, []).append(role)
    previous = -1
    for piece in draft.pieces:
        if piece.role is None and (roles := free.get(text := lines(piece.cell))):
            is_telling = bool(text) and texts.count(text) == 1  # as a stub or a prompt isn't
            fitting = [r for r in roles if r == previous + 1 or (is_telling and r > previous)]
            if draft.rearranges and not fitting:
                fitting = [r for r in roles if not notebook.is_answer(draft.originals[r])]
            if fitting:
                piece.role = fitting[0]
                roles.remove(fitting[0])
        previous = previous if piece.role is None else piece.role


def by_spelling(draft: Draft) -> None:
    """Match a student's text to the instructor's, if the two differ only in some words' spelling.

    The instructor has probably corrected a typo since the release, so none of it is an answer.
    """
    taken = {piece.role for piece in draft.pieces}
    for role, original in enumerate(draft.originals):
        if role in taken or not is_given_text(original):
            continue
        for piece in draft.own_cells_at(role):
            if not is_code(piece.cell) and _is_respelt(piece.cell, original):
                piece.cell, piece.role = original, role
                break


def _is_respelt(cell: Cell, original: Cell) -> bool:
    """Tell whether two texts have the same words and punctuation, but for typos."""
    ours, theirs = (WORD.split(" ".join(lines(each))) for each in (original, cell))
    if ours[::2] != theirs[::2]:  # what is between the words
        return False
    return all(map(_is_same_word, ours[1::2], theirs[1::2]))


def _is_same_word(one: str, other: str) -> bool:
    """Tell whether two words differ by one letter at most, which is wrong, missing or misplaced.

    A change to the first letter, or to a short word, could be a student's answer.

    >>> _is_same_word("slow", "slwo"), _is_same_word("minimum", "maximum")
    (True, False)
    """
    length = max(len(one), len(other))
    if length < 4 or one[0].lower() != other[0].lower():
        return one == other
    blocks = SequenceMatcher(None, one, other).get_matching_blocks()
    return sum(block.size for block in blocks) >= length - 1


def by_likeness(draft: Draft) -> None:
    """Match a student's edited cells to the instructor's cells that they most resemble.

    This is the last resort, after grade ids and equal text, for recognising cells that must be
    restored. A cell that defines one of the functions asked for is left as the student's own.
    """
    taken = {piece.role for piece in draft.pieces}
    free = [r for r in range(len(draft.originals)) if r not in taken and _may_be_matched(draft, r)]
    for piece in draft.with_role(None):
        if not free or piece.names.functions & draft.functions:
            continue
        score, role = max((likeness(piece.cell, draft.originals[role]), role) for role in free)
        # Without rearranging, the student's own version of a given function stays in force.
        if score > 0.5 and (draft.rearranges or score <= 1):
            piece.role = role
            free.remove(role)
    for role in filter(draft.with_role, draft.lost):
        draft.note(role, RECOGNISED)


def by_question(draft: Draft) -> None:
    """Match each remaining question to a cell in its place that has all of it, and more.

    The student has probably typed their answer there.
    """
    for role, question in enumerate(draft.originals):
        if not draft.is_question(role) or draft.with_role(role):
            continue
        for piece in draft.own_cells_at(role):
            has_it_all = all(line in piece.cell["source"] for line in lines(question))
            if has_it_all and adds_words(piece.cell, question) and not is_code(piece.cell):
                piece.role = role
                break


def _may_be_matched(draft: Draft, role: int) -> bool:
    """Tell whether the instructor's cell at index `role` may be recognised by resemblance.

    An answer in code may not, since a student's solution is nothing like the stub.
    """
    original = draft.originals[role]
    return not notebook.is_answer(original) if draft.rearranges else notebook.is_locked(original)


def likeness(cell: Cell, original: Cell) -> float:
    """Score how likely a student's cell is to be an edited copy of the instructor's `original`.

    That is the share of the original's lines that it has, plus 1 if it defines the same functions.
    """
    ours, theirs = set(lines(original)), set(lines(cell))
    share = len(ours & theirs) / max(len(ours), 1)
    if is_code(cell) and is_code(original) and not notebook.is_check(original):
        functions = names_in(original["source"]).functions
        if functions and functions == names_in(cell["source"]).functions:
            return 1 + share
    return share
