"""Each slip in a whole statement has an edit that undoes it, and changes nothing else."""

from textwrap import indent

import pytest

from m269_coach.fixes.edits import statements
from m269_coach.fixes.edits.definition import LIKELY, POSSIBLE, UNLIKELY
from tests.coach.fixes.slips import observed, tier_of_fix, wrong_and_right

# The body of f(a), the argument that shows the slip, and the tier of its fix.
CHANGED = {
    "print for return": ("«print(a, 1)→return a, 1»", "0", LIKELY),
    "a message printed with the result": ("«print('It is', a)→return a»", "0", LIKELY),
    "no return keyword": ("«→return »a + 1", "0", LIKELY),
    "a comparison for an assignment": ("a «==→=» 1\nreturn a", "0", LIKELY),
    "a sum that is thrown away": ("«→a = »a + 1\nreturn a", "0", LIKELY),
    "a method's result thrown away": ("«→a = »a.lower()\nreturn a", "'X'", LIKELY),
    "a function's result thrown away": ("«→a = »sorted(a)\nreturn a", "[2, 1]", LIKELY),
    "append on a string": ("a«.append('x')→ += 'x'»\nreturn a", "''", POSSIBLE),
    "append at the wrong end": ("a.«append(→insert(0, »1)\nreturn a", "[2]", POSSIBLE),
    "the result of sort returned": ("«return a.sort()→a.sort()\nreturn a»", "[2, 1]", LIKELY),
    "the result of sort kept": ("«a = →»a.sort()\nreturn a", "[2, 1]", LIKELY),
    "=+ for +=": ("a «=+→+= »1\nreturn a", "5", LIKELY),
    "an assignment in reverse": ("b = 0\n«a = b→b = a»\nreturn b", "5", POSSIBLE),
    "a new list for a change in place": ("b = a\nb«→[:]» = [1]\nreturn a", "[]", POSSIBLE),
    "one list with two names": ("«a = b = []→a, b = [], []»\na.append(1)\nreturn b", "0", LIKELY),
    "one row repeated": (
        "a = «[[0]] * a→[[0] for _ in range(a)]»\na[0][0] = 1\nreturn a",
        "2",
        LIKELY,
    ),
    "half a swap": ("«a[0] = a[1]→a[0], a[1] = a[1], a[0]»\nreturn a", "[1, 2]", POSSIBLE),
    "if for while": ("«if→while» a > 9:\n    a //= 10\nreturn a", "123", LIKELY),
    "elif for else": ("if a > 0:\n    return 1\n«elif a < 0→else»:\n    return 2", "0", LIKELY),
    "break for continue": (
        "for b in a:\n    if b < 0:\n        «break→continue»\n    return b",
        "[-1, 2]",
        LIKELY,
    ),
    "pass for a result": ("«pass→return len(a)»", "[1]", POSSIBLE),
    "returning the first for collecting all": (
        "c = []\nfor b in a:\n    «return b→c.append(b)»\nreturn c",
        "[1, 2]",
        POSSIBLE,
    ),
    "an entry that is overwritten": ("«→if 1 not in a: »a[1] = 0\nreturn a", "{1: 5}", UNLIKELY),
    "removing what isn't there": ("«→if 1 in a: »a.remove(1)\nreturn a", "[]", UNLIKELY),
}
MOVED = {
    "a leftover line": ("«a = 0\n→»return a", "1", LIKELY),
    "a block's only line": ("if a:\n    «a = 0→pass»\nreturn a", "1", LIKELY),
    "a needless else": (
        "for b in a:\n    if b:\n        return 1«\n    else:\n        return 2→»\nreturn 3",
        "[0, 1]",
        LIKELY,
    ),
    "a return inside the loop": (
        "c = 0\nfor b in a:\n    c += b\n«    →»return c",
        "[1, 2]",
        LIKELY,
    ),
    "two lines in the wrong order": ("«a += 1\n→»a *= 2\n«→a += 1\n»return a", "1", LIKELY),
    "a line far from its place": ("«a += 1\n→»a *= 2\na *= 3\n«→a += 1\n»return a", "1", POSSIBLE),
    "a last group that is never added": (
        "c = []\nfor b in a:\n    c.append(b)\n«→c.append(b)\n»return c",
        "[1]",
        POSSIBLE,
    ),
    "a line that belongs in an else": (
        "if a:\n    b = 1\n«→else:\n    »b = 2\nreturn b",
        "1",
        POSSIBLE,
    ),
}
ADDED = {
    "no last return": ("a += 1«→\nreturn a»", "0", LIKELY),
    "no result when nothing is found": ("if a:\n    return a«→\nreturn -1»", "0", LIKELY),
    "no break": (
        "for b in a:\n    if b:\n        c = b«→\n        break»\nreturn c",
        "[1, 2]",
        LIKELY,
    ),
    "a loop that never counts": ("while a < 3:\n    b = a«→\n    a += 1»\nreturn b", "0", POSSIBLE),
    "a flag that is never set": (
        "c = False\nfor b in a:\n    if b:\n        len(a)«→\n        c = True»\nreturn c",
        "[1]",
        POSSIBLE,
    ),
    "a previous item that is never kept": (
        "c = 0\nd = []\nfor b in a:\n    d.append(c)«→\n    c = b»\nreturn d",
        "[1, 2]",
        POSSIBLE,
    ),
    "an empty item that isn't skipped": (
        "for b in a:\n«→    if not b: continue\n»    return b[0]",
        "['', 'x']",
        UNLIKELY,
    ),
    "a run that is never reset": (
        "c = 0\nfor b in a:\n    if b:\n        c += 1«→\n    else:\n        c = 0»\nreturn c",
        "[1, 0]",
        POSSIBLE,
    ),
    "no nonlocal": ("def g():\n«→    nonlocal a\n»    a = 1\ng()\nreturn a", "0", POSSIBLE),
    "no result for an empty input": ("«→if not a:\n    return -1\n»return a[0]", "[]", LIKELY),
    "no result for an input that turns out empty": (
        "a = list(a)\n«→if not a:\n    return -1\n»return a[0]",
        "iter([])",
        LIKELY,
    ),
    "an iterator that is used twice": (
        "«→a = list(a)\n»return sum(a), sum(a)",
        "iter([1])",
        LIKELY,
    ),
    "an input that isn't sorted": ("«→a = sorted(a)\n»return a[0]", "[2, 1]", POSSIBLE),
    "a module that isn't imported": ("«→import math\n»return math.floor(a)", "1.5", LIKELY),
    "a function that isn't imported": ("«→from math import sqrt\n»return sqrt(a)", "4", LIKELY),
    "a total with no first value": ("«→c = 0\n»c += a\nreturn c", "1", LIKELY),
    "a line that is commented out": ("«# →»a += 7\nreturn a", "0", LIKELY),
    "a line that replaced a commented one": ("«# →»return a + 7«\nreturn a→»", "0", LIKELY),
}
SLIPS = CHANGED | MOVED | ADDED


def edits(code):
    return statements.edits(code, ["-1"])


def function_with(body):
    """Return a function in which all of the body changes, so that each side is indented alike."""
    wrong, right = (indent(text, "    ") for text in wrong_and_right(body))
    return f"def f(a):  # mine\n«{wrong}→{right}»"


@pytest.mark.parametrize(("body", "argument", "tier"), SLIPS.values(), ids=SLIPS)
def test_a_slip_is_undone_at_its_tier(body, argument, tier):
    assert tier_of_fix(edits, function_with(body), f"f({argument})") == tier


def test_a_default_that_calls_share_is_made_afresh():
    slip = "def f(a, seen=[]):\n«→    seen = []\n»    seen.append(a)\n    return len(seen)"
    assert tier_of_fix(edits, slip, "f(1), f(2)") == LIKELY


def test_a_global_that_calls_share_is_made_local():
    slip = "seen = []\ndef f(a):\n«→    seen = []\n»    seen.append(a)\n    return len(seen)"
    assert tier_of_fix(edits, slip, "f(1), f(2)") == LIKELY


def test_a_return_is_never_moved_above_lines_that_it_would_cut_off():
    code = observed("def f(a):\n    a += 1\n    return a * 50", "f(1)")
    assert not any("return a * 50\n    a += 1" in edit.text for edit in edits(code))


def test_nothing_is_added_in_a_branch_that_no_failing_case_took():
    cell, added = "def f(a):\n    if a:\n        a += 1\n    return a", "a += 1\n        return -1"
    assert any(added in edit.text for edit in edits(observed(cell, "f(1)")))
    assert not any(added in edit.text for edit in edits(observed(cell, "f(0)")))
