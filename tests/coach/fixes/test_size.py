"""How large a change is, and which lines are marked for it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from m269_coach.findings.places import methods_at
from m269_coach.fixes.size import Hunk, Size, hunks, measure, places, tokens, with_hunks
from tests.coach.fixes.slips import wrong_and_right

TOTAL = """\
def total(items):
    result = 0
    for item in items:
        result += item

    # done
    return result"""
STACK = """\
class Stack:
    def push(self, item):
        def check():
            return item
        self.items.append(check())

    def size(self):
        return len(self.items) + self.spare - self.used
def outside():
    def inner():
        pass"""
TEXTS = st.lists(st.sampled_from(["a", "b", "c", ""]), min_size=1).map("\n".join)


def changed(old, new, text=TOTAL):
    assert old in text
    return text, text.replace(old, new, 1)


def test_tokens_leave_out_comments_and_docstrings_and_need_no_valid_code():
    assert tokens('if a <= "b # c"  # why\n    """Two\n    lines."""\n(') == [
        "if",
        "a",
        "<=",
        '"b # c"',
        "(",
    ]


@given(TEXTS, TEXTS)
def test_the_hunks_turn_the_old_text_into_the_new(old, new):
    assert with_hunks(old, hunks(old, new)) == new


def test_separate_changes_are_separate_hunks():
    assert hunks("a\nb\nc\nd", "a\nB\nc") == [Hunk(1, 2, ["B"]), Hunk(3, 4, [])]


def test_a_change_is_counted_in_lines_and_tokens():
    size = measure(*changed("+= item", "+= abs(item)"))
    assert size == Size(
        new_lines=1, old_lines=1, added=3, removed=0, kept=13, characters=5, words=1
    )


def test_a_moved_line_adds_no_tokens():
    size = measure(*changed("    return result", "        return result"))
    assert (size.new_lines, size.added, size.removed) == (1, 0, 0)


@pytest.mark.parametrize(
    ("new", "is_small", "is_slight"),
    [
        ("1", True, True),
        ("0\n    a = 1\n    b = 2\n    c = 3", True, False),
        ("0\n    a\n    b\n    c\n    d", False, True),
        (repr("x" * 70), True, False),
        (repr("x" * 200), False, False),
        (" + ".join("1" * 15), False, False),
    ],
    ids=["a token", "three lines", "four lines", "a string", "a long string", "a long line"],
)
def test_only_a_few_short_lines_are_small_and_only_a_few_tokens_slight(new, is_small, is_slight):
    size = measure(*changed("0", new))
    assert (size.is_small, size.is_slight) == (is_small, is_slight)


@pytest.mark.parametrize(
    "slip",
    [
        "def f(a):\n    return «0→sum(a) // len(a)»",
        "def f(a):\n    «pass→return a»",
        "def f(a):\n    return «[b * b for b in a if b]→a»",
    ],
)
def test_a_change_that_is_most_of_the_function_is_not_small(slip):
    assert not measure(*wrong_and_right(slip)).is_small


def test_dropping_more_than_five_lines_is_not_small():
    padded = TOTAL.replace("    result", "    a\n" * 6 + "    result", 1)
    assert not measure(padded, TOTAL).is_small
    assert measure(padded.replace("    a\n", "", 1), TOTAL).is_small


def test_writing_a_whole_method_is_not_small_however_long_the_class():
    stub = STACK.partition("\ndef outside")[0] + "\n    def top(self):\n        pass"
    assert not measure(*changed("pass", "return self.items[-1]", stub)).is_small
    assert measure(*changed("+ self.spare", "- self.spare", stub)).is_small


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        ("+=", "-=", [4]),
        ("    result = 0\n", "", [2]),
        ("    result = 0", "    items = list(items)\n    result = 0", [2]),
        ("+= item\n", "+= item\n        break\n", [4]),
        ("    # done", "    result += 1\n    # done", [7]),
        ("return result", "return result\n    pass", [7]),
        ("item\n\n", "item\n", [4]),
    ],
    ids=["changed", "dropped", "above", "ending a block", "past a comment", "last", "blank"],
)
def test_the_marked_line_is_the_changed_one_or_the_code_next_to_a_new_one(old, new, lines):
    assert places(*changed(old, new)) == lines


@pytest.mark.parametrize(
    ("lines", "methods"),
    [([1], []), ([4], ["push"]), ([2, 5, 8], ["push", "size"]), ([9, 11], [])],
)
def test_a_line_belongs_to_its_method_and_never_to_an_inner_function(lines, methods):
    assert methods_at(STACK, lines) == methods


def test_the_methods_of_a_class_that_starts_with_an_inner_class_are_told_apart():
    inner = "    class Node:\n        def __init__(self):\n            pass\n"
    text = f"class Stack:\n{inner}    def pop(self):\n        pass\n{inner}"
    assert methods_at(text, [6]) == ["pop"]
    assert methods_at(text, [4, 9]) == []
