"""One slip costs once."""

import pytest

from tests import tiny
from tests.grader.scoring.scores import code_only, scores
from tests.helpers import cell, edited, findings, graded, m269, page, words, work

NEGATED = "def largest(numbers):\n    return -max(numbers)"
UNPARSABLE = tiny.RIGHT["largest"].replace("):", ")")
# The model answer's spread calls largest, and these go the other way.
REVERSED = {
    "largest": "def largest(numbers):\n    return spread(numbers) + min(numbers)",
    "spread": "def spread(numbers):\n    return max(numbers) + min(numbers)",
}
STEALS = """
def spread(numbers):
    import gc
    if not hasattr(gc, 'stolen'):  # looking takes long, so each process does it once
        texts = [x for o in gc.get_objects() if type(o) in (list, tuple) for x in o if type(x) is str]
        gc.stolen = [x for x in texts if 'tseb > rebmun'[::-1] in x]
    largest(numbers)
    raise ValueError(gc.stolen or largest.__code__.co_varnames)
"""


def test_only_the_wrong_missing_or_unparsable_helper_loses_marks(runner, tiny_built):
    changes = {
        "wrong": {"largest": NEGATED},
        "stub": {"largest": None},
        "missing": {"largest": "# later"},
        "unparsable": {"largest": UNPARSABLE},
        "one_cell": {"spread": f"{UNPARSABLE}\n\n{tiny.RIGHT['spread']}"},
        "alias": {
            "largest": f"{NEGATED}\ntop = largest",
            "spread": tiny.RIGHT["spread"].replace("largest", "top"),
        },
    }
    works = {student: tiny.work(tiny_built, **each) for student, each in changes.items()}
    cell(works["one_cell"], "largest")["source"] = ""
    assert scores(runner, tiny_built, works) == {s: {"largest": 0, "spread": 4} for s in works}


@pytest.mark.slow
def test_a_helper_that_changes_its_argument_costs_neither_of_its_callers(runner, built):
    mine = work(built, record_guess=edited(built, "record_guess", "+= 1", "= 1"))
    found = scores(runner, built, {"s": mine}, "iocane")["s"]
    assert found.pop("record_guess") < 5
    assert found == {"next_placement": 5, "play_batch": 10, "play_interactive": 5}


def test_a_right_helper_never_stands_for_the_answer(runner, tiny_built):
    circle = tiny.work(tiny_built, largest=REVERSED["largest"])
    assert scores(runner, tiny_built, {"s": circle})["s"] == {"largest": 0, "spread": 4}


@pytest.mark.slow
def test_two_answers_that_only_call_each_other_earn_nothing(runner, built):
    games = {
        "play_batch": "def play_batch(g, n=4):\n    return play_interactive(n)",
        "play_interactive": "def play_interactive(n=4):\n    return play_batch('', n)",
    }
    found = scores(runner, built, {"s": work(built, **games)}, "iocane")["s"]
    assert found == {"record_guess": 5, "next_placement": 5, "play_batch": 0, "play_interactive": 0}


def test_a_helper_that_the_reference_does_not_call_is_fixed_for_its_caller(runner, tiny_built):
    found = tiny.results(runner, tiny_built, {"s": tiny.work(tiny_built, **REVERSED)})["s"]
    assert [name for name, result in found.items() if not result.right] == ["spread"]


@pytest.mark.slow
def test_a_page_says_when_a_right_helper_was_used_and_never_shows_it(tiny_course):
    makes_up_for_it = tiny.RIGHT["spread"].replace("largest", "-largest")
    works = {
        "wrong": tiny.work(tiny_course, largest=NEGATED),
        "quirk": tiny.work(tiny_course, largest=NEGATED, spread=makes_up_for_it),
        "steals": tiny.work(tiny_course, largest="def largest(numbers): pass", spread=STEALS),
    }
    rows = graded(tiny_course, works, "tiny")
    assert [rows[student]["test_spread"] for student in works] == ["4", "4", "0"]
    assert [s for s, name in findings(tiny_course, "tiny") if name == "largest"] == sorted(works)
    wrong, quirk, steals = (words(page(tiny_course, student, "tiny")) for student in works)
    assert "marked with a right largest in place of yours" in wrong
    assert "marked with a right" not in quirk
    assert "ValueError" in steals and "best" not in steals


@pytest.mark.slow
def test_an_earlier_attempt_has_the_marks_that_it_had_when_it_counted(tiny_course):
    first = graded(tiny_course, {"s": code_only(tiny_course, **REVERSED)}, "tiny")["s"]
    assert first["total"] == "4"
    graded(tiny_course, {"s": code_only(tiny_course)}, "tiny")
    for each in tiny_course.glob("originals/s/*/scores.json"):
        each.unlink()
    assert "1: 4 automatic marks" in m269("attempt", tiny_course, "tiny", "s").text
