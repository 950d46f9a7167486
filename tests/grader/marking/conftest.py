import pytest

from tests.grader.gradebook.tiny import built_course, digits, one_runner, plain_course  # noqa: F401
from tests.grader.marking.classes import HOSTILE, text
from tests.grader.marking.essays import CELLS, EssayCourse


@pytest.fixture(scope="session")
def graded_class(shared, plain_course, one_runner):  # noqa: F811
    """Five simulated students, of whom a and b wrote the same."""
    blank = plain_course("essays", lab=CELLS)
    texts = {"a": text(1), "b": text(1) + "  \n", "c": text(2), "007": text(3), "zoë": HOSTILE}
    home = shared("tiny-class", lambda home: EssayCourse(blank, home, one_runner).hand_in(texts))
    return home / "course"


@pytest.fixture
def course(graded_class, tmp_path, one_runner):  # noqa: F811
    return EssayCourse(graded_class, tmp_path, one_runner)
