import ast
import doctest
import signal
import sys
import typing
from collections import deque
from dataclasses import dataclass
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

import m269_util
from m269_util import Dialogue, Fresh, InPlace, Raises, Script, Valid, check_tests, test
from tests.helpers import ROOT, run


@pytest.fixture
def report(capsys):
    def try_table(function, table, **options):
        assert test(function, table, **options) is None
        text = capsys.readouterr().out
        assert text.splitlines()[-1].startswith("Tests finished")
        assert "m269_util.py" not in text.replace("test_m269_util.py", "")
        return text

    return try_table


@pytest.fixture(params=["with an alarm", "as on Windows", "as in browsers"])
def any_system(request, monkeypatch):
    if request.param == "as on Windows":
        monkeypatch.delattr(signal, "setitimer", raising=False)
    elif request.param == "as in browsers":
        monkeypatch.setattr(sys, "platform", "emscripten")


def test_the_examples_in_the_docstrings_work():
    failed, tried = doctest.testmod(m269_util)
    assert tried and not failed


def test_a_stub_is_said_to_be_not_attempted_once(report):
    def double(x):
        raise NotImplementedError()

    text = report(double, [("one", 1, 2), ["two", 2, 4]])
    assert text.count("not attempted yet") == 1
    assert "FAILED" not in text


def test_a_wrong_value_shows_the_call_and_both_values(report):
    text = report(str, [("a string", 2, 2), ("fine", 3, "3")])
    assert "a string FAILED: '2' instead of 2\n  str(2)\n" in text
    assert "1 passed (50%), 1 failed" in text


def test_long_values_are_cut_around_their_first_difference(report):
    text = report(lambda: [0] * 500 + [7] + [0] * 500, [("long", [0] * 500 + [8] + [0] * 500)])
    line = text.splitlines()[1]
    assert "0, 7, 0" in line and "0, 8, 0" in line and len(line) < 200


@pytest.mark.parametrize(
    ("function", "expected", "name"),
    [
        (lambda: None, 3, "ends without returning a value"),
        (lambda: [0, 1, 1], [0, 0, 1], "At index 1, it has 1 instead of 0."),
        (lambda: (1, 2, 3), (1, 2), "Its length is 3 instead of 2."),
        (lambda: print(3), 3, "printed instead of returned"),
        (lambda: [2, 1], [1, 2], "in another order"),
        (lambda: [1], [1, 2], "1 missing item(s), such as 2"),
        (lambda: [1, 2, 3], [1, 2], "1 extra item(s), such as 3"),
        (lambda: [1, 2], (1, 2), "Wrong type: list instead of tuple"),
        (lambda: (2, 1), (1, 2), "swapped"),
        (lambda: {"a": 1}, {"a": 2}, "The value for the key 'a' differs"),
    ],
)
def test_a_near_miss_is_named(report, function, expected, name):
    assert name in report(function, [("case", expected)])


def test_a_wrong_number_is_not_blamed_on_its_type(report):
    assert "type" not in report(lambda: 1, [("case", 0.25)])


@pytest.mark.parametrize("around", [lambda x: x, lambda x: [1, (x,)], lambda x: {"a": x}])
def test_a_float_is_allowed_a_rounding_error_and_no_more(report, around):
    assert "1 passed" in report(lambda: around(0.1 + 0.2), [("case", around(0.3))])
    assert "1 failed" in report(lambda: around(0.3001), [("case", around(0.3))])


def test_a_row_is_still_compared_with_its_own_equality(report):
    assert "1 passed" in report(lambda: [1], [("case", [mock.ANY])])
    assert "1 failed" in report(lambda: (0.5,), [("case", [0.5])])


@pytest.mark.parametrize(
    "above",
    [
        "ask = input",
        "ask = lambda: input()\ninput = print = lambda *a: 'mine'",
        "from time import sleep\nask = lambda: sleep(9) or input()",
    ],
)
def test_a_dialogue_sets_aside_what_the_grader_does(report, above):
    exec(f"{above}\ndef echo(): print(ask())", names := {})
    before = dict(names)
    assert "1 passed" in report(names["echo"], [("case", Dialogue([("a", "a")]))], seconds=1)
    assert names == before


def divides():
    return 1 / 0


def exits():
    sys.exit()


def asks():
    return input("Well? ")


def keeps_asking():
    while True:
        try:
            return int(input("Number? "))
        except Exception:
            print("Try again")


@pytest.mark.parametrize(
    ("function", "what", "line"),
    [
        (divides, "ZeroDivisionError", "return 1 / 0"),
        (exits, "called exit()", "sys.exit()"),
        (asks, "called input()", 'return input("Well? ")'),
        (keeps_asking, "called input()", 'return int(input("Number? "))'),
    ],
)
def test_an_error_fails_the_row_at_the_students_line(report, function, what, line):
    text = report(function, [("case", 1)])
    assert f"case FAILED: {what}" in text
    assert line in text


def test_an_error_in_a_helper_shows_the_callers_line_too(report):
    def caller(helper):
        return helper() + 1

    text = report(caller, [("case", divides, 1)])
    assert "caller(divides)" in text and "return helper() + 1 → In divides, line" in text


def loops(x):
    while x:
        x += 1


def prints(x):
    while x:
        print("again " * 100)


@pytest.mark.parametrize("function", [loops, prints])
def test_an_endless_row_is_stopped_and_later_rows_run(report, any_system, function):
    text = report(function, [("endless", 1, None)] * 5 + [("ends", 0, None)], seconds=0.2)
    assert text.count("FAILED: stopped") == 5
    assert f"In {function.__name__}, line" in text
    assert "1 passed" in text and len(text) < 20_000


def test_a_changed_input_harms_nothing_and_is_mentioned(report):
    shared = [1, 2]
    text = report(lambda items: items.pop(), [("first", shared, 2), ("second", shared, 2)])
    assert shared == [1, 2]
    assert "2 passed" in text and "changed its input" in text


def test_an_input_that_is_changed_before_an_error_is_mentioned_too(report):
    text = report(lambda items: items.pop() / 0, [("case", [1, 2], 2)])
    assert "ZeroDivisionError" in text and "changed its input" in text


def test_an_argument_that_compares_by_identity_is_passed_as_it_is(report):
    node = object()
    assert "1 passed" in report(lambda nodes: nodes[0], [("same node", [node], node)])


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ([("fine", 1, 1), "row"], "row 2 must be a list or tuple"),
        ([(1, 1)], "row 1 must start with its name"),
        ([("many", 1, 2, 3)], "row 1 (many) has 2 input(s)"),
        (None, "the table must be a list or tuple"),
    ],
)
def test_a_malformed_table_is_not_the_functions_failure(report, table, cause):
    text = report(abs, table)
    assert f"Error in the test: {cause}" in text
    assert "FAILED" not in text


def test_in_place_judges_the_first_argument(report):
    table = [("sorts", [2, 1], InPlace([1, 2]))]
    assert "1 passed" in report(list.sort, table)
    assert "must change, but it didn't" in report(sorted, table)


def test_fresh_makes_a_generator_for_each_row(report):
    numbers = Fresh(lambda: (n for n in range(4)))
    assert "2 passed" in report(sum, [("once", numbers, 6), ("twice", numbers, 6)])


def test_a_dialogue_types_keys_and_reads_what_follows(report):
    def echo():
        while (word := input()) != "q":
            print(word.upper())

    assert "1 passed" in report(echo, [("right", Dialogue([("a", "A"), ("q", None)]))])
    assert "'A' instead of 'B'" in report(echo, [("wrong", Dialogue([("a", "B"), ("q", None)]))])
    assert "without reading" in report(echo, [("early", Dialogue([("q", None), ("a", "A")]))])


def test_a_program_that_asks_again_by_calling_itself_lasts_a_long_dialogue(report):
    def echo():
        if (word := input()) != "q":
            print(word.upper())
            echo()

    limit = sys.getrecursionlimit()
    assert "1 passed" in report(echo, [("long", Dialogue([("a", "A")] * limit + [("q", None)]))])
    assert sys.getrecursionlimit() == limit


@pytest.mark.parametrize("variable", ["M269_STRICT", "NBGRADER_EXECUTION", None])
def test_a_strict_failure_raises_with_the_diagnosis(monkeypatch, variable):
    if variable:
        monkeypatch.setenv(variable, "1")
    test(abs, [("right", -1, 1)], strict=not variable)
    with pytest.raises(AssertionError, match="wrong FAILED: 1 instead of 2"):
        test(abs, [("wrong", -1, 2)], strict=not variable)


def test_a_warning_never_reaches_stderr(capsys):
    def warns():
        print("careful", file=sys.stderr)

    test(warns, [("warns", None)])
    assert capsys.readouterr().err == ""


def test_a_notebook_gets_a_table_with_words_and_no_markup_from_the_student():
    InteractiveShell.instance()
    try:
        with capture_output() as captured:
            test(str, [("<b>", "<script>", ""), ("fine", 1, "1")])
    finally:
        InteractiveShell.clear_instance()
    html = captured.outputs[0].data["text/html"]
    assert "FAILED" in html and "passed" in html and "&lt;script&gt;" in html
    assert "<style" not in html and "var(" not in html


@pytest.mark.parametrize("folder", [ROOT, ROOT / "notebooks"])
def test_run_binds_test_and_nothing_else(folder):
    cells = [
        "time = list = 3; before = set(globals()) | {'before'}",
        "get_ipython().run_line_magic('run', '-i m269_util')",
        "print([name for name in set(globals()) - before if name[0] != '_'])",
        "test(lambda: exit(), [('exits', 1)]); print('still here')",
    ]
    text = run("ipython", "--HistoryManager.enabled=False", "-c", "\n".join(cells), cwd=folder).text
    assert "['test']" in text and "exits FAILED: called exit()" in text and "still here" in text


def test_the_helper_needs_only_the_standard_library():
    done = run(
        "python", "-S", "-c", "from m269_util import test; test(abs, [('a', -1, 1)])", cwd=ROOT
    )
    assert "1 passed" in done.text


class Pile(list):
    push = list.append


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ((Script("p = Pile(); p.push(1); p.pop()"), 1), "1 passed"),
        ((Script("p = Pile()\np.push(1)\np.pop()"), 2), "row FAILED: 1 instead of 2"),
        ((Script("Pile().pop()"), Raises(LookupError)), "1 passed"),
        ((Script("p = Pile(); del p[0]"), Raises(IndexError)), "1 passed"),
        ((Script("Pile().pop()"), Raises(ValueError)), "It should raise ValueError instead"),
        ((Script("Pile().pop(); Pile()"), Raises(IndexError)), "row FAILED: IndexError"),
        ((Script("Pile()"), Raises(IndexError)), "row FAILED: [] instead of IndexError"),
        ((Script("Pile("), 1), "has a Script that isn't valid Python"),
        ((Script("Pile()"), Raises("IndexError")), "without brackets or quotes"),
        (([2], Valid(lambda got, items: got == items)), "1 passed"),
        (([2], Valid(lambda got, items: "it is even")), "[2] is wrong: it is even"),
    ],
)
def test_a_script_an_error_or_a_validator(report, row, said):
    assert said in report(Pile, [("row", *row)])


@pytest.mark.parametrize(
    ("limits", "said"),
    [({"min": 3}, "at least 3 rows"), ({"max": 1}, "at most 1 rows"), ({"min": 2, "max": 2}, "")],
)
def test_a_table_may_have_limits_as_in_algoesup(report, capsys, limits, said):
    table = [("one", -1, 1), ("two", 2, 2)]
    text = report(abs, table, **limits)
    check_tests(table, [int, int], **limits)
    for each in (text, capsys.readouterr().out):
        assert said in each and ("Error" in each) == bool(said)


def test_a_tables_types_are_checked_without_running_it(capsys):
    check_tests(
        [("a", [1], 1), ("b", "x", 1), ("c", 1), ("d", [], Raises(IndexError))],
        [list[int], (int, float)],
    )
    assert capsys.readouterr().out.splitlines() == [
        "Error in the test: in row 2 (b), 'x' must be of type list.",
        "Error in the test: row 3 (c) has 0 input(s), and needs 1.",
    ]


def test_an_old_python_is_told_which_version_is_needed(monkeypatch):
    source = (ROOT / "m269_util.py").read_text("utf-8")
    ast.parse(source, feature_version=(3, 9))  # or it would never get as far as the message
    monkeypatch.setattr(sys, "version_info", (3, 9, 6))
    with pytest.raises(ImportError, match=r"need Python 3\.10 or later, and this is Python 3\.9"):
        exec(source, {})


@pytest.mark.parametrize(
    ("annotation", "right", "wanted"),
    [
        (typing.Optional[int], None, "int or None"),  # noqa: UP045
        (int | None, 1, "int or None"),
        (typing.Union[list[int], float], [], "list or float"),  # noqa: UP007
        (typing.Literal[1, 2], 1, "int"),
        (typing.Annotated[int, "a count"], 1, "int"),
        (typing.Callable[[], int], int, "Callable"),
        (None, None, "None"),
    ],
)
def test_a_type_may_be_any_annotation(capsys, annotation, right, wanted):
    check_tests([("right", right, "x"), ("wrong", "x", "x")], [annotation, typing.Any])
    said = f"Error in the test: in row 2 (wrong), 'x' must be of type {wanted}.\n"
    assert capsys.readouterr().out == said


def test_a_validator_may_answer_with_numpy_and_gets_the_result_as_it_is_or_converted(report):
    is_sorted = Valid(lambda got: np.all(got[:-1] <= got[1:]) and got.shape == (2,))
    assert "1 passed" in report(lambda: np.array([1, 2]), [("case", is_sorted)])
    assert "1 failed" in report(lambda: np.array([2, 1]), [("case", is_sorted)])
    for validator in (lambda got: got.popleft() == 1, lambda got: got == [1]):
        assert "1 passed" in report(lambda: deque([1]), [("case", Valid(validator))])


def test_read_picks_out_what_is_compared(report):
    assert "1 passed" in report(lambda: (2, 1), [("case", [1, 2])], read=sorted)
    assert "(2, 3) instead of [1, 2]" in report(lambda: (2, 3), [("case", [1, 2])], read=sorted)
    assert "None instead of [1, 2]" in report(lambda: None, [("case", [1, 2])], read=sorted)


def test_an_object_is_shown_by_its_text_and_a_missing_eq_is_named(report):
    class Plan:
        def __init__(self, steps):
            self.steps = steps

        def __str__(self):
            return f"a plan of {self.steps}"

    assert "a plan of 1 instead of a plan of 2" in report(Plan, [("case", 1, Plan(2))])
    assert "Plan has no __eq__" in report(Plan, [("case", 1, Plan(1))])


def test_a_table_or_an_array_as_an_input_is_copied_too(report):
    def spoil(frame, numbers):
        frame["a"], numbers[1] = 0, 0

    frame, numbers = pd.DataFrame({"a": [1]}), np.array([np.nan, 1])
    assert "changed its input" in report(spoil, [("case", frame, numbers, None)])
    assert (frame["a"][0], numbers[1]) == (1, 1)
    assert "changed" not in report(lambda *_: None, [("case", frame, numbers, None)])


def test_a_new_kind_gets_the_usual_note_on_none_and_can_refuse_its_arguments(capsys):
    @dataclass(frozen=True)
    class Above(m269_util.Expected):
        limit: float

        def accepts(self, seen, case):
            return seen.value > self.limit

        def describe(self):
            return f"a number above {self.limit}"

        def misuse(self):
            return "must give Above a number" if isinstance(self.limit, str) else ""

    m269_util.test(lambda: None, [("none", Above(1))])
    m269_util.test(abs, [("text", 2, Above("1"))])
    said = capsys.readouterr().out
    assert "None instead of a number above 1" in said and m269_util.NO_RETURN in said
    assert "row 1 must give Above a number" in said


def test_a_result_that_holds_itself_twice_is_shown_as_python_shows_it():
    table, row = {}, []
    table.update(a=table, b=table)
    row += [row, row, {1}]
    assert m269_util.text_of(table) == "{'a': {...}, 'b': {...}}"
    assert m269_util.text_of(row) == "[[...], [...], {1}]"
