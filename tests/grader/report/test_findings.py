from tests.helpers import edited, findings, graded, work


def test_findings_csv_has_a_row_of_text_for_each_function_that_lost_marks(course):
    slip = edited(course, "record_guess", "+= 1", "-= 1")
    works = {
        "=right": work(course),
        "=slip": work(course, record_guess=slip),
        "minus": work(course, next_placement="def next_placement(d, p):\n    return -1"),
        "long": work(course, next_placement="def next_placement(d, p):\n    return [0] * 999"),
        "game": work(course, play_interactive=edited(course, "play_interactive", "Wrong", "Good")),
    }
    graded(course, works)
    rows = findings(course)
    assert len(rows) == 4 and rows["'=slip", "record_guess"] == {
        "student": "'=slip",
        "function": "record_guess",
        "marks": "0",
        "max": "5",
        "call": "counts = {}\nrecord_guess(counts, '1', '1')\ncounts",
        "keys": "",
        "yours": "{'1': [-1, 0]}",
        "expected": "{'1': [1, 0]}",
        "mistake": "",
        "lines": "4",
        "mended": slip.replace("-=", "+="),
    }
    assert [*rows["game", "play_interactive"]] == [*rows["'=slip", "record_guess"]]
    assert rows["game", "play_interactive"]["keys"] == "['1', 'q']"
    assert rows["minus", "next_placement"]["yours"] == "'-1"
    long = rows["long", "next_placement"]["yours"]
    assert long.endswith("...") and repr([0] * 999).startswith(long[:-3])
