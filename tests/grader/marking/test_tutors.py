"""Splitting a class, and taking in tutors' files and spreadsheets."""

import json
import shutil

import openpyxl
import pytest

from m269_grader.course.folder import Course
from m269_grader.gradebook.database import opened
from tests.grader.marking.classes import NAME, Tab, data_in, grade, text, written
from tests.helpers import m269, mark_by_hand, report, words


def mark(course, *options):
    return m269("mark", course, NAME, *options)


def students_in(folder):
    pages = {
        each.stem.removeprefix(f"{NAME}-"): data_in(each.read_text("utf-8"))
        for each in folder.iterdir()
    }
    return {k: sorted(a["student"] for a in v["questions"][0]["answers"]) for k, v in pages.items()}


def saved(path, tab, *changes):
    facts = {
        "format": 1,
        "assignment": NAME,
        "tutor": path.stem.rstrip("2"),
        "base": tab.data["state"],
    }
    path.write_text(json.dumps(facts | {"changes": changes}))
    return path


@pytest.mark.slow
@pytest.mark.parametrize(
    "rows",
    [
        "student,tutor\na,North\nb,north \n7,South\nc,South\nghost,South\n",
        "a;North\nb;North\n007;South\nc;South\nghost;South\n",
        "Identifier\tGrade\tMarker\na\t\tNorth\nb\t\tNorth\n007\t\tSouth\nc\t\tSouth\nghost\t\t\n",
        "Tutors,\nstudent,tutor_name,Tutor email\na,North,n@\nb,North,n@\n7,South,s@\nc,South,s@\nghost,,\n",
    ],
)
def test_a_file_says_who_marks_whom(course, tmp_path, rows):
    (tmp_path / "who.csv").write_text(rows)
    done = mark(course, "--split", tmp_path / "who.csv", "--output", tmp_path / "out")
    assert students_in(tmp_path / "out") == {
        "North": ["a", "b"],
        "South": ["007", "c"],
        "unassigned": ["zoë"],
    }
    assert "ghost" in done.text and "hacked" not in (tmp_path / f"out/{NAME}-North.html").read_text(
        "utf-8"
    )


@pytest.mark.slow
@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0, 1)])
def test_files_merge_in_any_order_and_overwrite_nothing(course, tmp_path, order):
    tab = Tab(course)
    first, second, *_ = tab.items()
    early = tab.change("mark", "a", "b", on=[first])
    own = tab.change("item", item="new", text="Neat.", marks=0.5, is_cap=False)
    later = [
        own,
        tab.change("mark", "a", "b", on=[second, "new"]),
        tab.change("comment", "a", text="Good."),
    ]
    others = [tab.change("mark", student, score=1) for student in ("c", "007", "zoë")]
    paths = [
        saved(tmp_path / "north.json", tab, early),
        saved(tmp_path / "north2.json", tab, early, *later),
        saved(tmp_path / "south.json", tab, *others),
    ]
    mark_by_hand(course, "c", "algorithm", 4)
    grade(course, {"007": text(9)})
    done = mark(course, "--from", *(paths[n] for n in order))
    assert done.status == 1 and "c, algorithm: south.json has 1, and Formgrader gave 4" in done.text
    assert "has changed since" in done.text and "007, algorithm" in done.text
    expected = {"a": "2.5", "b": "2.5", "c": "4", "007": "", "zoë": "1"}
    assert written(course) == expected and "north22.5" in words(report(course, NAME))
    Tab(course).do("mark", "a", items=[])
    assert "Took 0" in mark(course, "--from", *paths[:2]).text
    assert written(course) == expected | {"a": ""}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("separator", "encoding", "value"),
    [(",", "utf-8", "2.5"), (";", "cp1252", "2,5"), ("\t", "utf-16", " 2.50")],
)
def test_marks_typed_into_a_copy_are_taken(course, tmp_path, separator, encoding, value):
    mark_by_hand(course, "b", "algorithm", 1)
    rows = [
        ["Marks"],
        ["Student", "algorithm", "test_filter_candidates"],
        ["zoë", value, "6"],
        ["7", "0", "5"],
        ["b", "", "6"],
    ]
    (path := tmp_path / "copy.csv").write_bytes(
        "\r\n".join(map(separator.join, rows)).encode(encoding)
    )
    done = mark(course, "--from", path)
    assert done.status == 0 and "007, test_filter_candidates: 5, not 6" in done.text
    assert written(course) == {"a": "", "b": "1", "c": "", "007": "0", "zoë": "2.5"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("student,algorithm\na,1\nc,three\n", '"three" for c in algorithm isn\'t a number'),
        ("student,algorithm\na,1\nc,4.5\n", "over the maximum of 4"),
        ("student,algorithm\na,1\nc,-1\n", "isn't a number"),
        ("student,algorithm\na,1\nc,2,5\n", "more cells than the titles"),
        ("student,algorithm,total,max,notes\na,1,,10,\nc,2,5,,10,\n", "more cells than the titles"),
        ("student,algorithm\na,1\na,2\n", "two different rows for a"),
        ("who,what\na,1\n", "has no row of titles"),
        ('{"format": 1, "assign', "is damaged"),
        ("<!DOCTYPE html>", "its Save button"),
    ],
)
def test_a_bad_file_is_refused_and_nothing_changes(course, tmp_path, content, cause):
    (path := tmp_path / "bad.csv").write_text(content)
    done = mark(course, "--from", path)
    assert done.status == 2 and cause in done.text
    assert not Tab(course).data["state"]["marks"]


def type_in(path, **typed):
    book = openpyxl.load_workbook(path)
    for row in book["marks"].iter_rows(min_row=2):
        row[3].value = typed.get(row[0].value, row[3].value)
    book.save(path)


def test_a_workbook_tells_what_was_typed_from_what_is_old(course, tmp_path):
    for student in "abc":
        mark_by_hand(course, student, "algorithm", 1)
    m269("grade", course, NAME)
    type_in(
        copy := shutil.copy(course / "reports" / NAME / "marks.xlsx", tmp_path), a=2, c=2, zoë=3.5
    )
    for student in "bc":
        mark_by_hand(course, student, "algorithm", 4)
    assert "c, algorithm: marks.xlsx has 2" in mark(course, "--from", copy).text
    assert written(course) == {"a": "2", "b": "4", "c": "4", "007": "", "zoë": "3.5"}


@pytest.mark.slow
def test_what_is_typed_into_the_courses_own_files_is_kept(course):
    folder = course / "reports" / NAME
    typed = (folder / "marks.csv").read_bytes().replace(b"\nc,,graded,,", b"\nc,,graded,3,")
    (folder / "marks.csv").write_bytes(typed)
    type_in(folder / "marks.xlsx", a=1)
    assert m269("grade", course, NAME).text.count("--from") == 2
    assert (folder / "marks-typed-1.csv").read_bytes() == typed
    assert "--from" not in m269("grade", course, NAME).text
    type_in(folder / "marks.xlsx", b=2)
    done = mark(course, "--from", *folder.glob("marks-typed-*"), folder / "marks.xlsx")
    assert "is kept" not in done.text and [written(course)[each] for each in "abc"] == [
        "1",
        "2",
        "3",
    ]


@pytest.mark.slow
def test_an_older_file_restores_nothing_and_a_twins_marks_give_way(course, tmp_path):
    tab = Tab(course)
    given, undone = tab.change("mark", "c", score=1), tab.change("mark", "c", items=[])
    old = saved(tmp_path / "north.json", tab, given)
    mark(
        course,
        "--from",
        saved(tmp_path / "north2.json", tab, given, undone, tab.change("mark", "a", score=2)),
        old,
    )
    assert Tab(course).data["state"]["marks"]["algorithm"]["b"]["score"] == 2
    assert (
        mark(
            course, "--from", saved(tmp_path / "south.json", tab, tab.change("mark", "b", score=4))
        ).status
        == 0
    )
    assert [written(course)[each] for each in "abc"] == ["2", "4", ""]


@pytest.mark.slow
def test_an_old_copys_0_for_a_blank_answer_is_not_given_to_the_real_one(course, tmp_path):
    grade(course, {"e": "YOUR ANSWER HERE"})
    old = (course / "reports" / NAME / "marks.csv").read_bytes()
    assert written(course)["e"] == "0"
    grade(course, {"e": text(5)})
    (tmp_path / "copy.csv").write_bytes(old.replace(b"\nc,,graded,,", b"\nc,,graded,3,"))
    assert mark(course, "--from", tmp_path / "copy.csv").status == 1
    assert [written(course)[each] for each in "ce"] == ["3", ""]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("student,name\na,One\nb,Two\nc,Three\n", "doesn't say who marks whom"),
        ("student,Tutor,Marker\na,x,p\nb,x,q\nc,y,q\n", '"Tutor" and "Marker" could each'),
    ],
)
def test_a_file_that_leaves_the_tutors_unclear_is_refused(course, tmp_path, rows, cause):
    (tmp_path / "who.csv").write_text(rows)
    done = mark(course, "--split", tmp_path / "who.csv", "--output", tmp_path / "out")
    assert done.status == 2 and cause in done.text


@pytest.mark.slow
def test_a_file_corrects_itself_but_not_another_that_had_its_path(course, tmp_path):
    mark_by_hand(course, "c", "algorithm", 0)
    m269("grade", course, NAME)
    copy = shutil.copy(course / "reports" / NAME / "marks.xlsx", tmp_path)
    for score in 2, 0:
        type_in(copy, c=score)
        done = mark(course, "--from", copy)
    assert "c, algorithm: from 2 to 0" in done.text and written(course)["c"] == "0"
    for rows in "a,3\n007,1", "a,1\nzoë,2":
        (path := tmp_path / "marks.csv").write_text(f"student,algorithm\n{rows}", "utf-8")
        done = mark(course, "--from", path)
    assert done.status == 1 and "a, algorithm: marks.csv has 1" in done.text
    assert written(course) == {"a": "3", "b": "", "c": "0", "007": "1", "zoë": "2"}
    assert "b" not in Tab(course).data["state"]["marks"]["algorithm"]  # though it is a's twin


@pytest.mark.slow
def test_whatever_else_was_typed_is_listed_and_kept(course):
    own = course / "reports" / NAME / "marks.csv"
    own.write_text("student,algorithm,total,notes,why\na,3,9,,Neat\nc,,8,See me,\nghost,1,,,\n")
    done = mark(course, "--from", own)
    for said in "c, total: 8", "c, notes: See me", 'the column "why"', "ghost", "marks-typed-1":
        assert said in done.text
    assert done.status == 1 and "a, total" not in done.text


@pytest.mark.slow
def test_a_workbook_with_a_sheet_for_each_tutor_splits_the_class(course, tmp_path):
    book = openpyxl.Workbook()
    for tutor, students in {"North": "ab", "South": ["c", "007", "zoë"]}.items():
        sheet = book.create_sheet(tutor)
        for row in [("student", "tutor"), *((each, tutor) for each in students)]:
            sheet.append(row)
    book.save(tmp_path / "who.xlsx")
    mark(course, "--split", tmp_path / "who.xlsx", "--output", tmp_path / "out")
    assert students_in(tmp_path / "out") == {"North": ["a", "b"], "South": ["007", "c", "zoë"]}
    again = mark(course, "--split", 2, "--output", tmp_path / "out")
    assert "not part of this split (2)" in again.text and f"{NAME}-North.html" in again.text


@pytest.mark.slow
def test_formgraders_extra_credit_is_named_beside_a_typed_mark(course, tmp_path):
    with opened(Course(course)) as gradebook:
        gradebook.find_grade("algorithm", NAME, NAME, "c").extra_credit = 1
        gradebook.db.commit()
    (path := tmp_path / "copy.csv").write_text("student,algorithm\nc,2\n")
    assert "c, algorithm: 2 + 1" in mark(course, "--from", path).text
    assert written(course)["c"] == "3"
