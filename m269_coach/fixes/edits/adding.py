"""Statements that a student may have left out, by the place where they would go."""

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
    is_jump,
    unique,
)
from m269_coach.fixes.edits.variants import EMPTY_VALUES, SEQUENCES, Variants

# The modules that students forget to import, each with the names that they use from it.
IMPORTS = {
    "math": "sqrt log log2 floor ceil inf pi gcd",
    "collections": "Counter defaultdict deque",
    "itertools": "permutations combinations product groupby",
    "random": "Random",
    "copy": "deepcopy",
    **dict.fromkeys(["re", "string", "heapq", "bisect", "operator", "functools", "statistics"], ""),
}
CONVERSIONS = ("sorted({})", "''.join({})", "str({})", "int({})", "{}.lower()")
ADDERS = {"[]": "append", "list()": "append", "set()": "add"}
FIRST_VALUES = (*EMPTY_VALUES, "False", "None", "1")


def new_statements(code: Definition, slot: Slot, results: Sequence[str]) -> Variants:
    """Yield each statement that a student may have left out at a slot, a gap between lines.

    The `results` are the texts of short values that the function should have returned.
    """
    is_top_level = slot.owner is code.tree
    loop = next((node for node in code.enclosing(slot.owner) if isinstance(node, LOOPS)), None)
    if slot.is_last:
        for value in values_to_return(code, results):
            yield (LIKELY if is_top_level else UNLIKELY), f"return {value}"
    if loop:
        yield from _steps_of_loop(code, slot, loop)
    yield from _else_branches(code, slot, results, is_in_loop=loop is not None)
    if is_top_level:
        yield from _returns_for_empty_input(code, slot, results)
        if _is_first(code, slot):
            yield from _opening_lines(code)
    elif isinstance(slot.owner, ast.FunctionDef) and slot.index == 0:
        for variable in code.variables:
            yield POSSIBLE, f"nonlocal {variable}"


def values_to_return(code: Definition, results: Sequence[str]) -> list[str]:
    """Return what a new `return` might give: a variable, a right result, or an input's length."""
    sequences = [name for name in code.variables_of_type(*SEQUENCES) if name in code.parameters]
    return [*code.variables, *results, *(f"len({name})" for name in sequences)]


def _is_first(code: Definition, slot: Slot) -> bool:
    """Tell whether a slot is the first one in the function's body."""
    return slot is next(other for other in code.slots if other.owner is code.tree)


def _top_level_assignments(code: Definition) -> list[ast.Assign]:
    """Return the function's assignments that are in no inner block, such as `total = 0`."""
    return [node for node in code.tree.body if isinstance(node, ast.Assign)]


def _steps_of_loop(code: Definition, slot: Slot, loop: ast.For | ast.While) -> Variants:
    """Yield statements that a student's loop may lack: a jump, a count, a flag or an update.

    Each comes after how likely it is, and is tried as a fix at `slot`, a gap inside the loop.
    """
    if slot.is_last:
        yield LIKELY, "break"
        yield LIKELY, "continue"
    if slot.is_last or is_jump(slot.block[slot.index]):
        tier = POSSIBLE if isinstance(loop, ast.While) else UNLIKELY
        for counter, sign in product(code.variables_of_type(int), ("+=", "-=")):
            yield tier, f"{counter} {sign} 1"
    if slot.is_at_edge:
        flags = [name for name in code.variables if bool in code.types.get(name, ())]
        for flag, value in product(flags, (True, False)):
            yield POSSIBLE, f"{flag} = {value}"
    if slot.is_last:
        yield from _additions_to_unfilled(code, loop)
    if slot.owner is loop and slot.is_last:
        yield from _updates_of_stale_variables(code, loop)
    elif slot.owner is loop and slot.index <= 1:  # before or after the line that gets the item
        sequences = code.variables_of_type(*SEQUENCES)
        for name in _names_assigned_in(loop):
            if name in sequences:
                yield UNLIKELY, f"if not {name}: continue"


def _names_assigned_in(loop: ast.stmt) -> list[str]:
    """Return the variables that a loop assigns, which include its own."""
    names = [node for node in ast.walk(loop) if isinstance(node, ast.Name)]
    return unique(name.id for name in names if isinstance(name.ctx, ast.Store))


def _additions_to_unfilled(code: Definition, loop: ast.stmt) -> Variants:
    """Yield statements that add a loop's item to a collection which is empty, and stays so."""
    for node in _top_level_assignments(code):
        name, method = code.text_of(node.targets[0]), ADDERS.get(code.text_of(node.value))
        if method and len(re.findall(rf"\b{re.escape(name)}(\.| *\+?=(?!=))", code.text)) == 1:
            yield from ((LIKELY, f"{name}.{method}({x})") for x in _names_assigned_in(loop))


def _updates_of_stale_variables(code: Definition, loop: ast.stmt) -> Variants:
    """Yield updates, such as `previous = item`, of the variables that a loop never changes."""
    assigned = _names_assigned_in(loop)
    targets = [code.text_of(node.targets[0]) for node in _top_level_assignments(code)]
    stale = [target for target in targets if target not in assigned]
    for target, value, sign in product(stale, assigned, ("=", "+=")):
        yield POSSIBLE, f"{target} {sign} {value}"


def _else_branches(
    code: Definition, slot: Slot, results: Sequence[str], *, is_in_loop: bool
) -> Variants:
    """Yield an `else` that resets, breaks or returns, if the slot follows an `if` with none.

    Each is a guess at a branch that the student forgot, and comes after how likely it is.
    """
    previous = slot.previous
    if not isinstance(previous, ast.If) or previous.orelse:
        return
    bodies = [f"return {result}" for result in results]
    if is_in_loop:
        resets = [code.text_of(node) for node in _top_level_assignments(code)]
        bodies = [*resets, "break", *bodies]
    step = code.indent(previous.body[0]).removeprefix(slot.indent)
    for body in bodies:
        yield POSSIBLE, f"else:\n{step}{body}"


def _returns_for_empty_input(code: Definition, slot: Slot, results: Sequence[str]) -> Variants:
    """Yield `if not items: return ...`, at the start or just after a parameter is assigned.

    Each is a guess at a fix, for a student who forgot that there may be no items, or only one.
    """
    parameters = code.parameters
    if not _is_first(code, slot):
        previous = code.text_of(slot.previous) if slot.previous else ""
        parameters = [name for name in parameters if previous.startswith(f"{name} = ")]
    for name, result in product(parameters, results):
        yield LIKELY, f"if not {name}:\n{slot.indent}return {result}"
        is_general = "'" not in result  # or it would be the answer to just one case
        if code.crashes and is_general and name in code.variables_of_type(*SEQUENCES):
            for test in ("== 1", "< 2"):
                yield POSSIBLE, f"if len({name}) {test}:\n{slot.indent}return {result}"


def _opening_lines(code: Definition) -> Variants:
    """Yield first lines that a student's function may lack, each to be tried as a fix.

    They convert an argument, import a module, or give a variable its first value.
    """
    for name in code.parameters:
        if any(hasattr(kind, "__array__") for kind in code.types.get(name, ())):
            yield POSSIBLE, f"{name} = {name}.copy()"
            yield POSSIBLE, f"{name} = {name}.astype(float)"
        else:
            yield LIKELY, f"{name} = list({name})"
        for conversion in CONVERSIONS:
            yield POSSIBLE, f"{name} = {conversion.format(name)}"
    for name, default in zip(reversed(code.parameters), reversed(code.defaults)):
        yield LIKELY, f"{name} = {code.text_of(default)}"  # or all calls would share one list
    for name in code.uses:
        if not code.is_defined(name):
            yield from _imports_of(name)
        if _may_lack_first_value(code, name):
            for value in FIRST_VALUES:
                yield LIKELY, f"{name} = {value}"


def _imports_of(name: str) -> Variants:
    """Yield the import that would define a name, if it is a well-known module or is in one."""
    for module, members in IMPORTS.items():
        if name == module:
            yield LIKELY, f"import {name}"
        elif name in members.split():
            yield LIKELY, f"from {module} import {name}"


def _may_lack_first_value(code: Definition, name: str) -> bool:
    """Tell whether a line such as `name = 0`, at the top of the function, is worth trying as a fix.

    It is if the variable is on a line that crashed, or is a global that all calls share.
    """
    uses = code.uses[name]
    if name in code.parameters or any(map(code.is_called, uses)):
        return False
    is_global = name in code.outside and name not in code.variables
    return is_global or any(use.lineno in code.crashes for use in uses)


def uncomment_lines(code: Definition) -> Iterator[Edit]:
    """Yield the edits that make a comment code, by itself or in place of a line next to it."""
    for index, line in enumerate(code.lines):
        if comment := re.fullmatch(r"(\s*)# ?(\s*\S.*)", line):
            restored = comment[1] + comment[2]
            for start, end in [(index, index + 1), (index - 1, index + 1), (index, index + 2)]:
                yield Edit(LIKELY, "\n".join([*code.lines[:start], restored, *code.lines[end:]]))
