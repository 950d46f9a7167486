"""What the cases that a function fails have in common."""

import json
from dataclasses import replace
from functools import partial

from m269_coach.cases import is_growth
from m269_coach.findings import in_results, traits
from m269_coach.findings.evidence import Evidence
from m269_coach.findings.finding import Finding
from m269_grader.course.errors import Unreadable
from m269_grader.diagnosis import new_inputs
from m269_grader.sandbox.protocol import Task
from m269_grader.sandbox.runner import Experiment
from m269_grader.scoring.judge import outcomes_of
from m269_grader.scoring.trial import Trial


def findings(trial: Trial, evidence: Evidence) -> Experiment[list[Finding]]:
    """Say what sets the failing cases apart, if that holds on new inputs too, or count them."""
    outcomes = evidence.outcomes
    counted = [*in_results.count(outcomes, "hidden cases")]
    if trial.check.hidden_files or not any(each.has_passed for each in outcomes):
        return counted  # what is in a file may be the cause, and its name is no part of that
    check, header = trial.check, trial.answers.header_of(trial.name)
    new = yield from new_inputs.cases_for(trial)
    cases = [replace(case, code="") if is_growth(case) else case for case in check.marked_cases]
    survey = partial(traits.survey, header, check.setup, [*cases, *new])
    results = yield [Task((check, header), survey)]
    if isinstance(results, Unreadable) or not results[0].found:
        return counted
    facts = json.loads(results[0].found)
    trait = in_results.shared_trait(outcomes, facts)
    if trait and new:
        wider = trial.on(new)
        more = outcomes_of(wider.check, (yield from wider.run()))
        trait = in_results.shared_trait([*outcomes, *more], facts) if more else ""
    return [*in_results.trait_findings(trait, evidence)] or counted
