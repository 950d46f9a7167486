"""The class as a whole: its marks, its pass rates and its mistakes."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from m269_grader.checks.result import NotRun
from m269_grader.report import changes
from m269_grader.report.diagnosis import Diagnosis
from m269_grader.report.results import Result

Diagnosed = list[tuple[Result, Diagnosis]]


@dataclass
class FaultGroup:
    """Students whose code fails one check in the same way. `example` is the first one's."""

    title: str
    example: Diagnosis
    students: list[Result] = field(default_factory=list)


@dataclass
class CheckStatistics:
    """How the class did on one check. `passes` counts the students for each requirement."""

    name: str
    students: int = 0
    passes: Counter[str] = field(default_factory=Counter)
    by_mistake: dict[str, FaultGroup] = field(default_factory=dict)
    by_behaviour: dict[str, FaultGroup] = field(default_factory=dict)  # those with no known mistake
    by_fix: dict[str, FaultGroup] = field(default_factory=dict)

    def add(self, diagnosis: Diagnosis, result: Result) -> None:
        """Count how one student did on the check, and put them in the groups for their faults."""

        def join(groups: dict[str, FaultGroup], key: str, title: str) -> None:
            """Add the student to the group with this key, starting it if they are the first."""
            groups.setdefault(key, FaultGroup(title, diagnosis)).students.append(result)

        self.students += 1
        for requirement in diagnosis.requirements:
            self.passes[requirement.name] += requirement.earned
        for mistake in diagnosis.mistakes:
            join(self.by_mistake, mistake.name, mistake.name)
        if diagnosis.is_faulty and not diagnosis.mistakes:
            check, title = diagnosis.check, _behaviour_in_words(diagnosis)
            fails_cases = not (diagnosis.waits_for or check.not_run or check.breach)
            join(self.by_behaviour, check.fingerprint if fails_cases else title, title)
        if diagnosis.fix:
            title = changes.in_words(diagnosis.fix)
            join(self.by_fix, title, title)


def _behaviour_in_words(diagnosis: Diagnosis) -> str:
    """Return the title for a group of students whose fault isn't a known mistake."""
    check = diagnosis.check
    if diagnosis.waits_for:
        return f"waits for {' and '.join(diagnosis.waits_for)} to be fixed"
    if check.breach:
        return "it breaks the rule about the method"
    if check.not_run:
        return f"it {check.not_run.value}"
    if shared := check.shared.removeprefix("In the hidden cases, ").rstrip("."):
        return f"no known mistake; {shared[0].lower()}{shared[1:]}"
    if diagnosis.first:
        return f"no known mistake; fails “{diagnosis.first.name}”"
    return "no known mistake"


def largest_first(groups: dict[str, FaultGroup]) -> list[FaultGroup]:
    """Return the groups of students, the one with the most first."""
    return sorted(groups.values(), key=lambda group: -len(group.students))


def check_statistics(diagnosed: Diagnosed) -> list[CheckStatistics]:
    """Return the class's pass rates and faults for each check."""
    by_title: dict[str, CheckStatistics] = {}
    for result, diagnosis in diagnosed:
        if not diagnosis.check.review:
            title = diagnosis.mark.title
            by_title.setdefault(title, CheckStatistics(title)).add(diagnosis, result)
    return list(by_title.values())


def commonest_faults(checks: list[CheckStatistics], most: int = 3) -> list[FaultGroup]:
    """Return the class's commonest faults, each with its students, for the class report.

    A fault needs two students or more. One that only follows from a faulty helper is left out, as
    is one whose students are mostly listed already for the same check.
    """
    groups = [g for check in checks for g in (*check.by_mistake.values(), *check.by_fix.values())]
    unnamed = [group for check in checks for group in check.by_behaviour.values()]
    groups += [g for g in unnamed if not (g.example.waits_for or g.example.check.not_run)]
    chosen, counted = list[FaultGroup](), set[tuple[str, str]]()
    for group in sorted(groups, key=lambda group: -len(group.students)):
        members = {(result.student, group.example.mark.title) for result in group.students}
        is_mostly_new = len(members - counted) > len(members) / 2  # or it's a fault in other words
        if len(members) > 1 and is_mostly_new:
            chosen.append(group)
            counted |= members
    return chosen[:most]


def slips(diagnosed: Diagnosed) -> Diagnosed:
    """Return the diagnoses of code that one small edit makes right, the costliest first."""
    with_slip = [(result, d) for result, d in diagnosed if d.fix and d.fix.is_slip]
    return sorted(with_slip, key=lambda pair: -pair[1].at_stake)


def awaiting_review(results: list[Result]) -> dict[str, dict[str, Result]]:
    """Return the students whose code a person must mark, grouped by what the grader lacks."""
    by_need: dict[str, dict[str, Result]] = {}
    for result in results:
        for review in result.reviews.values():
            by_need.setdefault(review.needs, {})[result.student] = result
    return by_need


def advice(results: Iterable[Result], needs: str) -> list[str]:
    """Return advice on how the instructor can get some work graded automatically after all.

    It is for the checks that were left for a person because the grader lacks `needs`.
    """
    reviews = (review for result in results for review in result.reviews.values())
    sentences = (review.advice for review in reviews if review.needs == needs and review.advice)
    return list(dict.fromkeys(sentences))


def histogram(results: list[Result], out_of: float) -> dict[str, int]:
    """Count the graded students in bands, by each band's lowest mark. Full marks stand alone."""
    width = max(1, math.ceil(out_of / 10))
    labels = [*map(str, range(0, math.ceil(out_of), width)), f"{out_of:g}"]
    totals = (result.so_far for result in results if not result.problem)
    counts = Counter(labels[-1 if total >= out_of else int(total // width)] for total in totals)
    return {label: counts[label] for label in labels}


def struggling(results: list[Result]) -> list[Result]:
    """Return the students with under half of the marks given so far, the lowest first."""
    shares = []
    for result in results:
        given = [mark for mark in result.marks if mark.score is not None]
        if out_of := sum(mark.out_of for mark in given):
            shares.append((sum(mark.score or 0 for mark in given) / out_of, result))
    return [result for share, result in sorted(shares, key=lambda pair: pair[0]) if share < 0.5]


def commonest_failures(results: list[Result], fewest: int = 3) -> list[tuple[str, str, int]]:
    """Return the ways in which most students lost marks, as a question, what happened, and a count.

    These are all that happened to over half of the class, made up to `fewest` with the next.
    """
    counts = Counter[tuple[str, str]]()
    for mark in (mark for result in results for mark in result.marks if mark.score is not None):
        if not mark.check:
            counts[mark.title, "lost marks"] += (mark.score or 0) < mark.out_of
        elif mark.check.not_run is NotRun.NOT_ATTEMPTED:
            counts[mark.title, "didn't attempt it"] += 1
        else:
            lost = (r for r in mark.check.requirements if r.marks and not r.earned)
            counts.update((mark.title, f"failed “{requirement.name}”") for requirement in lost)
    half = sum(not result.problem for result in results) / 2
    return [
        (title, what, count)
        for rank, ((title, what), count) in enumerate(counts.most_common())
        if count and (rank < fewest or count > half)
    ]


class MarkerStatistics(NamedTuple):
    """What one marker gave on one question."""

    marker: str
    scores: list[float]
    automatic_mean: float  # of the same students' automatic marks, to compare markers fairly


def marker_statistics(results: list[Result]) -> dict[str, list[MarkerStatistics]]:
    """Compare the markers of each question that has more than one, by the question's title."""
    given = defaultdict[str, dict[str, list[tuple[float, float]]]](dict)
    for result in results:
        automatic = sum(mark.automatic or 0 for mark in result.marks if not mark.is_written)
        for mark in result.marks:
            if mark.is_written and mark.score is not None and (mark.by or mark.automatic is None):
                pairs = given[mark.title].setdefault(mark.by or "Formgrader", [])
                pairs.append((mark.score, automatic))
    return {
        title: [
            MarkerStatistics(marker, [score for score, _ in pairs], fmean(a for _, a in pairs))
            for marker, pairs in sorted(by_marker.items())
        ]
        for title, by_marker in given.items()
        if len(by_marker) > 1
    }
