"""How large a change is, where it is, and whether it is small enough to be called a fix."""

import re
from collections import Counter
from difflib import SequenceMatcher
from typing import NamedTuple

MOST_NEW_LINES = 3
MOST_OLD_LINES = 5
MOST_CHARACTERS = 200  # in the added tokens, or one string could hold a whole answer
BARE_TOKENS = 5  # a body of so few, such as `return` and a word, is hardly an attempt
SLIGHT_TOKENS, SLIGHT_CHARACTERS = 10, 60  # about one short line
MANY_LINES = 300  # above this, difflib may pass over common lines, or it would be slow

_DOCSTRING = r"^[ \t]*[rR]?(?:\"\"\"(?s:.*?)\"\"\"|'''(?s:.*?)''')[ \t]*$"
_TOKEN = re.compile(rf"(?m){_DOCSTRING}|#.*|('[^'\n]*'|\"[^\"\n]*\"|\w+|[-+*/<>=!%]+|\S)")
_CLASS_HEADER = re.compile(r"(@.*\n)*class ")
_METHOD_START = re.compile(r"(?m)^(?=[ \t]+def )")


class Hunk(NamedTuple):
    r"""Lines `start` to `end` of the old text, counted from 0, and what takes their place.

    >>> hunks("a\nb\nc", "a\nB\nc")
    [Hunk(start=1, end=2, new=['B'])]
    """

    start: int
    end: int
    new: list[str]


class Size(NamedTuple):
    r"""The size of a change, in lines and in tokens.

    >>> size = measure("def f(a, b):\n    return a < b", "def f(a, b):\n    return a <= b")
    >>> size.new_lines, size.added, size.removed, size.kept, size.is_small
    (1, 1, 1, 3, True)
    """

    new_lines: int
    old_lines: int
    added: int
    removed: int
    kept: int  # not counting the header, which the student was given
    characters: int  # in the added tokens
    words: int  # the tokens that come or that go, whichever are more, without round brackets

    @property
    def is_small(self) -> bool:
        """Whether the change is a few lines, and leaves most of the function as it was.

        A larger change would be a new answer, so it isn't offered as a fix of the student's own.
        """
        most_added = 2 * self.kept if self.kept > BARE_TOKENS else self.kept
        return (
            self.new_lines <= MOST_NEW_LINES
            and self.old_lines <= MOST_OLD_LINES
            and self.removed <= self.kept
            and self.added <= most_added
            and self.characters <= MOST_CHARACTERS
        )

    @property
    def is_slight(self) -> bool:
        """Whether the change is a few tokens, and well under half of the answer.

        A fault that one such edit puts right is a slip, for which some marks may be given back.
        """
        return (
            self.added <= SLIGHT_TOKENS
            and self.characters <= SLIGHT_CHARACTERS
            and 3 * self.added <= 2 * self.kept
        )


def tokens(text: str) -> list[str]:
    """Return the words and signs of code that need not parse, without comments or docstrings."""
    return [token for token in _TOKEN.findall(text) if token]


def indent_of(line: str) -> str:
    """Return the white space at the start of a line."""
    return line[: len(line) - len(line.lstrip())]


def hunks(old: str, new: str) -> list[Hunk]:
    """Return each run of lines that differs between two texts."""
    # difflib is slow on many equal lines, so those at both ends are cut off first.
    head, end, after = change_between(lines := old.split("\n"), new.split("\n"))
    before = lines[head:end]
    matcher = SequenceMatcher(None, before, after, autojunk=len(before) > MANY_LINES)
    return [
        Hunk(start=head + old_start, end=head + old_end, new=after[new_start:new_end])
        for action, old_start, old_end, new_start, new_end in matcher.get_opcodes()
        if action != "equal"
    ]


def change_between(before: list[str], after: list[str]) -> Hunk:
    """Return the one run of lines outside which two texts are equal."""
    head = _count_equal_at_start(before, after)
    tail = _count_equal_at_start(before[head:][::-1], after[head:][::-1])
    return Hunk(head, len(before) - tail, after[head : len(after) - tail])


def _count_equal_at_start(first: list[str], second: list[str]) -> int:
    """Return how many lines two lists share before their first difference."""
    for count, (one, other) in enumerate(zip(first, second)):
        if one != other:
            return count
    return min(len(first), len(second))


def with_hunks(old: str, changes: list[Hunk]) -> str:
    """Return the old text with these changes made to it."""
    lines = old.split("\n")
    for start, end, new in sorted(changes, reverse=True):
        lines[start:end] = new
    return "\n".join(lines)


def measure(old: str, new: str) -> Size:
    """Return the size of the change from one text of a definition to another."""
    changes = hunks(old, new)
    if _CLASS_HEADER.match(old):  # a new method isn't small because the others are as they were
        old, new = _changed_methods(old, new), _changed_methods(new, old)
    before, after = tokens(old), tokens(new)
    # A token that only moves is neither added nor removed.
    added, removed = Counter(after) - Counter(before), Counter(before) - Counter(after)
    header_length = after.index(")") + 2 if ")" in after else 0  # up to its `):`
    return Size(
        new_lines=sum(len(hunk.new) for hunk in changes),
        old_lines=sum(hunk.end - hunk.start for hunk in changes),
        added=added.total(),
        removed=removed.total(),
        kept=len(before) - removed.total() - header_length,
        characters=len("".join(added.elements())),
        words=max(counts.total() - counts["("] - counts[")"] for counts in (added, removed)),
    )


def _changed_methods(text: str, other: str) -> str:
    """Return the text of a class, without the methods that are the same in the `other` text.

    A fix to a class is then measured against only the methods that it changes.
    """
    other_methods = _METHOD_START.split(other)
    return "".join(method for method in _METHOD_START.split(text) if method not in other_methods)


def places(old: str, new: str) -> list[int]:
    """Return the numbers, from 1, of the old lines that change or that a new line goes next to.

    These are the lines that are pointed out to a student, to show where a fix is.
    """
    lines = old.split("\n")
    indexes: set[int] = set()
    for hunk in hunks(old, new):
        changed = [index for index in range(hunk.start, hunk.end) if lines[index].strip()]
        indexes.update(changed or _neighbour(lines, hunk))
    return [index + 1 for index in sorted(indexes)]


def _neighbour(lines: list[str], hunk: Hunk) -> list[int]:
    """Return the index of the line of code to mark for an insertion, in a list of at most one.

    It is the line below, unless the new lines end a block that is indented more deeply.
    """
    code = [index for index, line in enumerate(lines) if tokens(line)]
    above = [index for index in code if index < hunk.start][-1:]
    below = [index for index in code if index >= hunk.end][:1]
    if hunk.new and below and len(indent_of(lines[below[0]])) >= len(indent_of(hunk.new[0])):
        return below
    return above or below
