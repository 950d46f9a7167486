"""Signs of a fault are counted, and ordinary code has none."""

import pytest

from m269_coach.fixes.edits.smells import smells


@pytest.mark.parametrize(
    ("body", "count"),
    [
        ("return a", 0),
        ("return [[] for _ in a]", 0),
        ("'Doc.'; print(a); yield a", 0),
        ("import math as m; return m.sqrt(a) + helper(a) + f(a)", 0),
        ("try: return a\n    except ValueError as error: return error", 0),
        ("sorted(a); return a", 1),
        ("a.lower(); return a", 1),
        ("a == 1; return a", 1),
        ("return a + b + b", 1),
        ("b = 1; return a", 1),
        ("b = []; b.append(a); return a", 1),
        ("b = {}; b[a] = 1; return a", 1),
        ("raise KeyError(int(a))", 1),
        ("return b", 2),
    ],
)
def test_idle_statements_undefined_names_and_unused_variables_are_counted(body, count):
    assert smells(f"def f(a):\n    {body}", outside=["helper"]) == count
