"""Edits that take one piece of the model answer, and say it in the student's own variables."""

import ast
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product

from m269_coach.fixes.edits.definition import LIKELY, POSSIBLE, UNLIKELY, Definition, Edit, is_jump
from m269_coach.fixes.edits.translating import Translator
from m269_coach.fixes.size import MOST_NEW_LINES, tokens

ROLES = ("test", "iter", "value", "slice")  # the fields of a node whose expressions are borrowed


def edits(code: Definition, answer: Definition) -> Iterator[Edit]:
    """Yield possible fixes of the student's `code` that each take a piece of the model `answer`.

    Each expression or statement is tried in each place where it could stand.
    """
    borrower = Borrower(code, answer)
    for piece in answer.nodes[1:]:
        if isinstance(piece, ast.expr):
            yield from borrower.borrow_expression(piece)
        elif isinstance(piece, ast.stmt) and not isinstance(piece, ast.FunctionDef):
            yield from borrower.borrow_statement(piece)


def defaults(code: Definition, answer: Definition) -> Iterator[Edit]:
    """Yield the edits that give a parameter the default value that it has in the answer."""
    if isinstance(code.tree, ast.FunctionDef):
        for parameter, default in zip(reversed(code.tree.args.args), reversed(answer.defaults)):
            new = f"{code.text_of(parameter)}={answer.text_of(default)}"
            yield Edit(LIKELY, code.replace(parameter, new))


class Borrower:
    """Puts pieces of the model answer into the student's code, but never most of that answer."""

    def __init__(self, code: Definition, answer: Definition) -> None:
        """Prepare to edit the student's `code` with pieces of the model `answer`."""
        self.code, self.answer, self.translator = code, answer, Translator(code, answer)
        # Each parameter and its comma were given to the student.
        self.answer_length = len(tokens(answer.text)) - 2 * len(answer.parameters)
        self.by_role = defaultdict[str, list[ast.expr]](list)  # the expressions that have run
        for node in code.nodes:
            if isinstance(node, ast.expr) and code.has_run(node):
                self.by_role[_role_of(code, node)].append(node)

    def _is_small_part(self, new: str, *, old: str = "") -> bool:
        """Tell whether putting `new` in place of `old` brings in at most half of the answer.

        More than that would replace the student's work with the model answer, and not fix it.
        """
        if 2 * len(tokens(new)) <= self.answer_length:
            return True
        added = Counter(tokens(new)) - Counter(tokens(old))
        return 2 * added.total() <= self.answer_length

    def borrow_expression(self, piece: ast.expr) -> Iterator[Edit]:
        """Yield possible fixes that put an expression of the model answer into the student's code.

        It replaces one with the same role: a condition for a condition, an index for an index.
        """
        code, role = self.code, _role_of(self.answer, piece)
        if not role:
            return
        for new, node in product(self.translator.wordings(piece), self.by_role[role]):
            if not self._is_small_part(new, old=code.text_of(node)):
                continue
            is_unlike = role == "value" and self._have_different_types(node, piece)
            yield Edit(UNLIKELY if is_unlike else POSSIBLE, code.replace(node, new))
            if role == "test" and self._is_small_part(new):  # it may be only half of the condition
                yield Edit(
                    POSSIBLE, code.replace(node, f"not {new}")
                )  # or their branches are swapped
                for word in ("and", "or"):
                    both = f"{new} {word} {code.operand_text(node)}"
                    yield Edit(UNLIKELY, code.replace(node, both))

    def _have_different_types(self, node: ast.expr, piece: ast.expr) -> bool:
        """Tell whether the student's node and the answer's piece held only different types."""
        own = self.code.types.get(self.code.text_of(node))
        wanted = self.answer.types.get(self.answer.text_of(piece))
        return bool(own and wanted and own.isdisjoint(wanted))

    def borrow_statement(self, piece: ast.stmt) -> Iterator[Edit]:
        """Yield the edits that add one of the answer's statements, or put it in another's place."""
        for new in self.translator.statement_wordings(piece):
            if self._is_small_part(new):
                yield from _insert_everywhere(self.code, piece, new)
                yield from _replace_each_statement(self.code, piece, new)


def _insert_everywhere(code: Definition, piece: ast.stmt, wording: str) -> Iterator[Edit]:
    """Yield possible fixes that add a statement of the model answer wherever a failing case got to.

    `wording` is that statement, `piece`, as it reads with the student's own variable names.
    """
    for slot in filter(code.is_reached, code.slots):
        if slot.is_last or not is_jump(piece):
            yield Edit(UNLIKELY, code.insert(slot, wording))


def _replace_each_statement(code: Definition, piece: ast.stmt, wording: str) -> Iterator[Edit]:
    """Yield possible fixes that put a statement of the model answer in place of a short one.

    `wording` is that statement, `piece`, as it reads with the student's own variable names. If it
    is an `if`, the student's statement is also tried under its condition.
    """
    for node in filter(code.has_run, code.statements):
        if len(code.line_range(node)) > MOST_NEW_LINES or not code.has_own_lines(node):
            continue
        indent = code.indent(node)
        tier = POSSIBLE if type(node) is type(piece) else UNLIKELY
        yield Edit(tier, code.replace(node, wording.replace("\n", f"\n{indent}")))
        if isinstance(piece, ast.If) and not hasattr(node, "body"):
            guarded = f"{wording.splitlines()[0]}\n{indent}    {code.text_of(node)}"
            yield Edit(UNLIKELY, code.replace(node, guarded))


def _role_of(code: Definition, node: ast.expr) -> str:
    """Return an expression's role in its parent, such as "test" for a condition, or else ''.

    A piece of the model answer is tried only in place of a student's piece with the same role.
    """
    parent = code.parent[node]
    if isinstance(parent, ast.BoolOp) or node in getattr(parent, "ifs", ()):
        return "test"
    if isinstance(parent, ast.Expr | ast.Attribute | ast.keyword | ast.Starred):
        return ""
    if isinstance(parent, ast.Subscript) and parent.value is node:
        return ""
    return next((role for role in ROLES if getattr(parent, role, None) is node), "")
