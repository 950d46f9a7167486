"""New inputs keep to what the listed ones share, and have the model answer's results."""

import pytest

from m269_coach.fixes.bench import Bench, Snippet, Start
from m269_grader.inputs.new_cases import Source, new_cases, telling
from m269_util import Caller
from tests.coach.fixes.slips import cases_from

NTH = "def f(items, k):\n    return items[k] + len(items)"
ASCENDING = ["f([1, 4], 1)", "f([2], 0)", "f([1, 3, 5, 9], 2)", "f([2, 6, 7], 0)", "f([3, 8], 0)"]


def made(code, calls, choose=lambda source, bench, new: new, name="f"):
    answer, caller = Start([Snippet(code)], 0, code), Caller({})
    source = Source(name, "", [cases_from(code, calls)], answer)
    with caller.limited(lambda: False, scripted=True):
        bench = Bench(caller, name, "", answer.snippets)
        bench.load(0, code)
        return choose(source, bench, new_cases(source, bench))


def inputs(cases):
    return [eval(case.code, {"f": lambda *given: given}) for case in cases]


def test_they_keep_the_order_range_and_relation_of_the_listed_inputs():
    new = made(NTH, ASCENDING)
    assert len(new) >= 30 and not {case.code for case in new} & {*ASCENDING}
    for case, (items, k) in zip(new, inputs(new)):
        assert items == sorted({*items}) and 0 <= k < len(items) and 1 <= items[0] <= items[-1] <= 9
        assert case.expected.value == items[k] + len(items)


def test_the_same_cases_give_the_same_new_ones():
    assert made(NTH, ASCENDING) == made(NTH, ASCENDING)


def test_equal_lengths_stay_equal():
    calls = ["f('ab', 'bb')", "f('a', 'c')", "f('abc', 'cba')", "f('cc', 'ab')"]
    pairs = inputs(made("def f(a, b):\n    return sum(map(str.__eq__, a, b))", calls))
    assert pairs and all(len(a) == len(b) for a, b in pairs)


@pytest.mark.parametrize(
    "guard", ["if n == 4: raise ValueError", "while n == 4: pass", "if n == 4: return object()"]
)
def test_an_input_that_the_model_answer_doesnt_handle_is_dropped(guard):
    code = f"def f(n):\n    {guard}\n    return n"
    assert {*inputs(made(code, ["f(1)", "f(2)", "f(6)"]))} == {(3,), (5,)}


def test_a_class_gets_new_sequences_of_calls():
    code = (
        "class S:\n    n = 0\n    def add(self, k): self.n += k\n    def get(self): return self.n"
    )
    calls = ["s = S()\ns.add(1)\ns.get()", "s = S()\ns.add(5)\ns.add(2)\ns.get()"]
    assert max(case.code.count("add") for case in made(code, calls, name="S")) > 2


def test_a_telling_case_catches_a_mutant_that_the_listed_ones_miss():
    code, calls = "def f(n):\n    return n if n > 3 else 0", ["f(1)", "f(2)", "f(8)", "f(9)"]
    found = made(code, calls, lambda s, bench, new: telling(s, bench, new, s.cases[0]))
    assert "f(3)" in [case.code for case, _ in found]
