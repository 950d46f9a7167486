"""What the failing cases have in common, and the passing ones mostly lack.

A *trait* is something true of a case's input, such as "`items` is empty". `survey` finds the traits
of every case, and `shared` chooses those that set the failing cases apart.
"""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence, Set, Sized
from contextlib import suppress
from functools import partial
from itertools import islice, permutations
from typing import Any

from m269_coach.cases import errors_wanted
from m269_util import Caller, Case, Equals, value_of

Fact = tuple[int, str, bool]  # a trait's rank, its words, and whether it holds
Traits = Sequence[tuple[int, str, Sequence[int]]]  # a rank, words, and the cases that have it

# The ranks of traits, from the most telling to the least.
EDGE, PLAIN, BOUND, CHANCY = range(4)
# A fact is told only if so many of its cases fail. Any few cases share some value by chance.
SHARES = {EDGE: 0, PLAIN: 0.3, BOUND: 0.75, CHANCY: 0.9}
BOUNDS = (2, 3, 4, 5, 10, 100)
# Only a parameter with such a name is compared with a collection's length, or with its items.
A_LENGTH, A_VALUE = re.compile("length|size|longest|`[kn]`"), re.compile("target|value|item|key")
KINDS = {str: "a string", list: "a list", tuple: "a tuple", float: "a float", set: "a set"}


def survey(
    header: str, setup: str, cases: Sequence[Case], beat: Callable[[], object] = lambda: None
) -> Traits:
    """Return facts about test cases, such as "`items` is empty", each with the cases that have it.

    They are used to tell a student what their failing cases share. `header` is the function's, such
    as `f(a, b=1)`, and `beat` is called as a sign of life.

    A class has only its name for a header, and its cases are known by the methods that they call.
    """
    if "(" in header:
        return _survey_calls(header, setup, cases, beat)
    holders = defaultdict[tuple[int, str], list[int]](list)
    for number, case in enumerate(cases):
        with suppress(SyntaxError):  # a row's inputs may have no text
            for trait in {*_of_script(case)}:
                holders[trait].append(number)
    return sorted((*trait, numbers) for trait, numbers in holders.items())


def _survey_calls(
    header: str, setup: str, cases: Sequence[Case], beat: Callable[[], object]
) -> Traits:
    """Return facts about the cases' arguments, such as "`n` is 0", with the cases that have each.

    To learn its arguments, each case is run with a spy in place of the function.
    """
    names: dict[str, Any] = {}
    exec(f"from __future__ import annotations\ndef {header}: return locals()", names)
    function = header.partition("(")[0]
    bind, caller = names[function], Caller({})
    calls: list[tuple[dict[str, Any], set[str]]] = []

    def spy(*args: Any, **options: Any) -> None:
        """Record a call's arguments by name, and the parameters that it leaves out."""
        bound = bind(*args, **options)
        calls.append((bound, {*bind.__code__.co_varnames[len(args) :]} & bound.keys() - {*options}))

    holders = defaultdict[Fact, list[int]](list)
    with caller.limited(lambda: False, scripted=True):
        caller.call(partial(exec, setup, names))
        for number, case in enumerate(cases):
            beat()
            calls.clear()
            caller.call(partial(value_of, case.code, names | {function: spy}))
            for fact in {*_of_calls(calls), *_of_case(case)}:
                holders[fact].append(number)
    return _ranked([(rank, words, had) for (rank, words, holds), had in holders.items() if holds])


def _ranked(traits: Traits) -> Traits:
    """Sort facts about the cases' inputs, with those that would best explain a failure first.

    A fact such as "`mode` is 'fast'" usually ranks last, as failures may share it by chance. It
    moves up if the cases try only a few strings for that argument.
    """
    values = Counter(words.partition(" is '")[0] for _, words, _ in traits if " is '" in words)
    few = tuple(f"{name} is '" for name, count in values.items() if count <= 3)
    return sorted((PLAIN if words.startswith(few) else rank, words, x) for rank, words, x in traits)


def shared(traits: Traits, failing: Set[int], passing: Set[int]) -> str:
    """Return words for what the failing cases' inputs share, to complete "it fails only when".

    They are one or two `traits` that every failing case has, and that at most half of the passing
    ones have. If there are none, the text is empty.

    >>> shared([(EDGE, "`n` is 0", [0, 1])], failing={0, 1}, passing={2, 3, 4})
    '`n` is 0'
    """
    common = [(rank, words, {*cases}) for rank, words, cases in traits if failing <= {*cases}]
    chosen, unexplained = list[str](), {*passing}  # passing cases with every trait chosen so far
    for ranks in (SHARES, (EDGE, PLAIN)):  # a second trait must be easy to take in
        useful = [
            (len(unexplained & cases), rank, words, cases)
            for rank, words, cases in common
            if rank in ranks and _is_telling(rank, len(failing), passing & cases, unexplained)
        ]
        if useful:
            *_, words, cases = min(useful, key=lambda trait: trait[:2])
            chosen.append(words)
            unexplained &= cases
    return " and ".join(chosen) if 2 * len(unexplained) <= len(passing) else ""


def methods_named(trait: str) -> set[str]:
    """Return the methods that a trait of a class's cases speaks of.

    >>> sorted(methods_named("`pop` is called after `push`")), methods_named("`n` is 0")
    (['pop', 'push'], set())
    """
    return {*re.findall(r"`(\w+)`", trait)} if "` is called" in trait else set()


def _is_telling(rank: int, failures: int, exceptions: Set[int], unexplained: Set[int]) -> bool:
    """Tell whether a fact about all the failing inputs is worth a hint, or may be chance.

    `exceptions` are the passing cases that it is true of too. It must rule out a third of the
    `unexplained`: the passing cases that the hint so far doesn't tell from the failing ones.
    """
    if failures <= 1 and (rank != EDGE or exceptions):
        return False
    if rank == CHANCY and failures < 4:
        return False
    is_mostly_failing = failures >= SHARES[rank] * (failures + len(unexplained & exceptions))
    return is_mostly_failing and 3 * len(unexplained - exceptions) >= max(len(unexplained), 4)


def _of_script(case: Case) -> Iterator[tuple[int, str]]:
    """Yield facts about a case that tests a class: which methods it calls, and in what order.

    A hint may say that the failing cases share one. Each comes after its rank, which is lower if it
    would explain more.
    """
    calls = [node for node in ast.walk(ast.parse(case.code)) if isinstance(node, ast.Call)]
    calls.sort(key=lambda call: (call.end_lineno, call.end_col_offset))
    earlier: list[str] = []
    for call in calls:
        name = getattr(call.func, "attr", "")
        if not name and getattr(call.func, "id", "") != "len":
            continue
        name = name or "len"
        yield EDGE, f"`{name}` is called"
        for other in earlier:
            when = "more than once" if other == name else f"after `{other}`"
            yield PLAIN, f"`{name}` is called {when}"
        earlier.append(name)
    if errors_wanted(case):
        yield EDGE, "an error must be raised"


def _of_case(case: Case) -> Iterator[Fact]:
    """Yield the facts about what is typed in a case, or else about what is expected of it.

    A hint may say that the failing cases share one. Each is a rank (lower explains more), its
    words, and whether it holds.
    """
    expected = case.expected
    if errors_wanted(case):
        yield EDGE, "an error must be raised", True
    elif case.keys:
        if last := case.keys[-1]:
            yield PLAIN, f"the last thing typed is `{last}`", True
        else:
            yield EDGE, "the last thing typed is an empty line", True
        yield PLAIN, "the last thing typed isn't a whole number", not last.lstrip("-").isdigit()
        yield EDGE, "only one thing is typed", len(case.keys) == 1
    elif type(expected) is Equals and not expected.also and len(text := repr(expected.value)) <= 6:
        is_word = len(text) > 3 and text.isalpha()  # True, False or None
        yield BOUND if is_word else CHANCY, f"the right result is `{text}`", True


def _of_calls(calls: list[tuple[dict[str, Any], set[str]]]) -> set[Fact]:
    """Return facts about the arguments of a case's calls, for a hint on what failures share.

    Each call is its arguments by name, and the parameters that it left out. A collection that is
    passed again is skipped, as the earlier call might have changed it.
    """
    facts, seen = [], set[int]()
    for arguments, left_out in calls:
        changing = {n for n, v in arguments.items() if isinstance(v, list | dict | set)}
        unchanged = {n: v for n, v in arguments.items() if not (n in changing and id(v) in seen)}
        seen |= {id(arguments[name]) for name in changing}
        facts.append(
            {*_of_arguments(unchanged), *((EDGE, f"`{n}` is left out", True) for n in left_out)}
        )
    again = PLAIN, "the function is called more than once", len(calls) > 1
    return {again, *(fact for each in facts for fact in each)}


def _of_arguments(arguments: dict[str, Any]) -> Iterator[Fact]:
    """Yield the facts about one call's arguments, singly and in pairs.

    A hint may say that the failing cases share one, such as "`items` is a tuple".
    """
    for name, value in arguments.items():
        if isinstance(value, Iterator):
            yield PLAIN, f"`{name}` is an iterator, such as a generator", True
            arguments[name] = value = [*islice(value, 10_000)]
        elif type(value) in KINDS:
            yield PLAIN, f"`{name}` is {KINDS[type(value)]}", True
        with suppress(Exception):  # its items can't be compared
            yield from _of_value(name, value)
    for (first, one), (second, other) in permutations(arguments.items(), 2):
        with suppress(Exception):
            yield from _of_pair(f"`{first}`", one, f"`{second}`", other)


def _of_value(name: str, value: Any) -> Iterator[Fact]:
    """Yield the facts about one argument, such as "`n` is negative".

    A hint may say that the failing cases share one. Each is a rank (lower explains more), its
    words, and whether it holds.
    """
    it = f"`{name}`"
    if isinstance(value, int | float | str | None) and len(repr(value)) < 12:
        yield EDGE if value in (0, 1, -1, None) else CHANCY, f"{it} is {value!r}", value != ""
    if isinstance(value, int | float):
        yield PLAIN, f"{it} is negative", value < 0
        yield from ((BOUND, f"{it} is {n} or more", value >= n) for n in (1, *BOUNDS))
        yield from ((BOUND, f"{it} is less than {n}", value < n) for n in (1, *BOUNDS))
    if isinstance(value, str):
        tests = {"a capital letter": str.isupper, "a space": str.isspace}
        yield from (
            (PLAIN, f"{it} has {what}", any(map(test, value))) for what, test in tests.items()
        )
    if isinstance(value, Sized):
        size, unit = len(value), "character" if isinstance(value, str) else "item"
        empty = f"there are no {name.replace('_', ' ')}" if name[-1] == "s" else f"{it} is empty"
        yield EDGE, empty, size == 0
        yield EDGE, f"{it} has one {unit}", size == 1
        yield from ((BOUND, f"{it} has {n} or more {unit}s", size >= n) for n in BOUNDS)
        yield from ((BOUND, f"{it} has fewer than {n} {unit}s", size < n) for n in BOUNDS)
    if isinstance(value, dict):
        yield (
            PLAIN,
            f"{it} has an empty entry",
            any(each in ([], (), "") for each in value.values()),
        )
    if isinstance(value, list | tuple | str) and value:
        kinds = len({*map(repr, value)})
        is_prose = isinstance(value, str) and " " in value  # that nearly always has one
        yield PLAIN, f"{it} has a repeated {unit}", kinds < size and not is_prose
        yield PLAIN, f"all of {it} is the same {unit}", kinds == 1 < size
        yield CHANCY, f"{it} isn't in ascending order", [*value] != sorted(value)
        yield PLAIN, f"{it} has a negative number", min(map(float, value)) < 0


def _of_pair(first: str, one: Any, second: str, other: Any) -> Iterator[Fact]:
    """Yield the facts that relate two arguments, such as "`key` is not in `table`".

    A hint may say that the failing cases share one. `first` and `second` are the parameters' names,
    and `one` and `other` their values.
    """
    if isinstance(one, int | float) and isinstance(other, int | float):
        yield PLAIN, f"{first} is less than {second}", one < other
        yield PLAIN, f"{first} equals {second}", one == other
    elif isinstance(one, Sized) and type(other) is int and A_LENGTH.search(second):
        yield PLAIN, f"{first} is shorter than {second} says", len(one) < other
        yield PLAIN, f"{first} is longer than {second} says", len(one) > other
    elif isinstance(other, list | tuple | set | dict):
        yield PLAIN, f"{first} {'is' if one in other else 'is not'} in {second}", True
        if isinstance(other, dict):
            yield PLAIN, f"the entry for {first} has equal items", len({*other[one]}) == 1
        elif len(first) < 4 or A_VALUE.search(first):
            yield PLAIN, f"{first} is more than all of {second}", all(one > x for x in other)
            yield PLAIN, f"{first} is less than all of {second}", all(one < x for x in other)
