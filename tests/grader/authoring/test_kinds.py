"""What the build and the grader make of task cells, algoesup and faulty recipes."""

import nbformat
import pytest

from m269_grader.course.folder import Course
from m269_grader.opening import open_assignment
from tests.grader.authoring.courses import refusal
from tests.grader.authoring.recipes import NAME, write
from tests.grader.deriving.courses import labelled
from tests.grader.nbgrader.commands import nbgrader
from tests.helpers import graded, m269, mark_by_hand, marks, page, run, words

RIGHT = "def middle(x):\n if not x: raise ValueError\n return x[len(x) // 2]"
ALGOESUP = """
%load_ext algoesup.magics
%ruff on
%allowed on --config m269-24j --unit 5
from algoesup import time_functions, check_tests
"""


def built_with(course, first, last):
    folder = course.parent / "mine"
    path = write(folder, "An exception") / f"notebooks/{NAME}.ipynb"
    made = nbformat.read(path, 4)
    made.cells = [first, *made.cells, last]
    nbformat.write(made, path)
    done = m269("build", course, "--from", folder)
    assert done.status == 0, done.text
    mine = open_assignment(Course(course), NAME).release
    mine["cells"][1]["source"] = RIGHT
    return mine


@pytest.mark.slow
def test_a_task_awaits_a_marker_and_algoesups_absence_is_not_mentioned(empty_course):
    course = empty_course
    task = labelled("drawing", "Draw it.", 2, "markdown", task=True, locked=True)
    mine = built_with(course, nbformat.v4.new_code_cell(ALGOESUP), task)
    timing = "import algoesup\nalgoesup.time_functions([middle], lambda n: ([0] * n,))\n%timeit middle([1])"
    mine["cells"].append(mine["cells"][0] | {"source": timing, "metadata": {}, "id": "own"})
    row = graded(course, {"s": mine}, NAME, "--jobs", 1)["s"]
    assert (row["test_middle"], row["drawing"], row["total"], row["max"]) == ("2", "", "", "4")
    assert "When the cell above was run" not in words(page(course, "s", NAME))
    mark_by_hand(course, "s", "drawing", 2, NAME)
    m269("grade", course, NAME, "--jobs", 1)
    assert marks(course, NAME)["s"]["total"] == "4"


@pytest.mark.parametrize(
    ("title", "old", "new", "cause"),
    [
        (
            "An exception",
            "test(middle, [('three'",
            "test(middle, colour=1, test_table=[('three'",
            "TypeError",
        ),
        ("An exception", "[7, 8, 9], 8", "[7, 8, 9], 9", "three FAILED: 8 instead of 9"),
        ("An exception", "raises=ValueError", "raises=KeyError", "should raise KeyError"),
        ("An exception", ", raises=ValueError", "", "write Case(code, raises=ValueError)"),
        ("An exception", "raises=ValueError", "raises='ValueError'", "takes a kind of error"),
        ("A growth rate", 'at_most="log n"', 'at_most="1"', "isn't within O(1)"),
        ("A growth rate", 'at_most="log n"', 'at_most="fast"', "at_most must be one of"),
        ("A rule about the method", '"sorted", "sort"', '"min"', "uses min"),
        (
            "A class",
            "    def pop(self):\n        pass",
            "    def top(self):\n        pass",
            "has the method top",
        ),
        (
            "Several right answers",
            "index(b) < order",
            "index(b) > order",
            "refuses the reference's",
        ),
        (
            "Several right answers",
            "fault(order, tasks, edges)",
            "fault(order)",
            "must take the result",
        ),
        ("The student's own test table", ", ('below', -2, -1)", "", "a negative number"),
        (
            "A data file, or a supplied module",
            '["words.txt", "r',
            '["word.txt", "r',
            "word.txt is missing",
        ),
    ],
)
def test_a_faulty_recipe_is_refused_with_its_cause(runner, tmp_path, title, old, new, cause):
    assert cause in refusal(runner, write(tmp_path, title, old, new))


@pytest.mark.slow
@pytest.mark.parametrize("new", ["raises=KeyError", "raises=ValueErr"])
def test_a_failing_build_prints_no_traceback(tmp_path, new):
    mine = write(tmp_path / "mine", "An exception", "raises=ValueError", new)
    done = run("m269", "build", tmp_path / "course", "--from", mine)
    assert done.status == 2 and done.text.startswith("error: ") and "Traceback" not in done.text


@pytest.mark.slow
def test_a_mistake_that_calls_super_is_exposed_only_by_a_row_that_shows_it(recipe):
    table = "OwnTable('mine', {Oldest: 'two items'}, 'ROW,')".replace(
        "ROW", '("", Script("s = Stack(); s.push(3); s.push(4); s.pop()"), 4)'
    )
    built = recipe(
        "A class",
        "return self.items.pop(0)", "self.items.reverse()\n        return super().pop()",
        "Requirement, mistake", "OwnTable, Requirement, mistake",
        "mistakes=[Oldest]", f"mistakes=[Oldest], tables=[{table}]",
        "2)])\n```", "2)])\n```\n```python\nmine = [('x', Script('1'), 1)]\n```\n```python\ntest(Stack, mine)\n```",
    )  # fmt: skip
    shows = "mine = [('x', Script('s = Stack(); s.push(1); s.push(2); s.pop()'), 2)]"
    assert built.totals(junk="mine = [('x', Script('1 + 1'), 2)]", good=shows) == {
        "junk": "0",
        "good": "2",
    }


@pytest.mark.slow
def test_in_can_be_forbidden_but_not_on_a_literal_or_a_set(recipe):
    built = recipe("A growth rate", '", ENDS)])', '", ENDS)], forbid=["in"])')
    fine = "def find(x, t):\n if t in (None, '') or t in set(): return -1\n for at, y in enumerate(x):\n  if y == t: return at\n return -1"
    assert built.totals(fine=fine, uses=fine.replace("t in set()", "t not in x")) == {
        "fine": "1",
        "uses": "0",
    }
    assert "Line 2 uses in, which" in built.page("uses")


@pytest.mark.slow
def test_a_slip_before_the_recursive_call_is_no_breach(recipe):
    built = recipe(
        "A rule about the method",
        "for n in (2, 3)",
        "for n in (0, 1, 2, 3)",
        "range(n))",
        "range(9, 9 + n))",
    )
    slip = "def ascending(x):\n if len(x) < 2: return x\n at = x.index(min(y))\n return [x[at]] + ascending(x[:at] + x[at + 1:])"
    built.totals(slip=slip)
    assert "must be recursive" not in built.page("slip") and "at line 3 is enough" in built.page(
        "slip"
    )


@pytest.mark.slow
def test_a_source_with_a_table_or_a_hidden_file_validates(recipe, built):
    data = recipe("A data file, or a supplied module").course
    for course, name in [(data, NAME), (built, "mastermind_index")]:
        assert "Success" in nbgrader(course, "validate", f"source/{name}/{name}.ipynb")
