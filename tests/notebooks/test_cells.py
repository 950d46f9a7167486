import nbformat
import pytest

from m269_grader.analysis import notebook
from tests.helpers import MATERIALS

MIRRORED = {
    "iocane": "text record_guess test_record_guess:5 text next_placement test_next_placement:5 "
    "text play_interactive text play_batch test_play_batch:10 text test_play_interactive:5",
    "mastermind": "text given_candidates text given_colours text given_positions text question_1 "
    "algorithm:4 text filter_candidates given_filter_tests test_filter_candidates:6",
}


@pytest.mark.parametrize("name", MIRRORED)
def test_the_cells_mirror_the_source_exercise(name):
    found = [
        (notebook.grade_id(cell) or "text")
        + (f":{marks:g}" if (marks := notebook.points(cell)) else "")
        for cell in notebook.read(MATERIALS[name].path)["cells"]
    ]
    assert found == MIRRORED[name].split()


@pytest.mark.parametrize("name", MATERIALS)
def test_a_notebook_is_valid_with_no_outputs_and_short_lines(name):
    found = nbformat.read(MATERIALS[name].path, as_version=4)
    nbformat.validate(found)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in found.cells)
    lines = [line for cell in found.cells for line in cell.source.splitlines()]
    assert [line for line in lines if len(line) >= 80] == []
