"""How large a change is, and whether it is small enough to be called a fix."""

import re
from collections import Counter
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq
from typing import NamedTuple

MOST_NEW_LINES = 3
MOST_OLD_LINES = 5
_DOCSTRING = r"^[ \t]*[rR]?(?:\"\"\"(?s:.*?)\"\"\"|'''(?s:.*?)''')[ \t]*$"
_TOKEN = re.compile(rf"(?m){_DOCSTRING}|#.*|('[^'\n]*'|\"[^\"\n]*\"|\w+|[-+*/<>=!%]+|\S)")

_CLASS, _METHOD = re.compile(r"(@.*\n)*class "), re.compile(r"(?m)^(?=[ \t]+def )")


class Hunk(NamedTuple):
    """Lines `start` to `end` of the old text, counted from 0, and what takes their place."""

    start: int
    end: int
    new: list[str]


class Size(NamedTuple):
    """A change, in lines and in tokens."""

    new_lines: int
    old_lines: int
    added: int
    removed: int
    kept: int
    characters: int  # in the added tokens
    words: int  # that come or that go, whichever are more, without round brackets

    @property
    def is_small(self) -> bool:
        """Whether it is a few lines, and leaves most of the function as it was."""
        is_short = self.new_lines <= MOST_NEW_LINES and self.old_lines <= MOST_OLD_LINES
        room = self.kept * (2 if self.kept > 5 else 1)  # a bare `return` and a word are no attempt
        is_part = self.removed <= self.kept and self.added <= room and self.characters <= 200
        return is_short and is_part

    @property
    def is_slight(self) -> bool:
        """Whether it is a few tokens, and well under half of the answer."""
        return self.added <= 10 and self.characters <= 60 and 3 * self.added <= 2 * self.kept


def tokens(text: str) -> list[str]:
    """Return the words and signs of code that need not parse, without comments or docstrings."""
    return [token for token in _TOKEN.findall(text) if token]


def hunks(old: str, new: str) -> list[Hunk]:
    """Return the lines that differ."""
    before, after = old.split("\n"), new.split("\n")
    same = _shared(before, after)  # difflib is slow on many equal lines
    end = _shared(before[same:][::-1], after[same:][::-1])
    before, after = before[same : len(before) - end], after[same : len(after) - end]
    steps = SequenceMatcher(None, before, after, autojunk=len(before) > 300).get_opcodes()
    return [Hunk(same + a, same + b, after[c:d]) for step, a, b, c, d in steps if step != "equal"]


def _shared(first: list[str], second: list[str]) -> int:
    return sum(1 for _ in takewhile(bool, map(eq, first, second)))


def with_hunks(old: str, changes: list[Hunk]) -> str:
    """Return the text with these changes."""
    lines = old.split("\n")
    for start, end, new in sorted(changes, reverse=True):
        lines[start:end] = new
    return "\n".join(lines)


def measure(old: str, new: str) -> Size:
    """Return the size of the change from one text of a definition to another."""
    changes, before, after = hunks(old, new), tokens(old), tokens(new)
    if _CLASS.match(old):  # a method that is new isn't small because the others are as they were
        ours, theirs = _METHOD.split(old), _METHOD.split(new)
        before = tokens("".join(each for each in ours if each not in theirs))
        after = tokens("".join(each for each in theirs if each not in ours))
    added, removed = Counter(after) - Counter(before), Counter(before) - Counter(after)  # not moved
    header = after.index(")") + 2 if ")" in after else 0  # the student was given that
    lines = sum(len(each.new) for each in changes), sum(each.end - each.start for each in changes)
    kept, characters = len(before) - removed.total() - header, len("".join(added.elements()))
    words = max(each.total() - each["("] - each[")"] for each in (added, removed))
    return Size(*lines, added.total(), removed.total(), kept, characters, words)


def places(old: str, new: str) -> list[int]:
    """Return the old lines, from 1, that change. For a new line, it is the one next to it."""
    lines, found = old.split("\n"), set[int]()
    code = [number for number, line in enumerate(lines) if tokens(line)]
    for start, end, added in hunks(old, new):
        above, below = [n for n in code if n < start][-1:], [n for n in code if n >= end][:1]
        is_level = added and below and _indent(lines[below[0]]) >= _indent(added[0])
        changed = [number for number in range(start, end) if lines[number].strip()]
        found.update(changed or (below if is_level else above or below))
    return [number + 1 for number in sorted(found)]


def methods_at(text: str, lines: list[int]) -> list[str]:
    """Return the methods that hold these lines of a cell, which are counted from 1."""
    found, method, level = [], "", -1  # the level of a class's methods; 0 until it is known
    for number, line in enumerate(text.split("\n"), start=1):
        if re.match(r"[a-z]", line):
            method, level = "", 0 if line.startswith("class ") else -1
        elif (named := re.match(r"(\s+)def +(\w+)", line)) and level in (0, len(named[1])):
            method, level = named[2], len(named[1])
        found += [method] if method and number in lines else []
    return [*dict.fromkeys(found)]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
