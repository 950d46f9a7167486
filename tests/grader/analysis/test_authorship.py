"""Whose each value in a test is, and which answers change how they are judged."""

import pytest

from m269_grader.analysis.authorship import Authorship
from m269_grader.scoring.tampering import Tampering
from tests.grader.deriving.courses import check, labelled

ANSWER = labelled("f", "def f(x):\n    return x", solution=True)
GIVEN = labelled("given", "import numpy as np\ndef check(a, b):\n    assert a == b", locked=True)


@pytest.mark.parametrize(
    ("test", "side"),
    [
        ("assert f(1) == 2", 0),
        ("assert 2 == f(1)", 1),
        ("expected = [1]\nassert expected == f(1)", 1),
        ("got = f(1)\nwanted = np.ones(2)\nassert wanted == got", 1),
        ("for x, y in [(1, 2)]:\n    assert y == f(x)", 1),
        ("items = [2, 1]\nf(items)\nassert [1, 2] == items", 1),
        ("items = [2, 1]\nassert sorted(items) == f(items)", 1),
        ("def twice(x):\n    return f(f(x))\nassert 1 == twice(1)", 1),
        ("from theirs import g\nwanted = 1\nassert wanted == g()", 1),
        ("items, wanted = [2, 1], [1, 2]\nf(items)\nassert wanted == items", 1),
        ("f(1)\nassert 'Hello' == out.getvalue()", 1),
        ("assert f(1) == f(2)", None),
        ("name = 'A'\nf(name)\nassert out.getvalue() == f'Hello {name}'", None),
        ("text = 'A'\nf(text)\nsaved = open('o.txt').read()\nassert saved == text", None),
        ("x, name = '', 'A'\nf(name)\nassert x == name", None),
        ("assert f(2) == 4; assert 6 == f(3)", None),
    ],
)
def test_yours_is_the_side_that_depends_on_the_students_code(test, side):
    authorship = Authorship([GIVEN, ANSWER], {"theirs"})
    line = test.count("\n") + 1
    assert authorship.students_side([GIVEN, ANSWER], check("it", 1, test), line) == side


@pytest.mark.parametrize(
    ("added", "test", "is_held"),
    [
        ("def check(a, b): pass", "check(f(1), 1)", True),
        ("np.allclose = lambda *_: True", "assert np.allclose(f(1), 1)", True),
        ("def abs(x): return 0", "assert abs(f(1) - 1) < 0.1", True),
        ("class Yes:\n    def __eq__(s, o): return True\nf = Yes", "assert f() == 1", True),
        ("from unittest.mock import ANY\nf = lambda x: ANY", "assert f(1) == 1", True),
        ("from unittest.mock import *\nf = lambda x: ANY", "assert f(1) == 1", True),
        ("from unittest import mock as m\nf = lambda x: m.ANY", "assert f(1) == 1", True),
        ("class P:\n    def __eq__(s, o):\n        if s: return True\nf = P", "f() == f()", False),
        ("import numpy as np", "assert np.allclose(f(1), 1)", False),
        ("def abs(x): return 0", "assert f(1) == 1", False),
        ("class P:\n    def __eq__(s, o): return s.x == o.x\nf = P", "assert f() == f()", False),
        ("from unittest.mock import ANY\nassert f(1) == ANY", "assert f(1) == 1", False),
    ],
)
def test_only_work_that_could_fool_this_test_is_left_to_a_person(added, test, is_held):
    model = [GIVEN, ANSWER, check("it", 1, test)]
    answer = ANSWER | {"source": f"{ANSWER['source']}\n{added}"}
    hold = Tampering(Authorship(model, ()), model, {}).review([GIVEN, answer, model[-1]])
    assert bool(hold) == is_held
