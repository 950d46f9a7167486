"""Each slip in an expression has an edit that undoes it, and changes nothing else."""

import pytest

from m269_coach.fixes.edits import expressions
from m269_coach.fixes.edits.definition import LIKELY, POSSIBLE, UNLIKELY
from tests.coach.fixes.slips import observed, tier_of_fix

LITERALS = ["7", "'x'", "'Well done'"]
# The body of f(a, b), the arguments that show the slip, and the tier of its fix.
OPERATORS = {
    "a strict comparison": ("return a «<→<=» b", "1, 1", LIKELY),
    "in for not in": ("return a «in→not in» b", "1, [1]", LIKELY),
    "is not for !=": ("return a «is not→!=» b", "[], []", LIKELY),
    "true division": ("return a «/→//» b", "7, 2", LIKELY),
    "a caret for a power": ("return a «^→**» b", "3, 2", LIKELY),
    "and for or": ("return a «and→or» b", "0, 2", LIKELY),
    "the second of a chain": ("return 0 < a «<→<=» b", "1, 1", LIKELY),
    "minus for plus in an update": ("a «-=→+=» b; return a", "1, 2", LIKELY),
    "an update for an assignment": ("a «+=→=» b; return a", "1, 2", LIKELY),
    "adding at the wrong end": ("«a += b→a = b + a»; return a", "'x', 'y'", POSSIBLE),
    "an update in place": ("c = a; «a += b→a = a + b»; return c", "[1], [2]", LIKELY),
    "a tie that isn't broken": (
        "return «a[1] < b[1]→(a[1], a[0]) < (b[1], b[0])»",
        "(1, 5), (2, 5)",
        POSSIBLE,
    ),
    "operands exchanged": ("return «a - b→b - a»", "1, 2", LIKELY),
    "an operand too many": ("return a« + b→»", "1, 2", LIKELY),
    "row and column exchanged": ("return a«[0][b]→[b][0]»", "[[1, 2], [3, 4]], 1", LIKELY),
    "a stray not": ("return «not →»a", "1, 2", LIKELY),
    "only lists count as empty": ("return «a == []→len(a) == 0»", "(), 0", LIKELY),
    "or between values": ("return «a == 1 or 2→a in (1, 2)»", "3, 0", LIKELY),
    "a bracket that closes late": ("return «int(a * 3)→int(a) * 3»", "'2', 0", POSSIBLE),
    "brackets missing from a mean": ("return «a + b→(a + b)» // 2", "4, 6", LIKELY),
    "brackets missing after a minus": ("return 9 - «a + b→(a + b)»", "1, 2", POSSIBLE),
}
NAMES = {
    "another variable of the same type": ("return «a→b» * 2", "1, 2", LIKELY),
    "a variable of another type": ("return [«a→b»]", "1, 'x'", UNLIKELY),
    "a variable for a number": ("return [«a→-1»]", "5, 2", UNLIKELY),
    "min for max": ("return «min→max»(a)", "[1, 2], 0", LIKELY),
    "a function that is never called": ("return «a→a(b)»", "lambda n: n, 2", POSSIBLE),
    "a misspelt built-in, twice": ("return «lenn→len»(a) + «lenn→len»(b)", "'x', 'y'", LIKELY),
    "a string without quotes": ("return «yes→'yes'»", "0, 0", LIKELY),
    "a variable that hides a function": (
        "«sum→sum_» = sum(a); return «sum→sum_»",
        "[1], 0",
        LIKELY,
    ),
    "a misspelt method": ("return a.«uper→upper»()", "'x', 0", LIKELY),
    "append for extend": ("a.«append→extend»(b); return a", "[], [1]", LIKELY),
    "a method that is never called": ("return a.lower«→()»", "'X', 0", LIKELY),
    "length as an attribute": ("return «a.length→len(a)»", "[1], 0", LIKELY),
}
CONSTANTS = {
    "a zero too few": ("return a * «360→3600»", "1, 0", POSSIBLE),
    "out by one": ("return a + «2→3»", "0, 0", LIKELY),
    "true for false": ("return «True→False»", "0, 0", LIKELY),
    "a digit in quotes": ("return «'1'→1»", "0, 0", LIKELY),
    "a digit without quotes": ("return a == «1→'1'»", "'1', 0", LIKELY),
    "true in quotes": ("return «'true'→True»", "0, 0", LIKELY),
    "every result of the wrong type": ("return «1→'1'» if a else «2→'2'»", "0, 0", LIKELY),
    "every test of the wrong type": ("return a == «1→'1'» or a == «2→'2'»", "'2', 0", LIKELY),
    "a number that is used elsewhere": ("return a * «3→7»", "1, 0", POSSIBLE),
    "a number for a length": ("return «4→len(a)»", "[1], 0", UNLIKELY),
    "a best that starts at 0": ("c = «0→-float('inf')»; return max(c, a)", "-5, 0", POSSIBLE),
    "a best that isn't an item": ("c = «0→a[0]»; return min(c, *a)", "[3], 0", POSSIBLE),
    "another symbol": ("return «'o'→'x'»", "0, 0", LIKELY),
    "another message": ("return «'Sorry'→'Well done'»", "0, 0", POSSIBLE),
    "another first word": ("return '«Badly→Well» played'", "0, 0", LIKELY),
    "a variable in quotes": ("return «'a'→a»", "1, 0", LIKELY),
    "an f-string with no f": ("return «→f»'{a}!'", "1, 0", LIKELY),
    "choices as one string": ("return a in «'12'→('1', '2')»", "'', 0", LIKELY),
    "the wrong empty container": ("c = «[]→set()»; return c", "0, 0", POSSIBLE),
}
CALLS = {
    "arguments exchanged": ("return divmod(«a, b→b, a»)", "2, 7", LIKELY),
    "an argument too many": ("return sorted(a«, reverse=True→»)", "[1, 2], 0", POSSIBLE),
    "a needless conversion": ("return «str(a)→a»", "1, 0", LIKELY),
    "ascending for descending": ("return sorted(a«→, reverse=True»)", "[1, 2], 0", LIKELY),
    "no key": ("return max(a«→, key=a.get»)", "{1: 9, 2: 0}, 0", POSSIBLE),
    "get with no default": ("return a.get(b«→, 0»)", "{}, 1", LIKELY),
    "a range from 0": ("return [*range(«→1, »a)]", "3, 0", LIKELY),
    "a range that doesn't count down": ("return [*range(a, b«→, -1»)]", "3, 0", POSSIBLE),
    "the result of sort": ("return «a.sort()→sorted(a)»", "[2, 1], 0", LIKELY),
    "the result of reverse": ("return «a.reverse()→a[::-1]»", "[2, 1], 0", LIKELY),
    "the result of append": ("return «a.append(b)→a + [b]»", "[], 1", LIKELY),
    "split for letters": ("return «a.split()→list(a)»", "'xy', 0", LIKELY),
    "pop for a look": ("return «a.pop()→a[-1]», a", "[1], 0", LIKELY),
    "a function as a method": ("return «a.sum()→sum(a)»", "[1], 0", LIKELY),
}
# On a line that raised an error, every edit is a tier likelier.
CRASHES = {
    "a rounded result": ("return «round(a, 2)→a»", "0.125, 0", LIKELY),
    "round brackets for an index": ("return a«(b)→[b]»", "[5], 0", LIKELY),
    "square brackets for a call": ("return a«[b]→(b)»", "abs, -1", LIKELY),
    "two arguments for a pair": ("a.append(«b, b→(b, b)»); return a", "[], 1", LIKELY),
    "the largest of nothing": ("return max(a«→, default=0»)", "[], 0", LIKELY),
    "an argument too few": ("return divmod(a«→, b»)", "7, 2", POSSIBLE),
    "a missing key": ("return a«[b]→.get(b, 0)»", "{}, 1", LIKELY),
    "an unchecked index": ("return 1 if «→b < len(a) and »a[b] > 0 else 2", "[], 0", LIKELY),
    "a loop over a number": ("return [c for c in «a→range(a)»]", "2, 0", LIKELY),
}
COLLECTIONS = {
    "a list for a tuple": ("return «[a, b]→(a, b)»", "1, 2", LIKELY),
    "a pair exchanged": ("return «a, b→b, a»", "1, 2", LIKELY),
    "a generator for a list": ("return «(c for c in a)→[c for c in a]», b", "[1], 0", POSSIBLE),
    "empty items kept": ("return [c for c in a«→ if c»]", "['', 'x'], 0", UNLIKELY),
    "the wrong side of a slice": ("return a[«b:→:b»]", "'xyz', 1", LIKELY),
    "the first few for the last": ("return a[«:b→-b:»]", "'xyz', 1", LIKELY),
    "an item for a slice": ("return a[b«→:»]", "'xyz', 1", POSSIBLE),
    "an item for its index": ("return «a[b]→b»", "'xyz', 1", POSSIBLE),
}
WRAPPERS = {
    "a result that isn't converted": ("return «a→int(a)»", "'1', 0", LIKELY),
    "a result that isn't joined": ("return «a + b→''.join(a + b)»", "['x'], ['y']", LIKELY),
    "a sum that isn't reversed": ("return «a + b→(a + b)[::-1]»", "'x', 'y'", LIKELY),
    "a capital that isn't ignored": ("return a«→.lower()» == b", "'X', 'x'", POSSIBLE),
    "a condition the wrong way round": ("return 1 if «→not »a else 2", "0, 0", LIKELY),
    "an index out by one": ("return a[b«→ - 1»]", "'xy', 1", LIKELY),
    "an index for its item": ("return [«b→a[b]»]", "'xy', 1", POSSIBLE),
    "a limit beyond the end": ("return [*range(«b→min(b, len(a))»)]", "'x', 3", UNLIKELY),
    "a dictionary for its entry": ("return [«a→a[b]»]", "{1: 2}, 1", UNLIKELY),
}
REPEATED = {
    "one sign in two comparisons": ("return a «<→<=» 1, b «<→<=» 2", "1, 2", POSSIBLE),
    "one expression in two places": ("return a «+→-» b, a «+→-» b", "1, 2", UNLIKELY),
    "one argument in two calls": ("return a, abs(«a→b»), str(«a→b»)", "1, 2", UNLIKELY),
}
SLIPS = OPERATORS | NAMES | CONSTANTS | CALLS | CRASHES | COLLECTIONS | WRAPPERS | REPEATED


def edits(code):
    return expressions.edits(code, LITERALS)


def texts(cell, *calls):
    return [edit.text for edit in edits(observed(cell, *calls))]


@pytest.mark.parametrize(("body", "arguments", "tier"), SLIPS.values(), ids=SLIPS)
def test_a_slip_is_undone_at_its_tier(body, arguments, tier):
    assert tier_of_fix(edits, f"def f(a, b):\n    {body}  # mine", f"f({arguments})") == tier


def test_one_of_the_students_helpers_is_tried_for_another():
    slip = (
        "def up(n): return n + 1\ndef down(n): return n - 1\ndef f(n): return up(n), «up→down»(n)"
    )
    assert tier_of_fix(edits, slip, "f(1)") is None  # nothing in f suggests `down`
    assert tier_of_fix(edits, f"{slip}, down(n)", "f(1)") == POSSIBLE


def test_a_line_that_no_failing_case_ran_is_left_alone():
    cell = "def f(a):\n    if a:\n        return a * 50\n    return a - 70"
    edited = texts(cell, "f(0)")
    assert any("a + 70" in text for text in edited)
    assert not any("a + 50" in text for text in edited)


def test_docstrings_and_annotations_are_left_alone():
    header = 'def f(a: int = 1) -> "str":\n    """Say 1."""\n'
    for text in texts(f"{header}    return 'hello there'", "f()"):
        assert "a: int" in text and '-> "str":\n    """Say 1."""\n' in text


def test_a_prompt_is_not_swapped_for_another_message():
    assert any("Well" in text for text in texts("def f(): return str('Your go')", "f()"))
    assert not any("Well" in text for text in texts("def f(): return input('Your go')", "f()"))


def test_a_logical_operator_never_becomes_a_bitwise_one():
    assert not any("&" in text or "|" in text for text in texts("def f(a): return a or 1", "f(0)"))
