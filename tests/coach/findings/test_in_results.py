"""What the results show is said only if it leads the right way."""

import pytest

from m269_coach.findings.evidence import Evidence, Outcome, OwnCode
from m269_coach.findings.in_results import count, findings, trait_findings
from m269_util import Case, Ending, Equals, Observation, Raises, Valid

BOX = "class Box:\n    def put(self): pass\n    def get(self): pass\n    def drop(self): pass"


@pytest.mark.parametrize(("lines", "is_said"), [([], True), ([2], True), ([4], False)])
def test_methods_are_named_unless_the_change_that_helps_is_in_another(lines, is_said):
    evidence = Evidence("Box", [OwnCode("Box", BOX)], [], helping_lines=lines)
    assert bool([*trait_findings("`get` is called after `put`", evidence)]) is is_said


def test_cases_are_not_counted_if_one_may_have_passed_in_spite_of_an_error():
    crashed = Outcome("", Case("f(1)", Equals(1)), Observation(ending=Ending.RAISED), False)
    plain = Outcome("", Case("f(0)", Equals(0)), Observation(0), True)
    guarded = plain._replace(case=Case("try: f(0)\nexcept Exception: pass\n0", Equals(0)))
    assert [each.text for each in count([crashed, plain], "cases")] == [
        "It fails 1 of the 2 cases."
    ]
    assert [*count([crashed, guarded], "cases")] == []


def test_wrong_for_every_input_leaves_out_errors_that_were_rightly_raised():
    wrong = [Outcome("", Case(f"f({n})", Equals(n)), Observation(9), False) for n in range(3)]
    raised = Outcome("", Case("f(-1)", Raises(ValueError)), Observation(ending=Ending.RAISED), True)
    accepted = Outcome("", Case("f(5)", Valid(bool)), Observation(9), True)
    said = [
        [x.text for x in findings(Evidence("f", [], [*wrong, each]))] for each in (raised, accepted)
    ]
    assert said == [
        ["Where it should return a value, `f` is wrong for every input that was tried."],
        [],
    ]
