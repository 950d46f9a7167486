"""The repair step: from whatever cells a student left, the notebook that is graded.

Four rules cover it:

1. A cell is recognised by its label, or else by what it holds.
2. The instructor's given and check cells are always used. What a student added to
   one is kept, in a cell of its own.
3. An answer is the last cell to define its function. A written answer is the
   student's text between its question and the instructor's next cell.
4. A check runs after the last definition of everything that it needs.
"""

import builtins
from dataclasses import dataclass
from functools import lru_cache

from nbformat import from_dict
from nbgrader.utils import compute_checksum

from m269_grader import notebook
from m269_grader.course import Assignment
from m269_grader.names import Names, names_in
from m269_grader.notebook import Cell, Notebook, grade_id, is_code

NOT_FOUND = "*No written answer was found here. Look for it in the student's other cells.*"


@dataclass(eq=False)
class Piece:
    """A cell on its way. `role` is the position of the instructor's cell that it is."""

    cell: Cell
    role: int | None = None

    @property
    def names(self) -> Names:
        """What its code defines and uses."""
        code = notebook.without_secrets(self.cell["source"]) if is_code(self.cell) else ""
        return names_in(code)


def repair(submitted: Notebook, assignment: Assignment) -> Notebook:
    """Return the notebook to grade, with the repairs listed in its metadata."""
    work = Repair(submitted["cells"], assignment)
    work.recognise()
    work.restore_fixed_cells()
    work.find_answers()
    work.add_missing_cells()
    work.find_written_answers()
    work.order_checks()
    ours = {"format": notebook.FORMAT, "repairs": list(dict.fromkeys(work.notes))}
    metadata = assignment.release["metadata"] | {notebook.KEY: ours}
    return notebook.new_notebook([work.finished(piece) for piece in work.pieces], metadata)


@lru_cache(maxsize=512)
def _lines(text: str) -> tuple[str, ...]:
    lines = notebook.without_secrets(text).splitlines()
    return tuple(line.strip() for line in lines if line.strip())


def _likeness(cell: Cell, original: Cell) -> float:
    """Return the share of the original's lines that the cell has."""
    ours, theirs = set(_lines(original["source"])), set(_lines(cell["source"]))
    share = len(ours & theirs) / max(len(ours), 1)
    if is_code(cell) and is_code(original) and not notebook.is_check(original):
        functions = names_in(original["source"]).functions
        if functions and functions == names_in(cell["source"]).functions:
            return 1 + share
    return share


class Repair:
    """The cells of one submission, while the rules are applied in turn."""

    def __init__(self, cells: list[Cell], assignment: Assignment) -> None:
        self.pieces = [Piece(cell) for cell in cells]
        self.originals = assignment.cells
        self.functions = assignment.functions
        self.labelled = any(map(grade_id, cells))
        self.notes = (
            []
            if self.labelled
            else ["nbgrader's labels were missing, so cells were recognised by what they hold"]
        )

    def note(self, role: int, what: str, *, anyway: bool = False) -> None:
        """Record a repair, unless losing all the labels explains it."""
        if self.labelled or anyway:
            self.notes.append(f"cell {grade_id(self.originals[role])} {what}")

    def playing(self, role: int) -> list[Piece]:
        """Return the pieces that are the instructor's cell at `role`."""
        return [piece for piece in self.pieces if piece.role == role]

    def recognise(self) -> None:
        """Match cells to the instructor's: by label, by equal text, then by likeness."""
        by_label = {grade_id(c): role for role, c in enumerate(self.originals) if grade_id(c)}
        for piece in self.pieces:
            piece.role = by_label.get(grade_id(piece.cell))
        taken = {piece.role for piece in self.pieces}
        free = [
            r for r, c in enumerate(self.originals) if r not in taken and not notebook.is_answer(c)
        ]
        for piece in self.pieces:
            same = [
                r
                for r in free
                if _lines(piece.cell["source"]) == _lines(self.originals[r]["source"])
            ]
            if piece.role is None and same:
                piece.role = same[0]
                free.remove(same[0])
        for piece in self.pieces:
            if piece.role is None and free and not piece.names.functions & self.functions:
                score, role = max((_likeness(piece.cell, self.originals[r]), r) for r in free)
                if score > 0.5:
                    piece.role = role
                    free.remove(role)

    def restore_fixed_cells(self) -> None:
        """Use the instructor's cells, each once, and keep what students added to them."""
        for role, original in enumerate(self.originals):
            copies = self.playing(role) if not notebook.labels(original).get("solution") else []
            for piece in copies:
                if self._was_edited(piece.cell, original):
                    self._keep_additions(piece, original)
                    if grade_id(original):
                        self.note(role, "was changed, so the original was used", anyway=True)
                piece.cell = original
            for piece in copies[:-1]:
                self.note(role, "was there more than once")
                piece.role = None
                if is_code(original) and not notebook.is_check(original):
                    piece.cell = notebook.new_cell("code", original["source"])
                else:
                    self.pieces.remove(piece)

    def _was_edited(self, cell: Cell, original: Cell) -> bool:
        if cell["cell_type"] == original["cell_type"] and _lines(cell["source"]) == _lines(
            original["source"]
        ):
            return False
        try:  # an earlier handout's cell still has its own checksum
            return bool(compute_checksum(from_dict(cell)) != notebook.labels(cell)["checksum"])
        except (AttributeError, KeyError, TypeError, ValueError):
            return True

    def _keep_additions(self, piece: Piece, original: Cell) -> None:
        text, at = piece.cell["source"], self.pieces.index(piece)
        known = set(_lines(original["source"])) | {""}
        added = "\n".join(line for line in text.splitlines() if line.strip() not in known)
        if added and is_code(original):
            self.pieces.insert(at, Piece(notebook.new_cell("code", notebook.without_secrets(text))))
        elif added:
            self.pieces.insert(at + 1, Piece(notebook.new_cell(piece.cell["cell_type"], added)))

    def find_answers(self) -> None:
        """Give each answer's label to the last cell that defines its function."""
        roles = [role for role, cell in enumerate(self.originals) if notebook.is_answer(cell)]
        labelled = {role: self.playing(role) for role in roles}
        for role, pieces in labelled.items():
            if len(pieces) > 1:
                self.note(role, "was there more than once, so the last definition was marked")
            for piece in pieces:
                if not is_code(piece.cell):
                    self.note(role, "had been turned into text, and was run as code")
                piece.cell, piece.role = notebook.new_cell("code", piece.cell["source"]), None
        for role in roles:
            wanted = names_in(self.originals[role]["source"]).functions
            own = [piece for piece in self.pieces if piece.role is None]
            found = [p for p in own if p.names.functions & wanted] or [
                p for p in labelled[role] if p in own
            ]
            if found:
                found[-1].role = role
            if not labelled[role]:
                self.note(role, "was missing, so its function was looked for in the other cells")
            if len(found) > 1 and _lines(found[-1].cell["source"]) == _lines(
                self.originals[role]["source"]
            ):
                self.note(
                    role, "is still the stub, which replaces the definition above it", anyway=True
                )

    def add_missing_cells(self) -> None:
        """Put each missing labelled cell after the cell that comes before it."""
        at = 0
        for role, original in enumerate(self.originals):
            if found := self.playing(role):
                at = self.pieces.index(found[-1]) + 1
            elif grade_id(original):
                cell = original
                if notebook.is_answer(original):  # a stub could replace the student's code
                    cell = notebook.new_cell("code", "# This answer has no cell of its own.")
                elif notebook.is_written(original):
                    cell = notebook.new_cell("markdown", NOT_FOUND)
                else:
                    self.note(role, "was missing, and was put back")
                self.pieces.insert(at, Piece(cell, role))
                at += 1

    def find_written_answers(self) -> None:
        """Gather the student's text around each written answer's cell into it."""
        for role, original in enumerate(self.originals):
            if not notebook.is_written(original):
                continue
            copies = self.playing(role)
            at = self.pieces.index(copies[-1])
            others = [n for n, piece in enumerate(self.pieces) if piece.role not in (None, role)]
            start = max((n for n in others if n < at), default=-1) + 1
            end = min((n for n in others if n > at), default=len(self.pieces))
            near = [
                p
                for p in self.pieces[start:end]
                if not is_code(p.cell) or not (p.names.parses or p.names.functions)
            ]
            parts = [piece for piece in self.pieces if piece in copies or piece in near]
            blank = ((), (NOT_FOUND,), _lines(original["source"]))
            texts = list(
                dict.fromkeys(
                    p.cell["source"] for p in parts if _lines(p.cell["source"]) not in blank
                )
            )
            lost = copies[-1].cell["source"] == NOT_FOUND
            if lost or len(copies) > 1 or texts not in ([], [copies[-1].cell["source"]]):
                self.note(
                    role,
                    "was gathered from the text below its question"
                    if texts
                    else "has no answer below its question",
                )
            text = "\n\n".join(texts) or (NOT_FOUND if lost else original["source"])
            pictures = {k: v for p in parts for k, v in p.cell.get("attachments", {}).items()}
            copies[-1].cell = notebook.new_cell("markdown", text) | {"attachments": pictures}
            self.pieces = [p for p in self.pieces if p is copies[-1] or p not in parts]

    def order_checks(self) -> None:
        """Move each check below the last cell that it needs."""
        checks = [p for p in self.pieces if p.role is not None and notebook.is_check(p.cell)]
        others = [(piece, piece.names) for piece in self.pieces if piece not in checks]
        for check in reversed(checks):
            needed = set(check.names.uses - check.names.needs.keys())
            while (
                more := {
                    n
                    for _, names in others
                    for name in needed & names.needs.keys()
                    for n in names.needs[name]
                }
                - needed
            ):
                needed |= more
            last, bound = None, set(vars(builtins))
            for piece, names in others:
                first_bound = names.needs.keys() - bound
                if needed & (first_bound | (names.functions - vars(builtins).keys())):
                    last = piece
                bound |= first_bound
            if (
                last
                and check.role is not None
                and self.pieces.index(last) > self.pieces.index(check)
            ):
                self.pieces.remove(check)
                self.pieces.insert(self.pieces.index(last) + 1, check)
                self.note(check.role, "was moved below the code that it tests")

    def finished(self, piece: Piece) -> Cell:
        """Return the cell with no output, and no metadata but the instructor's."""
        metadata = {} if piece.role is None else self.originals[piece.role]["metadata"]
        cell = notebook.new_cell(piece.cell["cell_type"], piece.cell["source"], metadata)
        pictures = piece.cell.get("attachments")
        return cell | {"attachments": pictures} if pictures and not is_code(cell) else cell
