"""A marker in Formgrader, and the pages that come out."""

import re

import pytest
from playwright.sync_api import expect

from m269_grader.demo import moodle
from tests.browser.student import screenshot
from tests.grader.deriving import courses
from tests.grader.marking.classes import Tab, exported
from tests.helpers import graded, m269, simulator, totals, work

SLIP = """\
def record_guess(pattern_dict, pattern, guess):
    if pattern not in pattern_dict:
        pattern_dict[pattern] = [0, 0]
    if guess == '1':
        pattern_dict[pattern][0] += 1
    else:
        pattern_dict[pattern][1] =+ 1
"""


@pytest.mark.slow
def test_marks_given_in_formgrader_reach_the_students_page(tab, jupyter, course, tmp_path):
    folder = {"simulated": work(course, "mastermind")}
    graded(course, folder, "mastermind")
    [option] = re.findall(r"jupyter lab (\S+)", m269("grade", course, "mastermind").text)
    address = jupyter(course, option)
    tab.goto(f"{address}/?token=journey")
    tab.get_by_role("link", name="Manual Grading").click()
    for link in ("mastermind", "mastermind", "Submission #1"):
        with tab.expect_navigation():
            tab.locator("tbody").get_by_role("link", name=link, exact=True).click()
    expect(tab.get_by_text("At most 2 marks: Is in Python")).to_be_visible()
    expect(tab.locator("input#test_filter_candidates")).to_have_attribute("placeholder", "6")
    for field, typed in [
        ("input#test_filter_candidates", "5"),
        ("textarea#algorithm-comment", "Say how the list is sorted."),
        ("input#algorithm", "3"),
    ]:
        with tab.expect_response(lambda response: response.request.method == "PUT"):
            tab.locator(field).fill(typed)
            tab.locator(field).blur()
    tab.locator("input#algorithm").evaluate("e => e.scrollIntoView({block: 'center'})")
    screenshot(tab, "formgrader", tmp_path)

    assert m269("grade", course, "mastermind", "--force").status == 0  # Formgrader is still open
    assert totals(course, "mastermind") == {"simulated": "8"}
    tab.goto((course / "reports/mastermind/index.html").as_uri())
    tab.get_by_role("link", name="simulated").click()
    for said in (
        "8 out of 10",
        "algorithm: 3 out of 4",
        "changed this from 6 to 5",
        "Say how the list",
    ):
        expect(tab.locator("body")).to_contain_text(said)


@pytest.mark.slow
def test_formgraders_lists_and_buttons_speak_plainly_of_work_from_a_zip(tab, jupyter, course):
    handed = {
        "Solo_7_assignsubmission_file/a.ipynb": work(course, "mastermind"),
        "Cut Short_8_assignsubmission_file/a.ipynb": b"{",
    }
    graded(course, handed, "mastermind")
    address = jupyter(course)
    tab.goto(f"{address}/formgrader/manage_students?token=journey")
    expect(tab.locator("td.name")).to_have_text(["Cut Short", "Solo"])
    tab.goto(f"{address}/formgrader/manage_submissions/mastermind")
    for student, button, said in [
        ("Cut Short", "autograde", "The work is ungraded: a.ipynb was cut short"),
        ("Solo", "release-feedback", "The work of 7 didn't come through the exchange"),
        ("Solo", "autograde", "Successfully autograded"),
    ]:
        row = tab.locator("tr", has=tab.get_by_text(student, exact=True))
        row.locator(f".{button} a").click()
        expect(dialog := tab.locator(".modal.in")).to_contain_text(said)
        expect(dialog).not_to_contain_text("Traceback")
        tab.reload()


@pytest.mark.slow
def test_the_pages_of_a_class_of_40_fit_a_phone(tab, course, tmp_path):
    works = simulator(course).a_class(40)
    works[8] = work(course, record_guess=SLIP)
    (tmp_path / "class.zip").write_bytes(moodle.download(works, "iocane"))
    m269("grade", course, "iocane", tmp_path / "class.zip")
    report = course / "reports/iocane/index.html"
    tab.set_viewport_size({"width": 360, "height": 740})
    pages = [report, *course.glob("feedback/*/iocane/iocane.html")]
    for page in pages:
        tab.goto(page.as_uri())
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360, page
    assert len(pages) == 41
    tab.set_viewport_size({"width": 800, "height": 860})
    for name, page in [
        ("report", report),
        ("feedback", course / "feedback/1009/iocane/iocane.html"),
    ]:
        tab.goto(page.as_uri())
        screenshot(tab, name, tmp_path)
    tab.goto(report.as_uri())
    assert 1 <= len(re.findall(rb"/Type /Page\b", tab.pdf(format="A4"))) <= 6


class Essay:
    """A plain course, which never names m269, with one answer open in Formgrader."""

    def __init__(self, tab, jupyter, home):
        cell = courses.labelled("why", "Because.", 10, "markdown", grade=True, solution=True)
        self.tab, self.course = tab, courses.make(home / "course", sources={"lab": [cell]})
        self.hand_in("One answer.")
        tab.goto(f"{(address := jupyter(self.course))}/lab?token=journey")  # which signs it in
        tab.goto(f"{address}/formgrader/gradebook/ps1/lab")
        tab.get_by_role("link", name="Submission #1").click()
        expect(tab.get_by_text("One answer.")).to_be_visible()
        tab.wait_for_load_state("networkidle")

    def hand_in(self, text):
        graded(self.course, courses.handed("100", courses.work(self.course, why=text)), "ps1")

    def type(self, field, text):
        """Return what an export then says, and the mark that it fills in."""
        self.tab.wait_for_load_state("networkidle")
        with self.tab.expect_response(lambda response: response.request.method == "PUT"):
            self.tab.locator(field).fill(text)
            self.tab.locator(field).blur()
        said, filled = exported(self.course, ["100"], "ps1")
        return said, filled["100"]


@pytest.mark.slow
def test_a_mark_from_a_formgrader_page_that_was_left_open_is_listed(tab, jupyter, tmp_path):
    (essay := Essay(tab, jupyter, tmp_path)).hand_in("Another.")
    assert "the 3 for why was given for other work" in essay.type("#why", "3")[0]
    tab.reload()
    assert "given for other work" not in essay.type("#why", "2")[0]


@pytest.mark.slow
def test_such_a_page_erases_no_mark_that_has_come_in_since(tab, jupyter, tmp_path):
    essay = Essay(tab, jupyter, tmp_path)
    Tab(essay.course, "ps1").do("mark", "100", column="why", score=5)
    said, mark = essay.type("#why_extra_credit", "0.5")
    assert mark == "5.5" and "disagree" not in said
    for score in ("2", "3"):
        said, mark = essay.type("#why", score)
        assert mark == f"{score}.5" and "set aside: 5 from" in said


@pytest.mark.slow
def test_one_formgrader_page_never_silently_replaces_anothers_mark(tab, jupyter, tmp_path):
    essay = Essay(tab, jupyter, tmp_path)
    essay.tab = tab.context.new_page()
    essay.tab.goto(tab.url)
    for field, typed in [("#why", "3"), ("#why-comment", "Perfect."), ("#why", "4")]:
        assert "disagree" not in essay.type(field, typed)[0]
    essay.tab = tab
    assert "(set aside: 4 from Formgrader)" in essay.type("#why", "0.5")[0]


@pytest.mark.slow
def test_a_score_in_formgrader_settles_no_clash_since_it_shows_none(tab, jupyter, tmp_path):
    (essay := Essay(tab, jupyter, tmp_path)).type("#why", "2")
    (path := tmp_path / "typed.csv").write_text("student,why\n100,9\n")
    assert m269("mark", essay.course, "ps1", "--from", path).status == 1
    assert "(set aside: 9 from typed)" in essay.type("#why", "3")[0]
