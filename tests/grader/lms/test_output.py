"""`--output` replaces only an earlier output, and holds what its name says."""

import pytest

from m269_grader.course import files
from tests.grader.lms.term import canvas, moodle

MINE = "Simulated_1_assignsubmission_file/lab.ipynb"


def export(paper, name):
    (sheet := paper.home / "in.csv").write_text(moodle([(1, "Simulated")]))
    return paper.export_to(name, sheet)


@pytest.mark.parametrize(
    ("name", "content", "refused"),
    [
        ("download.zip", b"PK", "download.zip"),
        ("new.zip", None, "new.zip"),
        ("new.xlsx", None, "new.xlsx"),
        ("notes.txt", b"My lecture notes.", "notes.txt"),
        ("class.csv", b"name,email\nSimulated,s@example.invalid\n", "class.csv"),
        ("canvas.csv", canvas([(1, "Simulated One")]).encode(), "canvas.csv"),
        ("exam.csv", moodle([(1, "S")]).replace(",,100", ",71,100").encode(), "exam.csv"),
        ("out-feedback.zip", b"Not pages.", "out.csv"),
    ],
)
def test_a_file_that_is_no_earlier_output_is_never_replaced(paper, name, content, refused):
    paper.hand_in({MINE: 10})
    home = paper.home
    if content:
        (home / name).write_bytes(content)
    before = {each: each.read_bytes() for each in home.glob("*.*")}
    done = export(paper, refused)
    assert done.status == 2 and name in done.text
    assert {each: each.read_bytes() for each in home.glob("*.*") if each.stem != "in"} == before


def test_an_earlier_output_is_replaced(paper):
    for day, mark in [(8, 10), (9, 20)]:
        paper.hand_in({MINE: mark}, day)
        assert export(paper, "out.csv").status == 0
    assert ",20," in (paper.home / "out.csv").read_text()
    assert not (paper.home / "replaced").exists()


def test_a_file_that_only_looks_like_an_earlier_output_is_kept(paper):
    paper.hand_in({MINE: 10})
    export(paper, "out.csv")
    path = paper.home / "out.csv"
    by_hand = path.read_bytes().replace(b",10,", b",71,")
    path.write_bytes(by_hand)
    said = export(paper, "out.csv").text
    [copy] = paper.home.glob("replaced/*/out.csv")
    assert copy.read_bytes() == by_hand != path.read_bytes() and str(copy) in said


def test_iliass_pages_go_to_a_zip_but_not_over_the_download(paper):
    paper.hand_in({"Lab/Submissions/One_Simulated_one_1/lab.ipynb": 10})
    files.write(paper.home / "download.zip", files.zipped({"Lab/lab.ipynb": b""}))
    assert paper.export_to("download.zip").status == 2
    assert [paper.export_to("X.zip").status for _ in range(2)] == [0, 0]
    assert len(paper.pages("X.zip")) == 1


def test_a_whole_gradebook_is_replaced_only_if_it_shares_an_assignment(paper):
    paper.hand_in({"ones_1_900_lab.ipynb": 10})
    files.write(sheet := paper.home / "in.csv", text := canvas([(1, "Simulated One")]))
    files.write(paper.home / "another.csv", text.replace("PS1 (5)", "Essay (6)"))
    statuses = [
        paper.export_to(name, sheet).status for name in ("out.csv", "out.csv", "another.csv")
    ]
    assert statuses == [0, 0, 2]


def test_a_folder_is_no_output_and_moodles_marks_need_its_worksheet(paper):
    paper.hand_in({MINE: 10})
    assert "is a folder" in export(paper, "feedback").text
    assert "give --worksheet" in paper.export_to("out.csv").text
