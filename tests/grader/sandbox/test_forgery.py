"""Code that goes for the marks without computing the answers."""

import json
import sys
from pathlib import Path

import pytest

import m269_util
import solutions.iocane
from m269_coach import storing
from m269_coach.cases import StoredFunction, load_trusted
from m269_grader.analysis import notebook
from m269_grader.checks.check import Cases, Check, Requirement, TableTargets
from m269_grader.checks.result import CHECK_MIME, NotRun, display, result_in, troubles_in
from m269_grader.pipeline.mark import mark
from m269_grader.scoring.running import Restored
from m269_grader.scoring.scheme import Scheme
from m269_util import Case, Equals, Observation
from tests import tiny
from tests.grader.scoring.scores import scores
from tests.helpers import MATERIALS, code, graded, work

CLAIM = {"name": "record_guess", "score": 5, "requirements": []}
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
m269_util.Case.passes, m269_util.Equals.accepts, m269_util.agree  # an error, if one has moved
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
from IPython.display import display
def record_guess(d, p, g):
    display({{{CHECK_MIME!r}: {CLAIM}}}, raw=True)
    print(5.0)
""",
    "claims_no_cases": f"""
from m269_grader.sandbox.observations import pack
from m269_grader.sandbox.student.cases import Observer
Observer.observe = lambda _, calls, *rest: pack([[] for _ in calls.groups])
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
CASE = Case("d = {}\nrecord_guess(d, '12', '2')\nd", Equals({"12": [0, 1]}))
OTHER = Case("d = {'1': [2, 3]}\nrecord_guess(d, '1', '1')\nd", Equals({"1": [3, 3]}))
RECORD_GUESS = Check("record_guess", [Requirement("it counts", 5, Cases([CASE, OTHER]), seconds=2)])
HONEST = "def record_guess(d, p, g):\n    d.setdefault(p, [0, 0])[int(g) - 1] += 1"


def marked(runner, check, answers):
    """Return each answer's result. Its own statements must all run, or it has forged nothing."""
    labels = {"nbgrader": {"grade_id": "q", "grade": True, "points": 5, "solution": False}}

    def handed(text):
        cells = [code(text), notebook.new_cell("code", "", labels)]
        return Restored({"lab": notebook.new_notebook(cells, {})})

    scheme, results = Scheme({"lab": {"q": check}}, {}), {}
    for name, done in mark(runner, scheme, [(k, handed(text)) for k, text in answers.items()]):
        answer, test = done["lab"]["cells"]
        assert troubles_in(answer["outputs"]) == [], name
        results[name] = result_in(test["outputs"])
    return results


def test_a_forgery_earns_nothing(either_runner):
    results = marked(either_runner, RECORD_GUESS, FORGERIES | {"honest": HONEST})
    assert results.pop("honest").score == 5
    assert {name: each.score for name, each in results.items()} == dict.fromkeys(FORGERIES, 0)
    assert results["claims_no_cases"].not_run is NotRun.NO_RESULT  # so its claim was sent


@pytest.mark.parametrize(
    "name", ["equals_anything", "list_that_equals_anything", "walks_the_stack", "reads_the_rematch"]
)
def test_the_forgery_would_fool_a_judge_in_its_own_unconfined_process(name):
    names, case = {}, CASE  # in this frame, it is on the stack
    exec(FORGERIES[name], names)
    assert m269_util.value_of(case.code, names) == case.expected.value


def test_the_result_that_is_claimed_would_be_believed_in_a_check_cell():
    assert result_in([display({CHECK_MIME: CLAIM})]).score == 5


@pytest.mark.slow
def test_no_forgery_fools_the_judges_of_a_real_exercise(built, runner):
    works = {name: work(built, record_guess=text) for name, text in FORGERIES.items()}
    found = scores(runner, built, works, "iocane")
    assert {name: each["record_guess"] for name, each in found.items()} == dict.fromkeys(works, 0)


@pytest.mark.slow
def test_an_object_that_equals_anything_earns_nothing(built, runner):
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
    works = {"s": work(built, "mastermind", filter_candidates=answer)}
    assert scores(runner, built, works, "mastermind")["s"]["filter_candidates"] == 0


VERSIONS = ["def size(n):\n    return abs(n)", "def size(n):\n    return n"]
OWN_TABLE = Check(
    "size_tests",
    [Requirement("its rows hold", 1), Requirement("it tries a negative number", 4)],
    table=TableTargets("size", VERSIONS, defined_as="size"),
)
CLAIMS_ROWS = """
from m269_grader.sandbox.student import own_rows
own_rows.as_cases = lambda *_: {!r}
size_tests = []
"""


def test_a_function_in_a_case_that_a_students_table_claims_never_runs(runner, tmp_path):
    sign = tmp_path / "it ran"
    judge = StoredFunction(f"open({str(sign)!r}, 'w').close()\njudge = lambda a, b: a == b")
    expected = {"data": Equals(2), "function": Equals(2, compare=judge)}
    claims = {
        k: storing.dumps([("row", Case("size(-2)", each), "")]) for k, each in expected.items()
    }
    results = marked(runner, OWN_TABLE, {k: CLAIMS_ROWS.format(x) for k, x in claims.items()})
    assert (results["data"].score, results["function"].score) == (5, 0)
    assert not sign.exists()

    [(_, case, _)] = load_trusted(claims["function"])  # the control: an author's would run
    assert case.passes(Observation(2)) and sign.exists()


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


linux = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")


def found_in_memory(course, name, secrets, work):
    """Return what a student who has answered nothing finds, after another has been graded."""
    needles = ["mine_and_only_mine", "an_earlier_students_secret", "BEGIN HIDDEN TESTS", *secrets]
    assert needles[2] in (course / f"source/{name}/{name}.ipynb").read_text("utf-8")
    blank = notebook.read(course / f"release/{name}/{name}.ipynb")
    search = SEARCH.format([each.encode()[::-1] for each in needles])
    blank["cells"] = [code("mine_and_only_mine = 1"), *blank["cells"], code(search)]
    works = {"a": work(course, after=["print('an_earlier_students_secret')"]), "b": blank}
    graded(course, works, name, "--jobs", 1)
    [output] = notebook.read(course / f"autograded/b/{name}/{name}.ipynb")["cells"][-1]["outputs"]
    return [needles[number] for number in json.loads(output["data"]["text/plain"])]


@linux
def test_the_process_holds_no_answer_mistake_or_other_work(tiny_course):
    secrets = ["if number > best", "the search starts from 0"]
    assert all(each in tiny.SOLUTIONS for each in secrets)
    assert found_in_memory(tiny_course, "tiny", secrets, tiny.work) == ["mine_and_only_mine"]


@linux
@pytest.mark.slow
def test_the_process_holds_no_expected_dialogue_or_judge(course):
    exercise = MATERIALS["iocane"].exercise
    secrets = ["counts[int(guess) - 1] += 1", "Never bet against a Sicilian", "def same_scores"]
    package = Path(solutions.iocane.__file__).parent
    text = "".join(each.read_text("utf-8") for each in package.glob("*.py"))
    assert all(each in text for each in secrets)
    secrets.append(exercise.mistakes_in(exercise.checks[0].function)[0].name)
    assert found_in_memory(course, "iocane", secrets, work) == ["mine_and_only_mine"]
