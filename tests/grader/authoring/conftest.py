from functools import partial

import pytest

from tests.grader.authoring.courses import with_empty_gradebook
from tests.grader.authoring.recipes import Built


@pytest.fixture
def empty_course(tiny_built, tmp_path):
    """A folder to build a course in."""
    return with_empty_gradebook(tmp_path / "course", tiny_built)


@pytest.fixture
def recipe(empty_course):
    """A function that builds the recipe of a title, with any changes to its text."""
    return partial(Built, empty_course)
