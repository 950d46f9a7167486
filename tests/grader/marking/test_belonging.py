"""A mark belongs to the work that its marker saw, whichever way it comes in."""

import shutil

import openpyxl
import pytest

from m269_grader.course import files
from tests.grader.marking.classes import NAME, Tab, Tutor, exported, grade, text, written
from tests.grader.marking.test_tutors import mark, students_in, type_in
from tests.helpers import edited, graded, m269, mark_by_hand, marks, page, words, work

FLAGGED, DISPUTED = "Flagged for another look", "Markers disagree"


def tutors(course, how):
    """Split the class, and return each tutor's page."""
    assert mark(course, "--split", how, "--output", course.parent / "out").status == 0
    return [*map(Tutor, sorted((course.parent / "out").glob("*.html")))]


def two_tutors_with_everyone(course):
    found = []
    for name in ("North", "South"):
        rows = "".join(f"{each},{name}\n" for each in marks(course, NAME))
        files.write(path := course.parent / "who.csv", f"student,tutor\n{rows}")
        found.append(tutors(course, path)[-1])
    return found


def test_an_open_page_gets_the_new_work_and_its_mark_for_the_old_is_listed(course):
    tab = Tab(course)
    grade(course, {"007": text(9)})
    reply = tab.do("mark", "007", score=3)
    assert "step 9" in tab.answers()["007"]["text"] and reply["state"]["flags"] == ["007"]
    said, filled = exported(course, ["007"])
    assert filled == {"007": "9"} and "the 3 for algorithm was given for other work" in said
    tab.do("mark", "007", score=1)
    tab.do("flag", "007", on=False)
    said, filled = exported(course, ["007"])
    assert filled == {"007": "7"} and FLAGGED not in said


@pytest.mark.slow
def test_a_mark_for_old_work_never_replaces_one_for_the_new(course):
    stale = Tab(course)
    grade(course, {"c": text(9)})
    Tab(course).do("mark", "c", score=4)
    assert "work which has been replaced" in stale.do("mark", "c", score=1)["refused"][0]
    assert FLAGGED not in m269("grade", course, NAME).text and written(course)["c"] == "4"


@pytest.mark.slow
def test_nothing_that_a_stale_tab_gave_is_mixed_into_the_new_works_mark(course):
    stale = Tab(course)
    grade(course, {"c": text(9)})
    first, second, *_ = (fresh := Tab(course)).items()
    for tab, item, remark in [(stale, first, "Old."), (fresh, second, "New.")]:
        saw = {"items": [], "comment": ""}
        tick = tab.change("mark", "c", on=[item], saw=saw)
        state = tab.send(tick, tab.change("comment", "c", text=remark, base=""))["state"]
    assert state["marks"]["algorithm"]["c"]["items"] == [second]
    assert state["comments"]["algorithm"]["c"] == "New."


@pytest.mark.slow
def test_a_mark_with_no_fingerprint_is_for_the_work_that_was_last_graded(course):
    mark_by_hand(course, "c", "algorithm", 2)
    grade(course, {"c": text(9), "007": text(8)})
    mark_by_hand(course, "007", "algorithm", 3)
    m269("grade", course, NAME)
    notes = {student: row["notes"] for student, row in marks(course, NAME).items()}
    assert "given for other work" in notes["c"] and "given for other work" not in notes["007"]


@pytest.mark.parametrize("order", [1, pytest.param(-1, marks=pytest.mark.slow)])
def test_a_mark_and_its_comment_are_held_together_until_the_clash_is_settled(course, order):
    north, south = two_tutors_with_everyone(course)
    north.do("mark", "007", score=4)
    south.do("mark", "007", score=0)
    south.do("comment", "007", text="This is not an algorithm", base="")
    paths = [north.save(), south.save()][::order]
    assert mark(course, "--from", *paths).status == 1
    said, filled = exported(course, ["007"])
    has_comment = "not an algorithm" in page(course, "007", NAME)
    assert (filled["007"], has_comment) == (("10", False) if order == 1 else ("6", True))
    assert DISPUTED in said

    [clash] = (tab := Tab(course)).data["state"]["clashes"]
    assert clash["by"] == paths[1].stem and clash["given"]["score"] == (0 if order == 1 else 4)
    tab.do("settle", student="007", clash=clash["id"], on=True)
    assert mark(course, "--from", *paths).status == 0
    assert DISPUTED not in exported(course, ["007"])[0]


@pytest.mark.slow
def test_a_late_submission_leaves_each_tutor_their_students_and_their_work(course):
    before = tutors(course, 2)
    shares = students_in(course.parent / "out")
    for each in before:
        each.do("mark", *each.answers(), score=2)
    grade(course, {"0-late": text(20)})
    after = tutors(course, 2)
    assert [each.data["key"] for each in after] == [each.data["key"] for each in before]
    assert [sorted(each.answers().keys() - {"0-late"}) for each in after] == [*shares.values()]
    assert mark(course, "--from", *(each.save() for each in before)).status == 0
    assert written(course) == dict.fromkeys(["a", "b", "c", "007", "zoë"], "2") | {"0-late": ""}


def test_identical_answers_go_to_one_tutor(course):
    grade(course, {"twin": text(1)})
    shares = [each.answers().keys() for each in tutors(course, 3)]
    assert len(shares) == 3 and {"a", "b", "twin"} in shares


@pytest.mark.slow
def test_ticks_outlast_the_removal_of_another_item(course):
    [tutor] = tutors(course, 1)
    first, second, third, *_ = tutor.items()
    tutor.do("mark", "c", on=[first, second, third])
    Tab(course).do("item", item=first, text="", marks=1, is_cap=False, removed=True)
    done = mark(course, "--from", tutor.save())
    assert done.status == 0 and "without an item that has been removed" in done.text
    assert written(course)["c"] == "2"


@pytest.mark.slow
def test_marks_that_move_with_a_tutors_own_item_are_listed(course):
    [tutor] = tutors(course, 1)
    item = {"item": "own", "text": "Untidy.", "is_cap": False}
    tutor.do("item", **item, marks=-0.5)
    tutor.do("mark", "c", on=[*tutor.items()[:4], "own"])
    mark(course, "--from", tutor.save())
    Tab(course).do("mark", "007", on=[*tutor.items()[:3], "own"])
    tutor.do("item", **item, marks=-2)
    said = mark(course, "--from", tutor.save()).text
    assert "007, algorithm: from 2.5 to 1" in said and "c, algorithm: from 3.5 to 2" in said
    tutor.do("item", **item | {"text": "Unsorted."}, marks=-2)
    said = mark(course, "--from", tutor.save()).text
    assert '007, algorithm: from "Untidy." to "Unsorted."' in said


def test_a_mark_that_moves_under_another_markers_comment_is_listed_by_the_export(course):
    [tutor] = tutors(course, 1)
    item = {"item": "own", "text": "Untidy.", "is_cap": False}
    tutor.do("item", **item, marks=-0.5)
    for student in ("c", "007"):
        tutor.do("mark", student, on=[*tutor.items()[:4], "own"])
    tutor.do("comment", "c", text="Tidy it up.", base="")
    mark(course, "--from", tutor.save())
    Tab(course).do("comment", "007", text="Only half a mark lost.", base="")
    tutor.do("item", **item, marks=-2)
    for _ in range(2):
        assert mark(course, "--from", tutor.save()).status == 0
    [clash] = Tab(course).data["state"]["clashes"]
    assert (clash["student"], clash["given"]["score"]) == ("007", 3.5)
    assert "set aside: 3.5 from tutor-1" in exported(course, ["007"])[0]


def test_a_mark_that_is_repeated_or_brought_back_keeps_its_marker(course):
    [tutor] = tutors(course, 1)
    tutor.do("mark", "c", score=3)
    mark(course, "--from", tutor.save())
    tab, name, markers = Tab(course), tutor.data["tutor"], []
    for change in ({"score": 3}, {"score": 2}, {"score": 3, "undoes": True, "marker": name}):
        tab.do("mark", "c", **change)
        markers.append(Tab(course).data["state"]["marks"]["algorithm"]["c"]["by"])
    assert [each == name for each in markers] == [True, False, True]


def test_every_bad_cell_of_a_workbook_is_named_at_once(course, tmp_path):
    path = shutil.copy(course / "reports" / NAME / "marks.xlsx", tmp_path)
    type_in(path, a=0.75, b=9, c="good", zoë=1)
    book = openpyxl.load_workbook(path)
    next(row for row in book["marks"].rows if row[0].value == "a")[3].number_format = "0%"
    book.save(path)
    done = mark(course, "--from", path)
    assert done.status == 2 and not Tab(course).data["state"]["marks"]
    assert all(each in done.text for each in ('"75%" for a', '"9" for b', '"good" for c'))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["marks.xlsx", "marks.csv"])
def test_a_table_from_before_a_resubmission_marks_only_the_others(course, tmp_path, name):
    grade(course, {"c": text(8)})
    path = tmp_path / name
    shutil.copy(course / "reports" / NAME / name, path)
    grade(course, {"c": text(9)})
    if name == "marks.xlsx":
        type_in(path, a=3, c=3)
    else:
        path.write_bytes(path.read_bytes().replace(b",graded,,", b",graded,3,"))
    done = mark(course, "--from", path)
    assert done.status == 1 and "has changed since" in done.text
    assert [written(course)[each] for each in "ac"] == ["3", ""]


@pytest.mark.slow
def test_an_override_for_old_code_is_listed_with_what_the_new_code_earns(course):
    column = "test_filter_candidates"
    unsorted = edited(course, "filter_candidates", "sorted(filtered)", "filtered", name=NAME)
    graded(course, {"007": work(course, NAME, filter_candidates=unsorted)}, NAME)
    Tab(course).do("mark", "007", column=column, score=3)
    graded(course, {"007": work(course, NAME)}, NAME)
    assert Tab(course).answers(column)["007"]["automatic"] == 6
    assert f"the 3 for {column} (this work earns 6)" in exported(course, ["007"])[0]
    assert "The checks give this 6" in words(page(course, "007", NAME))


def screen(*items, comment=""):
    return {"items": items, "comment": comment}


@pytest.mark.slow
@pytest.mark.parametrize("change", [{"do": "mark", "done": True}, {"do": "comment", "text": "No."}])
def test_an_open_page_sets_its_version_against_one_that_it_has_not_seen(course, change):
    tab, [tutor] = Tab(course), tutors(course, 1)
    tutor.do("mark", "c", score=4)
    tutor.do("comment", "c", text="Full marks.", base="")
    mark(course, "--from", tutor.save())
    state = tab.send(tab.change("mark", "c", saw=screen(), base="") | change)["state"]
    [clash] = state["clashes"]
    assert (clash["by"], clash["given"]["score"], clash["comment"]) == ("tutor-1", 4, "Full marks.")
    assert DISPUTED in m269("grade", course, NAME).text
    assert written(course)["c"] != "4" and "Full marks." not in page(course, "c", NAME)


@pytest.mark.slow
def test_neither_an_untick_nor_an_undo_erases_formgraders_mark_unseen(course):
    ticks = (tab := Tab(course)).items()[:3]
    tab.do("mark", "c", "007", on=ticks)
    for student in ("c", "007"):
        mark_by_hand(course, student, "algorithm", 1)
    [clash] = tab.do("mark", "c", off=ticks[:1], saw=screen(*ticks))["state"]["clashes"]
    assert (clash["by"], clash["given"]["score"]) == ("Formgrader", 1)
    assert tab.do("mark", "007", items=[], undoes=True, saw=screen(*ticks))["refused"]
    m269("grade", course, NAME)
    assert [written(course)[each] for each in ("c", "007")] == ["2", "1"]


@pytest.mark.slow
def test_beside_a_typed_score_a_students_items_show_no_marks(course):
    (tab := Tab(course)).do("mark", "c", items=tab.items()[:1], score=0.5)
    m269("grade", course, NAME)
    said = words(page(course, "c", NAME))
    assert "Starts with an empty output" in said and "+1" not in said


@pytest.mark.slow
def test_a_late_twins_mark_follows_a_correction(course):
    [tutor] = tutors(course, 1)
    tutor.do("mark", "a", "b", score=1)
    mark(course, "--from", tutor.save())
    grade(course, {"late": text(1)})
    assert Tab(course).data["state"]["marks"]["algorithm"]["late"]["score"] == 1
    tutor.do("mark", "a", "b", score=3)
    mark(course, "--from", tutor.save())
    assert [written(course)[each] for each in ("a", "b", "late")] == ["3"] * 3
    Tab(course).do("comment", "late", text="3 is fair.", base="")
    tutor.do("mark", "a", "b", score=0)
    mark(course, "--from", tutor.save())
    assert [written(course)[each] for each in ("a", "b", "late")] == ["0", "0", "3"]


@pytest.fixture
def twins(course):
    """The lecturer has given two identical answers 1, and a third has come since."""
    Tab(course).do("mark", "a", "b", score=1)
    grade(course, {"late": text(1)})
    return course


@pytest.mark.parametrize("way", ["tutor", "marks.xlsx", "marks.csv"])
def test_a_markers_own_mark_is_kept_though_it_equals_the_copy(twins, tmp_path, way):
    if way == "tutor":
        [tutor] = tutors(twins, 1)
        tutor.do("mark", "late", score=1, saw={"comment": ""})
        path = tutor.save()
    elif way == "marks.xlsx":
        type_in(path := shutil.copy(twins / "reports" / NAME / way, tmp_path), late=1)
    else:
        table = (twins / "reports" / NAME / way).read_text("utf-8")
        (path := tmp_path / way).write_text(table.replace("late,,graded,,", "late,,graded,1,"))
    assert Tab(twins).data["state"]["marks"]["algorithm"]["late"]["score"] == 1
    assert mark(twins, "--from", path).status == 0
    Tab(twins).do("mark", "a", "b", score=3)
    assert Tab(twins).data["state"]["marks"]["algorithm"]["late"]["score"] == 1


@pytest.mark.parametrize("way", ["tutor", "tab"])
def test_a_comment_on_a_copied_mark_is_never_joined_to_its_correction(twins, way):
    screen = tutors(twins, 1)[0] if way == "tutor" else Tab(twins)
    Tab(twins).do("mark", "a", "b", score=3)
    saw = {"score": 1, "comment": ""}
    change = screen.change("comment", "late", text="Only 1.", base="", saw=saw)
    if way == "tutor":
        screen.changes.append(change)
        mark(twins, "--from", screen.save())
    else:
        screen.send(change)
    assert [each["student"] for each in Tab(twins).data["state"]["clashes"]] == ["late"]


@pytest.mark.slow
def test_code_with_a_second_fault_is_not_in_the_group_of_the_first(course):
    unsorted = edited(course, "filter_candidates", "sorted(filtered)", "filtered", name=NAME)
    texts = {"x": unsorted, "y": unsorted.replace(" and ", " or ")}
    graded(course, {s: work(course, NAME, filter_candidates=x) for s, x in texts.items()}, NAME)
    answers = Tab(course).answers("test_filter_candidates")
    assert answers["x"]["group"] != answers["y"]["group"]


@pytest.mark.slow
def test_a_typed_correction_under_somebodys_comment_is_listed(course, tmp_path):
    files.write(path := tmp_path / "typed.csv", "student,algorithm\nc,1\n")
    mark(course, "--from", path)
    Tab(course).do("comment", "c", text="Only 1.", base="")
    files.write(path, "student,algorithm\nc,4\n")
    assert DISPUTED in mark(course, "--from", path).text and written(course)["c"] == "4"
