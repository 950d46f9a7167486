"""What student code can reach. Every target is one that the test itself sets up."""

import socket

import pytest

import solutions.iocane.answers
from m269_grader.student import sandbox
from tests.helpers import folder_of, m269, page, words, work


@pytest.mark.skipif(not all(sandbox.protections().values()), reason="this system lacks Landlock")
@pytest.mark.parametrize("engine", ["fork", "kernel"])
def test_student_code_is_kept_to_its_own_folder(course, monkeypatch, engine):
    monkeypatch.setenv("COURSE_SETTING", "private")
    with socket.create_server(("127.0.0.1", 0)) as server:
        refused = [
            f"open({solutions.iocane.answers.__file__!r})",
            f"open({str(course / 'source/iocane/iocane.ipynb')!r})",
            f"open({str(course.parent / 'handed/other.ipynb')!r})",
            f"open({str(course.parent / 'written')!r}, 'w')",
            f"import socket; socket.create_connection({server.getsockname()})",
        ]
        allowed = ["open('mine', 'w').write('x')", "import os; os.environ['COURSE_SETTING']"]
        handed = folder_of(
            course, {"s": work(course, before=refused + allowed), "other": work(course)}
        )
        assert m269("grade", course, "iocane", handed, "--engine", engine).status == 0
    text = words(page(course, "s"))
    assert text.count("PermissionError") == len(refused)
    assert "KeyError: 'COURSE_SETTING'" in text and "25 out of 25" in text
    assert not (course.parent / "written").exists()


def test_a_missing_protection_is_named_and_grading_goes_on(course, monkeypatch):
    monkeypatch.setattr(sandbox, "_version", lambda: 0)
    done = m269("grade", course, "iocane", folder_of(course, {"s": work(course)}))
    assert done.status == 0
    assert "this system lacks: no files outside a scratch folder, no TCP" in done.text
