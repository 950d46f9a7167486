"""Splitting a class, and taking in tutors' files and spreadsheets."""

import json
import os
import shutil

import pytest

from m269_grader.course.errors import Problem
from m269_grader.marking.answers import gather
from m269_grader.marking.merge import merge
from tests.grader.gradebook.tiny import NAME
from tests.grader.marking.classes import text
from tests.grader.marking.essays import type_in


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
@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0, 1)])
def test_files_merge_in_any_order_and_overwrite_nothing(course, tmp_path, order):
    tab = course.tab()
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
    course.in_formgrader("c", "algorithm", manual_score=4)
    course.hand_in({"007": text(9)})
    done = course.mark("--from", *(paths[n] for n in order))
    assert done.status == 1 and "c, algorithm: south.json has 1, and Formgrader gave 4" in done.text
    assert "has changed since" in done.text and "007, algorithm" in done.text
    expected = {"a": "2.5", "b": "2.5", "c": "4", "007": "", "zoë": "1"}
    assert course.written() == expected and "north22.5" in course.report()
    course.tab().do("mark", "a", items=[])
    assert "Took 0" in course.mark("--from", *paths[:2]).text
    assert course.written() == expected | {"a": ""}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("separator", "encoding", "value"),
    [(",", "utf-8", "2.5"), (";", "cp1252", "2,5"), ("\t", "utf-16", " 2.50")],
)
def test_marks_typed_into_a_copy_are_taken(course, tmp_path, separator, encoding, value):
    course.in_formgrader("b", "algorithm", manual_score=1)
    rows = [
        ["Marks"],
        ["Student", "algorithm", "it"],
        ["zoë", value, "6"],
        ["7", "0", "5"],
        ["b", "", "6"],
    ]
    (path := tmp_path / "copy.csv").write_bytes(
        "\r\n".join(map(separator.join, rows)).encode(encoding)
    )
    done = course.mark("--from", path)
    assert done.status == 0 and "007, it: 5, not 6" in done.text
    assert course.written() == {"a": "", "b": "1", "c": "", "007": "0", "zoë": "2.5"}


@pytest.mark.slow
def test_a_file_says_who_marks_whom_and_a_page_has_only_its_tutors_students(course):
    path = course.file("who.csv", "student,tutor\na,North\nb,North\n7,South\nc,South\nghost,South")
    done = course.mark("--split", path, "--output", course.home / "out")
    assert course.shares() == {"North": ["a", "b"], "South": ["007", "c"], "unassigned": ["zoë"]}
    assert "ghost" in done.text
    assert "hacked" not in (course.home / f"out/{NAME}-North.html").read_text("utf-8")
    again = course.mark("--split", 2, "--output", course.home / "out")
    assert "not part of this split (3)" in again.text and f"{NAME}-North.html" in again.text
    assert "from 1 to 5 tutors" in course.mark("--split", 6, "--output", course.home / "out").text


BAD_FILES = [
    ("student,algorithm\na,1\nc,three\n", '"three" for c in algorithm isn\'t a number'),
    ("student,algorithm\na,1\nc,4.5\n", "over the maximum of 4"),
    ("student,algorithm\na,1\nc,-1\n", "isn't a number"),
    ("student,algorithm\na,1\nc,2,5\n", "more cells than the titles"),
    ("student,algorithm,total,max,notes\na,1,,10,\nc,2,5,,10,\n", "more cells than the titles"),
    ("student,algorithm\na,1\na,2\n", "two different rows for a"),
    ("student,algorithm,algorithm\na,1,2\n", 'two columns called "algorithm"'),
    ("who,what\na,1\n", "has no row of titles"),
    ('{"format": 1, "assign', "is damaged"),
    ('{"format": 99}', "from a newer m269"),
    ('{"format": 2, "assignment": "ps2"}', "has marks for ps2, not ps1"),
    ("<!DOCTYPE html>", "its Save button"),
    (b"\xd0\xcf\x11\xe0", "an old or a protected workbook"),
    (b"PK\3\4", "can't be read as a workbook"),
]


def test_a_bad_file_is_refused_and_nothing_is_taken_even_from_a_good_one(course):
    manual, _, results = gather(course.assignment)
    good = course.file("good.csv", "student,algorithm\nb,1")
    for content, cause in BAD_FILES:
        with pytest.raises(Problem, match=cause):
            merge(manual, results, [good, course.file("bad.csv", content)])
    assert not manual.ledger.latest


def test_a_workbook_tells_what_was_typed_from_what_is_old(course, tmp_path):
    for student in "abc":
        course.in_formgrader(student, "algorithm", manual_score=1)
    course.grade_from()
    type_in(copy := shutil.copy(course.reports / "marks.xlsx", tmp_path), a=2, c=2, zoë=3.5)
    for student in "bc":
        course.in_formgrader(student, "algorithm", manual_score=4)
    assert "c, algorithm: marks.xlsx has 2" in course.mark("--from", copy).text
    assert course.written() == {"a": "2", "b": "4", "c": "4", "007": "", "zoë": "3.5"}


@pytest.mark.slow
def test_what_is_typed_into_the_courses_own_files_is_kept(course):
    folder = course.reports
    typed = (folder / "marks.csv").read_bytes().replace(b"\nc,,graded,,", b"\nc,,graded,3,")
    (folder / "marks.csv").write_bytes(typed)
    type_in(folder / "marks.xlsx", a=1)
    assert course.grade_from().text.count("--from") == 2
    assert (folder / "marks-typed-1.csv").read_bytes() == typed
    assert "--from" not in course.grade_from().text
    type_in(folder / "marks.xlsx", b=2)
    done = course.mark("--from", *folder.glob("marks-typed-*"), folder / "marks.xlsx")
    assert "is kept" not in done.text and [course.written()[each] for each in "abc"] == [
        "1",
        "2",
        "3",
    ]


@pytest.mark.slow
def test_an_older_file_restores_nothing_and_a_twins_marks_give_way(course, tmp_path):
    tab = course.tab()
    given, undone = tab.change("mark", "c", score=1), tab.change("mark", "c", items=[])
    old = saved(tmp_path / "north.json", tab, given)
    course.mark(
        "--from",
        saved(tmp_path / "north2.json", tab, given, undone, tab.change("mark", "a", score=2)),
        old,
    )
    assert course.tab().data["state"]["marks"]["algorithm"]["b"]["score"] == 2
    assert (
        course.mark(
            "--from", saved(tmp_path / "south.json", tab, tab.change("mark", "b", score=4))
        ).status
        == 0
    )
    assert [course.written()[each] for each in "abc"] == ["2", "4", ""]


@pytest.mark.slow
def test_an_old_copys_0_for_a_blank_answer_is_not_given_to_the_real_one(course, tmp_path):
    course.hand_in({"e": "YOUR ANSWER HERE"})
    old = (course.reports / "marks.csv").read_bytes()
    assert course.written()["e"] == "0"
    course.hand_in({"e": text(5)})
    (tmp_path / "copy.csv").write_bytes(old.replace(b"\nc,,graded,,", b"\nc,,graded,3,"))
    assert course.mark("--from", tmp_path / "copy.csv").status == 1
    assert [course.written()[each] for each in "ce"] == ["3", ""]


@pytest.mark.slow
def test_a_file_corrects_itself_but_not_another_that_had_its_path(course, tmp_path):
    course.in_formgrader("c", "algorithm", manual_score=0)
    course.grade_from()
    copy = shutil.copy(course.reports / "marks.xlsx", tmp_path)
    for score in 2, 0:
        type_in(copy, c=score)
        done = course.mark("--from", copy)
    assert "c, algorithm: from 2 to 0" in done.text and course.written()["c"] == "0"
    for rows in "a,3\n007,1", "a,1\nzoë,2":
        (path := tmp_path / "marks.csv").write_text(f"student,algorithm\n{rows}", "utf-8")
        done = course.mark("--from", path)
    assert done.status == 1 and "a, algorithm: marks.csv has 1" in done.text
    assert course.written() == {"a": "3", "b": "", "c": "0", "007": "1", "zoë": "2"}
    assert "b" not in course.tab().data["state"]["marks"]["algorithm"]  # though it is a's twin


@pytest.mark.slow
def test_whatever_else_was_typed_is_listed_and_kept(course):
    own = course.reports / "marks.csv"
    own.write_text("student,algorithm,total,notes,why\na,3,9,,Neat\nc,,8,See me,\nghost,1,,,\n")
    done = course.mark("--from", own)
    for said in "c, total: 8", "c, notes: See me", 'the column "why"', "ghost", "marks-typed-1":
        assert said in done.text
    assert done.status == 1 and "a, total" not in done.text


@pytest.mark.slow
def test_formgraders_extra_credit_is_named_beside_a_typed_mark(course, tmp_path):
    course.in_formgrader("c", "algorithm", extra_credit=1)
    (path := tmp_path / "copy.csv").write_text("student,algorithm\nc,2\n")
    assert "c, algorithm: 2 + 1" in course.mark("--from", path).text
    assert course.written()["c"] == "3"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("age", "mark", "said"), [(60, "", "has changed since"), (-60, "3", "Taken and flagged")]
)
def test_a_table_without_notes_is_judged_by_when_it_was_saved(course, age, mark, said):
    course.hand_in({"c": text(9)})
    path = course.file("bare.csv", "student,algorithm\nc,3")
    os.utime(path, (0, path.stat().st_mtime - age))
    assert said in course.mark("--from", path).text and course.written()["c"] == mark


@pytest.mark.slow
def test_a_tutors_flag_is_taken_and_a_tick_of_an_item_whose_marks_have_changed_is_listed(course):
    [tutor] = course.tutors(1)
    tutor.do("mark", "c", on=tutor.items()[:1])
    tutor.do("flag", "007", on=True)
    saved = json.loads(tutor.save().read_text()) | {"rubrics": tutor.data["state"]["rubrics"]}
    course.tab().do("item", item=tutor.items()[0], text="Starts.", marks=2, is_cap=False)
    done = course.mark("--from", course.file("tutor.json", json.dumps(saved)))
    assert "other marks than the tutor saw (1):\n  c, algorithm: 2 (items 1)" in done.text
    assert course.tab().data["state"]["flags"] == ["007"]
