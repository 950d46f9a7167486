"""What the grader adds to the search: where it starts, checking its claims, and the pages."""

import re
import shutil
from difflib import ndiff

import pytest

from m269_grader.diagnosis import fixes
from m269_grader.diagnosis.canonical import Canonical
from tests import tiny
from tests.grader.scoring.scores import scores
from tests.helpers import edited, findings, graded, m269, marks, page, report, words, work

MINE = """\
def largest(values):  # my answer
    top = values[0]
    for value in values:
        if value > top:
            top = value
    return top"""
HELPER = "def more(a, b):\n    return a < b\n\n" + MINE.replace("value > top", "more(value, top)")
# Each is wrong code, and the lines that may be marked in it.
SLIPS = {
    "colon": (MINE.replace("top:", "top"), {4}),
    "misspelt_function": (MINE.replace("largest", "largets"), {1}),
    "misspelt_def": (MINE.replace("def ", "deff "), {1}),
    "operator": (MINE.replace(">", "!="), {4}),
    "helper": (HELPER, {2, 7}),
    "two_edits": (MINE.replace("[0]", "['0']").replace("return top", "return 'top'"), {2, 6}),
    "colon_and_operator": (MINE.replace("> top:", "< top"), {4}),
}
HOPELESS = {
    "nothing": "def largest(values):\n    pass",
    "constant": "def largest(values):\n    return 2",
    "files": MINE.replace(">", "<") + "\n    os.remove(top)",
}


def wrong(kind):
    return SLIPS[kind][0]


def handed(course, texts):
    return {student: tiny.work(course, largest=text) for student, text in texts.items()}


def rows_of(course):
    return {s: row for (s, name), row in findings(course, "tiny").items() if name == "largest"}


@pytest.fixture(scope="module")
def course(tiny_built, tmp_path_factory):
    course = shutil.copytree(tiny_built, tmp_path_factory.mktemp("home") / "course")
    texts = {kind: wrong(kind) for kind in SLIPS} | HOPELESS
    works = handed(course, texts | {"operator_too": wrong("operator").replace("top", "a")})
    works["draft"] = tiny.work(course, largest=MINE, after=[wrong("operator")])
    graded(course, works, "tiny")
    return course


@pytest.mark.parametrize("kind", SLIPS)
def test_each_slip_is_fixed_at_its_line_and_the_rest_stays_as_typed(course, kind):
    row = rows_of(course)[kind]
    lines = {*map(int, row["lines"].split())}
    assert row["mended"] and lines and lines <= SLIPS[kind][1]
    difference = ndiff(wrong(kind).split("\n"), row["mended"].split("\n"))
    assert sum(line[0] == "+" for line in difference) <= 3
    if kind in ("colon", "operator"):
        assert row["mended"] == MINE


def test_every_fix_gets_full_marks_when_it_is_handed_in(course, runner):
    texts = {kind: rows_of(course)[kind]["mended"] for kind in SLIPS}
    texts["helper"] = f"{HELPER}\n{texts['helper']}"
    found = scores(runner, course, handed(course, texts))
    assert found == {kind: {"largest": 4, "spread": 4} for kind in SLIPS}


def test_the_page_marks_the_line_and_never_shows_the_change(course):
    html = page(course, "operator", "tiny")
    assert "A small change at line 4 is enough" in words(html)
    assert set(re.findall(r"<mark[^>]*>(.*?)</mark>", html)) == {"        if value != top:"}
    assert "value &gt; top" not in html and "value &gt; top" in report(course, "tiny")


def test_an_earlier_draft_that_was_right_is_found(course):
    assert rows_of(course)["draft"]["mended"] == MINE
    text = words(page(course, "draft", "tiny"))
    assert "defined twice. The last definition counted" in text
    assert "An earlier definition of yours passes every hidden case" in text


def test_no_fix_is_most_of_the_answer_or_is_tried_on_code_that_touches_files(course):
    rows = [rows_of(course)[kind] for kind in HOPELESS]
    assert {(row["mended"], row["lines"]) for row in rows} == {("", "")}


def test_the_report_groups_by_fix_whatever_the_names_and_lists_slips(course):
    text = words(report(course, "tiny"))
    assert "2 students: != where > is needed operator, operator_too" in text
    slips = text.partition("Slips")[2].partition("Everyone")[0]
    assert "colon, largest: 4 of 4 at stake" in slips and "two_edits" not in slips


@pytest.mark.slow
def test_slip_credit_is_a_share_of_what_one_small_edit_cost_and_is_remembered(tiny_course):
    course = tiny_course
    texts = {
        "colon": wrong("colon"),
        "half_right": MINE.replace("values[0]", "-values[0]"),
        "two_edits": wrong("two_edits"),
        "constant": HOPELESS["constant"],
    }

    def largest():
        return [float(marks(course, "tiny")[each]["test_largest"]) for each in texts]

    graded(course, handed(course, texts), "tiny")
    assert (before := largest())[:2] == [0, 2]
    done = m269("grade", course, "tiny", "--slip-credit", 0.5)
    assert "colon: test_largest from 0 to 2" in done.text
    assert largest() == [2, 3, *before[2:]]
    assert "2 of that was given back" in words(page(course, "colon", "tiny"))
    assert "0 had to be run" in m269("grade", course, "tiny").text and largest()[0] == 2
    for bad in (50, -1, "nan"):
        assert "from 0 to 1" in m269("grade", course, "tiny", "--slip-credit", bad).text
    m269("grade", course, "tiny", "--slip-credit", 0)
    assert largest() == before


SORTING = """\
def largest(values):  # my answer
    ordered = list(values)
    ordered.sort()
    ordered.reverse()
    first = ordered[0]
    return first"""


class Claim:
    """An experiment that gives whatever student code in the search's process might say."""

    def __init__(self, text):
        self.text = text

    def __reduce__(self):
        return eval, (f"lambda _: [[0, [{self.text!r}], True]]",)


@pytest.mark.parametrize(
    ("text", "is_fix"),
    [
        (MINE, True),
        (MINE.replace(">", "<="), False),
        (SORTING, False),
    ],
    ids=["true", "wrong", "large"],
)
def test_what_the_search_claims_is_measured_and_marked_again(
    runner, tiny_built, monkeypatch, text, is_fix
):
    monkeypatch.setattr(fixes, "partial", lambda *_: Claim(Canonical(text, ["largest"]).text))
    works = handed(tiny_built, {"s": wrong("operator")})
    fix = tiny.results(runner, tiny_built, works)["s"]["largest"].fix
    assert (fix and fix.after) == (text if is_fix else None)


@pytest.mark.slow
def test_the_same_work_gets_the_same_page_under_either_engine(course, tiny_course):
    works = handed(tiny_course, {"two_edits": wrong("two_edits")})
    graded(tiny_course, works, "tiny", "--engine", "kernel")
    assert page(tiny_course, "two_edits", "tiny") == page(course, "two_edits", "tiny")


BATCH = """\
def play_batch(guesses, pattern_length=4):
    seen = {}
    run = ''
    wins = 0
    losses = 0
    for guess in guesses:
        cup = next_placement(seen, run)
        if len(run) == pattern_length:
            record_guess(seen, run, guess)
        if guess == cup:
            wins += 1
        else:
            losses += 1
        run = (run + guess)[-pattern_length:]
    return wins, losses"""


@pytest.fixture(scope="module")
def swapped(new_course):
    """Iocane, graded: play_batch swaps its results, beside a right helper and a wrong one."""
    course, text = new_course(), BATCH.replace("return wins, losses", "return losses, wins")
    helper = edited(course, "record_guess", "+= 1", "= 1")
    works = {
        "alone": work(course, play_batch=text),
        "wrong_helper": work(course, play_batch=text, record_guess=helper),
    }
    graded(course, works)
    return course


@pytest.mark.slow
def test_a_slip_that_can_be_fixed_in_two_places_has_only_its_fixs_line_marked(swapped):
    row = findings(swapped)["alone", "play_batch"]
    assert (row["mended"], row["lines"]) == (BATCH, "15")
    assert "at line 15 is enough" in page(swapped, "alone")


@pytest.mark.slow
def test_a_caller_with_its_own_slip_is_fixed_though_its_helper_is_wrong(swapped):
    assert findings(swapped)["wrong_helper", "play_batch"]["mended"] == BATCH
    assert "given a right record_guess" in words(page(swapped, "wrong_helper"))
