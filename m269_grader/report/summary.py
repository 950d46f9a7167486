"""The class as a whole: its marks, its pass rates and its mistakes."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from m269_grader.checks.result import Failure, NotRun
from m269_grader.report.diagnosis import NO_CAUSE, Diagnosis
from m269_grader.report.results import Result

Diagnosed = list[tuple[Result, Diagnosis]]


@dataclass
class FaultGroup:
    """The students whose code fails one check for the same first cause, and the first one's."""

    topic: str
    example: Diagnosis
    students: list[Result] = field(default_factory=list)


@dataclass
class CheckStatistics:
    """How the class did on one check. `passes` counts the students for each requirement."""

    name: str
    students: int = 0
    passes: Counter[str] = field(default_factory=Counter)
    by_cause: dict[str, FaultGroup] = field(default_factory=dict)

    def add(self, diagnosis: Diagnosis, result: Result) -> None:
        """Count how one student did on the check. Any fault counts once, under its first cause."""
        self.students += 1
        if diagnosis.check.is_test_cell:
            self.passes["every test in the cell"] += diagnosis.check.right
        else:
            for requirement in diagnosis.requirements:
                self.passes[requirement.name] += requirement.earned
        if diagnosis.is_faulty:
            waiting = f"it waits for {' and '.join(diagnosis.waits_for)} to be fixed"
            topic = waiting if diagnosis.waits_for else diagnosis.topic
            self.by_cause.setdefault(topic, FaultGroup(topic, diagnosis)).students.append(result)

    @property
    def groups(self) -> list[FaultGroup]:
        """The groups of students, the one with the most first."""
        return sorted(self.by_cause.values(), key=lambda group: -len(group.students))


def check_statistics(diagnosed: Diagnosed) -> list[CheckStatistics]:
    """Return the class's pass rates and faults for each check."""
    by_title: dict[str, CheckStatistics] = {}
    for result, diagnosis in diagnosed:
        if not diagnosis.check.review:
            title = diagnosis.mark.title
            by_title.setdefault(title, CheckStatistics(title)).add(diagnosis, result)
    return list(by_title.values())


class Lesson(NamedTuple):
    """Something to teach again: in which question it showed, what it is, and for how many."""

    question: str
    topic: str
    students: int


def lessons(checks: list[CheckStatistics], results: list[Result], fewest: int = 5) -> list[Lesson]:
    """Return the commonest first causes: all that over half of the class had, or the `fewest`.

    A fault that only follows from a faulty helper is counted there.
    """
    found = [
        Lesson(check.name, group.topic, len(group.students))
        for check in checks
        for group in check.groups
        if not group.example.waits_for
    ]
    by_hand = [mark for result in results for mark in result.marks if not mark.check]
    lost = Counter(m.title for m in by_hand if m.score is not None and m.score < m.out_of)
    found += [Lesson(title, "marks were lost", count) for title, count in lost.items()]
    half = sum(not result.problem for result in results) / 2
    vague = NO_CAUSE, f"it {NotRun.NOT_ATTEMPTED.value}"  # they say nothing about what to teach
    found.sort(key=lambda each: (each.topic in vague and each.students <= half, -each.students))
    return [each for rank, each in enumerate(found) if rank < fewest or each.students > half]


def slips(diagnosed: Diagnosed) -> Diagnosed:
    """Return the diagnoses of code that one small edit makes right, the costliest first."""
    with_slip = [
        (result, d) for result, d in diagnosed if d.fix and d.fix.is_slip and not d.repeats
    ]
    return sorted(with_slip, key=lambda pair: -pair[1].at_stake)


def differing(diagnosed: Diagnosed) -> dict[str, list[tuple[Failure, list[Result]]]]:
    """Return the work with full marks that differs on a new input: by title, then by how."""
    found: dict[str, dict[tuple[str, ...], tuple[Failure, list[Result]]]] = {}
    for result, diagnosis in diagnosed:
        if failure := diagnosis.check.differs:
            by_way = found.setdefault(diagnosis.mark.title, {})
            by_way.setdefault((failure.code, *failure.reprs), (failure, []))[1].append(result)
    return {title: sorted(x.values(), key=lambda pair: -len(pair[1])) for title, x in found.items()}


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
