"""A definition without its comments or its own choice of names, and the way back.

The search gets this form. So code that differs only in those ways is searched once, and gets the
same fix whoever's work came first.
"""

import ast
import builtins
import io
import re
import tokenize
from collections import Counter
from collections.abc import Collection, Mapping

from m269_coach.fixes.size import Hunk, hunks, with_hunks
from m269_grader.analysis.statements import DEFINITIONS

# Such a comment stays, since a fix may be to make it code again.
LIKE_CODE = re.compile(r"\s*# ?\s*(return\b|break$|continue$|[\w.\[\]]+( *[-+*]?=[^=]|\(.*\)$))")
NOT_CODE = (tokenize.NL, tokenize.NEWLINE, tokenize.INDENT, tokenize.DEDENT, tokenize.ENDMARKER)


class Canonical:
    r"""The form of one definition that is searched.

    >>> typed = "def f(n):\n    # add one\n    total = n - 1  # here\n    return total"
    >>> form = Canonical(typed, kept_names=["n"])
    >>> form.text
    'def f(n):\n    v0_ = n - 1\n    return v0_'
    >>> print(form.as_typed(form.text.replace("-", "+")))
    def f(n):
        # add one
        total = n + 1  # here
        return total
    """

    def __init__(self, typed: str, kept_names: Collection[str]) -> None:
        """Work out the form. Variables that have one of the `kept_names` aren't renamed."""
        self.typed, tree = typed, ast.parse(typed)
        lines = typed.split("\n")
        self.numbers, starts = _code_lines(typed, tree)
        self.comments = {at: lines[at][len(lines[at][:start].rstrip()) :] for at, start in starts}
        text = "\n".join(lines[at].removesuffix(self.comments.get(at, "")) for at in self.numbers)
        names = [name for name in _own_variables(tree, text) if name not in kept_names]
        self.names = {f"v{number}_": name for number, name in enumerate(names)}
        self.text = _renamed(text, {name: new for new, name in self.names.items()})

    def as_typed(self, edited: str) -> str:
        """Return the student's own text, with the changes that were made to this form of it."""
        lines, changes = self.text.split("\n"), []
        for start, end, new in hunks(self.text, edited):
            new = [_renamed(line, self.names) for line in new]
            for at in self.numbers[start:end]:
                kept = [line + self.comments.get(at, "") for line in new[:1]]
                changes.append(Hunk(at, at + 1, kept))
                new = new[1:]
            is_first_in_block = start == end < len(lines) and lines[end - 1].endswith(":")
            at = self.numbers[end] if is_first_in_block or not end else self.numbers[end - 1] + 1
            changes.append(Hunk(at, at, new))
        return with_hunks(self.typed, changes)


def _code_lines(text: str, tree: ast.Module) -> tuple[list[int], list[tuple[int, int]]]:
    """Return the indexes of the lines to keep, and the index and column of each comment on one."""
    numbers, comments = set[int](), []
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        at = token.start[0] - 1
        if token.type != tokenize.COMMENT:
            numbers.update([] if token.type in NOT_CODE else range(at, token.end[0]))
        elif at in numbers:
            comments.append((at, token.start[1]))
        elif LIKE_CODE.match(token.line):
            numbers.add(at)
    for node in ast.walk(tree):
        if isinstance(node, DEFINITIONS) and ast.get_docstring(node) is not None and node.body[1:]:
            docstring, following = node.body[:2]
            if node.lineno < docstring.lineno and (docstring.end_lineno or 0) < following.lineno:
                numbers -= {*range(docstring.lineno - 1, docstring.end_lineno or 0)}
    return sorted(numbers), comments


def _own_variables(tree: ast.Module, text: str) -> list[str]:
    """Return the variables that can be renamed wherever their names are in the text, in order."""
    nodes = [*ast.walk(tree)]
    names = [node for node in nodes if isinstance(node, ast.Name)]
    parameters = [node.arg for node in nodes if isinstance(node, ast.arg)]
    bound = {*parameters, *(name.id for name in names if isinstance(name.ctx, ast.Store))}
    uses = Counter([*parameters, *(name.id for name in names)])
    words = Counter(re.findall(r"\w+", text))
    if any(re.fullmatch(r"v\d+_+", word) for word in words):
        return []
    own = bound - {"self", *vars(builtins)}
    return [word for word, count in words.items() if word in own and count == uses[word]]


def _renamed(text: str, names: Mapping[str, str]) -> str:
    """Return a text with each of these words replaced."""
    return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), text)
