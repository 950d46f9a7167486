"""Edits of whole statements: one is changed, dropped, moved or added."""

import ast
import re
from collections.abc import Iterator, Sequence
from itertools import product

from m269_coach.fixes.edits.definition import (
    LIKELY,
    LOOPS,
    POSSIBLE,
    UNLIKELY,
    Definition,
    Edit,
    Slot,
    leaves,
)
from m269_coach.fixes.edits.expressions import EMPTY, SEQUENCES, Variants
from m269_coach.fixes.size import MOST_NEW_LINES

IMPORTS = {
    "math": "sqrt log log2 floor ceil inf pi gcd",
    "collections": "Counter defaultdict deque",
    "itertools": "permutations combinations product groupby",
    "random": "Random",
    "copy": "deepcopy",
    **dict.fromkeys(["re", "string", "heapq", "bisect", "operator", "functools", "statistics"], ""),
}


def edits(code: Definition, results: Sequence[str]) -> Iterator[Edit]:
    """Yield the edits of each statement. `results` are short values that it should return."""
    for node in code.statements:
        if code.has_run(node):
            yield from (Edit(t, code.put(node, new)) for t, new in _changed(code, node, results))
        if code.has_own_lines(node) and len(code.rows(node)) <= MOST_NEW_LINES + 1:
            yield from _moved(code, node)
    for slot in filter(code.is_reached, code.slots):
        yield from (Edit(t, code.insert(slot, new)) for t, new in _added(code, slot, results))
    yield from _by_line(code)


def _results(code: Definition, results: Sequence[str]) -> list[str]:
    lengths = [f"len({each})" for each in code.of_type(*SEQUENCES) if each in code.parameters]
    return [*code.variables, *results, *lengths]


def _changed(code: Definition, node: ast.stmt, results: Sequence[str]) -> Variants:
    text, value = code.of(node), getattr(node, "value", None)
    is_in_loop = any(isinstance(each, LOOPS) for each in code.around(code.parent[node]))
    if leaves(node) or isinstance(node, ast.Pass):
        yield from ((LIKELY, each) for each in ("break", "continue") if is_in_loop)
        yield from ((POSSIBLE, f"return {each}") for each in _results(code, results))
    if isinstance(node, ast.If | ast.While):
        word, rest = re.split(r"\b", text, maxsplit=2)[1:]
        yield from ((LIKELY, w + rest) for w in ("if", "elif", "while") if w != word)
        if word == "elif" and not node.orelse:
            yield LIKELY, "else" + code.text[code.span(node.test)[1] : code.span(node)[1]]
    if not value:
        return
    said, method = code.of(value), getattr(value, "func", None)
    owner = code.of(method.value) if isinstance(method, ast.Attribute) else ""
    if isinstance(node, ast.Expr):
        is_call = isinstance(value, ast.Call)
        args = [*map(code.of, value.args)] if isinstance(value, ast.Call) else []
        if said.startswith("print"):
            yield from ((LIKELY, f"return {each}") for each in [", ".join(args), *args])
            return
        yield LIKELY, f"return {said}"
        if isinstance(value, ast.Compare):
            yield LIKELY, text.replace("==", "=", 1)
        if isinstance(value, ast.BinOp):
            yield LIKELY, f"{code.of(value.left)} = {said}"
        if is_call:
            yield from ((LIKELY, f"{each} = {said}") for each in [owner, *args[:1]] if each)
            yield from ((POSSIBLE, f"{each} = {said}") for each in code.variables)
        if said.startswith(f"{owner}.append(") and args:
            yield from (
                (POSSIBLE, f"{owner} += {shape.format(*args)}") for shape in ("{}", "({},)")
            )
            yield POSSIBLE, f"{owner}.insert(0, {args[0]})"
    elif isinstance(node, ast.Return):
        if owner:  # the method returns nothing
            yield LIKELY, f"{said}\n{code.indent(node)}return {owner}"
        yield POSSIBLE, said
        if is_in_loop:
            yield from ((POSSIBLE, f"{each} = {said}") for each in code.variables)
            yield from ((POSSIBLE, f"{each}.append({said})") for each in code.of_type(list))
    elif isinstance(node, ast.Assign | ast.AugAssign):
        target = code.of(node.target if isinstance(node, ast.AugAssign) else node.targets[0])
        yield from ((LIKELY, f"{target} {s} {said.removeprefix('+')}") for s in ("+=", "-="))
        yield from ((POSSIBLE, each) for each in (f"{said} = {target}", f"return {said}"))
        yield POSSIBLE, f"{target}.append({said})"
        if isinstance(value, ast.Call):
            yield LIKELY, said
        if isinstance(node, ast.Assign):
            yield POSSIBLE, f"{target}[:] = {said}"
        if isinstance(node, ast.Assign) and isinstance(value, ast.Subscript):
            yield POSSIBLE, f"{target}, {said} = {said}, {target}"
    if isinstance(node, ast.Assign | ast.Expr) and code.has_own_lines(node):
        yield from ((UNLIKELY, f"if {test}: {text}") for test in _membership(code, node))


def _membership(code: Definition, node: ast.stmt) -> Iterator[str]:
    """Yield tests of whether the statement's key or item is there already."""
    for each in ast.walk(node):
        if isinstance(each, ast.Subscript) and dict in code.types.get(code.of(each.value), ()):
            yield f"{code.of(each.slice)} not in {code.of(each.value)}"
        if isinstance(each, ast.Call) and isinstance(each.func, ast.Attribute) and each.args:
            item, owner = code.of(each.args[0]), code.of(each.func.value)
            yield from (f"{item} {sign} {owner}" for sign in ("in", "not in"))


def _moved(code: Definition, node: ast.stmt) -> Iterator[Edit]:
    """Drop the statement, and put it or a copy of it in every other place."""
    rows, text, owner = code.rows(node), code.dedented(node), code.parent[node]
    filler = ""
    if getattr(owner, "orelse", None) == [node] and "else" in code.lines[rows.start - 1]:
        rows = range(rows.start - 1, rows.stop)
    elif [node] in (getattr(owner, "body", None), getattr(owner, "orelse", None)):
        filler = f"{code.indent(node)}pass"
    if code.has_run(node):
        kept = [*code.lines[: rows.start], *filter(None, [filler]), *code.lines[rows.stop :]]
        yield Edit(LIKELY, "\n".join(kept))
    if isinstance(node, ast.Pass):
        return
    for slot in code.slots:
        is_inside = node in code.around(slot.owner)
        is_dead = leaves(node) and slot.block[slot.index :] not in ([], [node])
        if is_inside or is_dead or not (code.has_run(node) or code.is_reached(slot)):
            continue
        between = code.lines[min(slot.line, rows.stop) : max(slot.line, rows.start)]
        distance = sum(bool(line.strip()) for line in between)
        is_near = distance <= 1 or isinstance(node, ast.Return)
        yield Edit(LIKELY if is_near else POSSIBLE, code.insert(slot, text, rows, filler))
        is_edge = node not in slot.block and slot.index in (0, len(slot.block))
        if "\n" not in text and (is_edge or isinstance(slot.block[slot.index - 1], LOOPS)):
            yield Edit(POSSIBLE, code.insert(slot, text))


def _added(code: Definition, slot: Slot, results: Sequence[str]) -> Variants:
    is_top, loops = (
        slot.owner is code.tree,
        [n for n in code.around(slot.owner) if type(n) in LOOPS],
    )
    if slot.is_last:
        tier = LIKELY if is_top else UNLIKELY
        yield from ((tier, f"return {each}") for each in _results(code, results))
        yield from ((LIKELY, each) for each in ("break", "continue") if loops)
    if loops and (slot.is_last or leaves(slot.block[slot.index])):
        tier = POSSIBLE if isinstance(loops[0], ast.While) else UNLIKELY
        yield from ((tier, f"{name} {s}= 1") for name in code.of_type(int) for s in "+-")
    if loops and slot.index in (0, len(slot.block)):
        flags = [name for name in code.variables if bool in code.types.get(name, ())]
        yield from ((POSSIBLE, f"{name} = {value}") for name in flags for value in (True, False))
    if loops and slot.owner is loops[0]:
        yield from _kept_up(code, slot, loops[0])
    before = slot.block[slot.index - 1] if slot.index else None
    if isinstance(before, ast.If) and not before.orelse:  # its other branch
        resets = [code.of(each) for each in _first_values(code)] if loops else []
        for each in [*resets, *["break"] * bool(loops), *(f"return {x}" for x in results)]:
            yield POSSIBLE, f"else:\n{code.indent(before.body[0]).removeprefix(slot.indent)}{each}"
    if isinstance(slot.owner, ast.FunctionDef) and not is_top and not slot.index:
        yield from ((POSSIBLE, f"nonlocal {name}") for name in code.variables)
    if not is_top:
        return
    is_first = slot is next(each for each in code.slots if each.owner is code.tree)
    changed = [each for each in code.parameters if re.match(rf"{each} = ", _before(code, slot))]
    for name, result in product(code.parameters if is_first else changed, results):
        yield LIKELY, f"if not {name}:\n{slot.indent}return {result}"
    if is_first:
        yield from _openings(code)


def _first_values(code: Definition) -> list[ast.Assign]:
    return [each for each in ast.iter_child_nodes(code.tree) if isinstance(each, ast.Assign)]


def _kept_up(code: Definition, slot: Slot, loop: ast.AST) -> Variants:
    """Yield updates of a variable that the loop never changes, and skips of an empty item."""
    names = [each for each in ast.walk(loop) if isinstance(each, ast.Name)]
    stored = [*dict.fromkeys(each.id for each in names if isinstance(each.ctx, ast.Store))]
    if slot.is_last:
        stale = [code.of(each.targets[0]) for each in _first_values(code)]
        for name, new in product((each for each in stale if each not in stored), stored):
            yield from ((POSSIBLE, f"{name} {sign} {new}") for sign in ("=", "+="))
    elif slot.index < 2:
        sized = [each for each in stored if each in code.of_type(*SEQUENCES)]
        yield from ((UNLIKELY, f"if not {each}: continue") for each in sized)


def _before(code: Definition, slot: Slot) -> str:
    return code.of(slot.block[slot.index - 1]) if slot.index else ""


def _openings(code: Definition) -> Variants:
    """Yield first lines: an import, a first value, or a copy of an argument."""
    for name in code.parameters:
        yield LIKELY, f"{name} = list({name})"
        shapes = ("sorted({})", "''.join({})", "str({})", "int({})", "{}.lower()")
        yield from ((POSSIBLE, f"{name} = {shape.format(name)}") for shape in shapes)
    if isinstance(code.tree, ast.FunctionDef):  # a default that is shared between calls
        pairs = zip(code.parameters[::-1], code.tree.args.defaults[::-1])
        yield from ((LIKELY, f"{name} = {code.of(default)}") for name, default in pairs)
    names = [each for each in code.nodes if isinstance(each, ast.Name)]
    called = {each.id for each in names if getattr(code.parent[each], "func", None) is each}
    for name in dict.fromkeys(each.id for each in names):
        for module, members in IMPORTS.items():
            if not code.is_defined(name) and name in (module, *members.split()):
                yield LIKELY, f"import {name}" if name == module else f"from {module} import {name}"
        is_unset = any(each.id == name and each.lineno in code.crashes for each in names)
        is_shared = name in code.outside and name not in code.variables
        if (is_unset or is_shared) and name not in {*called, *code.parameters}:
            yield from ((LIKELY, f"{name} = {each}") for each in (*EMPTY, "False", "None", "1"))


def _by_line(code: Definition) -> Iterator[Edit]:
    """Bring back a line that is commented out, or put the statement after an `if` in an `else`."""
    for at, line in enumerate(code.lines):
        if found := re.fullmatch(r"(\s*)# ?(\s*\S.*)", line):
            for start, end in [(at, at + 1), (at - 1, at + 1), (at, at + 2)]:
                lines = [*code.lines[:start], found[1] + found[2], *code.lines[end:]]
                yield Edit(LIKELY, "\n".join(lines))
    for node in code.statements:
        if isinstance(node, ast.If) and not node.orelse and code.has_run(node):
            rest = [
                s.block[s.index :] for s in code.slots if s.block[s.index - 1 : s.index] == [node]
            ]
            for after in [block[0] for block in rest if block]:
                step = code.indent(node.body[0]).removeprefix(code.indent(node)) or "    "
                new = "else:\n" + re.sub("(?m)^", code.indent(node) + step, code.dedented(after))
                yield Edit(POSSIBLE, code.put(after, new))
