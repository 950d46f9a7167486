"""Arguments that are like those of the tests' own calls, and what tells one set from another."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from random import Random
from typing import Any

from m269_grader.inputs.scripts import Domain, Input, Template
from m269_grader.inputs.shapes import MANY_LETTERS
from m269_grader.inputs.trees import Tree
from m269_grader.recording.secrets import Secrets
from m269_grader.recording.shrinking import atoms_in, rescaled, scrubbed, shortened, with_each_atom
from m269_grader.recording.values import MISSING, TABLE

MOST_EXAMPLES = 200
LONGEST_CALL, LONGEST_TABLE = 160, 900  # characters


class Variety:
    """The calls that are like some `examples`, which differ only in their arguments' values.

    `constants` are the model answer's own, which mark its boundaries.
    """

    def __init__(self, examples: Sequence[Template], constants: Sequence[Any], secrets: Secrets):
        self.examples = [*{each.code: each for each in examples}.values()]
        self.constants, self.secrets, self.text = constants, secrets, examples[0].text
        self.domain = Domain([[each] for each in self.examples[:MOST_EXAMPLES]])
        self.has_table = TABLE in self.text

    def with_values(self, values: Sequence[Any]) -> Template:
        """Return the call with these values."""
        return Template(self.text, [Input(str(at), value) for at, value in enumerate(values)])

    def is_fit_to_show(self, call: Template) -> bool:
        """Tell whether a call is short, and has no secret."""
        code = call.code
        is_short = len(code) <= (LONGEST_TABLE if self.has_table else LONGEST_CALL)
        return is_short and not self.secrets.are_in(code)

    def allows(self, call: Template) -> bool:
        """Tell whether a call's arguments have all that the examples' share."""
        if self.has_table:  # its rows are the tests' own, so only a column of nothing is new
            tables = [x.value for x in call.slots if type(x.value) is list and _has_rows(x.value)]
            columns = [column for table in tables for column in zip(*table)]
            return all({*column} - {MISSING, None} for column in columns) and all(
                len(table) >= self._fewest_rows for table in tables
            )
        texts = [(x.role, y) for x in call.slots for y in atoms_in(x.value) if type(y) is str]
        return self.domain.allows([call]) and all(self._is_spelt_alike(*each) for each in texts)

    @cached_property
    def _fewest_rows(self) -> int:
        """The rows that a new table needs: three, unless no example could lose any then."""
        tables = [x.value for each in self.examples for x in each.slots if type(x.value) is list]
        return 3 if any(len(table) > 3 for table in tables) else 2

    def is_akin(self, call: Template) -> bool:
        """Tell whether a call differs from some example in one argument, and not in its sign.

        Calls that must raise an error are too few to show a range, so this is the test for those.
        """
        for example in self.examples:
            pairs = [(a.value, b.value) for a, b in zip(call.slots, example.slots)]
            changed = [(a, b) for a, b in pairs if a != b]
            if len(changed) < 2 and all(_outline(a) == _outline(b) for a, b in changed):
                return self.domain.keeps_relations([call])
        return False

    def _is_spelt_alike(self, role: str, text: str) -> bool:
        """Tell whether a string's characters follow each other as they do in some example.

        If the examples share one pattern of numbers, such as a time has, each keeps to its range.
        """
        pairs, numbers = self._spelling[role]
        own = [*map(int, re.findall(r"\d+", text))]
        is_in_range = len({*map(len, numbers)}) > 1 or all(
            min(column) <= number <= max(column) for number, column in zip(own, zip(*numbers))
        )
        return is_in_range and self._pairs(role, text) <= pairs

    @cached_property
    def _texts(self) -> dict[str, set[str]]:
        """The strings in each argument of the examples."""
        found: dict[str, set[str]] = {}
        for slot in (slot for example in self.examples for slot in example.slots):
            found.setdefault(slot.role, set()).update(
                x for x in atoms_in(slot.value) if type(x) is str
            )
        return found

    @cached_property
    def _spelling(self) -> dict[str, tuple[set[str], list[list[int]]]]:
        """For each argument, the pairs of characters in its strings, and each string's numbers."""
        return {
            role: (
                {pair for text in texts for pair in self._pairs(role, text)},
                [[*map(int, re.findall(r"\d+", text))] for text in texts],
            )
            for role, texts in self._texts.items()
        }

    @cached_property
    def _codes(self) -> set[str]:
        """The arguments whose few letters all mean something to the model answer, as IVX do."""
        known = {letter for each in self.constants if type(each) is str for letter in each}
        letters = {role: {*filter(str.isalpha, "".join(x))} for role, x in self._texts.items()}
        return {role for role, x in letters.items() if len(x) < MANY_LETTERS and x <= known}

    def _pairs(self, role: str, text: str) -> set[str]:
        """Return the kinds of each two neighbouring characters. A code's letters go in threes."""
        if role in self._codes and any(map(str.isalpha, text)):
            return {f"^{text}$"[at : at + 3] for at in range(len(text))}
        return {a + b for a, b in pairwise(f"^{_kinds(text)}$")}

    def drafts(self, random: Random) -> Iterator[Template]:
        """Yield calls without end, the boundaries first. Not all are allowed."""
        shortest = sorted(self.examples, key=lambda each: len(each.code))
        for example in [] if self.has_table else shortest[:6]:
            values = [slot.value for slot in example.slots]
            for at, slot in enumerate(example.slots):
                shape = self.domain.shapes[slot.role]
                for extreme in [*shape.boundaries(slot.value), *self._near_constants(slot.value)]:
                    changed = [*values[:at], extreme, *values[at + 1 :]]
                    yield self.with_values(scrubbed(changed, self.secrets, random))
        while True:
            values = [slot.value for slot in random.choice(self.examples).slots]
            values = scrubbed(values, self.secrets, random)  # before a change hides a secret
            for _ in range(random.randint(1, 4)):
                values = self._changed(values, random)
            if len(repr(values)) > LONGEST_CALL:
                values = shortened(values, random)
            yield self.with_values(scrubbed(values, self.secrets, random))

    def _near_constants(self, value: Any) -> list[Any]:
        """Return the numbers that are near the model answer's own, or are multiples of them."""
        own = [each for each in self.constants if type(each) in (int, float) and 1 < each < 1e9]
        if type(value) not in (int, float) or abs(value) > 1e9:
            return []
        times = [
            (n, k) for n in own for k in {1, 2, 3, value // n - 1, value // n + 1, value // n + 2}
        ]
        return sorted({type(value)(n * k + by) for n, k in times for by in (-1, 0, 1)})[:60]

    def _changed(self, values: list[Any], random: Random) -> list[Any]:
        """Return some arguments after one change."""
        chance = random.random()
        if self.has_table or not values:
            return shortened(values, random) if len(repr(values)) > 300 or chance < 0.3 else values
        if chance < 0.45:
            return (shortened if chance < 0.3 else rescaled)(values, random)
        at = random.randrange(len(values))
        shape, value = self.domain.shapes[str(at)], values[at]
        if chance < 0.6:
            value = _with_an_atom_changed(value, random)
        elif len(repr(value)) < 10 * LONGEST_CALL:
            value = shape.varied(value, random)
        return [*values[:at], value, *values[at + 1 :]]


def _outline(value: Any) -> tuple[type, set[Any]]:
    """Return a value's type, and the type and any sign of each thing in it."""
    atoms = atoms_in(value)
    return type(value), {(type(x), type(x) in (int, float) and (x > 0, x < 0)) for x in atoms}


def _has_rows(value: list[Any]) -> bool:
    """Tell whether a list is that of a table's rows."""
    return all(type(row) is tuple for row in value)


def _with_an_atom_changed(value: Any, random: Random) -> Any:
    """Return some data with one of its numbers or letters replaced, wherever that is."""
    atoms = [each for each in atoms_in(value) if type(each) in (int, float, str) and each != ""]
    if not atoms:
        return value
    old = new = random.choice(atoms)
    if type(old) is str:
        letter, other = random.choice(old).lower(), random.choice("abeot")
        table = {ord(letter): other, ord(letter.upper()[0]): other.upper()}
        new = old.translate(table) if letter.isalpha() else old
    elif abs(old) < 1e15:
        new = type(old)(random.choice([old - 1, old + 1, old // 2, random.randint(-3, 9)]))
    return with_each_atom(
        value, lambda atom: new if type(atom) is type(old) and atom == old else atom
    )


def _kinds(text: str) -> str:
    """Return a text with each small letter, capital and digit replaced by one of its kind."""
    return "".join(
        "a" if x.islower() else "A" if x.isupper() else "0" if x.isdigit() else x for x in text
    )


def features(value: Any, role: str) -> Iterator[str]:
    """Yield what a fault could depend on in a value: its size, signs, order, repeats and so on."""
    yield f"{role} {type(value).__name__}"
    if type(value) in (int, float):
        yield f"{role} {min(max(value, -2), 3) // 1}"
        yield f"{role} is odd: {value % 2 == 1}"
    if type(value) is str:
        yield from (f"{role} has {a}{b}" for a, b in pairwise(f"^{_kinds(value)}$"))
    if isinstance(value, Tree):
        yield f"{role} has {value.height} levels"
        yield from (f"{role} has {node.form} at {node.height}" for node in value.nodes)
    if isinstance(value, str | list | tuple | set | dict | Tree):
        items = [*value.values()] if isinstance(value, dict) else [*value]
        texts = [*map(repr, items)]
        yield f"{role} has {min(len(items), 6)}"
        yield f"{role} has {min(len(texts) - len({*texts}), 3)} repeats"
        if not isinstance(value, set):
            runs = "".join("=" if a == b else "<" if a < b else ">" for a, b in pairwise(texts))
            yield from (f"{role} starts {runs[:2]}", f"{role} ends {runs[-2:]}")
        for item in [] if type(value) is str else items[:12]:
            yield from features(item, f"{role}'s item")
