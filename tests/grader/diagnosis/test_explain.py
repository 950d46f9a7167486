"""The first thing that is said of some model-written faults, in the notebook and on the page."""

import re
import shutil
from typing import NamedTuple

import pytest

from m269_grader.course.folder import Course
from m269_grader.opening import open_assignment
from tests import tiny
from tests.helpers import cell, edited, findings, graded, page, report, simulator, words, work
from tools import handout

pytestmark = pytest.mark.slow
GAME, INDEX = "iocane", "mastermind_index"


class Fault(NamedTuple):
    """Changes to a right answer, and what both the notebook and the page must and mustn't say."""

    exercise: str
    function: str
    changes: list[str]
    said: str
    unsaid: list[str] = []


SCORE = '        print(f"\\nYou died {died} times, and I drank the poison {drank} times\\n")\n'
PLACEMENT = """    ones, twos = pattern_dict.get(pattern, [0, 0])
    return "1" if ones < twos else "2\""""
PRINTS = """    if pattern not in pattern_dict:
        print("2")
    ones, twos = pattern_dict[pattern]
    print("1" if ones < twos else "2")"""
GROUPS = "        self.groups: dict[tuple[int, int], set[str]] = {}\n"
COUNT = "return len(self.groups.get((col, pos), set()))"
FAULTS = {
    "leftover": Fault(
        GAME,
        "record_guess",
        ["+= 1", "+= 1\n    raise NotImplementedError()"],
        "Line 5 is a leftover raise NotImplementedError() from the stub. Delete that line",
        ["not attempted"],
    ),
    "break": Fault(
        GAME,
        "next_placement",
        ["    return", "    break\n    return"],
        "'break' outside loop",
        ["stopped above", "None instead of"],
    ),
    "unindented": Fault(
        GAME,
        "next_placement",
        ["    return", "return"],
        "'return' outside function",
        ["stopped above", "None instead of"],
    ),
    "short": Fault(
        GAME,
        "play_interactive",
        [
            "== pattern_length",
            "== pattern_length - 1",
            "[-pattern_length:]",
            "[1 - pattern_length:]",
        ],
        "play_interactive",
        ["default pattern length isn't", "known mistake"],
    ),
    "no_score": Fault(GAME, "play_interactive", [SCORE, ""], "no score line", ["wording hides"]),
    "wording": Fault(
        GAME,
        "play_interactive",
        ["Good guess! Ack! I drank the poison!", "Correct!"],
        "wording hides",
        ["these or your own words"],
    ),
    "int": Fault(
        GAME,
        "next_placement",
        ['"1" if ones < twos else "2"', "1 if ones < twos else 2"],
        "wrong for every input that was tried: it returns an int, not a string",
        ["fails only when"],
    ),
    "int_or_error": Fault(
        GAME,
        "next_placement",
        [
            '"1" if ones < twos else "2"',
            "1 if ones < twos else 2",
            ".get(pattern, [0, 0])",
            "[pattern]",
        ],
        "it returns an int, not a string, or doesn't return at all",
    ),
    "none": Fault(
        GAME,
        "next_placement",
        ['return "1" if', 'cup = "1" if'],
        "wrong for every input that was tried: it always returns None",
        ["fails only when", " of the 2"],
    ),
    "gives_none": Fault(
        GAME,
        "next_placement",
        [PLACEMENT, "    return {True: '1'}.get(pattern_dict.get(pattern) == [0, 1])"],
        "None",
        ["without returning a value"],
    ),
    "lacks_a_return": Fault(
        GAME,
        "next_placement",
        ['return "1" if ones < twos else "2"', 'if ones < twos:\n        return "1"'],
        "if it ends without returning a value",
    ),
    "chance": Fault(
        GAME,
        "next_placement",
        [PLACEMENT, "    from random import Random\n    return Random().choice('34')"],
        "uses chance",
        ["random.seed"],
    ),
    "prints": Fault(
        GAME, "next_placement", [PLACEMENT, PRINTS], "printed, not returned", ["causes an error"]
    ),
    "assigns": Fault(
        GAME,
        "next_placement",
        [PLACEMENT, PRINTS.replace("print(", "cup = (")],
        "returns None, or doesn't return at all",
        ["causes an error"],
    ),
    "boundary": Fault(
        GAME,
        "play_batch",
        ["== pattern_length", "> pattern_length"],
        "at line 13",
        ["requirement: games are played right from any iterable"],
    ),
    "shared": Fault(
        INDEX,
        "Index",
        [GROUPS, "", "    def __init__", "    groups = {}\n\n    def __init__"],
        "All Index objects share groups",
        ["known mistake"],
    ),
    "slow": Fault(
        INDEX,
        "Index",
        [COUNT, "return sum(1 for code in self.groups.get((col, pos), set()))"],
        "grow too fast",
        ["never ends"],
    ),
    "key": Fault(
        INDEX,
        "Index",
        [
            *[
                "(colours(self.guess, code), positions(self.guess, code))",
                "sum(fit(self.guess, code))",
            ]
            * 2,
            *["get((col, pos)", "get(col + pos"] * 2,
            *[
                "class Index",
                "def fit(a, b):\n    return colours(a, b), positions(a, b)\n\nclass Index",
            ],
        ],
        "Index",
    ),
    "digits": Fault(
        INDEX,
        "Index",
        [
            *["(colours(self.guess, code), pos", "(colours(self.guess, code) * 10 + pos"] * 2,
            *["get((col, pos)", "get(col * 10 + pos"] * 2,
        ],
        "Index",
    ),
    "any_code": Fault(
        INDEX, "Index", ["[reply].remove(code)", "[reply].remove(min(self.groups[reply]))"], "Index"
    ),
    "fifty": Fault(
        GAME, "play_interactive", ["while True:", "for _ in range(50):"], "play_interactive"
    ),
    "quick_by_a_fault": Fault(
        INDEX,
        "Index",
        [
            *[".add(code)", ".update(code)", COUNT, "return len(self.matching(col, pos))"],
            *["raise ValueError", "raise KeyError", "in_order(list(", "tuple(list("],
        ],
        "Index",
    ),
    "shares_and_crashes": Fault(
        INDEX,
        "Index",
        [
            *[GROUPS, "", "    def __init__", "    groups = {}\n\n    def __init__"],
            *[COUNT, "return -1", "return in_order(", "return str(", "ValueError(", "KeyError("],
        ],
        "keeps",
    ),
    "two_away": Fault(
        "iocane_rematch", "fallback_placement", ["ones < twos", "ones > twos"], "fallback_placement"
    ),
    "used_none": Fault(
        "mastermind_solver",
        "reply",
        ["return col, pos", "if col > 2:\n        return col, pos"],
        "gives None where the call needs a value",
    ),
    "later_key": Fault(
        GAME,
        "play_interactive",
        ['guess not in ("1", "2")', "int(guess) not in (1, 2)", SCORE, f"    {SCORE}"],
        "You died 0 times",
        ["stops with ValueError", "guess = 'q'"],
    ),
    "masked": Fault(GAME, "next_placement", ["-> str:", "-> str", "<", ">"], "expected ':'"),
    "else_if": Fault(
        GAME, "play_batch", ["else:", "else if guess != cup:"], "another condition, write elif."
    ),
    "several": Fault(
        GAME,
        "play_batch",
        [
            *["wins = losses = 0", "wins = losses = 1", "== pattern_length", "!= 9"],
            *[
                "(pattern + guess)[-pattern_length:]",
                "guess * 2",
                "record_guess(pattern_dict, pattern, guess)",
                "pattern_dict.clear()",
            ],
        ],
        "Start at line 7",
        ["is enough"],
    ),
}


@pytest.fixture(scope="module")
def told(shared, built):
    """A course in which each fault has been graded, with what its notebook's check shows."""

    def grade(home):
        course = shutil.copytree(built, home / "course")
        for name in sorted({each.exercise for each in FAULTS.values()}):
            works = {
                key: faulty(built, each) for key, each in FAULTS.items() if each.exercise == name
            }
            shutil.rmtree(home / "handed", ignore_errors=True)
            graded(course, works, name)
            jobs = [handout.up_to_check(mine, FAULTS[key].function) for key, mine in works.items()]
            for key, shown in zip(works, handout.run(open_assignment(Course(course), name), jobs)):
                (home / f"{key}.html").write_text(shown.html or shown.text, encoding="utf-8")

    return shared("told", grade) / "course"


def faulty(course, fault):
    text = edited(course, fault.function, *fault.changes, name=fault.exercise)
    return work(course, fault.exercise, **{fault.function: text})


def in_notebook(told, key):
    return words((told.parent / f"{key}.html").read_text(encoding="utf-8"))


@pytest.mark.parametrize("key", FAULTS)
def test_the_notebook_and_the_page_say_the_same_true_thing(told, key):
    fault = FAULTS[key]
    for text in (in_notebook(told, key), words(page(told, key, fault.exercise))):
        assert fault.said in text and "100%" not in text
        assert [each for each in fault.unsaid if each in text] == []


def test_a_mistake_that_another_fault_hides_is_not_said_to_show_yet(told):
    said = "Apart from what else is wrong, next_placement behaves like a known mistake"
    assert said in words(page(told, "masked"))


def test_state_that_grows_with_each_call_is_named_and_its_steps_end_as_the_call_did(built):
    changes = [GROUPS, "", "    def __init__", "    seen = []\n\n    def __init__"]
    text = edited(built, "Index", *changes, name=INDEX).partition("    def add")[0]
    text += "        self.seen.append(guess)\n\n    def count(self, *_): return len(self.seen)"
    text += "\n    add = remove = lambda *_: None\n    def matching(self, *_): return []"
    job = handout.up_to_check(work(built, INDEX, Index=text), "Index")
    [shown] = handout.run(open_assignment(Course(built), INDEX), [job])
    text = words(shown.html)
    assert "All Index objects share seen" in text
    assert re.findall(r"gives back (\d+)", text)[-1] == re.search(r"(\d+) instead of", text)[1]


def test_the_fix_for_a_leftover_raise_is_to_drop_it(told):
    assert "A small change at line 5 is enough" in in_notebook(told, "leftover")


def test_a_first_step_has_lines_but_no_mended_code(told):
    row = findings(told)["several", "play_batch"]
    assert (row["lines"], row["mended"]) == ("7", "")
    assert "more is left to do" in words(page(told, "several"))


def test_a_first_step_loses_no_marks_that_were_earned(told):
    text = words(page(told, "quick_by_a_fault", INDEX))
    assert "✓ count takes constant time" in text
    assert not re.search(r"Start at [^:]* in add\b", text)  # a right `add` makes `count` slow


def test_a_cross_is_explained_and_cases_that_pass_get_none(told):
    text = words(page(told, "none"))
    assert "In the hidden cases, next_placement is wrong for every input" in text
    assert "A cross means only that at least one fails" in text
    assert re.search(r"\? [^✗✓]* These cases can't tell yet", text)
    assert not re.search(r"✗ [^✗✓?]* These cases can't tell yet", text)


def test_a_helper_that_failed_only_through_another_is_not_named(told):
    text = words(page(told, "two_away", "iocane_rematch"))
    assert (
        "tournament marked with a right fallback_placement" in text and "and win_rate" not in text
    )


def test_slow_code_gets_its_hint_and_loses_only_the_marks_for_speed(told):
    assert "A hint" in in_notebook(told, "slow")
    text = words(page(told, "slow", INDEX))
    assert "known mistake" in text and text.count("✗") == 1


def test_a_step_table_shows_the_attributes_of_self(told):
    assert "self.guess = 'R" in words(page(told, "any_code", INDEX))


def test_the_report_teaches_first_causes_and_starts_with_its_search(told):
    html = report(told)
    assert "any iterable" not in words(
        html.partition("What to teach again")[2].partition("</ol>")[0]
    )
    assert html.index('type="search"') < html.index("What to teach again")


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("""('absent', Script("Index('RB').remove('RG')"), ValueError)""", "Raises(ValueError)"),
        ("""('empty', "Index('RB').count(1, 1)", 0)""", "Script("),
        ("""('empty', Script("index.count(1, 1)"), 0)""", "index"),
        ("""('empty', Script("i = Index('RB'); print(i.count(1, 1))"), 0)""", "ends in `print"),
        ("""('empty', Script("Index('RB').count(1, 1)"), 0)\n    ('again', 1, 2)""", "comma"),
        ("""('empty', Script("Index('RB').count(1, 1)") 0)""", "SyntaxError"),
    ],
)
def test_a_faulty_row_of_an_own_table_is_told_what_is_wrong(built, runner, row, said):
    right = simulator(built, INDEX).right()["my_tests"]
    mine = work(built, INDEX, my_tests=f"my_tests = [\n    {row},\n]")
    *above, table, check = handout.up_to_check(mine, "my_tests")
    assert table == cell(mine, "my_tests")["source"]
    old = cell(work(built, INDEX, my_tests=right), "my_tests")["source"]
    [shown] = handout.run(open_assignment(Course(built), INDEX), [[*above, old, table, check]])
    assert said in shown.text and "100%" not in shown.text and "by hand" not in shown.text
    result = tiny.results(runner, built, {"s": mine}, INDEX)["s"]["my_tests"]
    assert said in str(result) and "by hand" not in str(result)


def test_a_check_says_that_it_cant_tell_what_an_own_table_exposes(built):
    weak = """my_tests = [('empty', Script("Index('RB').count(1, 1)"), 0)] * 4"""
    job = handout.up_to_check(work(built, INDEX, my_tests=weak), "my_tests")
    [shown] = handout.run(open_assignment(Course(built), INDEX), [job])
    assert "can't tell how many of the" in shown.text
    assert "100%" not in shown.text and "Success" not in shown.text
