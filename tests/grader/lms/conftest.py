import pytest

from tests.grader.gradebook.conftest import term  # noqa: F401
from tests.grader.gradebook.tiny import built_course, digits, plain_course  # noqa: F401
from tests.grader.lms.term import PaperTerm


@pytest.fixture
def paper(tmp_path):
    return PaperTerm(tmp_path)
