import pytest

from tests.grader.gradebook.tiny import own_mark, plain_course  # noqa: F401
from tests.grader.lms.term import Term


@pytest.fixture
def term(request, tmp_path):
    small = request.getfixturevalue("plain_course")("small", lab=own_mark(100))
    return Term(small, tmp_path, request.getfixturevalue("runner"))
