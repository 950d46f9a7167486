"""The kind of fault that a fix puts right, in words that a lecturer can use.

They are the same for students whose variables have other names.
"""

import builtins
import keyword
from collections import Counter
from functools import lru_cache

from m269_coach.fixes.size import hunks, tokens
from m269_coach.fixes.syntax import error_in
from m269_grader.checks.result import Fix

COMPARISONS = {"<", "<=", ">", ">=", "==", "!=", "is"}
OPERATORS = {"+", "-", "*", "/", "//", "%", "**", "^", "=", "+=", "-=", "*=", "and", "or"}
CONVERSIONS = {"int", "float", "str", "list", "tuple", "set", "dict", "join"}
PUNCTUATION = {*"()[]{},.:"}
KEPT = {*keyword.kwlist, *vars(builtins), *dir(list), *dir(str), *dir(dict)}
SEVERAL = "several small slips"


def in_words(fix: Fix) -> str:
    """Describe the fault that a fix puts right, such as "`<` where `<=` is needed"."""
    return "a later definition replaces it" if fix.is_draft else _fault(fix.before, fix.after)


def outline(fix: Fix) -> str:
    """Return what a fix takes out and puts in, apart from names, to tell two fixes apart."""
    old, new = (
        Counter(word for word in tokens(text) if word in KEPT or not word.isidentifier())
        for text in (fix.before, fix.after)
    )
    return f"{sorted(old - new)} {sorted(new - old)}"


@lru_cache(maxsize=1000)  # many students make the same mistake
def _fault(before: str, after: str) -> str:
    """Describe what is wrong with some code, given a right version of it.

    >>> _fault("def f(a): return a < 0", "def f(a): return a <= 0")
    '`<` where `<=` is needed'
    >>> _fault("def f(a): return a", "def f(a): return tuple(a)")
    'a value has the wrong type'
    >>> [_fault("def f(a): return a[-2]", f"def f(a): return a[{x}]") for x in ("-1", "-4", "-2:")]
    ['a number is off by one', 'a number is wrong', 'an expression is wrong']
    """
    if error_in(before):
        return "a syntax error"
    old, new = tokens(before), tokens(after)
    if old == new:
        return "a line is indented wrongly"
    lost, gained = Counter(old) - Counter(new), Counter(new) - Counter(old)
    if not (lost or gained):
        return "the right pieces are in the wrong order"
    changes = hunks(before, after)
    if all(hunk.start == hunk.end for hunk in changes):
        return "a case isn't handled" if {"if", "else"} & gained.keys() else "a step is missing"
    if not any(hunk.new for hunk in changes):
        return "a line shouldn't be there"
    named = _changed_words(lost.keys() - PUNCTUATION, gained.keys() - PUNCTUATION)
    return named or (SEVERAL if len(changes) > 1 else "an expression is wrong")


def _changed_words(lost: set[str], gained: set[str]) -> str:
    """Name the fault from the words and signs that its fix takes out and puts in, if they tell."""
    if not (words := lost | gained):
        return ""
    if len(lost) == len(gained) == 1 and words <= COMPARISONS | OPERATORS:
        return f"`{min(lost)}` where `{min(gained)}` is needed"
    if words <= CONVERSIONS | {"''"} or {w.strip("'\"") for w in lost} == {
        w.strip("'\"") for w in gained
    }:
        return "a value has the wrong type"
    if words == {"-"}:
        return "a sign is wrong"
    if all(word.isdecimal() or word in "+-" for word in words):
        numbers = sorted(int(word) for word in words if word.isdecimal())
        is_by_one = numbers == [1] or (len(numbers) == 2 and numbers[1] - numbers[0] == 1)
        return "a number is off by one" if is_by_one else "a number is wrong"
    if "return" in words:
        return "a `return` is missing or misplaced"
    if words & {"and", "or", "not", "if"}:
        return "a condition is wrong or incomplete"
    if all(word.isidentifier() and not keyword.iskeyword(word) for word in words):
        is_own = words.isdisjoint(KEPT)
        return (
            "the wrong variable is used" if is_own else "a function or method is wrong or missing"
        )
    return ""
