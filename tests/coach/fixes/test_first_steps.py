"""Where to start, in code with more faults than a fix may mend."""

import pytest

from m269_coach.fixes.first_steps import FirstSteps
from m269_coach.fixes.search import search
from m269_coach.fixes.size import places
from m269_coach.fixes.trying import Screener, Version
from m269_util import Caller
from tests.coach.fixes.slips import cases_from, passes, task_for

RIGHT = """\
def sizes(numbers):
    small = 0
    large = 0
    zeros = 0
    for number in numbers:
        if number == 0:
            zeros += 1
        elif number < 10:
            small += 1
        else:
            large += 1
    return small, large, zeros"""
CALLS = [f"sizes({x})" for x in ([], [0], [1], [10], [20], [0, 0, 5], [9, 10, 11], [3, 0, 30, 4])]
CASES = cases_from(RIGHT, CALLS)


def test_it_is_a_change_at_a_fault_that_puts_a_case_right_and_breaks_none():
    wrong = RIGHT.replace("+= 1", "+= 7").replace("< 10", "<= 10").replace("zeros = 0", "zeros = 5")
    first = search(task_for(wrong, CASES, answer=RIGHT))[0]
    assert not first.is_whole and {*places(wrong, first.texts[-1])} <= {4, 7, 8, 9, 11}
    before, after = (
        {n for n, c in enumerate(CASES) if passes(x, [c])} for x in (wrong, first.texts[-1])
    )
    assert before < after


def test_another_requirement_shows_where_to_start_if_the_first_ones_lead_nowhere():
    right = (
        "def f(n):\n    if n < 100:\n        return sum(range(n)) * 7 % 13, 'low'\n    return n + 1"
    )
    wrong = right.replace("sum(range(n)) * 7 % 13, 'low'", "None").replace("+ 1", "- 1")
    small = cases_from(right, [f"f({n})" for n in range(9, 60)])
    large = cases_from(right, [f"f({n}{' ' * 250})" for n in (200, 300)])  # long ones come last
    first = search(task_for(wrong, small)._replace(cases=[small, large]))[0]
    assert not first.is_whole and places(wrong, first.texts[-1]) == [4]


def test_a_step_that_breaks_only_a_late_case_is_not_offered():
    right = "def f(n):\n    total = 0\n    if n > 900:\n        total += n % 7 * 13 // 5\n    return n + total"
    wrong = right.replace("total = 0", "total = 1").replace("n % 7 * 13 // 5", "-1")
    calls = [*(f"f({n})" for n in range(60)), "f(905 + 0)", "f(906 + 0)", "f(910 + 0 + 0 + 0)"]
    cases = cases_from(right, calls)
    assert passes(wrong, cases[-1:])  # its two faults cancel out
    steps = [each.texts[-1] for each in search(task_for(wrong, cases)) if each.texts]
    assert steps and all(passes(step, cases[-1:]) for step in steps)


@pytest.mark.parametrize(
    ("old", "new", "is_offered"),
    [
        ("out.append(-1)", "out.append(n)", True),
        ("out = []", "return [n]", False),
        ("    out.sort()\n    out.append(-1)", "    if n >= 0:\n        out = out + [n]", False),
    ],
    ids=["at the fault", "gets round the code", "puts other code in its place"],
)
def test_a_step_keeps_the_students_own_code_at_work(old, new, is_offered):
    wrong = "def f(n):\n    out = []\n    for k in range(n):\n        k = k * 13 // 5\n"
    wrong += "        out.append(k)\n    out.sort()\n    out.append(-1)\n    return out"
    right = wrong.replace("13", "17").replace("-1", "n")
    task, caller = task_for(wrong, cases_from(right, [f"f({n})" for n in range(9)])), Caller({})
    with caller.limited(lambda: False, scripted=True):
        screener = Screener(task, caller)
        screener.start_screen(root := Version(0, [wrong]))
        step = Version(0, [wrong, wrong.replace(old, new)])
        assert not screener.failures(step, [0])
        first, *_ = FirstSteps(screener, [root], lambda: False).find([step])
    assert bool(first.texts) is is_offered


def test_a_step_does_not_just_return_what_a_case_expects():
    right = "def f(n):\n    k = (n * n + 5) * 13 // 7\n    return str(k)"
    wrong = right.replace("(n * n + 5) * 13 // 7", "-n")
    found = search(task_for(wrong, cases_from(right, [f"f({n})" for n in range(9)])))
    assert not any("return '" in text for each in found for text in each.texts)
