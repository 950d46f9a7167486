"""A submission's cells, while they are being repaired."""

from dataclasses import dataclass

from m269_grader.analysis import notebook
from m269_grader.analysis.names import Names, names_in
from m269_grader.analysis.notebook import Cell, grade_id, is_code

NO_LABELS = "nbgrader's labels were missing, so cells were recognised by what they hold"


def lines(cell: Cell) -> tuple[str, ...]:
    """Return a cell's lines, without the spacing that editors change."""
    text = notebook.without_secrets(cell["source"])
    return tuple(filter(None, map(str.strip, text.splitlines())))


@dataclass(eq=False)
class Piece:
    """A cell on its way."""

    cell: Cell  # what it holds now
    role: int | None = None  # the position of the instructor's cell that it is, if it is one
    was_text: bool = False  # whether the student had turned this code into text

    @property
    def names(self) -> Names:
        """What its code defines and uses."""
        code = notebook.without_secrets(self.cell["source"]) if is_code(self.cell) else ""
        return names_in(code)


class Draft:
    """The student's pieces, the instructor's originals, and what has been done so far."""

    def __init__(self, cells: list[Cell], originals: list[Cell]) -> None:
        self.pieces = [Piece(cell) for cell in cells]
        self.originals = originals
        self.functions = notebook.to_write(originals)
        self.labelled = any(map(grade_id, cells))
        self.notes = [] if self.labelled else [NO_LABELS]

    def note(self, role: int, what: str, *, anyway: bool = False) -> None:
        """Record a repair, unless losing all the labels explains it."""
        if (self.labelled or anyway) and (name := grade_id(self.originals[role])):
            self.notes.append(f"cell {name} {what}")

    def playing(self, role: int | None) -> list[Piece]:
        """Return the pieces that are the instructor's cell at `role`, or the student's own."""
        return [piece for piece in self.pieces if piece.role == role]

    def cells(self) -> list[Cell]:
        """Return the cells with no output, and no metadata but the instructor's."""
        cells = []
        for piece in self.pieces:
            metadata = {} if piece.role is None else self.originals[piece.role]["metadata"]
            cells.append(notebook.new_cell(piece.cell["cell_type"], piece.cell["source"], metadata))
            if piece.cell.get("attachments") and not is_code(piece.cell):
                cells[-1]["attachments"] = piece.cell["attachments"]
        return cells
