"""Having a check's new cases made, once for the whole class."""

import json
from functools import lru_cache, partial

from m269_coach.cases import load_trusted
from m269_grader.course.errors import Unreadable
from m269_grader.inputs import new_cases
from m269_grader.sandbox.protocol import Task
from m269_grader.sandbox.runner import Experiment
from m269_grader.scoring.trial import Trial
from m269_util import Case


def cases_for(trial: Trial) -> Experiment[list[Case]]:
    """Return cases that are like a check's own, with the model answer's results."""
    check = trial.check
    listed = [requirement.cases.data for requirement in check.marked]
    answer = trial.answers.start_of(trial.name)
    source = new_cases.Source(check.name, check.setup, listed, answer, check.uses)
    results = yield [Task((check, "new cases"), partial(new_cases.as_json, source))]
    found = [] if isinstance(results, Unreadable) else _loaded(results[0].found)
    return [case for case in found if trial.scheme.new_inputs.allows(case.code)]


@lru_cache(maxsize=64)
def _loaded(found: str) -> list[Case]:
    """Return the cases that a task has made. No student's code ran in its process."""
    cases: list[Case] = load_trusted(json.loads(found)) if found else []
    return cases
