"""A student works the handouts in JupyterLab."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.student import UNSORTED, Student, screenshot, unzip_handout
from tests.helpers import edited, graded, simulator

TIES = """def next_placement(pattern_dict, pattern):
    ones, twos = pattern_dict[pattern]
    return '1' if ones <= twos else '2'"""


@pytest.fixture
def start(tab, jupyter, course, tmp_path):
    """Opens a handout, and runs it untouched."""

    def open_handout(name):
        folder = unzip_handout(course, name, tmp_path / "work")
        student = Student(tab, f"{jupyter(folder)}/lab/tree/{name}.ipynb?token=journey")
        student.run_all()
        expect(student.notebook).to_contain_text("is not attempted yet")
        assert student.has_no_traceback()
        return student

    return open_handout


def handed_in(student, course, name, tmp_path):
    # The tab looks saved already after Validate, while the server rewrites the file.
    with student.tab.expect_response(
        lambda r: r.request.method == "PUT" and "/api/contents/" in r.url
    ):
        student.save()
    return graded(course, {"s": (tmp_path / "work" / f"{name}.ipynb").read_bytes()}, name)["s"]


@pytest.mark.slow
def test_iocane_from_the_first_run_to_the_marks(start, tab, course, tmp_path):
    student, right = start("iocane"), simulator(course).right()
    student.answer({"next_placement": TIES})
    student.run_all()
    failure = student.output("placement_tests = ")
    expect(failure).to_contain_text("KeyError: '121'")
    assert failure.locator("tr:visible").count() == 1 and failure.bounding_box()["height"] < 500
    expect(failure.get_by_text("Where should I look?")).to_be_visible()
    expect(failure).to_contain_text("'1' instead of '2'")
    assert "tie FAILED: '1' instead of '2'" in student.validate()

    student.answer(right)
    student.run_all()
    expect(student.notebook.get_by_text("(100%), 0 failed")).to_have_count(4)
    student.notebook.get_by_text("Click to add a cell").click()
    tab.keyboard.press("Enter")
    student.notebook.locator(".jp-CodeCell .cm-content").last.fill("play_interactive(1)")
    tab.keyboard.press("Control+Enter")
    game = student.notebook.locator(".jp-CodeCell .jp-OutputArea").last
    for key, reply in [("2", "Good guess"), ("1", "died 1 times"), ("q", "? q")]:
        expect(game.locator("input:visible")).to_have_count(1)
        game.locator("input:visible").fill(key)
        tab.keyboard.press("Enter")
        expect(game).to_contain_text(reply)
    student.wait()
    assert "Success" in student.validate()
    row = handed_in(student, course, "iocane", tmp_path)
    assert (row["status"], row["total"]) == ("graded", "25")


@pytest.mark.slow
def test_mastermind_from_the_coachs_help_to_the_marks(start, tab, course, tmp_path):
    student = start("mastermind")
    tab.set_viewport_size({"width": 1280, "height": 1500})
    right = UNSORTED.replace("return kept", "return sorted(kept)")
    student.write("YOUR ANSWER HERE", "1. keep each *candidate* that fits, then sort")
    student.answer({"filter_candidates": UNSORTED})
    student.run_all()
    failure = student.output("test(filter_candidates")
    expect(failure).to_contain_text("the result isn't sorted")
    helps = student.unfold(failure)
    for said, text in zip(
        ["ascending order", "isn't sorted", "kept = [", "line 6"], helps, strict=True
    ):
        assert said in text
    student.in_both_themes(failure, "coach", tmp_path)
    assert "practice case FAILED" in student.validate()

    # A copy from elsewhere isn't trusted, so Jupyter cleans its outputs.
    saved = (tmp_path / "work/mastermind.ipynb").read_text("utf-8")
    (tmp_path / "work/copy.ipynb").write_text(saved.replace("# Mastermind", "# Copy"), "utf-8")
    student = Student(tab, re.sub(r"/lab.*", "/lab/tree/copy.ipynb?reset", tab.url))
    failure = student.output("test(filter_candidates")
    expect(tab.locator("[title*='cells trusted']")).not_to_have_attribute(
        "title", re.compile("^Notebook trusted")
    )
    assert student.unfold(failure) == helps
    expect(failure.locator("details span")).to_have_css(
        "background-color", "rgba(255, 200, 0, 0.35)"
    )
    screenshot(failure, "untrusted", tmp_path)

    student = Student(tab, re.sub(r"/lab.*", "/lab/tree/mastermind.ipynb?reset", tab.url))
    student.answer({"filter_candidates": right})
    student.run_all()
    assert "Success" in student.validate()
    row = handed_in(student, course, "mastermind", tmp_path)
    assert [row[key] for key in ("status", "algorithm", "test_filter_candidates")] == [
        "graded",
        "",
        "6",
    ]


@pytest.mark.slow
def test_the_solver_finds_a_code_set_by_clicking(start, course, tmp_path):
    student = start("mastermind_solver")
    student.answer(simulator(course, "mastermind_solver").right())
    student.run_all()
    expect(student.notebook.get_by_text("(100%), 0 failed")).to_have_count(7)
    student.in_both_themes(student.output("plot_guesses("), "totals", tmp_path)
    board = student.output("show_board(")

    def click(*labels):
        for label in labels:
            board.get_by_role("button", name=label, exact=True).click()

    click(*"OBYG")
    for number in range(1, 5):
        click("Next guess")
        expect(board.get_by_text("in position")).to_have_count(number)
    expect(board).to_contain_text("Found with guess number 4")
    student.in_both_themes(board, "solver", tmp_path)
    click("I guess", *"RBOG")
    expect(board.get_by_text("in position")).to_have_count(1)
    assert handed_in(student, course, "mastermind_solver", tmp_path)["total"] == "20"


@pytest.mark.slow
def test_the_rematch_is_played_by_clicking(start, course, tmp_path):
    student = start("iocane_rematch")
    game = student.output("show_game(")
    game.get_by_role("button", name="Cup 1").click()
    expect(game).to_contain_text("fallback_placement is not attempted yet")
    for function, text in simulator(course, "iocane_rematch").right().items():
        student.answer({function: text})
        student.tab.keyboard.press("Control+Enter")
    game.get_by_role("button", name="Cup 2").click()
    expect(game).to_contain_text("You have won 1 of 1")
    expect(game).to_contain_text("No game below")
    student.run_all()
    expect(student.notebook.get_by_text("(100%), 0 failed")).to_have_count(5)
    student.in_both_themes(student.output("plot_tournament("), "tournament", tmp_path)
    game = student.output("show_game(")
    for cup in "12121212":
        game.get_by_role("button", name=f"Cup {cup}").click()
    expect(game).to_contain_text("You have won 1 of 8")
    student.wait()
    student.in_both_themes(game, "rematch", tmp_path)
    assert handed_in(student, course, "iocane_rematch", tmp_path)["total"] == "20"


@pytest.mark.slow
def test_a_slow_index_is_told_so_in_the_notebook_and_plotted_on_its_page(
    start, tab, course, tmp_path
):
    name, group = "mastermind_index", "self.groups.get((col, pos), set())"
    student, right = start(name), simulator(course, name).right()
    student.answer({"in_order": right["in_order"]})
    student.write(
        "class Index", edited(course, "Index", f"len({group})", f"len(list({group}))", name=name)
    )
    student.write("YOUR ROWS HERE", right["my_tests"])
    student.run_all()
    failure = student.output("index_tests = ")
    expect(failure).to_contain_text("That grows like O(n), and faster than O(1)")
    student.in_both_themes(failure, "slow", tmp_path)
    expect(student.output("test(Index, my_tests)")).to_contain_text("4 passed, 0 failed")
    assert handed_in(student, course, name, tmp_path)["total"] == "19"
    tab.set_viewport_size({"width": 800, "height": 860})
    tab.goto((course / f"feedback/s/{name}/{name}.html").as_uri())
    screenshot(tab.locator(".box.bad").first, "growth", tmp_path)
