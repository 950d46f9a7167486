"""The table of steps shows what ran and what changed, and stays short."""

import sys
from contextlib import suppress

import pytest

from m269_coach.findings.steps import LAST, MOST_ROWS, Row, Table, excerpt
from m269_util import Caller
from tests.samples import as_cell

COUNT = "def f(n):\n    while n:\n        n -= 1\n    return n\n"


def rows(cell, call, followed=("f",), faulty=()):
    names, table = as_cell(cell), Table(followed)
    with suppress(LookupError, SystemExit):
        table.follow(lambda: eval(call, names))
    return excerpt(table.followed, faulty)


def changes(cell, call, followed=("f",)):
    return [change for row in rows(cell, call, followed) for change in row.changes]


def test_each_line_that_ran_has_the_variables_that_it_changed():
    cell = "def f(a):\n    b = []\n    if not a:\n        a = 0\n    b.append(a)\n    return b\n"
    assert rows(cell, "f(7)") == [
        Row(1, "def f(a):", ["a = 7"]),
        Row(2, "b = []", ["b = []"]),
        Row(3, "if not a:", []),
        Row(5, "b.append(a)", ["b = [7]"]),
        Row(6, "return b", ["gives back [7]"]),
    ]


def test_only_the_named_functions_are_followed():
    cell = "def g(b):\n    return b + 1\ndef f(a):\n    return g(a)\n"
    assert [row.line for row in rows(cell, "f(1)")] == [3, 4]
    assert [row.line for row in rows(cell, "f(1)", ["f", "g"])] == [3, 4, 1, 2, 4]


def test_an_error_is_shown_and_nothing_is_said_to_be_given_back():
    assert changes("def f():\n    return [][0]\n", "f()") == ["raises IndexError"]


def test_a_function_that_catches_its_error_gives_something_back():
    cell = "def f():\n    try: [][0]\n    except IndexError: pass\n    return 1\n"
    assert changes(cell, "f()") == ["raises IndexError", "gives back 1"]


@pytest.mark.parametrize("rest", ["except ValueError: return 0", "finally: pass"])
def test_a_function_whose_error_goes_past_its_handler_gives_nothing_back(rest):
    assert changes(f"def f():\n    try: [][0]\n    {rest}\n", "f()") == ["raises IndexError"]


def test_asking_for_an_item_too_many_is_an_error():
    cell = "def f():\n    try: next(iter([]))\n    except StopIteration: return 0\n"
    assert changes(cell, "f()") == ["raises StopIteration", "gives back 0"]


def test_being_stopped_is_not_shown_as_the_students_error():
    assert changes("def f():\n    raise SystemExit\n", "f()") == []


def test_the_end_of_an_iterator_is_not_an_error():
    cell = "class It:\n    __iter__ = lambda s: s\n    def __next__(s): raise StopIteration\n"
    assert changes(f"{cell}def f():\n    for _ in It(): pass\n", "f()") == [
        "then the call gives back None"
    ]


def test_a_long_call_keeps_its_first_and_last_steps():
    shown = rows(COUNT, "f(20)")
    assert len(shown) == MOST_ROWS + 1 and shown[-LAST - 1] == Row(0, "19 more steps", [])
    assert shown[-1].changes == ["gives back 0"]


def test_a_long_call_keeps_the_steps_around_the_fault():
    cell = "def f(n):\n    while n:\n        n -= 1\n        if n == 20:\n            n = 9\n    return n\n"
    assert 5 not in [row.line for row in rows(cell, "f(40)")]
    shown = rows(cell, "f(40)", faulty=[5])
    at = shown.index(Row(5, "n = 9", ["n = 9"]))
    assert [row.line for row in shown[at - 3 : at + 4]] == [2, 3, 4, 5, 2, 3, 4]
    assert shown[0].changes == ["n = 40"] and shown[-1].changes == ["gives back 0"]


@pytest.mark.parametrize("member", ["items = []", "__slots__ = ['items']"])
def test_self_has_the_attributes_that_its_class_or_its_slots_hold(member):
    start = "self.items = []" if "slots" in member else "pass"
    cell = f"class C:\n    {member}\n    def __init__(self): {start}\n    def f(self): self.items.append(1)\n"
    assert changes(cell, "C().f()")[:2] == ["self.items = []", "self.items = [1]"]


def test_one_step_is_never_replaced_by_a_row_that_says_so():
    shown = rows(COUNT, "f(11)")
    assert len(shown) == MOST_ROWS + 1 and all(row.line for row in shown)


def test_a_very_long_call_is_followed_only_so_far_but_still_gives_its_result():
    names, table = as_cell(COUNT), Table(["f"])
    assert table.follow(lambda: [names["f"](10_000), names["f"](1)]) == [0, 0]
    assert excerpt(table.followed)[MOST_ROWS:] == [Row(0, "and many more steps", [])]


def test_the_tracer_that_was_there_before_is_put_back_even_after_an_error():
    before = sys.gettrace()
    with pytest.raises(ZeroDivisionError):
        Table(["f"]).follow(lambda: 1 / 0)
    assert sys.gettrace() is before


def test_self_is_shown_as_its_attributes():
    cell = "class C:\n    def f(self):\n        super().__init__()\n        self.n = 1\n"
    assert changes(cell, "C().f()") == ["self.n = 1", "then the call gives back None"]


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("N(N(None))", "N(to=N(to=None))"),
        ("N(N(N(N(N(None)))))", "N(to=N(to=N(to=N(...))))"),
        ("object()", "<object object>"),
        ("[0] * 2001", "(2,001 items)"),
        ("Broken()", "?"),
    ],
)
def test_any_value_is_shown_briefly_and_with_no_address(value, text):
    node = "class N:\n    def __init__(self, to): self.to = to\n"
    broken = "class Broken:\n    def __repr__(self): return 1 / 0\n"
    assert changes(f"{node}{broken}def f(a): pass\n", f"f({value})")[0] == f"a = {text}"


def test_a_long_value_is_cut_around_the_part_that_changed():
    cell = "def f(a):\n    a[80] = 'new'\n"
    _, change, _ = changes(cell, "f([0] * 100)")
    assert "'new'" in change and len(change) < 80


def test_our_console_isnt_followed_though_the_student_has_a_write_too():
    caller, table = Caller({}), Table(["write"])
    with caller.limited(lambda: False):
        caller.call(lambda: table.follow(lambda: print("hello")))
    assert table.followed == []


def test_a_global_is_shown_only_when_it_changes():
    cell = (
        "LIMIT, seen, n = 5, [], 0\ndef f(a):\n    global n\n    seen.append(a)\n    n += LIMIT\n"
    )
    assert changes(cell, "f(1)") == [
        "a = 1",
        "seen = [1]",
        "n = 5",
        "then the call gives back None",
    ]
