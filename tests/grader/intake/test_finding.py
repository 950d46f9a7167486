"""Which of a student's files is their work."""

import pytest

from m269_grader.analysis import notebook
from m269_grader.course.errors import Unreadable
from m269_grader.course.folder import Course
from m269_grader.intake import archive
from m269_grader.intake.finding import find_work
from m269_grader.opening import open_assignment
from tests import tiny
from tests.helpers import folder_of


def earlier_handout(course):
    """Return the handout as a build with other checks made it, and its last check."""
    handout = notebook.read(course / "release/tiny/tiny.ipynb")
    check = [*filter(notebook.is_check, handout["cells"])][-1]
    check["source"] = f"# An earlier wording\n{check['source']}"
    notebook.labels(check)["checksum"] = notebook.checksum(check)
    return handout, check


def found_beside(course, handout):
    folder = folder_of(course, {"tiny": handout, "tiny_v2": tiny.work(course)})
    return find_work(archive.in_folder(folder), open_assignment(Course(course), "tiny"), "s")


def test_an_untouched_handout_of_an_earlier_build_is_no_rival_to_the_work(tiny_course):
    handout, _ = earlier_handout(tiny_course)
    assert "left aside: tiny.ipynb is untouched" in found_beside(tiny_course, handout).notes


@pytest.mark.parametrize("lost_label", ["schema_version", "points"])
def test_one_with_code_typed_into_a_check_is_a_rival(tiny_course, lost_label):
    handout, check = earlier_handout(tiny_course)
    check["source"] += "\ndef largest(items): return max(items)"
    del notebook.labels(check)[lost_label]
    with pytest.raises(Unreadable, match="more than one version"):
        found_beside(tiny_course, handout)
