"""Making a test's inputs smaller, and putting other words and numbers in place of its secrets."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from typing import Any

from m269_grader.inputs.trees import Tree
from m269_grader.recording.secrets import Secrets

WORDS = ["cat", "dog", "sun", "red", "map", "tea", "owl", "jam", "fox", "ink", "pear", "blue"]
SCALES = (0.001, 0.01, 0.1, 0.2, 0.3, 0.5, 0.8)


def with_each_atom(value: Any, change: Callable[[Any], Any]) -> Any:
    """Return some data with each item that isn't a collection changed."""
    if type(value) is dict:
        return {with_each_atom(k, change): with_each_atom(x, change) for k, x in value.items()}
    if type(value) in (list, tuple, set):
        items = sorted(value, key=repr) if type(value) is set else value
        return type(value)(with_each_atom(item, change) for item in items)
    if isinstance(value, Tree):
        return replace(value, parts=with_each_atom(value.parts, change))
    return change(value)


def atoms_in(value: Any) -> list[Any]:
    """Return each item of some data that isn't a collection."""
    found: list[Any] = []

    def note(atom: Any) -> Any:
        """Note an item, and leave it as it is."""
        found.append(atom)
        return atom

    with_each_atom(value, note)
    return found


def shortened(values: Sequence[Any], random: Random) -> list[Any]:
    """Return a call's arguments with one made shorter, along with any others that are as long.

    A square matrix loses the same rows and columns, and a sentence loses whole words.

    >>> shortened([[[1, 2], [3, 4]], [5, 6]], Random(1))
    [[[4]], [6]]
    """
    lengths = [len(parts) for parts in map(_parts, values) if len(parts) > 1]
    if not lengths:
        return [*values]
    length = random.choice(lengths)
    size = random.randint(1, min(length - 1, 7))
    start = random.randint(0, length - size)
    is_a_run = random.random() < 0.5
    kept = range(start, start + size) if is_a_run else sorted(random.sample(range(length), size))
    return [_kept(value, length, kept) for value in values]


def _parts(value: Any) -> list[Any]:
    """Return the parts of which a value can lose some: its items, words or characters."""
    if isinstance(value, str):
        return re.findall(r"\s*\S+", value) if len(value.split()) > 2 else [*value]
    if isinstance(value, dict):
        return [*value.items()]
    if isinstance(value, set):
        return sorted(value, key=repr)
    return [*value] if isinstance(value, list | tuple) else []


def _kept(value: Any, length: int, kept: Sequence[int]) -> Any:
    """Return a value with only these of its parts, if it has so many."""
    if len(parts := _parts(value)) != length:
        return value
    chosen = [parts[at] for at in kept]
    if isinstance(value, str):
        return "".join(chosen).lstrip(" " * (value[0] != " "))
    if all(type(row) is list and len(row) == length for row in parts):
        chosen = [_kept(row, length, kept) for row in chosen]
    return type(value)(chosen)


def rescaled(values: Sequence[Any], random: Random) -> list[Any]:
    """Return a call's arguments with all their numbers scaled down or moved, in the same order."""
    scale, shift = random.choice([(random.choice(SCALES), 0), (1, random.choice([-2, -1, 1, 2]))])

    def change(atom: Any) -> Any:
        """Return a number's new value."""
        if type(atom) is int and abs(atom) < 10**15:
            return round(atom * scale) + shift
        return round(atom * scale + shift, 1) + 0.0 if type(atom) is float else atom

    return [with_each_atom(value, change) for value in values]


def scrubbed(values: Sequence[Any], secrets: Secrets, random: Random) -> list[Any]:
    """Return a call's arguments with short floats, and with no secret. Equal ones stay equal."""
    words = [word for word in random.sample(WORDS, len(WORDS)) if not secrets.are_in(word)]
    replaced: dict[str, str] = {}
    shift = random.choice([-7, -3, -2, -1, 1, 2, 3, 7])

    def other_word(found: re.Match[str]) -> str:
        """Return a word or number in a string, or if it is secret another of the same look."""
        word = found[0]
        if not secrets.are_in(word):
            return word
        if word.isdigit():
            return str(abs(int(word) + shift))
        other = replaced.setdefault(
            word.lower(), words[len(replaced) % len(words)] if words else ""
        )
        return other.upper() if word.isupper() else other.title() if word[0].isupper() else other

    def change(atom: Any) -> Any:
        """Return an item that isn't a secret, if that is easily done."""
        if type(atom) is str:
            return re.sub(r"[^\W\d_]+|\d+", other_word, atom)
        if type(atom) is float and len(repr(atom)) > 6 and 0.05 < abs(atom) < 1e6:
            atom = round(atom, 1)
        elif type(atom) is float:
            atom = float(f"{atom:.9g}")
        is_secret = type(atom) in (int, float) and secrets.are_in(repr(atom))
        return round(atom + shift, 2) if is_secret else atom

    return [with_each_atom(value, change) for value in values]
