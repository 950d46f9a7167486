"""Dealing a class to a number of tutors, where the choice is ours.

Students stay with the tutor whom they had in the last deal to that number. Identical answers go to
one tutor, so that they get one mark, even if the rest of a student's work is with another.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

from m269_grader.gradebook.ledger import Event
from m269_grader.marking.answers import Answer, Answers


class Deal:
    """Which tutor marks each student, and each group of identical answers.

    `last` is what was `stored` when the class was last shared out, so that nobody changes tutor.

    >>> last = {"tutors": 2, "students": {"s1": "tutor-2"}, "groups": {}}
    >>> Deal(2, last).students, Deal(3, last).students
    ({'s1': 'tutor-2'}, {})
    """

    def __init__(self, count: int, last: Event) -> None:
        self.tutors = [f"tutor-{number}" for number in range(1, count + 1)]
        last = last if last.get("tutors") == count else {}
        self.students: dict[str, str] = dict(last.get("students", {}))  # each one's tutor
        self.groups: dict[str, str] = dict(last.get("groups", {}))  # and each group's

    @property
    def stored(self) -> Event:
        """The deal, as plain data."""
        return {"tutors": len(self.tutors), "students": self.students, "groups": self.groups}

    def add(self, answers: Answers, by_hand: Sequence[str]) -> None:
        """Give each new student a tutor. `by_hand` has the questions that always need a marker."""
        groups_of = _groups_by_student(answers, by_hand)
        fair_load, load = len(groups_of) / len(self.tutors), Counter(self.students.values())
        for student in sorted(groups_of.keys() & self.students.keys()):  # they may have new answers
            for group in groups_of[student]:
                self.groups.setdefault(group, self.students[student])
        bundles = defaultdict[tuple[str, ...], list[str]](list)  # alike in every answer
        for student, groups in sorted(groups_of.items()):
            bundles[tuple(groups) or (student,)].append(student)
        for students in sorted(bundles.values(), key=len, reverse=True):
            groups = groups_of[students[0]]
            tutor = self._choose_tutor(groups, load, fair_load)
            newcomers = [student for student in students if student not in self.students]
            self.students |= dict.fromkeys(newcomers, tutor)
            load[tutor] += len(newcomers)
            for group in groups:
                self.groups.setdefault(group, tutor)

    def _choose_tutor(self, groups: list[str], load: Counter[str], fair_load: float) -> str:
        """Choose a tutor for a student, keeping identical answers together and the loads even.

        `groups` are the sets of identical answers that the student's are in. A tutor who has them
        all is chosen, or else the least busy, preferring one with some and under a fair load.

        A tutor is suitable if they have some of the groups and less than a fair load.
        """
        owners = {self.groups.get(group, "") for group in groups}
        if len(owners) == 1 and "" not in owners:
            return owners.pop()
        suitable = [tutor for tutor in self.tutors if tutor in owners and load[tutor] < fair_load]
        return min(suitable or self.tutors, key=load.__getitem__)

    def tutor_of(self, column: str, answer: Answer, /) -> str:
        """Return who marks an answer."""
        return self.groups.get(_group_name(column, answer), self.students[answer.student])


def _groups_by_student(answers: Answers, by_hand: Sequence[str]) -> dict[str, list[str]]:
    """Return the groups of identical answers that each student's hand-marked answers are in.

    A group goes to one tutor, so that it gets one mark. Blank answers are left out.
    """
    groups_of = {
        answer.student: list[str]() for to_question in answers.values() for answer in to_question
    }
    for column in by_hand:
        for answer in answers[column]:
            if answer.automatic is None:
                groups_of[answer.student].append(_group_name(column, answer))
    return groups_of


def _group_name(column: str, answer: Answer) -> str:
    """Return a name for an answer's group that no other question's group has."""
    return f"{column} {answer.group}"
