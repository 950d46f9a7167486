"""Copying a model answer or a mistake out of its module, which here is this one."""

import math
from math import floor, pi  # noqa: F401

import pytest

from m269_grader.authoring.excerpt import excerpt
from m269_grader.course.errors import BadCheck
from solutions import mistake

HALF = 0.5


def half_circle():
    return 2 * pi * HALF


def area(radius):
    """Return the area."""
    # a comment
    return half_circle() * math.pow(radius, 2)


def is_even(n):
    return n == 0 or is_odd(n - 1)


def is_odd(n):
    return n != 0 and is_even(n - 1)


class Box:
    def size(self):
        return HALF

    def copy(self):
        return Box()


@mistake(Box, "empty", "A hint.")
class Empty(Box):
    def size(self):
        return 0


@mistake(Box, "double", "A hint.")
class Double(Box):
    def size(self):
        return 2 * super().size()


def defined(text, name):
    names = {}
    exec(text, names)
    return names[name]


def test_a_function_comes_after_just_the_helpers_that_it_needs():
    found = excerpt(area)
    assert list(found.helpers) == ["math", "pi", "HALF", "half_circle"]
    assert found.helpers["pi"] == "from math import pi"
    assert found.body == "# a comment\nreturn half_circle() * math.pow(radius, 2)"
    assert defined(found.whole("renamed"), "renamed")(1) == pi


def test_what_the_notebook_provides_is_left_out():
    assert list(excerpt(area, provided={"half_circle"}).helpers) == ["math"]


def test_a_helper_can_still_call_a_renamed_function():
    assert defined(excerpt(is_even).whole("even"), "even")(4)


@pytest.mark.parametrize(("wrong", "size"), [(Empty, 0), (Double, 1)])
def test_a_mistake_that_inherits_from_the_answer_is_a_whole_class(wrong, size):
    text = excerpt(wrong.function, answer=Box).whole("Box")
    box = defined(text, "Box")()
    assert "@mistake" not in text and box.size() == size and box.copy()


def test_only_a_top_level_definition_can_be_copied():
    with pytest.raises(BadCheck, match="top level of its module"):
        excerpt(lambda: 1)
