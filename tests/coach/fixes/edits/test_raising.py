"""Each way of failing to raise an error has an edit that raises it."""

import pytest

from m269_coach.fixes.edits import raising
from m269_coach.fixes.edits.definition import LIKELY, POSSIBLE
from tests.coach.fixes.slips import observed, tier_of_fix

SLIPS = {
    "another error": ("    raise «KeyError→ValueError»('no')", "1, 2", LIKELY),
    "an error that is returned": ("    «return→raise» ValueError('no')", "1, 2", LIKELY),
    "two errors that are returned": (
        "    try: «return→raise» KeyError()\n    except KeyError: «return→raise» ValueError()",
        "1, 2",
        LIKELY,
    ),
    "a message that is printed": ("    «print('no')→raise ValueError»", "1, 2", LIKELY),
    "None that is returned": ("    «return None→raise ValueError»", "1, 2", LIKELY),
    "nothing at the end": ("    if a: return a«→\n    raise ValueError»", "0, 0", POSSIBLE),
    "no else": ("    if a: return a«→\n    else: raise ValueError»", "0, 0", POSSIBLE),
    "no check for empty": ("«→    if not a: raise ValueError\n»    return a", "[], 0", LIKELY),
    "no check for negative": ("«→    if b < 0: raise ValueError\n»    return b", "0, -1", LIKELY),
    "no check for missing": (
        "«→    if b not in a: raise ValueError\n»    return b",
        "[], 1",
        LIKELY,
    ),
}


@pytest.mark.parametrize(("body", "arguments", "tier"), SLIPS.values(), ids=SLIPS)
def test_a_slip_is_undone_at_its_tier(body, arguments, tier):
    slip, call = f"def f(a, b):\n{body}", f"f({arguments})"
    assert tier_of_fix(lambda code: raising.edits(code, ["ValueError"]), slip, call) == tier


def test_a_method_may_check_its_objects_attributes():
    slip = """
    class Stack:
        def __init__(self):
            self.items = []
        def peek(self):«→
            if not self.items: raise IndexError»
            return self.items[-1:]
    """

    def edits(code):
        return raising.edits(code.parts()[1], ["IndexError"])

    assert tier_of_fix(edits, slip, "Stack().peek()") == LIKELY


def test_nothing_is_raised_if_no_case_expects_an_error():
    assert [*raising.edits(observed("def f(a):\n    return a", "f(1)"), [])] == []
