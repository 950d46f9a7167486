import numpy as np
import pandas as pd
import pytest

from m269_grader.diagnosis.cells.differences import difference
from m269_grader.recording.subject import DTYPES, Variable
from m269_util import plain

TABLE = pd.DataFrame({"town": ["Ely", "Rye"], "count": [4711, 815]})


def variable(value):
    return Variable(plain(value), type(value).__name__, eval(DTYPES.format("value")))


@pytest.mark.parametrize(
    ("yours", "model", "said"),
    [
        (None, 4711, "is None"),
        ("4711", 4711, "has the type str"),
        (3, 4711, "has another value"),
        ([815, 4711], [4711, 815], "in another order"),
        ({"a": 1}, {"a": 4711}, "the same keys"),
        (np.zeros((2, 1)), np.array([4711.0, 815]), "has the shape (2, 1)"),
        (TABLE[["town"]], TABLE, "has no column 'count'"),
        (TABLE.head(1), TABLE, "has 1 row(s)"),
        (TABLE.assign(count=["a", "b"]), TABLE, "has a column 'count' of the type"),
        (TABLE.assign(count=[1, 2]), TABLE, "the values of its column 'count'"),
    ],
)
def test_a_difference_is_named_without_the_model_answers_values(yours, model, said):
    found = difference(variable(yours), variable(model), is_secret=lambda _: False)
    assert said in found and "4711" not in found and "815" not in found


def test_a_column_that_only_a_hidden_test_names_is_not_named():
    found = difference(variable(TABLE[["town"]]), variable(TABLE), is_secret=lambda _: True)
    assert found == "lacks a column that the model answer's has"


def test_equal_values_have_none():
    assert difference(variable(TABLE.copy()), variable(TABLE), is_secret=lambda _: False) == ""
