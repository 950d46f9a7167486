"""Building a course with no more work than a test needs."""

import shutil

import pytest

from m269_grader.authoring.compose import compose
from m269_grader.authoring.exercises import in_folder
from m269_grader.authoring.verify import verify
from m269_grader.course import files
from m269_grader.course.errors import Problem
from m269_grader.course.folder import Course
from m269_grader.gradebook.database import opened
from tests import tiny
from tests.helpers import MATERIALS


def with_empty_gradebook(root, tiny_built):
    """Make a folder that holds only an empty gradebook, as nbgrader takes seconds to start one."""
    root.mkdir()
    shutil.copy(tiny_built / "gradebook.db", root)
    with opened(Course(root)) as gradebook:
        gradebook.remove_assignment(tiny.NAME)
    return root


def source_of(folder, *names):
    """Write a folder for `m269 build --from`, with just these of the real exercises."""
    for name in names:
        files.write(folder / f"notebooks/{name}.ipynb", MATERIALS[name].path.read_bytes())
        files.write(folder / f"solutions/{name}/__init__.py", f"from solutions.{name} import *")
    return folder


def refusal(runner, folder):
    """Return why the build refuses the exercise in an author's folder."""
    with pytest.raises(Problem) as refused:
        [material] = in_folder(folder)
        verify(material, compose(material, runner), runner)
    return str(refused.value)
