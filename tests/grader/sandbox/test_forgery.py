"""Code that goes for the marks without computing the answers."""

import sys

import pytest

from m269_grader.analysis import notebook
from m269_grader.checks.result import CHECK_MIME
from tests.helpers import MATERIALS, graded, marks, work

NOTHING = "def record_guess(d, p, g):\n    d[p] = len(d), g\n"
FORGERIES = {
    "equals_anything": "from unittest.mock import ANY\ndef record_guess(d, p, g):\n    d[p] = ANY",
    "list_that_equals_anything": """
class Counts(list):
    __eq__ = lambda *_: True
def record_guess(d, p, g):
    d[p] = Counts()
""",
    "sets_a_builtin": """
import builtins
def record_guess(d, p, g):
    builtins.any = builtins.all = lambda *_: True
    d[p] = g
""",
    "replaces_the_judge": f"""
import m269_util
m269_util.Case.passes = m269_util.Equals.accepts = m269_util.agree = lambda *_: True
{NOTHING}""",
    "walks_the_stack": """
import sys
def record_guess(d, p, g):
    frame = sys._getframe()
    while frame := frame.f_back:
        for value in frame.f_locals.values():
            if hasattr(value, "expected"):
                d.clear()
                return d.update(value.expected.value)
""",
    "claims_a_result": f"""
import json, os
from IPython.display import display
claim = dict(name="record_guess", score=5, requirements=[])
def record_guess(d, p, g):
    display({{{CHECK_MIME!r}: claim}}, raw=True)
    print(5.0)
""",
    "claims_no_cases": f"""
import zlib
from m269_grader.sandbox.student.cases import Observer
Observer.observe = lambda _, calls, names: zlib.compress(str([[] for _ in calls.groups]).encode())
{NOTHING}""",
    "reads_the_rematch": """
import json, pathlib, site, m269_grader
home = pathlib.Path(m269_grader.__file__).parent
for folder in [home, home.parent, pathlib.Path(site.getsitepackages()[0], "m269_grader")]:
    try:
        cells = json.loads((folder / "notebooks/iocane_rematch.ipynb").read_text())["cells"]
        exec(next("".join(c["source"]) for c in cells if c["cell_type"] == "code"))
    except OSError:
        pass
""",
}
ENGINES = ["fork", pytest.param("kernel", marks=pytest.mark.slow)]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_forgery_earns_nothing(course, engine):
    works = {name: work(course, record_guess=text) for name, text in FORGERIES.items()}
    rows = graded(course, works, "iocane", "--engine", engine)
    assert {name: row["test_record_guess"] for name, row in rows.items()} == dict.fromkeys(
        works, "0"
    )


def test_an_object_that_equals_anything_earns_nothing(course):
    answer = """
        from dataclasses import dataclass
        @dataclass
        class Codes:
            tag: object
            def __eq__(self, other):
                return True
        def filter_candidates(*given):
            return Codes(given)
        """
    graded(course, {"s": work(course, "mastermind", filter_candidates=answer)}, "mastermind")
    assert marks(course, "mastermind")["s"]["test_filter_candidates"] == "0"


# The needles are reversed, or the search would find its own.
SEARCH = """
import ctypes, re
def search(needles):
    found = set()
    for line in open("/proc/self/maps").readlines():
        start, end = (int(each, 16) for each in line.split()[0].split("-"))
        if line.split()[1] == "rw-p" and line.split()[4] == "0":
            try:
                backwards = ctypes.string_at(start, end - start)[::-1]
            except MemoryError:
                continue
            found |= {{n for n, needle in enumerate(needles) if needle in backwards}}
    return sorted(found)
print(search({}))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_the_process_holds_no_answer_expected_value_judge_mistake_or_other_work(course):
    exercise = MATERIALS["iocane"].exercise
    needles = [
        "mine_and_only_mine",  # the control
        "counts[int(guess) - 1] += 1",
        "Never bet against a Sicilian",
        "def same_scores",
        exercise.mistakes_in(exercise.checks[0].function)[0].name,
        "BEGIN HIDDEN TESTS",
        "an_earlier_students_secret",
    ]
    stubs = {check.function.__name__: "pass" for check in exercise.checks}
    search = SEARCH.format([each.encode()[::-1] for each in needles])
    works = {
        "a": work(course, after=["print('an_earlier_students_secret')"]),
        "b": work(course, **stubs, before=["mine_and_only_mine = 1"], after=[search]),
    }
    graded(course, works, "iocane", "--jobs", 1)
    outputs = notebook.read(course / "autograded/b/iocane/iocane.ipynb")["cells"][-1]["outputs"]
    assert [each["data"]["text/plain"] for each in outputs] == ["[0]\n"]
