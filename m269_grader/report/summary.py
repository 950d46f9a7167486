"""The class as a whole: its marks, its pass rates and its mistakes."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean

from m269_grader.checks.result import NotRun
from m269_grader.report import changes
from m269_grader.report.diagnosis import Diagnosis
from m269_grader.report.results import Result

Diagnosed = list[tuple[Result, Diagnosis]]


@dataclass
class FaultGroup:
    """Students whose function fails in the same way. `example` is the first of them."""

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

    def add(self, each: Diagnosis, result: Result) -> None:
        """Count one student's function."""
        self.students += 1
        for verdict in each.requirements:
            self.passes[verdict.name] += verdict.earned
        places = [(self.by_mistake, name, name) for name, _ in each.mistakes]
        if each.is_faulty and not places:
            is_own = not (each.waits_for or each.check.not_run or each.check.breach)
            title = _behaviour(each)
            places.append((self.by_behaviour, each.check.fingerprint if is_own else title, title))
        if each.fix:
            places.append((self.by_fix, title := changes.in_words(each.fix), title))
        for groups, key, title in places:
            groups.setdefault(key, FaultGroup(title, each)).students.append(result)


def _behaviour(each: Diagnosis) -> str:
    if each.waits_for:
        return f"waits for {' and '.join(each.waits_for)} to be fixed"
    if each.check.breach:
        return "it breaks the rule about the method"
    if each.check.not_run:
        return f"it {each.check.not_run.value}"
    fails = [f"fails “{verdict.name}”" for verdict in [each.first] if verdict]
    shared = each.check.shared.removeprefix("In the hidden cases, ").rstrip(".")
    return "; ".join(["no known mistake", *([shared[0].lower() + shared[1:]] if shared else fails)])


def largest(groups: dict[str, FaultGroup]) -> list[FaultGroup]:
    """Return the groups, commonest first."""
    return sorted(groups.values(), key=lambda group: -len(group.students))


def functions(diagnosed: Diagnosed) -> list[CheckStatistics]:
    """Return the pass rates and the mistakes of each checked function."""
    found: dict[str, CheckStatistics] = {}
    for result, each in diagnosed:
        if not each.check.review:
            found.setdefault(each.mark.title, CheckStatistics(each.mark.title)).add(each, result)
    return list(found.values())


def commonest(found: list[CheckStatistics], most: int = 3) -> list[FaultGroup]:
    """Return the faults that most students made themselves, if more than one did."""
    groups = [g for each in found for g in (*each.by_mistake.values(), *each.by_fix.values())]
    others = [group for each in found for group in each.by_behaviour.values()]
    groups += [g for g in others if not (g.example.waits_for or g.example.check.not_run)]
    chosen, counted = list[FaultGroup](), set[tuple[str, str]]()
    for group in sorted(groups, key=lambda group: -len(group.students)):
        members = {(each.student, group.example.mark.title) for each in group.students}
        if 2 * len(members - counted) > len(members) > 1:  # or it's the same fault in other words
            chosen.append(group)
            counted |= members
    return chosen[:most]


def slips(diagnosed: Diagnosed) -> Diagnosed:
    """Return the functions that one small edit makes right, the costliest first."""
    found = [(result, each) for result, each in diagnosed if each.fix and each.fix.is_slip]
    return sorted(found, key=lambda pair: -pair[1].at_stake)


def held(results: list[Result]) -> dict[str, dict[str, Result]]:
    """Return the students whose code a person must mark, under what the grader lacks."""
    found: dict[str, dict[str, Result]] = {}
    for result in results:
        for each in result.held.values():
            found.setdefault(each.needs, {})[result.student] = result
    return found


def advice(results: Iterable[Result], needs: str) -> list[str]:
    """Return what the instructor can change, for the marks that are blank for want of `needs`."""
    holds = (review for each in results for review in each.held.values())
    return [
        *dict.fromkeys(review.advice for review in holds if review.needs == needs and review.advice)
    ]


def histogram(results: list[Result], out_of: float) -> dict[str, int]:
    """Count the graded students in bands, by each band's lowest mark. Full marks stand alone."""
    width = max(1, math.ceil(out_of / 10))
    labels = [*map(str, range(0, math.ceil(out_of), width)), f"{out_of:g}"]
    marks = (result.so_far for result in results if not result.problem)
    counts = Counter(labels[-1 if each >= out_of else int(each // width)] for each in marks)
    return {label: counts[label] for label in labels}


def struggling(results: list[Result]) -> list[Result]:
    """Return those who have under half of the marks that have been given, the lowest first."""
    shares = []
    for result in results:
        given = [each for each in result.marks if each.score is not None]
        if out_of := sum(each.out_of for each in given):
            shares.append((sum(each.score or 0 for each in given) / out_of, result))
    return [result for share, result in sorted(shares, key=lambda x: x[0]) if share < 0.5]


def hardest(results: list[Result], fewest: int = 3) -> list[tuple[str, str, int]]:
    """Return what most of the class failed, or else what the most did: where, what and how many."""
    counts = Counter[tuple[str, str]]()
    for mark in (each for result in results for each in result.marks if each.score is not None):
        if not mark.check:
            counts[mark.title, "lost marks"] += (mark.score or 0) < mark.out_of
        elif mark.check.not_run is NotRun.NOT_ATTEMPTED:
            counts[mark.title, "didn't attempt it"] += 1
        else:
            lost = (each for each in mark.check.requirements if each.marks and not each.earned)
            counts.update((mark.title, f"failed “{each.name}”") for each in lost)
    half, found = sum(not each.problem for each in results) / 2, (+counts).most_common()
    return [(*what, n) for at, (what, n) in enumerate(found) if at < fewest or n > half]


def markers(results: list[Result]) -> dict[str, list[tuple[str, list[float], float]]]:
    """For each question with several markers, give their scores and their students' other marks."""
    found = defaultdict[str, dict[str, list[tuple[float, float]]]](dict)
    for result in results:
        automatic = sum(each.automatic or 0 for each in result.marks if not each.is_written)
        for mark in (each for each in result.marks if each.is_written):
            if mark.score is not None and (mark.by or mark.automatic is None):
                pairs = found[mark.title].setdefault(mark.by or "Formgrader", [])
                pairs.append((mark.score, automatic))
    return {
        title: [
            (by, [x for x, _ in xs], fmean(y for _, y in xs)) for by, xs in sorted(each.items())
        ]
        for title, each in found.items()
        if len(each) > 1
    }
