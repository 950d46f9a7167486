"""Edits for code that must raise an error: another kind of it, or a check that is missing."""

import ast
import re
from collections.abc import Iterator, Sequence

from m269_coach.fixes.edits.definition import LIKELY, POSSIBLE, Definition, Edit, is_own_attribute


def edits(code: Definition, errors: Sequence[str]) -> Iterator[Edit]:
    """Yield the edits after which a function may raise one of these."""
    held = [*filter(is_own_attribute, code.types)]
    given = [each for each in code.parameters if each != "self"]
    tests = [f"not {each}" for each in [*held, *given]] + [f"{each} < 0" for each in given]
    tests += [f"{item} not in {each}" for item in given for each in [*held, *given] if each != item]
    for error in errors:
        for node in filter(code.has_run, code.statements):
            text = code.of(node)
            if isinstance(node, ast.Raise | ast.Return) and re.match(r"\w+ +\(?[A-Z]\w+", text):
                yield Edit(
                    LIKELY, code.put(node, re.sub(r"^\w+ +(\(?)\w+", rf"raise \1{error}", text))
                )
            if isinstance(node, ast.Raise | ast.Return | ast.Pass) or text.startswith("print("):
                yield Edit(LIKELY, code.put(node, f"raise {error}"))
        for slot in filter(code.is_reached, code.slots):
            if slot.is_last:
                yield Edit(POSSIBLE, code.insert(slot, f"raise {error}"))
                yield Edit(POSSIBLE, code.insert(slot, f"else: raise {error}"))
        for slot in code.slots[:1]:
            yield from (Edit(LIKELY, code.insert(slot, f"if {x}: raise {error}")) for x in tests)
