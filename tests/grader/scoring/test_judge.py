"""From a value in one process to a verdict in another."""

import array
import enum
import hashlib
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
from decimal import Decimal
from fractions import Fraction
from types import MappingProxyType
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from m269_grader.checks.result import NotRun
from m269_grader.checks.spec import HiddenCase, HiddenCheck, HiddenRequirement
from m269_grader.sandbox.protocol import steady, unpack
from m269_grader.sandbox.student.cases import Observer
from m269_grader.scoring import judge as judging
from m269_grader.scoring.judge import judge
from m269_util import Dialogue, test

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
    """Return a check whose second case makes sure that `f` is no constant."""
    case = HiddenCase("f()", [*keys], [expected], False)
    others = [HiddenCase(f"{n}", [], [n], False) for n in (1, 2)]
    requirements = [
        HiddenRequirement("it is right", 1, read, "", False, 1, [case]),
        HiddenRequirement("it varies", 0, "", "", False, 1, others),
    ]
    return HiddenCheck("f", "", requirements)


def verdict(function, check):
    return judge(check, Observer({}).observe(check.calls, {}, function)).result.verdicts[0]


@given(DATA)
def test_plain_data_arrives_as_it_left(value):
    calls = check_for(None).calls
    [[seen], _] = unpack(Observer({}).observe(calls, {}, lambda: value), calls)
    assert seen.value == value and steady(seen.value) == steady(value)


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
        (np.array([["R", "B"]]), [("R", "B")]),
        ((np.int64(1), np.float32(0.5), np.bool_(True), np.str_("a")), (1, 0.5, True, "a")),
        ({np.int8(1): np.float64(0.1) + 0.2}, {1: 0.3}),
    ],
    ids=lambda each: type(each).__name__,
)
def test_any_real_collection_or_number_is_converted(value, expected):
    assert verdict(lambda: value, check_for(expected)).earned


@pytest.mark.parametrize(
    ("value", "yours", "note"),
    [
        (mock.ANY, "<ANY>", "Wrong type: _ANY instead of list."),
        ([mock.ANY], "[<ANY>]", "1 missing item(s)"),
        ((1,), "(1,)", "Wrong type: tuple instead of list."),
        (deque([2]), "deque([2])", "1 missing item(s)"),
        ({1: 0}.keys(), "dict_keys([1])", "Wrong type: dict_keys instead of list."),
        (map(int, "1"), "<map object>", "Wrong type: map instead of list."),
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


def test_a_fingerprint_of_1_0_0_with_a_set_inside_still_names_its_mistake():
    check = check_for({0: {1}})
    stored = hashlib.sha256(b"it is right 0 [('0', {8, 1})]\n").hexdigest()[:16]
    check.mistakes[stored] = "one too many", ""
    observed = Observer({}).observe(check.calls, {}, lambda: {0: {8, 1}})
    assert stored in judge(check, observed).first_prints


def test_a_deque_does_not_get_the_name_of_a_mistake_that_returns_a_list():
    check = check_for((1, 2))

    def result(value):
        return judge(check, Observer({}).observe(check.calls, {}, lambda: value))

    assert result([1, 2]).prints == result([1, 2]).prints != result(deque([1, 2])).prints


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
