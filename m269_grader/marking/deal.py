"""Dealing a class to a number of tutors, where the choice is ours.

Students stay with the tutor whom they had in the last deal to that number. Identical answers go to
one tutor, so that they get one mark, even if the rest of a student's work is with another.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

from m269_grader.gradebook.ledger import Event
from m269_grader.marking.answers import Answer, Answers


class Deal:
    """Who marks whom. `last` is what was `stored` for the deal before, if there was one."""

    def __init__(self, count: int, last: Event) -> None:
        self.tutors = [f"tutor-{n}" for n in range(1, count + 1)]
        last = last if last.get("tutors") == count else {}
        self.students: dict[str, str] = dict(last.get("students", {}))  # each one's tutor
        self.groups: dict[str, str] = dict(last.get("groups", {}))  # and each group's

    @property
    def stored(self) -> Event:
        """The deal, as plain data."""
        return {"tutors": len(self.tutors), "students": self.students, "groups": self.groups}

    def add(self, answers: Answers, by_hand: Sequence[str]) -> None:
        """Deal whoever is new. `by_hand` has the questions that always need a marker."""
        groups = {each.student: list[str]() for own in answers.values() for each in own}
        for column in by_hand:
            for each in (one for one in answers[column] if one.automatic is None):  # not blank
                groups[each.student].append(_group(column, each))

        fair, load = len(groups) / len(self.tutors), Counter(self.students.values())
        bundles = defaultdict[tuple[str, ...], list[str]](list)  # alike in every answer
        for student, own in sorted(groups.items()):
            bundles[tuple(own) or (student,)].append(student)
        for student in sorted(groups.keys() & self.students.keys()):  # they may have new answers
            for group in groups[student]:
                self.groups.setdefault(group, self.students[student])
        for students in sorted(bundles.values(), key=len, reverse=True):
            own, new = groups[students[0]], [s for s in students if s not in self.students]
            owners = {self.groups.get(group) for group in own}
            whole = [*owners] if len(owners) == 1 and None not in owners else []
            part = [each for each in self.tutors if each in owners and load[each] < fair]
            tutor = min(filter(None, whole or part or self.tutors), key=load.__getitem__)
            self.students |= dict.fromkeys(new, tutor)
            load[tutor] += len(new)
            for group in own:
                self.groups.setdefault(group, tutor)

    def tutor_of(self, column: str, answer: Answer, /) -> str:
        """Return who marks an answer."""
        return self.groups.get(_group(column, answer), self.students[answer.student])


def _group(column: str, answer: Answer) -> str:
    return f"{column} {answer.group}"
