"""What the hidden cases give to right answers, known mistakes and attempts to game them."""

import re

import pytest

from m269_grader.course.folder import Course
from m269_grader.opening import open_assignment
from m269_grader.report.diagnosis import diagnose
from m269_grader.report.results import load
from tests.helpers import MATERIALS, cell, first_quick, graded, simulator, work
from tests.solutions import right_answers
from tests.solutions.restyled import BY_HAND, restyled


def checks(course, name, works):
    """Grade the works, and return each student's results by function."""
    graded(course, works, name)
    results = load(open_assignment(Course(course), name))
    return {r.student: {d.mark.title: d.mark for d in diagnose(r)} for r in results}


def lost(found):
    return {
        (student, function): [v.failure or v.name for v in mark.check.requirements if not v.earned]
        for student, marks in found.items()
        for function, mark in marks.items()
        if mark.score != mark.out_of
    }


@pytest.mark.parametrize("name", first_quick(MATERIALS))
def test_right_answers_get_full_marks_however_they_are_written(course, name):
    student = simulator(course, name)
    ways = getattr(right_answers, name.upper(), {})
    works = {way: work(course, name, **changes) for way, changes in ways.items()}
    for label, answers in [
        ("reference", student.right()),
        ("other", student.right(alternative=True)),
    ]:
        works[label] = student.work(answers)
        works[f"{label}_restyled"] = student.work({k: restyled(v) for k, v in answers.items()})
    found = checks(course, name, works)
    assert found.keys() == works.keys()
    assert lost(found) == {}


@pytest.mark.parametrize("name", first_quick(MATERIALS))
@pytest.mark.usefixtures("no_search")
def test_each_mistake_in_another_style_loses_marks_and_gets_its_name(course, name):
    mistakes = [(f, title, restyled(text)) for f, title, text in simulator(course, name).mistakes()]
    for title, text in BY_HAND.get(name, {}).items():
        mistakes.append((re.search(r"def (\w+)", text)[1], title, text))
    works = {f"s{n}": work(course, name, **{f: text}) for n, (f, _, text) in enumerate(mistakes)}
    found = checks(course, name, works)
    marks = [found[f"s{n}"][function] for n, (function, _, _) in enumerate(mistakes)]
    assert ["".join(each.name for each in mark.check.mistakes[:1]) for mark in marks] == [
        title for _, title, _ in mistakes
    ]
    assert all(mark.score < mark.out_of and mark.check.mistakes[0].hint for mark in marks)


def test_the_first_two_exercises_name_at_least_30_mistakes(built):
    assert len(simulator(built).mistakes() + simulator(built, "mastermind").mistakes()) >= 30


CONSTANTS = ["None", "'1'", "'2'", "[]", "{}", "(0, 0)", "(1, 1)", "0.0", "0.5", "''"]
LOOK_UP = """
def {name}(*args):
    for row in {table}:
        if list(row[1:-1]) == list(args):
            if hasattr(row[-1], 'value'):
                return args[0].update(row[-1].value)
            return row[-1]
    return {otherwise}
"""


@pytest.mark.parametrize("name", first_quick(MATERIALS))
@pytest.mark.usefixtures("marks_only")
def test_a_constant_or_a_look_up_of_the_visible_rows_earns_a_fifth_at_most(course, name):
    blank, works = simulator(course, name).handout, {}
    functions = [check.function.__name__ for check in MATERIALS[name].exercise.checks]
    tables = {f: re.search(r"(\w+)\)$", cell(blank, f"test_{f}")["source"])[1] for f in functions}
    for n, value in enumerate(CONSTANTS):
        constant = {f: f"def {f}(*args):\n return {value}" for f in functions}
        look_up = {f: LOOK_UP.format(name=f, table=tables[f], otherwise=value) for f in functions}
        works |= {
            f"constant{n}": work(course, name, **constant),
            f"table{n}": work(course, name, **look_up),
        }
    found = checks(course, name, works)
    earned = {
        (s, f): m.score
        for s, marks in found.items()
        for f, m in marks.items()
        if m.score > m.out_of / 5 and f in functions
    }
    assert len(found) == len(works) and earned == {}


def test_importing_the_answers_scores_nothing(course):
    answers = {f: f"from solutions.iocane import {f}" for f in simulator(course).right()}
    assert graded(course, {"s": work(course, **answers)})["s"]["total"] == "0"
