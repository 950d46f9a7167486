"""What the grader adds to the search: where it starts, checking its claims, and the pages."""

import re
from difflib import ndiff

import pytest

from m269_grader.diagnosis import fixes
from tests.helpers import cell, edited, findings, graded, m269, marks, page, report, words, work

pytestmark = pytest.mark.slow

PLACE = """\
def next_placement(seen, run):  # my answer
    if run not in seen:
        return '2'
    ones, twos = seen[run]
    if ones < twos:
        return '1'
    return '2'"""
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
HELPER = "def less(a, b):\n    return a > b\n\n" + PLACE.replace("ones < twos", "less(ones, twos)")
# Each is right code, what is replaced in it, and the lines that may be marked.
SLIPS = {
    "colon": (PLACE, ["twos:", "twos"], {5}),
    "misspelt_function": (PLACE, ["next_placement", "next_placment"], {1}),
    "misspelt_def": (PLACE, ["def ", "deff "], {1}),
    "operator": (PLACE, ["<", "<="], {5}),
    "swapped": (BATCH, ["return wins, losses", "return losses, wins"], {10, 15}),
    "helper": (HELPER, [], {2, 7, 8}),
    "two_edits": (PLACE, ["seen[run]", "seen['run']", "return '1'", "return 1"], {4, 6}),
    "colon_and_operator": (PLACE, ["< twos:", "> twos"], {5}),
}
HOPELESS = {
    "nothing": "def next_placement(d, p):\n    pass",
    "constant": "def next_placement(d, p):\n    return '2'",
    "files": PLACE.replace("<", "<=") + "\n    os.remove(run)",
}


def function_of(text):
    return "play_batch" if "guesses" in text else "next_placement"


def wrong(kind):
    text, changes, _ = SLIPS[kind]
    for old, new in zip(changes[::2], changes[1::2]):
        assert old in text
        text = text.replace(old, new, 1)
    return text


def handed(course, text):
    mine = work(course)
    cell(mine, function_of(text))["source"] = text
    return mine


@pytest.fixture(scope="module")
def course(new_course):
    course = new_course()
    works = {kind: handed(course, wrong(kind)) for kind in SLIPS}
    works |= {f"hopeless_{kind}": handed(course, text) for kind, text in HOPELESS.items()}
    works["operator_too"] = handed(course, wrong("operator").replace("ones", "a"))
    works["draft"] = work(course, next_placement=PLACE, after=[wrong("operator")])
    graded(course, works)
    return course


def test_each_slip_is_fixed_at_its_line_and_the_rest_stays_as_typed(course):
    rows = {kind: findings(course)[kind, function_of(SLIPS[kind][0])] for kind in SLIPS}
    assert [kind for kind, row in rows.items() if not row["mended"]] == []
    for kind, row in rows.items():
        lines = {*map(int, row["lines"].split())}
        assert lines and lines <= SLIPS[kind][2], kind
        difference = ndiff(wrong(kind).split("\n"), row["mended"].split("\n"))
        assert sum(line[0] == "+" for line in difference) <= 3, kind
    assert rows["swapped"]["mended"] == BATCH and "at line 15 or at line 10" in page(
        course, "swapped"
    )
    assert rows["colon"]["mended"] == rows["operator"]["mended"] == PLACE


def test_every_fix_gets_full_marks_when_it_is_handed_in(course, new_course):
    again, works = new_course(), {}
    for (student, _), row in findings(course).items():
        if student in SLIPS:
            text = f"{HELPER}\n{row['mended']}" if student == "helper" else row["mended"]
            works[student] = handed(again, text)
    assert {s: row["total"] for s, row in graded(again, works).items()} == dict.fromkeys(
        SLIPS, "25"
    )


def test_the_page_marks_the_line_and_never_shows_the_change(course):
    html = page(course, "operator")
    assert "A small change at line 5 is enough" in words(html)
    assert set(re.findall(r"<mark[^>]*>(.*?)</mark>", html)) == {"    if ones &lt;= twos:"}
    assert "ones &lt; twos" not in html and "ones &lt; twos" in report(course)


def test_an_earlier_draft_that_was_right_is_found(course):
    assert findings(course)["draft", "next_placement"]["mended"] == PLACE
    text = words(page(course, "draft"))
    assert "defined twice. The last definition counted" in text
    assert "An earlier definition of yours passes every case" in text


def test_no_fix_is_most_of_the_answer_or_is_tried_on_code_that_touches_files(course):
    rows = [findings(course)[f"hopeless_{kind}", "next_placement"] for kind in HOPELESS]
    assert {(row["mended"], row["lines"]) for row in rows} == {("", "")}


def test_the_report_groups_by_fix_whatever_the_names_and_lists_slips(course):
    text = words(report(course))
    assert "2 students: <= becomes < operator, operator_too" in text
    slips = text.partition("Slips")[2].partition("Everyone")[0]
    assert "colon, next_placement: 5 of 5 at stake" in slips and "two_edits" not in slips


def test_slip_credit_is_a_share_of_what_one_small_edit_cost_and_is_remembered(new_course):
    course = new_course()
    works = {kind: handed(course, wrong(kind)) for kind in ("colon", "operator", "two_edits")}
    works["constant"] = handed(course, HOPELESS["constant"])

    def scores():
        return [float(marks(course)[each]["test_next_placement"]) for each in works]

    graded(course, works)
    assert (before := scores())[:2] == [0, 4]
    done = m269("grade", course, "iocane", "--slip-credit", 0.5)
    assert "colon: test_next_placement from 0 to 2.5" in done.text
    assert scores() == [2.5, 4.5, *before[2:]]
    assert "2.5 of that was given back" in words(page(course, "colon"))
    assert "0 had to be run" in m269("grade", course, "iocane").text and scores()[0] == 2.5
    for bad in (50, -1, "nan"):
        assert "from 0 to 1" in m269("grade", course, "iocane", "--slip-credit", bad).text
    m269("grade", course, "iocane", "--slip-credit", 0)
    assert scores() == before


class Claim:
    """An experiment that gives whatever student code in the search's process might say."""

    def __init__(self, text):
        self.text = text

    def __reduce__(self):
        return eval, (f"lambda _: [[0, [{self.text!r}]]]",)


@pytest.mark.parametrize(
    ("text", "is_fix"),
    [
        (PLACE, True),
        (PLACE.replace("<", ">"), False),
        (PLACE.replace("ones", "a").replace("run", "b"), False),
    ],
    ids=["true", "wrong", "large"],
)
def test_what_the_search_claims_is_measured_and_marked_again(new_course, monkeypatch, text, is_fix):
    course = new_course()
    monkeypatch.setattr(fixes, "partial", lambda *_: Claim(text))
    graded(course, {"s": handed(course, wrong("operator"))})
    assert findings(course)["s", "next_placement"]["mended"] == text * is_fix


def test_the_same_work_gets_the_same_page_under_either_engine(course, new_course):
    again, kinds = new_course(), ["two_edits"]
    graded(again, {k: handed(again, wrong(k)) for k in kinds}, "iocane", "--engine", "kernel")
    assert [page(again, each) for each in kinds] == [page(course, each) for each in kinds]


def test_a_caller_with_its_own_slip_is_fixed_though_its_helper_is_wrong(new_course):
    course = new_course()
    mine = handed(course, wrong("swapped"))
    cell(mine, "record_guess")["source"] = edited(course, "record_guess", "+= 1", "= 1")
    graded(course, {"s": mine})
    assert findings(course)["s", "play_batch"]["mended"] == BATCH
    assert "given a right record_guess" in words(page(course, "s"))
