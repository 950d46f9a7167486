"""Trying new inputs on code that has passed its visible tests. A difference fails nothing."""

import builtins
import sys
from typing import Any

from m269_coach.cases import errors_wanted
from m269_coach.copying import Reach
from m269_coach.findings.calls import about_an_argument, in_one_line
from m269_coach.findings.evidence import Outcome
from m269_coach.notebook import diagnosing
from m269_coach.practice import PracticeRun
from m269_coach.watching.briefing import Briefing, Coached, WatchedCell
from m269_util import DataFrame, Ending, Report, Series, as_html, contrast, does_nothing, near_miss

SECONDS = 3.0  # for all of one function's new inputs
WIDTH = 200  # of a value
CLOSING = (
    "This is advice, and fails nothing. If the task allows that input, look at your code again."
)
TINT = "background:rgba(255,200,0,0.18);padding:0.4em 0.6em"  # it suits both themes


def show(cell: WatchedCell, briefing: Briefing, names: dict[str, Any]) -> None:
    """Show the simplest difference from the model answer, for each subject of a test cell."""
    for coached in cell.coached:
        if outcome := _first_difference(coached, briefing, names):
            text = f"{sentence(outcome)}\n{_wrong_helper(coached, briefing, names) or CLOSING}"
            forms = {"text/plain": text, "text/html": f'<p style="{TINT}">{as_html(text)}</p>'}
            sys.modules["IPython"].display.display(forms, raw=True)


def _wrong_helper(coached: Coached, briefing: Briefing, names: dict[str, Any]) -> str:
    """Return the words for a function that the coached one calls, if that fails its own tests."""
    function = names[coached.name]
    report = Report(function, coached.name, [], [], [], names, [], [])
    found = diagnosing.outside(report, Reach(function), briefing.others(coached), SECONDS)
    return f"This is advice, and fails nothing. {found[0].text}" if found else ""


def _first_difference(
    coached: Coached, briefing: Briefing, names: dict[str, Any]
) -> Outcome | None:
    """Return the first new input on which the student's code differs, unless it isn't written."""
    function = names.get(coached.name)
    is_ready = all(name in names or hasattr(builtins, name) for name in coached.uses)
    if not (coached.new and callable(function) and is_ready) or does_nothing(function):
        return None
    run = PracticeRun(briefing.practice(coached, coached.new), function)
    for outcome in run.try_cases(coached.new, SECONDS):
        if outcome.seen.is_endless:  # the earlier ones may have used up the time between them
            [outcome] = run.try_cases([outcome.case], SECONDS)
            return None if outcome.has_passed else outcome
        if not (outcome.has_passed or outcome.seen.ending is Ending.UNWRITTEN):
            return outcome
    return None


def sentence(outcome: Outcome) -> str:
    """Say what the model answer and the student's code give for one input.

    >>> from m269_util import Case, Equals, Observation
    >>> sentence(Outcome("", Case("f([])", Equals(0)), Observation(1), has_passed=False))
    'For `f([])` the model answer gives 0, and yours gives 1.'
    """
    case, seen = outcome.case, outcome.seen
    yours, theirs = contrast(seen.text, case.expected.describe(), WIDTH)
    if errors := errors_wanted(case):
        theirs = "an error" if errors == ["Exception"] else f"the error {errors[0]}"
    if seen.has_returned:
        does = f"returns {yours}, and raises nothing" if errors else f"gives {yours}"
    elif seen.ending is Ending.RAISED:
        does = f"raises {seen.error.partition(':')[0]}"
    else:
        does = (
            f"was still running after {SECONDS:g} seconds" if seen.is_endless else "doesn't finish"
        )
    text = f"For `{in_one_line(case.code)}` the model answer gives {theirs}, and yours {does}."
    if seen.has_returned and (note := about_an_argument(case.code)):
        return f"{text} {note}"
    if seen.has_returned and isinstance(case.expected.value, DataFrame | Series):
        return f"{text} {near_miss(seen, case.expected.value)}".strip()
    return text
