"""Edits for code that must raise an error: another kind of it, or a check that is missing."""

import ast
import re
from collections.abc import Iterator, Sequence

from m269_coach.fixes.edits.definition import LIKELY, POSSIBLE, Definition, Edit


def edits(code: Definition, errors: Sequence[str]) -> Iterator[Edit]:
    """Yield the edits after which a function may raise one of the errors with these names."""
    texts = {x: code.text_of(x) for x in code.statements if isinstance(x, ast.Return)}
    if unraised := [x for x, text in texts.items() if re.match(r"return +\w*Error\b", text)]:
        yield Edit(LIKELY, code.replace_all((x, f"raise{texts[x][6:]}") for x in unraised))
    for error in errors:
        for node in filter(code.has_run, code.statements):
            for new in _as_raise(code, node, error):
                yield Edit(LIKELY, code.replace(node, new))
        for slot in filter(code.is_reached, code.slots):
            if slot.is_last:
                yield Edit(POSSIBLE, code.insert(slot, f"raise {error}"))
                yield Edit(POSSIBLE, code.insert(slot, f"else: raise {error}"))
        if code.slots:
            for test in _tests_for_bad_input(code):
                yield Edit(LIKELY, code.insert(code.slots[0], f"if {test}: raise {error}"))


def _as_raise(code: Definition, node: ast.stmt, error: str) -> Iterator[str]:
    """Yield a `raise` of this error, for a statement that reports a problem in another way."""
    text = code.text_of(node)
    if isinstance(node, ast.Raise | ast.Return) and re.match(r"\w+ +\(?[A-Z]\w+", text):
        yield re.sub(r"^\w+ +(\(?)\w+", rf"raise \1{error}", text)  # it keeps its message
    if isinstance(node, ast.Raise | ast.Return | ast.Pass) or text.startswith("print("):
        yield f"raise {error}"


def _tests_for_bad_input(code: Definition) -> Iterator[str]:
    """Yield conditions that say that an argument or attribute is empty, negative or missing."""
    parameters = [name for name in code.parameters if name != "self"]
    containers = [*code.own_attributes(), *parameters]
    for container in containers:
        yield f"not {container}"
    for parameter in parameters:
        yield f"{parameter} < 0"
    for parameter in parameters:
        for container in containers:
            if container != parameter:
                yield f"{parameter} not in {container}"
