"""Inputs that are made of a given class's objects, such as a tree or a chain of nodes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any


@dataclass(frozen=True)
class Tree:
    """An object, as the call that makes it. After its `fewest` parts, a None may be left out.

    Its *labels* are the parts that aren't links. It is a collection of all those, in order.

    >>> tree = Tree("Node", (8, Tree("Node", (3, None, None), 1), None), 1)
    >>> tree, [*tree]
    (Node(8, Node(3)), [3, 8])
    """

    kind: str
    parts: tuple[Any, ...]
    fewest: int

    def __repr__(self) -> str:
        shown = [*self.parts]
        while len(shown) > self.fewest and shown[-1] is None:
            shown.pop()
        return f"{self.kind}({', '.join(map(repr, shown))})"

    def __iter__(self) -> Iterator[Any]:
        on_the_left = int(len(self.links) == 2)
        for link in self.links[:on_the_left]:
            yield from link or ()
        yield from self.labels
        for link in self.links[on_the_left:]:
            yield from link or ()

    def __len__(self) -> int:
        return len(self.nodes)

    @property
    def links(self) -> list["Tree | None"]:
        """The objects that it holds, also in a list, with None for each place that is empty."""
        flat = [x for part in self.parts for x in (part if type(part) is list else [part])]
        return [each for each in flat if each is None or isinstance(each, Tree)]

    @property
    def labels(self) -> list[Any]:
        """Its own numbers and strings."""
        return [each for each in self.parts if type(each) in (int, float, str)]

    @property
    def nodes(self) -> list["Tree"]:
        """It, and every object below it."""
        return [self, *(node for link in self.links if link for node in link.nodes)]

    @property
    def height(self) -> int:
        """How many levels it has."""
        return 1 + max(map(_height, self.links), default=0)

    @property
    def form(self) -> tuple[str, ...]:
        """Its class, and what it has in each place. A sign, such as "+", is its own kind."""
        return self.kind, *map(_kind_of, self.parts)


def _height(link: Tree | None) -> int:
    """Return how many levels a link leads to."""
    return link.height if link else 0


def _kind_of(part: Any) -> str:
    """Return a word for what one part of an object is."""
    if type(part) is list:
        return f"a list of {len(part)}"
    return part if type(part) is str and not part.isalnum() else type(part).__name__


def _is_complete(tree: Tree) -> bool:
    """Tell whether a tree's places are filled level by level, as a heap's are."""
    places: list[Tree | None] = [tree]
    for place in places:
        places += place.links if place else []
    return all(places[: len(tree)])


def _edges(tree: Tree) -> list[tuple[list[Any], list[Any]]]:
    """Return the labels at the two ends of each link."""
    return [(node.labels, link.labels) for node in tree.nodes for link in node.links if link]


# A new tree must have each of these that every example has.
PROPERTIES: list[Callable[[Any], Any]] = [
    lambda tree: [*tree] == sorted(tree),
    lambda tree: len({*tree}) == len([*tree]),
    lambda tree: all(parent <= child for parent, child in _edges(tree)),
    lambda tree: all(parent >= child for parent, child in _edges(tree)),
    lambda tree: all(node.height - _height(x) < 3 for node in tree.nodes for x in node.links),
    _is_complete,
]


def pruned(tree: Tree, examples: Sequence[Tree], random: Random) -> Tree | None:
    """Return a tree with one branch cut off, cut short, or taken from another tree."""
    old = random.choice(tree.nodes)
    other = random.choice(random.choice(examples).nodes)
    new: Tree | None = _with(tree, old, random.choice([None, other, *old.links]))
    return new


def relabelled(tree: Tree, change: Callable[[Any], Any], random: Random) -> Tree:
    """Return a tree with the labels of one of its objects changed."""
    old = random.choice(tree.nodes)
    parts = (change(x) if type(x) in (int, float, str) else x for x in old.parts)
    new: Tree = _with(tree, old, replace(old, parts=(*parts,)))
    return new


def _with(value: Any, old: Tree, new: Tree | None) -> Any:
    """Return a tree or one of its parts, with one object in place of another."""
    if value is old:
        return new
    if isinstance(value, Tree):
        return replace(value, parts=(*(_with(part, old, new) for part in value.parts),))
    if type(value) is list:
        return [_with(each, old, new) for each in value if new or each is not old]
    return value
