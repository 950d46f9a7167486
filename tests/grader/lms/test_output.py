"""`--output` replaces only an earlier output, and holds what its name says."""

import pytest

from tests.grader.lms.term import canvas, moodle

MINE = "Simulated_1_assignsubmission_file/lab.ipynb"


def export(term, name):
    (sheet := term.course.parent / "in.csv").write_text(moodle([(1, "Simulated")]))
    return term.run("export", "--worksheet", sheet, "--output", term.course.parent / name)


@pytest.mark.parametrize(
    ("name", "content", "refused"),
    [
        ("download.zip", None, "download.zip"),
        ("new.zip", None, "new.zip"),
        ("new.xlsx", None, "new.xlsx"),
        ("notes.txt", b"My lecture notes.", "notes.txt"),
        ("class.csv", b"name,email\nSimulated,s@example.invalid\n", "class.csv"),
        ("canvas.csv", canvas([(1, "Simulated One")]).encode(), "canvas.csv"),
        ("exam.csv", moodle([(1, "S")]).replace(",,100", ",71,100").encode(), "exam.csv"),
        ("out-feedback.zip", b"Not pages.", "out.csv"),
    ],
)
def test_a_file_that_is_no_earlier_output_is_never_replaced(term, name, content, refused):
    term.grade({MINE: 10})
    home = term.course.parent
    if content:
        (home / name).write_bytes(content)
    before = {each: each.read_bytes() for each in home.glob("*.*")}
    done = export(term, refused)
    assert done.status == 2 and name in done.text
    assert {each: each.read_bytes() for each in home.glob("*.*") if each.stem != "in"} == before


def test_an_earlier_output_is_replaced(term):
    for day, mark in [(8, 10), (9, 20)]:
        term.grade({MINE: mark}, day)
        assert export(term, "out.csv").status == 0
    assert ",20," in (term.course.parent / "out.csv").read_text()
    assert not (term.course / "replaced").exists()


def test_a_file_that_only_looks_like_an_earlier_output_is_kept(term):
    term.grade({MINE: 10})
    export(term, "out.csv")
    path = term.course.parent / "out.csv"
    by_hand = path.read_bytes().replace(b",10,", b",71,")
    path.write_bytes(by_hand)
    said = export(term, "out.csv").text
    [copy] = term.course.glob("replaced/*/*/out.csv")
    assert copy.read_bytes() == by_hand != path.read_bytes() and str(copy) in said


def test_iliass_pages_go_to_a_zip_but_not_over_the_download(term):
    term.grade({"Lab/Submissions/One_Simulated_one_1/lab.ipynb": 10})
    home = term.course.parent
    assert term.run("export", "--output", home / "download.zip").status == 2
    assert [term.run("export", "--output", home / "X.zip").status for _ in range(2)] == [0, 0]
    assert len(term.pages("X.zip")) == 1
