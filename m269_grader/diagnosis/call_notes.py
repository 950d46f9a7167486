"""What to say beside a call that may do something else for the student, or in place of one."""

import re
from collections.abc import Iterator
from dataclasses import replace

from m269_coach.findings.chance import BY_CHANCE
from m269_coach.findings.in_code import shared_data
from m269_coach.findings.returns_none import needless_notes
from m269_grader.checks.result import CheckResult, Failure
from m269_grader.diagnosis.causes import failure_above, shadows
from m269_grader.diagnosis.pasteable import Paster
from m269_grader.scoring.follow_through import Scored
from m269_grader.scoring.trial import Trial
from m269_util import Ending, Observation

SET_ORDER = "If your result depends on the order of a set, it may differ in your kernel."
BY_STATE = "Your code keeps something between calls, so run this in a fresh kernel, before a check."
ENDLESS = "To stop it, choose Kernel > Interrupt Kernel."


def is_unlike_their_kernel(trial: Trial) -> bool:
    """Tell whether the student's own notebook wouldn't get as far, or would do something else."""
    replaces_console = any({"input", "print"} & statement.binds for statement in shadows(trial))
    return bool(replaces_console or failure_above(trial) or trial.syntax_errors)


def warnings(scored: Scored, paster: Paster, failure: Failure, seen: Observation) -> Iterator[str]:
    """Yield what a student should know before they run a call in their own kernel."""
    if seen.is_endless:
        yield ENDLESS
    trial = paster.trial
    if scored.keeps_state or (trial.may_keep_state and any(shared_data(trial.own_code))):
        yield BY_STATE
    if paster.chance.varies:
        yield BY_CHANCE
    own = "\n".join(statement.text for statement in trial.own)
    makes_sets = re.search(r"\bset\(|\{[^:}]+ for ", own) and "sort" not in own
    if makes_sets and "[" in failure.actual and re.search("['\"]", failure.actual):
        yield SET_ORDER


def without_needless(result: CheckResult, trial: Trial, *, is_explained: bool) -> CheckResult:
    """Drop any note about a None that `is_explained` by a finding, or that the code rules out."""

    def tidied(failure: Failure) -> Failure:
        """Return a failure with the rest of its note."""
        note = failure.note
        for needless in needless_notes(trial.own_code, failure.code, is_explained=is_explained):
            note = note.replace(needless, "")
        return replace(failure, note=note.strip())

    results = [replace(r, failure=r.failure and tidied(r.failure)) for r in result.requirements]
    return replace(result, requirements=results)


def why_no_call(scored: Scored, at: int) -> str:
    """Say how a failed requirement went, and why it has no call to show."""
    trial, failed = scored.handed_in, scored.found.evidence[at].failed
    if trial.syntax_errors:
        return "The cell has a syntax error, so mend that first."
    if any(case.ending is Ending.OUT_OF_TIME for case in failed.values()):
        return "These cases were stopped, because they ran for too long."
    if scored.keeps_state:
        return "These cases fail only after other calls, because something is kept between calls."
    fails = f"It fails {len(failed)} of these {len(trial.check.requirements[at].cases)} cases."
    if is_unlike_their_kernel(trial):
        return f"{fails} No call is shown, as your notebook would go wrong before it got there."
    if scored.result.followed:
        return f"{fails} That is with a right {' and '.join(scored.result.followed)}."
    if trial.check.hidden_files:
        return f"{fails} No call is shown, as they may need a file that only the grader has."
    return f"{fails} No call is shown, as none failed in the same way when it was run by itself."
