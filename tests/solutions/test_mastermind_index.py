"""The index, in the notebook and in the grader."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solutions.mastermind_index import Index, alternatives, answers, in_order
from tests import tiny
from tests.coach.test_notebook import check, shown
from tests.helpers import edited, graded, page, words, work
from tests.solutions.nearly_right import APPEND, GROUP, TAKE, as_lists, keyed_by
from tests.solutions.scoring import scored

NAME = "mastermind_index"
LEANS = """my_tests = [('x', Script('''
    i = Index('RB'); i.add('RY'); i.add('RG')
    i.matching(1, 1) == in_order(['RY', 'RG'])'''), True)]"""
CODE = st.text("BGR", min_size=3, max_size=3)


@given(st.lists(CODE))
def test_both_answers_sort(codes):
    assert in_order(codes) == alternatives.in_order(codes) == sorted(codes)


@given(CODE, st.lists(CODE, max_size=30))
def test_both_indexes_agree_with_a_filter(guess, toggled):
    for index in (Index(guess), alternatives.Index(guess)):
        stored = set()
        for code in toggled:
            (index.remove if code in stored else index.add)(code)
            stored ^= {code}
        for reply in [(col, pos) for col in range(4) for pos in range(col + 1)]:
            fit = [
                c
                for c in stored
                if (answers.colours(guess, c), answers.positions(guess, c)) == reply
            ]
            assert (index.count(*reply), index.matching(*reply)) == (len(fit), sorted(fit))


@pytest.mark.slow
def test_the_notebook_shows_a_breach_a_slow_method_and_the_method_to_fix(built):
    changes = [
        ("in_order(list", "sorted(list"),
        (
            "len(self.groups.get((col, pos), set()))",
            "len(list(self.groups.get((col, pos), set())))",
        ),
        ("code not in", "code in"),
    ]
    sorts, slow, slip = shown(
        built, *(check(built, "Index", *x, name=NAME) for x in changes), name=NAME
    )
    assert "in `matching`, uses `sorted`" in sorts.text and sorts.has_failed
    assert "grows like `O(n)`, and faster than `O(1)`" in slow.text and slow.has_failed
    sorts_too = "def in_order(codes):\n    return sorted(codes)"
    [helped] = shown(built, check(built, "Index", name=NAME, in_order=sorts_too), name=NAME)
    assert "the rule FAILED: fix in_order first" in helped.text
    assert "never ends" not in slow.text
    assert "remove" in words([*slip.help.values()][-1])


@pytest.mark.slow
def test_a_fault_costs_once_and_is_described_truly(course):
    def index(*changes):
        return work(course, NAME, Index=edited(course, "Index", *changes, name=NAME))

    own = "self.groups: dict[tuple[int, int], set[str]] = {}"
    works = {
        "helper": work(course, NAME, in_order="def in_order(codes):\n    return sorted(codes)"),
        "shared": index(own, "pass", "    def __init__", "    groups = {}\n    def __init__"),
        "errors": index("code not in", "code in"),
        "peeks": work(
            course, NAME, my_tests="my_tests = [('x', Script('bool(Index.add.__doc__)'), True)]"
        ),
        "leans": work(
            course, NAME, in_order="def in_order(codes):\n    return codes", my_tests=LEANS
        ),
    }
    rows = graded(course, works, NAME, "--jobs", 1)
    assert (rows["helper"]["test_in_order"], rows["helper"]["test_Index"]) == ("0", "12")
    assert (rows["peeks"]["test_my_tests"], rows["leans"]["test_my_tests"]) == ("0", "2")
    assert rows["shared"]["test_Index"] == "11"
    assert "✗ changing a list from matching, or another index" in words(
        page(course, "shared", NAME)
    )
    text = words(page(course, "errors", NAME))
    assert "KeyError" in text and "always with" not in text and "In the cell" not in text


@pytest.mark.slow
def test_a_practice_case_fails_an_index_that_mixes_up_replies_or_removes_any_code(built):
    ways = [keyed_by("col + pos"), as_lists(APPEND, "group.pop()")]
    ways.append(("Index", TAKE, "self.groups[reply].pop()"))
    by_sum, newest, arbitrary = shown(
        built, *(check(built, *way, name=NAME) for way in ways), name=NAME
    )
    assert all("practice case FAILED" in each.text for each in (by_sum, newest, arbitrary))
    assert "the same sum are mixed up" in by_sum.text
    assert "remove can take out another code" in newest.text


@pytest.mark.slow
def test_speed_and_results_are_marked_apart(runner, built):
    counts = {
        "slow": "len(self.matching(col, pos))",
        "wrong": f"min(2, len({GROUP}))",
        "raises": "len(self.groups[col, pos])",
    }
    texts = {k: edited(built, "Index", f"len({GROUP})", v, name=NAME) for k, v in counts.items()}
    works = {way: work(built, NAME, Index=text) for way, text in texts.items()}
    slow = tiny.results(runner, built, {"slow": works.pop("slow")}, NAME)["slow"]["Index"]
    lost = [each.name for each in slow.requirements if not each.earned]
    assert lost == ["count takes constant time"]
    assert "so that `count` only looks it up" in slow.findings[0].hint
    for checks in scored(runner, built, NAME, works).values():
        result = checks["Index"].result
        assert result.requirements[-1].earned and not result.right
