"""Making a cell compile, with the change that the student meant among the repairs."""

import warnings

import pytest

from m269_coach.fixes import syntax
from m269_coach.fixes.syntax import error_in, repairs
from tests.coach.fixes.slips import wrong_and_right

USUAL = {
    "no colon": "if a«→:»  # why\n    b = 1",
    "else if": "if a:\n    b = 1\n«else if→elif» c:\n    b = 2",
    "elif with no condition": "if a:\n    b = 1\n«elif→else»:\n    b = 2",
    "&&": "c = a «&&→and» b",
    "++": "a«++→ += 1»",
    "=>": "c = a «=>→>=» b",
    "= in a condition": "if a «=→==» b:\n    c = 1",
    "print with no brackets": "print« a→(a)»",
    "curly quotes": "a = «‘x’→'x'»",
    "no sign for times": "a = 2«→ * »b",
    "no def": "«→def »f(a):\n    return a",
    "a misspelt keyword": "«deff→def» f(a):\n    return a",
    "a capital keyword": "«While→while» a:\n    a -= 1",
    "an open bracket": "a = b[c«→]»\nd = 1",
    "the wrong bracket": "a = [b, c«)→]»",
    "an open quote": "a = 'x«→'»",
    "a line indented too far": "def f(a):\n    b = 1\n«     →    »return b",
    "a body that isn't indented": "if a:\n«→    »b = 1",
    "a tab among spaces": "def f(a):\n    b = 1\n«\t→    »return b",
    "a line broken in two": "a =«\n→ »b[c]",
}
UNUSUAL = {
    "an assignment in reverse": "«a + 1 = b→b = a + 1»",
    "a stray sign": "a = «$→»1",
    "no comma": "a = [b«→,» c]",
    "a space in a name": "my« →_»total += 1",
    "a line of prose": "a = 1\n«This is my answer, I think?\n→»b = 2",
    "a block with no body": "if a:\n«→    pass\n»",
    "a docstring that never ends": 'def f():\n    """Say it.«→"""»\n    return 1',
    "a first line that makes the rest look wrong": "def f(a):\n«      →    »b = 1\n"
    + "    b += 1\n" * 4,
}


def repaired(cell, **options):
    return [repair[-1].rstrip("\n") for repair in repairs(cell, **options)]


@pytest.mark.parametrize("slip", USUAL.values(), ids=USUAL)
def test_a_well_known_slip_is_undone_by_the_first_repair(slip):
    wrong, right = wrong_and_right(slip)
    assert repaired(wrong, usual=True)[0] == repaired(wrong)[0] == right


@pytest.mark.parametrize("slip", UNUSUAL.values(), ids=UNUSUAL)
def test_any_other_slip_is_undone_by_some_repair(slip):
    wrong, right = wrong_and_right(slip)
    assert right.rstrip("\n") in repaired(wrong)


def test_no_word_is_dropped_if_only_usual_slips_are_wanted():
    assert repairs("a = 1 ? 2", usual=True) == [] != repairs("a = 1 ? 2")


def test_two_slips_are_repaired_one_edit_at_a_time():
    assert repairs("if a\n    b = 1\nif c\n    d = 2")[0] == [
        "if a:\n    b = 1\nif c\n    d = 2",
        "if a:\n    b = 1\nif c:\n    d = 2",
    ]


@pytest.mark.parametrize(
    "slip", ["if a «=→==» b«→:»\n    c = 1", "if a«→:»\n    b = 1\nc = 'x«→'»"]
)
def test_a_slip_that_another_hides_is_repaired_too(slip):
    wrong, right = wrong_and_right(slip)
    assert right in repaired(wrong, usual=True)


def test_no_repair_changes_more_than_three_lines():
    assert repairs("if a\n    b = 1\n" * 3, usual=True)
    assert repairs("if a\n    b = 1\n" * 4, usual=True) == []


def test_the_repairs_are_few_and_all_compile_and_differ():
    texts = repaired("a = b c")
    assert len(texts) == len(set(texts)) == syntax.MOST_REPAIRS
    assert not any(map(error_in, texts))


@pytest.mark.parametrize(
    "cell",
    ["a = 1", "if a\n    b = 1\n" + "# note\n" * 3000, f"a = ({'b + ' * 100}c"],
    ids=["right", "a huge cell", "a huge line"],
)
def test_nothing_is_tried_on_a_cell_that_compiles_or_is_too_large(cell):
    assert repairs(cell) == []


def test_a_cell_is_compiled_as_a_notebook_would_without_running_or_warning():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert error_in("await a\nraise SystemExit(a is 1)") is None
    assert error_in("a = 1\nreturn a").lineno == 2
    assert isinstance(error_in("a = '\0'"), SyntaxError)
    assert isinstance(error_in("a = '\ud800'"), SyntaxError)
