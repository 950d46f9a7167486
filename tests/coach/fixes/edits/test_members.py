"""Each slip that only a class can have has an edit that undoes it."""

import pytest

from m269_coach.fixes.edits import members
from m269_coach.fixes.edits.definition import LIKELY, POSSIBLE, UNLIKELY
from tests.coach.fixes.slips import observed, tier_of_fix

QUEUE = """\
class Queue:
    def __init__(self):
        self.items = []
        self.count = 0
    def add(self, item):
        self.items.append(item)
        self.count += 1
    def take(self):
        self.count -= 1
        return self.items.pop(0)
    def size(self):
        return self.count
    def is_empty(self):
        return self.size() == 0"""
LINKED = """\
class Node:
    def __init__(self, item):
        self.item, self.next = item, None
class Queue:
    def __init__(self):
        self.head = None
        self.tail = None
    def add(self, item):
        node = Node(item)
        if self.tail:
            self.tail.next = node
        else:
            self.head = node
        self.tail = node
    def take(self):
        node = self.head
        self.head = node.next
        if not self.head: self.tail = None
        return node.item"""
USE = "q = Queue(); q.add(1); q.add(2)\n"
COUNTED = USE + "q.take(), q.size(), q.is_empty(), q.take()"
EMPTIED = USE + "q.take(), q.take(), q.add(3), q.take()"
# Right code, a part of it, that part with the slip, and the tier of its fix.
SLIPS = {
    "too few underscores": (QUEUE, "__init__", "_init_", LIKELY),
    "a misspelt method": (QUEUE, "def take", "def tak", LIKELY),
    "no self before another parameter": (QUEUE, "add(self, ", "add(", LIKELY),
    "no self as the only parameter": (QUEUE, "size(self)", "size()", LIKELY),
    "no self before an attribute": (QUEUE, "self.count = 0", "count = 0", LIKELY),
    "no self before a method": (QUEUE, "self.size()", "size()", LIKELY),
    "self passed as well": (QUEUE, "self.size()", "self.size(self)", LIKELY),
    "another attribute": (QUEUE, "return self.count", "return self.items", LIKELY),
    "a constant for an attribute": (QUEUE, "return self.count", "return 0", POSSIBLE),
    "taking from the wrong end": (QUEUE, "pop(0)", "pop()", LIKELY),
    "looking for taking": (QUEUE, ".pop(0)", "[0]", LIKELY),
    "a count that isn't lowered": (QUEUE, "        self.count -= 1\n", "", LIKELY),
    "a link too few": (LINKED, "= node.next", "= node", POSSIBLE),
    "a link too many": (LINKED, "node = self.head", "node = self.head.next", POSSIBLE),
    "a tail that isn't moved": (LINKED, "        self.tail = node\n", "", POSSIBLE),
    "a tail that outlives the head": (
        LINKED,
        "        if not self.head: self.tail = None\n",
        "",
        UNLIKELY,
    ),
}


def edits(code):
    return members.edits(code, {"add", "take", "size", "is_empty"})


@pytest.mark.parametrize(("right", "part", "wrong_part", "tier"), SLIPS.values(), ids=SLIPS)
def test_a_slip_is_undone_at_its_tier(right, part, wrong_part, tier):
    slip = right.replace(part, f"«{wrong_part}→{part}»", 1)
    assert tier_of_fix(edits, slip, COUNTED if right is QUEUE else EMPTIED) == tier


@pytest.mark.parametrize(
    "start",
    [
        "    «items = []→def __init__(self):\n        self.items = []»",
        "    items = []\n    def __init__(self):«→\n        self.items = []»\n        pass",
    ],
    ids=["with no initialiser", "with one"],
)
def test_a_list_that_all_objects_share_is_given_to_each(start):
    slip = f"class Queue:\n{start}\n    def add(self):\n        self.items.append(1)"
    assert tier_of_fix(edits, slip, "Queue().add()\nQueue().items") == LIKELY


def test_a_method_that_the_cases_call_keeps_its_name():
    code = observed("class Bag:\n    def size(self):\n        return 0", "Bag().size()")
    assert any("def sizes(" in edit.text for edit in members.edits(code, {"sizes"}))
    assert not any("def sizes(" in edit.text for edit in members.edits(code, {"size", "sizes"}))
