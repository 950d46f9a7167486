"""A second build loses nobody's work, and leaves nothing behind."""

import re
import zipfile
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.grader.authoring import recipes
from tests.grader.authoring.test_own_exercise import write
from tests.helpers import m269, run

pytestmark = pytest.mark.slow


def in_handout(course, name):
    with zipfile.ZipFile(course / f"handout/{name}.zip") as handout:
        return handout.namelist()


def test_a_file_that_is_taken_out_of_the_exercise_is_given_to_nobody(tmp_path):
    course, site, mine = tmp_path / "course", tmp_path / "site", tmp_path / "mine"
    solutions = recipes.write(mine, "An exception") / "solutions/task/__init__.py"
    solutions.write_text(solutions.read_text().replace("NONE])])", "NONE])], files=['oops.txt'])"))
    (mine / "notebooks/oops.txt").write_text("Next week's answers.")
    for is_listed in (True, False):
        assert run("m269", "build", course, "--from", mine).status == 0  # it imports them anew
        places = [course / "source/task", course / "release/task"]
        if find_spec("jupyterlite_core"):
            assert m269("site", course, site, "task").status == 0
            places.append(site / "files")
        assert {(each / "oops.txt").exists() for each in places} == {is_listed}
        assert ("oops.txt" in in_handout(course, "task")) == is_listed
        recipes.write(mine, "An exception")


def test_an_edit_to_the_source_is_kept_in_a_copy(tmp_path):
    command = "build", tmp_path / "course", "--from", write(tmp_path / "mine")
    m269(*command)
    source = tmp_path / "course/source/clamp/clamp.ipynb"
    built = source.read_bytes()
    for words in (b"my edit", b"another edit"):
        source.write_bytes(edited := built.replace(b"# case", b"# " + words))
        done = m269(*command)
        [copy] = re.findall(r"a copy is kept: (\S+)", done.text)
        assert done.status == 0 and Path(copy).read_bytes() == edited != source.read_bytes()
    assert "copy" not in m269(*command).text
    assert len([*tmp_path.glob("course/replaced/clamp/*/source/clamp.ipynb")]) == 2


def test_each_assignment_remembers_its_coach(tmp_path):
    course = tmp_path / "course"
    exam, practice = write(tmp_path / "exam"), recipes.write(tmp_path / "lab", "An exception")

    def has_coach(name, folder, *options):
        assert m269("build", course, "--from", folder, *options).status == 0
        return any(each.startswith("m269_coach/") for each in in_handout(course, name))

    assert not has_coach("clamp", exam, "--coach", "off")
    assert has_coach("task", practice) and not has_coach("clamp", exam)
    assert has_coach("clamp", exam, "--coach", "full") and has_coach("clamp", exam)
