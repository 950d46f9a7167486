"""The marks that depend on the search for a fix. All others can be recorded before it."""

from dataclasses import replace

from m269_coach.cases import is_growth
from m269_grader.checks.result import CheckResult
from m269_grader.scoring.judge import Evidence, Judgement, earned_marks
from m269_grader.scoring.score import Scorer


def may_need_a_fix(scorer: Scorer) -> bool:
    """Tell whether a fix could change the marks of some check in a notebook."""
    if not (scorer.faulty and scorer.run.scheme.model):
        return False
    if scorer.run.scheme.slip_credit or scorer.shared_helpers():
        return True
    for trial in (t for t in map(scorer.run.trial, scorer.faulty) if not t.check.is_test_cell):
        faulty_helpers = scorer.faulty.intersection(trial.program.called_by(trial.name))
        if faulty_helpers - {*trial.replaceable}:  # they have no stand-in, but may have a fix
            return True
        has_growth = any(map(is_growth, trial.check.marked_cases))
        is_uncounted = any(each.is_uncounted for each in scorer.first[trial.name].evidence)
        if has_growth and (is_uncounted or faulty_helpers):
            return True
    return False


def marks_after_fix(result: CheckResult, found: Judgement, slip_credit: float) -> CheckResult:
    """Give back marks, if one small edit makes the code right. `found` is how it did without."""
    if not (result.fix and result.fix.is_slip):
        return result
    result = _with_steps_counted(result, found.evidence)
    credit = round(slip_credit * (result.out_of - result.score), 2)
    return replace(result, score=round(result.score + credit, 2), credit=credit)


def _with_steps_counted(result: CheckResult, evidence: list[Evidence]) -> CheckResult:
    """Give the marks for speed that an error kept from being counted, if it costs others too."""
    results = [
        replace(each, earned=True, failure=None) if found.is_uncounted else each
        for each, found in zip(result.requirements, evidence)
    ]
    if not any(each.marks and each.failure for each in results):
        return result
    gained = earned_marks(results) - earned_marks(result.requirements)
    return replace(result, score=round(result.score + gained, 2), requirements=results)
