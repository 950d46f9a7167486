"""What only the hidden tests know, and so no new input or its result may hold."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from m269_grader.analysis.names import parse

TOKEN = re.compile(r"[^\W\d_]{3,}|\b[A-Z][a-z]\b|\d+(?:\.\d+)?")
PLAIN_WORDS = {"true", "false", "none", "nan", "inf"}
COMMON = 20  # any test may have a whole number up to this
TELLING = 5  # letters. A word that shares so long a part with a secret one gives it away


def tokens_in(text: str) -> set[str]:
    """Return the words and numbers of a text that could be someone's own, in a standard form.

    >>> sorted(tokens_in("Top 10 of 365.0, or 0.5 and 2.75"))
    ['2.75', '365', 'and', 'top']
    """
    found = {each.lower().removesuffix(".0") for each in TOKEN.findall(text.replace("\\n", " "))}
    common = {each for each in found if re.fullmatch(r"\d\.\d", each)} | {
        *map(str, range(COMMON + 1))
    }
    return found - common - PLAIN_WORDS


@dataclass(frozen=True)
class Secrets:
    """Words and numbers that students can't see.

    >>> secrets = Secrets.of(["assert f('zebra', 7919) == 3"], public="Try f('cat', 1).")
    >>> secrets.are_in("f('zebras', 2)"), secrets.are_in("f('cat', 3)")
    (True, False)
    """

    tokens: frozenset[str]
    public: frozenset[str]

    @classmethod
    def of(cls, tests: Iterable[str], public: str) -> "Secrets":
        """Return the values that these tests hold, apart from any that the `public` text has."""
        trees = filter(None, (parse(test)[1] for test in tests))
        values = [n.value for tree in trees for n in ast.walk(tree) if isinstance(n, ast.Constant)]
        known = frozenset(tokens_in(public))
        return cls(frozenset(tokens_in(" ".join(map(str, values))) - known), known)

    def and_those_in(self, text: str) -> "Secrets":
        """Return these secrets, and whatever in a text isn't public."""
        return Secrets(self.tokens | tokens_in(text) - self.public, self.public)

    @cached_property
    def _parts(self) -> set[str]:
        """Each telling part of a secret word or number."""
        return {part for token in self.tokens for part in _parts_of(token)}

    def are_in(self, text: str) -> bool:
        """Tell whether a text has a secret, or much of one."""
        found = tokens_in(text) - self.public
        parts = (part for token in found if token.isalpha() for part in _parts_of(token))
        return not (found.isdisjoint(self.tokens) and self._parts.isdisjoint(parts))


def _parts_of(token: str) -> list[str]:
    """Return each run of TELLING characters in a token."""
    return [token[at : at + TELLING] for at in range(len(token) - TELLING + 1)]
