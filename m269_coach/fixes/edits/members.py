"""Edits that only a class needs: its methods' names, `self`, and its attributes."""

import ast
import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches

from m269_coach.fixes.edits.definition import (
    LIKELY,
    POSSIBLE,
    UNLIKELY,
    Definition,
    Edit,
    is_own_attribute,
)

_SPECIAL = "init len contains iter str repr eq getitem setitem"
SPECIAL = [f"__{name}__" for name in _SPECIAL.split()]


def edits(code: Definition, called: Collection[str]) -> Iterator[Edit]:
    """Yield the edits of a class whose cases use the names in `called`."""
    methods = code.parts()
    uses = [each for each in code.nodes if isinstance(each, ast.Attribute)]
    stored = [*dict.fromkeys(each.attr for each in uses if isinstance(each.ctx, ast.Store))]
    defined = [each.name for each in methods]
    missing = [name for name in [*SPECIAL, *sorted(called)] if name not in defined]
    for method in methods:
        yield from _headers(method, missing if method.name not in {*SPECIAL, *called} else [])
        yield from _prefixed(method, {*defined, *(each.attr for each in uses)})
        if not code.ran.isdisjoint(line + 1 for line in method.rows(method.tree)):
            yield from _attributes(method, stored)
            yield from _updates(method, [*filter(is_own_attribute, code.types)])
    yield from _shared(code)


def _headers(method: Definition, missing: list[str]) -> Iterator[Edit]:
    def headed(new: str) -> str:
        start = method.span(method.tree)[0]
        return method.text[:start] + re.sub(r"def +\w+ *\(", new, method.text[start:], count=1)

    bare = {each.strip("_"): each for each in missing}
    for near in get_close_matches(method.name.strip("_").lower(), bare, 2, 0.5):
        yield Edit(LIKELY, headed(f"def {bare[near]}("))
    if method.parameters[:1] != ["self"]:
        yield Edit(LIKELY, headed(f"def {method.name}(self{', ' * bool(method.parameters)}"))


def _prefixed(method: Definition, members: set[str]) -> Iterator[Edit]:
    """Put `self.` before one use of a name, or before all."""
    names = [each for each in method.nodes if isinstance(each, ast.Name) and each.id in members]
    for name in dict.fromkeys(each.id for each in names):
        uses = [each for each in names if each.id == name]
        yield Edit(LIKELY, method.put_all((each, f"self.{name}") for each in uses))
        yield from (Edit(LIKELY, method.put(each, f"self.{name}")) for each in uses)


def _attributes(method: Definition, stored: list[str]) -> Iterator[Edit]:
    """Use an attribute or another, go a link further or less far, or take the other end."""
    for node in method.nodes:
        text = method.of(node)
        is_called = getattr(method.parent.get(node), "func", None) is node
        if isinstance(node, ast.Attribute) and not is_called:
            owner = method.atom(node.value)
            yield from (Edit(LIKELY, method.put(node, f"{owner}.{each}")) for each in stored)
            yield Edit(POSSIBLE, method.put(node, owner))
        if isinstance(node, ast.Attribute | ast.Name) and not is_called and text != "self":
            is_object = any(k.__module__ == "__main__" for k in method.types.get(text, ()))
            links = stored if is_object or isinstance(node, ast.Attribute) else []
            yield from (Edit(POSSIBLE, method.put(node, f"{text}.{each}")) for each in links)
        if isinstance(node, ast.Constant):
            yield from (Edit(POSSIBLE, method.put(node, f"self.{each}")) for each in stored)
        if isinstance(node, ast.Call) and text.endswith(".pop()"):
            yield Edit(LIKELY, method.put(node, f"{text[:-1]}0)"))
        if isinstance(node, ast.Return) and isinstance(node.value, ast.Subscript):
            taken = f"{method.atom(node.value.value)}.pop({method.of(node.value.slice)})"
            yield Edit(LIKELY, method.put(node.value, taken))
        if isinstance(node, ast.Call) and node.args and method.of(node.args[0]) == "self":
            yield Edit(LIKELY, method.put(node, re.sub(r"\(self,? *", "(", text, count=1)))


def _updates(method: Definition, attributes: list[str]) -> Iterator[Edit]:
    """Keep an attribute up to date that this method leaves as it was."""
    counters = [each for each in attributes if int in method.types[each]]
    for slot in filter(method.is_reached, method.slots):
        news = [(LIKELY, f"{each} {sign}= 1") for each in counters for sign in "+-"]
        for each in (one for one in attributes if one not in counters):
            news += [(POSSIBLE, f"{each} = {value}") for value in ["None", *method.variables]]
            others = (one for one in attributes if one != each and one not in counters)
            news += [(UNLIKELY, f"if not {other}: {each} = None") for other in others]
        yield from (Edit(tier, method.insert(slot, new)) for tier, new in news)


def _shared(code: Definition) -> Iterator[Edit]:
    """Give each object its own copy of what the class holds for all."""
    starts = [each for each in code.parts() if each.name == "__init__"]
    for node in (each for each in code.tree.body if isinstance(each, ast.Assign)):
        new, indent = f"self.{code.of(node)}", code.indent(node)
        yield from (Edit(LIKELY, each.insert(each.slots[0], new)) for each in starts if each.slots)
        if not starts:
            yield Edit(LIKELY, code.put(node, f"def __init__(self):\n{indent * 2}{new}"))
