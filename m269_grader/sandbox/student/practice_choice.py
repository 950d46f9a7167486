"""Choosing the practice cases. The build does it in a contained process, as it runs the answers."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

from m269_coach.fixes.bench import PASSED, Bench
from m269_coach.fixes.edits import expressions, statements
from m269_coach.fixes.edits.definition import LIKELY
from m269_coach.fixes.search import Start
from m269_coach.practice import Practice, PracticeRun, fingerprint_of
from m269_util import Caller, Case, value_of

MOST_CASES = 60
EVIDENCE = 3  # failing cases, for each known mistake
MOST_STEPS, ALL_STEPS = 30_000, 200_000  # of the model answer, for one case and for all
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
    unfit: set[int]  # growth cases, and those that need a file that students lack


def choose(pool: Pool, beat: Callable[[], object]) -> tuple[list[int], list[int], list[str]]:
    """Choose which of a function's hidden cases go into the handout, for students to practise on.

    Return their numbers, the numbers of all cases whose answers they reveal, and for each known
    wrong answer a digest of how it fails them, by which the coach can recognise it.
    """

    def is_late() -> bool:
        """Give a sign of life. Steps, and not time, limit this work."""
        beat()
        return False

    caller = Caller({})
    with caller.limited(is_late, scripted=True):
        chooser = Chooser(pool, caller)
        chooser.spread()
        chooser.show_mistakes()
        chooser.catch_mutants()
    chosen, fingerprints = sorted(chooser.chosen), []
    practice = pool.practice._replace(cases=[pool.practice.cases[number] for number in chosen])
    for text, _ in pool.wrong:
        beat()
        names: dict[str, Any] = {"__name__": "__main__"}
        exec(text, names)
        results = PracticeRun(practice, names[pool.wrong_name]).run_all(seconds=1)
        is_telling = sum(not result.has_passed for result in results) > 1  # one is often chance
        fingerprints.append(fingerprint_of(results) if is_telling else "")
    return chosen, sorted(chooser.given_away(chooser.chosen)), fingerprints


class Chooser:
    """Picks quick hidden cases for students to practise on, while enough others stay hidden."""

    def __init__(self, pool: Pool, caller: Caller) -> None:
        self.pool, self.chosen = pool, set[int]()
        self.cases = [case for _, case in pool.practice.cases]
        name, setup, uses = pool.practice.function, pool.practice.setup, pool.practice.uses
        self.bench = Bench(caller, name, setup, pool.answer.snippets, uses=uses)
        self.text = pool.answer.snippets[pool.answer.at].text
        self.bench.load(pool.answer.at, self.text)
        numbers = [n for n in range(len(self.cases)) if n not in pool.unfit]
        results = {n: self.bench.run(self.cases[n], MOST_STEPS) for n in numbers}
        self.steps = {
            n: result.steps for n, result in results.items() if result.closeness == PASSED
        }
        self.calls = {n: self._calls(self.cases[n]) for n in self.steps}

    def _calls(self, case: Case) -> set[str]:
        """Return the arguments of each call that a case makes of the checked function, as text.

        Two cases with the same calls have the same answers, so to publish one gives away the other.
        """
        function, calls = self.bench.names[self.bench.function], set()
        if isinstance(function, type):  # a look-up would have to know the whole script
            return {case.code}

        def spy(*args: Any, **options: Any) -> Any:
            """Record a call's arguments, and make it."""
            args = tuple([*value] if isinstance(value, Iterator) else value for value in args)
            bound = inspect.signature(function).bind(*args, **options)
            bound.apply_defaults()
            calls.add(repr([*map(_content, bound.arguments.values()), [*case.keys]]))
            return function(*args, **options)

        names = self.bench.setup | {self.bench.function: spy}
        self.bench.caller.call(partial(value_of, case.code, names), case.keys)
        return calls or {case.code}

    def given_away(self, chosen: set[int]) -> set[int]:
        """Return the hidden cases that make no call but those that the `chosen` ones make.

        Once the `chosen` cases are in the handout, a student could pass these by looking answers
        up.
        """
        calls = {call for number in chosen for call in self.calls[number]}
        return {n for n, own in self.calls.items() if own <= calls} - self.pool.visible

    def add(self, number: int) -> bool:
        """Choose a hidden case for students to practise on, if it may be, and tell whether it is.

        It may not be if too much would be given away, or the practice cases be too many or too
        slow.
        """
        chosen = {*self.chosen, number}
        if number not in self.steps or len(chosen) > MOST_CASES:
            return False
        revealed = self.given_away(chosen)
        enough_stay_hidden = all(
            len(revealed.intersection(cases)) <= most for cases, most in self.pool.groups
        )
        is_quick = sum(self.steps[n] for n in chosen) < ALL_STEPS
        if enough_stay_hidden and is_quick and not revealed & self.pool.kept:
            self.chosen = chosen
        return number in self.chosen

    def add_first(self, numbers: Iterable[int]) -> None:
        """Choose the first of these cases that is new and may be chosen, if any may."""
        for number in numbers:
            if number not in self.chosen and self.add(number):
                return

    def spread(self) -> None:
        """Choose varied practice cases: each requirement's smallest, longest and middle ones."""
        orders = []
        for cases, _ in self.pool.groups:
            longest = sorted(cases, key=lambda number: -self.steps.get(number, 0))
            orders.append([cases, longest, cases[1:], cases[len(cases) // 2 :]])
        for one_each in zip(*orders):
            for order in one_each:
                self.add_first(order)

    def show_mistakes(self) -> None:
        """Add a few practice cases that each known mistake fails, and one to tell each two apart.

        The coach needs those to recognise a student's mistake.
        """
        for _, failing in self.pool.wrong:
            for order in (failing, failing[len(failing) // 2 :], failing[::-1]):
                if len(self.chosen.intersection(failing)) < EVIDENCE:
                    self.add_first(order[:30])
        for (_, one), (_, other) in combinations(self.pool.wrong, 2):
            if self.chosen.isdisjoint(differing := sorted({*one} ^ {*other})):
                self.add_first(differing[:20])

    def catch_mutants(self) -> None:
        """Add practice cases that catch small bugs which the chosen ones would let through.

        The bugs are mutants: copies of the model answer with one small edit each.
        """
        bench, at = self.bench, self.pool.answer.at
        chosen = [(self.cases[number], MOST_STEPS) for number in sorted(self.chosen)]
        parts = bench.inspect(at, self.text, chosen).parts()
        makers = expressions.edits, statements.edits
        edits = [edit for part in parts for make in makers for edit in make(part, [])]
        mutants = [*dict.fromkeys(text for tier, text in edits if tier == LIKELY)]
        quickest = sorted(self.steps, key=self.steps.__getitem__)

        def fails(number: int) -> bool:
            """Tell whether the mutant that is loaded fails that case."""
            return bench.run(self.cases[number], 400 + 4 * self.steps[number]).closeness < PASSED

        end = bench.work + WORK
        for text in mutants[:: len(mutants) // MOST_MUTANTS + 1]:
            if bench.load(at, text) and not any(fails(n) for n in quickest if n in self.chosen):
                stop = min(end, bench.work + WORK // 15)
                others = (n for n in quickest if n not in self.chosen and bench.work < stop)
                self.add_first(filter(fails, others))


def _content(value: Any) -> Any:
    """Return an argument in a form for comparing calls, in which 'ab' and ['a', 'b'] are equal.

    Two cases that differ only so count as one call, as knowing one's answer gives away the other's.
    """
    if isinstance(value, str | tuple):
        return [*value]
    return value.__name__ if inspect.isfunction(value) else value
