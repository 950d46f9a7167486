from importlib.util import find_spec

import pytest

from tests import tiny
from tests.helpers import m269

pytestmark = pytest.mark.skipif(not find_spec("jupyterlite_core"), reason="it needs the site extra")


@pytest.mark.slow
def test_a_site_holds_only_the_handouts_named(built, tmp_path):
    (tmp_path / "files").mkdir()
    (tmp_path / "files/earlier.ipynb").touch()
    (tmp_path / "files/m269_util.py").touch()
    (tmp_path / "jupyter-lite.json").touch()
    assert m269("site", built, tmp_path, "mastermind_solver").status == 0
    paths = [each for each in (tmp_path / "files").rglob("*") if each.is_file()]
    found = {each.name: each.read_text("utf-8") for each in paths}
    assert [each for each in found if each.endswith(".json")] == ["mastermind_solver.json"]
    assert {each.name for each in (tmp_path / "files").iterdir()} == {
        "m269_coach",
        "mastermind_solver.ipynb",
        "solver_board.py",
        "m269_util.py",
        "README.md",
    }
    assert "%pip install -q ipywidgets" in found["mastermind_solver.ipynb"]
    assert "BEGIN " not in "".join(found.values())


@pytest.mark.slow
def test_a_site_never_holds_an_exercise_beside_one_that_reveals_it(built, tmp_path):
    done = m269("site", built, tmp_path, "iocane", "iocane_rematch")
    assert done.status == 2 and "iocane_rematch reveals answers to iocane" in done.text


@pytest.mark.parametrize("name", ["thesis.tex", "jupyter-lite.json"])
def test_a_site_never_replaces_other_files(tiny_built, tmp_path, name):
    (tmp_path / name).touch()
    assert m269("site", tiny_built, tmp_path, tiny.NAME).status == 2
    assert (tmp_path / name).exists()
