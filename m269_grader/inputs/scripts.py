"""A case's code, as statements whose inputs can be changed."""

import ast
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import permutations
from typing import Any, NamedTuple

from m269_grader.inputs.shapes import Shape, holds
from m269_util import Case, Names, text_of

GAP = "m269_slot"  # stands for each input, in a statement's text
LONGEST_INPUT = 400  # characters. A longer one stays as its author wrote it
# Two inputs of a new script must have each of these that they have in every listed one.
RELATIONS: list[Callable[[Any, Any], Any]] = [
    lambda a, b: len(a) == len(b),
    lambda a, b: len(a) <= len(b),
    lambda a, b: a <= len(b),
    lambda a, b: a < len(b),
    lambda a, b: a + 0 <= b,
    lambda a, b: a + 0 < b,
    lambda a, b: a != b,
    lambda a, b: a in b,
    lambda a, b: all(item in b for item in a),
    lambda a, b: all(item < b for item in a),
    lambda a, b: all(item < b for row in a for item in row[:2]),
]


class Input(NamedTuple):
    """One input. Its `role` names its place, as "add 0" does the first argument of `add`."""

    role: str
    value: Any


class Template(NamedTuple):
    """A statement's text, with a GAP for each slot. With no text, it is the keys to type."""

    text: str
    slots: list[Input]

    @property
    def code(self) -> str:
        """The statement with its inputs in place."""
        first, *rest = self.text.split(GAP)
        return first + "".join(_literal(slot.value) + text for slot, text in zip(self.slots, rest))


Script = list[Template]


def script_of(case: Case, names: Names) -> Script:
    """Return a case's statements, after its keys if it has any. `names` are those of its setup.

    >>> from m269_util import Runs
    >>> script_of(Case("f(list('ab'), 1)", Runs()), {})[0].slots
    [Input(role='f 0', value=['a', 'b']), Input(role='f 1', value=1)]
    """
    script = []
    if case.keys:  # the last one usually ends the dialogue, so it is of another kind
        script.append(Template("", [Input("keys", [*case.keys[:-1]]), Input("end", case.keys[-1])]))
    for node in ast.parse(case.code).body:
        finder = _InputFinder(names)
        script.append(Template(ast.unparse(finder.visit(node)), finder.slots))
    return script


def code_and_keys(script: Script) -> tuple[str, list[str]]:
    """Undo `script_of`."""
    typed = [
        [*keys.value, end.value] for text, slots in script if not text for keys, end in [slots]
    ]
    return "\n".join(each.code for each in script if each.text), typed[0] if typed else []


def _literal(value: Any) -> str:
    """Return the code for a value."""
    return "set()" if value == set() else text_of(value)


class _InputFinder(ast.NodeTransformer):
    """Puts a GAP in place of each argument or assigned value that is plain data."""

    def __init__(self, names: Names) -> None:
        self.names, self.slots = names, list[Input]()

    def visit_Call(self, node: ast.Call) -> ast.Call:
        """Find the slots among a call's arguments."""
        node.func = self.visit(node.func)
        name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
        node.args = [self._slot(f"{name} {at}", each) for at, each in enumerate(node.args)]
        for keyword in node.keywords:
            keyword.value = self._slot(f"{name} {keyword.arg}", keyword.value)
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.Assign:
        """Find the slot that is assigned to a variable."""
        node.value = self._slot(ast.unparse(node.targets[0]), node.value)
        return node

    def visit_For(self, node: ast.For) -> ast.For:
        """Find the slot that a loop goes through, and those in its body."""
        node.iter = self._slot(f"for {ast.unparse(node.target)}", node.iter)
        node.body = [self.visit(each) for each in node.body]
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.FunctionDef:
        """Leave a function that the case defines as it is."""
        return node

    def _slot(self, role: str, node: ast.expr) -> Any:
        """Return a GAP if an expression's value can be written as a short literal."""
        with suppress(Exception):  # it needs the student's code, or isn't data
            value = eval(ast.unparse(node), dict(self.names))
            text = _literal(value)
            if len(text) <= LONGEST_INPUT and repr(ast.literal_eval(text)) == repr(value):
                self.slots.append(Input(role, value))
                return ast.Name(GAP)
            return node
        return self.visit(node)


class Domain:
    """What all the listed scripts' inputs share: the shape of each role, and how two relate."""

    def __init__(self, scripts: Sequence[Script]) -> None:
        values: dict[str, list[Any]] = {}
        self.relations: dict[tuple[str, str, bool], list[Callable[[Any, Any], Any]]] = {}
        for script in scripts:
            for slot in (slot for statement in script for slot in statement.slots):
                values.setdefault(slot.role, []).append(slot.value)
            for roles, a, b in _pairs(script):
                left = self.relations.get(roles, RELATIONS)
                self.relations[roles] = [test for test in left if holds(test, a, b)]
        self.shapes = {role: Shape(examples) for role, examples in values.items()}

    def allows(self, script: Script) -> bool:
        """Tell whether a new script's inputs have all that the listed ones share."""
        slots = [slot for statement in script for slot in statement.slots]
        if not all(self.shapes[slot.role].allows(slot.value) for slot in slots):
            return False
        return self.keeps_relations(script)

    def keeps_relations(self, script: Script) -> bool:
        """Tell whether each two of a script's inputs relate as they do in all the listed ones."""
        pairs = _pairs(script)
        return all(
            holds(test, a, b) for roles, a, b in pairs for test in self.relations.get(roles, [])
        )


def _pairs(script: Script) -> Iterator[tuple[tuple[str, str, bool], Any, Any]]:
    """Yield each two inputs of a script, after their roles and whether the first comes first."""
    slots = [slot for statement in script[:12] for slot in statement.slots]
    for (i, first), (j, second) in permutations(enumerate(slots), 2):
        yield (first.role, second.role, i < j), first.value, second.value
