"""New inputs for a function: calls that are like the tests' own, and that have one right result."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import cycle, islice
from random import Random
from typing import Any

from m269_coach.recorded import Alike
from m269_grader.inputs.new_cases import spread
from m269_grader.inputs.scripts import Template
from m269_grader.recording.functions import FunctionCases
from m269_grader.recording.model import MOST_WORK, TESTED_STEPS, Signs
from m269_grader.recording.novelty import Novelty
from m269_grader.recording.recorder import Call
from m269_grader.recording.secrets import Secrets
from m269_grader.recording.subject import Example
from m269_grader.recording.varying import Variety, features
from m269_util import Array, Case, DataFrame, Series, text_of

MOST_DRAFTS, MOST_TRIED = 4000, 500
MOST_OF_A_KIND = 8  # new inputs that must raise an error, or must leave an argument as it is
LONGEST_RESULT, LONGEST_TABLE = 300, 1500  # characters


class NewCalls:
    """Makes up calls for a function whose `tested` ones are known."""

    def __init__(self, tested: FunctionCases, secrets: Secrets) -> None:
        self.tested, self.model, self.secrets = tested, tested.model, secrets
        self.novelty = Novelty(tested.whole, tested.visible)
        self.returning = [(call, case) for call, case in tested.pinned if not call.error]
        self.kept = next((each.kept for each in tested.calls if each.kept is not None), None)

    def examples(self) -> list[tuple[Example, Signs]]:
        """Return the new inputs, each with what sets it apart from the others."""
        usual, raising, drafts = list[tuple[Example, Signs]](), list[tuple[Example, Signs]](), []
        for draft, like in self._drafts():
            if not (case := self._fit_case(draft, like)):
                continue
            own = {each for slot in draft.slots for each in features(slot.value, slot.role)}
            outcome, result = like.error or _flag(case.expected.value), case.expected.value
            signs = {self.tested.paths[case.code].lines, draft.text, *features(result, "")}
            signs.update((feature, outcome) for feature in own)
            (raising if like.error else usual).append((Example(case), signs))
            drafts += [] if like.error else [draft]
        raising.sort(key=lambda pair: len(pair[0].case.code))
        raising = spread(raising[: 3 * MOST_OF_A_KIND], MOST_OF_A_KIND)
        seen = [x.template for x in self.tested.visible.calls if x.subject == self.model.name]
        drafts = drafts or [each for each in seen if not self.secrets.are_in(each.code)]
        return [*usual, *raising, *self._unchanged(spread(drafts, MOST_OF_A_KIND))]

    def _unchanged(self, drafts: list[Template]) -> Iterator[tuple[Example, Signs]]:
        """If a test checks that an argument is left as it was, yield cases that do so too."""
        for draft in drafts:
            if self.kept is not None and self.kept < len(draft.slots):
                code = self.tested.watching(draft, self.kept)
                if (seen := self.model.observe(code)) and seen.has_returned:
                    signs = {("kept", x) for x in features(draft.slots[self.kept].value, "")}
                    yield Example(Case(code, Alike(seen.value))), {*signs}

    def _drafts(self) -> Iterator[tuple[Template, Call]]:
        """Yield calls that no test has made, each with a test's call that it is like."""
        kinds: dict[tuple[str, str], list[Call]] = {}
        for call, _ in self.tested.pinned:
            if self.novelty.is_shown(call.template) and not self.secrets.are_in(call.template.text):
                kinds.setdefault((call.template.text, call.error), []).append(call)
        random, sources = Random(0), []
        for calls in kinds.values():
            examples = [self.novelty.disguised(call.template) for call in calls]
            variety = Variety(examples, self.model.constants, self.secrets)
            sources.append((variety, calls[0], variety.drafts(random)))
        tried, most_work = 0, self.model.bench.work + MOST_WORK
        drafted = set[tuple[str, str]]()
        for variety, like, drafts in islice(cycle(sources), MOST_DRAFTS):
            draft = next(drafts)
            if (key := (draft.code, like.error)) in drafted:
                continue
            drafted.add(key)
            is_allowed = variety.is_akin if like.error else variety.allows
            if variety.is_fit_to_show(draft) and is_allowed(draft) and self.novelty.is_new(draft):
                tried += 1
                yield draft, like
            if tried == MOST_TRIED or self.model.bench.work > most_work:
                return

    def _fit_case(self, draft: Template, like: Call) -> Case | None:
        """Return the case for a new call, if the model answer ends as it does in some test."""
        if not (case := self.tested.case(draft, like)):
            return None
        if like.error:
            paths = self.tested.paths
            lines = {paths[each.code].raised_at for call, each in self.tested.pinned if call.error}
            return case if paths[case.code].raised_at in lines else None
        result, text = case.expected.value, text_of(case.expected.value)
        longest = LONGEST_TABLE if isinstance(result, DataFrame | Series) else LONGEST_RESULT
        if len(text) > longest or self.secrets.are_in(text):
            return None
        has_no_tie = (self._is_unordered(draft, like, case, at) for at in self._unordered)
        return case if _oddities(result) <= self._usual_oddities and all(has_no_tie) else None

    @cached_property
    def _usual_oddities(self) -> set[str]:
        """What is special about the results of the tests' own calls."""
        return {each for _, case in self.returning for each in _oddities(case.expected.value)}

    @cached_property
    def _unordered(self) -> list[int]:
        """The arguments whose order never changes the result of a test's own call.

        If it does change that of a new call, the model answer is breaking a tie, as a right answer
        may do in another way.
        """
        tested = spread(self.returning, 30)
        return [
            at
            for at in range(max((len(call.template.slots) for call, _ in tested), default=0))
            if all(self._is_unordered(call.template, call, case, at) for call, case in tested)
        ]

    def _is_unordered(self, template: Template, like: Call, case: Case, at: int) -> bool:
        """Tell whether a call gives the same with one argument's items in the other order."""
        slots = [*template.slots]
        if at >= len(slots) or (turned := _turned(slots[at].value)) is None:
            return True
        slots[at] = slots[at]._replace(value=turned)
        seen = self.model.observe(
            self.tested.code(template._replace(slots=slots), like), TESTED_STEPS
        )
        return bool(seen and case.passes(seen))


def _turned(value: Any) -> Any:
    """Return a collection, or a sentence, in the other order. For any other value, None."""
    if isinstance(value, str):
        return " ".join(value.split(" ")[::-1]) if " " in value else value[::-1]
    if isinstance(value, dict):
        return dict(reversed(value.items()))
    return value[::-1] if isinstance(value, list | tuple) else None


def _flag(result: Any) -> str:
    """Return a result's text if it only signals something, as False or -1 may, or else nothing."""
    text = text_of(result)
    return text if text in ("None", "True", "False", "-1", "''", "[]") else ""


def _oddities(result: Any) -> set[str]:
    """Return a result's type, and any sign that its input was outside the function's domain."""
    found = {"number" if type(result) in (int, float) else type(result).__name__}
    found.update(re.findall(r"\b(?:None|nan|inf)\b", text_of(result)))
    if isinstance(result, DataFrame | Array) and not len(result):
        found.add("empty")
    return found
