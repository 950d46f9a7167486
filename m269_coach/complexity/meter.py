"""What rewritten code reports to. It counts the steps at each site."""

import gc
import operator
import os
import sys
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from math import inf
from pathlib import Path
from types import CodeType, FrameType, FunctionType, MethodType
from typing import Any

from m269_coach.complexity import costs, rewriting
from m269_coach.complexity.costs import Price, size
from m269_coach.complexity.rewriting import Site
from m269_coach.complexity.rules import Rules, Seen
from m269_coach.complexity.watcher import Watcher

STAND_INS = "m269_stand_ins"  # the name of a module that is watched, like the notebook
IN_C = 25  # so many steps inside a built-in take about as long as one of Python
OPERATORS: dict[str, Callable[[Any, Any], Any]] = {  # by the name of each one's node
    "Add": operator.add,
    "Sub": operator.sub,
    "Mult": operator.mul,
    "BitOr": operator.or_,
    "BitAnd": operator.and_,
    "BitXor": operator.xor,
    "Eq": operator.eq,
    "NotEq": operator.ne,
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
    "In": lambda item, container: item in container,
    "NotIn": lambda item, container: item not in container,
}
NUMBERS = (int, float, bool)
NOWHERE = Site(file="", line=0, definition="", function="", text="", aside="")  # it is site 0


class Spent(BaseException):
    """Ends code that has used up its steps."""


class Meter:
    """Counts the steps that the notebook's functions take, and has them watched for any rules.

    Each method that takes a `site` is called by rewritten code, with that site's index in `sites`.

    >>> meter = Meter()
    >>> _, expression = rewriting.script("[n * n for n in range(4)]", meter.sites, meter)
    >>> with meter.counting(1000, fully=False) as steps:
    ...     eval(expression)
    [0, 1, 4, 9]
    >>> steps.total()
    4
    """

    def __init__(
        self, rules: Rules | None = None, is_given: Callable[[Site], bool] = lambda _: False
    ) -> None:
        """Make a meter that is not yet attached. `is_given` picks out the sites in given code."""
        self.is_given, self.seen = is_given, Seen()
        self.sites = [NOWHERE]
        self.steps = Counter[int]()
        self.longest = Counter[int]()  # the most items that a built-in went through at once there
        self.steps_left = inf  # of Python. It is finite only while they are counted
        self.is_pricing = False  # whether the steps inside built-ins are counted too
        self.last_own_call = 0  # the site of the latest call outside given code
        self._given: set[int] = set()  # their steps count for the student's call that led there
        self._codes: dict[str, dict[rewriting.Key, CodeType]] = {}  # rewritten, by file
        self._originals: dict[FunctionType, CodeType] = {}
        self._watcher: Watcher | None = None
        if rules:
            self._watcher = Watcher(rules, self.seen, sites=self.sites, given=self._given)

    # Turning it on and off.

    @contextmanager
    def attached(self) -> Iterator["Meter"]:
        """Within the block, the notebook's functions report here, and so do its own modules'."""
        try:
            self.cover()
            yield self
        finally:
            self._watcher = None  # a closure that was made meanwhile may live on
            for function, code in self._originals.items():
                function.__code__ = code

    def cover(self) -> None:
        """Make each of the student's functions report its steps here, if it doesn't yet.

        Its code is swapped for a rewritten version, and the original is kept to be put back.
        """
        folder = f"{Path.cwd()}{os.sep}"
        # The garbage collector knows even those that are hidden inside a decorator.
        for function in [value for value in gc.get_objects() if type(value) is FunctionType]:
            if _is_students(function, folder) and function not in self._originals:
                old = function.__code__
                if new := self._rewritten_file_of(old).get(rewriting.key(old)):
                    self._originals[function], function.__code__ = old, new

    def _rewritten_file_of(self, code: CodeType) -> dict[rewriting.Key, CodeType]:
        """Return the new code of every function in the same file or cell, which is made once."""
        file = code.co_filename
        if file not in self._codes:
            first_new = len(self.sites)
            self._codes[file] = rewriting.rewritten(
                file, flags=code.co_flags, sites=self.sites, meter=self
            )
            for site in range(first_new, len(self.sites)):
                if self.is_given(self.sites[site]):
                    self._given.add(site)
        return self._codes[file]

    @contextmanager
    def counting(self, most: int, *, fully: bool) -> Iterator[Counter[int]]:
        """Give the steps taken at each site within the block, and raise Spent after `most`.

        Only if `fully` do they include the steps inside built-ins and libraries.
        """
        outer_tracer = sys.gettrace()
        self.steps, self.longest = Counter(), Counter()
        self.steps_left, self.is_pricing = most, fully
        sys.settrace(self._tracer_for_call if fully else None)
        try:
            yield self.steps
        finally:
            sys.settrace(outer_tracer)
            self.steps_left, self.steps, self.is_pricing = inf, Counter(), False

    def _tracer_for_call(self, frame: FrameType, *_: object) -> Any:
        """Return a tracer that counts a new call's lines, if it is of a library's function."""
        module = str(frame.f_globals.get("__name__"))
        if module.startswith("m269_") or module == "abc":  # our own isinstance() calls into abc
            return None
        return None if self._codes.get(frame.f_code.co_filename) else self._count_library_line

    def _count_library_line(self, _frame: FrameType, event: str, _argument: object) -> Any:
        """Count a traced line of a library as a step of the student's call that led to it."""
        if event == "line":
            self.count_step(self.last_own_call)
        return self._count_library_line

    # Counting.

    def count_step(self, site: int) -> bool:
        """Count one step of Python, and return True so that the call can stand in a condition."""
        self.steps[self.last_own_call if site in self._given else site] += 1
        self.steps_left -= 1
        if self.steps_left < 0:
            raise Spent
        return True

    def charge(self, site: int, steps: float) -> None:
        """Add the work done inside a built-in, such as a sort, to the steps at a place in the code.

        Raise Spent if that uses up the steps that the student's code is allowed.
        """
        if steps > 0 and self.is_pricing:
            site = self.last_own_call if site in self._given else site
            self.steps[site] += int(steps)
            self.longest[site] = max(self.longest[site], int(steps))
            self.steps_left -= steps / IN_C
            if self.steps_left < 0:
                raise Spent

    def count_items(self, site: int, items: Any, is_lazy: bool = False) -> Any:
        """Count the items that a built-in goes through, and return what to give it in their place.

        Those of an iterator, or for a built-in that `is_lazy`, are counted only as they are taken.
        """
        if not self.is_pricing:
            return items
        if hasattr(type(items), "__next__") or (is_lazy and isinstance(items, costs.CONTAINERS)):
            return self._counted_one_by_one(site, items)
        return self.count_copy(site, items)

    def _counted_one_by_one(self, site: int, items: Iterable[Any]) -> Iterator[Any]:
        """Yield the items, and count a step for each one that is taken."""
        for count, item in enumerate(items):
            self.count_step(site)
            self.longest[site] = max(self.longest[site], count)
            yield item

    def count_copy(self, site: int, items: Any) -> Any:
        """Count a step for each item of a container that is about to be copied, and return it."""
        self.charge(site, size(items))
        return items

    # Calls.

    def enter_function(self, site: int) -> bool:
        """Count the start of a function, have it checked for recursion, and return True."""
        watcher = self._watcher
        if watcher and watcher.rules.recursive and not self.seen.is_recursive:
            watcher.check_recursion(site, sys._getframe(1))
        return self.count_step(site)

    def passing(self, site: int, value: Any) -> Any:
        """Return an argument of the student's call, after noting if it is a forbidden function.

        A task that forbids `sorted` forbids `map(sorted, rows)` too.
        """
        if self._watcher and callable(value):
            self._watcher.check_use(site, value)
        return value

    def calling(self, site: int, function: Any) -> Any:
        """Return what to call in place of a function: itself, or a wrapper that counts its cost.

        The student's rewritten code asks this before a call. So the work inside built-ins counts
        towards its running time, and any function that the task forbids is noticed.
        """
        if self._watcher:
            self._watcher.check_use(site, function)
        if not self.is_pricing or self.sites[site].aside == "print":
            return function
        if site not in self._given:
            self.last_own_call = site
        if type(function) is partial:
            return partial(self.calling(site, function.func), *function.args, **function.keywords)
        if price := costs.FUNCTIONS.get(id(function)):
            return partial(self._call_at_price, site, price, function, ())
        if getattr(function, "__name__", None) in costs.METHODS:
            return self._priced_method(site, function)
        return function

    def _priced_method(self, site: int, method: Any) -> Any:
        """Return a wrapper that counts the cost of a container's method, or else the method."""
        if hasattr(method, "__self__") and not self._is_rewritten_method(method):
            kind, owner = type(method.__self__), [method.__self__]
        elif hasattr(method, "__objclass__"):  # as in `list.sort(items)`
            kind, owner = method.__objclass__, []
        else:
            return method
        for kinds, price in costs.METHODS[method.__name__]:
            if issubclass(kind, kinds):
                return partial(self._call_at_price, site, price, method, owner)
        return method

    def _is_rewritten_method(self, method: Any) -> bool:
        """Tell whether a bound method is the student's, and so counts its own steps."""
        return type(method) is MethodType and method.__func__.__code__.co_filename in self._codes

    def _call_at_price(
        self,
        site: int,
        price: Price,
        function: Any,
        owner: Sequence[Any],
        /,
        *args: Any,
        **options: Any,
    ) -> Any:
        """Call a built-in and count its cost. `owner` has a bound method's object, or is empty."""
        inputs = [*owner, *(self.calling(site, arg) if callable(arg) else arg for arg in args)]
        if callable(options.get("key")):
            options["key"] = self.calling(site, options["key"])
        chooses_an_argument = function in (min, max) and len(args) > 1  # it goes through none
        if not chooses_an_argument:
            for index in range(len(inputs))[price.reads]:
                inputs[index] = self.count_items(site, inputs[index], price.is_lazy)
        length_before = size(inputs[0]) if inputs else 0
        result = None
        try:
            result = function(*inputs[len(owner) :], **options)
            return result
        finally:
            with suppress(Exception):  # the call itself was wrong
                self.charge(site, price.steps(length_before, inputs, result))

    # Operators. Each is named as it is in OPERATORS.

    def apply_operator(self, site: int, name: str, left: Any, right: Any) -> Any:
        """Return the result of an operator such as `+`, and count the cost of making it."""
        result = OPERATORS[name](left, right)
        if self.is_pricing and type(result) not in NUMBERS:
            self.charge(site, costs.operator_cost(name, left, right, result))
        return result

    def apply_append(self, site: int, name: str, left: Any, right: Any) -> Any:
        """Return the sum in `x = x + y`, where CPython extends a string without copying it."""
        if type(left) is str:
            return left + self.count_copy(site, right)
        return self.apply_operator(site, name, left, right)

    def count_update(self, site: int, name: str, is_variable: bool, old: Any, new: Any) -> Any:
        """Count what an assignment such as `old += new` is about to do, and return its `new`."""
        if self.is_pricing and type(old) not in NUMBERS:
            self.charge(site, costs.update_cost(name, old, new, is_variable=is_variable))
        if type(old) is list and hasattr(new, "__next__"):
            return self.count_items(site, new)
        return new

    def apply_comparison(self, site: int, name: str, left: Any, right: Any) -> Any:
        """Return the result of a comparison such as `==`, and count the items that it looks at."""
        if self.is_pricing and type(right) not in NUMBERS:
            for_equality = name in ("Eq", "NotEq")
            self.charge(site, costs.comparison_cost(left, right, for_equality=for_equality))
        return OPERATORS[name](left, right)

    def apply_search(self, site: int, name: str, item: Any, container: Any) -> Any:
        """Return the result of `in` or `not in`, and count the items that it looks at."""
        if self._watcher:
            self._watcher.check_search(site, container)
        if self.is_pricing and hasattr(type(container), "__next__"):
            container = self._counted_one_by_one(site, container)
        elif self.is_pricing:
            self.charge(site, costs.search_cost(container, item))
        return OPERATORS[name](item, container)

    def indexing(self, site: int, owner: Any, moves_items: bool) -> Any:
        """Return what to index in place of `owner`: itself, or a wrapper that counts the cost.

        A slice or a `del` `moves_items`. A plain index costs nothing, except in a deque.
        """
        is_costly = isinstance(owner, costs.SEQUENCES) if moves_items else type(owner) is deque
        if is_costly and self.is_pricing:
            return _ChargedSequence(owner, charge=partial(self.charge, site))
        return owner


def _is_students(function: FunctionType, folder: str) -> bool:
    """Tell whether a function is the notebook's, a stand-in, or from a module in its folder.

    Those are the functions whose steps are counted and whose calls are watched. A stand-in is a
    right version of one of the student's helpers.
    """
    module = str(function.__globals__.get("__name__"))
    if module in ("__main__", STAND_INS):
        return True
    is_in_folder = function.__code__.co_filename.startswith(folder + module.partition(".")[0])
    return is_in_folder and not module.startswith("m269_")


class _ChargedSequence:
    """Stands in for a sequence in one use of square brackets, and charges for the items moved."""

    def __init__(self, sequence: Any, *, charge: Callable[[int], None]) -> None:
        """Wrap a sequence, so that `charge` is called with the cost of indexing it."""
        self.sequence, self.charge = sequence, charge

    def __getitem__(self, index: Any) -> Any:
        """Return a slice or a deque's item, and charge for copying it or for reaching it."""
        result = self.sequence[index]
        if type(index) is slice:
            self.charge(size(result))
        else:
            self.charge(costs.items_moved(self.sequence, size(self.sequence), index))
        return result

    def __setitem__(self, index: Any, value: Any) -> None:
        """Assign to an item or a slice, and charge for the change."""
        length_before = size(self.sequence)
        self.sequence[index] = value
        self._charge_for_change(index, length_before)

    def __delitem__(self, index: Any) -> None:
        """Delete an item or a slice, and charge for the change."""
        length_before = size(self.sequence)
        del self.sequence[index]
        self._charge_for_change(index, length_before)

    def _charge_for_change(self, index: Any, length_before: int) -> None:
        """Charge for the items that an assignment or a `del` has just replaced or shifted."""
        length = size(self.sequence)
        if type(index) is not slice:
            self.charge(costs.items_moved(self.sequence, length_before, index))
        elif length == length_before:
            self.charge(len(range(length)[index]))
        else:  # all the items from the slice's start on have shifted
            start, _, _ = index.indices(length_before)
            self.charge(max(length_before, length) - start)
