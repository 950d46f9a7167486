"""Edits that drop a statement, move it, or repeat it elsewhere."""

import ast
import re
from collections.abc import Iterator

from m269_coach.fixes.edits.definition import (
    LIKELY,
    LOOPS,
    POSSIBLE,
    UNLIKELY,
    Definition,
    Edit,
    Slot,
    is_jump,
)

FAR = 7  # lines. A statement rarely belongs further away


def drop_or_move(code: Definition, node: ast.stmt) -> Iterator[Edit]:
    """Yield the edits that drop a statement, or put it or a copy of it in another place."""
    dropped, filler = _gap_left_by(code, node)
    if code.has_run(node):
        lines = code.lines.copy()
        lines[dropped.start : dropped.stop] = [filler] if filler else []
        yield Edit(LIKELY, "\n".join(lines))
    if isinstance(node, ast.Pass):
        return
    text = code.dedented(node)
    for slot in code.slots:
        if not _is_worth_moving(code, node, slot):
            continue
        between = code.lines[min(slot.line, dropped.stop) : max(slot.line, dropped.start)]
        distance = sum(1 for line in between if line.strip())
        tier = POSSIBLE if distance <= FAR else UNLIKELY
        if distance <= 1 or isinstance(node, ast.Return):
            tier = LIKELY
        yield Edit(tier, code.insert(slot, text, without=dropped, filler=filler))
        if "\n" not in text and _is_worth_repeating(node, slot):
            yield Edit(max(tier, POSSIBLE), code.insert(slot, text))


def _gap_left_by(code: Definition, node: ast.stmt) -> tuple[range, str]:
    """Return the lines to delete when a statement is moved or dropped, and any `pass` to leave.

    The `pass` keeps its block from being empty.

    An `else:` goes with its only statement.
    """
    lines, owner = code.line_range(node), code.parent[node]
    is_all_of_else = getattr(owner, "orelse", None) == [node]
    if is_all_of_else and "else" in code.lines[lines.start - 1]:
        return range(lines.start - 1, lines.stop), ""
    if is_all_of_else or getattr(owner, "body", None) == [node]:
        return lines, f"{code.indent(node)}pass"
    return lines, ""


def _is_worth_moving(code: Definition, node: ast.stmt, slot: Slot) -> bool:
    """Tell whether a statement can go to a slot, and a failing case would notice the move."""
    if node in code.enclosing(slot.owner):
        return False
    if is_jump(node) and slot.block[slot.index :] not in ([], [node]):  # the rest would never run
        return False
    return code.has_run(node) or code.is_reached(slot)


def _is_worth_repeating(node: ast.stmt, slot: Slot) -> bool:
    """Tell whether to try, as a fix, a second copy of a statement at this gap between lines.

    One is often missing at the edge of another block, after a loop, or at the start of a block that
    ends in a loop.
    """
    if slot.is_at_edge and node not in slot.block:
        return True
    return isinstance(slot.previous or slot.block[-1], LOOPS)


def move_into_else(code: Definition) -> Iterator[Edit]:
    """Yield the edits that put the statement after an `if` into a new `else`."""
    for node in code.statements:
        if not (isinstance(node, ast.If) and not node.orelse and code.has_run(node)):
            continue
        for slot in code.slots:
            if slot.previous is node and not slot.is_last:
                following, indent = slot.block[slot.index], code.indent(node)
                step = code.indent(node.body[0]).removeprefix(indent) or "    "
                body = re.sub("(?m)^", indent + step, code.dedented(following))
                yield Edit(POSSIBLE, code.replace(following, f"else:\n{body}"))
