"""The cases that were recorded for a function or a class, as a check like an author's."""

import ast
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from m269_grader.checks.check import Cases, Check, Requirement
from m269_grader.diagnosis.cells.inquiry import Inquiry
from m269_grader.diagnosis.cells.narrowing import names_used, trial_of
from m269_grader.recording.subject import Subject
from m269_grader.sandbox.runner import Experiment
from m269_grader.scoring.judge import Judgement
from m269_grader.scoring.trial import Trial
from m269_util import Case

VISIBLE, NEW, HIDDEN = KINDS = "visible", "new", "hidden"
SECONDS = 1.0  # for each requirement


class Derived(NamedTuple):
    """A subject's cases as a check. For each requirement, their kind and their test cell."""

    check: Check
    groups: list[tuple[str, str]]

    def cases(self, *kinds: str) -> list[list[Case]]:
        """Return the cases of each requirement of these kinds."""
        pairs = zip(self.groups, self.check.requirements)
        return [[*requirement.cases] for (kind, _), requirement in pairs if kind in kinds]


@lru_cache(maxsize=256)
def derived_from(subject: Subject, kinds: tuple[str, ...] = KINDS) -> Derived:
    """Return a subject's check. The hidden cases are last, so that none leads up to a shown one."""
    examples = {VISIBLE: subject.visible, NEW: subject.new, HIDDEN: subject.hidden}
    groups: dict[tuple[str, str], list[Case]] = {}
    for kind in kinds:
        for case, test in examples[kind]:
            groups.setdefault((kind, test), []).append(case)
    requirements = [Requirement("", 1, Cases(cases), SECONDS) for cases in groups.values()]
    uses = {*names_used(case for cases in groups.values() for case in cases)} - {subject.name}
    check = Check(subject.name, requirements or [Requirement("", 1)], uses=sorted(uses))
    return Derived(check, [*groups])


@dataclass(frozen=True)
class Suspect:
    """A student's function or class that fails a `test` cell. `model` is the model answer's."""

    inquiry: Inquiry
    test: Trial
    model: ast.FunctionDef | ast.ClassDef

    @property
    def is_class(self) -> bool:
        """Whether it is a class."""
        return isinstance(self.model, ast.ClassDef)

    @property
    def fails_visibly(self) -> bool:
        """Whether the test cell is about it, and fails without its hidden tests too."""
        shown = self.inquiry.shown[self.test.program.places[self.test.name]]
        return bool(shown.error) and self.test.name in self.subject.checks

    @cached_property
    def subject(self) -> Subject:
        """What has been recorded for it, which may be nothing."""
        name, test = self.model.name, self.test.name
        known = self.inquiry.study.subject(name, self.inquiry.tests_down_to(test))
        return known or Subject(name, [test])

    @property
    def derived(self) -> Derived:
        """Those cases as a check."""
        return derived_from(self.subject)

    @cached_property
    def last_test(self) -> str:
        """The test cell at which that check is run, so that all its cases have what they need."""
        return max([self.test.name, *self.subject.checks], key=self.test.program.places.__getitem__)

    @cached_property
    def trial(self) -> Trial:
        """The trial of that check."""
        return trial_of(self.test, self.derived.check, self.last_test)

    @property
    def key(self) -> Hashable:
        """What is the same for another test cell if the experiments on its suspect are."""
        return self.derived.check, self.last_test, self.test.stand_ins

    def as_it_is(self) -> Experiment[Judgement]:
        """Return how the student's code does on the cases."""
        return self.inquiry.once(self.key, self.trial.run)

    def places(self, *kinds: str) -> list[int]:
        """Return the indexes of the requirements of these kinds that bear on the test cell.

        If that cell isn't about the suspect, and only uses it, they all do but the visible ones.
        """
        is_own = self.test.name in self.subject.checks
        return [
            at
            for at, (kind, check) in enumerate(self.derived.groups)
            if kind in kinds and (check in ("", self.test.name) or not (is_own or kind == VISIBLE))
        ]

    def fails_a_tested_call(self, found: Judgement) -> bool:
        """Tell whether the cases show why the test cell fails: one of its own calls goes wrong."""
        return any(found.evidence[at].failed for at in self.places(VISIBLE, HIDDEN))
