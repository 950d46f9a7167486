import shutil

import pytest

from tests.grader.deriving import courses
from tests.grader.lms.term import Term


@pytest.fixture(scope="session")
def small(shared):
    """A course whose work earns whatever number it returns, so that each mark names its work."""
    cells = [courses.answer("own", "def own():", "return 100"), courses.check("it", 100, "own()")]
    return shared("small", lambda root: courses.make(root, sources={"lab": cells}))


@pytest.fixture
def term(small, tmp_path):
    return Term(shutil.copytree(small, tmp_path / "course"))
