"""Simulated terms, in which marking, grading and kills come in any order.

Every mark and comment is unlike any other, so what is exported shows which work it was given for.
"""

import re
import shutil
import zipfile
from collections import defaultdict
from contextlib import suppress
from itertools import count
from random import Random

import pytest
from sqlalchemy.orm import Session

from m269_grader.course import files
from m269_grader.gradebook.ledger import Ledger
from m269_grader.marking.server import Marking
from tests.grader.deriving import courses
from tests.grader.gradebook.tiny import TinyCourse
from tests.grader.marking.classes import Tab, Tutor, exported
from tests.grader.marking.essays import type_in
from tests.helpers import folder_of, mark_by_hand, words

STUDENTS = ["1", "2", "3", "4"]
OUT_OF = 1000


class Killed(BaseException):
    pass


@pytest.fixture
def essay(plain_course, tmp_path, runner):
    cell = courses.labelled("why", "Because.", OUT_OF, "markdown", grade=True, solution=True)
    return TinyCourse(plain_course("essay", lab=[cell]), tmp_path, runner)


class Term:
    """The staff's actions, and a record of what they gave to each text that they saw."""

    def __init__(self, essay, random):
        self.essay, self.course = essay, essay.root
        self.random, self.numbers = random, count(1)
        self.given = defaultdict(set)  # by text: scores, comments and the words of items
        self.worth = defaultdict(set)  # by an item's words, all that it has been worth
        self.texts, self.tutors, self.files = {}, {}, []
        self.writes_left = None  # before the kill
        self.checked = 0
        self.hand_in(*STUDENTS)
        self.marking = Marking(essay.assignment)
        self.tabs = [self.new_tab(), self.new_tab()]

    def run(self, command, *options):
        if command == "grade":
            done = self.essay.grade_from(*options)
        else:
            done = self.essay.run(command, *options)
        assert done.status in (0, 1), done.text

    def new_tab(self):
        return Tab(self.course, marking=self.marking)

    def through_a_kill(self, act):
        """Perhaps kill it at some write, let a marker go on meanwhile, and then do it again."""
        if self.random.random() < 0.3 and hasattr(self, "tabs"):
            self.writes_left = self.random.randrange(self.random.choice([3, 12]))
            with suppress(Killed):
                act()
            self.writes_left = None
            self.marking = Marking(self.essay.assignment)
            for each in self.tabs:
                each.marking = self.marking
            (tab := self.random.choice(self.tabs)).send(*self.changes(tab))
        act()

    def hand_in(self, *students):
        """Some go back to an earlier text, or write the same as another."""
        contents = {}
        for each in students or [self.random.choice(STUDENTS)]:
            self.texts[each] = f"Essay {self.random.randrange(6)}."
            contents[f"{each}/lab.ipynb"] = self.essay.notebook(why=self.texts[each])
        folder = folder_of(self.course, contents, f"handed-{next(self.numbers)}")
        self.through_a_kill(lambda: self.run("grade", folder))

    def changes(self, page):
        """Return a score, an item or a comment, or a score with a comment, for some answer."""
        student, answer = self.random.choice([*page.answers("why").items()])
        number, found = next(self.numbers), []
        kind = self.random.choice(["score", "item", "comment", "score and comment"])
        if "score" in kind:
            found.append(page.change("mark", student, column="why", items=[], score=number))
            self.given[answer["text"]].add(number)
        if kind == "item":
            found.append(self.edit(page, f"item{number}"))
            found.append(page.change("mark", student, column="why", items=[f"item{number}"]))
            self.given[answer["text"]].add(f"item{number}")
        if "comment" in kind:
            base = page.data["state"]["comments"].get("why", {}).get(student, "")
            facts = {"column": "why", "text": f"note{number}", "base": base}
            found.append(page.change("comment", student, **facts))
            self.given[answer["text"]].add(f"note{number}")
        state = page.data["state"]  # as when the page was opened, so it is often out of date
        saw = state["marks"].get("why", {}).get(student, {})
        saw = saw | {"comment": state["comments"].get("why", {}).get(student, "")}
        if isinstance(page, Tab) and kind != "score and comment" and not any(saw.values()):
            found[-1]["saw"] = saw
        return found

    def edit(self, page, item, **facts):
        self.worth[item].add(marks := next(self.numbers))
        facts |= {"item": item, "text": item, "marks": marks, "is_cap": False}
        return page.change("item", column="why", **facts)

    def mark_in_a_tab(self):
        changes = self.changes(tab := self.random.choice(self.tabs))
        self.through_a_kill(lambda: tab.send(*changes))

    def reload_a_tab(self):
        self.tabs[self.random.randrange(2)] = self.new_tab()

    def edit_the_rubric(self):
        tab = self.random.choice(self.tabs)
        for item in self.random.sample(items := tab.items("why"), min(1, len(items))):
            tab.send(self.edit(tab, item, removed=self.random.random() < 0.3))

    def clear_a_flag(self):
        """Do so without looking at the marks, from a page that may be stale."""
        for student in (tab := self.random.choice(self.tabs)).answers("why"):
            tab.do("flag", student, column="why", on=False)

    def look_again(self):
        """Give a flagged student a new score, and no comment, which lets the flag be cleared."""
        state = (tab := self.new_tab()).data["state"]
        for student in state["flags"][:1]:
            self.given[tab.answers("why")[student]["text"]].add(number := next(self.numbers))
            base = state["comments"].get("why", {}).get(student, "")
            tab.do("mark", student, column="why", items=[], score=number)
            tab.do("comment", student, column="why", text="", base=base)
            tab.do("flag", student, column="why", on=False)

    def settle_a_clash(self):
        for clash in (tab := self.new_tab()).data["state"]["clashes"][:1]:
            tab.do("settle", student=clash["student"], clash=clash["id"], on=True)

    def split(self):
        folder = self.course.parent / "tutors"
        self.through_a_kill(
            lambda: self.run("mark", "--split", self.random.choice([1, 2, 2]), "--output", folder)
        )
        for path in sorted(folder.glob("*.html")):
            tutor = self.tutors.setdefault(path, Tutor(path))
            if self.random.random() < 0.7:
                tutor.reload()

    def mark_as_a_tutor(self):
        for tutor in self.tutors.values():
            tutor.changes += self.changes(tutor)
            self.files.append(tutor.save(f"saved-{next(self.numbers)}"))

    def copy_the_workbook(self):
        self.run("grade")
        path = self.course.parent / f"copy-{next(self.numbers)}.xlsx"
        shutil.copy(self.course / "reports/ps1/marks.xlsx", path)
        type_in(path, **{(student := self.random.choice(STUDENTS)): (number := next(self.numbers))})
        self.given[self.texts[student]].add(number)
        self.files.append(path)

    def merge(self):
        if paths := self.random.sample(self.files[-5:], min(2, len(self.files))):
            self.through_a_kill(lambda: self.run("mark", "--from", *paths))

    def mark_in_formgrader(self):
        student, number = self.random.choice(STUDENTS), next(self.numbers)
        self.given[self.texts[student]].add(number)
        mark_by_hand(self.course, student, "why", number, "ps1", stem="lab")

    def export(self):
        said, filled = exported(self.course, STUDENTS, "ps1", OUT_OF)
        lists = re.findall(r"(?m)^(?:Flagged|Markers disagree).*\n((?: .*\n)+)", said)
        listed = re.findall(r"(?m)^ +\((\d)\)", "".join(lists))
        with zipfile.ZipFile(self.course.parent / "out-feedback.zip") as packed:
            pages = {name[0]: words(packed.read(name).decode()) for name in packed.namelist()}
        for student in (each for each in STUDENTS if filled[each] and each not in listed):
            page, given = pages[student], self.given[self.texts[student]]
            assert self.texts[student] in page
            assert {*re.findall(r"(?:note|item)\d+", page)} <= given
            items = re.findall(r"item\d+", page)
            # An answer whose only item has been removed is left with 0.
            assert float(filled[student]) in (self.worth[items[0]] if items else {0, *given})
            self.checked += 1


ACTIONS = {
    Term.mark_in_a_tab: 5,
    Term.hand_in: 2,
    Term.mark_as_a_tutor: 3,
    Term.merge: 3,
    Term.export: 3,
    Term.clear_a_flag: 3,
    Term.look_again: 2,
    Term.split: 1,
    Term.reload_a_tab: 1,
    Term.edit_the_rubric: 1,
    Term.settle_a_clash: 2,
    Term.copy_the_workbook: 1,
    Term.mark_in_formgrader: 1,
}


def stop_writing_when_killed(term, monkeypatch):
    """After a kill, nothing more is written, not even by a `finally`."""

    def mortal(write):
        def guarded(*args, **options):
            if term.writes_left == 0:
                raise Killed
            if term.writes_left and args[-1] != []:  # the ledger is often given no events
                term.writes_left -= 1
            return write(*args, **options)

        return guarded

    for owner, name in [(Ledger, "add"), (files, "write"), (Session, "commit")]:
        monkeypatch.setattr(owner, name, mortal(getattr(owner, name)))


@pytest.mark.parametrize(
    ("seed", "steps"),
    [(0, 12), *(pytest.param(seed, 60, marks=pytest.mark.slow) for seed in range(6))],
)
def test_whatever_is_exported_was_given_for_that_work_or_is_listed(essay, monkeypatch, seed, steps):
    term = Term(essay, random := Random(seed))
    stop_writing_when_killed(term, monkeypatch)
    term.split()
    for action in random.choices([*ACTIONS], ACTIONS.values(), k=steps):
        action(term)
    term.export()
    assert term.checked
