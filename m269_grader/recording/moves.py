"""The kinds of call that one test cell makes of a class, and small arguments for each."""

import inspect
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from random import Random
from typing import Any

from m269_coach.recorded import Leniency
from m269_grader.inputs.scripts import Template
from m269_grader.inputs.shapes import holds
from m269_grader.recording import facts
from m269_grader.recording.model import Model
from m269_grader.recording.recorder import OBJECT, Call, Recording
from m269_grader.recording.secrets import Secrets
from m269_grader.recording.varying import Variety
from m269_util import is_plain, text_of

MOST_CHOICES, MOST_DRAFTS, MOST_DRAWS = 40, 250, 8  # of arguments, for one move
LONGEST_CALL = 70  # characters
TOLERANCE = 1e-3  # no probe is made of a method


@dataclass(frozen=True, eq=False)
class Move:
    """One kind of call, such as `a.insert(i, x)`, with one kind of ending.

    Attributes:
        calls: Those of the tests.
        variety: The arguments that are like theirs.
        hidden: The text of each collection that only a hidden test passes.
        leniency: How its result is judged, or None if the tests don't pin that down.
    """

    calls: Sequence[Call]
    variety: Variety
    hidden: set[str]
    leniency: Leniency | None

    @property
    def first(self) -> Call:
        """A call that stands for them all."""
        return self.calls[0]

    @property
    def objects(self) -> int:
        """How many of the class's objects it takes."""
        return self.first.template.text.count(OBJECT)

    @cached_property
    def choices(self) -> list[list[Any]]:
        """Some small arguments for it, mostly the shortest."""
        drafts = [*self.variety.examples, *islice(self.variety.drafts(Random(0)), MOST_DRAFTS)]
        fit = {each.code: each for each in drafts if self._is_fit(each)}
        shortest, half = [fit[code] for code in sorted(fit, key=len)], MOST_CHOICES // 2
        kept = shortest[:half] + shortest[half::4][:half]
        return [[slot.value for slot in each.slots] for each in kept]

    def _is_fit(self, call: Template) -> bool:
        """Tell whether a call is small and like the tests' own, and gives none of them away."""
        if len(call.code) > LONGEST_CALL or any(repr(x.value) in self.hidden for x in call.slots):
            return False
        return self.variety.is_fit_to_show(call) and self.variety.allows(call)

    @cached_property
    def _facts(self) -> tuple[frozenset[str], frozenset[str]]:
        """What was true at all of the tests' calls, and what was true at any."""
        every = [call.facts for call in self.calls]
        return frozenset.intersection(*every), frozenset.union(*every)

    def draw(self, owner: Any, random: Random) -> tuple[Template, frozenset[str]] | None:
        """Return a call whose arguments relate to an object as the tests' do, and how they do."""
        items = [x for each in facts.contents_of(owner).values() for x in each if is_plain(x)]
        always, ever = self._facts
        for _ in range(MOST_DRAWS):
            values = [*random.choice(self.choices)]
            for at, value in enumerate(values):
                if items and random.random() < 0.3:
                    values[at] = random.choice(items)
                elif type(value) is int and random.random() < 0.4:
                    values[at] = random.randint(-4, 4)
            call = self.variety.with_values(values)
            true = facts.of(owner, values) if self.objects and self.first.owner else frozenset()
            if always <= true <= ever and self._is_fit(call):
                return call, true
        return None


def moves_in(
    check: str, test: str, model: Model, whole: Recording, hidden: set[str], secrets: Secrets
) -> Iterator[Move]:
    """Yield each move of a test cell whose code is `test`. If none makes an object, add others'."""
    about_it = [each for each in whole.calls if each.subject == model.name]
    calls = [each for each in about_it if each.check == check]
    if all(OBJECT in each.template.text for each in calls):
        calls += [each for each in about_it if OBJECT not in each.template.text]
    for kind in dict.fromkeys((call.template.text, call.error) for call in calls):
        own, alike = (
            [x for x in y if (x.template.text, x.error) == kind] for y in (calls, about_it)
        )
        alike.sort(key=lambda each: each.check != check)  # any test shows what is allowed
        variety = Variety([each.template for each in alike], model.constants, secrets)
        yield Move(alike, variety, hidden, _leniency(own, whole))
    for name in sorted({*re.findall(r"assert.*?\w\.([a-zA-Z]\w*)\b *[=,)]", test)}):
        if not inspect.isroutine(getattr(model.definition, name, None)):  # it is an attribute
            reading = Call(model.name, check, Template(f"{OBJECT}.{name}", []))
            variety = Variety([reading.template], [], secrets)
            yield Move([reading], variety, hidden, Leniency(TOLERANCE, any_order=True))


def _leniency(calls: Sequence[Call], whole: Recording) -> Leniency | None:
    """Return how a move's results may be judged, or None if the tests don't pin them down.

    The order of a list counts only if a test has compared one that it can't have sorted.
    """
    results = [(each.check, each.result) for each in calls[:50]]
    compared = sum(type(x) is bool or whole.has_compared(check, x) for check, x in results)
    is_listing = calls[0].gives == "iterator" or calls[0].template.text == f"list({OBJECT})"
    if not is_listing and (3 * compared < len(results) or all(x is None for _, x in results)):
        return None
    lists = [(check, result) for check, result in results if isinstance(result, list)]
    is_ordered = any(
        (check, text_of(result)) in whole.in_order and not holds(lambda x: x == sorted(x), result)
        for check, result in lists
    )
    return Leniency(TOLERANCE, any_order=bool(is_listing or lists) and not is_ordered)
