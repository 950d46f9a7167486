"""What a page says of a plain assignment's test cells."""

import pytest

from tests.grader.deriving import labs
from tests.grader.deriving.labs import Graded, given, lab, solution, tests, text
from tests.helpers import report, words

SQUARES = "def squares(n):\n    return [i * i for i in range(1, n + 1)]"
TOTAL = "def total(n):\n    return sum(squares(n))"
USES_SQUARES = """
    saved = squares
    del squares
    try:
        total(1)
    except NameError:
        pass
    else:
        raise AssertionError("total doesn't use squares")
    finally:
        squares = saved
"""


@pytest.fixture(scope="module")
def searching(tmp_path_factory):
    heading = text("heading", "## Exercise 2: Searching (3 marks)")
    course = lab(tmp_path_factory.mktemp("home"), heading, labs.SEARCH, labs.SEARCH_TESTS)
    lucky = f"{labs.RIGHT} if len(items) != 3 else 0"
    answers = {
        "strict": labs.STRICT,
        "empty": labs.NEEDS_AN_ITEM,
        "lucky": lucky,
        "right": labs.RIGHT,
    }
    return course, Graded(course, **{name: {"search": code} for name, code in answers.items()})


def test_the_line_is_marked_under_the_notebooks_own_heading(searching):
    _, done = searching
    assert done.lines("strict", "test_search") == "3"
    assert "x <= items[i]" in done.findings["strict", "test_search"]["mended"]
    said = done.pages["strict"]
    assert "Fix this first: Exercise 2: Searching: search" in said and "its tests pass" not in said
    assert "x <= items" not in said


def test_a_hidden_failure_is_shown_by_a_new_input_that_the_fix_cures(searching):
    _, done = searching
    row = done.findings["empty", "test_search"]
    names = {}
    exec(row["mended"], names)
    assert row["call"].endswith(", [])") and eval(row["call"], names) == int(row["expected"])
    assert "The model answer gives0" in done.pages["empty"]
    assert not [x for x in ("7919", "HIDDEN_WORDS", "search(6, [])") if x in str(done.pages)]


def test_only_the_report_has_full_mark_work_that_differs(searching):
    course, done = searching
    assert done.marks["lucky"]["total"] == "1" and "model answer" not in done.pages["lucky"]
    section = words(report(course, "ps1")).partition("unlike the model answer")[2][:400]
    assert "lucky" in section and "search(" in section


@pytest.fixture
def two_parts(tmp_path):
    return lab(
        tmp_path,
        text("a", "## Part A"),
        solution("squares", SQUARES),
        tests("test_a", "assert squares(3) == [1, 4, 9]", points=2),
        text("b", "## Part B"),
        solution("total", TOTAL),
        given("try_it", "total(2)"),
        tests("test_b", "assert total(2) == 5"),
        tests("uses", USES_SQUARES),
    )


PARTS = {
    "colon": {"squares": SQUARES.replace("(n):", "(n)"), "total": TOTAL},
    "blank": {"total": TOTAL},
    "both": {"total": f"{TOTAL} + 1"},
}


def test_a_page_starts_at_the_cell_that_the_others_follow_from(two_parts):
    done = Graded(two_parts, **PARTS)
    assert all("Fix this first: Part A: squares" in said for said in done.pages.values())
    assert "NameError" not in done.pages["colon"] and done.lines("colon", "test_a") == "1"
    assert "They pass with a right squares" in done.pages["blank"]
    assert "given a right squares" in done.pages["both"]
    assert [row["total"] for row in done.marks.values()] == ["1", "1", "0"]  # as stock gives


@pytest.mark.slow
def test_follow_through_gives_those_marks_and_is_remembered(two_parts):
    for options in (["--follow-through"], []):
        done = Graded(two_parts, *options, **PARTS)
        assert [done.marks[each]["total"] for each in PARTS] == ["2", "2", "1"]
    assert Graded(two_parts, "--no-follow-through", **PARTS).marks["colon"]["total"] == "0"


def test_two_tests_that_only_share_a_variables_name_are_not_tied(tmp_path):
    course = lab(
        tmp_path,
        solution("squares", SQUARES),
        tests("first", "b = squares(2)\nassert b == [1, 4]"),
        solution("half", "def half(n):\n    return n // 2"),
        tests("second", "b = half(8)\nassert b == 4"),
    )
    assert (
        "also use" not in Graded(course, s={"half": "def half(n):\n    return n // 3"}).pages["s"]
    )


def test_the_statement_and_its_values_are_named(tmp_path):
    loop = """
        for n, last in [(1, 1), (3, 9)]:
            assert len(squares(n)) == n
            assert squares(n)[-1] == last
    """
    runner = """
        import sys, unittest
        class {0}(unittest.TestCase):
            def test_{0}(self):
                self.assertEqual(squares(2), [1, 4])
        suite = unittest.defaultTestLoader.loadTestsFromTestCase({0})
        assert unittest.TextTestRunner(stream=sys.stdout).run(suite).wasSuccessful()
    """
    cells = [tests("loop", loop), tests("open", runner.format("Seen"))]
    cells.append(tests("closed", "pass", runner.format("Unseen")))
    course = lab(tmp_path, solution("squares", SQUARES), *cells)
    said = Graded(course, s={"squares": SQUARES.replace("i * i", "i")}).pages["s"]
    assert "when n = 3 and last = 9: assert squares(n)[-1] == last" in said
    assert "FAIL: test_Seen" in said and "Unseen" not in said


def test_a_generator_is_blamed_at_its_stop_iteration(tmp_path):
    model = "def upto(n):\n    yield from range(n)"
    course = lab(tmp_path, solution("upto", model), tests("t", "assert list(upto(2)) == [0, 1]"))
    done = Graded(course, s={"upto": f"{model}\n    raise StopIteration"})
    assert done.lines("s", "t") == "3" and "StopIteration" in done.pages["s"]


def test_a_variable_is_described_but_its_value_is_never_given(tmp_path):
    course = lab(
        tmp_path,
        given("data", "counts = [310, 120, 977, 404]"),
        solution("top", "top = max(counts)"),
        tests("test_top", "assert top > 0", "assert top == 977"),
        solution("steps", "steps = [b - a for a, b in zip(counts, counts[1:])]"),
        tests("test_steps", "assert steps", "assert steps == [-190, 857, -573]"),
    )
    right = {
        "top": "top = max(counts)",
        "steps": "steps = [b - a for a, b in zip(counts, counts[1:])]",
    }
    done = Graded(
        course,
        short=right | {"steps": "steps = [b - a for a, b in zip(counts, counts[2:])]"},
        sorts=right | {"top": "counts.sort()\ntop = counts[-1]"},
        named=right | {"top": "Top = max(counts)"},
    )
    assert "steps has 2 item(s), and the model answer's has more" in done.pages["short"]
    assert done.lines("short", "test_steps") == "1" and "857" not in str(done.pages)
    assert "Look at your cell above that makes top" in done.pages["sorts"]
    assert done.lines("sorts", "test_steps") == ""
    assert "Line 1 makes one that is called Top" in done.pages["named"]


BAG = """\
class Bag:
    def __init__(self):
        self.items = []
    def add(self, item):
        self.items.append(item)
    def take(self):
        return self.items.pop()
    def size(self):
        return len(self.items)
    def first(self):
        return self.items[0]
    def last(self):
        return self.items[-1]
    def has(self, item):
        return item in self.items
    def spread(self):
        low = min(self.items)
        high = max(self.items)
        return high - low"""


@pytest.mark.slow
def test_a_long_class_is_searched_in_the_method_at_fault(tmp_path):
    hidden = """
        import random, sys, unittest
        class More(unittest.TestCase):
            def test_all(self):
                bag, items = Bag(), [random.randint(1, 9) for _ in range(6)] + [0, 10]
                for item in items:
                    bag.add(item)
                self.assertEqual((bag.first(), bag.last(), bag.spread()), (items[0], 10, 10))
                self.assertEqual((bag.take(), bag.size(), bag.has(0)), (10, 7, True))
        suite = unittest.defaultTestLoader.loadTestsFromTestCase(More)
        assert unittest.TextTestRunner(stream=sys.stdout).run(suite).wasSuccessful()
    """
    visible = "bag = Bag()\nbag.add(3)\nassert bag.size() == 1"
    course = lab(tmp_path, solution("bag", BAG), tests("t", visible, hidden))
    muddled = (
        BAG.partition("        low")[0]
        + "        text = str(self.items)\n" * 4
        + "        print(text)"
    )
    done = Graded(
        course,
        slip={"bag": BAG.replace("self.items.pop()", "self.items[-1]")},
        muddled={"bag": muddled},
    )
    assert done.lines("slip", "t") == "7" and "a call of our own" in done.pages["slip"]
    assert "spread" in done.pages["muddled"].partition("Your code")[0]


def test_a_fix_keeps_to_a_ban_in_the_notebooks_text(tmp_path):
    model = """
        def ordered(pairs):
            done = []
            for pair in pairs:
                done.insert(sum(each[1] <= pair[1] for each in done), pair)
            return done
    """
    course = lab(
        tmp_path,
        text("task", "Put the pairs in order, without using `sorted` or `sort`."),
        solution("ordered", model),
        tests("t", "assert ordered([(1, 3), (2, 1), (3, 2)]) == [(2, 1), (3, 2), (1, 3)]"),
    )
    copies = "def ordered(pairs):\n    done = []\n    for pair in pairs:\n        done.append(pair)"
    done = Graded(course, s={"ordered": f"{copies}\n    return done"})
    assert "sort" not in done.findings["s", "t"]["mended"]


def test_a_variable_that_an_earlier_test_has_a_part_in_is_not_described(tmp_path):
    push = "def push(stack, item):\n    stack.append(item)"
    course = lab(
        tmp_path,
        given("data", "stack = []"),
        solution("push", push),
        tests("first", "push(stack, 1)\npush(stack, 2)\nassert len(stack) == 2"),
        solution("items", "items = list(stack)"),
        tests("second", "assert items == [1, 2]"),
    )
    said = Graded(course, s={"push": push, "items": "items = list(stack)[::-1]"}).pages["s"]
    assert "Yours[2, 1]" in said and "0 item(s)" not in said


def test_the_assignments_own_layout_is_no_fault_of_the_students(tmp_path):
    model = "def inc(x):\n    return x + 1"
    course = lab(
        tmp_path,
        solution("draft", model),
        solution("final", model),
        tests("timed", "%%time\nassert inc(1) == 2"),
        tests("plain", "assert inc(2) == 3"),
        tests("broken", "assert inc(3) == 5"),
    )
    said = Graded(course, s={"draft": model, "final": "def inc(x):\n    return x"}).pages["s"]
    assert "line 2 is enough to pass these tests" in said
    assert not [x for x in ("defined twice", "Wall time", "at this line", "them all") if x in said]


def test_a_default_value_that_was_given_is_never_the_fix(tmp_path):
    model = "def step(x, by=1):\n    return x + by"
    course = lab(tmp_path, solution("step", model), tests("t", "assert step(1) == 2"))
    done = Graded(course, s={"step": "def step(x, by=1):\n    return x * by"})
    assert done.lines("s", "t") == "2"


def test_a_cell_with_a_fault_of_its_own_does_not_only_wait(tmp_path):
    course = lab(
        tmp_path,
        solution("double", "def double(x):\n    return 2 * x"),
        tests("a", "assert double(3) == 6"),
        solution(
            "text", "text = ', '.join(f'{n}: {double(n)}' for n in range(3) if n).center(12, '*')"
        ),
        tests("b", "assert text == '*1: 2, 2: 4*'"),
    )
    answers = {"double": "def double(x):\n    return x", "text": "n = double(4)\ntext = [n, n, n]"}
    assert "They still fail with a right double" in Graded(course, s=answers).pages["s"]


def test_the_variables_of_one_cell_are_fixed_together(tmp_path):
    course = lab(
        tmp_path,
        given("data", "xs = [1, 2, 6]"),
        solution("both", "total = sum(xs)\nmean = total / len(xs)"),
        tests("t", "assert (total, mean) == (9, 3)"),
        solution("gap", "gap = max(xs) - mean"),
        tests("u", "assert gap == 3"),
    )
    answers = {"both": "total = max(xs)\nmean = total / len(xs)", "gap": "gap = max(xs) - mean"}
    done = Graded(course, s=answers)
    assert done.lines("s", "t") == "1" and "given a right" not in done.pages["s"]
    assert "They pass with a right total" in done.pages["s"]


def test_a_dummy_node_that_is_returned_is_found(tmp_path):
    node = "class Node:\n    def __init__(self, item, after=None):\n"
    node += "        self.item, self.after = item, after"
    model = "def chain(items):\n    return Node(items[0], chain(items[1:])) if items else None"
    visible = "assert chain([4, 5]).after.item == 5 and chain([7]).item == 7"
    course = lab(tmp_path, given("node", node), solution("chain", model), tests("t", visible))
    answer = """
        def chain(items):
            head = last = Node(None)
            for item in items:
                last.after = Node(item)
                last = last.after
            return head
    """
    assert "return head.after" in Graded(course, s={"chain": answer}).findings["s", "t"]["mended"]


def test_a_right_answer_waits_for_a_wrong_one_that_the_model_answer_does_without(tmp_path):
    course = lab(
        tmp_path,
        solution("double", "def double(x):\n    return 2 * x"),
        tests("a", "assert double(3) == 6"),
        solution("more", "def more(x):\n    return 2 * x + 1"),
        tests("b", "assert more(3) == 7"),
    )
    double, more = "def double(x):\n    return x", "def more(x):\n    return double(x) + 1"
    done = Graded(course, s={"double": double, "more": more})
    assert "They pass with a right double" in done.pages["s"] and not done.lines("s", "b")
