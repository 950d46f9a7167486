import pytest

from tests.grader.gradebook.tiny import built_course, digits, plain_course  # noqa: F401
from tests.grader.marking.classes import HOSTILE, text
from tests.grader.marking.essays import CELLS, EssayCourse


@pytest.fixture(scope="session")
def graded_class(shared, plain_course, runner):  # noqa: F811
    """Five simulated students, of whom a and b wrote the same."""
    blank = plain_course("essays", lab=CELLS)
    texts = {"a": text(1), "b": text(1) + "  \n", "c": text(2), "007": text(3), "zoë": HOSTILE}
    home = shared("essay-class", lambda home: EssayCourse(blank, home, runner).hand_in(texts))
    return home / "course"


@pytest.fixture
def course(graded_class, tmp_path, runner):
    return EssayCourse(graded_class, tmp_path, runner)
