"""A submission's cells, while they are being restored."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from m269_grader.analysis import notebook
from m269_grader.analysis.names import Names, names_in
from m269_grader.analysis.notebook import Cell, grade_id, is_code

NO_LABELS = "nbgrader's labels were missing, so cells were recognised by what they hold"


def lines(cell: Cell) -> tuple[str, ...]:
    """Return a cell's visible lines, without the spacing that editors change."""
    text = notebook.without_secrets(cell["source"])
    return tuple(filter(None, map(str.strip, text.splitlines())))


def lines_in(cells: list[Cell]) -> set[str]:
    """Return every visible line in these cells."""
    return {line for cell in cells for line in lines(cell)}


def is_given_code(original: Cell) -> bool:
    """Tell whether an instructor's cell is code that is neither an answer nor a check."""
    return is_code(original) and not (notebook.is_answer(original) or notebook.is_check(original))


def is_given_text(original: Cell) -> bool:
    """Tell whether an instructor's cell has text for students to read."""
    return not (is_code(original) or notebook.is_written(original)) and bool(lines(original))


def adds_words(cell: Cell, original: Cell) -> bool:
    """Tell whether a cell has any words besides the lines of the instructor's `original`."""
    rest = cell["source"]
    for line in lines(original):
        rest = rest.replace(line, "", 1)
    return bool(re.search(r"\w", rest))


def lacks_a_line(cells: list[Cell], original: Cell) -> bool:
    """Tell whether some line of words in the instructor's `original` is in none of the cells."""
    text = "\n".join(cell["source"] for cell in cells)
    return any(line not in text for line in lines(original) if re.search(r"\w", line))


@dataclass(eq=False)
class Piece:
    """A cell of the student's notebook, while it is being restored."""

    cell: Cell  # what it holds now
    role: int | None = None  # the index of the instructor's cell that it is, if it is one
    was_text: bool = False  # whether the student had turned this code into text
    was_in_question: bool = False  # whether this text was found in a question's cell
    undone: str = ""  # the student's edit to a question or to given code, which restoring undid

    @property
    def names(self) -> Names:
        """What the cell's code defines and uses."""
        code = notebook.without_secrets(self.cell["source"]) if is_code(self.cell) else ""
        return names_in(code)


class Draft:
    """A student's notebook, while the instructor's changed or lost cells are being put back.

    `pieces` are the student's cells, and `originals` the instructor's. A piece's *role* is the
    index of the original that it has been matched to. `notes` lists the repairs.

    >>> mine, given = notebook.new_cell("code", "x = 1"), notebook.new_cell("code", "import math")
    >>> draft = Draft([mine], [given], rearranges=False)
    >>> len(draft.with_role(None)), len(draft.with_role(0))
    (1, 0)

    `rearranges` is the assignment's `Handling.rearranges_cells`. `documents` names any files of
    the student's in which they may have written answers.
    """

    def __init__(
        self,
        cells: list[Cell],
        originals: list[Cell],
        *,
        rearranges: bool,
        documents: Sequence[str] = (),
    ) -> None:
        self.pieces = [Piece(cell) for cell in cells]
        self.originals, self.rearranges, self.documents = originals, rearranges, documents
        self.functions = notebook.to_write(originals)
        self.has_labels = any(map(grade_id, cells))
        self.lost: list[int] = []  # the roles whose labels no cell of the student's has
        self.notes = [] if self.has_labels else [NO_LABELS]

    @cached_property
    def given_lines(self) -> set[str]:
        """Every line in the instructor's cells."""
        return lines_in(self.originals)

    def note(self, role: int, what: str, *, always: bool = False) -> None:
        """Tell the student and staff of a repair to the instructor's cell at index `role`.

        If the notebook has lost all its nbgrader labels, one note already says so, and this one is
        added only with `always`.
        """
        if (self.has_labels or always) and (name := grade_id(self.originals[role])):
            self.notes.append(f"cell {name} {what}")

    def is_question(self, role: int) -> bool:
        """Tell whether the instructor's cell at index `role` is the text before a written answer.

        Given code may come between them.
        """
        later = (cell for cell in self.originals[role + 1 :] if not is_given_code(cell))
        following = next(later, None) if is_given_text(self.originals[role]) else None
        return bool(following and notebook.is_written(following))

    def with_role(self, role: int | None) -> list[Piece]:
        """Return the student's cells that are matched to the instructor's cell at index `role`.

        With None, return those that are matched to none, such as cells that the student added.
        """
        return [piece for piece in self.pieces if piece.role == role]

    def place_for(self, role: int) -> int:
        """Return where the instructor's cell number `role` belongs among the student's cells.

        That is just after their copy of the nearest earlier cell of the instructor's.
        """
        earlier = [(p.role, at) for at, p in enumerate(self.pieces) if p.role is not None]
        return max((pair for pair in earlier if pair[0] < role), default=(0, -1))[1] + 1

    def own_cells_at(self, role: int) -> list[Piece]:
        """Return the cells that a student added where the instructor's cell `role` belongs."""
        rest = self.pieces[self.place_for(role) :]
        return rest[: next((at for at, p in enumerate(rest) if p.role is not None), len(rest))]

    def cells(self) -> list[Cell]:
        """Return the cells with no output, and no metadata but the instructor's."""
        cells = []
        for piece in self.pieces:
            metadata = {} if piece.role is None else self.originals[piece.role]["metadata"]
            cells.append(notebook.new_cell(piece.cell["cell_type"], piece.cell["source"], metadata))
            if piece.cell.get("attachments") and not is_code(piece.cell):
                cells[-1]["attachments"] = piece.cell["attachments"]
        return cells
