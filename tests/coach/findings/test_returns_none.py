"""A None is explained only where the function's text shows why."""

import ast

import pytest

from m269_coach.findings.returns_none import why_none

SORT = "`a.sort()` changes `a` in place and gives None, which you then return."
PRINT = "`print` shows its values and gives None, which you then return."
STACK = """\
class Stack:
    def push(self, a): return a.sort()
    def show(self): return print(self)
    def size(self): return 0"""


@pytest.mark.parametrize(
    ("body", "sentence"),
    [
        ("return a.sort()", SORT),
        ("b = a.sort(); return b", SORT),
        ("if a: return print(a)", PRINT),
        ("a.sort(); print(a); return a", ""),
        ("b = a.sort(); return a", ""),
        ("b = a.sort(); b = a; return b", ""),
        ("return a.pop()", ""),
        ("return", ""),
    ],
)
def test_only_a_returned_call_that_gives_none_is_blamed(body, sentence):
    found = why_none(ast.parse(f"def f(a):\n    {body}").body[0])
    assert (found[0] if found else "") == sentence


@pytest.mark.parametrize(
    ("case", "sentence"),
    [
        ("s.show()\ns.push([1])", SORT),
        ("s.push([1])\ns.show()", PRINT),
        ("s.push([1])\ns.size()", ""),
        ("s.unknown()", ""),
        ("Stack()", ""),
    ],
)
def test_in_a_class_only_the_method_that_ends_the_case_is_blamed(case, sentence):
    found = why_none(ast.parse(STACK).body[0], case)
    assert (found[0] if found else "") == sentence
