"""Where to start, in code with more faults than a fix may mend."""

from m269_coach.fixes.search import search
from m269_coach.fixes.size import places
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
