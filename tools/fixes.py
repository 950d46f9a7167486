"""Mark wrong answers that the search wasn't tuned on, and print how many get a fix or a line."""

import sys
import time
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from m269_coach.fixes.bench import Bench
from m269_grader.authoring.build import build
from m269_grader.authoring.exercises import Material, built_in, in_folder
from m269_grader.checks.result import CheckResult
from m269_grader.course.assignment import Assignment
from m269_grader.demo.students import Simulator
from m269_grader.inputs.new_cases import Source, new_cases
from m269_grader.opening import open_assignment
from m269_grader.report.diagnosis import to_mark
from m269_grader.sandbox.runner import Runner
from m269_grader.scoring.scheme import Scheme
from m269_grader.scoring.trial import Trial
from m269_util import Caller, Case
from tools.samples import LONG, TEXTBOOK, Answer, answers, handed_in, marked

LEAST_FIXED = 0.6  # of the textbook answers
LEAST_AT_FAULT = 0.8  # of the answers whose faulty lines are labelled
LEAST_AGREEING = 0.95  # of the fixes
UNLISTED = 250  # inputs to try for each function


class Tried(NamedTuple):
    """An answer with its result, and whether its fix agrees with the model on unlisted inputs."""

    answer: Answer
    result: CheckResult
    agrees: bool | None = None  # None if there is no whole fix, or no such input

    @property
    def is_fixed(self) -> bool:
        """Whether a change passes every hidden case."""
        return bool(self.result.fix and self.result.fix.is_whole)

    @property
    def lines(self) -> list[int]:
        """The lines that its page marks."""
        marked = to_mark(self.result)
        return marked.lines if marked else []

    @property
    def is_at_fault(self) -> bool:
        """Whether its page marks a line that its writer labelled as faulty."""
        return not self.answer.lines.isdisjoint(self.lines)


def unlisted_cases(model: Trial) -> list[Case]:
    """Return cases that neither the check nor the search has, with the model answer's results."""
    check, answer, caller = model.check, model.answers.start_of(model.name), Caller({})
    listed = [requirement.cases.data for requirement in check.marked]
    source = Source(check.name, check.setup, listed, answer, check.uses)
    with caller.limited(lambda: False, scripted=True):
        bench = Bench(caller, check.name, check.setup, answer.snippets, uses=check.uses)
        bench.load(answer.at, answer.text)
        searched = {(case.code, *case.keys) for case in new_cases(source, bench)}
        others = new_cases(source, bench, UNLISTED, seed=1)
    return [case for case in others if (case.code, *case.keys) not in searched]


def with_agreement(
    assignment: Assignment, material: Material, found: Sequence[Tried]
) -> Iterator[Tried]:
    """Try each whole fix on unlisted inputs."""
    scheme, stem = Scheme.of(assignment), material.name
    student = Simulator(material, assignment.templates[stem])
    checks = {check.name: check for check in scheme.checks[stem].values()}

    @cache
    def cases_for(function: str) -> list[Case]:
        """Return a function's unlisted cases."""
        return unlisted_cases(Trial(scheme, stem, scheme.answers[stem], checks[function]))

    with Runner() as runner:
        for each in found:
            answer, fix = each.answer, each.result.fix
            if not (fix and fix.is_whole and (cases := cases_for(answer.function))):
                yield each
                continue
            fixed = answer._replace(cell=answer.cell.replace(fix.before, fix.after))
            program = scheme.program(stem, handed_in(fixed, student)["cells"])
            trial = Trial(scheme, stem, program, checks[answer.function]).on(cases)
            [judgement] = runner.run([trial.run()], scheme.support)
            yield each._replace(agrees=judgement.result.right)


def try_folder(folder: Path) -> list[Tried]:
    """Mark the wrong answers in a folder, and print the time that they take."""
    wrong = [each for each in answers(folder) if each.faults]
    names = {each.exercise for each in wrong}
    materials = [each for each in (*built_in(), *in_folder(folder)) if each.name in names]
    found, seconds = list[Tried](), 0.0
    with TemporaryDirectory() as home:
        course = build(Path(home), materials)
        for material in materials:
            assignment, start = open_assignment(course, material.name), time.perf_counter()
            own = [each for each in wrong if each.exercise == material.name]
            done = [Tried(*pair) for pair in marked(assignment, material, own)]
            seconds += time.perf_counter() - start
            found += with_agreement(assignment, material, done)
    right = sum(each.result.right for each in found)
    print(f"{folder.name}: {seconds / len(found):.2f} s an answer; {right} got full marks.")
    return found


def share(flags: Sequence[bool]) -> str:
    """Return how many of the flags are true, for a cell of the table."""
    return f"{sum(flags)} ({sum(flags) / len(flags):.0%})" if flags else ""


def row(name: str, found: Sequence[Tried]) -> None:
    """Print a line of the table."""
    cells = [
        share([each.is_fixed for each in found]),
        share([bool(each.lines) for each in found]),
        share([each.is_at_fault for each in found if each.answer.lines]),
    ]
    print(f"| {name} | {len(found)} | {' | '.join(cells)} |")


def main() -> None:
    """Print the table. Fail if too few are fixed, are marked at a fault, or are fixed rightly."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--from", dest="folders", type=Path, nargs="+", default=[TEXTBOOK, LONG])
    found = {folder: try_folder(folder) for folder in parser.parse_args().folders}
    print("\n| answers | number | whole fix | a marked line | marked at a fault |")
    print("|---|---|---|---|---|")
    for folder, tried in found.items():
        row(folder.name, tried)
    every = [each for tried in found.values() for each in tried]
    for faults in sorted({each.answer.faults for each in every}):
        title = "with 1 fault" if faults == 1 else f"with {faults} faults"
        row(title, [each for each in every if each.answer.faults == faults])
    agreeing = [each.agrees for each in every if each.agrees is not None]
    print(f"\nOf {len(agreeing)} whole fixes, {share(agreeing)} agree on every unlisted input.")
    targets = [
        ("are fixed", [each.is_fixed for each in found.get(TEXTBOOK, [])], LEAST_FIXED),
        ("are marked at a fault", [x.is_at_fault for x in every if x.answer.lines], LEAST_AT_FAULT),
        ("of the fixes agree", agreeing, LEAST_AGREEING),
    ]
    missed = [
        f"Under {least:.0%} {x}." for x, flags, least in targets if sum(flags) < least * len(flags)
    ]
    sys.exit("\n".join(missed) or None)


if __name__ == "__main__":
    main()
