import numpy as np
import pandas as pd
import pytest

from m269_coach.recorded import Alike, Leniency
from m269_grader.auditing.asserting import assertion
from m269_util import Case, Raises, plain

TABLE = pd.DataFrame({"a": [1, 2], "b": [0.5, 1.5]})


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (True, False),
        (None, 0),
        (-0.25, 0.25),
        (float("nan"), 1.0),
        (set(), {1}),
        ([*range(100)], [*range(99)]),
        ([*range(100)], [*range(99), 0]),
        ("a" * 100, "a" * 99 + "b"),
        ({"mean": (1, 0.5)}, {"mean": (1, 0.6)}),
        (np.array([[1.0, 2.0]]), np.array([1.0, 2.0])),
        (np.array([[1.0, 2.0]]), np.array([[1.0, 3.0]])),
        (TABLE["b"], TABLE["b"] * 2),
        (TABLE, TABLE.head(1)),
        (TABLE, TABLE.rename(columns={"a": "c"})),
        (TABLE, TABLE.assign(b=[0.5, 2.5])),
    ],
)
def test_an_assertion_passes_the_right_value_and_fails_the_wrong_one(right, wrong):
    code = assertion(Case("f()", Alike(plain(right))), plain(wrong))
    exec(code, {"f": lambda: right})
    with pytest.raises(AssertionError):
        exec(code, {"f": lambda: wrong})


def test_it_asks_for_no_order_that_the_tests_do_not():
    case = Case("f()", Alike([10, 2], leniency=Leniency(any_order=True)))
    assert assertion(case, wrong=[2]) == "assert sorted(f()) == [2, 10]"


def test_an_error_is_asked_for_after_the_lines_that_lead_up_to_it():
    code = assertion(Case("text = given\nint(text)", Raises("ValueError")))
    exec(code, {"given": "x"})
    with pytest.raises(AssertionError):
        exec(code, {"given": "1"})
