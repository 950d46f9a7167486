"""A None is explained only where the function's text shows why."""

import ast
import textwrap

import pytest

from m269_coach.findings.evidence import OwnCode
from m269_coach.findings.returns_none import may_lack_a_return, why_none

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


@pytest.mark.parametrize(
    ("body", "may_lack"),
    [
        ("b = a", True),
        ("if a: return 1", True),
        ("if a: return\nreturn 1", True),
        ("for b in a: return b", True),
        ("while True:\n    if a: break\n    return 1", True),
        ("try: return a[0]\nexcept IndexError: pass", True),
        ("return helper(a)", True),
        ("b = helper(a)\nreturn b", True),
        ("return None", False),
        ("for b in a: return None", False),
        ("return a.winner", False),
        ("b = a.reverse()\nreturn b", False),
        ("helper(a)\nreturn a", False),
        ("if a: return a[0]\nelse: raise ValueError", False),
        ("while True:\n    if a: return a[0]", False),
        ("try: return a[0]\nexcept IndexError: return a", False),
        ("return f(a[1:]) if a else None", False),
        ("return f(a)", False),
    ],
)
def test_a_missing_return_is_suspected_only_if_some_path_lacks_one(body, may_lack):
    code = [
        OwnCode("f", f"def f(a):\n{textwrap.indent(body, '    ')}"),
        OwnCode("helper", "def helper(a): a.clear()"),
    ]
    assert may_lack_a_return(code, "f([])") is may_lack


def test_in_a_class_only_the_last_method_called_is_suspected():
    code = [OwnCode("Box", "class Box:\n    def put(self): pass\n    def get(self): return self.x")]
    assert may_lack_a_return(code, "b = Box(); b.get(); b.put()")
    assert not may_lack_a_return(code, "b = Box(); b.put(); b.get()")


def test_a_chain_of_elif_deeper_than_the_stack_is_no_error():
    chain = "        if a: return 1\n" + "        elif a: return 2\n" * 1100
    assert not may_lack_a_return([OwnCode("f", f"def f(a):\n    with a:\n{chain}")], "f(0)")
