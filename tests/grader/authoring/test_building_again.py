"""A second build loses nobody's work, and leaves nothing behind."""

import re
import zipfile
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.grader.authoring import recipes
from tests.grader.authoring.manual import write
from tests.helpers import m269

pytestmark = pytest.mark.slow


def in_handout(course, name):
    with zipfile.ZipFile(course / f"handout/{name}.zip") as handout:
        return handout.namelist()


def test_a_file_that_is_taken_out_of_the_exercise_is_given_to_nobody(empty_course, tmp_path):
    course, site = empty_course, tmp_path / "site"
    for is_listed in (True, False):
        listing = ("NONE])])", "NONE])], files=['oops.txt'])") if is_listed else ()
        # Each has its own folder, since a process imports a folder's solutions only once.
        mine = recipes.write(tmp_path / f"listed-{is_listed}", "An exception", *listing)
        (mine / "notebooks/oops.txt").write_text("Next week's answers.")
        assert m269("build", course, "--from", mine).status == 0
        places = [course / "source/task", course / "release/task"]
        if find_spec("jupyterlite_core"):
            assert m269("site", course, site, "task").status == 0
            places.append(site / "files")
        assert {(each / "oops.txt").exists() for each in places} == {is_listed}
        assert ("oops.txt" in in_handout(course, "task")) == is_listed


def test_an_edit_to_the_source_is_kept_in_a_copy(empty_course, tmp_path):
    command = "build", empty_course, "--from", write(tmp_path / "mine")
    m269(*command)
    source = empty_course / "source/clamp/clamp.ipynb"
    built = source.read_bytes()
    for words in (b"my edit", b"another edit"):
        source.write_bytes(edited := built.replace(b"# case", b"# " + words))
        done = m269(*command)
        [copy] = re.findall(r"a copy is kept: (\S+)", done.text)
        assert done.status == 0 and Path(copy).read_bytes() == edited != source.read_bytes()
    assert "copy" not in m269(*command).text
    assert len([*empty_course.glob("replaced/clamp/*/source/clamp.ipynb")]) == 2


def test_each_assignment_remembers_its_coach(empty_course, tmp_path):
    course = empty_course
    exam, practice = write(tmp_path / "exam"), recipes.write(tmp_path / "lab", "An exception")

    def has_coach(name, folder, *options):
        assert m269("build", course, "--from", folder, *options).status == 0
        return any(each.startswith("m269_coach/") for each in in_handout(course, name))

    assert not has_coach("clamp", exam, "--coach", "off")
    assert has_coach("task", practice) and not has_coach("clamp", exam)
    assert has_coach("clamp", exam, "--coach", "full") and has_coach("clamp", exam)
