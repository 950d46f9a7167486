"""One fault costs marks once, though it fails cases that test something else too."""

import pytest

from tests import tiny
from tests.grader.authoring.conftest import empty_course, recipe  # noqa: F401
from tests.helpers import edited, folder_of, m269, work
from tools import handout

SLIP = """def top(numbers):
    best = numbers[0]
    for number in numbers:
        if number < best:
            best = number
    return best

def largest(numbers):
    return top(numbers)"""
FIND = """def find(items, target):
    low, high = 0, len(items)
    while low < high:
        middle = (low + high) // 2
        if items[middle] == target:
            return middle
        low, high = (middle + 1, high) if items[middle] < target else (low, middle)
    return {}"""


def test_a_slip_in_an_invented_helper_costs_its_second_caller_one_requirement(runner, tiny_built):
    caller = "def spread(numbers):\n    return top(numbers) - min(numbers)"
    works = {"s": tiny.work(tiny_built, largest=SLIP, spread=caller)}
    largest, spread = tiny.results(runner, tiny_built, works)["s"].values()
    assert (largest.score, spread.score, largest.fix.within) == (0, 2, ["top"])
    assert "fails only because `top` does" in spread.findings[0].text
    assert spread.fix.within == ["top"]


@pytest.mark.slow
def test_a_method_that_is_always_wrong_keeps_its_speed_unless_it_does_nothing(runner, built):
    name, right = "mastermind_index", "len(self.groups.get((col, pos), set()))"
    bodies = {"off": f"return {right} + 1", "prints": f"print({right})", "echo": "return col"}
    works = {
        student: work(built, name, Index=edited(built, "Index", f"return {right}", body, name=name))
        for student, body in bodies.items()
    }
    earned = {
        student: next(r.earned for r in checks["Index"].requirements if "constant" in r.name)
        for student, checks in tiny.results(runner, built, works, name).items()
    }
    assert earned == {"off": True, "prints": True, "echo": False}


@pytest.mark.slow
def test_code_that_is_only_slow_has_its_marks_before_it_is_explained(course):
    name, slow = "mastermind_index", ["return len(self.groups", "return len(list(self.groups"]
    text = edited(course, "Index", *slow, "pos), set()))\n\n", "pos), set())))\n\n", name=name)
    handed = folder_of(course, {"s": work(course, name, Index=text)})
    assert "Explaining the work of 1 student" in m269("grade", course, name, handed).text


@pytest.mark.slow
def test_the_marks_for_speed_go_by_the_steps_alone_and_to_a_person_if_those_are_unseen(recipe):  # noqa: F811
    built = recipe("A growth rate")
    arrays = "import numpy\ndef find(items, target):\n    at = numpy.flatnonzero(numpy.array(items) == target)\n    return int(at[0]) if len(at) else -1"
    unseen = FIND.format(-1).replace(
        "    low,", "    import marshal; marshal.dumps(items)\n    low,", 1
    )
    both = unseen.replace("len(items)", "len(items) + 1")
    totals = built.totals(
        right=FIND.format(-1), wrong=FIND.format(None), arrays=arrays, unseen=unseen, both=both
    )
    assert "still fail" not in built.page("both")  # after the fix, only its speed is in doubt
    assert totals["unseen"] == "" and "makes it too slow" in built.page("unseen")
    assert float(totals["wrong"]) == float(totals["arrays"]) == float(totals["right"]) / 2
    assert "✓ logarithmic time" in built.page("wrong") and "too fast" not in built.page("wrong")
    assert "✗ logarithmic time" in built.page("arrays")


@pytest.mark.slow
def test_the_notebook_says_once_that_speed_is_in_doubt_and_does_not_count_it_as_passed(recipe):  # noqa: F811
    built, right = recipe("A growth rate"), FIND.format(-1)
    record = "past = []\n" + right.replace("    low,", "    past.append(items[:])\n    low,", 1)
    jobs = [handout.up_to_check(built.work(answer), "find") for answer in (right, record)]
    sure, doubtful = (shown.text for shown in handout.run(built.assignment, jobs))
    assert doubtful.count("whether `past.append(items[:])` makes it too slow") == 1
    assert "It passes 6 more" in sure and "It passes 4 more" in doubtful
