"""A mark belongs to the work that its marker saw, whichever way it comes in."""

import shutil

import openpyxl
import pytest

from m269_grader.course import files
from tests.grader.marking.classes import text
from tests.grader.marking.essays import type_in
from tests.helpers import first_quick, words

FLAGGED, DISPUTED = "Flagged for another look", "Markers disagree"


def two_tutors_with_everyone(course):
    found = []
    for name in ("North", "South"):
        rows = "".join(f"{each},{name}\n" for each in course.rows())
        files.write(path := course.home / "who.csv", f"student,tutor\n{rows}")
        found.append(course.tutors(path)[-1])
    return found


def test_an_open_page_gets_the_new_work_and_its_mark_for_the_old_is_listed(course):
    tab = course.tab()
    course.hand_in({"007": text(9)})
    reply = tab.do("mark", "007", score=3)
    assert "step 9" in tab.answers()["007"]["text"] and reply["state"]["flags"] == ["007"]
    said, filled = course.exported(["007"])
    assert filled == {"007": "9"} and "the 3 for algorithm was given for other work" in said
    tab.do("mark", "007", score=1)
    tab.do("flag", "007", on=False)
    said, filled = course.exported(["007"])
    assert filled == {"007": "7"} and FLAGGED not in said


@pytest.mark.slow
def test_a_mark_for_old_work_never_replaces_one_for_the_new(course):
    stale = course.tab()
    course.hand_in({"c": text(9)})
    course.tab().do("mark", "c", score=4)
    assert "work which has been replaced" in stale.do("mark", "c", score=1)["refused"][0]
    assert FLAGGED not in course.grade_from().text and course.written()["c"] == "4"


@pytest.mark.slow
def test_nothing_that_a_stale_tab_gave_is_mixed_into_the_new_works_mark(course):
    stale = course.tab()
    course.hand_in({"c": text(9)})
    first, second, *_ = (fresh := course.tab()).items()
    for tab, item, remark in [(stale, first, "Old."), (fresh, second, "New.")]:
        saw = {"items": [], "comment": ""}
        tick = tab.change("mark", "c", on=[item], saw=saw)
        state = tab.send(tick, tab.change("comment", "c", text=remark, base=""))["state"]
    assert state["marks"]["algorithm"]["c"]["items"] == [second]
    assert state["comments"]["algorithm"]["c"] == "New."


@pytest.mark.slow
def test_a_mark_with_no_fingerprint_is_for_the_work_that_was_last_graded(course):
    course.in_formgrader("c", "algorithm", manual_score=2)
    course.hand_in({"c": text(9), "007": text(8)})
    course.in_formgrader("007", "algorithm", manual_score=3)
    course.grade_from()
    notes = {student: row["notes"] for student, row in course.rows().items()}
    assert "given for other work" in notes["c"] and "given for other work" not in notes["007"]


@pytest.mark.parametrize("order", [1, pytest.param(-1, marks=pytest.mark.slow)])
def test_a_mark_and_its_comment_are_held_together_until_the_clash_is_settled(course, order):
    north, south = two_tutors_with_everyone(course)
    north.do("mark", "007", score=4)
    south.do("mark", "007", score=0)
    south.do("comment", "007", text="This is not an algorithm", base="")
    paths = [north.save(), south.save()][::order]
    assert course.mark("--from", *paths, paths[1]).status == 1
    said, filled = course.exported(["007"])
    has_comment = "not an algorithm" in course.page("007")
    assert (filled["007"], has_comment) == (("10", False) if order == 1 else ("6", True))
    assert DISPUTED in said

    [clash] = (tab := course.tab()).data["state"]["clashes"]
    assert clash["by"] == paths[1].stem and clash["given"]["score"] == (0 if order == 1 else 4)
    tab.do("settle", student="007", clash=clash["id"], on=True)
    assert course.mark("--from", *paths).status == 0
    assert DISPUTED not in course.exported(["007"])[0]


@pytest.mark.slow
def test_a_late_submission_leaves_each_tutor_their_students_and_their_work(course):
    before = course.tutors(2)
    shares = course.shares()
    for each in before:
        each.do("mark", *each.answers(), score=2)
    course.hand_in({"0-late": text(20)})
    after = course.tutors(2)
    assert [each.data["key"] for each in after] == [each.data["key"] for each in before]
    assert [sorted(each.answers().keys() - {"0-late"}) for each in after] == [*shares.values()]
    assert course.mark("--from", *(each.save() for each in before)).status == 0
    assert course.written() == dict.fromkeys(["a", "b", "c", "007", "zoë"], "2") | {"0-late": ""}


@pytest.mark.slow
def test_identical_answers_go_to_one_tutor(course):
    course.hand_in({"twin": text(1)})
    shares = [each.answers().keys() for each in course.tutors(3)]
    assert len(shares) == 3 and {"a", "b", "twin"} in shares


@pytest.mark.slow
def test_ticks_outlast_the_removal_of_another_item(course):
    [tutor] = course.tutors(1)
    first, second, third, *_ = tutor.items()
    tutor.do("mark", "c", on=[first, second, third])
    course.tab().do("item", item=first, text="", marks=1, is_cap=False, removed=True)
    done = course.mark("--from", tutor.save())
    assert done.status == 0 and "without an item that has been removed" in done.text
    assert course.written()["c"] == "2"


@pytest.mark.slow
def test_marks_that_move_with_a_tutors_own_item_are_listed(course):
    [tutor] = course.tutors(1)
    item = {"item": "own", "text": "Untidy.", "is_cap": False}
    tutor.do("item", **item, marks=-0.5)
    tutor.do("mark", "c", on=[*tutor.items()[:4], "own"])
    course.mark("--from", tutor.save())
    course.tab().do("mark", "007", on=[*tutor.items()[:3], "own"])
    tutor.do("item", **item, marks=-2)
    said = course.mark("--from", tutor.save()).text
    assert "007, algorithm: from 2.5 to 1" in said and "c, algorithm: from 3.5 to 2" in said
    tutor.do("item", **item | {"text": "Unsorted."}, marks=-2)
    said = course.mark("--from", tutor.save()).text
    assert '007, algorithm: from "Untidy." to "Unsorted."' in said


@pytest.mark.slow
def test_a_mark_that_moves_under_another_markers_comment_is_listed_by_the_export(course):
    [tutor] = course.tutors(1)
    item = {"item": "own", "text": "Untidy.", "is_cap": False}
    tutor.do("item", **item, marks=-0.5)
    for student in ("c", "007"):
        tutor.do("mark", student, on=[*tutor.items()[:4], "own"])
    tutor.do("comment", "c", text="Tidy it up.", base="")
    course.mark("--from", tutor.save())
    course.tab().do("comment", "007", text="Only half a mark lost.", base="")
    tutor.do("item", **item, marks=-2)
    for _ in range(2):
        assert course.mark("--from", tutor.save()).status == 0
    [clash] = course.tab().data["state"]["clashes"]
    assert (clash["student"], clash["given"]["score"]) == ("007", 3.5)
    assert "set aside: 3.5 from tutor-1" in course.exported(["007"])[0]


@pytest.mark.slow
def test_a_mark_that_is_repeated_or_brought_back_keeps_its_marker(course):
    [tutor] = course.tutors(1)
    tutor.do("mark", "c", score=3)
    course.mark("--from", tutor.save())
    tab, name, markers = course.tab(), tutor.data["tutor"], []
    for change in ({"score": 3}, {"score": 2}, {"score": 3, "undoes": True, "marker": name}):
        tab.do("mark", "c", **change)
        markers.append(course.tab().data["state"]["marks"]["algorithm"]["c"]["by"])
    assert [each == name for each in markers] == [True, False, True]


def test_every_bad_cell_of_a_workbook_is_named_at_once(course, tmp_path):
    path = shutil.copy(course.reports / "marks.xlsx", tmp_path)
    type_in(path, a=0.75, b=9, c="good", zoë=1)
    book = openpyxl.load_workbook(path)
    next(row for row in book["marks"].rows if row[0].value == "a")[3].number_format = "0%"
    book.save(path)
    done = course.mark("--from", path)
    assert done.status == 2 and not course.tab().data["state"]["marks"]
    assert all(each in done.text for each in ('"75%" for a', '"9" for b', '"good" for c'))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["marks.xlsx", "marks.csv"])
def test_a_table_from_before_a_resubmission_marks_only_the_others(course, tmp_path, name):
    course.hand_in({"c": text(8)})
    path = tmp_path / name
    shutil.copy(course.reports / name, path)
    course.hand_in({"c": text(9)})
    if name == "marks.xlsx":
        type_in(path, a=3, c=3)
    else:
        path.write_bytes(path.read_bytes().replace(b",graded,,", b",graded,3,"))
    done = course.mark("--from", path)
    assert done.status == 1 and "has changed since" in done.text
    assert [course.written()[each] for each in "ac"] == ["3", ""]


@pytest.mark.slow
def test_an_override_for_old_code_is_listed_with_what_the_new_code_earns(course):
    course.hand_in({"007": text(3)}, earns=2)
    course.tab().do("mark", "007", column="it", score=3)
    course.hand_in({"007": text(3)})
    assert course.tab().answers("it")["007"]["automatic"] == 6
    assert "the 3 for it (this work earns 6)" in course.exported(["007"])[0]
    assert "The checks give this 6" in words(course.page("007"))


def screen(*items, comment=""):
    return {"items": items, "comment": comment}


@pytest.mark.slow
@pytest.mark.parametrize("change", [{"do": "mark", "done": True}, {"do": "comment", "text": "No."}])
def test_an_open_page_sets_its_version_against_one_that_it_has_not_seen(course, change):
    tab, [tutor] = course.tab(), course.tutors(1)
    tutor.do("mark", "c", score=4)
    tutor.do("comment", "c", text="Full marks.", base="")
    course.mark("--from", tutor.save())
    state = tab.send(tab.change("mark", "c", saw=screen(), base="") | change)["state"]
    [clash] = state["clashes"]
    assert (clash["by"], clash["given"]["score"], clash["comment"]) == ("tutor-1", 4, "Full marks.")
    assert DISPUTED in course.grade_from().text
    assert course.written()["c"] != "4" and "Full marks." not in course.page("c")


@pytest.mark.slow
def test_neither_an_untick_nor_an_undo_erases_formgraders_mark_unseen(course):
    ticks = (tab := course.tab()).items()[:3]
    tab.do("mark", "c", "007", on=ticks)
    for student in ("c", "007"):
        course.in_formgrader(student, "algorithm", manual_score=1)
    [clash] = tab.do("mark", "c", off=ticks[:1], saw=screen(*ticks))["state"]["clashes"]
    assert (clash["by"], clash["given"]["score"]) == ("Formgrader", 1)
    assert tab.do("mark", "007", items=[], undoes=True, saw=screen(*ticks))["refused"]
    course.grade_from()
    assert [course.written()[each] for each in ("c", "007")] == ["2", "1"]


@pytest.mark.slow
def test_beside_a_typed_score_a_students_items_show_no_marks(course):
    (tab := course.tab()).do("mark", "c", items=tab.items()[:1], score=0.5)
    course.grade_from()
    said = words(course.page("c"))
    assert "Starts with an empty output" in said and "+1" not in said


@pytest.mark.slow
def test_a_late_twins_mark_follows_a_correction(course):
    [tutor] = course.tutors(1)
    tutor.do("mark", "a", "b", score=1)
    course.mark("--from", tutor.save())
    course.hand_in({"late": text(1)})
    assert course.tab().data["state"]["marks"]["algorithm"]["late"]["score"] == 1
    tutor.do("mark", "a", "b", score=3)
    course.mark("--from", tutor.save())
    assert [course.written()[each] for each in ("a", "b", "late")] == ["3"] * 3
    course.tab().do("comment", "late", text="3 is fair.", base="")
    tutor.do("mark", "a", "b", score=0)
    course.mark("--from", tutor.save())
    assert [course.written()[each] for each in ("a", "b", "late")] == ["0", "0", "3"]


@pytest.fixture
def twins(course):
    """The lecturer has given two identical answers 1, and a third has come since."""
    course.tab().do("mark", "a", "b", score=1)
    course.hand_in({"late": text(1)})
    return course


@pytest.mark.parametrize("way", first_quick(["marks.xlsx", "tutor", "marks.csv"]))
def test_a_markers_own_mark_is_kept_though_it_equals_the_copy(twins, tmp_path, way):
    if way == "tutor":
        [tutor] = twins.tutors(1)
        tutor.do("mark", "late", score=1, saw={"comment": ""})
        path = tutor.save()
    elif way == "marks.xlsx":
        type_in(path := shutil.copy(twins.reports / way, tmp_path), late=1)
    else:
        table = (twins.reports / way).read_text("utf-8")
        (path := tmp_path / way).write_text(table.replace("late,,graded,,", "late,,graded,1,"))
    assert twins.tab().data["state"]["marks"]["algorithm"]["late"]["score"] == 1
    assert twins.mark("--from", path).status == 0
    twins.tab().do("mark", "a", "b", score=3)
    assert twins.tab().data["state"]["marks"]["algorithm"]["late"]["score"] == 1


@pytest.mark.parametrize("way", first_quick(["tab", "tutor"]))
def test_a_comment_on_a_copied_mark_is_never_joined_to_its_correction(twins, way):
    screen = twins.tutors(1)[0] if way == "tutor" else twins.tab()
    twins.tab().do("mark", "a", "b", score=3)
    saw = {"score": 1, "comment": ""}
    change = screen.change("comment", "late", text="Only 1.", base="", saw=saw)
    if way == "tutor":
        screen.changes.append(change)
        twins.mark("--from", screen.save())
    else:
        screen.send(change)
    assert [each["student"] for each in twins.tab().data["state"]["clashes"]] == ["late"]


@pytest.mark.slow
def test_a_typed_correction_under_somebodys_comment_is_listed(course, tmp_path):
    files.write(path := tmp_path / "typed.csv", "student,algorithm\nc,1\n")
    course.mark("--from", path)
    course.tab().do("comment", "c", text="Only 1.", base="")
    files.write(path, "student,algorithm\nc,4\n")
    assert DISPUTED in course.mark("--from", path).text and course.written()["c"] == "4"
