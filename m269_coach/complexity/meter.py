"""What rewritten code reports to. It counts the steps at each site, and looks out for a rule."""

import gc
import operator
import os
import sys
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from math import inf
from pathlib import Path
from types import BuiltinFunctionType, CodeType, FrameType, FunctionType, MethodType, ModuleType
from typing import Any

from m269_coach.complexity import costs, rewriting
from m269_coach.complexity.costs import Price, size
from m269_coach.complexity.rewriting import Site
from m269_coach.complexity.rules import SEARCH, Rules, Seen

STAND_INS = "m269_stand_ins"  # the name of a module that is watched, like the notebook
IN_C = 25  # so many steps inside a built-in take about as long as one of Python
OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    **{name: getattr(operator, name.lower()) for name in ("Add", "Sub", "Eq", "Lt", "Gt")},
    "Mult": operator.mul,
    "NotEq": operator.ne,
    "LtE": operator.le,
    "GtE": operator.ge,
    "BitOr": operator.or_,
    "BitAnd": operator.and_,
    "BitXor": operator.xor,
    "In": lambda item, owner: item in owner,
    "NotIn": lambda item, owner: item not in owner,
}
NUMBERS = (int, float, bool)
LIBRARY = Site("", 0, "", "", "", "")


class Spent(BaseException):
    """Ends code that has used up its steps."""


class Meter:
    """Each method that takes a `site` is called by rewritten code, with that site's number."""

    def __init__(
        self, rules: Rules | None = None, is_given: Callable[[Site], bool] = lambda _: False
    ) -> None:
        self.rules, self.is_given, self.seen = rules, is_given, Seen()
        self.sites = [LIBRARY]
        self.steps = Counter[int]()
        self.longest = Counter[int]()  # the most items that a built-in went through at once there
        self.left = inf  # steps of Python. It is finite only while they are counted
        self.is_pricing = False  # whether the steps inside built-ins are counted too
        self.last = 0  # the site of the latest call outside given code
        self._allowed: set[object] = set()  # what no rule forbids, as `_identity` gives it
        self._entered: set[int] = set()
        self._given: set[int] = set()  # their steps count for the student's call that led there
        self._codes: dict[str, dict[rewriting.Key, CodeType]] = {}
        self._originals: dict[FunctionType, CodeType] = {}

    @contextmanager
    def attached(self) -> Iterator["Meter"]:
        """Within the block, the notebook's functions report here, and so do its own modules'."""
        try:
            self.cover()
            yield self
        finally:
            self.rules = None  # a closure that was made meanwhile may live on
            for function, code in self._originals.items():
                function.__code__ = code

    def cover(self) -> None:
        """Give each such function its rewritten code. They are found even inside a decorator."""
        here = f"{Path.cwd()}{os.sep}"
        for each in [one for one in gc.get_objects() if type(one) is FunctionType]:
            code, module = each.__code__, str(each.__globals__.get("__name__"))
            is_beside = code.co_filename.startswith(here + module.partition(".")[0])
            is_watched = module in ("__main__", STAND_INS) or (is_beside and module[:5] != "m269_")
            if is_watched and each not in self._originals:
                if (file := code.co_filename) not in self._codes:
                    start = len(self.sites)
                    self._codes[file] = rewriting.rewritten(file, code.co_flags, self.sites, self)
                    added = enumerate(self.sites[start:], start)
                    self._given |= {at for at, site in added if self.is_given(site)}
                if new := self._codes[file].get(rewriting.key(code)):
                    self._originals[each], each.__code__ = code, new

    @contextmanager
    def counting(self, most: int, *, fully: bool) -> Iterator[Counter[int]]:
        """Give the steps at each site in the block. `fully` adds built-ins and the library."""

        def called(frame: FrameType, *_: object) -> Any:
            module = str(frame.f_globals.get("__name__"))
            is_known = module.startswith("m269_") or self._codes.get(frame.f_code.co_filename)
            return None if is_known or module == "abc" else line

        def line(_frame: FrameType, event: str, _value: object) -> Any:
            if event == "line":
                self.tick(self.last)
            return line

        outer, self.steps, self.left = sys.gettrace(), Counter(), most
        self.is_pricing, self.longest = fully, Counter()
        sys.settrace(called if fully else None)
        try:
            yield self.steps
        finally:
            sys.settrace(outer)
            self.left, self.steps, self.is_pricing = inf, Counter(), False

    def tick(self, site: int) -> bool:
        """Count a turn of a loop."""
        self.steps[self.last if site in self._given else site] += 1
        self.left -= 1
        if self.left < 0:
            raise Spent
        return True

    def charge(self, site: int, steps: float) -> None:
        """Count the steps inside a built-in."""
        if steps > 0 and self.is_pricing:
            site = self.last if site in self._given else site
            self.steps[site] += int(steps)
            self.longest[site] = max(self.longest[site], int(steps))
            self.left -= steps / IN_C
            if self.left < 0:
                raise Spent

    def enter(self, site: int) -> bool:
        """Count the start of a function, and see whether it is running already."""
        if self.rules and self.rules.recursive and not self.seen.is_recursive:
            self._watch_recursion(site, sys._getframe(1), self.rules)
        return self.tick(site)

    def _watch_recursion(self, site: int, own: FrameType, rules: Rules) -> None:
        if site in self._given or (place := self.sites[site]).definition in rules.tasks:
            return
        frame = own.f_back
        while frame and frame.f_code is not own.f_code:
            frame = frame.f_back
        self.seen.is_recursive = bool(frame)
        if site not in self._entered:
            self._entered.add(site)
            calls = (f"{place.function}(", f"self.{place.function}(")
            inside = (s for s in self.sites if (s.file, s.function) == (place.file, place.function))
            self.seen.names_itself |= any(each.text.startswith(calls) for each in inside)

    def passing(self, site: int, value: Any) -> Any:
        """Look at an argument, since `map(sorted, rows)` uses `sorted` too."""
        if self.rules and callable(value) and (known := _identity(value)) not in self._allowed:
            if name := self.rules.broken_by(value):
                self._note(site, name, value)
            elif known:
                self._allowed.add(known)
        return value

    def _note(self, site: int, name: str, function: Any) -> None:
        """Keep the first breach that is the student's, and could affect a result."""
        place = self.sites[site]
        is_the_cases = site and not place.file
        is_idle = place.aside and not hasattr(getattr(function, "__self__", None), "__len__")
        if not (self.seen.name or is_the_cases or is_idle or site in self._given):
            self.seen.name, self.seen.line, self.seen.code = name, place.line, place.code
            self.seen.function = place.function

    def calling(self, site: int, function: Any) -> Any:
        """Return what to call in place of `function`."""
        if self.rules:
            self.passing(site, function)
        if not self.is_pricing or self.sites[site].aside == "print":
            return function
        self.last = self.last if site in self._given else site
        if type(function) is partial:
            return partial(self.calling(site, function.func), *function.args, **function.keywords)
        if price := costs.FUNCTIONS.get(id(function)):
            return partial(self._priced, site, price, function, ())
        if (name := getattr(function, "__name__", None)) not in costs.METHODS:
            return function
        is_unbound = not hasattr(function, "__self__") and hasattr(function, "__objclass__")
        if not (is_unbound or hasattr(function, "__self__")) or self._is_rewritten(function):
            return function
        kind = function.__objclass__ if is_unbound else type(function.__self__)
        for kinds, price in costs.METHODS[name]:
            if issubclass(kind, kinds):
                owner = () if is_unbound else (function.__self__,)
                return partial(self._priced, site, price, function, owner)
        return function

    def _is_rewritten(self, function: Any) -> bool:
        return (
            type(function) is MethodType and function.__func__.__code__.co_filename in self._codes
        )

    def _priced(
        self,
        site: int,
        price: Price,
        function: Any,
        owner: tuple[Any, ...],
        /,
        *args: Any,
        **options: Any,
    ) -> Any:
        every = [*owner, *(self.calling(site, x) if callable(x) else x for x in args)]
        if callable(options.get("key")):
            options["key"] = self.calling(site, options["key"])
        is_choice = function in (min, max) and len(args) > 1
        for at in range(0 if is_choice else len(every))[price.reads]:
            every[at] = self.each(site, every[at], price.is_lazy)
        length, result = size(every[0]) if every else 0, None
        try:
            return (result := function(*every[len(owner) :], **options))
        finally:
            with suppress(Exception):  # the call itself was wrong
                self.charge(site, price.steps(length, every, result))

    def each(self, site: int, items: Any, is_lazy: bool = False) -> Any:
        """Count the items of something that a built-in goes through."""
        if not self.is_pricing:
            return items
        if hasattr(type(items), "__next__") or (is_lazy and isinstance(items, costs.CONTAINERS)):
            return self._counted(site, items)
        return self.copy(site, items)

    def _counted(self, site: int, items: Iterable[Any]) -> Iterator[Any]:
        for count, item in enumerate(items):
            self.tick(site)
            self.longest[site] = max(self.longest[site], count)
            yield item

    def copy(self, site: int, items: Any) -> Any:
        """Count the items of something that is copied."""
        self.charge(site, size(items))
        return items

    def combine(self, site: int, how: str, first: Any, second: Any) -> Any:
        """Apply an operator that makes a new value."""
        result = OPERATORS[how](first, second)
        if self.is_pricing and type(result) not in NUMBERS:
            self.charge(site, costs.combined(how, first, second, result))
        return result

    def append(self, site: int, how: str, first: Any, second: Any) -> Any:
        """Apply the `+` in `x = x + y`."""
        if type(first) is str:
            return first + self.copy(site, second)
        return self.combine(site, how, first, second)

    def update(self, site: int, how: str, old: Any, new: Any) -> Any:
        """Count what an assignment such as `old += new` is about to do."""
        if self.is_pricing and type(old) not in NUMBERS:
            self.charge(site, costs.updated(how, old, new))
        return self.each(site, new) if type(old) is list and hasattr(new, "__next__") else new

    def compare(self, site: int, how: str, first: Any, second: Any) -> Any:
        """Apply a comparison, or look for an item."""
        is_forbidden = self.rules and SEARCH in self.rules.forbid and how.endswith("In")
        if is_forbidden and isinstance(second, costs.SEQUENCES):
            self._note(site, SEARCH, None)
        if self.is_pricing and type(second) not in NUMBERS:
            if how.endswith("In") and hasattr(type(second), "__next__"):
                second = self._counted(site, second)
            elif how.endswith("In"):
                self.charge(site, costs.searched(second, first))
            else:
                self.charge(site, costs.compared(first, second, for_equality=how.endswith("Eq")))
        return OPERATORS[how](first, second)

    def indexing(self, site: int, owner: Any, moves: bool) -> Any:
        """Return what to index in place of `owner`. If it `moves`, that is a slice or a `del`."""
        is_costly = isinstance(owner, costs.SEQUENCES) if moves else type(owner) is deque
        is_costly = is_costly and self.is_pricing
        return _Indexed(partial(self.charge, site), owner) if is_costly else owner


def _identity(function: Any) -> object:
    """Return what equal functions share, whatever their owners, or None if that isn't plain."""
    if (kind := type(function)) is BuiltinFunctionType:
        is_method = type(function.__self__) is not ModuleType
        return (type(function.__self__), function.__qualname__) if is_method else function
    if kind is MethodType and type(function.__func__) is FunctionType:
        return type(function.__self__), function.__func__
    return function if kind in (FunctionType, type) else None


class _Indexed:
    """A sequence, for one use of square brackets."""

    def __init__(self, charge: Callable[[int], None], owner: Any) -> None:
        self.charge, self.owner = charge, owner

    def __getitem__(self, index: Any) -> Any:
        result, length = self.owner[index], size(self.owner)
        self.charge(
            size(result) if type(index) is slice else costs.moved(self.owner, length, index)
        )
        return result

    def __setitem__(self, index: Any, value: Any) -> None:
        before = size(self.owner)
        self.owner[index] = value
        self._changed(index, before)

    def __delitem__(self, index: Any) -> None:
        before = size(self.owner)
        del self.owner[index]
        self._changed(index, before)

    def _changed(self, index: Any, before: int) -> None:
        if type(index) is not slice:
            self.charge(costs.moved(self.owner, before, index))
        elif (now := size(self.owner)) == before:
            self.charge(len(range(before)[index]))
        else:
            self.charge(max(before, now) - index.indices(before)[0])
