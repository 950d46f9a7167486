"""What the failing cases have in common, and the passing ones mostly lack."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence, Set, Sized
from contextlib import suppress
from functools import partial
from itertools import islice, permutations
from typing import Any

from m269_coach.cases import Case
from m269_util import Caller, value_of

Fact = tuple[int, str, bool]  # how hard it is to take in, its words, and whether it holds
Traits = Sequence[tuple[int, str, Sequence[int]]]  # each fact, with the cases that it holds for
EDGE, PLAIN, BOUND, CHANCY = range(4)
# A fact is told only if so many of its cases fail. Any few cases share some value by chance.
SHARES = {EDGE: 0, PLAIN: 0.3, BOUND: 0.3, CHANCY: 0.9}
BOUNDS = (2, 3, 4, 5, 10, 100)
# Only a parameter with such a name is compared with a collection's length, or with its items.
A_LENGTH, A_VALUE = re.compile("length|size|longest|`[kn]`"), re.compile("target|value|item|key")
KINDS = {str: "a string", list: "a list", tuple: "a tuple", float: "a float", set: "a set"}


def survey(
    header: str, setup: str, cases: Sequence[Case], beat: Callable[[], object] = lambda: None
) -> Traits:
    """Find out what each case gives to a function with this header, such as `f(a, b=1)`.

    A class has only its name for a header, and its cases are known by the methods that they call.
    """
    if "(" not in header:
        callers = defaultdict[tuple[int, str], list[int]](list)
        for number, case in enumerate(cases):
            for each in {*_of_script(case)}:
                callers[each].append(number)
        return sorted((*each, numbers) for each, numbers in callers.items())
    names: dict[str, Any] = {}
    lazily = "from __future__ import annotations"
    exec(f"{lazily}\ndef {header}: return locals()", names)
    function = header.partition("(")[0]
    bind, caller = names[function], Caller({})
    calls: list[tuple[dict[str, Any], set[str]]] = []

    def spy(*args: Any, **options: Any) -> None:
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
    found = [(*fact[:2], holders[fact]) for fact in holders if fact[2]]
    texts = Counter(words.partition(" is '")[0] for _, words, _ in found if " is '" in words)
    few = tuple(f"{name} is '" for name, count in texts.items() if count <= 3)  # so no chance
    return sorted((PLAIN if words.startswith(few) else rank, words, x) for rank, words, x in found)


def shared(traits: Traits, failing: Set[int], passing: Set[int]) -> str:
    """Return one or two facts that hold for every failing case, if they set those apart."""
    true = [
        (rank, words, passing & {*cases}) for rank, words, cases in traits if failing <= {*cases}
    ]
    chosen, left = list[str](), {*passing}
    for ranks in (SHARES, (EDGE, PLAIN)):
        useful = [
            (len(left & spared), rank, words, spared)
            for rank, words, spared in true
            if rank in ranks
            and (len(failing) > 1 or (rank == EDGE and not spared))
            and len(failing)
            >= max(SHARES[rank] * len(failing | left & spared), 4 * (rank == CHANCY))
            and 3 * len(left - spared) >= max(len(left), 4)
        ]
        if useful:
            *_, words, spared = min(useful, key=lambda each: each[:2])
            chosen.append(words)
            left &= spared
    return " and ".join(chosen) if 2 * len(left) <= len(passing) else ""


def _of_script(case: Case) -> Iterator[tuple[int, str]]:
    calls = [each for each in ast.walk(ast.parse(case.code)) if isinstance(each, ast.Call)]
    calls.sort(key=lambda each: (each.end_lineno, each.end_col_offset))
    names = [getattr(each.func, "attr", None) or getattr(each.func, "id", "") for each in calls]
    names = [name for name, c in zip(names, calls) if hasattr(c.func, "attr") or name == "len"]
    yield from ((EDGE, f"`{name}` is called") for name in names)
    for at, name in enumerate(names):
        yield from ((PLAIN, f"`{name}` is called after `{x}`") for x in names[:at] if x != name)
        yield from [(PLAIN, f"`{name}` is called more than once")] * (name in names[:at])
    yield from [(EDGE, "an error must be raised")] * bool(case.raises)


def _of_case(case: Case) -> Iterator[Fact]:
    if case.raises:
        yield EDGE, "an error must be raised", True
    elif case.keys:
        last = case.keys[-1]
        yield (
            PLAIN if last else EDGE,
            f"the last thing typed is {f'`{last}`' if last else 'an empty line'}",
            True,
        )
        yield PLAIN, "the last thing typed isn't a whole number", not last.lstrip("-").isdigit()
        yield EDGE, "only one thing is typed", len(case.keys) == 1
        for n in (1, *BOUNDS):
            yield BOUND, f"{n} or more things are typed before the last", len(case.keys) > n
    elif len(case.right) == 1 and not case.validator and len(text := repr(case.right[0])) <= 6:
        yield (
            BOUND if len(text) > 3 and text.isalpha() else CHANCY,
            f"the right result is `{text}`",
            True,
        )


def _of_calls(calls: list[tuple[dict[str, Any], set[str]]]) -> set[Fact]:
    """Return what holds for any call, apart from what an earlier call may have changed."""
    facts, seen = [], set[int]()
    for arguments, left_out in calls:
        changing = {n for n, v in arguments.items() if isinstance(v, list | dict | set)}
        known = {n: v for n, v in arguments.items() if not (n in changing and id(v) in seen)}
        seen |= {id(arguments[name]) for name in changing}
        facts.append(
            {*_of_arguments(known), *((EDGE, f"`{n}` is left out", True) for n in left_out)}
        )
    again = PLAIN, "the function is called more than once", len(calls) > 1
    return {again, *(fact for each in facts for fact in each)}


def _of_arguments(arguments: dict[str, Any]) -> Iterator[Fact]:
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
        yield PLAIN, f"{it} isn't empty", size > 0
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
        yield PLAIN, f"{it} has a repeated {unit}", kinds < size
        yield PLAIN, f"all of {it} is the same {unit}", kinds == 1 < size
        yield CHANCY, f"{it} isn't in ascending order", [*value] != sorted(value)
        yield PLAIN, f"{it} has a negative number", min(map(float, value)) < 0


def _of_pair(first: str, one: Any, second: str, other: Any) -> Iterator[Fact]:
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
