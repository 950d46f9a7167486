"""Markers on the marking page, served and from a file."""

import pytest
from nbformat.v4 import new_markdown_cell
from playwright.sync_api import expect

from m269_grader.course.folder import Course
from m269_grader.gradebook.manual_marks import ManualMarks
from m269_grader.opening import open_assignment
from tests.browser.student import screenshot
from tests.grader.deriving import courses
from tests.grader.marking.classes import HOSTILE, NAME, exported, grade, served, text
from tests.helpers import graded, m269, totals, work

pytestmark = pytest.mark.slow


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)


def shown(tab):
    """Return the number of the answer on the screen."""
    return int(tab.locator("#answer").inner_text().split()[-1])


def test_30_answers_by_keyboard_through_a_changed_item_and_a_killed_server(tab, course, tmp_path):
    grade(course, {str(100 + n): text(n) for n in range(30)})
    tab.set_viewport_size({"width": 1280, "height": 800})
    errors, expected = [], {}
    tab.on("pageerror", lambda error: errors.append(error))

    def mark(count):
        for _ in range(count):
            lacks = (number := shown(tab)) % 7
            press(tab, "a", *[str(lacks + 1)] * (lacks < 4), "Enter")
            expected[str(100 + number)] = 6 + 4 - (lacks < 4) - 0.5 * (lacks != 0)

    with served(course) as (server, address):
        tab.goto(address)
        press(tab, "c", *"Good", "Enter")
        mark(1)
        press(tab, "c", "g", "ArrowDown", "Enter")
        expect(tab.get_by_label("Comment, in Markdown")).to_have_value("Good")
        press(tab, "m", *"10", "Escape", "m", *"2.5", "Enter")
        expect(tab.locator("#total")).to_have_text("2.5 out of 4")
        press(tab, "u")
        expect(tab.locator("#total")).to_contain_text("Unmarked")
        mark(14)
        press(tab, "1", "2", "4")
        assert tab.evaluate("document.documentElement.scrollHeight") <= 800
        for theme in ("dark", "light"):
            tab.emulate_media(color_scheme=theme)
            screenshot(tab, f"marking-{theme}", tmp_path)
        press(tab, "e", "Tab", "Tab", *"0.5", "Enter")
        expect(tab.locator("#items li").first).to_contain_text("+0.5")
        expect(tab.locator("#saved")).to_have_text("Saved")
        server.kill()
        mark(10)
        expect(tab.get_by_role("alert")).to_contain_text("The server isn't running")
        tab.close()
    with served(course) as (server, again):
        tab = tab.context.new_page()
        tab.goto(again)
        expect(tab.locator("#progress")).to_contain_text("25 of 30")
        mark(5)
        expect(tab.get_by_role("alert")).to_contain_text("Every answer has its marks")
        expect(tab.locator("#saved")).to_have_text("Saved")
    assert {k: float(v) for k, v in exported(course, expected)[1].items()} == expected
    assert len(expected) == 30 and errors == []
    with ManualMarks(open_assignment(Course(course), NAME)).opened() as manual:
        assert [manual.comment("algorithm", each) for each in expected].count("Good") == 2


def test_two_tutors_files_reach_the_marks_file(tab, course, tmp_path):
    grade(course, {str(100 + n): text(n) for n in range(6)})
    assert m269("mark", course, NAME, "--split", 2, "--output", tmp_path / "out").status == 0
    returned = []
    for number, page in enumerate(sorted((tmp_path / "out").iterdir()), start=1):
        tab.goto(page.as_uri())
        for _ in range(3):
            press(tab, *"12"[:number], "Enter")
            tab.reload()
        with tab.expect_download() as saving:
            press(tab, "w")
        saving.value.save_as(path := tmp_path / saving.value.suggested_filename)
        returned.append(path)
    tab.evaluate("localStorage.clear()")
    tab.reload()
    tab.locator("#file").set_input_files(returned[1])
    expect(tab.locator("#progress")).to_contain_text("3 of 3")
    assert m269("mark", course, NAME, "--from", *returned[::-1], returned[0]).status == 0
    expected = {str(100 + n): str(7 + n % 2) for n in range(6)}
    assert exported(course, expected)[1] == expected
    tab.goto((course / f"reports/{NAME}/index.html").as_uri())
    expect(tab.get_by_role("row").filter(has_text="tutor-2")).to_contain_text("2 to 2")
    rows = tab.locator("#everyone tbody tr:visible")
    for _ in range(2):
        tab.get_by_role("button", name="Marks").click()
    expect(rows.first).to_contain_text("8")
    tab.get_by_label("Search").fill("104")
    expect(rows).to_have_count(1)
    tab.get_by_label("Show").select_option("ungraded")
    expect(rows).to_have_count(0)


def test_a_students_html_stays_text_and_every_control_has_a_name(tab, course, tmp_path):
    grade(course, {"100": HOSTILE})
    m269("mark", course, NAME, "--split", 1, "--output", tmp_path)
    fetched = []
    tab.on("request", lambda request: fetched.append(request.url))
    for page in (course / f"feedback/100/{NAME}/{NAME}.html", tmp_path / f"{NAME}-tutor-1.html"):
        tab.goto(page.as_uri())
        for said in ("<script>window.hacked = 1</script>", "$a_1 * b_1 * c$"):
            expect(tab.locator(".text").first).to_contain_text(said)
        assert (
            tab.evaluate("window.hacked") is None and not tab.locator(".text a, .text img").count()
        )
    assert all(each.startswith("file:") for each in fetched)
    assert "100" not in tab.locator("main").inner_text()
    press(tab, "n", "v", "1")
    expect(tab.locator("main")).to_contain_text("100")
    expect(tab.locator("#code")).to_contain_text("def filter_candidates")
    expect(tab.get_by_role("status")).to_contain_text("Ticked Starts with an empty output")
    for key in ("Escape", "e"):
        press(tab, key)
        nodes = tab.context.new_cdp_session(tab).send("Accessibility.getFullAXTree")["nodes"]
        roles = "button", "checkbox", "textbox", "combobox", "spinbutton", "dialog", "region"
        controls = [each for each in nodes if each.get("role", {}).get("value") in roles]
        assert len(controls) > 15 and all(each["name"]["value"] for each in controls)


def test_undo_stops_at_a_change_from_another_tab(tab, course):
    grade(course, {"100": text(1)})
    with served(course) as (_, address):
        for page, key in [(tab, "1"), (other := tab.context.new_page(), "2")]:
            page.goto(address)
            press(page, key)
            expect(page.locator("#saved")).to_have_text("Saved")
        other.close()
        tab.evaluate("dispatchEvent(new Event('focus'))")
        expect(tab.locator("#total")).to_have_text("2 out of 4")
        press(tab, "u")
        expect(tab.get_by_role("alert")).to_contain_text("nothing to undo")
        expect(tab.locator("#total")).to_have_text("2 out of 4")


def test_a_plain_courses_answers_tasks_and_code_are_marked(tab, tmp_path):
    notebooks = courses.work(
        course := courses.make(tmp_path / "course"), **courses.CLASS["squares"][0]
    )
    notebooks["second"].cells.append(new_markdown_cell("My *drawing* is a square."))
    graded(course, courses.handed("s", notebooks), "ps1")
    tab.set_viewport_size({"width": 1280, "height": 800})
    with served(course, "ps1") as (server, address):
        tab.goto(address)
        expect(tab.locator("#model")).to_have_text("Because.")
        press(tab, "m", "2", "Enter", "Enter")
        expect(tab.locator("#answer")).to_have_text("My drawing is a square.")
        expect(tab.locator("main")).to_contain_text("RUBRIC_SECRET")
        screenshot(tab, "task", tmp_path)
        press(tab, "m", *"1.5", "Enter", "c", *"**Neat**", "Enter", "q")
        expect(tab.locator("#answer")).to_contain_text("x * x")
        screenshot(tab, "code", tmp_path)
        press(tab, "a")
        expect(tab.locator("#saved")).to_have_text("Saved")
        server.terminate()
        server.wait()
    assert totals(course, "ps1") == {"s": str(2 + 1.5 + 1 + 2 + 2)}
    tab.goto((course / "feedback/s/ps1/ps1.html").as_uri())
    expect(tab.locator(".pair", has=tab.locator("strong", has_text="Neat"))).to_contain_text(
        "square"
    )
    assert "SECRET" not in tab.content()
    tab.screenshot(path=tmp_path / "student.png", full_page=True)


def test_a_flag_stays_until_every_old_mark_has_been_looked_at(tab, course):
    wrong = "def filter_candidates(guess, col, pos, candidates):\n    return [guess]"
    graded(course, {"s": work(course, NAME, filter_candidates=wrong)}, NAME)
    with served(course) as (_, address):
        tab.goto(address)
        press(tab, "1", "q", "a")
        expect(tab.locator("#total")).to_have_text("6 out of 6")  # there is no item to tick
        expect(tab.locator("#saved")).to_have_text("Saved")
        graded(course, {"s": work(course, NAME)}, NAME)
        tab.reload()
        tab.locator("#question").select_option("0")
        tab.locator("#flag").click()
        expect(tab.get_by_role("alert")).to_contain_text("filter_candidates are for earlier work")
        expect(tab.locator("#warning")).to_contain_text("flagged")
        press(tab, "f")
        expect(tab.locator("#saved")).to_have_text("Saved")
    assert "Flagged" not in m269("grade", course, NAME).text
