"""A student works the handouts in JupyterLab."""

import pytest
from playwright.sync_api import expect

from tests.browser.student import Student, unzip_handout
from tests.helpers import graded, simulator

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


def test_iocane_from_the_first_run_to_the_marks(start, tab, course, tmp_path):
    student, right = start("iocane"), simulator(course).right()
    student.answer({"next_placement": TIES})
    student.run_all()
    failure = student.output("placement_tests = ")
    expect(failure).to_contain_text("KeyError: '121'")
    expect(failure).to_contain_text("'1' instead of '2'")
    student.in_both_themes(failure, "failure", tmp_path)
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
def test_mastermind_from_the_first_run_to_the_marks(start, course, tmp_path):
    student = start("mastermind")
    right = "%run -i m269_util\n" + simulator(course, "mastermind").right()["filter_candidates"]
    student.write("YOUR ANSWER HERE", "1. keep each *candidate* that fits, then sort")
    student.answer({"filter_candidates": right.replace("== pos", ">= pos")})
    student.run_all()
    failure = student.output("test(filter_candidates")
    expect(failure).to_contain_text("8 extra item(s)")
    student.in_both_themes(failure, "filter", tmp_path)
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
    student.answer(simulator(course, "iocane_rematch").right())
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
