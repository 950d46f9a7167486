"""`m269 check`."""

import re
from textwrap import dedent

import pytest

from m269_grader.course import files
from tests.grader.deriving import labs
from tests.grader.deriving.labs import given, handout, lab, shown, solution, tests, text
from tests.helpers import m269

pytestmark = pytest.mark.slow

LARGEST = """
    def largest(items):
        top = items[0]
        for item in items:
            if item > top:
                top = item
        return top
"""


def sections(said):
    """Return the grade ids that each heading lists."""
    parts = (part.partition("\n") for part in said.split("\n\n"))
    return {
        title.partition(" (")[0]: re.findall(r"(?m)\[(\w+)]$", rest) for title, _, rest in parts
    }


def test_each_unsound_test_is_listed_under_its_fault(tmp_path):
    course = lab(
        tmp_path,
        text("task", "# Lab"),
        given("imports", "import os, random, time"),
        solution("largest", LARGEST),
        tests("sound", "assert largest([1, 5, 2]) == 5"),
        tests("wrong", "assert largest([1]) == 0"),
        tests("blank", "assert callable(largest)"),
        tests("flaky", "assert largest([random.random()]) < 0.9"),
        tests("drawn", "assert largest([random.randint(1, 9)]) > 0"),
        tests("seeded", "random.seed(3)\nassert largest([random.randint(1, 9)]) > 0"),
        tests("timed", "start = time.time()\nlargest([1])\nassert time.time() - start < 9"),
        tests("prints", "start = time.time()\nassert largest([1])\nprint(time.time() - start)"),
        tests("hashed", "assert largest([hash('a') % 2, 0]) == 1"),
        tests("theirs", "assert largest([1]) and open('essay.txt').read()"),
        solution("data", "data = open('forgotten.csv').read()"),
        tests("forgot", "assert data"),
    )
    before = files.within(course).keys()
    done = m269("check", course, "ps1")
    found = sections(done.text)
    assert done.status == 1 and {*found["The model answer fails"]} - {"hashed"} == {
        "wrong",
        "forgot",
    }
    assert found["The model answer can't get full marks, which doesn't count"] == ["theirs"]
    assert found["The blank release gets marks"] == ["blank"]
    assert found["These depend on chance or on the machine"] == [
        "flaky",
        "drawn",
        "timed",
        "hashed",
    ]
    assert files.within(course).keys() - before <= {"settings/ps1.json", ".m269.lock"}


def test_a_students_own_file_does_not_fail_it_and_todays_source_is_read(tmp_path):
    cells = tests("t", "assert largest([1, 2]) == 2"), tests("plot", "open('plot.png')")
    course = lab(tmp_path, solution("largest", LARGEST), *cells)
    assert m269("check", course, "ps1").status == 0
    source = course / "source/ps1/lab.ipynb"
    files.write(source, source.read_text("utf-8").replace("== 2", "== 1"))
    assert m269("check", course, "ps1").status == 1


def test_a_runner_that_writes_to_stderr_is_explained(tmp_path):
    runs = "import unittest\nlargest([1])\nunittest.TextTestRunner().run(unittest.TestSuite());"
    done = m269("check", lab(tmp_path, solution("largest", LARGEST), tests("t", runs)), "ps1")
    assert done.status == 1 and "stream=sys.stdout" in done.text


def test_each_survivor_passes_the_tests_and_fails_its_assertion(tmp_path):
    weak = "assert largest([1, 5, 2]) == 5\nassert largest([3, 9]) == 9"
    evens = "evens = [n for n in range(20) if n % 2 == 0]"
    cells = solution("largest", LARGEST), tests("t", weak), solution("evens", evens)
    said = m269("check", lab(tmp_path, *cells, tests("v", "assert len(evens) == 10")), "ps1").text
    listed = re.findall(r"    - (.*)\n    \+ (.*)\n    To catch it.*\n((?:      .*\n)+)", said)
    assert ("top = items[0]", "top = 0") in [each[:2] for each in listed]
    assert any(old == evens for old, *_ in listed)
    model, both = f"{dedent(LARGEST)}\n{evens}\n", f"{weak}\nassert len(evens) == 10\n"
    for old, new, catch in listed:
        exec(model + dedent(catch), {})
        exec(model.replace(f"{old}\n", f"{new}\n") + both, names := {})
        with pytest.raises((AssertionError, IndexError, TypeError)):
            exec(dedent(catch), names)


def test_new_inputs_can_be_ruled_out_or_turned_off(tmp_path):
    course = lab(tmp_path, labs.SEARCH, labs.SEARCH_TESTS)

    def is_advised():
        return "model answer gives" in shown(handout(course), search=labs.NEEDS_AN_ITEM)

    assert ", [])  gives 0" in m269("check", course, "ps1").text and is_advised()
    done = m269("check", course, "ps1", "--rule-out", "serch(1, [])")
    assert done.status == 2 and "Did you mean search(" in done.text
    said = m269("check", course, "ps1", "--rule-out", "search( ...,[] )").text
    assert ", [])  gives" not in said and "New inputs for search" in said and not is_advised()
    assert "New inputs for" not in m269("check", course, "ps1", "--no-new-inputs").text
    assert ", [])  gives 0" in m269("check", course, "ps1", "--new-inputs").text


def test_a_built_assignment_is_audited_too(tiny_course):
    done = m269("check", tiny_course, "tiny")
    assert done.status == 0 and "the model answer fails 0" in done.text
    assert int(re.search(r"(\d+) tried", done.text)[1]) > 20
