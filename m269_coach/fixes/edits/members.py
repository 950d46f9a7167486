"""Edits that only a class needs: its methods' names, `self`, and its attributes."""

import ast
import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches

from m269_coach.fixes.edits.definition import LIKELY, POSSIBLE, UNLIKELY, Definition, Edit, unique
from m269_coach.fixes.edits.variants import Variants

_SPECIAL = "init len contains iter str repr eq getitem setitem"
SPECIAL_METHODS = [f"__{name}__" for name in _SPECIAL.split()]
NAME_LIKENESS = 0.5  # on difflib's scale. It is low, so that `length` is like `len`


def edits(code: Definition, called: Collection[str]) -> Iterator[Edit]:
    """Yield possible fixes for slips that only a class can have, such as a forgotten `self`.

    `called` has the names of the methods that the test cases call.
    """
    methods = code.parts()
    defined = [method.name for method in methods]
    expected = [*SPECIAL_METHODS, *sorted(called)]
    missing = [name for name in expected if name not in defined]
    uses = [node for node in code.nodes if isinstance(node, ast.Attribute)]
    members = {*defined, *(use.attr for use in uses)}
    assigned = unique(use.attr for use in uses if isinstance(use.ctx, ast.Store))
    for method in methods:
        if method.name not in expected:
            yield from _rename_method(method, missing)
        yield from _add_self_parameter(method)
        yield from _add_self_prefix(method, members)
        if method.has_run_a_line_of(method.tree):
            yield from _change_member_uses(method, assigned)
            yield from _add_attribute_updates(method)
    yield from _move_class_data_into_init(code)


def _with_header(method: Definition, new: str) -> str:
    """Return the class's text with `new` in place of a method's `def name(`."""
    start = method.span(method.tree)[0]
    return method.text[:start] + re.sub(r"def +\w+ *\(", new, method.text[start:], count=1)


def _rename_method(method: Definition, missing: list[str]) -> Iterator[Edit]:
    """Yield the edits that give a method a similar name that is missing, such as `__init__`."""
    by_bare_name = {name.strip("_"): name for name in missing}
    own = method.name.strip("_").lower()
    for similar in get_close_matches(own, by_bare_name, n=2, cutoff=NAME_LIKENESS):
        yield Edit(LIKELY, _with_header(method, f"def {by_bare_name[similar]}("))


def _add_self_parameter(method: Definition) -> Iterator[Edit]:
    """Yield the edit that makes `self` a method's first parameter, unless it is already."""
    if not method.parameters:
        yield Edit(LIKELY, _with_header(method, f"def {method.name}(self"))
    elif method.parameters[0] != "self":
        yield Edit(LIKELY, _with_header(method, f"def {method.name}(self, "))


def _add_self_prefix(method: Definition, members: set[str]) -> Iterator[Edit]:
    """Yield the edits that put `self.` before all the bare uses of a member's name, or one."""
    for name, uses in method.uses.items():
        if name in members:
            yield Edit(LIKELY, method.replace_all((use, f"self.{name}") for use in uses))
            for use in uses:
                yield Edit(LIKELY, method.replace(use, f"self.{name}"))


def _change_member_uses(method: Definition, attributes: list[str]) -> Iterator[Edit]:
    """Yield possible fixes for a method that uses the wrong attribute, or takes an item wrongly.

    For example, `return self.items[-1]` becomes `return self.items.pop(-1)`.
    """
    for node in method.nodes:
        if isinstance(node, ast.Return) and isinstance(node.value, ast.Subscript):
            owner, index = method.operand_text(node.value.value), method.text_of(node.value.slice)
            yield Edit(LIKELY, method.replace(node.value, f"{owner}.pop({index})"))
        elif isinstance(node, ast.Call):
            for tier, new in _method_call_variants(method, node):
                yield Edit(tier, method.replace(node, new))
        elif isinstance(node, ast.expr):
            for tier, new in _with_other_attribute(method, node, attributes):
                yield Edit(tier, method.replace(node, new))


def _method_call_variants(method: Definition, call: ast.Call) -> Variants:
    """Yield a `pop()` that takes from the front, or a call that no longer passes `self`."""
    text = method.text_of(call)
    if text.endswith(".pop()"):
        yield LIKELY, text.removesuffix("()") + "(0)"
    if call.args and method.text_of(call.args[0]) == "self":
        yield LIKELY, re.sub(r"\(self,? *", "(", text, count=1)


def _with_other_attribute(method: Definition, node: ast.expr, attributes: list[str]) -> Variants:
    """Yield what to try in place of a value in a method, if the student used the wrong attribute.

    That is another of the `attributes`, or one link more or fewer, as `node.next` for `node`.
    """
    if isinstance(node, ast.Constant):
        for attribute in attributes:
            yield POSSIBLE, f"self.{attribute}"
    if method.is_called(node):
        return
    if isinstance(node, ast.Attribute):
        owner = method.operand_text(node.value)
        for attribute in attributes:
            yield LIKELY, f"{owner}.{attribute}"
        yield POSSIBLE, owner
    if isinstance(node, ast.Attribute) or _holds_own_object(method, node):
        for attribute in attributes:
            yield POSSIBLE, f"{method.text_of(node)}.{attribute}"


def _holds_own_object(method: Definition, node: ast.expr) -> bool:
    """Tell whether a node is a variable, not `self`, that held an object of a student's class."""
    if not isinstance(node, ast.Name) or node.id == "self":
        return False
    return any(kind.__module__ == "__main__" for kind in method.types.get(node.id, ()))


def _add_attribute_updates(method: Definition) -> Iterator[Edit]:
    """Yield the edits that add an update of an attribute at each place that a method reached."""
    updates = list(_attribute_updates(method))
    for slot in filter(method.is_reached, method.slots):
        for tier, update in updates:
            yield Edit(tier, method.insert(slot, update))


def _attribute_updates(method: Definition) -> Variants:
    """Yield updates that a student's method may have forgotten, such as `self.size += 1`.

    A number attribute is counted up or down, and any other is assigned. Each is tried as a fix.
    """
    attributes = method.own_attributes()
    counters = [attribute for attribute in attributes if int in method.types[attribute]]
    links = [attribute for attribute in attributes if attribute not in counters]
    for counter in counters:
        yield LIKELY, f"{counter} += 1"
        yield LIKELY, f"{counter} -= 1"
    for link in links:
        for value in ["None", *method.variables]:
            yield POSSIBLE, f"{link} = {value}"
        for other in links:
            if other != link:  # a queue's tail goes when its head does
                yield UNLIKELY, f"if not {other}: {link} = None"


def _move_class_data_into_init(code: Definition) -> Iterator[Edit]:
    """Yield the edits that give each object its own copy of data that the class holds for all."""
    initialisers = [method for method in code.parts() if method.name == "__init__"]
    for node in code.tree.body:
        if not isinstance(node, ast.Assign):
            continue
        assignment = f"self.{code.text_of(node)}"
        for method in initialisers:
            if method.slots:
                yield Edit(LIKELY, method.insert(method.slots[0], assignment))
        if not initialisers:
            body_indent = code.indent(node) * 2
            yield Edit(
                LIKELY, code.replace(node, f"def __init__(self):\n{body_indent}{assignment}")
            )
