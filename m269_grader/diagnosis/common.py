"""What the cases that a function fails have in common."""

import builtins
import json
from functools import partial

from m269_coach.findings import traits
from m269_grader.course.errors import Unreadable
from m269_grader.sandbox.protocol import Experiment
from m269_grader.sandbox.runner import Inquiry
from m269_grader.scoring.judge import Judgement
from m269_grader.scoring.trial import Trial
from m269_util import Ending


def of(trial: Trial, found: Judgement) -> Inquiry[str]:
    """Say what the failing cases share. One that never ran may be failing too.

    They are set against the passing cases whose judge could have seen the same fault.
    """
    check, passing, failing, number = trial.check, set[int](), set[int](), 0
    marked = [each for each in zip(check.requirements, found.failing, found.ran) if each[0].marks]
    judges = {(r.read, r.agree, r.side_effect) for r, wrong, _ in marked if wrong}
    for requirement, wrong, ran in marked:
        for at, case in enumerate(requirement.cases):
            if case.series:  # it stands for many inputs, so nothing can be said of it
                if at in wrong:
                    return ""
            elif at in wrong or at >= ran:
                failing.add(number)
            elif (requirement.read, requirement.agree, requirement.side_effect) in judges:
                passing.add(number)
            number += 1
    if not failing:
        return ""
    words = ""
    if passing:
        cases = [c._replace(code="") if c.series else c for group in check.cases for c in group]
        header = trial.scheme.answers.header_of(trial.function)
        task = partial(traits.survey, header, check.setup, cases)
        seen = yield [Experiment((check, header), task)]
        if not isinstance(seen, Unreadable) and seen[0].found:
            words = traits.shared(json.loads(seen[0].found), failing, passing)
    is_own = not (trial.stand_ins or trial.fixed)  # or the student would meet another error
    kinds = {each.partition(":")[0] for each in found.errors if is_own}
    [kind] = kinds if len(kinds) == 1 and found.endings == {Ending.RAISED} else [""]
    how = f", always with {kind}" if isinstance(vars(builtins).get(kind), type) else ""
    if words:
        return f"In the hidden cases, it fails only when {words}{how}."
    if sum(len(wrong) for _, wrong, _ in marked) < len(failing):
        return ""
    count = len(failing) if len(failing) < number else "all"
    return f"It fails {count} of the {number} hidden cases{how}."
