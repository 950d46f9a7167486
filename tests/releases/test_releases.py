"""A course that an earlier release built and graded, with simulated students."""

import shutil
from pathlib import Path

import pytest

from tests.helpers import graded, m269, marks, page, work


@pytest.mark.parametrize(
    "stored", sorted(Path(__file__).parent.glob("*.zip")), ids=lambda p: p.stem
)
def test_a_released_course_opens_whole(stored, tmp_path):
    course = tmp_path / "course"
    shutil.unpack_archive(stored, course)
    expected = marks(course, "mastermind")
    assert [row["total"] for row in expected.values()] == ["9", "", ""]
    late = work(course, "mastermind")  # on the handout of that release

    (tmp_path / "in.csv").write_text("Identifier,Grade,Maximum Grade\nParticipant 1,,100\n")
    m269(
        "export",
        course,
        "mastermind",
        "--worksheet",
        tmp_path / "in.csv",
        "--output",
        tmp_path / "out.csv",
    )
    assert "Participant 1,90,100" in (tmp_path / "out.csv").read_text()

    for before in ([], ["build", course]):
        assert not before or m269(*before).status == 0
        assert m269("grade", course, "mastermind", "--force").status == 1
        assert marks(course, "mastermind") == expected
        assert "Say how the list is sorted." in page(course, "1", "mastermind")
        assert "behaves like a known mistake" in page(course, "2", "mastermind")
    row = graded(course, {"4": late}, "mastermind")["4"]
    assert (row["status"], row["test_filter_candidates"]) == ("graded", "6")
