"""Choosing the fix that a tutor would point at.

Listed cases are few, so some changes pass them by luck, and others hide the fault from a distance.
"""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from m269_coach.findings import pitfalls
from m269_coach.findings.evidence import OwnCode
from m269_coach.fixes.bench import PASSED
from m269_coach.fixes.edits.definition import Definition
from m269_coach.fixes.likeness import drift, has_foreign_call
from m269_coach.fixes.size import hunks, measure
from m269_coach.fixes.task import MOST_FOUND, Found
from m269_coach.fixes.trying import Screener, Version

MOST_DRIFT = 0.03  # away from the model answer's text, before a fix is suspect
PER_WORD = 0.02  # of drift, that a fix may have for being one word shorter


class Merit(NamedTuple):
    """How natural a change is. Less is better, and an earlier field counts for more."""

    new_smells: int
    is_suspect: bool  # of hiding the fault from a distance
    leaves_a_pitfall: bool  # such as a result that is dropped, which is likelier to be the fault
    lines: int  # a line that moves counts in both of its places
    oddness: float  # how far it drifts from the model answer, and how many words it changes


def _has_a_pitfall(definition: str) -> bool:
    """Tell whether some line of a definition can't do what it seems to."""
    return any(pitfalls.findings([OwnCode(Definition(definition).name, definition)]))


class Chooser:
    """Tries on every case the versions that pass the screen, and picks the best.

    First comes agreement with the model answer on new inputs, and then a fix's `Merit`.
    """

    def __init__(self, screener: Screener) -> None:
        self.screener, self.task = screener, screener.task
        self.fixes: dict[Version, tuple[int, Merit]] = {}  # each with the new cases that it fails

    @property
    def is_content(self) -> bool:
        """Whether there is a fix that gives no reason to look for a better one."""
        return any(not (failed or any(merit[:3])) for failed, merit in self.fixes.values())

    @property
    def _every_case(self) -> list[int]:
        """The numbers of all the cases, with the screen's first, as those fail soonest."""
        return [*self.screener.screen, *self.screener.listed, *self.screener.new]

    def consider(self, versions: Sequence[Version]) -> Iterator[Version]:
        """Look for a fix among some versions, and yield those that fail a case, even a new one."""
        screener = self.screener
        for version in sorted(versions, key=self._merit):
            if any(result.closeness < PASSED for result in screener.on_screen(version)):
                yield version
            elif failed := screener.failures(version, screener.listed):
                screener.add_to_screen(failed)
                yield version
            else:
                fix = self._without_dead_branch(self._without_needless_edits(version))
                failed = screener.failures(fix, screener.new, most=len(screener.new))
                if not self._breaks(fix, failed):
                    self.fixes[fix] = len(failed), self._merit(fix)
                if not failed:
                    return
                screener.add_to_screen(failed[:1])
                yield fix

    def _breaks(self, fix: Version, failed: list[int]) -> bool:
        """Tell whether the student's code passes one of the new cases that a fix has `failed`."""
        typed = Version(fix.start, fix.texts[:1])
        return len(self.screener.failures(typed, failed, most=len(failed))) < len(failed)

    def _merit(self, version: Version) -> Merit:
        """Return how natural a version's change is, going by its text alone."""
        start, model = self.task.starts[version.start], self.screener.model_text
        size, moved = measure(start.typed, version.text), drift(start.text, version.text, model)
        smells_before = self.screener.smells(Version(version.start, [start.text]))
        has_drifted = moved > MOST_DRIFT and (size.added, size.removed) != (1, 1)
        keeps_the_stub = "NotImplementedError" in version.text
        return Merit(
            new_smells=max(self.screener.smells(version) - smells_before, 0),
            is_suspect=has_drifted
            or keeps_the_stub
            or has_foreign_call(start.text, version.text, model),
            leaves_a_pitfall=_has_a_pitfall(version.text),
            lines=max(size.new_lines, size.old_lines, len(hunks(start.typed, version.text))),
            oddness=moved + PER_WORD * size.words,
        )

    def _without_needless_edits(self, fix: Version) -> Version:
        """Return the least part of a fix that passes every case, which may be all of it."""
        screener, every = self.screener, self._every_case
        parts = (part for size in (1, 2) for part in fix.parts(size) if part.text != fix.text)
        return next((x for x in parts if screener.load(x) and not screener.failures(x, every)), fix)

    def _without_dead_branch(self, fix: Version) -> Version:
        """Where a fix makes an `if` never true, drop that `if` instead. The fault is inside it."""
        screener, code = self.screener, Definition(fix.text)
        typed, every = fix.texts[0].split("\n"), self._every_case
        for branch in code.statements:
            if not isinstance(branch, ast.If) or branch.orelse:
                continue
            rows = code.line_range(branch)
            if code.lines[rows.start] in typed or len(rows) == 1:
                continue
            rest = "\n".join(line for row, line in enumerate(code.lines) if row not in rows)
            shorter = Version(fix.start, [*fix.texts[:-1], rest], fix.cost)
            first_line = code.lines[branch.body[0].lineno - 1].strip()
            if (
                screener.load(shorter)
                and screener.is_small(shorter)
                and not screener.failures(shorter, every)
                and first_line not in screener.lines_run(fix, every)
            ):
                return shorter
        return fix

    def best_fixes(self) -> list[Found]:
        """Return the best few of the versions that pass every listed case."""
        best = sorted(self.fixes, key=self.fixes.__getitem__)[:MOST_FOUND]
        return [Found(each.start, each.texts[1:]) for each in best]
