"""What some example values have in common, and other values that have it too."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from random import Random
from string import ascii_letters
from typing import Any

from m269_grader.inputs import trees
from m269_grader.inputs.trees import Tree

COLLECTIONS = (str, list, tuple, set, dict)
LONGEST = 12  # items in a new collection, unless every example is longer
STRETCH = 2  # so many more items than any example has, if their lengths vary widely
SHORTENED = 4  # the fewest items in a new list, if every example is longer than LONGEST
MANY_LETTERS = 10  # more than a code, such as Roman numerals, has
# A new value must have each of these that every example has.
PROPERTIES: list[Callable[[Any], Any]] = [
    lambda number: number != 0,
    lambda number: number % 2 == 0,
    lambda number: number % 2 == 1,
    lambda items: len(items) % 2 == 0,
    lambda items: len(items) % 2 == 1,
    lambda items: all(a <= b for a, b in pairwise(items)),
    lambda items: all(a < b for a, b in pairwise(items)),
    lambda items: all(a >= b for a, b in pairwise(items)),
    lambda items: len({*map(repr, items)}) == len(items),
    lambda items: sorted(items) in ([*range(len(items))], [*range(1, len(items) + 1)]),
    lambda rows: len({*map(len, rows)}) <= 1,
    lambda rows: all(len(row) == len(rows) for row in rows),
    lambda rows: len({repr(row[0]) for row in rows}) == len(rows),
    lambda rows: len({repr(row[-1]) for row in rows}) == len(rows),
    lambda rows: all(row[0] <= row[1] for row in rows),
    lambda rows: all(row[0] != row[1] for row in rows),
    lambda table: len({*map(repr, table.values())}) == len(table),
    lambda numbers: math.isclose(sum(numbers), 1),
    lambda numbers: len({round(b - a, 6) for a, b in pairwise(numbers)}) <= 1,
    lambda matrix: [*map(list, zip(*matrix))] == matrix,
    lambda matrix: not any(x for at, row in enumerate(matrix) for x in row[:at]),
    lambda matrix: not any(x for at, row in enumerate(matrix) for x in row[at + 1 :]),
    lambda matrix: all(2 * abs(row[at]) > sum(map(abs, row)) for at, row in enumerate(matrix)),
    lambda text: _is_balanced(text + ""),
    lambda text: text == text.strip(),
    lambda text: "  " not in text,
    lambda text: not text.isspace(),
    lambda graph: all(_target(edge) in graph for edges in graph.values() for edge in edges),
    lambda graph: all(node in graph[_target(edge)] for node in graph for edge in graph[node]),
    lambda graph: all(node != _target(edge) for node in graph for edge in graph[node]),
]


def _target(edge: Any) -> Any:
    """Return the node that an edge leads to. The edge may be a pair of that and a weight."""
    return edge[0] if isinstance(edge, tuple | list) else edge


def _is_balanced(text: str) -> bool:
    """Tell whether each bracket in a text is closed, in the right order."""
    brackets, count = re.sub(r"[^][(){}]", "", text), 1
    while count:
        brackets, count = re.subn(r"\(\)|\[]|{}", "", brackets)
    return not brackets


def holds(test: Callable[..., Any], *values: Any) -> bool:
    """Tell whether a property is true of some values. It isn't if it makes no sense for them."""
    with suppress(TypeError, LookupError, AttributeError):
        return bool(test(*values))
    return False


class Shape:
    """The values that are like some examples: in type, range, length, order and so on.

    >>> shape = Shape([[1, 5], [2, 3, 9], []])
    >>> [shape.allows(value) for value in ([4, 7], [7, 4], [4, 4], [-1], (4, 7))]
    [True, False, False, False, False]
    """

    def __init__(self, examples: Sequence[Any]) -> None:
        self.examples = examples
        self.types = {*map(type, examples)}
        self.numbers = sorted({x for x in examples if type(x) in (int, float)})
        self.collections: list[Any] = [x for x in examples if isinstance(x, COLLECTIONS)]
        self.lengths = sorted({*map(len, self.collections)})
        self.trees = [x for x in examples if isinstance(x, Tree)]
        tests, tested = (trees.PROPERTIES, self.trees) if self.trees else (PROPERTIES, examples)
        self.properties = [test for test in tests if all(holds(test, x) for x in tested)]
        words = [x for x in examples if isinstance(x, str)]
        # A few words that come again and again are choices, such as "left" and "right".
        self.is_choice = all(len(x) == 1 for x in words) or 3 * len({*words}) <= len(words)
        self.patterns = {*map(_pattern, words)}

    @cached_property
    def parts(self) -> list["Shape"]:
        """The shape of every item. Or of each position in a record, or of keys and values."""
        if self.trees:
            return [Shape([label for tree in self.trees for label in tree])]
        if self.types == {dict}:
            keys = [key for each in self.collections for key in each]
            return [Shape(keys), Shape([x for each in self.collections for x in each.values()])]
        if self._is_record:
            return [Shape(column) for column in zip(*self.collections)]
        return [Shape([item for each in self.collections for item in _in_order(each)])]

    @cached_property
    def _by_type(self) -> dict[type, "Shape"]:
        """A shape for each type of collection, if the examples have several types, as in a tree."""
        kinds = {*map(type, self.collections)} if len(self.types) > 1 else set()
        return {kind: Shape([x for x in self.collections if type(x) is kind]) for kind in kinds}

    @property
    def _is_record(self) -> bool:
        """Whether the examples are tuples or lists whose places may differ in meaning."""
        if not (self.types <= {tuple, list} and len(self.lengths) == 1):
            return False
        return self.lengths[0] <= 4 or all(len({*map(type, x)}) > 1 for x in self.collections)

    def allows(self, value: Any) -> bool:
        """Tell whether a value has all that the examples share."""
        if self.trees:
            return self._allows_tree(value) if isinstance(value, Tree) else value in self.examples
        if type(value) not in self.types or not all(holds(x, value) for x in self.properties):
            return False
        if own := self._by_type.get(type(value)):
            return own.allows(value)
        if type(value) in (int, float):
            return bool(self.numbers[0] <= value <= self.numbers[-1])
        if not isinstance(value, COLLECTIONS) or (isinstance(value, str) and self.is_choice):
            return value in self.examples or self._is_another_letter(value)
        if (
            isinstance(value, str)
            and len(self.patterns) == 1
            and _pattern(value) not in self.patterns
        ):
            return False
        most = self.lengths[-1] + (STRETCH if len(self.lengths) > 3 else 0)
        is_data = self.lengths[0] > LONGEST and isinstance(value, list)  # its length is no rule
        is_long_enough = (SHORTENED if is_data else self.lengths[0]) <= len(value) <= most
        return is_long_enough and all(shape.allows(x) for shape, x in self._with_shapes(value))

    def _allows_tree(self, tree: Tree) -> bool:
        """Tell whether a tree has the examples' properties, and only their kinds of node."""
        return (
            len(tree) <= LONGEST
            and {node.form for node in tree.nodes} <= self._forms
            and all(holds(test, tree) for test in self.properties)
            and all(map(self.parts[0].allows, tree))
        )

    @cached_property
    def _forms(self) -> set[tuple[str, ...]]:
        """The kinds of node in the examples that are trees."""
        return {node.form for tree in self.trees for node in tree.nodes}

    def _is_another_letter(self, value: Any) -> bool:
        """Tell whether a value is a letter, and the examples have so many that any should do."""
        if not (isinstance(value, str) and len(value) == 1 and value in ascii_letters):
            return False
        return len(self._letters) >= MANY_LETTERS and value.isupper() in self._cases

    @cached_property
    def _letters(self) -> set[str]:
        """The examples that are single letters."""
        return {x for x in self.examples if isinstance(x, str) and len(x) == 1 and x.isalpha()}

    @cached_property
    def _cases(self) -> set[bool]:
        """Whether each of those is a capital."""
        return {letter.isupper() for letter in self._letters}

    def _with_shapes(self, collection: Any) -> list[tuple["Shape", Any]]:
        """Return each item of a collection, or each key and value, after its shape."""
        if self.types == {dict}:
            return [pair for entry in collection.items() for pair in zip(self.parts, entry)]
        if self._is_record:
            return [*zip(self.parts, collection)]
        return [(self.parts[0], item) for item in collection]

    def boundaries(self, value: Any) -> Iterator[Any]:
        """Yield the extreme versions of a value: the least, the shortest, all alike and so on."""
        if type(value) in (int, float):
            yield from (self.numbers[0], self.numbers[-1], 0, 1, -1)
        elif isinstance(value, COLLECTIONS):
            items = _items(value)
            for chosen in (items[:0], items[:1], items[:2], items[:1] * 2, items[:1] * len(items)):
                yield _rebuilt(value, chosen)
            yield _rebuilt(value, items[::-1])
        elif isinstance(value, Tree):
            yield from sorted(value.nodes, key=len)[:3]

    def varied(self, value: Any, random: Random) -> Any:
        """Return a value that differs a little from this one. It may not be allowed."""
        if isinstance(value, Tree):
            if random.random() < 0.5:
                return trees.pruned(value, self.trees, random)
            return trees.relabelled(value, lambda x: self.parts[0].varied(x, random), random)
        if own := self._by_type.get(type(value)):
            return own.varied(value, random)
        if type(value) not in self.types or (self._is_record and len(value) != self.lengths[0]):
            return value
        if type(value) in (int, float):
            low, high = self.numbers[0], self.numbers[-1]
            anywhere = type(value)(round(random.uniform(low, high), 1))
            return random.choice([value - 1, value + 1, anywhere, random.choice(self.numbers)])
        is_whole = not isinstance(value, COLLECTIONS) or (isinstance(value, str) and self.is_choice)
        if is_whole or not any(self.collections) or random.random() < 0.15:
            return random.choice(self.examples)
        items = _items(value)
        at = random.randrange(len(items) or 1)
        if self._is_record:
            items[at] = self.parts[at].varied(items[at], random)
            return _rebuilt(value, items)
        other = random.choice(_items(random.choice([x for x in self.collections if x])))
        changed = self._varied_item(random.choice([*items[at : at + 1], other]), random)
        items[at : at + 1] = random.choice(
            [[], [changed], [changed], [changed, *items[at : at + 1]], items[at : at + 1] * 2]
        )
        if random.random() < 0.3:
            random.shuffle(items)
        if not self.allows(_rebuilt(value, items)):
            with suppress(TypeError):  # perhaps the examples are in order
                items = sorted(items)
        return _rebuilt(value, items[: max(LONGEST, self.lengths[0])])

    def _varied_item(self, item: Any, random: Random) -> Any:
        """Return an item of a collection, or an entry of a dictionary, with a small change."""
        if self.types != {dict}:
            return self.parts[0].varied(item, random)
        entry, at = [*item], random.randrange(2)
        entry[at] = self.parts[at].varied(entry[at], random)
        return (*entry,)

    def longer(self, value: Any, random: Random) -> Any:
        """Return a string, list or tuple with one more item. Any other value stays as it is."""
        if own := self._by_type.get(type(value)):
            return own.longer(value, random)
        if not (isinstance(value, str | list | tuple) and value) or self._is_record:
            return value
        return _rebuilt(value, [*value, random.choice(self.parts[0].examples)])


def _pattern(text: str) -> str:
    """Return the form of a text, such as "a,0" for a word and a number with a comma between."""
    return re.sub(r"[0-9]+", "0", re.sub(r"[^\W\d]+", "a", text))


def _in_order(collection: Any) -> list[Any]:
    """Return a collection's items, in an order that is the same in every run."""
    return sorted(collection, key=repr) if isinstance(collection, set) else [*collection]


def _items(collection: Any) -> list[Any]:
    """Return a collection's items, or a dictionary's entries."""
    return [*collection.items()] if isinstance(collection, dict) else _in_order(collection)


def _rebuilt(like: Any, items: list[Any]) -> Any:
    """Return a collection of the same type as another, with these items if it can hold them."""
    with suppress(TypeError, ValueError):
        return "".join(items) if isinstance(like, str) else type(like)(items)
    return like
