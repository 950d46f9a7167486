"""`m269 check`: auditing an assignment's tests, and what is printed about them."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import chain
from textwrap import dedent

from m269_coach.cases import errors_wanted
from m269_coach.findings.calls import in_one_line
from m269_grader.auditing.audit import Audit, audit
from m269_grader.auditing.remark import Remark, Test
from m269_grader.auditing.survivors import Hunted
from m269_grader.cli import terminal
from m269_grader.cli.terminal import say
from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Problem
from m269_grader.course.input_choice import InputChoice, tidied
from m269_grader.sandbox.runner import Runner
from m269_grader.scoring.scheme import Scheme
from m269_util import Case, cut

WIDTH = 60  # of a result
NewInputs = dict[str, list[Case]]  # by the name of their function or class


def run(
    assignment: Assignment, runner: Runner, rule_out: Sequence[str], are_on: bool | None
) -> bool:
    """Audit today's source, remember the options, and tell whether the model answer passes."""
    runner.work_for(assignment.course)
    with assignment.course.locked(), assignment.from_its_source() as fresh:
        found = audit(replace(Scheme.of(fresh), new_inputs=InputChoice()), runner)
        inputs = _new_inputs(fresh, found)
        on_pages = [
            x.case for study in found.learned.values() for s in study.subjects for x in s.new
        ]
        _remember(assignment, [*chain(*inputs.values()), *on_pages], rule_out, are_on)
        _say_new_inputs(assignment, inputs, has_changed=bool(rule_out) or are_on is not None)
        _remarks(fresh, "The model answer fails", found.failed)
        _remarks(fresh, "The model answer can't get full marks, which doesn't count", found.excused)
        _remarks(fresh, "The blank release gets marks", found.passed_blank)
        _remarks(fresh, "These depend on chance or on the machine", found.unsteady)
        _say_survivors(fresh, found.hunted, are_unusual=False)
        _say_survivors(fresh, found.hunted, are_unusual=True)
        _sum_up(fresh, found)
    return not found.failed


def _new_inputs(assignment: Assignment, found: Audit) -> NewInputs:
    """Return the new inputs that a handout's coach has, or would have."""
    inputs = {name: [*cases] for name, cases in assignment.built_inputs.items()}
    for subject in (subject for study in found.learned.values() for subject in study.subjects):
        inputs.setdefault(subject.name, []).extend(each.case for each in subject.practice)
    return {name: cases for name, cases in inputs.items() if cases}


def _remember(
    assignment: Assignment, inputs: list[Case], rule_out: Sequence[str], are_on: bool | None
) -> None:
    """Keep the options, unless one rules out nothing."""
    before = () if are_on else assignment.new_inputs.ruled_out
    codes = [in_one_line(case.code) for case in inputs]
    for call in (call for call in rule_out if tidied(call) not in before):
        if all(map(InputChoice(ruled_out=(tidied(call),)).allows, codes)):
            close = "".join(f" Did you mean {x}?" for x in get_close_matches(call, codes, 1))
            raise Problem(f"no new input of {assignment.name} is like {call}.{close}")
    if rule_out or are_on is not None:
        ruled_out = [*dict.fromkeys([*before, *map(tidied, rule_out)])]
        are_on = assignment.new_inputs.are_on if are_on is None else are_on
        assignment.remember(new_inputs=are_on, ruled_out=ruled_out)


def _say_new_inputs(assignment: Assignment, inputs: NewInputs, *, has_changed: bool) -> None:
    """List the new inputs that are allowed, with the model answer's results."""
    choice, place = assignment.new_inputs, (assignment.course.root, assignment.name)
    command = terminal.command("check", *place)
    allowed = {k: [x for x in cases if choice.allows(x.code)] for k, cases in inputs.items()}
    for name, cases in allowed.items():
        lines = [f"{in_one_line(case.code)}  {_result(case)}" for case in cases]
        terminal.listing(f"New inputs for {name}", lines)
    terminal.listing("Ruled out", choice.ruled_out if choice.are_on else ())
    if not choice.are_on:
        say(f"New inputs are off. To turn them on: {command} --new-inputs")
    elif any(allowed.values()):
        say(f"If the task doesn't allow one: {command} --rule-out CALL, where ... is any text.")
        say("To use none, give --no-new-inputs.")
    else:
        say("The coach has no new inputs.")
    if has_changed and assignment.handout.exists():
        again = ("handout", *place) if assignment.whole_cells else ("build", place[0])
        say(f"The handout stays as it is until you run: {terminal.command(*again)}")


def _result(case: Case) -> str:
    """Say what the model answer does with a new input."""
    if errors := errors_wanted(case):
        return f"raises {errors[0]}"
    keys = f"with the keys {[*case.keys]} " if case.keys else ""
    return f"{keys}gives {cut(' '.join(case.expected.describe().split()), WIDTH)}"


def _named(assignment: Assignment, test: Test) -> str:
    """Return a test's title, with the name by which its instructor can find the cell."""
    title, column = assignment.title(*test), assignment.column(*test)
    return title if title == column else f"{title} [{column}]"


def _remarks(assignment: Assignment, title: str, remarks: Sequence[Remark]) -> None:
    """Print some remarks about tests, if there are any."""
    if remarks:
        say()
        say(f"{title} ({len(remarks)}):")
    for test, text, _ in remarks:
        say(f"  {_named(assignment, test)}")
        say(f"    {' '.join(text.split())}")


def _say_survivors(assignment: Assignment, hunted: Sequence[Hunted], *, are_unusual: bool) -> None:
    """Print one kind of change to the model answer that gets full marks."""
    found = [(x, each) for x in hunted for each in x.survivors if each.is_unusual == are_unusual]
    title = "These changes to the model answer give other results, and still get full marks"
    if are_unusual:
        title = "These changes show only on inputs unlike the tests', which the task may not allow"
    if found:
        say()
        say(f"{title} ({len(found)}):")
    for answer, survivor in found:
        say(f"  {answer.name}, line {survivor.line}:")
        lines = dedent("\n".join([*survivor.old, *survivor.new]).expandtabs()).split("\n")
        for at, line in enumerate(lines):
            say(f"    {'-' if at < len(survivor.old) else '+'} {line}")
        is_cell = assignment.checks[survivor.test.stem][survivor.test.grade_id].is_test_cell
        place = _named(assignment, survivor.test)
        say(f"    To catch it, add {'to' if is_cell else 'this case to the check of'} {place}:")
        for line in survivor.catch.split("\n"):
            say(f"      {line}")


def _sum_up(assignment: Assignment, found: Audit) -> None:
    """Print the counts, so that it is clear what was looked for and not found."""
    tests = sum(not check.table for each in assignment.checks.values() for check in each.values())
    unsteady = len({remark.test for remark in found.unsteady})
    tried = sum(each.tried for each in found.hunted)
    listed = sum(len(each.survivors) for each in found.hunted)
    say()
    failed, passed = len(found.failed), len(found.passed_blank)
    say(f"Of {tests} test(s), the model answer fails {failed}, and {passed} give marks to a blank.")
    if assignment.whole_cells:  # hidden cases are only ever run by us, with fixed seeds
        say(f"{unsteady} depend on chance or on the machine.")
    say(f"Small changes to the model answer: {tried} tried, {listed} listed above.")
    if untried := [each.name for each in found.hunted if not each.tried]:
        say(f"None could be tried in: {', '.join(untried)}.")
