"""Turning the calls that a function's tests made into cases."""

import ast
import inspect
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from m269_coach.recorded import Alike, Leniency
from m269_grader.inputs.new_cases import spread
from m269_grader.inputs.scripts import GAP, Template
from m269_grader.recording.leniency import Tolerated
from m269_grader.recording.model import NEW_STEPS, TESTED_STEPS, Model, Path
from m269_grader.recording.recorder import OBJECT, Call, Recording
from m269_grader.recording.shrinking import atoms_in
from m269_grader.recording.subject import Example, Subject
from m269_util import Array, Case, DataFrame, Raises, Series, is_plain, text_of

MOST_TESTED = 60  # calls that become cases, from each test cell
FIRST_ITEMS, ENDLESS = 10, 2000  # items: of an endless iterator that are judged, and that make one
TOLERANCE = re.compile(r"(?i)(^|_)[arx]?(tol|eps|prec|accuracy|err)")  # in a parameter's name
ROUNDING = re.compile(r"\bround\((?:.*, *)?(?:decimals=|ndigits=)?(\d)\)")


class FunctionCases:
    """Makes one function's cases, from the `whole` tests' calls and the `visible` ones'.

    Attributes:
        calls: All that were made of it, from any cell.
        pinned: Each test's own call that seems to have only one right result, with its case.
        paths: Where each case goes in the model answer, by its code.
    """

    def __init__(
        self,
        model: Model,
        checks: list[str],
        whole: Recording,
        visible: Recording,
        tolerated: Tolerated,
    ) -> None:
        self.model, self.checks, self.tolerated = model, checks, tolerated
        self.whole, self.visible = whole, visible
        self.calls = [each for each in whole.calls if each.subject == model.name]
        self.paths: dict[str, Path] = {}
        self.every = [*self._cases_in(whole)]
        self.pinned = [(call, case) for call, case in self.every if self._is_pinned(call, case)]
        if 3 * len(self.pinned) < len(self.every):  # so few may equal something by chance
            self.pinned = [(call, case) for call, case in self.pinned if call.error]

    def subject(self) -> Subject:
        """Return the cases of the tests' own calls."""
        subject = Subject(self.model.name, self.checks)
        for call, case in self._cases_in(self.visible):
            if self._is_stated(call):
                subject.visible.append(Example(case, call.check))
        shown = {(each.case.code, each.check) for each in subject.visible}
        for call, case in self.every:
            if (case.code, call.check) not in shown:
                is_pinned = any(case is each for _, each in self.pinned)
                examples = subject.hidden if is_pinned else subject.unpinned
                examples.append(Example(case, call.check))
        return subject

    def _cases_in(self, recording: Recording) -> Iterator[tuple[Call, Case]]:
        """Yield some calls of each test cell, if the model answer does the same out of context."""
        for check in self.checks:
            distinct: dict[str, Call] = {}
            for call in recording.calls:
                is_own = (call.subject, call.check) == (self.model.name, check)
                if is_own and OBJECT not in call.template.text and call.gives != "object":
                    distinct.setdefault(call.template.code, call)
            calls, half = [*distinct.values()], MOST_TESTED // 2
            for call in [*calls[:half], *spread(calls[half:], half)]:
                if case := self.case(call.template, call, TESTED_STEPS):
                    yield call, case

    def _is_stated(self, call: Call) -> bool:
        """Tell whether a visible test states the result of a call."""
        result = call.changed[1] if call.changed and call.result is None else call.result
        is_compared = not call.gives and self.visible.has_compared(call.check, result)
        return bool(call.error) or isinstance(result, bool) or is_compared

    def _is_pinned(self, call: Call, case: Case) -> bool:
        """Tell whether a call seems to have only one right result.

        A whole number, a string or a list may be one of several, such as any route from A to B.
        So the tests must have been seen to compare it.
        """
        result = case.expected.value
        if call.error or call.gives or call.check in self.whole.hashed:
            return True
        if isinstance(result, bool | dict | set | DataFrame | Series):
            return True
        has_floats = isinstance(result, Array) or float in map(type, atoms_in(result))
        is_sensitive = has_floats and not self.tolerated.any_number
        return is_sensitive or self.whole.has_compared(call.check, result)

    def case(self, template: Template, like: Call, limit: int = NEW_STEPS) -> Case | None:
        """Return a case that expects what the model answer does, if it ends `like` that call."""
        code = self.code(template, like)
        seen = self.model.observe(code, limit)
        if not seen or seen.has_returned == bool(like.error) or not is_plain(seen.value):
            return None
        leniency = self._leniency(template, seen.value)
        case = Case(
            code, Raises(like.error) if like.error else Alike(seen.value, leniency=leniency)
        )
        if not (path := self.model.path(case, limit)):
            return None
        self.paths[code] = path
        return Case(code, Raises("Exception")) if like.error and self.tolerated.any_error else case

    def code(self, template: Template, like: Call) -> str:
        """Return the code that makes a call, and gives what the tests look at in one `like` it."""
        if like.changed and like.result is None and not (like.error or like.gives):
            return self.watching(template, like.changed[0])
        code = template.code
        if like.gives:
            code = f"list(islice({code}, {FIRST_ITEMS}))" if self._is_endless else f"list({code})"
        return self.model.complete(code)

    def watching(self, template: Template, slot: int) -> str:
        """Return the code that makes a call, and gives one of its arguments as it is afterwards."""
        call: Any = ast.parse(template.text, mode="eval").body
        arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
        at = [n for n, each in enumerate(arguments) if GAP in ast.unparse(each)][slot]
        name = "data"
        with suppress(ValueError, TypeError, IndexError):  # its parameters aren't known
            name = [*inspect.signature(self.model.definition).parameters][at]
        node, text = arguments[at], template.text.encode()  # a node's columns count bytes
        before, form, after = (
            text[: node.col_offset],
            text[node.col_offset : node.end_col_offset],
            text[node.end_col_offset :],
        )
        others = [each for n, each in enumerate(template.slots) if n != slot]
        made = Template(form.decode(), [template.slots[slot]])
        used = Template(before.decode() + name + after.decode(), others)
        return self.model.complete(f"{name} = {made.code}\n{used.code}\n{name}")

    @cached_property
    def _is_endless(self) -> bool:
        """Whether the iterators that the function gives are too long to be listed."""
        calls = [each for each in self.calls if each.gives == "iterator"][:3]
        codes = [f"list(islice({each.template.code}, {ENDLESS}))" for each in calls]
        seen = [self.model.observe(self.model.complete(code), TESTED_STEPS) for code in codes]
        return any(not each or len(each.value or ()) == ENDLESS for each in seen)

    def _tolerances_in(self, template: Template) -> list[float]:
        """Return each number that a call gives, even by default, to a parameter such as `tol`."""
        call: Any = ast.parse(template.code, mode="eval").body
        with suppress(ValueError, TypeError):  # its parameters aren't known
            options = {keyword.arg: keyword.value for keyword in call.keywords}
            bound = inspect.signature(self.model.definition).bind(*call.args, **options)
            bound.apply_defaults()
            named = [x for name, x in bound.arguments.items() if TOLERANCE.search(name)]
            values = [x.value if isinstance(x, ast.Constant) else x for x in named]
            return [value for value in values if type(value) is float]
        return []

    def _leniency(self, template: Template, result: Any) -> Leniency:
        """Return how far a result may be off.

        An argument may be a tolerance, by its size or its name. Rounding may go either way.
        """
        usual = self.tolerated.leniency
        if any(call.changed and call.result is None for call in self.calls):
            usual = Leniency(usual.tolerance)  # no probe has touched what it changes in place
        tiny = [x.value for x in template.slots if type(x.value) is float and 0 < x.value <= 0.01]
        tiny += self._tolerances_in(template)
        largest = max([1, *map(float, re.findall(r"\d+\.\d+", text_of(result)))])
        places = ROUNDING.findall(self.model.start.text)
        rounding = [1.01 / 10 ** int(digits) / largest for digits in places]
        return usual._replace(tolerance=max([usual.tolerance, *(2 * x for x in tiny), *rounding]))
