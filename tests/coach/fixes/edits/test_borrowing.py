"""A piece of the model answer is offered in the student's own names, and never most of it."""

import pytest

from m269_coach.fixes.edits import borrowing
from m269_coach.fixes.edits.definition import LIKELY, POSSIBLE, UNLIKELY
from m269_coach.fixes.edits.translating import Translator
from tests.coach.fixes.slips import observed, tier_of_fix

ANSWER = """\
def f(numbers, limit=10):
    total = 0
    for number in numbers:
        if number % 3 == 1:
            total += number * number
        if total > limit:
            break
    return total"""
MINE = """\
def f(xs, most=10):
    t = 0
    for x in xs:
        if x % 3 == 1:
            t += x * x
        if t > most:
            break
    return t"""
CALLS = ["f([1, 2, 4, 7])", "f([3, 1], 50)"]
# A part of the student's right code, that part with the slip, and the tier of its fix.
SLIPS = {
    "no default": ("most=10", "most", LIKELY),
    "a wrong condition": ("x % 3 == 1", "x > 1", POSSIBLE),
    "a wrong value": ("x * x", "x", POSSIBLE),
    "a wrong result": ("return t", "return xs", POSSIBLE),
    "a loop over the wrong thing": ("in xs", "in xs[1:]", POSSIBLE),
    "another kind of statement": ("t = 0", "t: int = 1", UNLIKELY),
    "a missing statement": ("        if t > most:\n            break\n", "", UNLIKELY),
    "a missing condition": ("if x % 3 == 1:\n            t", "t", UNLIKELY),
}


def borrowed_from(answer, *calls):
    model = observed(answer, *calls)
    return lambda code: [*borrowing.defaults(code, model), *borrowing.edits(code, model)]


def wordings(mine, answer, call):
    """Return the wordings of the answer's last statement."""
    model = observed(answer, call)
    return Translator(observed(mine, call), model).statement_wordings(model.statements[-1])


@pytest.mark.parametrize(("part", "wrong_part", "tier"), SLIPS.values(), ids=SLIPS)
def test_a_slip_is_undone_at_its_tier(part, wrong_part, tier):
    slip = MINE.replace(part, f"«{wrong_part}→{part}»", 1)
    assert tier_of_fix(borrowed_from(ANSWER, *CALLS), slip, *CALLS) == tier


def test_half_a_condition_is_added_to_the_students_own():
    slip = MINE.replace("x % 3 == 1", "«x > 0→x % 3 == 1 and (x > 0)»")
    assert tier_of_fix(borrowed_from(ANSWER, *CALLS), slip, *CALLS) == UNLIKELY


def test_no_edit_brings_in_one_of_the_answers_names():
    edits = [*borrowed_from(ANSWER, *CALLS)(observed(MINE, *CALLS))]
    assert edits and not any(n in e.text for e in edits for n in ("number", "total", "limit"))


def test_an_answer_of_one_line_is_never_handed_over():
    answer = "def f(a):\n    return sum(b * b for b in a if b % 2 == 0 and b > 10)"
    edits = borrowed_from(answer, "f([12])")(observed("def f(a):\n    return 0", "f([12])"))
    assert not any("sum(" in edit.text for edit in edits)


def test_variables_are_matched_by_the_values_that_they_held_and_not_by_their_names():
    mine = "def f(a):\n    high = min(a)\n    low = max(a)\n    return 0"
    answer = "def f(a):\n    low = min(a)\n    high = max(a)\n    return high - low"
    assert wordings(mine, answer, "f([1, 5])")[0] == "return low - high"


def test_a_variable_that_the_student_lacks_is_spelt_out():
    answer = "def f(items):\n    last = len(items) - 1\n    return 2 * last"
    assert wordings("def f(a):\n    return 0", answer, "f([1])") == ["return 2 * (len(a) - 1)"]


def test_an_item_of_the_answer_becomes_the_students_variable_for_it():
    mine = "def f(a):\n    first = a[0]\n    return first"
    answer = "def f(items):\n    return items[0] + 1"
    assert wordings(mine, answer, "f([5])")[0] == "return first + 1"


def test_the_variables_of_a_comprehension_or_a_lambda_keep_their_names():
    answer = "def f(items):\n    return max([n for n in items], key=lambda k: -k)"
    assert wordings("def f(a):\n    return 0", answer, "f([1])") == [
        "return max([n for n in a], key=lambda k: -k)"
    ]


def test_an_attribute_is_matched_to_the_students_that_held_the_same_values():
    start = "class C:\n    def __init__(self):\n"
    mine = f"{start}        self.a, self.b = 0, [7]\n    def get(self):\n        return 0"
    answer = f"{start}        self.items = [7]\n    def get(self):\n        return self.items"
    assert wordings(mine, answer, "C().get()")[0] == "return self.b"


def test_a_call_whose_result_the_answer_keeps_is_also_offered_alone():
    answer = "def f(items):\n    top = items.pop()"
    assert "a.pop()" in wordings("def f(a):\n    b = 0", answer, "f([1])")
