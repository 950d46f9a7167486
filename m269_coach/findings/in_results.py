"""Causes that the results show, whatever the code looks like."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from m269_coach.cases import is_growth
from m269_coach.findings import traits
from m269_coach.findings.calls import is_guarded
from m269_coach.findings.evidence import Evidence, Outcome
from m269_coach.findings.finding import Finding, Kind
from m269_coach.findings.places import methods_at
from m269_util import Ending, Observation, was_printed

ABOUT_EVERY_INPUT = {Kind.ALWAYS_NONE, Kind.WRONG_TYPE, Kind.NEVER_RIGHT}
TYPES = {
    int: "an int",
    float: "a float",
    bool: "a Boolean",
    str: "a string",
    list: "a list",
    tuple: "a tuple",
    set: "a set",
    dict: "a dictionary",
}


def findings(evidence: Evidence) -> Iterator[Finding]:
    """Yield each cause that the outcomes show. To judge a result may run an author's code."""
    yield from _printed(evidence)
    if whole := [*_for_every_input(evidence)]:
        yield from whole
    else:
        yield from _only_requirement(evidence)
    if evidence.shown and is_growth(evidence.shown.case):
        text = f"The steps that `{evidence.name}` takes grow too fast with the size of its input."
        yield Finding(Kind.TOO_SLOW, text, "it is too slow")


def _is_about_a_result(outcome: Outcome, function: str) -> bool:
    """Tell whether a case ends in a call of the function, and judges what that returns."""
    case = outcome.case
    if outcome.is_side_effect or not outcome.was_tried or case.expected.value is None or case.keys:
        return False
    return case.code.rpartition("\n")[2].startswith(f"{function}(") and case.code.endswith(")")


def _printed(evidence: Evidence) -> Iterator[Finding]:
    """Say so if the shown call prints its result, and most that have none do likewise."""

    def has_no_result(outcome: Outcome) -> bool:
        """Tell whether a call that should give a value gave None, or went on to an error."""
        return outcome.seen.value is None and not (outcome.case.keys or outcome.seen.is_exhausted)

    def has_printed_it(outcome: Outcome) -> bool:
        """Tell whether the last line that a call printed has the right result."""
        right, last = outcome.case.expected.value, outcome.seen.texts[0].strip().rpartition("\n")[2]
        if outcome.seen.has_returned:
            return was_printed(right, last)
        return bool(last) and last == str(right)

    shown = evidence.shown
    if not (shown and has_no_result(shown) and has_printed_it(shown)):
        return
    loud = [each for each in evidence.failed if has_no_result(each) and each.seen.texts[0]]
    if 2 * sum(map(has_printed_it, loud)) >= len(loud):
        text = "The result is printed, not returned. A caller gets only what `return` gives."
        yield Finding(Kind.NO_RESULT, text, "it prints its result", evidence=shown.case.code)


def _for_every_input(evidence: Evidence) -> Iterator[Finding]:
    """Say so if no call gives a right result, even those that a lenient requirement lets pass."""
    name = f"`{evidence.name}`"
    results = [each for each in evidence.outcomes if _is_about_a_result(each, evidence.name)]
    if len(results) < 3 or not all(each.was_tried for each in evidence.outcomes):
        return
    values = [x for x in evidence.outcomes if not (x.is_side_effect or x.seen.value is None)]
    if any(each.has_passed and each.case.expected.value is None for each in values):
        return  # a validator has accepted a result
    kinds = {type(each.seen.value) for each in results if each.seen.has_returned}
    right_kinds = {type(each.case.expected.value) for each in results}
    wrong = f"{name} is wrong for every input that was tried"
    if any(
        x.has_passed and x.case.expected.value is None and not x.is_side_effect
        for x in evidence.outcomes
    ):
        wrong = f"Where it should return a value, {wrong}"
    or_stops = (
        "" if all(each.seen.has_returned for each in results) else ", or doesn't return at all"
    )
    if kinds == {type(None)}:
        does = f"returns None{or_stops}" if or_stops else "always returns None"
        yield Finding(Kind.ALWAYS_NONE, f"{wrong}: it {does}.", "it returns nothing")
    elif len(kinds) == len(right_kinds) == 1 and kinds != right_kinds:
        [kind], [right] = kinds, right_kinds
        if {kind, right} <= TYPES.keys() and _fails_by_type(evidence.failed, kind, right):
            topic = f"it returns {TYPES[kind]}, not {TYPES[right]}"
            yield Finding(Kind.WRONG_TYPE, f"{wrong}: {topic}{or_stops}.", topic)
            return
    if kinds != {type(None)} and not any(each.has_passed for each in values):
        yield Finding(Kind.NEVER_RIGHT, f"{wrong}.", "it is wrong for every input")


def _fails_by_type(failed: Sequence[Outcome], kind: type, right: type) -> bool:
    """Tell whether the type matters: some case would pass if its result had the `right` one."""
    for outcome in (each for each in failed if type(each.seen.value) is kind):
        with suppress(TypeError, ValueError, OverflowError):
            if outcome.case.passes(Observation(right(outcome.seen.value))):
                return True
    return False


def _only_requirement(evidence: Evidence) -> Iterator[Finding]:
    """Name the requirement of the shown case, if the code passes the cases of the others.

    If it failed simpler cases too, then what is special to this requirement wouldn't be the cause.
    What a call returns, and what it leaves behind, are separate matters.
    """
    shown = evidence.shown
    if not (shown and shown.requirement) or evidence.keeps_state or is_growth(shown.case):
        return
    others = [each for each in evidence.outcomes if each.requirement != shown.requirement]
    rivals = [each for each in others if each.is_side_effect == shown.is_side_effect]
    if shown.is_side_effect and not shown.seen.has_returned:
        rivals = others
    if others and all(each.has_passed or is_growth(each.case) for each in rivals):
        text = f"It fails a case for this requirement: {shown.requirement}."
        topic = f"it fails a case for “{shown.requirement}”"
        yield Finding(Kind.REQUIREMENT, text, topic, evidence=shown.case.code)


def can_be_contrasted(evidence: Evidence, found: Sequence[Finding]) -> bool:
    """Tell whether it makes sense to ask what sets the failing inputs apart, or to count them."""
    says_it_all = any(each.kind in ABOUT_EVERY_INPUT for each in found)
    failures = [each for each in evidence.failed if not is_growth(each.case)]
    return bool(failures) and not (says_it_all or evidence.keeps_state)


def shared_trait(outcomes: Sequence[Outcome], facts: traits.Traits) -> str:
    """Return what the inputs of all the failing cases have, if that sets them apart.

    `facts` is the survey of the same cases. A pass counts only if it was judged on the same thing
    as some failure, and so could have shown the same fault.
    """
    if any(is_growth(each.case) and not each.has_passed for each in outcomes):
        return ""  # it fails that too, whatever the others share
    ordinary = {n: each for n, each in enumerate(outcomes) if not is_growth(each.case)}
    failing = {n for n, each in ordinary.items() if not each.has_passed}
    failures = (ordinary[n] for n in failing if ordinary[n].was_tried)
    judges = {(each.requirement, getattr(each.case.expected, "read", 0)): each for each in failures}
    passing = {
        n
        for n, each in ordinary.items()
        if each.has_passed and any(map(each.is_judged_like, judges.values()))
    }
    is_mostly_wrong = len(failing) > 4 * len(passing)  # what passes is then the special case
    return "" if is_mostly_wrong else traits.shared(facts, failing, passing)


def trait_findings(trait: str, evidence: Evidence) -> Iterator[Finding]:
    """Say what `shared_trait` gave, unless it names only methods in which no change has helped."""
    lines = evidence.helping_lines
    methods = [name for owner in evidence.code for name in methods_at(owner.as_placed, lines)]
    named = traits.methods_named(trait)
    leads_away = named and methods and named.isdisjoint(name.strip("_") for name in methods)
    if trait and not leads_away:
        text = f"On the inputs that were tried, it fails only when {trait}."
        yield Finding(Kind.TRAIT, text, f"of the inputs tried, it fails only when {trait}")


def count(outcomes: Sequence[Outcome], cases: str) -> Iterator[Finding]:
    """Say how many of the `cases` fail, if all were tried, and none may have passed by an error."""
    may_hide_an_error = any(x.has_passed and is_guarded(x.case.code) for x in outcomes)
    has_errors = any(x.seen.ending is Ending.RAISED and not x.has_passed for x in outcomes)
    if all(each.was_tried for each in outcomes) and not (may_hide_an_error and has_errors):
        failed = sum(not each.has_passed for each in outcomes)
        how_many = failed if failed < len(outcomes) else "all"
        yield Finding(Kind.COUNT, f"It fails {how_many} of the {len(outcomes)} {cases}.")
