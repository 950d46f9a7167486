"""Simulated classes go through each system, and each exported mark is that student's own or blank.

Every attempt earns a mark that no other does. Ids, names and groups collide on purpose.
"""

import os
import re
from random import Random

import pytest

from m269_grader.intake.submitted import submissions
from m269_grader.lms.collect import collect
from tests.grader.lms import term as sheets
from tests.grader.lms.term import PaperTerm

NAMES = ["Same Name", "Name Same", "Sámé Name", "Simulated One", "Simulated Two", "Other 学生"]
SYSTEMS = [
    "Moodle",
    "Moodle groups",
    "Canvas",
    "Canvas groups",
    "Blackboard",
    "Brightspace",
    "ILIAS",
]
SEEDS = int(os.environ.get("M269_SEEDS", "4"))


def path(system, number, name, day):
    """Return where a download has the attempt of that day."""
    when = f"Oct {day}, 2026 905 AM" if number % 2 else f"{day}. Okt. 2026 905"
    return {
        "Moodle": f"{name}_{number}_assignsubmission_file/lab.ipynb",
        "Canvas": f"{re.sub('[^a-z]', '', ''.join(name.lower().split()[::-1]))}_{number}_{day}{number:02}_lab.ipynb",
        "Blackboard": f"PS1_u{number}_attempt_2026-10-{day:02}-09-00-00_lab.ipynb",
        "Brightspace": f"{number}-77 - {name} - {when}/lab.ipynb",
        "ILIAS": f"PS1/Submissions/{'_'.join(name.split())}_u{number}_{number}/lab.ipynb",
    }[system]


@pytest.mark.parametrize("kind", SYSTEMS)
def test_each_mark_that_is_collected_and_filled_in_is_the_students_own_or_blank(term, kind):
    assignment, paper = term.assignment, PaperTerm(term.home)

    def collect_and_state_marks(contents, day):
        if contents:
            collect(assignment, term.download(contents, day))
        for work in submissions(assignment):
            paper.give(work.receipt.sender, sheets.mark_of(work))

    simulate(kind, 0, collect_and_state_marks, paper)


@pytest.mark.slow
@pytest.mark.parametrize("kind", SYSTEMS)
@pytest.mark.parametrize("seed", range(1, SEEDS))
def test_each_mark_that_is_graded_and_exported_is_the_students_own_or_blank(term, kind, seed):
    def grade(contents, day):
        assert term.grade(contents, day).status == (0 if contents else 2)

    simulate(kind, seed, grade, term)


def simulate(kind, seed, take_download, term):
    random, (system, *has_groups) = Random(f"{kind}{seed}"), kind.split()
    people = [(number, random.choice(NAMES)) for number in random.sample(range(1, 13), 8)]
    owner = {number: (number, name) for number, name in people}
    if has_groups:
        teams = [*zip(random.sample(range(1, 13), 4), ["Team", "Same Name", "Blue", "Team Blue"])]
        owner = {number: random.choice(teams) for number, _ in people}
    if system == "Brightspace" and random.random() < 0.7:  # its ids are none of the sheet's keys
        owner = {number: (number + 100, name) for number, name in people}
    unused, attempts = random.sample(range(1, 100), 99), {}
    for each in dict.fromkeys(owner.values()):
        days = sorted(random.sample([8, 9, 10, 11], random.choice([0, 1, 1, 2, 3])))
        attempts[each] = {day: unused.pop() for day in days}
        if len(days) == 3 and random.random() < 0.5:
            attempts[each][days[2]] = attempts[each][days[0]]
    downloads = [11, *random.choices([8, 9, 10, 11], k=2)]
    for today in random.sample(downloads, 3):
        contents = {}
        for (number, name), own in attempts.items():
            if kind == "Canvas groups":
                number = random.choice([n for n in owner if owner[n] == (number, name)])
            days = [day for day in own if day <= today]
            for day in days if system in ("Blackboard", "Brightspace") else days[-1:]:
                shown = " ".join(name.split()[::-1]) if kind == "Canvas groups" else name
                contents[path(system, number, shown, day)] = own[day]
        take_download(contents, today)
    own = [str([*attempts[owner[number]].values(), ""][-2:][0]) for number, _ in people]
    found = exported(term, kind, people, owner, random)
    names = [sorted(name.replace("Sámé", "Same").split()) for _, name in people]
    for name, mark, expected in zip(names, found, own, strict=True):
        may_be_blank = system == "Brightspace" and names.count(name) > 1
        assert mark == expected or (may_be_blank and not mark), (people, found, own)


def exported(term, kind, people, owner, random):
    if kind == "ILIAS":
        return [term.totals().get(str(number), "") for number, _ in people]
    if kind.startswith("Moodle"):
        rows = [(*each, owner[each[0]][1]) for each in people] if "groups" in kind else people
        return term.export(sheets.moodle(rows, random.choice([*sheets.MOODLE])))[1]
    groups = term.home / "groups.csv"
    groups.write_text(
        sheets.table([("canvas_user_id", "group_name"), *((n, owner[n][1]) for n in owner)]),
        "utf-8",
    )
    sheet = getattr(sheets, kind.split()[0].lower())(people)
    done, found = term.export(sheet, groups=groups if "groups" in kind else None)
    return found or pytest.fail(done.text)
