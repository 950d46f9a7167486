"""The class as a whole: its marks, its pass rates and its mistakes."""

import math
from collections import Counter
from dataclasses import dataclass, field

from m269_grader.report.diagnosis import Diagnosis, diagnose
from m269_grader.report.results import Result


@dataclass
class Group:
    """Students whose function fails in the same way. `example` is the first of them."""

    example: Diagnosis
    students: list[Result] = field(default_factory=list)


@dataclass
class Function:
    """How the class did on one check. `passes` counts the students for each requirement."""

    name: str
    students: int = 0
    passes: Counter[str] = field(default_factory=Counter)
    found: dict[object, Group] = field(default_factory=dict)

    @property
    def groups(self) -> list[Group]:
        """The ways in which it fails, commonest first."""
        return sorted(self.found.values(), key=lambda group: -len(group.students))


def functions(results: list[Result]) -> list[Function]:
    """Return the pass rates and the mistakes of each checked function."""
    found: dict[str, Function] = {}
    for result in results:
        for each in diagnose(result):
            function = found.setdefault(each.mark.title, Function(each.mark.title))
            function.students += 1
            for verdict in each.verdicts:
                function.passes[verdict.name] += verdict.earned
            if not each.is_right:
                behaviour = each.mark.check.behaviour if each.mark.check else ""
                key = " ".join(each.waits_for) or each.not_run or behaviour
                function.found.setdefault(key, Group(each)).students.append(result)
    return list(found.values())


def commonest(found: list[Function], most: int = 3) -> list[Group]:
    """Return the mistakes that most students made themselves, if more than one did."""
    groups = [group for function in found for group in function.groups if len(group.students) > 1]
    own = [group for group in groups if not (group.example.waits_for or group.example.not_run)]
    return sorted(own, key=lambda group: -len(group.students))[:most]


def histogram(results: list[Result], out_of: float) -> dict[str, int]:
    """Count the graded students in bands, by each band's lowest mark. Full marks stand alone."""
    width = max(1, math.ceil(out_of / 10))
    labels = [*map(str, range(0, math.ceil(out_of), width)), f"{out_of:g}"]
    marks = (result.so_far for result in results if not result.problem)
    counts = Counter(labels[-1 if each >= out_of else int(each // width)] for each in marks)
    return {label: counts[label] for label in labels}
