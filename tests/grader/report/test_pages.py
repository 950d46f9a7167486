import re

import pytest

from m269_grader.report.pages import _with_code
from m269_grader.report.spreadsheet import as_text
from tests.helpers import graded, m269, marks, page, simulator, words, work, zip_of

TIES = "def next_placement(d, p):\n    return '1' if p in d and d[p][0] <= d[p][1] else '2'"
DOUBLES = "def record_guess({0}, p, g):\n    {0}.setdefault(p, [0, 0])[int(g) - 1] += 2"


@pytest.fixture(scope="module")
def course(new_course):
    course = new_course()
    [late] = [text for _, name, text in simulator(course).mistakes() if "round behind" in name]
    works = {
        "right": work(course),
        "ties": work(course, next_placement=TIES),
        "ties_too": work(course, next_placement=TIES + "  # again"),
        "doubles": work(course, record_guess=DOUBLES.format("a")),
        "doubles_too": work(course, record_guess=DOUBLES.format("b")),
        "constant": work(course, next_placement="def next_placement(d, p):\n    return '2'"),
        "late_score": work(course, play_interactive=late),
        "syntax": work(course, play_batch="def play_batch(g, n=4)\n    return 0"),
        "blank": simulator(course).handout,
        "cut": b"{",
    }
    graded(course, works)
    return course


def test_the_page_opens_with_the_mark_and_the_smallest_failing_call(course):
    assert re.match(
        r".* for ties \d+ out of 25 Fix this first: next_placement .*ties go to cup 1\. Read the rule"
        r".* next_placement\(\{'1': \[1, 1\]\}, '1'\) Expected'2' Yours'1'",
        words(page(course, "ties"))[:900],
    )


def test_a_caller_is_blamed_for_nothing(course):
    text = words(page(course, "ties"))
    assert "play_batch: 10 out of 10 A fault costs marks only once" in text
    assert "marked with a right next_placement in place of yours" in text
    assert set(re.findall(r"(\w+) behaves like", text)) == {"next_placement"}


def test_sharing_a_variable_with_a_faulty_function_is_not_calling_it(new_course):
    course, slip = new_course(), "def next_placement(d, p):\n    return '21'[pattern in d]"
    scratch = "for pattern in ['12', '21']:\n    record_guess({}, pattern, '1')"
    mine = work(course, record_guess=DOUBLES.format("d"), next_placement=slip, after=[scratch])
    graded(course, {"s": mine})
    text = words(page(course, "s"))
    assert "play_batch marked with a right" in text and "next_placement marked with" not in text


def test_an_unknown_mistake_gets_only_what_was_seen(course):
    text = words(page(course, "doubles"))
    assert "known mistake" not in text and "Yours{'1': [2, 0]}" in text


def test_a_constant_is_told_why_passing_cases_earn_nothing(course):
    assert "always gives the same answer" in words(page(course, "constant"))
    assert marks(course)["constant"]["test_next_placement"] == "0"


def test_a_game_shows_both_transcripts_where_they_part(course):
    assert re.search(
        r"Expected, at input 1.*died 1 times.*Yours.*died 0 times",
        words(page(course, "late_score")),
    )


def test_a_syntax_error_is_the_first_thing_to_fix(course):
    assert re.search(
        "Fix this first: play_batch .*SyntaxError", words(page(course, "syntax"))[:300]
    )


def test_a_page_shows_no_answer_and_one_input_for_each_requirement(course):
    text = page(course, "blank")
    assert len(set(re.findall(r"(\w+) is not attempted yet", words(text)))) == 4
    assert "Run this" not in text and "setdefault(" not in text and "HIDDEN" not in text
    assert page(course, "doubles").count("Run this in a new cell") <= 1 + 5 + 7 + 4


def test_the_report_says_who_needs_a_person_and_groups_mistakes(course):
    html = (course / "reports/iocane/index.html").read_text(encoding="utf-8")
    text = words(html)
    assert "Ungraded: 1 student cut: cut.ipynb was cut short" in text
    assert "2 students: ties go to cup 1 ties, ties_too" in text
    assert re.search(r"2 students: no known mistake[^,]* doubles, doubles_too", text)
    assert "ties go to cup 256%" in text  # 5 of the 9 graded
    links = set(re.findall(r'href="(\.\./[^"]+)"', html))
    assert len(links) == 10 and all((course / "reports/iocane" / each).exists() for each in links)


def test_marks_csv_has_the_fixed_columns(course):
    assert (course / "reports/iocane/marks.csv").read_text(encoding="utf-8").splitlines()[:2] == [
        "student,name,status,test_record_guess,test_next_placement,test_play_batch,"
        "test_play_interactive,total,max,notes",
        "blank,,graded,0,0,0,0,0,25,",
    ]


def test_sorting_the_callers_list_gets_a_tip_at_no_cost(new_course):
    course = new_course()
    answer = """
        def filter_candidates(g, col, pos, codes):
            codes.sort()
            return [c for c in codes if (colours(g, c), positions(g, c)) == (col, pos)]
        """
    graded(course, {"s": work(course, "mastermind", filter_candidates=answer)}, "mastermind")
    text = words(page(course, "s", "mastermind"))
    assert "6 out of 6 so far" in text and "A tip, which cost you nothing" in text


def test_code_in_a_hint_is_escaped_once():
    assert _with_code("Try `'' < 'a'`") == "Try <code>&#39;&#39; &lt; &#39;a&#39;</code>"


def test_names_code_and_output_stay_text(new_course):
    course, tag = new_course(), "<img src=x>"
    mine = work(course, play_batch=f"def play_batch(g, n=4):\n    raise ValueError({tag!r})")
    handed = zip_of(course, {f"=1+1 {tag} [red]\x1b[2J_7_assignsubmission_file/{tag}.ipynb": mine})
    printed = m269("grade", course, "iocane", handed).text
    assert "[red]" in printed and "\x1b" not in printed
    for html in (
        page(course, "7"),
        (course / "reports/iocane/index.html").read_text(encoding="utf-8"),
    ):
        assert "<img" not in html and "&lt;img" in html
    assert marks(course)["7"]["name"].startswith("'=1+1")
    assert [as_text(each) for each in ("+1", " -1", "@a", "a-b")] == ["'+1", "' -1", "'@a", "a-b"]
