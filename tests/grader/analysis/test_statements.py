"""Which statements could carry something from one call to the next."""

import pytest

from m269_grader.analysis.statements import statements


@pytest.mark.parametrize(
    "code",
    [
        "LIMIT = 4",
        "CUPS = ('1', '2')",
        "Counts = dict[str, list[int]]",
        "play = other",
        "import re",
        "class Stack:\n def __init__(self): self.items = []",
    ],
)
def test_a_constant_or_an_alias_keeps_no_state(code):
    assert not statements(code)[0].may_keep_state


@pytest.mark.parametrize(
    "code",
    [
        "SEEN: Counts = {}",
        "seen = dict()",
        "pair = ([], [])",
        "rest = CODES[1:]",
        "first, *rest = 'abc'",
        "class Memory: seen = []",
        "class Memory:\n def play(self): Memory.last = 1",
        "def play(seen={}): pass",
    ],
)
def test_whatever_makes_a_container_may(code):
    assert statements(code)[0].may_keep_state
