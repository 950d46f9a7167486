"""Where a student's other files go, and under what names."""

from types import SimpleNamespace

import pytest

from m269_grader.intake import beside


def test_a_files_path_starts_at_the_nearest_notebook():
    contents = {"lab/data.csv": b"1", "lab/two/more/a.txt": b"2", "notes.txt": b"3"}
    found = beside.by_paths(contents, ["lab/one.ipynb", "lab/two/two.ipynb"])
    assert found == {"data.csv": b"1", "more/a.txt": b"2", "notes.txt": b"3"}


@pytest.mark.parametrize(
    ("path", "code", "own"),
    [
        ("cups-1.py", "from cups import *", "cups.py"),
        ("in/data (2).csv", "open('in/data.csv')", "in/data.csv"),
        ("late - data-1.csv", "open('data.csv')", "data.csv"),
        ("data-1.csv", "load('data')", "data.csv"),
        ("data-1.csv", "open('data-1.csv'); open('data.csv')", None),
        ("data-1.csv", "name = 'data'; open(f'data-{n}.csv')", None),
        ("data-1.csv", "open('mydata.csv')", None),
    ],
)
def test_a_renamed_file_gets_back_the_name_that_the_code_uses(path, code, own):
    assert beside.own_names([path], code).sure.get(path) == own


def test_no_name_is_given_back_if_something_else_could_have_it():
    paths = ["a-1.csv", "a-2.csv", "random-1.py", "b-1.csv", "b.csv"]
    renamed = beside.own_names(paths, "import random; open('a.csv'); open('b.csv')")
    assert not renamed.sure and list(renamed.unsure) == paths[:3]


def test_no_file_takes_the_place_of_the_instructors_or_of_a_folder():
    assignment = SimpleNamespace(stems=["lab"], support={"data/given.csv": None})
    refused = ["lab.ipynb", "timestamp.txt", "data", "data/given.csv", "mine/a", "a\n", "x" * 300]
    contents = dict.fromkeys(["mine", "data/mine.csv", *refused], b"")
    assert list(beside.placed(contents, assignment)) == ["mine", "data/mine.csv"]
