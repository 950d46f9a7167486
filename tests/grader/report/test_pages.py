import re
from urllib.parse import unquote

import pytest

from m269_grader.report.pages import _with_code
from m269_grader.report.spreadsheet import as_text
from tests.helpers import m269, marks, page, report, words, zip_of
from tests.tiny import NAME, work


def test_the_page_opens_with_the_mark_and_the_smallest_failing_call(tiny_class):
    assert re.match(
        r".* for zero 6 out of 10 Fix this first: largest .*the search starts from 0\. What if"
        r".* largest\(\[-2\]\) Expected-2 Yours0",
        words(page(tiny_class, "zero", NAME))[:900],
    )


def test_a_caller_is_blamed_for_nothing(tiny_class):
    text = words(page(tiny_class, "zero", NAME))
    assert "spread: 4 out of 4 A fault costs marks only once" in text
    assert "marked with a right largest in place of yours" in text
    assert set(re.findall(r"(\w+) behaves like", text)) == {"largest"}


@pytest.mark.slow
def test_sharing_a_variable_with_a_faulty_function_is_not_calling_it(real_class):
    text = words(page(real_class, "shares"))
    assert "play_batch marked with a right" in text and "next_placement marked with" not in text


def test_an_unknown_mistake_gets_only_what_was_seen(tiny_class):
    text = words(page(tiny_class, "short_too", NAME))
    assert "known mistake" not in text and "Expected2 Yours1" in text


@pytest.mark.slow
def test_a_constant_is_told_why_passing_cases_earn_nothing(real_class):
    assert "without doing the whole task" in words(page(real_class, "constant"))
    assert marks(real_class)["constant"]["test_next_placement"] == "0"


@pytest.mark.slow
def test_a_game_shows_both_transcripts_where_they_part(real_class):
    assert re.search(
        r"Expected, at input 1.*died 1 times.*Yours.*died 0 times",
        words(page(real_class, "late_score")),
    )


def test_a_syntax_error_is_the_first_thing_to_fix(tiny_class):
    text = words(page(tiny_class, "syntax", NAME))
    assert re.search("Fix this first: spread .*SyntaxError", text[:300])


def test_a_page_shows_no_answer_and_one_input_for_each_requirement(tiny_class):
    text = page(tiny_class, "blank", NAME)
    assert set(re.findall(r"(\w+) is not attempted yet", words(text))) == {"largest", "spread"}
    assert "Run this" not in text and "best = " not in words(text) and "HIDDEN" not in text
    assert 0 < page(tiny_class, "short_too", NAME).count("Run this in a new cell") <= 1 + 2


def test_the_report_says_who_needs_a_person_and_groups_mistakes(tiny_class):
    html = report(tiny_class, NAME)
    text = words(html)
    assert "Ungraded: 1 student cut: cut.ipynb was cut short" in text
    assert "2 students: the search starts from 0 zero, zero_too" in text
    assert re.search(r"2 students: (?!no single cause)[^,]* =short, short_too", text)
    assert "negative numbers33%" in text  # 3 of the 9 graded
    links = set(re.findall(r'href="(\.\./[^"]+)"', html))
    assert len(links) == 10
    assert all((tiny_class / "reports" / NAME / unquote(each)).exists() for each in links)


def test_marks_csv_has_the_fixed_columns(tiny_class):
    titles, *rows = (tiny_class / "reports" / NAME / "marks.csv").read_text("utf-8").splitlines()
    assert titles == "student,name,status,test_largest,test_spread,why,total,max,notes"
    assert "blank,,graded,0,0,0,0,10," in rows


@pytest.mark.slow
def test_sorting_the_callers_list_gets_a_tip_at_no_cost(real_class):
    text = words(page(real_class, "sorts", "mastermind"))
    assert "6 out of 6 so far" in text and "A tip, which cost you nothing" in text


def test_code_in_a_hint_is_escaped_once():
    assert _with_code("Try `'' < 'a'`") == "Try <code>&#39;&#39; &lt; &#39;a&#39;</code>"


def test_names_code_and_output_stay_text(tiny_course):
    course, tag = tiny_course, "<img src=x>"
    mine = work(course, spread=f"def spread(numbers):\n    raise ValueError({tag!r})")
    handed = zip_of(course, {f"=1+1 {tag} [red]\x1b[2J_7_assignsubmission_file/{tag}.ipynb": mine})
    printed = m269("grade", course, NAME, handed, "--jobs", 1).text
    assert "[red]" in printed and "\x1b" not in printed
    for html in (page(course, "7", NAME), report(course, NAME)):
        assert "<img" not in html and "&lt;img" in html
    assert marks(course, NAME)["7"]["name"].startswith("'=1+1")


def test_no_spreadsheet_takes_a_cell_for_a_formula():
    assert [as_text(each) for each in ("+1", " -1", "@a", "a-b")] == ["'+1", "' -1", "'@a", "a-b"]
