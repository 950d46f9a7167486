"""A trait is told only when it is true of every failing case, and sets them apart."""

import pytest

from m269_coach.findings.traits import shared, survey
from tests.coach.cases import raises, returns


def traits_of(header, case, setup=""):
    return {words for _, words, _ in survey(header, setup, [case])}


def told(header, failing, passing):
    """Return what is said of these failing calls, beside these passing ones."""
    cases = [returns(call, "some long result") for call in [*failing, *passing]]
    numbers = range(len(cases))
    traits = survey(header, "", cases)
    return shared(traits, set(numbers[: len(failing)]), set(numbers[len(failing) :]))


# A function's header, a trait, the arguments of which it is true, and some of which it is false.
@pytest.mark.parametrize(
    ("header", "trait", "true", "false"),
    [
        ("f(n)", "`n` is 0", "0", "1"),
        ("f(n)", "`n` is negative", "-1", "0"),
        ("f(n)", "`n` is 10 or more", "10", "9"),
        ("f(n)", "`n` is less than 3", "2", "3"),
        ("f(n)", "`n` is a float", "1.5", "1"),
        ("f(n=1)", "`n` is left out", "", "n=1"),
        ("f(text)", "`text` is empty", "''", "' '"),
        ("f(text)", "`text` has a capital letter", "'aB'", "'ab'"),
        ("f(text)", "`text` has a space", "'a b'", "'ab'"),
        ("f(text)", "`text` has one character", "'a'", "'ab'"),
        ("f(old_items)", "there are no old items", "[]", "[0]"),
        ("f(row)", "`row` has 3 or more items", "[1, 2, 3]", "[1, 2]"),
        ("f(row)", "`row` has fewer than 3 items", "[1, 2]", "[1, 2, 3]"),
        ("f(row)", "`row` has a repeated item", "[1, 2, 1]", "[1, 2]"),
        ("f(row)", "all of `row` is the same item", "[1, 1]", "[1]"),
        ("f(row)", "`row` isn't in ascending order", "[2, 1]", "[1, 1, 2]"),
        ("f(row)", "`row` isn't in ascending order", "[2, 1]", "[1, 'a']"),
        ("f(row)", "`row` has a negative number", "[1, -1]", "[1, 0]"),
        ("f(row)", "`row` is an iterator, such as a generator", "iter([1])", "[1]"),
        ("f(row)", "`row` has one item", "iter([1])", "iter([1, 2])"),
        ("f(d)", "`d` has an empty entry", "{1: []}", "{1: [0]}"),
        ("f(a, b)", "`a` is less than `b`", "1, 2", "2, 2"),
        ("f(a, b)", "`a` equals `b`", "2, 2", "1, 2"),
        ("f(row, size)", "`row` is shorter than `size` says", "[1], 2", "[1], 1"),
        ("f(row, size)", "`row` is longer than `size` says", "[1], 0", "[1], 1"),
        ("f(row, target)", "`target` is in `row`", "[1], 1", "[1], 2"),
        ("f(row, target)", "`target` is not in `row`", "[1], 2", "[1], 1"),
        ("f(row, target)", "`target` is more than all of `row`", "[1, 2], 3", "[1, 3], 3"),
        ("f(row, target)", "`target` is less than all of `row`", "[1, 2], 0", "[1, 2], 1"),
        ("f(d, key)", "the entry for `key` has equal items", "{1: (2, 2)}, 1", "{1: (2, 3)}, 1"),
    ],
)
def test_a_trait_of_the_arguments_is_found_only_where_it_is_true(header, trait, true, false):
    assert trait in traits_of(header, returns(f"f({true})", None))
    assert trait not in traits_of(header, returns(f"f({false})", None))


@pytest.mark.parametrize(
    ("trait", "true", "false"),
    [
        ("an error must be raised", raises("f()", "ValueError"), returns("f()", 1)),
        ("the right result is `None`", returns("f()", None), returns("f()", 1)),
        ("the function is called more than once", returns("f(), f()", 1), returns("f()", 1)),
        ("only one thing is typed", returns("f()", 1, ["a"]), returns("f()", 1, ["a", "b"])),
        ("the last thing typed is `q`", returns("f()", 1, ["q"]), returns("f()", 1, ["q", "1"])),
        (
            "the last thing typed is an empty line",
            returns("f()", 1, [""]),
            returns("f()", 1, ["a"]),
        ),
        (
            "the last thing typed isn't a whole number",
            returns("f()", 1, ["a"]),
            returns("f()", 1, ["-1"]),
        ),
    ],
)
def test_a_trait_of_the_case_is_found_only_where_it_is_true(trait, true, false):
    assert trait in traits_of("f()", true) - traits_of("f()", false)


@pytest.mark.parametrize(
    ("trait", "true", "false"),
    [
        ("`pop` is called", "s.pop()", "pop()"),
        ("`len` is called", "len(s)", "str(s)"),
        ("`pop` is called after `push`", "s.push(1); s.pop()", "s.push(s.pop())"),
        ("`pop` is called more than once", "s.pop(); s.pop()", "s.pop(); s.peek()"),
    ],
)
def test_the_cases_of_a_class_are_known_by_the_methods_that_they_call(trait, true, false):
    assert trait in traits_of("Stack", returns(true, 0)) - traits_of("Stack", returns(false, 0))


def test_arguments_may_come_from_the_setup():
    assert "`n` is negative" in traits_of("f(n: Unknown)", returns("f(LOW)", 0), "LOW = -5")


def test_nothing_is_said_of_a_list_that_an_earlier_call_may_have_changed():
    calls = "a = [1]\nf(a, 0)\nf({}, 1)"
    assert "`n` is in `row`" in traits_of("f(row, n)", returns(calls.format("[1]"), 0))
    assert "`n` is in `row`" not in traits_of("f(row, n)", returns(calls.format("a"), 0))


def test_a_number_is_compared_with_a_length_only_if_its_name_suggests_that():
    assert not any("shorter" in trait for trait in traits_of("f(row, age)", returns("f([], 2)", 0)))


POSITIVE = [f"f({n})" for n in range(20, 28)]


def test_what_all_the_failing_cases_share_and_the_passing_ones_lack_is_told():
    assert told("f(n)", ["f(-3)", "f(-8)"], POSITIVE) == "`n` is negative"


def test_nothing_is_told_that_one_failing_case_lacks():
    assert told("f(n)", ["f(-3)", "f(-8)", "f(500)"], POSITIVE) == ""


def test_nothing_is_told_that_most_passing_cases_share():
    assert told("f(n)", ["f(30)", "f(31)"], POSITIVE) == ""


def test_one_failing_case_is_told_only_by_an_edge_that_no_passing_case_has():
    assert told("f(n)", ["f(0)"], POSITIVE) == "`n` is 0"
    assert told("f(n)", ["f(-3)"], POSITIVE) == ""
    assert told("f(n)", ["f(0)"], ["f(0)", *POSITIVE]) == ""


def test_a_value_that_a_few_cases_share_by_chance_is_not_told():
    assert told("f(n)", ["f(37)"] * 3, POSITIVE) == ""
    assert told("f(n)", ["f(37)"] * 4, POSITIVE) == "`n` is 37"


def test_two_traits_are_told_where_one_is_not_enough():
    failing = [f"f(-{n}, 'a b')" for n in range(20, 24)]
    passing = [f"f(-{n}, 'abc{n}')" for n in range(20, 24)] + [
        f"f({n}, 'a b')" for n in range(20, 25)
    ]
    assert told("f(n, text)", failing, passing) == "`n` is negative and `text` has a space"
