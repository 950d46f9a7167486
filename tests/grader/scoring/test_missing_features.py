"""Work that the grader's own Python can't run is left to a person."""

import sys

import pytest

from tests.helpers import (
    edited,
    graded,
    m269,
    mark_by_hand,
    marks,
    nbgrader,
    page,
    report,
    stored_scores,
    words,
    work,
)

pytestmark = pytest.mark.usefixtures("no_search")
START = '    pattern = ""\n'
NEWER = {
    "quotes": ((3, 12), 'text = f"{", ".join("12")}"'),
    "backslash": ((3, 12), "text = f\"{'\\n'.join('12')}\""),
    "alias": ((3, 12), "type Run = str"),
    "batched": ((3, 12), "import itertools; itertools.batched('12', 1)"),
    "imported": ((3, 12), "from itertools import batched"),
    "template": ((3, 14), 'text = t"{pattern}"'),
    "strict": ((3, 14), "map(str, '12', strict=True)"),
}


def batch(course, line, version="", **cells):
    mine = work(
        course, play_batch=edited(course, "play_batch", START, f"{START}    {line}\n"), **cells
    )
    return mine | {"metadata": mine["metadata"] | {"language_info": {"version": version}}}


def test_newer_python_is_right_or_blank_and_never_0(course):
    rows = graded(course, {s: batch(course, line) for s, (_, line) in NEWER.items()})
    for student, (version, _) in NEWER.items():
        row, is_held = rows[student], sys.version_info < version
        assert (row["test_play_batch"], row["total"]) == (("", "") if is_held else ("10", "25"))
        assert ("Python {}.{}".format(*version) in row["notes"]) == is_held
        assert ("This is not a mark of 0" in page(course, student)) == is_held


def test_a_named_version_holds_only_what_that_version_might_accept(course):
    works = {
        "future": batch(course, "lazy import json", "3.99.0"),
        "future_library": batch(course, "import math; math.tetrate", "3.99.0"),
        "unnamed": batch(course, "lazy import json"),
        "colon": batch(course, "if guesses\n        pass", "3.99.0"),
        "equals": batch(course, "if guesses = []: pass", "3.99.0"),
        "keyword": batch(course, "retrun 0, 0", "3.99.0"),
        "misspelt": batch(course, "import math; math.sqrtt", "3.99.0"),
        "unclosed_field": batch(course, 'print(f"{pattern", "a")'),
    }
    found = {s: row["test_play_batch"] for s, row in graded(course, works).items()}
    assert found == {student: "" if "future" in student else "0" for student in works}


def test_annotations_never_cost_marks(course):
    text = edited(
        course, "play_batch", "Iterable[str]", "List[tuple]", "-> tuple[int, int]", "-> Pair"
    )
    mine = work(course, play_batch=f"SIZE: Count = 4\n{text.replace('= 4', '= SIZE')}")
    assert graded(course, {"s": mine})["s"]["total"] == "25"


def test_a_missing_package_is_put_before_the_instructor_only_where_it_costs_marks(course, tmp_path):
    works = {
        "1": batch(course, "tables.show()", before=["import notthere as tables"]),
        "2": batch(course, "import notthere.part"),
        "unused": work(course, before=["import notthere"]),
        "wrong_anyway": batch(course, "return 0, 0", before=["import notthere"]),
        "answers": batch(course, "from solutions.iocane import play_batch"),
        "ours": batch(course, "import m269_answers"),
    }
    found = [row["total"] for row in map(graded(course, works).get, works)]
    assert found == ["", "", "25", "15", "15", "15"]
    assert "Needs the package notthere: 2 students" in words(report(course))

    mark_by_hand(course, "2", "test_play_batch", 8, "iocane")
    done = m269("grade", course, "iocane")
    assert "2 had to be run" in done.text and "needs the package notthere (1)" in done.text
    assert marks(course)["2"]["total"] == "23"
    (tmp_path / "in.csv").write_text(
        "Identifier,Grade,Maximum Grade\nParticipant 1,,25\nParticipant 2,,25\n"
    )
    m269(
        "export",
        course,
        "iocane",
        "--worksheet",
        tmp_path / "in.csv",
        "--output",
        tmp_path / "out.csv",
    )
    assert "Participant 1,,25\nParticipant 2,23,25" in (tmp_path / "out.csv").read_text()


@pytest.mark.slow
def test_nbgraders_own_commands_leave_the_same_blank_and_give_the_same_credit(course):
    slip = work(course, record_guess=edited(course, "record_guess", "None:", "None"))
    graded(
        course,
        {"held": batch(course, "import notthere"), "slip": slip},
        "iocane",
        "--slip-credit",
        0.4,
    )
    nbgrader(course, "autograde", "iocane", "--force")
    scores = stored_scores(course)
    assert (scores["held"]["test_play_batch"], sum(scores["slip"].values())) == (None, 22)
    nbgrader(course, "export")
    assert ",held,,,,,,,25" in (course / "grades.csv").read_text()
