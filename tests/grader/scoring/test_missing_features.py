"""Work that the grader's own Python can't run is left to a person."""

import shutil
import sys

import pytest

from tests import tiny
from tests.grader.scoring.scores import code_only, scores
from tests.helpers import (
    exported,
    graded,
    m269,
    mark_by_hand,
    marks,
    nbgrader,
    page,
    report,
    stored_scores,
    words,
)

NEWER = {
    "quotes": ((3, 12), 'text = f"{", ".join("12")}"'),
    "backslash": ((3, 12), "text = f\"{'\\n'.join('12')}\""),
    "alias": ((3, 12), "type Run = str"),
    "batched": ((3, 12), "import itertools; itertools.batched('12', 1)"),
    "imported": ((3, 12), "from itertools import batched"),
    "template": ((3, 14), 'text = t"{numbers}"'),
    "strict": ((3, 14), "map(str, '12', strict=True)"),
}
NEEDING_PACKAGES = {  # a line of spread, the cells above it, and the total
    "1": ("tables.show()", ["import notthere as tables"], ""),
    "2": ("import notthere.part", [], ""),
    "unused": ("pass", ["import notthere"], "8"),
    "wrong_anyway": ("return -1", ["import notthere"], "4"),
    "answers": ("from solutions.tiny import spread", [], "4"),
    "ours": ("import m269_answers", [], "4"),
}


def starting(course, line, version="", before=()):
    """Return right work, but for a first line in spread, as that version of Python saved it."""
    spread = tiny.RIGHT["spread"].replace("\n", f"\n    {line}\n")
    mine = code_only(course, spread=spread, before=before)
    return mine | {"metadata": mine["metadata"] | {"language_info": {"version": version}}}


@pytest.fixture(scope="module")
def course(tiny_built, tmp_path_factory):
    course = shutil.copytree(tiny_built, tmp_path_factory.mktemp("home") / "course")
    works = {student: starting(course, line) for student, (_, line) in NEWER.items()}
    for student, (line, before, _) in NEEDING_PACKAGES.items():
        works[student] = starting(course, line, before=before)
    graded(course, works, "tiny")
    return course


@pytest.mark.parametrize("student", NEWER)
def test_newer_python_is_right_or_blank_and_never_0(course, student):
    row, version = marks(course, "tiny")[student], NEWER[student][0]
    is_held = sys.version_info < version
    assert (row["test_spread"], row["total"]) == (("", "") if is_held else ("4", "8"))
    assert ("Python {}.{}".format(*version) in row["notes"]) == is_held
    assert ("This is not a mark of 0" in page(course, student, "tiny")) == is_held


def test_a_named_version_holds_only_what_that_version_might_accept(runner, tiny_built):
    lines = {
        "future": ("lazy import json", "3.99.0"),
        "future_library": ("import math; math.tetrate", "3.99.0"),
        "unnamed": ("lazy import json", ""),
        "colon": ("if numbers\n        pass", "3.99.0"),
        "equals": ("if numbers = []: pass", "3.99.0"),
        "keyword": ("retrun 0, 0", "3.99.0"),
        "misspelt": ("import math; math.sqrtt", "3.99.0"),
        "unclosed_field": ('print(f"{numbers", "a")', ""),
    }
    works = {student: starting(tiny_built, *each) for student, each in lines.items()}
    found = {s: each["spread"] for s, each in scores(runner, tiny_built, works).items()}
    assert found == {student: None if "future" in student else 0 for student in works}


def test_annotations_never_cost_marks(runner, tiny_built):
    text = (
        "ONE: Count = 1\ndef spread(x: List[int], by=ONE) -> Gap:\n    return by * max(x) - min(x)"
    )
    assert scores(runner, tiny_built, {"s": tiny.work(tiny_built, spread=text)})["s"]["spread"] == 4


def test_a_missing_package_is_put_before_the_instructor_only_where_it_costs_marks(course):
    rows = marks(course, "tiny")
    for student, (_, _, total) in NEEDING_PACKAGES.items():
        assert rows[student]["total"] == total, student
    assert "Needs the package notthere: 2 students" in words(report(course, "tiny"))


@pytest.mark.slow
def test_work_that_needs_a_package_is_tried_again_and_exported_once_it_is_marked(tiny_course):
    course = tiny_course
    graded(course, {s: starting(course, f"import notthere.part{s}") for s in "12"}, "tiny")
    mark_by_hand(course, "2", "test_spread", 3, "tiny")
    done = m269("grade", course, "tiny")
    assert "2 had to be run" in done.text and "needs the package notthere (1)" in done.text
    assert marks(course, "tiny")["2"]["total"] == "7"
    sheet = "Identifier,Grade,Maximum Grade\nParticipant 1,,10\nParticipant 2,,10\n"
    assert "Participant 1,,10\nParticipant 2,7,10" in exported(course, sheet, name="tiny")[1]


@pytest.mark.slow
def test_nbgraders_own_commands_leave_the_same_blank_and_give_the_same_credit(tiny_course):
    course = tiny_course
    works = {
        "held": starting(course, "import notthere"),
        "slip": code_only(course, largest=tiny.RIGHT["largest"].replace("):", ")")),
    }
    graded(course, works, "tiny", "--slip-credit", 0.5)
    nbgrader(course, "autograde", "tiny", "--force")
    stored = stored_scores(course, "tiny")
    assert (stored["held"]["test_spread"], sum(stored["slip"].values())) == (None, 6)
    nbgrader(course, "export")
    assert ",held,,,,,,,10" in (course / "grades.csv").read_text()
