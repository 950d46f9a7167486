"""On the marking page: changed work, clashes, flags and typed scores."""

import pytest
from playwright.sync_api import expect

from m269_grader.course import files
from tests.browser.student import screenshot
from tests.browser.test_marking import press, shown
from tests.grader.marking.classes import NAME, Tab, exported, grade, served, text
from tests.helpers import edited, graded, m269, work

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def no_script_fails(tab):
    errors = []
    tab.set_viewport_size({"width": 1280, "height": 800})
    tab.on("pageerror", lambda error: errors.append(error))
    yield
    assert errors == []


def wait_until_saved(tab):
    expect(tab.locator("#saved")).to_have_text("Saved")


def split(course, *tutors):
    """Give these tutors the students 100, 101 and so on, and return the pages' addresses."""
    rows = "".join(f"{100 + n},{each}\n" for n, each in enumerate(tutors))
    files.write(path := course.parent / "who.csv", f"student,tutor\n{rows}")
    m269("mark", course, NAME, "--split", path, "--output", course.parent)
    return (course.parent / f"{NAME}-{tutors[0]}.html").as_uri()


def save(tab, folder):
    with tab.expect_download() as saving:
        press(tab, "w")
    saving.value.save_as(path := folder / saving.value.suggested_filename)
    return path


def test_a_page_that_was_left_open_shows_the_resubmission(tab, course, tmp_path):
    grade(course, {"100": text(1)})
    with served(course) as (_, address):
        tab.goto(address)
        wait_until_saved(tab)
        grade(course, {"100": text(2)})
        press(tab, "1")
        expect(tab.locator("#answer")).to_contain_text("stop at step 2")
        expect(tab.locator("#warning")).to_contain_text("the mark was given for another version")
        screenshot(tab, "changed", tmp_path)
        assert "the 1 for algorithm was given for other work" in exported(course, ["100"])[0]
        press(tab, "2", "f")
        expect(tab.locator("#warning")).to_be_hidden()
        wait_until_saved(tab)
    said, filled = exported(course, ["100"])
    assert filled == {"100": "8"} and "Flagged" not in said


def test_any_key_brings_the_new_work_and_a_removed_items_tick_stays_behind(tab, course):
    grade(course, {"100": text(1)})
    with served(course) as (_, address):
        tab.goto(address)
        press(tab, "1", "e")
        tab.once("dialog", lambda box: box.accept())
        tab.get_by_role("button", name="Remove").first.click()
        press(tab, "Escape")
        wait_until_saved(tab)
        grade(course, {"100": text(2)})
        press(tab, "n")
        expect(tab.locator("#answer")).to_contain_text("stop at step 2")
        press(tab, "1")
        wait_until_saved(tab)
    assert len(Tab(course).data["state"]["marks"]["algorithm"]["100"]["items"]) == 1


def test_two_tutors_versions_stand_side_by_side_until_one_is_chosen(tab, course, tmp_path):
    grade(course, {"100": text(1), "101": text(2), "102": text(3)})
    returned = []
    for tutor, keys in [("North", "a"), ("South", ["0", "c", *"Not an algorithm", "Enter"])]:
        tab.goto(split(course, tutor))
        press(tab, *keys)
        returned.append(save(tab, tmp_path))
    assert m269("mark", course, NAME, "--from", *returned).status == 1
    with served(course) as (_, address):
        tab.goto(address)
        while not tab.locator("#clash").is_visible():
            press(tab, "1", "Enter")
        expect(tab.locator("#ours")).to_contain_text("from North4 out of 4")
        expect(tab.locator("#theirs")).to_contain_text("from South0 out of 4Not an algorithm")
        screenshot(tab, "clash", tmp_path)
        assert "Markers disagree" in exported(course, ["100"])[0]
        press(tab, "t")
        expect(tab.locator("#clash")).to_be_hidden()
        expect(tab.locator("#comment")).to_have_value("Not an algorithm")
        wait_until_saved(tab)
    assert m269("mark", course, NAME, "--from", *returned).status == 0
    said, filled = exported(course, ["100"])
    assert filled == {"100": "6"} and "disagree" not in said


@pytest.mark.parametrize("keys", [["1", "2"], ["m", "3", "Enter"], ["c", *"See 3", "Enter"]])
def test_students_who_drop_out_of_a_group_as_it_is_marked_are_listed(tab, course, keys):
    grade(course, {"100": text(1), "101": text(1)})
    with served(course) as (_, address):
        tab.goto(address)
        tab.wait_for_load_state("networkidle")
        Tab(course).do("comment", "101", text="From elsewhere.", base="")
        press(tab, "n")
        expect(tab.locator("#place")).to_have_text("Answer 1 of 2")
        assert "Flagged" not in exported(course, ["100", "101"])[0]
        press(tab, *keys)
        expect(tab.get_by_role("alert")).to_contain_text("don't reach 1 of its students")
        wait_until_saved(tab)
    assert Tab(course).data["state"]["flags"] == ["101"]


def test_nobody_joins_a_group_as_it_is_marked(tab, course):
    grade(course, {"100": text(1), "101": text(1)})
    other = Tab(course)
    other.do("mark", "101", on=other.items()[:1], alone=True)
    with served(course) as (_, address):
        tab.goto(address)
        press(tab, "1")
        wait_until_saved(tab)
        other.do("item", item="new", text="Added elsewhere.", marks=0, is_cap=False)
        press(tab, "n")
        expect(tab.locator("#items")).to_contain_text("Added elsewhere.")
        press(tab, "2")
        wait_until_saved(tab)
    assert exported(course, ["100", "101"])[1] == {"100": "8", "101": "7"}


def test_a_clash_that_appears_between_two_keys_is_not_settled_by_the_second(tab, course):
    grade(course, {"100": text(1)})
    with served(course) as (_, address):
        tab.goto(address)
        tab.wait_for_load_state("networkidle")
        Tab(course).do("mark", "100", score=4)
        press(tab, "1")
        expect(tab.locator("#clash")).to_be_visible()
        press(tab, "2")
        wait_until_saved(tab)
    assert "Markers disagree" in exported(course, ["100"])[0]


def test_the_last_words_are_saved_if_the_page_is_left_at_once(tab, course):
    grade(course, {"100": text(1)})
    with served(course) as (_, address):
        tab.goto(address)
        tab.wait_for_load_state("networkidle")
        tab.evaluate("window.setTimeout = () => 0")  # so that only leaving can send them
        press(tab, "c", *"Last words")
        tab.goto("about:blank")
        tab.wait_for_timeout(2000)
    assert Tab(course).data["state"]["comments"] == {"algorithm": {"100": "Last words"}}


def test_a_tutors_work_is_still_there_after_another_split(tab, course, tmp_path):
    grade(course, {str(100 + n): text(n) for n in range(4)})
    command = "mark", course, NAME, "--split", 2, "--output", tmp_path
    m269(*command)
    tab.goto((tmp_path / f"{NAME}-tutor-1.html").as_uri())
    press(tab, "1", "Enter", "2", "Enter")
    early = save(tab, tmp_path)
    grade(course, {"099": text(9)})
    m269(*command)
    tab.reload()
    expect(tab.locator("#progress")).to_contain_text("2 of 3")
    tab.evaluate("localStorage.clear()")
    tab.reload()
    tab.locator("#file").set_input_files(early)
    expect(tab.locator("#progress")).to_contain_text("2 of 3")
    assert "Took 2" in m269("mark", course, NAME, "--from", save(tab, tmp_path), early).text


def test_a_tick_that_is_now_worth_other_marks_than_the_tutor_saw_is_listed(tab, course, tmp_path):
    grade(course, {"100": text(1), "101": text(2)})
    tab.goto(split(course, "North", "North"))
    press(tab, "1", "Enter", "2")
    (other := Tab(course)).do("item", item=other.items()[0], text="Less.", marks=0.5, is_cap=False)
    done = m269("mark", course, NAME, "--from", save(tab, tmp_path))
    assert done.status == 0 and "than the tutor saw (1)" in done.text
    assert "algorithm: 0.5 (items 1)" in done.text


def test_leaving_the_comment_box_brings_the_new_work(tab, course):
    grade(course, {"100": text(1)})
    with served(course) as (_, address):
        tab.goto(address)
        press(tab, "c", *"Good")
        wait_until_saved(tab)
        grade(course, {"100": text(2)})
        press(tab, "Escape")
        expect(tab.locator("#answer")).to_contain_text("stop at step 2")


def test_a_typed_score_is_kept_as_meant_or_refused_in_sight(tab, course, tmp_path):
    grade(course, {"100": text(1)})
    with served(course) as (_, address):
        tab.goto(address)
        press(tab, "m", *"0,5")
        tab.reload()
        expect(tab.locator("#total")).to_have_text("0.5 out of 4")
        for typed, cause in [("45", "45 is over the maximum of 4"), ("75%", "75% isn't a number")]:
            press(tab, "m", *typed, "Enter")
            expect(tab.get_by_role("alert")).to_contain_text(cause)
            expect(tab.locator("#total")).to_have_text("0.5 out of 4")
            screenshot(tab, "refused", tmp_path)
            press(tab, "Escape")
        wait_until_saved(tab)
    assert exported(course, ["100"])[1] == {"100": "6.5"}


def test_removing_an_item_first_says_how_many_answers_have_it(tab, course, tmp_path):
    grade(course, {"100": text(1), "101": text(2)})
    with served(course) as (_, address):
        tab.goto(address)
        press(tab, "1", "Enter", "1", "2", "e")
        screenshot(tab, "editor", tmp_path)
        asked = []
        for answer, total in [("dismiss", "2 out of 4"), ("accept", "1 out of 4")]:
            tab.once("dialog", lambda box, how=answer: (asked.append(box), getattr(box, how)()))
            tab.get_by_role("button", name="Remove").first.click()
            expect(tab.locator("#total")).to_have_text(total)
        assert asked[0].message.startswith("2 answers have it, and will lose it")


def test_the_editor_counts_marks_that_came_from_elsewhere(tab, course):
    grade(course, {"100": text(1), "101": text(2)})
    with served(course) as (_, address):
        tab.goto(address)
        tab.wait_for_load_state("networkidle")
        (other := Tab(course)).do("mark", "100", "101", on=other.items()[:1])
        press(tab, "e")
        expect(tab.locator("#edits")).to_contain_text("2 answers have it")
        asked = []
        tab.once("dialog", lambda box: (asked.append(box.message), box.dismiss()))
        tab.get_by_role("button", name="Remove").first.click()
        assert asked[0].startswith("2 answers have it")


def test_enter_returns_to_a_flagged_answer(tab, course):
    grade(course, {str(100 + n): text(n) for n in range(3)})
    with served(course) as (_, address):
        tab.goto(address)
        first = shown(tab)
        press(tab, "1", "f", "Enter", "1", "Enter", "1", "Enter")
        assert shown(tab) == first
        expect(tab.get_by_role("alert")).to_contain_text("What is left is flagged")


def test_an_override_is_set_beside_what_the_resubmission_earns(tab, course, tmp_path):
    unsorted = edited(course, "filter_candidates", "sorted(filtered)", "filtered", name=NAME)
    graded(course, {"100": work(course, NAME, filter_candidates=unsorted)}, NAME)
    with served(course) as (_, address):
        tab.goto(address)
        press(tab, "a", "q", "m", "3", "Enter")
        wait_until_saved(tab)
        graded(course, {"100": work(course, NAME)}, NAME)
        tab.reload()
        expect(tab.locator("#warning")).to_contain_text("The checks now give it 6 out of 6")
        screenshot(tab, "override", tmp_path)
        press(tab, "d", "f")
        wait_until_saved(tab)
    said, filled = exported(course, ["100"])
    assert filled == {"100": "10"} and "Flagged" not in said
