"""What the marking page's changes do to the gradebook, the ledger and the students' pages."""

import json
import urllib.error
import urllib.request
import zipfile

import pytest

from m269_grader.course.folder import Course
from m269_grader.gradebook import database
from m269_grader.gradebook.manual_marks import ManualMarks
from tests.grader.marking.classes import NAME, Tab, grade, served, text, written
from tests.helpers import edited, graded, m269, mark_by_hand, marks, page, report, words, work


def refreshed(course):
    assert m269("grade", course, NAME).status == 0
    return written(course)


def test_ticks_follow_the_rubric_until_formgrader_changes_them(course):
    tab = Tab(course)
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
    mark_by_hand(course, "b", "algorithm", 3.5)
    state = tab.do("item", item=first, text="Starts well.", marks=2, is_cap=False)["state"]
    assert state["marks"]["algorithm"]["b"]["by"] == "Formgrader"
    assert refreshed(course) == {"a": "3", "b": "3.5", "c": "2", "007": "0.5", "zoë": ""}
    mine = page(course, "a", NAME)
    assert "Starts well." in mine and "<em>how</em> &lt;b&gt;it" in mine and "Compares both" in mine
    assert not [x for x in ("Collects just", "Sorting first", "filtered</em>") if x in mine]
    assert "Starts well" not in page(course, "b", NAME)
    events = (course / "marking" / NAME / "events.jsonl").read_text("utf-8").splitlines()
    assert all(each["by"] for each in map(json.loads, events) if each["do"] == "mark")


def test_a_second_tab_or_a_repeated_request_loses_nothing(course):
    one, other = Tab(course), Tab(course)
    first, second, *_ = one.items()
    one.send(
        tick := one.change("mark", "c", on=[first]),
        one.change("comment", "c", text="One.", base=""),
    )
    other.send(
        other.change("mark", "c", on=[second]), other.change("comment", "c", text="Two.", base="")
    )
    assert one.send()["state"]["comments"]["algorithm"]["c"] == "One.\n\nTwo."
    assert refreshed(course)["c"] == "2"
    other.do("mark", "c", off=[first])
    one.send(tick)
    assert "9 isn't a mark from 0 to 4" in one.do("mark", "c", score=9)["refused"]
    assert refreshed(course)["c"] == "1"


@pytest.mark.slow
def test_the_gradebook_catches_up_after_a_crash(course, monkeypatch):
    tab = Tab(course)
    with monkeypatch.context() as killed:
        killed.setattr(ManualMarks, "_synchronise", lambda _: None)
        tab.do("mark", "c", on=tab.items()[:3])
    with (course / "marking" / NAME / "events.jsonl").open("a") as ledger:
        ledger.write('{"format": 1, "do": "ma')
    assert refreshed(course)["c"] == "3"
    Tab(course).do("mark", "a", done=True)
    assert refreshed(course)["a"] == "0"


@pytest.mark.slow
def test_late_twins_share_marks_and_changed_work_is_flagged_for_the_staff_alone(course):
    tab = Tab(course)
    tab.do("mark", "a", "b", on=tab.items()[:2])
    tab.do("comment", "c", text="Only a comment.", base="")
    assert m269("build", course).status == 0
    rows = grade(course, {"late": text(1), "c": text(9)})
    assert "flagged" in rows["c"]["notes"] and "flagged" not in page(course, "c", NAME)
    tab = Tab(course)
    assert tab.data["state"]["flags"] == ["c"]
    assert tab.do("flag", "c", on=False)["state"]["flags"] == ["c"]  # the comment is still old
    tab.do("comment", "c", text="Only a comment.", base="Only a comment.")
    tab.do("flag", "c", on=False)
    assert refreshed(course)["late"] == "2" and "flagged" not in marks(course, NAME)["c"]["notes"]


@pytest.mark.slow
def test_code_with_one_mistake_is_one_group_and_starts_from_its_marks(course):
    unsorted = edited(course, "filter_candidates", "sorted(filtered)", "filtered", name=NAME)
    texts = {"x": unsorted, "y": unsorted.replace("filtered", "kept")}
    texts["z"] = "def filter_candidates(*args):\n    import absent_package"
    graded(course, {s: work(course, NAME, filter_candidates=x) for s, x in texts.items()}, NAME)
    tab, column = Tab(course), "test_filter_candidates"
    z, x, y = tab.data["questions"][1]["answers"]
    assert (z["automatic"], x["group"]) == (None, y["group"]) and "at stake" in x["html"]
    tab.do("item", column=column, item="kind", text="A near miss.", marks=0.5, is_cap=False)
    tab.do("mark", "x", "y", column=column, on=["kind"])
    tab.do("comment", "x", column="filter_candidates", text="So close.", base="")
    refreshed(course)
    assert float(marks(course, NAME)["y"][column]) == x["automatic"] + 0.5
    assert (
        "A near miss." in (mine := words(page(course, "x", NAME))) and mine.count("So close.") == 1
    )


@pytest.mark.slow
def test_export_holds_back_unmarked_pages_and_names_capped_credit(course, tmp_path):
    mark_by_hand(course, "007", "algorithm", 4)
    with database.opened(Course(course)) as book:
        book.find_grade("algorithm", NAME, NAME, "007").extra_credit = 1
        book.db.commit()
    (sheet := tmp_path / "in.csv").write_text(
        "Identifier,Grade,Maximum Grade\nParticipant 007,,10\n"
    )
    done = m269("export", course, NAME, "--worksheet", sheet, "--output", tmp_path / "out.csv")
    assert "refuses their extra credit" in done.text and "who has 11" in done.text
    assert [name[:3] for name in zipfile.ZipFile(tmp_path / "out-feedback.zip").namelist()] == [
        "007"
    ]


@pytest.mark.slow
def test_the_report_names_the_struggling_and_what_most_failed(course):
    blank = "def filter_candidates(guess, col, pos, candidates):\n    return [guess]"
    graded(course, {s: work(course, NAME, filter_candidates=blank) for s in "abc"}, NAME)
    said = words(report(course, NAME))
    assert "Struggling, with under half of the marks given so far: 3 students" in said
    assert "What to teach again" in said and "filter_candidates: 3 of 5 failed" in said


@pytest.mark.slow
def test_the_server_wants_its_token_and_ends_with_the_pages_up_to_date(course):
    with served(course) as (server, address):
        assert address.startswith("http://127.0.0.1:")
        for body in (None, b"{}"):
            with pytest.raises(urllib.error.HTTPError, match="403"):
                urllib.request.urlopen(address[:-1], body)
        change = Tab(course).change("mark", "c", score=2)
        urllib.request.urlopen(address, json.dumps({"seen": 0, "changes": [change]}).encode())
        server.terminate()
        assert "4 answer(s) await a marker" in server.stdout.read() and server.wait() == 0
    assert written(course)["c"] == "2"


@pytest.mark.slow
def test_formgraders_mark_stays_even_if_the_rubric_passes_through_it(course):
    tab = Tab(course)
    tab.do("mark", "c", on=tab.items()[:2])
    mark_by_hand(course, "c", "algorithm", 3)
    for worth in (2, 1):
        tab.do("item", item=tab.items()[0], text="Starts.", marks=worth, is_cap=False)
    assert refreshed(course)["c"] == "3"


@pytest.mark.slow
def test_an_item_that_its_author_rewords_keeps_its_ticks(course):
    tab = Tab(course)
    tab.do("mark", "c", on=tab.items()[:1])
    source = course / f"source/{NAME}/{NAME}.ipynb"
    source.write_bytes(source.read_bytes().replace(b"an empty output", b"an empty result"))
    assert refreshed(course)["c"] == "1" and Tab(course).items() == tab.items()
    assert "an empty result" in page(course, "c", NAME)
