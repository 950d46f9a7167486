"""Telling a function or class that isn't written yet."""

import ast

import pytest

from m269_coach.findings import stubs


@pytest.mark.parametrize(
    ("code", "is_stub"),
    [
        ("def f(): pass", True),
        ("def f(): ...", True),
        ("def f(): 'Say what it does.'; raise NotImplementedError()", True),
        ("def f(): raise NotImplementedError", True),
        ("class C:\n size = 0\n def a(self): pass\n def b(self): ...", True),
        ("def f(): raise ValueError()", False),
        ("def f(): raise", False),
        ("def f(): return None", False),
        ("class C:\n def a(self): pass\n def b(self): return 1", False),
        ("class C: pass", False),
        ("f = None", False),
    ],
)
def test_a_stub_has_nothing_but_placeholders(code, is_stub):
    assert stubs.is_stub(ast.parse(code).body[0]) == is_stub


def test_given_lines_can_come_before_the_placeholder():
    waiting, written = ast.parse("def f(): x = 1; pass\ndef g(): pass; return 1").body
    assert stubs.ends_as_stub(waiting) and not stubs.is_stub(waiting)
    assert not stubs.ends_as_stub(written)
