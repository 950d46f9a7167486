"""Where to start, when no whole fix is found: a change that puts a case right and breaks none.

Many edits put one case right by luck. But if a change comes near to a fix, each of its parts is
probably at a fault. So the versions that came closest are the *guides*, and their parts are tried.
A lucky part tends to be long, to add a statement, or to keep some of the code from running.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import islice

from m269_coach.fixes.bench import PASSED, Result
from m269_coach.fixes.likeness import has_foreign_call
from m269_coach.fixes.size import hunks, measure, tokens
from m269_coach.fixes.task import MOST_FOUND, Found
from m269_coach.fixes.trying import FAILING, PASSING, Screener, Version

MOST_GUIDES, MOST_FINALISTS = 16, 5
MOST_CUT_OFF = 3  # lines. A step that keeps more from running only gets round the code
MOST_LISTED, MOST_NEW = 40, 25  # cases, on which they are compared
MOST_WORK = 1_500_000  # on the guides, again on their parts, and again on the other cases
RETURNED_VALUE = re.compile(r"""(?m)\breturn +(-?[\d.]+|'[^']*'|"[^"]*") *(?:#.*)?$""")


class FirstSteps:
    """Compares the versions that a search has left, within some work and until it `is_late`."""

    def __init__(
        self, screener: Screener, roots: Sequence[Version], is_late: Callable[[], bool]
    ) -> None:
        self.screener, self.roots, self.is_late = screener, roots, is_late
        listed, new = screener.listed[:MOST_LISTED], screener.new[:MOST_NEW]
        self.cases = [*dict.fromkeys([*screener.screen, *listed, *new])]
        self.start = screener.work
        self.parts: dict[str, Version] = {}  # by their text, as guides share many

    def find(self, closer: Sequence[Version]) -> list[Found]:
        """Return the likeliest first steps, and then the best of the roots as it stands."""
        scores: dict[Version, float] = {}
        for guide in self._guides(closer):
            for step in self._steps_in(guide):
                scores.setdefault(step, _promise(guide, self.cases) - self._oddness(step))
            if self.screener.work > self.start + 2 * MOST_WORK or (scores and self.is_late()):
                break
        safe = filter(self._breaks_no_other, sorted(scores, key=lambda step: -scores[step]))
        finalists = [*islice(safe, MOST_FINALISTS)]
        cut_off = {step: self._lines_cut_off(step) for step in finalists}
        finalists = [step for step in finalists if cut_off[step] <= MOST_CUT_OFF]
        finalists.sort(key=lambda step: 0.1 * min(cut_off[step], 2) - scores[step])
        steps = [Found(each.start, [each.text], is_whole=False) for each in finalists[:MOST_FOUND]]
        root = max(self.roots, key=lambda version: len(self._passed(version)))
        return [*steps, Found(root.start, [], is_whole=False)]

    def _passed(self, version: Version) -> set[int]:
        """Return the numbers of the cases that a version passes."""
        if untried := [number for number in self.cases if number not in version.results]:
            self.screener.failures(version, untried, most=len(untried))
        return {n for n in self.cases if n in version.results} - {*version.failing}

    def _breaks_no_other(self, step: Version) -> bool:
        """Tell whether a step keeps the listed cases that weren't compared, while there is time."""
        screener, root = self.screener, self.roots[step.start]
        if screener.work > self.start + 3 * MOST_WORK or self.is_late():
            return True  # whoever asked for the search confirms it anyway
        others = screener.listed[MOST_LISTED:]
        if untried := [number for number in others if number not in root.results]:
            screener.failures(root, untried, most=len(untried))
        passed = [n for n in others if n in root.results and root.results[n].closeness == PASSED]
        return not screener.failures(step, passed)

    def _guides(self, closer: Sequence[Version]) -> list[Version]:
        """Return the versions that came closest, the best first."""
        screen, guides = self.screener.screen[: FAILING + PASSING], list[Version]()
        likely = sorted(closer, key=lambda each: -_promise(each, screen))[: 2 * MOST_GUIDES]
        for version in likely:
            version.smells = self.screener.smells(version)
        for version in sorted(likely, key=lambda each: -_promise(each, screen))[:MOST_GUIDES]:
            has_time = self.screener.work < self.start + MOST_WORK and not self.is_late()
            if has_time or len(guides) < 2:
                self._passed(version)
                guides.append(version)
        return sorted(guides, key=lambda each: -_promise(each, self.cases))

    def _steps_in(self, guide: Version) -> Iterator[Version]:
        """Yield the smallest parts of a guide's change that put a case right, and break none."""
        before = self._passed(self.roots[guide.start])
        self.parts.setdefault(guide.text, guide)
        for size in (1, 2, 3):
            parts = [self.parts.setdefault(part.text, part) for part in guide.parts(size)]
            parts = [part for part in parts if not self._is_contrived(part)]
            parts = [
                part for part in parts if self.screener.load(part) and self.screener.is_small(part)
            ]
            parts = [part for part in parts if before <= self._passed(part)]
            listed = self.screener.listed
            if steps := [x for x in parts if (self._passed(x) - before).intersection(listed)]:
                yield from steps
                return

    def _oddness(self, step: Version) -> float:
        """Return how unlike the mending of a slip a step's text is."""
        root = self.roots[step.start]
        changes = hunks(root.text, step.text)
        return (
            0.02 * measure(root.text, step.text).words
            + 0.05 * len(changes)
            + 0.1 * sum(change.start == change.end for change in changes)
            + 0.1 * max(self.screener.smells(step) - root.smells, 0)
            + 0.1 * has_foreign_call(root.text, step.text, self.screener.model_text)
        )

    def _is_contrived(self, step: Version) -> bool:
        """Tell whether a step could put a case right wherever the fault is."""
        own, model = self.roots[step.start].text, self.screener.model_text
        odd_defaults = _numbers_in_def(step.text) - _numbers_in_def(own) - _numbers_in_def(model)
        return bool(odd_defaults) or _rewrites(step) or _hard_codes(own, step.text, model)

    def _lines_cut_off(self, step: Version) -> int:
        """Count the lines that ran before a step, and are still there but never run after it."""
        screen = self.screener.screen
        before, after = (self.screener.lines_run(x, screen) for x in (self.roots[step.start], step))
        return len(before.intersection(map(str.strip, step.text.split("\n"))) - after)


def _rewrites(step: Version) -> bool:
    """Tell whether a step puts other code in place of several lines, none of which it resembles."""
    lines = step.texts[0].split("\n")
    for start, end, new in hunks(step.texts[0], step.text):
        old_words, new_words = tokens("\n".join(lines[start:end])), tokens("\n".join(new))
        if end - start > 1 and new and SequenceMatcher(None, old_words, new_words).ratio() < 0.5:
            return True
    return False


def _hard_codes(before: str, after: str, model: str) -> bool:
    """Tell whether a change adds a `return` of some value that only a case could have suggested.

    >>> _hard_codes("return ids[k]", "return 'A'", model="return bike")
    True
    >>> _hard_codes("return 'a'", "return 'A'", ""), _hard_codes("return k", "return -1", "")
    (False, False)
    """
    old, new = RETURNED_VALUE.findall(before), RETURNED_VALUE.findall(after)
    known = {"0", "1", *re.findall(r"\w+", f"{before} {model}")}
    words = {word for value in {*new} - {*old} for word in re.findall(r"\w+", value)}
    return len(new) > len(old) and not words <= known


def _numbers_in_def(text: str) -> set[str]:
    """Return the numbers in the first line of a definition."""
    return {*re.findall(r"\b\d+", text.partition("\n")[0])}


def _promise(version: Version, cases: Sequence[int]) -> float:
    """Return how near a version is to passing these cases, less how unlikely its edits are."""
    scores = [version.results.get(number, Result(0, "", 0)).closeness for number in cases]
    near = sum(score if score == PASSED else score * 0.5 for score in scores) / len(scores)
    return near - 0.01 * version.cost - 0.03 * version.smells
