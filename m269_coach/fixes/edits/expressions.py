"""Edits of expressions: of one at a time, or of all that share a slip."""

import ast
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from m269_coach.fixes.edits import calls, constants, names, operators, wrapping
from m269_coach.fixes.edits.definition import LIKELY, POSSIBLE, UNLIKELY, Definition, Edit
from m269_coach.fixes.edits.variants import EMPTY_VALUES, Variants, with_parts_swapped
from m269_coach.fixes.size import tokens

Editable = ast.expr | ast.AugAssign  # `x += 1` is a statement, but has an operator to edit
Slip = tuple[str, ...]  # a kind of slip, and then what tells it from others of that kind
Replacements = list[tuple[Editable, str]]


def edits(code: Definition, literals: Sequence[str]) -> Iterator[Edit]:
    """Yield the edits of each expression that ran, then those that change several at once.

    The `literals` are the texts of constants that are worth trying in place of others.
    """
    by_slip: dict[Slip, Replacements] = defaultdict(list)
    for node in code.nodes:
        if not isinstance(node, ast.expr | ast.AugAssign):
            continue
        has_run, has_crashed = code.has_run(node), node.lineno in code.crashes
        for tier, new in _expression_variants(code, node, literals):
            for slip in _slips_undone(code, node, new):
                by_slip[slip].append((node, new))
            if has_crashed:  # the fault is likelier to be on this line
                tier = max(tier - 1, LIKELY)
            if has_run:
                yield Edit(tier, code.replace(node, new))
    yield from _fix_repeated_slips(code, by_slip)
    yield from names.rename_everywhere(code)
    yield from constants.retype_everywhere(code)


def _slips_undone(code: Definition, node: Editable, new: str) -> list[Slip]:
    """Return labels for the kind of slip that replacing `node` with `new` would put right.

    Replacements with the same label are also tried all together, since a student may have made one
    slip, such as `<` for `<=`, in several places.
    """
    old, parent = code.text_of(node), code.parent[node]
    slips: list[Slip] = [("expression", old, new)]
    if isinstance(parent, ast.Call) and node in parent.args:
        slips.append(("argument", old, new))
    if isinstance(node, ast.Call) and new.startswith(f"{code.text_of(node.func)}["):
        slips.append(("brackets", code.text_of(node.func)))
    if isinstance(node, ast.Attribute) and new == f"{old}()":
        slips.append(("uncalled", node.attr))
    if new == f"{old} is not None":
        slips.append(("comparison", "None"))
    if isinstance(node, ast.Compare) and new.startswith(code.text_of(node.left)):
        new_signs = Counter(tokens(new)) - Counter(tokens(old))
        slips.append(("comparison", " ".join(new_signs)))
    return slips


def _fix_repeated_slips(code: Definition, by_slip: dict[Slip, Replacements]) -> Iterator[Edit]:
    """Yield an edit for each slip that could have been made in several places, which fixes all."""
    for slip, replacements in by_slip.items():
        nodes = [node for node, _ in replacements]
        is_repeated = len(nodes) > 1 and len(set(nodes)) == len(nodes)
        if is_repeated and any(map(code.has_run, nodes)):
            has_crashed = any(node.lineno in code.crashes for node in nodes)
            tier = POSSIBLE if has_crashed or slip[0] in ("comparison", "uncalled") else UNLIKELY
            yield Edit(tier, code.replace_all(replacements))


def _expression_variants(code: Definition, node: Editable, literals: Sequence[str]) -> Variants:
    """Yield all that an expression may have been meant to be."""
    yield from _variants_by_kind(code, node, literals)
    if isinstance(node, ast.AugAssign):
        return
    is_stored_or_returned = isinstance(code.parent[node], ast.Assign | ast.Return)
    if is_stored_or_returned and code.text_of(node) in EMPTY_VALUES:
        for empty in EMPTY_VALUES:
            yield POSSIBLE, empty
    is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
    if is_read and not isinstance(node, ast.Constant | ast.Slice | ast.Starred):
        yield from wrapping.wrapped_variants(code, node)
        yield from wrapping.kept_in_range(code, node, literals)


def _variants_by_kind(code: Definition, node: Editable, literals: Sequence[str]) -> Variants:
    """Yield the variants that are particular to a node's kind, such as a call or a constant."""
    match node:
        case ast.Name():
            yield from names.name_variants(code, node)
            is_tested = isinstance(code.parent[node], ast.BoolOp | ast.If)
            if is_tested and {type(None), int} <= code.types.get(node.id, set()):  # 0 is false too
                yield LIKELY, f"{node.id} is not None"
        case ast.Constant():
            yield from constants.constant_variants(code, node, literals)
        case ast.Compare() | ast.BinOp() | ast.BoolOp() | ast.AugAssign():
            yield from operators.operation_variants(code, node)
        case ast.Call():
            yield from calls.call_variants(code, node)
        case ast.Attribute():
            yield from names.attribute_variants(code, node)
        case ast.Subscript(slice=ast.Slice() as bounds):
            yield from _slice_variants(code, node, bounds)
        case ast.Subscript():
            yield from _index_variants(code, node)
        case ast.UnaryOp():
            yield LIKELY, code.text_of(node.operand)
            if isinstance(node.op, ast.Not) and "None" in code.text:  # 0 is false too
                yield LIKELY, f"{code.operand_text(node.operand)} is None"
        case ast.List() | ast.Tuple() | ast.Set() if node.elts:
            yield from _collection_variants(code, node)
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            yield from _comprehension_variants(code, node)


def _collection_variants(code: Definition, node: ast.List | ast.Tuple | ast.Set) -> Variants:
    """Yield a written-out collection in other brackets, or with two of its items exchanged.

    Each is a guess at what the student meant, to be tried as a fix.
    """
    items = ", ".join(map(code.text_of, node.elts))
    yield LIKELY, f"[{items}]"
    yield LIKELY, f"({items})" if len(node.elts) > 1 else items
    for swapped in with_parts_swapped(code, node, node.elts):
        yield LIKELY, swapped


def _comprehension_variants(code: Definition, node: ast.expr) -> Variants:
    """Yield a comprehension as a list, or with an `if` that leaves out its empty items.

    Each is a guess at what the student meant, to be tried as a fix.
    """
    text = code.text_of(node)
    if not isinstance(node, ast.DictComp):
        yield POSSIBLE, f"[{text[1:-1]}]"
    if not isinstance(node, ast.SetComp):
        for part in ast.walk(node):
            if isinstance(part, ast.Name | ast.Subscript):
                yield UNLIKELY, f"{text[:-1]} if {code.text_of(part)}{text[-1]}"


def _slice_variants(code: Definition, node: ast.Subscript, bounds: ast.Slice) -> Variants:
    """Yield `items[low:high]` with its bounds exchanged, negated or dropped.

    Each is a guess at what the student meant, to be tried as a fix.
    """
    owner = code.operand_text(node.value)
    low = code.text_of(bounds.lower) if bounds.lower else ""
    high = code.text_of(bounds.upper) if bounds.upper else ""
    first_bound = bounds.lower or bounds.upper
    match first_bound:
        case ast.UnaryOp(ast.USub(), positive):
            negated = code.text_of(positive)
            if isinstance(positive, ast.Name):  # -0 is the start, and not the end
                rest = f"{owner}[:0]" if low else owner
                yield LIKELY, f"{code.text_of(node)} if {negated} else {rest}"
        case _:
            negated = f"-{code.operand_text(first_bound)}" if first_bound else ""
    yield LIKELY, f"{owner}[{high}:{low}]"
    yield LIKELY, f"{owner}[{negated}:]"
    yield POSSIBLE, f"{owner}[:{high}]"
    yield POSSIBLE, f"{owner}[{low}:]"
    yield POSSIBLE, f"{owner}[{low or high}]"
    yield POSSIBLE, owner


def _index_variants(code: Definition, node: ast.Subscript) -> Variants:
    """Yield `items[index]` as a slice, a call, a look-up with a default, or one of its parts.

    Each is a guess at what the student meant, to be tried as a fix.
    """
    owner, index = code.operand_text(node.value), code.text_of(node.slice)
    if isinstance(row := node.value, ast.Subscript):  # a grid's row and column, mixed up
        yield LIKELY, f"{code.operand_text(row.value)}[{index}][{code.text_of(row.slice)}]"
    yield POSSIBLE, f"{owner}[{index}:]"
    yield POSSIBLE, f"{owner}[:{index}]"
    yield POSSIBLE, index
    yield POSSIBLE, f"{owner}({index})"
    if dict in code.types.get(code.text_of(node.value), ()) and node.lineno in code.crashes:
        for method in ("get", "setdefault"):
            for default in ("0", "[]"):
                yield POSSIBLE, f"{owner}.{method}({index}, {default})"
    yield POSSIBLE, owner
