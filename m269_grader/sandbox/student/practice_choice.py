"""Choosing the practice cases. The build does it in a contained process, as it runs the answers."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

from m269_coach.cases import Case
from m269_coach.fixes.bench import PASSED, Bench
from m269_coach.fixes.edits import expressions, statements
from m269_coach.fixes.edits.definition import LIKELY
from m269_coach.fixes.search import Start
from m269_coach.practice import Practice, Tries, fingerprint
from m269_util import Caller, value_of

MOST_CASES = 60
EVIDENCE = 3  # failing cases, for each known mistake
MOST_STEPS, ALL_STEPS = 30_000, 200_000  # of the reference, for one case and for all
MOST_MUTANTS, WORK = 150, 1_500_000


class Pool(NamedTuple):
    """The hidden cases of one function, by number, and what may be done with them."""

    practice: Practice  # with every case
    answer: Start
    groups: list[tuple[list[int], int]]  # each requirement's cases, and how many may be given away
    kept: set[int]  # those that must stay hidden
    visible: set[int]  # those that the notebook shows anyway
    wrong: list[tuple[str, list[int]]]  # wrong answers, each with the cases that it fails
    wrong_name: str  # what each of those defines
    unfit: set[int]  # those with a series, or that need a file that students lack


def choose(pool: Pool, beat: Callable[[], object]) -> tuple[list[int], list[int], list[str]]:
    """Return the cases to ship, those that they give away, and each wrong answer's fingerprint."""
    caller = Caller({})
    with caller.limited(lambda: beat() is NotImplemented, scripted=True):
        chooser = Chooser(pool, caller)
        chooser.spread()
        for _, failing in pool.wrong:
            for order in (failing, failing[len(failing) // 2 :], failing[::-1]):
                if len(chooser.chosen.intersection(failing)) < EVIDENCE:
                    any(chooser.add(each) for each in order[:30] if each not in chooser.chosen)
        for (_, one), (_, other) in combinations(pool.wrong, 2):  # tell them apart too
            if chooser.chosen.isdisjoint(differing := sorted({*one} ^ {*other})):
                any(map(chooser.add, differing[:20]))
        chooser.catch_mutants()
    chosen, prints = sorted(chooser.chosen), []
    practice = pool.practice._replace(cases=[pool.practice.cases[each] for each in chosen])
    for text, _ in pool.wrong:
        beat()
        exec(text, names := {"__name__": "__main__"})
        function: Any = names[pool.wrong_name]
        attempts = Tries(practice, function).all(seconds=1)
        is_telling = sum(not each.has_passed for each in attempts) > 1  # one is too often chance
        prints.append(fingerprint(attempts) * is_telling)
    return chosen, sorted(chooser.given_away(chooser.chosen)), prints


class Chooser:
    """Adds cases while enough stay hidden, and they are still quick."""

    def __init__(self, pool: Pool, caller: Caller) -> None:
        self.pool, self.chosen = pool, set[int]()
        self.cases = [case for _, case in pool.practice.cases]
        name, setup, uses = pool.practice.function, pool.practice.setup, pool.practice.uses
        self.bench = Bench(caller, name, setup, pool.answer.statements, uses=uses)
        self.text = pool.answer.statements[pool.answer.at].text
        self.bench.load(pool.answer.at, self.text)
        numbers = [n for n in range(len(self.cases)) if n not in pool.unfit]
        results = {n: self.bench.run(self.cases[n], MOST_STEPS) for n in numbers}
        self.steps = {n: each.steps for n, each in results.items() if each.closeness == PASSED}
        self.calls = {n: self._calls(self.cases[n]) for n in self.steps}

    def _calls(self, case: Case) -> set[str]:
        """Return the calls that a case makes, as a look-up would know them."""
        function, found = self.bench.names[self.bench.function], set()
        if isinstance(function, type):  # a look-up would have to know the whole script
            return {case.code}

        def spy(*args: Any, **options: Any) -> Any:
            args = tuple([*each] if isinstance(each, Iterator) else each for each in args)
            (bound := inspect.signature(function).bind(*args, **options)).apply_defaults()
            found.add(repr([*map(_content, bound.arguments.values()), case.keys]))
            return function(*args, **options)

        names = self.bench.setup | {self.bench.function: spy}
        self.bench.caller.call(partial(value_of, case.code, names), case.keys)
        return found or {case.code}

    def given_away(self, chosen: set[int]) -> set[int]:
        """Return the cases that make no call but those that these make."""
        calls = {call for each in chosen for call in self.calls[each]}
        return {n for n, own in self.calls.items() if own <= calls} - self.pool.visible

    def add(self, number: int) -> bool:
        """Choose a case if it may be, and tell whether it is."""
        chosen = {*self.chosen, number}
        if number not in self.steps or len(chosen) > MOST_CASES:
            return False
        away = self.given_away(chosen)
        is_spare = all(len(away.intersection(cases)) <= most for cases, most in self.pool.groups)
        if (
            is_spare
            and not away & self.pool.kept
            and sum(map(self.steps.__getitem__, chosen)) < ALL_STEPS
        ):
            self.chosen = chosen
        return number in self.chosen

    def spread(self) -> None:
        """Take each requirement's smallest cases, its longest, and some between."""
        orders: list[Sequence[int]] = []
        for cases, _ in self.pool.groups:
            longest = sorted(cases, key=lambda each: -self.steps.get(each, 0))
            orders += [cases, longest, cases[1:], cases[len(cases) // 2 :]]
        for turn in range(4):
            for order in orders[turn::4]:
                any(self.add(each) for each in order if each not in self.chosen)

    def catch_mutants(self) -> None:
        """Add a case for each small change to the answer that the chosen ones let through."""
        bench, at = self.bench, self.pool.answer.at
        code = bench.inspect(
            at, self.text, [(self.cases[n], MOST_STEPS) for n in sorted(self.chosen)]
        )
        makers = expressions.edits, statements.edits
        edits = [edit for part in code.parts() for make in makers for edit in make(part, [])]
        texts = [*dict.fromkeys(text for tier, text in edits if tier == LIKELY)]
        quickest = sorted(self.steps, key=self.steps.__getitem__)

        def fails(number: int) -> bool:
            return bench.run(self.cases[number], 400 + 4 * self.steps[number]).closeness < PASSED

        end = bench.work + WORK
        for text in texts[:: len(texts) // MOST_MUTANTS + 1]:
            if bench.load(at, text) and not any(fails(n) for n in quickest if n in self.chosen):
                stop = min(end, bench.work + WORK // 15)
                others = (n for n in quickest if n not in self.chosen and bench.work < stop)
                any(self.add(each) for each in others if fails(each))


def _content(value: Any) -> Any:
    if isinstance(value, str | tuple):
        return [*value]
    return value.__name__ if inspect.isfunction(value) else value
