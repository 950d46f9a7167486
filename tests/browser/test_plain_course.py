"""A plain nbgrader assignment, from its handout to a student's page."""

import pytest
from playwright.sync_api import expect

from m269_grader.demo import plain
from tests.browser.student import Student, screenshot, unzip_handout
from tests.helpers import findings, graded, m269

_, STRICT, NEEDS_AN_ITEM = plain.ANSWERS["search"]


@pytest.mark.slow
def test_from_a_failed_assert_and_its_help_to_the_page(tab, jupyter, tmp_path):
    course = plain.write(tmp_path / "course").root
    assert m269("handout", course, "lab1").status == 0
    folder = unzip_handout(course, "lab1", tmp_path / "work")
    tab.set_viewport_size({"width": 1100, "height": 1500})
    student = Student(tab, f"{jupyter(folder)}/lab/tree/lab1.ipynb?token=journey")

    def run(*texts):
        for text in texts:
            prompt = student.cell(text).locator(".jp-InputPrompt")
            before = prompt.inner_text()
            student.cell(text).locator(".cm-content").click()
            tab.keyboard.press("Control+Enter")
            expect(prompt).not_to_have_text(before)
            student.wait()

    student.answer({"search": STRICT})
    run("m269_coach", "def search(", "assert search(")
    test = student.output("assert search(")
    expect(test).to_contain_text("2 instead of 1")
    screenshot(student.notebook, "plain-folded", tmp_path)
    assert any("line 3" in step for step in student.unfold(test))
    screenshot(student.cell("assert search("), "plain-help", tmp_path)

    student.answer({"search": NEEDS_AN_ITEM})
    run("def search(", "assert search(")
    expect(test).to_contain_text("[]) the model answer gives 0, and yours raises IndexError")
    expect(test).not_to_contain_text("AssertionError")
    student.in_both_themes(student.cell("assert search("), "plain-advice", tmp_path)

    student.save()
    row = graded(course, {"s": (folder / "lab1.ipynb").read_bytes()}, "lab1")["s"]
    assert (row["status"], row["total"]) == ("graded", "0")
    assert findings(course, "lab1")["s", "test_search"]["lines"] == "2"
    tab.set_viewport_size({"width": 900, "height": 800})
    tab.goto((course / "feedback/s/lab1/lab1.html").as_uri())
    body = tab.locator("body")
    expect(body).to_contain_text("Where does it go? search")
    expect(body).to_contain_text("A small change at line 2")
    expect(body).not_to_contain_text("search(6, [])")
    screenshot(tab, "plain-page", tmp_path)
