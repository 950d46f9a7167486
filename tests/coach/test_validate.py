"""Validate, and other runs of the whole handout in a real kernel."""

import nbclient
import nbformat
import pytest
from nbgrader.validator import Validator

from m269_grader.demo.students import saved
from tests import tiny
from tests.browser.student import unzip_handout
from tests.helpers import edited, work


def errors(course, folder, name, **answers):
    """Return what Validate says of each cell that fails."""
    path = unzip_handout(course, name, folder) / f"{name}.ipynb"
    mine = tiny.work(course, **answers) if name == tiny.NAME else work(course, name, **answers)
    path.write_bytes(saved(mine))
    return [each["raw_error"] for each in Validator().validate(str(path)).get("failed", [])]


@pytest.mark.slow
def test_it_starts_with_the_function_and_its_fault_and_shows_none_of_our_code(built, tmp_path):
    name = "mastermind"
    unsorted = edited(built, "filter_candidates", "sorted(filtered)", "filtered", name=name)
    [error] = errors(built, tmp_path, name, filter_candidates=unsorted)
    assert error.startswith("filter_candidates: it behaves like a known mistake: the result")
    assert "\npractice case FAILED: " in error
    assert "m269_util" not in error and "Traceback" not in error


def test_a_missing_colon_is_said_wherever_it_fails_a_check(tiny_built, tmp_path):
    broken = tiny.RIGHT["largest"].replace("(numbers):", "(numbers)")
    found = errors(tiny_built, tmp_path, tiny.NAME, largest=broken)
    assert len(found) == 2 and "NameError" not in found[0]
    for each in found:
        assert "SyntaxError in line 1: expected ':'" in " ".join(each.split())[:160]


@pytest.mark.slow
def test_it_lists_a_red_check_that_has_no_marks(built, tmp_path):
    name, slow = (
        "mastermind_solver",
        "if len(candidates) == 360: return candidates[0]\n    ranked = []",
    )
    assert errors(built, tmp_path, name) == []
    # The first guess makes no difference, but this one does.
    guess = edited(
        built, "knuth_guess", "ranked = []", slow.replace("== 360", "in range(73, 200)"), name=name
    )
    [error] = errors(built, tmp_path, name, knuth_guess=guess)
    assert error.startswith("total_guesses: Knuth's rule FAILED")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["iocane", "mastermind"])
def test_a_missing_helper_comes_with_advice(built, tmp_path, name):
    mine = nbformat.read(built / f"release/{name}/{name}.ipynb", 4)
    mine.cells.insert(0, nbformat.v4.new_code_cell("import sys; sys.modules['m269_util'] = None"))
    done = nbclient.execute(mine, cwd=tmp_path, allow_errors=True)
    found = [o for cell in done.cells for o in cell.get("outputs", []) if o.output_type == "error"]
    assert "Put m269_util.py, from your zip" in "".join(found[-1].traceback)
