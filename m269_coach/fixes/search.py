"""The search for a fix: a small change after which a function passes every case.

It tries single edits, likeliest first, and edits again the versions that came closest. It goes on
for as long as it keeps coming closer. If that gives no fix, the best version shows where to start.
"""

import heapq
import re
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import count, product
from math import inf
from time import monotonic, process_time

from m269_coach.fixes.choosing import Chooser
from m269_coach.fixes.edits.definition import LIKELY, POSSIBLE, UNLIKELY
from m269_coach.fixes.first_steps import FirstSteps
from m269_coach.fixes.proposing import Lessons, Proposals, change_of
from m269_coach.fixes.size import tokens
from m269_coach.fixes.task import Found, Task
from m269_coach.fixes.trying import Effect, Screener, Version, closeness
from m269_util import Caller, timer

# These are for code of up to SHORT tokens. Longer code has more edits, and gets more of each.
PATIENCE = 530  # edits to try without coming closer, or up to three times that if it is close
MOST_WORK = 8_000_000  # steps, in all
SHORT, LONG = 120, 265
MOST_ALIKE = 3  # versions that are edited further, of those that behave in one way
MOST_BEHIND = 0.1  # the closest version, for one to get a last edit
PROVEN = LIKELY - 1  # the tier of the edits that have helped another version
STUCK_SECONDS = 2  # for a loop in C, or a wait, which take no steps
WORD = re.compile(r"[^\W\d]\w*|\B=\B")


def search(task: Task, beat: Callable[[], object] = lambda: None) -> list[Found]:
    r"""Return a few fixes or else first steps, the best first. `beat` is a sign of life.

    >>> from m269_coach.fixes.bench import Snippet, Start
    >>> from m269_util import Case, Equals
    >>> code = "def next_number(n):\n    return n - 1"
    >>> cases = [Case(f"next_number({n})", Equals(n + 1)) for n in range(3)]
    >>> fixes = search(Task("next_number", "", [cases], [Start([Snippet(code)], 0, code)]))
    >>> print(fixes[0].texts[-1])
    def next_number(n):
        return n + 1
    """
    caller = Caller({}, is_watching=bool(task.fill))  # only in a notebook can a person interrupt
    screener = Screener(task, caller)
    is_stuck = watchdog(lambda: screener.work, beat)
    with warnings.catch_warnings(), caller.limited(is_stuck, scripted=True):
        warnings.simplefilter("ignore")
        sys.settrace(None)  # in a browser, `limited` traces every line; counted steps will do
        return Search(screener, timer(task.seconds)).run()


def watchdog(work: Callable[[], int], beat: Callable[[], object]) -> Callable[[], bool]:
    """Return a function that tells whether the `work` done has stood still for too long."""
    progress, since = 0, (process_time(), monotonic())

    def is_stuck() -> bool:
        """Tell whether one case has gone on for long without taking any counted step."""
        nonlocal progress, since
        if progress != work():
            progress, since = work(), (process_time(), monotonic())
        beat()
        computed, passed = process_time() - since[0], monotonic() - since[1]
        is_waiting = computed < passed / 50  # for something that may never come
        return (passed if is_waiting else computed) > STUCK_SECONDS

    return is_stuck


class Search:
    """One search. Its queue holds versions, each with the tier of its edits to try next."""

    def __init__(self, screener: Screener, is_late: Callable[[], bool]) -> None:
        self.screener, self.task, self.chooser = screener, screener.task, Chooser(screener)
        size = len(tokens("\n".join({start.typed for start in self.task.starts})))
        scale, effort = min(max(size, SHORT), LONG) / SHORT, self.task.effort
        self.patience = effort * PATIENCE * scale**2  # it has more edits, and more faults
        self.most_work = screener.work + effort * MOST_WORK * scale
        self.most_tries, self.closest = 1.5 * self.patience, 0.0
        self.is_hurried, self.proven_tries = False, 0
        self.is_late = is_late
        self.queue: list[tuple[float, int, int, Version]] = []
        self.order = count()
        self.proposals: dict[Version, Proposals] = {}
        self.lessons = Lessons()
        self.tried: set[tuple[int, str]] = set()
        self.kept: list[Version] = []  # those that came closer, but still fail
        self.fit: dict[Version, bool] = {}
        self.behaviours = Counter[object]()
        self.spent = Counter[str]()  # on each first edit

    @property
    def is_over(self) -> bool:
        """Whether the patience, the work or any time limit is used up."""
        is_spent = len(self.tried) > self.most_tries or self.screener.work > self.most_work
        return is_spent or (self.task.seconds < inf and self.is_late())

    def run(self) -> list[Found]:
        """Search until there is a fix that gives no reason to go on, or the search is over."""
        self.screener.put_heavy_cases_last()
        roots = [Version(number, [start.text]) for number, start in enumerate(self.task.starts)]
        for root in roots:
            if not self.screener.start_screen(root):
                return [Found(root.start, [])]
            self._is_fit(root)
            self._push(root, LIKELY)
        while self.queue and not (self.is_over or self.chooser.is_content):
            self._hurry_the_roots()
            rank, _, tier, version = heapq.heappop(self.queue)
            if not self._is_fit(version):
                continue
            if self._rank(version, tier) > rank:
                self._push(version, tier)
                continue
            self.spent.update(version.texts[1:2] if tier > PROVEN else [])
            for failed in self.chooser.consider([*self._try_edits(version, tier)]):
                self._keep(failed)
            if self.chooser.fixes:  # look only a little further, for a better one
                self.most_tries = min(self.most_tries, len(self.tried) + self.patience)
                self.closest = 1
            if tier < UNLIKELY:
                self._push(version, tier + 1)
        return self.chooser.best_fixes() or self._first_steps(roots)

    def _first_steps(self, roots: list[Version]) -> list[Found]:
        """Return where to start. If the screen's faults show nowhere, try the code's others."""
        is_late = timer(self.task.seconds / 5)
        found = FirstSteps(self.screener, roots, is_late).find(self.kept)
        if found[0].texts or is_late() or not self.screener.screen_other_faults(roots[0]):
            return found
        closer = Search(self.screener, is_late).single_edits_that_help(roots)
        return FirstSteps(self.screener, roots, is_late).find(closer)

    def single_edits_that_help(self, roots: list[Version]) -> list[Version]:
        """Return the versions that come closer, or pass the screen, with one likely edit."""
        for tier, root in product((LIKELY, POSSIBLE), roots):
            passing = [*self._try_edits(root, tier)]
            self.kept += passing
        return self.kept

    def _hurry_the_roots(self) -> None:
        """Before the search runs out, or if it has a fix to better, try the last single edits."""
        is_due = self.chooser.fixes or len(self.tried) > self.most_tries - self.patience / 2
        if is_due and not self.is_hurried:
            self.is_hurried = True
            self.most_tries = max(self.most_tries, len(self.tried) + self.patience)
            self.queue = sorted((self._rank(v, tier), n, tier, v) for _, n, tier, v in self.queue)

    def _rank(self, version: Version, tier: int) -> float:
        """Return when to try a `tier` of edits on a version of the student's code, lowest first.

        The code as it was comes early. Versions that are already edited go by how near they are to
        passing, and by how likely their edits are.
        """
        if not version.edits and version.start < 2:
            return tier - 10 if tier < UNLIKELY or self.is_hurried else -0.45
        spent = self.spent[version.texts[1]] if version.edits else 0  # or one would take it all
        oddness = 0.04 * (version.cost + spent) + 0.15 * version.smells
        lateness = 0.12 * tier
        if tier == PROVEN:  # well ahead at first, but they mustn't crowd out every new edit
            lateness = min(self.proven_tries / self.patience, 0.15) - 0.2
        return lateness + oddness - closeness(self.screener.on_screen(version))

    def _push(self, version: Version, tier: int) -> None:
        """Queue a version, to have that tier of its edits tried."""
        heapq.heappush(self.queue, (self._rank(version, tier), next(self.order), tier, version))

    def _edits(self, parent: Version, tier: int) -> Iterator[tuple[str, int]]:
        """Yield the texts to try now, each with the tier that its edit first had."""
        if tier == PROVEN:
            yield from self.lessons.helpful_edits(parent)
            return
        if parent not in self.proposals:
            self.proposals[parent] = Proposals(self.screener, parent)
        yield from ((text, tier) for text in self.proposals[parent].of_tier(tier))

    def _try_edits(self, parent: Version, tier: int) -> Iterator[Version]:
        """Try one tier of edits on a version, and yield those that pass the whole screen.

        An edit that only comes closer is queued, to be edited again.
        """
        is_last = parent.edits + 1 == self.task.most_edits
        self.screener.on_screen(parent)
        for text, own_tier in self._edits(parent, tier):
            if (parent.start, text) in self.tried:
                continue
            if parent.edits and change_of(parent, text) in self.lessons.harmful:
                continue
            if self.is_over:
                return
            self.tried.add((parent.start, text))
            self.proven_tries += tier == PROVEN
            child = Version(parent.start, [*parent.texts, text], parent.cost + own_tier + 1)
            child.smells = max(parent.smells - 1, 0)  # at best, until they are counted
            effect = self.screener.effect(child, parent, must_pass=is_last)
            if effect is Effect.BETTER and child.failing:
                self.lessons.add_helpful(parent, child, own_tier)
                self._keep(child)
            elif effect is Effect.BETTER and self.screener.is_small(child):
                yield child
            elif effect is Effect.NONE and tier == LIKELY and self._is_cleaner(child, parent):
                self._keep(child)
            elif effect is Effect.WORSE and child.has_new_error(parent):
                self.lessons.harmful.add(change_of(parent, text))

    def _keep(self, version: Version) -> None:
        """Queue a version that isn't yet a fix, to be edited further, unless others are like it."""
        results = self.screener.on_screen(version)
        behaviour = version.smells, *((result.summary, result.steps) for result in results)
        if (alike := self.behaviours[behaviour]) == MOST_ALIKE:
            return
        self.behaviours[behaviour] += 1
        self.kept.append(version)
        if closeness(results) > self.closest and self._is_fit(version):
            self.closest = closeness(results)
            more = self.patience * (1 + 5 * max(self.closest - 0.6, 0))
            self.most_tries = max(self.most_tries, len(self.tried) + more)
        has_one_left = version.edits == self.task.most_edits - 1
        if has_one_left and closeness(results) < self.closest - MOST_BEHIND:
            return
        if version.edits < self.task.most_edits:
            version.cost += 2 * alike
            self._push(version, PROVEN)

    def _is_fit(self, version: Version) -> bool:
        """Tell whether a version is small, and count its smells. That is slow, so it is put off."""
        if version not in self.fit:
            self.fit[version] = not version.edits or self.screener.is_small(version)
            version.smells = self.screener.smells(version)
        return self.fit[version]

    def _is_cleaner(self, child: Version, parent: Version) -> bool:
        """Tell whether an edit removed a sign of a slip, so that it is worth editing further.

        Such a sign, or smell, is an unused variable, say. Code with two slips may do no better on
        the cases until both are fixed.
        """
        is_shorter = child.text.count("\n") < parent.text.count("\n")
        if not parent.smells or child.edits == self.task.most_edits or is_shorter:
            return False
        if sorted(WORD.findall(child.text)) == sorted(WORD.findall(parent.text)):
            return False  # the same names are read and assigned, and counting smells is slow
        child.smells = self.screener.smells(child)
        return child.smells < parent.smells
