"""Editing by the tree's positions, so that all else stays as it was typed."""

import ast

import pytest

from m269_coach.fixes.edits.definition import Definition
from tests.coach.fixes.slips import observed


def replaced(expression, new):
    code = Definition(f"def f(): return {expression}")
    return code.replace(code.uses["x"][0], new).removeprefix("def f(): return ")


@pytest.mark.parametrize(
    ("expression", "new", "expected"),
    [
        ("x * 2", "a + b", "(a + b) * 2"),
        ("(x) * 2", "a + b", "(a + b) * 2"),
        ("x * 2", "(a + b)", "(a + b) * 2"),
        ("x * 2", "-a", "-a * 2"),
        ("x < 2", "a + b", "a + b < 2"),
        ("x < 2", "not a", "(not a) < 2"),
        ("x and y", "a or b", "(a or b) and y"),
        ("x + y", "a, b", "(a, b) + y"),
        ("x + y", "(a, b)", "(a, b) + y"),
        ("x.real", "-a", "(-a).real"),
        ("x[0]", "a + b", "(a + b)[0]"),
        ("x()", "a or b", "(a or b)()"),
        ("y[x]", "a + b", "y[a + b]"),
        ("x + y", "a +", "a + + y"),
    ],
)
def test_a_replacement_gets_brackets_only_where_its_place_needs_them(expression, new, expected):
    assert replaced(expression, new) == expected


def test_positions_are_right_after_letters_that_take_several_bytes():
    assert replaced("'é☃' + x + 'é'", "y") == "'é☃' + y + 'é'"


def test_a_name_inside_an_f_string_can_be_replaced():
    assert replaced("f'{x} and {y}'", "z") == "f'{z} and {y}'"


def test_a_node_with_no_position_has_no_text():
    assert Definition("def f(): pass").text_of(ast.Load()) == ""


def test_no_slot_is_above_a_docstring_or_after_a_jump_or_in_a_one_line_block():
    code = Definition('def f(a):\n    """Doc."""\n    if a: a = 1\n    return a')
    assert [(slot.line, slot.indent) for slot in code.slots] == [(2, "    "), (3, "    ")]


def test_a_statement_is_inserted_with_the_students_own_indent():
    code = Definition("def f(a):\n\tif a:\n\t\ta = 1")
    assert code.insert(code.slots[-1], "b = 2") == "def f(a):\n\tif a:\n\t\ta = 1\n\t\tb = 2"


def test_each_method_has_its_own_variables_and_is_edited_in_the_whole_class():
    code = Definition("class C:\n    def f(self, a): return a\n    def g(self): b = 1")
    assert (code.parameters, code.variables, [*code.uses]) == ([], ["a", "b"], ["a", "b"])
    first, second = code.parts()
    assert (first.name, first.variables, [*first.uses]) == ("f", ["a"], ["a"])
    assert second.replace(second.names[0], "c") == code.text.replace("b =", "c =")


def test_a_variable_that_was_never_seen_may_be_of_any_type():
    code = observed("def f(a, b):\n    if a:\n        c = 1", "f(0, 'x')")
    assert code.variables_of_type(str) == ["b", "c"]
