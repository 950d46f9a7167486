import pytest

from tests import tiny
from tests.helpers import edited, findings


def test_findings_csv_has_a_row_for_each_function_that_lost_marks_and_no_other(tiny_class):
    assert findings(tiny_class, tiny.NAME).keys() == {
        *(
            (s, "largest")
            for s in ("zero", "zero_too", "'=short", "short_too", "constant", "blank")
        ),
        *((s, "spread") for s in ("long", "syntax", "blank")),
    }


def test_a_row_has_the_failing_call_the_mistake_and_the_fix(tiny_class):
    assert findings(tiny_class, tiny.NAME)["zero", "largest"] == {
        "student": "zero",
        "function": "largest",
        "marks": "2",
        "max": "4",
        "call": "largest([-2])",
        "keys": "",
        "yours": "0",
        "expected": "'-2",
        "mistake": "the search starts from 0",
        "lines": "2",
        "mended": tiny.RIGHT["largest"],
    }


def test_a_students_value_is_short_and_never_a_formula(tiny_class):
    rows = findings(tiny_class, tiny.NAME)
    assert rows["constant", "largest"]["yours"] == "'-1"
    long = rows["long", "spread"]["yours"]
    assert long.endswith("...") and repr([0] * 999).startswith(long[:-3])


@pytest.mark.slow
def test_a_row_has_every_statement_of_a_call_and_the_keys_of_a_game(real_class, built):
    rows = findings(real_class)
    assert rows["slip", "record_guess"] == {
        "student": "slip",
        "function": "record_guess",
        "marks": "0",
        "max": "5",
        "call": "counts = {}\nrecord_guess(counts, '1', '1')\ncounts",
        "keys": "",
        "yours": "{'1': [-1, 0]}",
        "expected": "{'1': [1, 0]}",
        "mistake": "",
        "lines": "4",
        "mended": edited(built, "record_guess"),
    }
    assert [*rows["game", "play_interactive"]] == [*rows["slip", "record_guess"]]
    assert rows["game", "play_interactive"]["keys"] == "['1', 'q']"
