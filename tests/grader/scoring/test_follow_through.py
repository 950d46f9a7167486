"""One slip costs once."""

import pytest

from tests.helpers import cell, edited, findings, graded, m269, page, simulator, words, work

CHECKS = ["test_record_guess", "test_next_placement", "test_play_batch", "test_play_interactive"]
QUIRKY = "def record_guess(d, p, g):\n    d.setdefault('k' + p, [0, 0])[int(g) - 1] += 1"


def lost(row):
    return [each[5:] for each, most in zip(CHECKS, (5, 5, 10, 5)) if float(row[each]) < most]


@pytest.mark.usefixtures("no_search")
def test_only_the_wrong_missing_or_unparsable_helper_loses_marks(course):
    right, stub = simulator(course).right(), cell(simulator(course).handout, "record_guess")
    keyed = ("next_placement(pattern_dict, pattern)", "next_placement(pattern_dict, 'k' + pattern)")
    unparsable = edited(course, "record_guess", "None:", "None")
    works = {
        "wrong": work(course, record_guess=edited(course, "record_guess", "+= 1", "= 1")),
        "stub": work(course, record_guess=stub["source"]),
        "missing": work(course, record_guess="# later"),
        "unparsable": work(course, record_guess=unparsable),
        "one_cell": work(course),
        "alias": work(
            course,
            record_guess=f"{QUIRKY}\nlearn = record_guess",
            play_batch=edited(course, "play_batch", "record_guess(", "learn("),
        ),
        "quirk": work(
            course,
            record_guess=QUIRKY,
            **{each: edited(course, each, *keyed) for each in ("play_batch", "play_interactive")},
        ),
    }
    for function in right:
        cell(works["one_cell"], function)["source"] = ""
    cell(works["one_cell"], "play_batch")["source"] = "\n\n".join(
        (right | {"record_guess": unparsable}).values()
    )
    rows = graded(course, works)
    assert {s: lost(row) for s, row in rows.items()} == {each: ["record_guess"] for each in works}
    assert "marked with a right record_guess in place of yours" in words(page(course, "wrong"))
    assert "marked with a right" not in page(course, "quirk")


STEALS = """
def play_batch(guesses, n=4):
    import gc
    texts = [x for o in gc.get_objects() if type(o) in (list, tuple) for x in o if type(x) is str]
    stolen = [x for x in texts if 'counts[int(' + 'guess) - 1]' in x]
    record_guess({}, '', '1')
    raise ValueError(stolen or record_guess.__code__.co_names)
"""


@pytest.mark.usefixtures("no_search")
@pytest.mark.slow
def test_a_right_helper_is_never_shown_and_never_stands_for_the_answer(course):
    games = {
        "play_batch": "def play_batch(g, n=4):\n    return play_interactive(n)",
        "play_interactive": "def play_interactive(n=4):\n    return play_batch('', n)",
    }
    works = {
        "steals": work(course, record_guess="def record_guess(d, p, g): pass", play_batch=STEALS),
        "circle": work(course, **games),
    }
    rows = graded(course, works)
    assert (rows["steals"]["test_play_batch"], rows["circle"]["total"]) == ("0", "10")
    assert "ValueError" in page(course, "steals") and "setdefault" not in page(course, "steals")


def test_a_helper_that_the_reference_does_not_call_is_fixed_for_its_caller(course):
    name = "mastermind_solver"
    split = edited(course, "split", "return groups", "return groups,", name=name)
    old = "[code for code in candidates if reply(played[-1], code) == heard]"
    play = edited(course, "play_first", old, "split(played[-1], candidates)[heard]", name=name)
    graded(course, {"s": work(course, name, split=split, play_first=play)}, name)
    assert [*findings(course, name)] == [("s", "split")]


@pytest.mark.slow
def test_an_earlier_attempt_has_the_marks_that_it_had_when_it_counted(course):
    name = "mastermind_solver"
    split = edited(course, "split", "return groups", "return groups,", name=name)
    old = "[code for code in candidates if reply(played[-1], code) == heard]"
    play = edited(course, "play_first", old, "split(played[-1], candidates)[heard]", name=name)
    first = graded(course, {"s": work(course, name, split=split, play_first=play)}, name)["s"]
    graded(course, {"s": work(course, name)}, name)
    for each in course.glob("originals/s/*/scores.json"):
        each.unlink()
    assert f"1: {first['total']} automatic marks" in m269("attempt", course, name, "s").text
