"""From a value in one process to a verdict in another."""

import array
import datetime
import enum
import io
import zlib
from collections import (
    ChainMap,
    Counter,
    OrderedDict,
    UserList,
    UserString,
    defaultdict,
    deque,
    namedtuple,
)
from contextlib import redirect_stdout
from decimal import Decimal
from fractions import Fraction
from types import MappingProxyType
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from m269_coach.cases import StoredFunction, Transcript
from m269_coach.practice import Practice, PracticeRun
from m269_grader.authoring.expecting import as_data
from m269_grader.checks.check import Cases, Check, Requirement
from m269_grader.checks.result import NotRun
from m269_grader.sandbox.observations import unpack
from m269_grader.sandbox.student.cases import Observer
from m269_grader.scoring import judge as judging
from m269_grader.scoring.calls import calls_of
from m269_grader.scoring.judge import judge
from m269_util import Case, Dialogue, Equals, test, text_of

ATOMS = (
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text() | st.binary()
)
KEYS = ATOMS | st.tuples(ATOMS) | st.frozensets(ATOMS, max_size=2)
DATA = st.recursive(
    KEYS | st.sets(KEYS, max_size=3) | st.complex_numbers(allow_nan=False),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(KEYS, inner),
    max_leaves=8,
)


def check_for(expected, read="", keys=()):
    """Return a check whose second requirement makes sure that `f` is no constant."""
    kind = Transcript if keys else Equals
    case = Case("f()", kind(as_data(expected, "f()"), read=read and StoredFunction(read)), keys)
    others = [Case(f"{n}", Equals(n)) for n in (1, 2)]
    requirements = [
        Requirement("it is right", 1, Cases([case]), seconds=1),
        Requirement("it varies", 0, Cases(others), seconds=1),
    ]
    return Check("f", requirements)


def judged(function, check):
    return judge(check, Observer({}).observe(calls_of(check), {}, function))


def verdict(function, check):
    return judged(function, check).result.requirements[0]


def in_the_notebook(value, expected):
    with redirect_stdout(io.StringIO()) as shown:
        test(lambda: value, [("case", expected)])
    return shown.getvalue()


def in_practice(value, expected):
    cases = [("it is right", check_for(expected).requirements[0].cases[0])]
    return PracticeRun(Practice("f", {}, cases=cases), lambda: value).run_all()[0].has_passed


@given(DATA)
def test_plain_data_arrives_as_it_left(value):
    calls = calls_of(check_for(None))
    [[seen], _] = unpack(Observer({}).observe(calls, {}, lambda: value), calls)
    assert seen.value == value and text_of(seen.value) == text_of(value)


NUMBERS = st.sampled_from([0, 1, True, 0.3, 0.1 + 0.2, 0.31, float("nan"), float("inf")])
ITEMS = NUMBERS | st.sampled_from([None, "a", Fraction(3, 10), Decimal(1), np.int8(1), np.True_])
SEQUENCES = [list, tuple, deque, UserList]
ARRAYS = [
    np.array,
    lambda items: np.array(items).reshape(-1, 1),
    pd.Series,
    lambda items: pd.Series(items, index=[*"ab"][: len(items)]),
    lambda items: pd.DataFrame({"x": items}),
    lambda items: pd.DataFrame({"y": items}),
]
MAPPINGS = [dict, OrderedDict, lambda pairs: defaultdict(int, pairs)]


def pairs_of(ways, contents):
    """Two values with much the same contents, each made in any of these ways."""
    lists = st.lists(contents, max_size=2).map(
        lambda pairs: [[p[at] for p in pairs] for at in (0, 1)]
    )
    made = st.tuples(st.sampled_from(ways), st.sampled_from(ways), lists)
    return made.map(lambda each: (each[0](each[2][0]), each[1](each[2][1])))


def twice(values):
    return values.map(lambda value: (value, value)) | st.tuples(values, values)


KEYED = [lambda items, kind=kind: kind(enumerate(items)) for kind in MAPPINGS]
PAIRS = st.recursive(
    twice(ITEMS) | pairs_of([*SEQUENCES, *ARRAYS], twice(NUMBERS)),
    lambda inner: pairs_of(SEQUENCES, inner) | pairs_of(KEYED, inner),
    max_leaves=3,
)


@given(PAIRS)
@settings(max_examples=400)
def test_the_notebook_the_coach_and_the_grader_give_one_verdict(pair):
    value, expected = pair
    graded = verdict(lambda: value, check_for(expected))
    assert graded.earned == ("1 passed" in in_the_notebook(value, expected))
    assert graded.earned == in_practice(value, expected)


def table(**changes):
    columns = {
        "city": ["Bath", None],
        "rain": [0.3, np.nan],
        "day": pd.to_datetime(["2026-01-02", None]),
    }
    return pd.DataFrame(columns | changes, index=["a", "b"])


class Plan:
    def __str__(self):
        return "first left, then right"


@pytest.mark.parametrize(
    ("value", "expected", "said"),
    [
        (np.array([]), 5, "The shape is (0,) instead of ()."),
        (np.array([5, 5, 5]), 5, "The shape is (3,) instead of ()."),
        (np.ones((3, 1)), np.ones(3), "The shape is (3, 1) instead of (3,)."),
        (np.ones((3, 1)), [1, 1, 1], "The shape is (3, 1) instead of (3,)."),
        (np.ones((0, 2)), np.ones((0, 3)), "The shape is (0, 2) instead of (0, 3)."),
        (1.0, np.ones(2), "The shape is () instead of (2,)."),
        (
            np.array([[1, 2], [5, 6]]),
            np.array([[1, 2], [3, 4]]),
            "At index [1, 0], it has 5 instead of 3.",
        ),
        (np.array([np.nan, 1]), np.array([1, np.nan]), "At index [0], it has nan instead of 1.0."),
        (np.array([0.30000001]), np.array([0.3]), "it has 0.30000001 instead of 0.3."),
        (
            (0, np.array([1, 7])),
            (0, np.array([1, 2])),
            "Look at [1]. At index [1], it has 7 instead of 2.",
        ),
        (table(rain=[0.3, 1.5]), table(), "In column 'rain', row 'b', it has 1.5 instead of nan."),
        (table().drop(columns="day"), table(), "1 missing column(s), such as 'day'."),
        (table().iloc[:, ::-1], table(), "These are the right columns, in another order."),
        (table().reset_index(drop=True), table(), "2 missing row label(s), such as 'a'."),
        (table()["rain"], table(), "Wrong type: Series instead of DataFrame."),
        (pd.Series([1, 2]), pd.Series([1, 2], [*"ab"]), "2 missing label(s), such as 'a'."),
        (
            pd.Series([1, 3], [*"ab"]),
            pd.Series([1, 2], [*"ab"]),
            "At the label 'b', it has 3 instead of 2.",
        ),
        ([1, 2], pd.Series([1, 2], [*"ab"]), "Wrong type: list instead of Series."),
        ((0, [1, 2]), (0, pd.Series([1, 2], [*"ab"])), ""),
        (np.timedelta64(1, "M"), np.timedelta64(1, "Y"), ""),
        (datetime.datetime(2026, 1, 2), datetime.date(2026, 1, 2), ""),
        (np.datetime64("2026-01-02T01"), np.datetime64("2026-01-02"), ""),
        ([0.1 + 0.2, 5], [0.3, 6], "1 missing item(s), such as 6. 1 extra item(s), such as 5."),
        ([Plan()], [1], "1 extra item(s), such as first left, then right."),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_the_notebook_and_the_page_word_a_difference_alike(value, expected, said):
    assert said in verdict(lambda: value, check_for(expected)).failure.note
    assert said in in_the_notebook(value, expected)
    assert "0 passed" in in_the_notebook(value, expected)


CLOCKS_GO_BACK = pd.Timestamp("2020-10-25 01:30", tz="UTC")


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (np.timedelta64(2, "D"), datetime.timedelta(days=2)),
        (np.timedelta64(2, "ns"), np.timedelta64(2, "ns")),
        (np.timedelta64(12, "M"), np.timedelta64(1, "Y")),
        (np.array(["2026-01-02"], "M8[ns]"), np.array(["2026-01-02"], "M8[D]")),
        (np.datetime64("2026-01-02"), pd.Timestamp("2026-01-02")),
        (np.datetime64("2026-01-02"), datetime.date(2026, 1, 2)),
        (CLOCKS_GO_BACK.tz_convert("Europe/London"), CLOCKS_GO_BACK),
        ({float("nan"), 1}, {float("nan"), 1}),
        ((pd.NA, pd.NaT), (pd.NA, pd.NaT)),
        ((0, pd.Series([1, 2], [*"ab"])), (0, [1, 2])),
    ],
)
def test_equal_times_and_missing_values_pass_everywhere(value, expected):
    assert verdict(lambda: value, check_for(expected)).earned
    assert "1 passed" in in_the_notebook(value, expected) and in_practice(value, expected)


def test_what_read_gives_is_compared_as_any_result_is(capsys):
    result, right = np.array([0.1 * 3, 0]), np.array([0, 0.3])
    read = "import numpy as np\ndef judge(result):\n    return np.sort(result)"
    assert verdict(lambda: result, check_for(right, read)).earned
    test(lambda: result, [("array", right)], read=np.sort)
    test(table, [("table", table())], read=sorted)
    assert capsys.readouterr().out.count("1 passed") == 2
    test(lambda: 1, [("number", 1)], read=sorted)
    assert "`read` can't take the expected result" in capsys.readouterr().out


def test_a_failure_never_shows_two_texts_that_hide_the_difference(capsys):
    assert "0.10000000149011612 instead of 0.1" in in_the_notebook(np.float32(0.1), 0.1)
    with np.printoptions(legacy="1.21"):  # as NumPy 1 shows numbers
        assert "0.10000000149011612 instead of 0.1" in in_the_notebook(np.float32(0.1), 0.1)
    assert "[first left, then right] instead of" in in_the_notebook(deque([Plan()]), [1])
    test(str, [("as an input", Plan(), "")])
    assert "str(<first left, then right>)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (deque([1, 2]), [1, 2]),
        (UserList([1]), [1]),
        (range(2), [0, 1]),
        (array.array("i", [1]), [1]),
        (namedtuple("Score", "wins losses")(1, 2), (1, 2)),
        (defaultdict(list, a=deque([1])), {"a": [1]}),
        *(
            (kind({"a": 1}), {"a": 1})
            for kind in (Counter, OrderedDict, ChainMap, MappingProxyType)
        ),
        (frozenset("ab"), {"a", "b"}),
        ({"a": 1}.keys(), {"a"}),
        (UserString("ab"), "ab"),
        (enum.Enum("Cup", {"ONE": "1"}, type=str).ONE, "1"),
        (enum.IntEnum("Cup", "ONE").ONE, 1),
        (bytearray(b"a"), b"a"),
        (Fraction(1, 3), 1 / 3),
        (Fraction(10**30), 10**30),
        (Decimal("0.25"), 0.25),
        (np.array([3, 2]), [3, 2]),
        (np.array([3, 2]), (3, 2)),
        (np.array([1.5]), 1.5),
        (np.array([0.1 + 0.2, np.nan]), np.array([0.3, np.nan])),
        ([float("inf"), float("nan")], [float("inf"), float("nan")]),
        (table(rain=[0.1 + 0.2, None]), table()),
        (table().set_index(["city", "rain"]), table().set_index(["city", "rain"])),
        (pd.cut(pd.Series([1, 2]), 2).value_counts(), pd.cut(pd.Series([1, 2]), 2).value_counts()),
        (pd.Series([3, 2], [*"ab"]), [3, 2]),
        (pd.Timestamp("2026-01-02"), datetime.datetime(2026, 1, 2)),
        (np.array(["2026-01-02"], "datetime64[ns]"), [datetime.datetime(2026, 1, 2)]),
        (np.array([["R", "B"]]), [("R", "B")]),
        ((np.int64(1), np.float32(0.5), np.bool_(True), np.str_("a")), (1, 0.5, True, "a")),
        ({np.int8(1): np.float64(0.1) + 0.2}, {1: 0.3}),
    ],
    ids=lambda each: type(each).__name__,
)
def test_any_real_collection_or_number_is_converted(value, expected):
    assert verdict(lambda: value, check_for(expected)).earned
    assert "1 passed" in in_the_notebook(value, expected) and in_practice(value, expected)


@pytest.mark.parametrize(
    ("value", "yours", "note"),
    [
        (mock.ANY, "<ANY>", "Wrong type: _ANY instead of list."),
        ([mock.ANY], "[<ANY>]", "1 missing item(s)"),
        ((1,), "(1,)", "Wrong type: tuple instead of list."),
        (deque([2]), "deque([2])", "1 missing item(s)"),
        ({1: 0}.keys(), "dict_keys([1])", "Wrong type: dict_keys instead of list."),
        (map(int, "1"), "<map object>", "Wrong type: map instead of list."),
        (Plan(), "first left, then right", "Wrong type: Plan instead of list."),
    ],
    ids=lambda each: type(each).__name__,
)
def test_a_wrong_value_is_shown_as_python_shows_it(value, yours, note):
    failure = verdict(lambda: value, check_for([1])).failure
    assert failure.actual == yours and note in failure.note


@pytest.mark.parametrize(
    "sent",
    [
        b"",
        b"[]",
        b"[[], []]",
        b'{"score": 1}',
        b'[[[1, "RETURNED", [""]]], [[1, "RETURNED", [""]]]]',
        b'[[[1, "WON", [""]]], []]',
        b'[[[{"eval": "1"}, "RETURNED", [""]]], []]',
        b"[" * 100_000,
    ],
    ids=lambda each: str(each[:20]),
)
def test_anything_but_an_observation_for_each_case_is_no_result(sent):
    for packed in (sent, zlib.compress(sent)):
        result = judge(check_for(1), packed).result
        assert (result.score, result.not_run) == (0, NotRun.NO_RESULT)


def test_an_authors_judge_can_neither_hang_nor_change_what_is_expected(monkeypatch):
    monkeypatch.setattr(judging, "SECONDS", -0.9)
    check = check_for(
        [3], "def judge(items):\n    n = items.pop()\n    while n: n -= 1\n    return n"
    )
    assert not verdict(lambda: [-1], check).earned
    assert verdict(lambda: [3], check).earned and verdict(lambda: [3], check).earned


def test_a_deque_does_not_get_the_name_of_a_mistake_that_returns_a_list():
    check = check_for((1, 2))

    as_list, as_deque = (judged(lambda: kind([1, 2]), check).fingerprints for kind in (list, deque))
    assert as_list == judged(lambda: [1, 2], check).fingerprints != as_deque


def keeps_asking():
    while True:
        input()


@pytest.mark.parametrize(
    ("function", "fault"),
    [
        (lambda: input() and input() and 0.1 + 0.2, ""),
        (lambda: input() and 0.3, "eturned without reading input number 2, 'b'"),
        (keeps_asking, "alled input() again after 'b', with nothing to type"),
        (lambda: input() and input() and exit(), "alled exit()"),
    ],
)
def test_visible_and_hidden_dialogues_agree(capsys, function, fault):
    game = {"opening": "", "turns": [("a", ""), ("b", "")], "returned": True, "result": 0.3}
    hidden = verdict(function, check_for(game, keys="ab"))
    test(function, [("case", Dialogue([("a", None), ("b", None)]))])
    visible = capsys.readouterr().out
    assert hidden.earned == ("1 passed" in visible) == (not fault)
    assert not fault or (fault in visible and fault in hidden.failure.note)
