"""What is learned from a plain assignment's tests, however they are written."""

import pytest

from m269_grader.course import files
from m269_grader.course.folder import Course
from m269_grader.deriving.assignment import PlainAssignment
from m269_grader.diagnosis.cells import studies
from m269_grader.scoring.scheme import Scheme
from m269_util import Observation
from tests.grader.deriving.labs import given, lab, solution, tests

HALF = """
    def half(n):
        if n < 0:
            raise ValueError("negative")
        return n // 2
"""


def subject_of(course, runner):
    scheme = Scheme.of(PlainAssignment(Course(course), "ps1"))
    [subject] = studies.of(scheme, runner, for_the_coach=True)["lab"].subjects
    return subject


def codes(examples):
    return [each.case.code for each in examples]


def test_calls_are_recorded_from_any_kind_of_test(tmp_path, runner):
    visible = """
        import unittest, numpy, pytest
        assert half(4) == 2
        unittest.TestCase().assertEqual(half(6), 3)
        numpy.testing.assert_equal(half(9), 4)
        for n, wanted in [(0, 0), (1, 0)]:
            assert half(n) == wanted
        with pytest.raises(ValueError):
            half(-1)
    """
    course = lab(tmp_path, solution("half", HALF), tests("t", visible, "assert half(15) == 7"))
    subject = subject_of(course, runner)
    assert codes(subject.visible) == [f"half({n})" for n in (4, 6, 9, 0, 1, -1)]
    assert codes(subject.hidden) == ["half(15)"]
    assert "half(7)" in codes(subject.new) and "half(15)" not in codes(subject.new)


@pytest.mark.slow
def test_autotest_is_recorded_once_nbgrader_has_written_it_out(tmp_path, runner):
    templates = """\
python3:
  setup: "from hashlib import sha1"
  hash: 'sha1({{snippet}}.encode("utf-8")+b"{{salt}}").hexdigest()'
  dispatch: "type({{snippet}})"
  normalize: "str({{snippet}})"
  check: 'assert {{snippet}} == \"\"\"{{value}}\"\"\", \"\"\"{{message}}\"\"\"'
  success: "print('Success!')"
  templates:
    default:
      - test: "{{snippet}}"
        fail: "it is wrong"
"""
    course = lab(tmp_path, solution("half", HALF), tests("t", "assert half(8) == 4"))
    source = course / "source/ps1/lab.ipynb"
    files.write(source.with_name("autotests.yml"), templates)
    files.write(
        source,
        source.read_text("utf-8").replace(
            "assert half(8) == 4", "### HASHED AUTOTEST half(8); half(3)"
        ),
    )
    PlainAssignment(Course(course), "ps1").generate()
    subject = subject_of(course, runner)
    assert codes(subject.hidden) == ["half(8)", "half(3)"] and not subject.visible
    assert "half(5)" in codes(subject.new)


def test_new_inputs_keep_to_what_the_tests_own_share(tmp_path, runner):
    model = "def middle(items):\n    return items[len(items) // 2]"
    visible = "assert middle([1, 4, 9]) == 4\nassert middle([2]) == 2\nassert middle([3, 5]) == 5"
    subject = subject_of(lab(tmp_path, solution("middle", model), tests("t", visible)), runner)
    inputs = [eval(code.removeprefix("middle")) for code in codes(subject.new)]
    assert len(inputs) > 20
    assert all(each and each == sorted({*each}) and each[0] >= 1 for each in inputs)


def test_an_order_that_the_tests_let_pass_is_no_difference(tmp_path, runner):
    model = "def factors(n):\n    return [k for k in range(1, n + 1) if n % k == 0]"
    visible = "assert sorted(factors(6)) == [1, 2, 3, 6]\nassert set(factors(13)) == {1, 13}"
    subject = subject_of(lab(tmp_path, solution("factors", model), tests("t", visible)), runner)
    case = next(each.case for each in subject.new if each.case.code == "factors(8)")
    assert case.passes(Observation([8, 4, 2, 1])) and not case.passes(Observation([1, 2, 4]))


def test_a_result_that_is_one_of_many_gives_no_new_input(tmp_path, runner):
    model = "def a_factor(n):\n    return next(k for k in range(2, n + 1) if n % k == 0)"
    visible = "for n in (12, 15, 49):\n    assert a_factor(n) > 1 and not n % a_factor(n)"
    subject = subject_of(lab(tmp_path, solution("a_factor", model), tests("t", visible)), runner)
    assert subject.unpinned and not subject.new


def test_no_new_input_has_a_hidden_tests_function(tmp_path, runner):
    course = lab(
        tmp_path,
        solution("twice", "def twice(f, x):\n    return f(f(x))"),
        tests(
            "t",
            "assert twice(lambda x: x + 1, 1) == 3\nassert twice(lambda x: x + 1, 6) == 8",
            "assert twice(lambda x: 3 * x - 2, 2) == 10\nassert twice(lambda x: 3 * x - 2, 5) == 37",
        ),
    )
    new = codes(subject_of(course, runner).new)
    assert new and all("x + 1" in code for code in new)


@pytest.mark.slow
def test_no_new_input_has_a_row_of_a_hidden_table(tmp_path, runner):
    rows = [(15, 1.0, 3), (11, 4.0, 7), (12, 2.0, 9), (18, 6.0, 5), (10, 8.0, 2)]
    hidden = f"assert most(pd.DataFrame({rows}, columns=['a', 'b', 'c'])) == 18"
    course = lab(
        tmp_path,
        given("imports", "import pandas as pd"),
        solution("most", "def most(table):\n    return table['a'].max()"),
        tests("t", "assert callable(most)", hidden),
    )
    new = codes(subject_of(course, runner).new)
    assert new and not [row for row in rows if str(row) in str(new)]


def test_no_new_input_is_only_spaces_unless_a_tests_is(tmp_path, runner):
    model = "def initials(name):\n    return ''.join(word[0] for word in name.split())"
    visible = "for name, x in [('Al', 'A'), ('  Bo ', 'B'), ('Cy  Di', 'CD'), ('E F G', 'EFG')]:"
    visible += "\n    assert initials(name) == x"
    subject = subject_of(lab(tmp_path, solution("initials", model), tests("t", visible)), runner)
    names = [eval(code.removeprefix("initials")) for code in codes(subject.new)]
    assert len(names) > 10 and all(map(str.strip, names))


def test_a_function_that_a_visible_test_defines_is_passed_as_a_lambda(tmp_path, runner):
    visible = "def up(x):\n    return x + 1\nassert twice(up, 1) == 3\nassert twice(up, 6) == 8"
    hidden = "def up(x):\n    return 3 * x\nassert twice(up, 2) == 18"
    model = solution("twice", "def twice(f, x):\n    return f(f(x))")
    subject = subject_of(lab(tmp_path, model, tests("t", visible, hidden)), runner)
    assert codes(subject.hidden) == ["twice(lambda x: 3 * x, 2)"]
    assert subject.new and all("lambda x: x + 1" in code for code in codes(subject.new))


NODE = """
class Node:
    def __init__(self, key, left=None, right=None):
        self.key, self.left, self.right = key, left, right
"""


def test_a_new_tree_is_a_search_tree_if_the_tests_own_are(tmp_path, runner):
    model = "def least(tree):\n    return least(tree.left) if tree.left else tree.key"
    visible = """
        assert least(Node(8, Node(3, Node(1), Node(6)), Node(10, None, Node(14)))) == 1
        assert least(Node(5, Node(2))) == 2
    """
    hidden = "assert least(Node(4, None, Node(9))) == 4"
    cells = given("node", NODE), solution("least", model), tests("t", visible, hidden)
    subject = subject_of(lab(tmp_path, *cells), runner)
    assert codes(subject.hidden) == ["least(Node(4, None, Node(9)))"]
    names = {
        "least": list,
        "Node": lambda key, left=None, right=None: [*(left or []), key, *(right or [])],
    }
    keys = [eval(code, names) for code in codes(subject.new)]
    assert len(keys) > 20 and all(each == sorted({*each}) for each in keys)
    assert not {*codes(subject.new)} & {*codes(subject.hidden)}


def test_a_call_with_a_node_of_its_other_argument_makes_no_case(tmp_path, runner):
    model = """
        def holds(tree, node):
            return bool(tree) and (tree is node or holds(tree.left, node))
    """
    visible = "tree = Node(2, Node(1))\nassert holds(tree, tree.left)\nassert holds(tree, tree)"
    cells = given("node", NODE), solution("holds", model), tests("t", visible)
    assert not subject_of(lab(tmp_path, *cells), runner).examples


def test_an_argument_that_is_a_tolerance_is_allowed_for(tmp_path, runner):
    model = """
        def root(n, tol=1e-6):
            low, high = 0, n
            while high - low > tol:
                middle = (low + high) / 2
                low, high = (middle, high) if middle**2 < n else (low, middle)
            return low
    """
    visible = """
        for n in (2, 9):
            assert abs(root(n) - n**0.5) < 1e-6
            assert abs(root(n, tol=0.25) - n**0.5) < 0.25
    """
    subject = subject_of(lab(tmp_path, solution("root", model), tests("t", visible)), runner)
    exact = {"root": lambda n, tol=0: n**0.5}
    assert any("0.25" in code for code in codes(subject.new))
    assert all(each.case.passes(Observation(eval(each.case.code, exact))) for each in subject.new)


def test_no_new_input_is_a_hidden_one_in_disguise(tmp_path, runner):
    model = "def last(items):\n    return items[-1]"
    visible = "assert last([1, 20]) == 20\nassert last(['Al']) == 'Al'"
    hidden = "assert last([3, 5, 8, 12, 17]) == 17\nassert last(['Jo', '10-2']) == '10-2'"
    subject = subject_of(
        lab(tmp_path, solution("last", model), tests("t", visible, hidden)), runner
    )
    new = " ".join(codes(subject.new))
    shifted = [str([n + by for n in (3, 5, 8, 12, 17)]) for by in range(-2, 3)]
    assert len(subject.new) > 20 and not [x for x in [*shifted, "Jo", "10-2"] if x in new]
