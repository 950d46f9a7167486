"""What a change to a student's function is taken for, once it has been tried in the notebook."""

import pytest

from m269_coach.findings.evidence import Evidence
from m269_coach.notebook.fixing import _confirmed
from m269_coach.practice import Practice, PracticeRun
from m269_util import Case, Equals, Report, Row, case_from_row

CASES = [Case(f"double({n})", Equals(2 * n)) for n in (0, 1, 2, 3)]
PRACTICE = Practice("double", rows={}, cases=[("doubles", case) for case in CASES])
ROW = ("nine", 9, 18)


def double_with(*lines):
    names = {}
    exec("\n    ".join(["def double(n):", *lines, "return 2 * n"]), names)
    return names["double"]


def verdict_on(changed):
    """Return whether a change is whole, and the calls that it puts right, or None."""
    own, case = double_with("if n: return 0"), case_from_row(ROW, "double")
    report = Report(own, "double", [ROW], [ROW], [case], {}, [])
    report.rows.append(Row("nine", failure="0 instead of 18", case=case))
    run = PracticeRun(PRACTICE, own)
    found = _confirmed(report, run, Evidence("double", [], run.run_all()), changed)
    return found and (found[0], [each.case.code for each in found[1]])


def test_a_change_that_passes_every_case_and_row_is_whole():
    assert verdict_on(double_with()) == (True, ["double(1)", "double(2)", "double(3)"])


def test_a_change_that_still_fails_a_case_or_a_row_is_a_first_step():
    assert verdict_on(double_with("if n > 1: return 0")) == (False, ["double(1)"])
    assert verdict_on(double_with("if n == 9: return 0"))[0] is False


def test_a_change_that_breaks_a_case_is_nothing():
    assert verdict_on(double_with("if n == 0: return 1")) is None


@pytest.mark.parametrize("n", [2, 9], ids=["a case", "a row"])
def test_a_change_is_not_said_to_fail_what_it_was_only_stopped_on(n):
    assert verdict_on(double_with(f"while n == {n}: pass")) is None


def test_no_case_is_tried_after_one_that_never_ends():
    outcomes = PracticeRun(PRACTICE, double_with("while n == 1: pass")).try_cases(CASES, 0.2)
    assert [each.has_passed for each in outcomes] == [True, False, False, False]
    assert [each.was_tried for each in outcomes] == [True, True, False, False]
