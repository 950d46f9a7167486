"""What the marking page's changes do to the gradebook, the ledger and the students' pages."""

import json
import urllib.error
import urllib.request
import zipfile

import pytest

from m269_grader.gradebook.manual_marks import ManualMarks
from tests.grader.gradebook.tiny import NAME, RIGHT
from tests.grader.marking.classes import Tab, served, text
from tests.helpers import exported, folder_of, words


def test_ticks_follow_the_rubric_until_formgrader_changes_them(course):
    tab = course.tab()
    first, second, *_ = tab.items()
    [answers] = [each["answers"] for each in tab.data["questions"]]
    assert [each["student"] for each in answers[:2]] == ["a", "b"] and answers[-1][
        "student"
    ] == "zoë"
    assert len({each["group"] for each in answers}) == 4
    tab.do("mark", "a", "b", on=[first, second])
    tab.do("mark", "c", items=tab.items())
    tab.do("mark", "007", score=0.5)
    tab.do("comment", "a", text="Say *how* <b>it</b> sorts.", base="")
    course.in_formgrader("b", "algorithm", manual_score=3.5)
    state = tab.do("item", item=first, text="Starts well.", marks=2, is_cap=False)["state"]
    assert state["marks"]["algorithm"]["b"]["by"] == "Formgrader"
    assert course.refreshed() == {"a": "3", "b": "3.5", "c": "2", "007": "0.5", "zoë": ""}
    mine = course.page("a")
    assert "Starts well." in mine and "<em>how</em> &lt;b&gt;it" in mine and "Compares both" in mine
    assert not [x for x in ("Collects just", "Sorting first", "filtered</em>") if x in mine]
    assert "Starts well" not in course.page("b")
    events = (course.root / "marking" / NAME / "events.jsonl").read_text("utf-8").splitlines()
    assert all(each["by"] for each in map(json.loads, events) if each["do"] == "mark")


def test_a_second_tab_or_a_repeated_request_loses_nothing(course):
    one, other = course.tab(), course.tab()
    first, second, *_ = one.items()
    one.send(
        tick := one.change("mark", "c", on=[first]),
        one.change("comment", "c", text="One.", base=""),
    )
    other.send(
        other.change("mark", "c", on=[second]), other.change("comment", "c", text="Two.", base="")
    )
    assert one.send()["state"]["comments"]["algorithm"]["c"] == "One.\n\nTwo."
    assert course.refreshed()["c"] == "2"
    other.do("mark", "c", off=[first])
    one.send(tick)
    assert "9 isn't a mark from 0 to 4" in one.do("mark", "c", score=9)["refused"]
    assert course.refreshed()["c"] == "1"


@pytest.mark.slow
def test_the_gradebook_catches_up_after_a_crash(course, monkeypatch):
    tab = course.tab()
    with monkeypatch.context() as killed:
        killed.setattr(ManualMarks, "_synchronise", lambda _: None)
        tab.do("mark", "c", on=tab.items()[:3])
    with (course.root / "marking" / NAME / "events.jsonl").open("a") as ledger:
        ledger.write('{"format": 1, "do": "ma')
    assert course.refreshed()["c"] == "3"
    course.tab().do("mark", "a", done=True)
    assert course.refreshed()["a"] == "0"


@pytest.mark.slow
def test_late_twins_share_marks_and_changed_work_is_flagged_for_the_staff_alone(course):
    tab = course.tab()
    tab.do("mark", "a", "b", on=tab.items()[:2])
    tab.do("comment", "c", text="Only a comment.", base="")
    course.assignment.generate()
    rows = course.hand_in({"late": text(1), "c": text(9)})
    assert "flagged" in rows["c"]["notes"] and "flagged" not in course.page("c")
    tab = course.tab()
    assert tab.data["state"]["flags"] == ["c"]
    assert tab.do("flag", "c", on=False)["state"]["flags"] == ["c"]  # the comment is still old
    tab.do("comment", "c", text="Only a comment.", base="Only a comment.")
    tab.do("flag", "c", on=False)
    assert course.refreshed()["late"] == "2" and "flagged" not in course.rows()["c"]["notes"]


@pytest.mark.slow
def test_code_with_one_mistake_is_one_group_and_starts_from_its_marks(digits):
    no_floor = "def clamp(number):\n    return min(number, 9)"
    texts = {"x": no_floor, "y": no_floor.replace("number", "value")}
    texts["z"] = "def clamp(number):\n    import absent_package"
    texts["two_faults"] = no_floor.replace(
        "min(number, 9)", "number if number < 0 else min(number, 8)"
    )
    works = {
        who: digits.notebook("digits", **RIGHT | {"clamp": code}) for who, code in texts.items()
    }
    digits.grade_from(folder_of(digits.root, works))
    tab, column = Tab(digits.root, "digits"), "test_clamp"
    z, x, y, two_faults = tab.data["questions"][0]["answers"]
    assert (z["automatic"], x["group"]) == (None, y["group"]) and "at stake" in x["html"]
    assert two_faults["group"] != x["group"]
    tab.do("item", column=column, item="kind", text="A near miss.", marks=0.5, is_cap=False)
    tab.do("mark", "x", "y", column=column, on=["kind"])
    tab.do("comment", "x", column="clamp", text="So close.", base="")
    digits.grade_from()
    assert float(digits.rows()["y"][column]) == x["automatic"] + 0.5
    mine = words(digits.page("x"))
    assert "A near miss." in mine and mine.count("So close.") == 1


@pytest.mark.slow
def test_export_holds_back_unmarked_pages_and_names_capped_credit(course, tmp_path):
    course.in_formgrader("007", "algorithm", manual_score=4)
    course.in_formgrader("007", "algorithm", extra_credit=1)
    (sheet := tmp_path / "in.csv").write_text(
        "Identifier,Grade,Maximum Grade\nParticipant 007,,10\n"
    )
    done = course.run("export", "--worksheet", sheet, "--output", tmp_path / "out.csv")
    assert "refuses their extra credit" in done.text and "who has 11" in done.text
    assert [name[:3] for name in zipfile.ZipFile(tmp_path / "out-feedback.zip").namelist()] == [
        "007"
    ]


@pytest.mark.slow
def test_the_report_names_the_struggling_and_what_most_failed(digits):
    wrong = {"clamp": "def clamp(number):\n    return -5"}
    works = {who: digits.notebook("digits", **RIGHT | wrong) for who in "abc"}
    works |= {who: digits.notebook("digits", **RIGHT) for who in "de"}
    digits.grade_from(folder_of(digits.root, works))
    said = digits.report()
    assert "Struggling, with under half of the marks" in said and ": 3 students" in said
    assert "What to teach again" in said and "clamp, 3 of 5: " in said


@pytest.mark.slow
def test_the_server_wants_its_token_and_ends_with_the_pages_up_to_date(course):
    with served(course.root, NAME) as (server, address):
        assert address.startswith("http://127.0.0.1:")
        for body in (None, b"{}"):
            with pytest.raises(urllib.error.HTTPError, match="403"):
                urllib.request.urlopen(address[:-1], body)
        change = course.tab().change("mark", "c", score=2)
        urllib.request.urlopen(address, json.dumps({"seen": 0, "changes": [change]}).encode())
        server.terminate()
        assert "4 answer(s) await a marker" in server.stdout.read() and server.wait() == 0
    assert course.written()["c"] == "2"


@pytest.mark.slow
def test_formgraders_mark_stays_even_if_the_rubric_passes_through_it(course):
    tab = course.tab()
    tab.do("mark", "c", on=tab.items()[:2])
    course.in_formgrader("c", "algorithm", manual_score=3)
    for worth in (2, 1):
        tab.do("item", item=tab.items()[0], text="Starts.", marks=worth, is_cap=False)
    assert course.refreshed()["c"] == "3"


@pytest.mark.slow
def test_an_item_that_its_author_rewords_keeps_its_ticks(course):
    tab = course.tab()
    tab.do("mark", "c", on=tab.items()[:1])
    source = course.root / "source/ps1/lab.ipynb"
    source.write_bytes(source.read_bytes().replace(b"an empty output", b"an empty result"))
    assert course.refreshed()["c"] == "1" and course.tab().items() == tab.items()
    assert "an empty result" in course.page("c")


def test_a_question_can_start_from_other_marks_and_a_bad_change_is_refused_alone(course):
    tab = course.tab()
    start, tick = tab.change("start", marks=2), tab.change("mark", "c", on=tab.items()[:1])
    ghost = tab.change("mark", score=1) | {"students": {"ghost": ""}}
    reply = tab.send(start, ghost, {"do": "mark"}, tick, start)
    assert [cause[:8] for cause in reply["refused"]] == ["ghost is", "a change"]
    assert tab.marking.manual.grades["c"]["algorithm"].manual_score == 3
    unchanged = json.dumps({"seen": reply["seen"], "changes": []}).encode()
    assert json.loads(tab.marking.take(unchanged))["state"] is None


@pytest.mark.slow
def test_a_mark_and_comment_from_formgrader_are_exported_without_grading_again(course):
    text = "Identifier,Grade,Maximum Grade,Feedback comments\nParticipant 007,,10,\n"
    assert exported(course.root, text, name=NAME)[1] == text
    course.in_formgrader("007", "algorithm", manual_score=3, comment="Say why.")
    filled = exported(course.root, text, name=NAME)[1]
    assert ",9,10," in filled and "algorithm 3/4" in filled and "Say why." in filled


@pytest.mark.slow
def test_ungraded_work_is_left_off_the_page_and_old_extra_credit_stands_with_the_flag_cleared(
    course,
):
    course.in_formgrader("c", "algorithm", extra_credit=1)
    course.hand_in({"c": text(9)})
    course.grade_from(folder_of(course.root, {"cut": b"{"}, "more"))
    answers = (tab := course.tab()).answers()
    assert "cut" not in answers and answers["c"]["unplaced"] == ["extra credit on algorithm: 1.0"]
    assert tab.data["state"]["flags"] == ["c"]
    assert tab.do("flag", "c", on=False)["state"]["flags"] == []
