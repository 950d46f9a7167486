"""Diagnosing a function or a class that fails a test cell, by the cases that were recorded for it."""

import ast
import json
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

from m269_coach.findings import in_code, in_results, traits
from m269_coach.findings.evidence import Evidence, Outcome
from m269_coach.findings.finding import Finding, Kind
from m269_coach.findings.returns_none import needless_notes
from m269_coach.findings.stubs import is_idle
from m269_coach.fixes.task import Task as SearchTask
from m269_grader.analysis.names import parse
from m269_grader.checks.check import Cases, Check, Requirement
from m269_grader.checks.result import Failure, Fix
from m269_grader.course.errors import Unreadable
from m269_grader.diagnosis import calls, causes, fixes
from m269_grader.diagnosis.cells.inquiry import Diagnosed, Inquiry
from m269_grader.diagnosis.cells.narrowing import data_files, names_used, statement_cases, trial_of
from m269_grader.diagnosis.targets import Target, targets_in
from m269_grader.inputs.new_cases import spread
from m269_grader.recording.statements import search_by_tests
from m269_grader.recording.subject import Subject
from m269_grader.sandbox.protocol import CellError, Task
from m269_grader.sandbox.runner import Experiment
from m269_grader.scoring.cell_scores import was_stopped
from m269_grader.scoring.follow_through import Edit, Scored
from m269_grader.scoring.judge import Judgement, limited_judge, outcomes_of
from m269_grader.scoring.trial import Trial
from m269_util import Case, CodeLine, Ending, Observation, Runs, is_placeholder

VISIBLE, NEW, HIDDEN = "visible", "new", "hidden"
SECONDS = 1.0  # for each group of cases
MOST_LISTED, MOST_NEW = 60, 80  # cases for the search
MOST_FAILING, MOST_PASSING = 10, 20  # of a class's scripts, that stand for a test cell


class Derived(NamedTuple):
    """A subject's cases as a check. For each requirement, their kind and their test cell."""

    check: Check
    groups: list[tuple[str, str]]

    def places(self, kind: str, test: str) -> list[int]:
        """Return the indexes of the requirements of one kind that bear on a test cell."""
        own = [at for at, group in enumerate(self.groups) if group in [(kind, test), (kind, "")]]
        is_known = any(test == check for _, check in self.groups) or kind == VISIBLE
        return own if is_known else [at for at, group in enumerate(self.groups) if group[0] == kind]

    def cases(self, *kinds: str) -> list[list[Case]]:
        """Return the cases of each requirement of these kinds."""
        pairs = zip(self.groups, self.check.requirements)
        return [[*requirement.cases] for (kind, _), requirement in pairs if kind in kinds]


@lru_cache(maxsize=256)
def derived_from(subject: Subject, kinds: tuple[str, ...] = (VISIBLE, NEW, HIDDEN)) -> Derived:
    """Return a subject's check. The hidden cases are last, so that none leads up to a shown one."""
    examples = {VISIBLE: subject.visible, NEW: subject.new, HIDDEN: subject.hidden}
    groups: dict[tuple[str, str], list[Case]] = {}
    for kind in kinds:
        for case, check in examples[kind]:
            groups.setdefault((kind, check), []).append(case)
    requirements = [Requirement("", 1, Cases(cases), SECONDS) for cases in groups.values()]
    uses = {*names_used(case for cases in groups.values() for case in cases)} - {subject.name}
    return Derived(
        Check(subject.name, requirements or [Requirement("", 1)], uses=sorted(uses)), [*groups]
    )


class Attempt(NamedTuple):
    """A change that has been confirmed, and the cases that it puts right."""

    fix: Fix | None = None
    put_right: frozenset[tuple[int, int]] = frozenset()


class DefinitionInquiry:
    """The experiments on one function or class, for one `test` cell that it fails."""

    def __init__(self, inquiry: Inquiry, test: Trial, name: str, model: ast.stmt | None) -> None:
        self.inquiry, self.test, self.is_class = inquiry, test, isinstance(model, ast.ClassDef)
        subject = inquiry.study.subject(name, inquiry.tests_down_to(test.name))
        self.subject = subject or Subject(name, [test.name])
        self.derived = derived_from(self.subject)
        self.last = max([test.name, *self.subject.checks], key=test.program.places.__getitem__)
        self.trial = trial_of(test, self.derived.check, self.last)
        self.key = self.derived.check, self.last, test.stand_ins

    def diagnose(self, failure: Failure, error: CellError | None) -> Experiment[Diagnosed]:
        """Return the findings and any fix. `error` is the one that the test cell ended in."""
        inquiry, trial = self.inquiry, self.trial
        before = yield from inquiry.once(self.key, trial.run)
        fix, put_right = yield from self._find_a_change(before, error)
        found = [*causes.repeated_definition(trial)]
        if trial.syntax_errors or not trial.own_code:
            return Diagnosed(found, fix, failure)
        shown = yield from self._failing_call(before, Attempt(fix, put_right), failure)
        outcomes = [each for each in outcomes_of(trial.check, before)]
        evidence = Evidence(trial.name, trial.own_code, outcomes)
        if fix:
            evidence = replace(evidence, helping_lines=fix.lines, is_fixed=fix.is_whole)
        found += yield from self._findings(evidence, before, shown, error)
        if shown:
            failure = _with_call(failure, shown.failure)
            if fix and shown.candidate[:2] in put_right and failure.is_new:
                fix = replace(fix, call=failure.code, is_call_exact=True)
        is_explained = any(each.kind is Kind.NO_RESULT for each in found)
        for needless in needless_notes(trial.own_code, failure.code, is_explained=is_explained):
            failure = replace(failure, note=failure.note.replace(needless, "").strip())
        if not (fix or any(each.lines for each in found)):
            found += self._only_statement(before)
        return Diagnosed(found, fix, failure)

    # The change.

    def _find_a_change(self, before: Judgement, error: CellError | None) -> Experiment[Attempt]:
        """Search by the recorded cases, and if they don't lead to a fix, by the test's statements."""
        if fixes.reaches_out(self.trial.own) or (error and _is_in_a_stub(self.trial, error)):
            return Attempt()
        listed, new = self._cases_for_search(before)
        best, was_misled = Attempt(), True
        if listed:
            best, was_misled = yield from self._search(before, self.trial, listed, new)
        if not (best.fix and best.fix.is_whole) and (was_misled or self.is_class):
            asserted = statement_cases(self.test)
            uses = sorted({*self.trial.check.uses, *names_used(asserted)} - {self.trial.name})
            trial = trial_of(self.test, replace(self.trial.check, uses=uses), self.last)
            others = [] if self.is_class or (was_misled and not listed) else listed
            second, _ = yield from self._search(before, trial, [asserted, *others], new)
            best = max(best, second, key=_worth)
        return best

    def _cases_for_search(self, before: Judgement) -> tuple[list[list[Case]], list[Case]]:
        """Return the cases that a fix must pass, if the code fails any, and those that it should."""
        derived, requirements = self.derived, self.derived.check.requirements
        is_broken = bool(before.result.not_run)
        new = [case for cases in derived.cases(NEW) for case in cases]
        if not self.is_class:
            tested = [at for at, (kind, _) in enumerate(derived.groups) if kind != NEW]
            fails = is_broken or any(before.evidence[at].failed for at in tested)
            groups = derived.cases(VISIBLE, HIDDEN)
            share = MOST_LISTED // (len(groups) or 1) + 1
            return [spread(cases, max(share, 20)) for cases in groups] if fails else [], spread(
                new, MOST_NEW
            )
        failing, passing = list[Case](), list[Case]()
        for at in derived.places(NEW, self.test.name):
            evidence = before.evidence[at]
            for number, case in enumerate(requirements[at].cases):
                if number in evidence.failed:
                    failing.append(case)
                elif number < evidence.tried or is_broken:
                    passing.append(case)
        listed = [failing[:MOST_FAILING], spread(passing, MOST_PASSING)]
        return listed if failing or (is_broken and passing) else [], spread(
            [*failing[MOST_FAILING:], *passing], MOST_NEW
        )

    def _search(
        self, before: Judgement, trial: Trial, listed: list[list[Case]], new: list[Case]
    ) -> Experiment[tuple[Attempt, bool]]:
        """Return the best change that one search leads to, and whether a "fix" of its was none."""
        targets = [*targets_in(trial, ())]
        if not targets:
            return Attempt(), False
        starts, answer = (*(each.start for each in targets),), trial.answers.start_of(trial.name)
        task = SearchTask(trial.name, "", listed, starts, answer, new, uses=trial.check.uses)
        key = self.derived.check, starts, *(case.code for cases in listed for case in cases)
        steps = [
            *trial.program.files,
            Task((*key, *data_files(trial)), partial(search_by_tests, task)),
        ]
        claims = yield from self.inquiry.once(key, lambda: _claims(steps, len(starts)))
        best = Attempt()
        for start, texts, _ in claims:
            attempt = yield from self._confirmed(before, targets[start], texts)
            best = max(best, attempt, key=_worth)
            if best.fix and (best.fix.is_whole or not claims[0].is_whole):
                break
        return best, not claims or claims[0].is_whole

    def _confirmed(
        self, before: Judgement, target: Target, texts: list[str]
    ) -> Experiment[Attempt]:
        """Try a change on the real test cells and on the cases, and return what it turns out to be."""
        inquiry, trial, part = self.inquiry, self.trial, target.definition.part
        versions = target.versions_after(texts)
        if not (fix := fixes.as_small_fix(trial, part, versions)):
            return Attempt()
        if not fix.within and self.test.check.subjects != (trial.name,):
            fix = replace(fix, within=[trial.name])
        edit = Edit(part, versions[-1], target.definition.defines)
        if not (confirmed := (yield from inquiry.confirmed(self.test, fix, edit, self._alike))):
            return Attempt()
        after = yield from inquiry.once((self.key, edit), trial.edited(part, edit.python).run)
        put_right = frozenset(after.passed - before.passed)
        kinds = (VISIBLE, NEW, HIDDEN)
        own = {at for kind in kinds for at in self.derived.places(kind, self.test.name)}
        is_a_step = before.passed <= after.passed and any(at in own for at, _ in put_right)
        if confirmed.is_whole or confirmed.passes_its_cell or is_a_step:
            return Attempt(confirmed, put_right)
        return Attempt()

    @property
    def _alike(self) -> set[str]:
        """The test cells that are about just this function, and rest on nothing else at fault."""
        if self.is_class or self.test.stand_ins:
            return set()
        trials = map(self.inquiry.run.trial, self.subject.checks)
        return {
            x.name
            for x in trials
            if x.check.subjects == (self.subject.name,) and not x.answers_needed
        }

    # The call, and the findings.

    def _failing_call(
        self, before: Judgement, attempt: Attempt, failure: Failure
    ) -> Experiment[calls.Pasted | None]:
        """Return the visible call that fails, or else a new input. If there is a fix, it cures that."""
        trial, derived = self.trial, self.derived
        if {name for s in trial.statements for name in s.reads} & {*trial.stand_ins}:
            return None  # in their own notebook, it would show another answer's fault
        results = [
            replace(each, failure=None) if kind == HIDDEN else each
            for each, (kind, _) in zip(before.result.requirements, derived.groups)
        ]
        found = replace(before, result=replace(before.result, requirements=results))
        scored = Scored.as_it_is(replace(trial, stand_ins=()), found)
        cured = {place for place in attempt.put_right if derived.groups[place[0]][0] == NEW}
        change = fixes.Change(attempt.fix, put_right=cured)
        key = self.key, "calls", frozenset(cured), (*change.lines,)
        pasted = yield from self.inquiry.once(key, lambda: calls.pasted(scored, change))
        kind = VISIBLE if failure.code else NEW
        shown = [pasted[at] for at in derived.places(kind, self.test.name) if at in pasted]
        if kind == NEW and attempt.fix:
            shown = [each for each in shown if each.candidate[:2] in cured]
        elif kind == VISIBLE:
            shown = [each for each in shown if _is_the_statements(each, failure)]
        return min(shown, key=lambda each: len(each.failure.code), default=None)

    def _findings(
        self,
        evidence: Evidence,
        before: Judgement,
        shown: calls.Pasted | None,
        error: CellError | None,
    ) -> Experiment[list[Finding]]:
        """Return what the code and its results show."""
        outcome = shown.outcome if shown else _as_outcome(error, evidence)
        others = [] if shown or not outcome else [outcome]
        evidence = replace(evidence, shown=outcome)
        found: list[Finding] = []
        if not self.is_class:
            with limited_judge() as caller:
                found += caller.call(lambda: [*in_results.findings(evidence)]).value or []
        relevant = [each for at in self._own_places for each in self._outcomes_at(at, before)]
        found += in_code.findings(replace(evidence, outcomes=[*relevant, *others]))
        tested = [at for at in self._own_places if self.derived.groups[at][0] != NEW]
        is_seen = any(before.evidence[at].failed for at in tested)
        if is_seen and in_results.can_be_contrasted(evidence, found):
            found += yield from self._trait(evidence)
        return found

    @property
    def _own_places(self) -> list[int]:
        """The indexes of the requirements that bear on the test cell."""
        return [at for x in (VISIBLE, NEW, HIDDEN) for at in self.derived.places(x, self.test.name)]

    def _outcomes_at(self, at: int, found: Judgement) -> list[Outcome]:
        """Return how the cases of one requirement went."""
        sizes = [len(each.cases) for each in self.derived.check.requirements]
        return outcomes_of(self.trial.check, found)[sum(sizes[:at]) :][: sizes[at]]

    def _trait(self, evidence: Evidence) -> Experiment[list[Finding]]:
        """Say what sets the failing calls apart, if anything does."""
        check, header = self.trial.check, self.trial.answers.header_of(self.trial.name)
        if evidence.has_endless_case or not any(each.has_passed for each in evidence.outcomes):
            return []
        survey = partial(traits.survey, header, "", check.marked_cases)
        results = yield [Task((check, header), survey)]
        if isinstance(results, Unreadable) or not results[0].found:
            return []
        trait = in_results.shared_trait(evidence.outcomes, json.loads(results[0].found))
        is_secret = "the right result is" in trait or self.inquiry.study.secrets.are_in(trait)
        return [] if is_secret else [*in_results.trait_findings(trait, evidence)]

    def _only_statement(self, before: Judgement) -> Iterator[Finding]:
        """Mark the one statement of a function that has no other, if it fails a test's own call."""
        tested = [at for at in self._own_places if self.derived.groups[at][0] != NEW]
        match self.trial.own_code:
            case [code] if isinstance(code.tree, ast.FunctionDef):
                body = [each for each in code.tree.body if not is_idle(each)]
                fails = any(before.evidence[at].failed for at in tested)
                if fails and len(body) == 1 and not hasattr(body[0], "body"):
                    lines = [*range(body[0].lineno, (body[0].end_lineno or 0) + 1)]
                    text = (
                        f"`{code.name}` has only one statement, at line {lines[0]}, so look there."
                    )
                    yield Finding(Kind.PLACE, text, "", code.name, code.cell, lines)


def _claims(steps: list, starts: int) -> Experiment[list]:  # type: ignore[type-arg]
    """Run a search, and return what it claims."""
    return fixes.claims_in((yield steps), starts)


def _worth(attempt: Attempt) -> tuple[bool, ...]:
    """Return how much good a change does, to compare it with another."""
    fix = attempt.fix
    return (True, fix.is_whole, fix.passes_its_cell) if fix else (False,)


def _is_in_a_stub(trial: Trial, error: CellError) -> bool:
    """Tell whether a test ended in a method that hasn't been written, which no fix could do."""
    functions = [
        n for each in trial.own_code for n in ast.walk(each.tree) if type(n) is ast.FunctionDef
    ]
    stubs = {each.name for each in functions if all(map(is_placeholder, each.body))}
    return error.name == "NotImplementedError" and any(
        x.function in stubs for x in error.places[-1:]
    )


def _is_the_statements(pasted: calls.Pasted, failure: Failure) -> bool:
    """Tell whether a call fails just as the test's statement does, so that it is probably that one."""
    seen = pasted.outcome.seen
    if seen.has_returned:
        return (
            not failure.reprs[0].partition(":")[0].rstrip(".").endswith("Error")
            or "Assertion" in failure.reprs[0]
        )
    return failure.reprs[0].startswith(seen.error.partition(":")[0])


def _with_call(failure: Failure, call: Failure) -> Failure:
    """Return a test cell's failure with a new input, or with the steps of its own call."""
    if not failure.code:
        return replace(call, opening=failure.note, is_new=True)
    is_written = any(
        call.code in ast.unparse(x)
        for x in (parse(failure.code)[1] or ast.Module([], [])).body[-1:]
    )
    return replace(failure, steps=call.steps) if is_written else failure


def _as_outcome(error: CellError | None, evidence: Evidence) -> Outcome | None:
    """Return a test cell's error as the outcome of a case, if it came at a line of the student's."""
    lines = [CodeLine(x.function, x.line, x.code) for x in error.places] if error else []
    if not (error and any(map(evidence.owner_of, lines))) or was_stopped(error):
        return None
    ending = Ending.UNWRITTEN if error.name == "NotImplementedError" else Ending.RAISED
    seen = Observation(ending=ending, error=f"{error.name}: {error.text}", lines=lines)
    return Outcome("", Case("", Runs()), seen, has_passed=False)
