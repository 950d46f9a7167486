import shutil

import pytest

from tests.grader.marking.classes import HOSTILE, grade, text


@pytest.fixture(scope="session")
def graded_class(new_course):
    course = new_course()
    grade(
        course, {"a": text(1), "b": text(1) + "  \n", "c": text(2), "007": text(3), "zoë": HOSTILE}
    )
    return course


@pytest.fixture
def course(graded_class, tmp_path):
    return shutil.copytree(graded_class, tmp_path / "course")
