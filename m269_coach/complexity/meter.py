"""What rewritten code reports to. It counts the steps at each site."""

import io
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from contextlib import contextmanager, redirect_stdout, suppress
from functools import partial
from math import inf
from types import FrameType, MethodType
from typing import Any

from m269_coach.complexity import arrays, comparisons, costs, libraries, operators
from m269_coach.complexity.costs import Price
from m269_coach.complexity.covering import Covering
from m269_coach.complexity.libraries import Library
from m269_coach.complexity.operators import OPERATORS
from m269_coach.complexity.relay import Relay
from m269_coach.complexity.rewriting import Site
from m269_coach.complexity.rules import Rules, Seen
from m269_coach.complexity.sizes import CONTAINERS, VALUES, array_size, deep_size, size
from m269_coach.complexity.subscripts import stand_in_for
from m269_coach.complexity.watcher import Watcher

IN_C = 25  # so many steps inside a built-in take about as long as one of Python
TRACED_CALL = 0.15  # steps' worth of time that a call takes while it is traced, even one of ours
NUMBERS = frozenset([int, float, bool])
BUILT_IN = NUMBERS.union(CONTAINERS)  # an operator on any other class may call a method
NOWHERE = Site(file="", line=0, definition="", function="", text="")  # it is site 0


class Spent(BaseException):
    """Ends code that has used up its steps."""


class _Screen(io.TextIOBase):
    """Takes what is printed while steps are counted, and keeps none of it."""

    encoding = "utf-8"

    def __init__(self, note_length: Callable[[int], None]) -> None:
        self._note_length = note_length

    def write(self, text: str) -> int:
        """Pass on the text's length."""
        self._note_length(len(text))
        return len(text)


class Meter:
    """Counts the steps that the notebook's functions take, and has them watched for any rules.

    Each method that takes a `site` is called by rewritten code, with that site's index in `sites`.

    >>> from m269_coach.complexity.rewriting import script
    >>> meter = Meter()
    >>> _, expression = script("[n * n for n in range(4)]", meter.sites, meter)
    >>> with meter.counting(1000, fully=False) as steps:
    ...     squares = eval(expression)
    >>> squares, steps.total()
    ([0, 1, 4, 9], 4)
    """

    # Rewritten code doesn't report arithmetic, or a plain index, on variables of these classes.
    numbers = NUMBERS
    indexed_freely = frozenset([list, tuple, str, dict])

    def __init__(
        self, rules: Rules | None = None, is_given: Callable[[Site], bool] = lambda _: False
    ) -> None:
        """Make a meter that is not yet attached. `is_given` picks out the sites in given code."""
        self.seen = Seen()
        self.sites = [NOWHERE]
        self.covering = Covering(self, self.sites, is_given)
        self.steps = Counter[int]()
        self.longest = Counter[int]()  # the most items that a built-in went through at once there
        self.unknown = Counter[int]()  # the items within reach of calls of unknown cost there
        self.debugging_met: set[int] = set()  # the sites of prints and asserts, while counting
        self.middle: Any = None  # the operand that one link of `a < b < c` leaves for the next
        self.steps_left = inf  # of Python. It is finite only while they are counted
        self.is_pricing = False  # whether the steps inside built-ins are counted too
        self.has_drawn = False  # whether a generator of random numbers was called, while pricing
        self.last_own_call = 0  # the site of the latest call outside given code
        self._overhead = 0.0  # the steps' worth of time that went on anything but steps
        self._toll = 0  # what each print or assert that is run adds to that
        self._uncounted = Counter[int]()  # it takes the place of `steps` while a cost is worked out
        self._given = self.covering.given  # their steps count for the student's call that led there
        self._kept: Set[int] | None = None  # while counting, the only debugging that is run
        self._watcher: Watcher | None = None
        if rules:
            self._watcher = Watcher(rules, self.seen, sites=self.sites, given=self._given)

    # Turning it on and off.

    @contextmanager
    def attached(self) -> Iterator["Meter"]:
        """Within the block, the notebook's functions report here, and so do its own modules'."""
        try:
            self.covering.cover_students()
            yield self
        finally:
            self._watcher = None  # a closure that was made meanwhile may live on
            self.covering.uncover()

    @contextmanager
    def counting(
        self, most: int, *, fully: bool, kept: Set[int] = frozenset(), toll: int = 0
    ) -> Iterator[Counter[int]]:
        """Give the steps taken at each site within the block, and raise Spent after `most`.

        Only if `fully` do they include the steps inside built-ins and libraries. Prints and
        asserts are skipped, unless their sites are `kept`.

        So that its time has a limit that no clock decides, three things use up steps without being
        counted: tracing calls, writing text, and a `toll` for each aside that is run.
        """
        outer_tracer = sys.gettrace()
        self.steps, self.longest, self.unknown = Counter(), Counter(), Counter()
        self.steps_left, self.is_pricing, self._kept = most, fully, kept
        self._overhead, self._toll, self.has_drawn = 0, toll, False
        sys.settrace(self._tracer_for_call if fully else None)
        try:
            with redirect_stdout(_Screen(self._note_text)):
                yield self.steps
        finally:
            sys.settrace(outer_tracer)
            self.steps_left, self.steps, self.is_pricing, self._kept = inf, Counter(), False, None

    @property
    def steps_to_spare(self) -> float:
        """How many more steps of Python may be taken before Spent is raised."""
        return self.steps_left - self._overhead

    def _note_text(self, length: int) -> None:
        """Allow for the time that it took to make some printed text."""
        self._overhead += length / IN_C

    def _tracer_for_call(self, frame: FrameType, *_: object) -> Any:
        """Return a tracer that counts a new call's lines, if it is of a library's function."""
        module = str(frame.f_globals.get("__name__"))
        if module.startswith("m269_") and not module.startswith("m269_coach"):
            return None  # a time limit's alarm calls these, more often on a busy machine
        self._overhead += TRACED_CALL
        # We call these two ourselves, and Spent mustn't keep contextlib from ending `counting`.
        if module.startswith("m269_") or module in ("abc", "contextlib"):
            return None
        if self.covering.counts_own_steps(frame.f_code):
            return None
        if libraries.library_named(module) is Library.ARRAYS:
            self._overhead += 1  # it takes time, but its many lines would hide an array's size
            return None
        self.covering.note_library_call(frame)
        return self._count_library_line

    def _count_library_line(self, _frame: FrameType, event: str, _argument: object) -> Any:
        """Count a traced line of a library as a step of the student's call that led to it."""
        if event == "line":
            self.count_step(self.last_own_call)
        return self._count_library_line

    def runs_debugging(self, site: int) -> bool:
        """Tell whether a print or an assert is to be run. Outside `counting`, it always is."""
        if self._kept is None:
            return True
        self.debugging_met.add(site)
        if site in self._kept:
            self._overhead += self._toll
        return site in self._kept

    def printing(self, site: int, function: Any) -> Any:
        """Note that a print which does real work, and so is never skipped, is run. Return it."""
        self.runs_debugging(site)
        return function

    # Counting.

    def count_step(self, site: int) -> bool:
        """Count one step of Python, and return True so that the call can stand in a condition."""
        self.steps[self.last_own_call if site in self._given else site] += 1
        self.steps_left -= 1
        if self.steps_left < self._overhead:
            raise Spent
        return True

    def charge(self, site: int, steps: float) -> None:
        """Add the work done inside a built-in, such as a sort, to the steps at a place in the code.

        Raise Spent if that uses up the steps that the student's code is allowed.
        """
        if steps > 0 and self.is_pricing:
            if site in self.covering.in_libraries:
                # It may keep its lists to a bounded length that is over our largest size.
                self.unknown[self.last_own_call] += int(steps)
                return
            site = self.last_own_call if site in self._given else site
            self.steps[site] += int(steps)
            self.longest[site] = max(self.longest[site], int(steps))
            self.steps_left -= steps / IN_C
            if self.steps_left < self._overhead:
                raise Spent

    def _charge_for(self, site: int, cost: Callable[..., float], *args: Any) -> None:
        """Charge the steps `cost(*args)`, and none if that fails, as it does for a wrong call.

        Working them out may run the student's `__eq__` a second time, which isn't counted.
        """
        before = self.steps, self.steps_left, self.is_pricing
        self.steps, self.steps_left, self.is_pricing = self._uncounted, inf, False
        try:
            steps = cost(*args)
        except Exception:
            steps = 0
        finally:
            self.steps, self.steps_left, self.is_pricing = before
        self.charge(site, steps)

    def count_items(self, site: int, items: Any, is_lazy: bool = False) -> Any:
        """Count the items that a built-in goes through, and return what to give it in their place.

        Those of an iterator or another iterable with no size, or for a built-in that `is_lazy`,
        are counted only as they are taken.
        """
        if not self.is_pricing:
            return items
        if isinstance(items, CONTAINERS) or array_size(items):
            is_one_by_one = is_lazy
        else:  # `dict` and `update` treat what has keys differently
            is_one_by_one = hasattr(type(items), "__iter__") and not hasattr(type(items), "keys")
        if is_one_by_one:
            return self._counted_one_by_one(site, items)
        return self.count_copy(site, items)

    def _counted_one_by_one(self, site: int, items: Iterable[Any]) -> Iterator[Any]:
        """Yield the items, and count a step for each one that is taken."""
        for count, item in enumerate(items):
            if site in self.covering.in_libraries:
                self.charge(site, 1)
            else:
                self.count_step(site)
                self.longest[site] = max(self.longest[site], count)
            yield item

    def count_yields(self, site: int, items: Any) -> Any:
        """Return what to `yield from` in place of some items, so that each is a step."""
        return Relay(items, partial(self.count_step, site)) if self.is_pricing else items

    def count_copy(self, site: int, items: Any) -> Any:
        """Count a step for each item of a container that is about to be copied, and return it."""
        self.charge(site, size(items))
        return items

    def count_text(self, site: int, value: Any, is_alone: bool) -> Any:
        """Count the steps of writing a value into an f-string, and return it.

        A string that `is_alone` there isn't copied.
        """
        if self.is_pricing and type(value) not in NUMBERS and not (is_alone and type(value) is str):
            self.charge(site, deep_size([value]))
        return value

    def count_array(self, site: int, value: Any) -> Any:
        """Count a step for each item if a value is an array, as in `-value`, and return it."""
        if self.is_pricing and type(value) not in NUMBERS:
            self.charge(site, array_size(value))
        return value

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
        self._note_call(site)  # again, since the argument may have been a call too
        return value

    def _note_call(self, site: int) -> None:
        """Have the steps of the given code or library that runs next counted at this site."""
        if site not in self._given:
            self.last_own_call = site

    def calling(self, site: int, function: Any) -> Any:
        """Return what to call in place of a function: itself, or a wrapper that counts its cost.

        The student's rewritten code asks this before a call. So the work inside built-ins counts
        towards its running time, and any function that the task forbids is noticed.
        """
        if self._watcher:
            self._watcher.check_use(site, function)
        if not self.is_pricing:
            return function
        self._note_call(site)
        if type(function) is partial:
            return partial(self.calling(site, function.func), *function.args, **function.keywords)
        if price := costs.FUNCTIONS.get(id(function)):
            return partial(self._call_at_price, site, price, function, ())
        name = getattr(function, "__name__", "")
        if name in costs.METHODS and (priced := self._priced_method(site, function)):
            return priced
        self.has_drawn = self.has_drawn or libraries.draws_at_random(function)
        library = libraries.library_of(function)
        if library is Library.SEEN:
            return function
        if library is Library.UNSEEN:
            return partial(self._call_at_unknown_cost, site, function)
        if name in arrays.READING_CALLERS_VARIABLES:
            self.charge(site, deep_size(libraries.owner_of(function)))
            return function
        return partial(self._call_on_arrays, site, function)

    def _priced_method(self, site: int, method: Any) -> Any:
        """Return a wrapper that counts the cost of a container's method, or else None."""
        if hasattr(method, "__self__") and not self._is_rewritten_method(method):
            kind, owner = type(method.__self__), [method.__self__]
        elif hasattr(method, "__objclass__"):  # as in `list.sort(items)`
            kind, owner = method.__objclass__, []
        else:
            return None
        for kinds, price in costs.METHODS[method.__name__]:
            if issubclass(kind, kinds):
                return partial(self._call_at_price, site, price, method, owner)
        return None

    def _is_rewritten_method(self, method: Any) -> bool:
        """Tell whether a bound method is the student's, and so counts its own steps."""
        code = getattr(method, "__code__", None) if type(method) is MethodType else None
        return code is not None and self.covering.counts_own_steps(code)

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
        inputs = [*owner, *args]
        for index in range(len(inputs))[price.calls]:
            inputs[index] = self.calling(site, inputs[index])
        if callable(options.get("key")) and price.takes_key:
            options["key"] = self.calling(site, options["key"])
        chooses_an_argument = function in (min, max) and len(args) > 1  # it goes through none
        if chooses_an_argument and type(args[0]) in NUMBERS:
            return function(*args, **options)
        if not chooses_an_argument:
            for index in range(len(inputs))[price.reads]:
                if not isinstance(inputs[index], price.unless):
                    inputs[index] = self.count_items(site, inputs[index], price.is_lazy)
        if price.before:
            self._charge_for(site, price.before, *inputs)
        length_before = size(inputs[0]) if inputs else 0
        result = None
        try:
            result = function(*inputs[len(owner) :], **options)
            return result
        finally:
            if price.reads_options:
                inputs += options.values()
            if price.steps:
                self._charge_for(site, price.steps, length_before, inputs, result)
            if price.compares and options.get("key") is None:
                self._charge_for(site, price.compares, inputs, result)

    def _call_on_arrays(self, site: int, function: Any, /, *args: Any, **options: Any) -> Any:
        """Call a function or method of an array library, and count the items that it works on."""
        inputs, result = [*libraries.owner_of(function), *args, *options.values()], None
        try:
            result = function(*args, **options)
            return result
        finally:
            name = getattr(function, "__name__", "")
            if unknown := arrays.unknown_cost(name, inputs):
                self.unknown[self.last_own_call if site in self._given else site] += unknown
            self.charge(site, arrays.call_cost(name, inputs, result))

    def _call_at_unknown_cost(self, site: int, function: Any, /, *args: Any, **options: Any) -> Any:
        """Call a function whose work can't be seen, and record the items within its reach."""
        inputs, result = [*libraries.owner_of(function), *args, *options.values()], None
        site = self.last_own_call if site in self._given else site
        try:
            result = function(*args, **options)
            return result
        finally:
            with suppress(Exception):  # as from a database that has just been closed
                self.unknown[site] += libraries.items_in_reach(inputs, result)

    # Operators. Each is named as it is in OPERATORS.

    def apply_operator(self, site: int, name: str, left: Any, right: Any) -> Any:
        """Return the result of an operator such as `+`, and count the cost of making it."""
        if type(left) not in BUILT_IN:
            self._note_call(site)
        result = OPERATORS[name](left, right)
        if self.is_pricing and type(result) not in NUMBERS:
            self.charge(site, operators.operator_cost(name, left, right, result))
        return result

    def apply_append(self, site: int, name: str, left: Any, right: Any) -> Any:
        """Return the sum in `x = x + y`, where CPython extends a string without copying it."""
        if type(left) is str:
            self.charge(site, operators.copying_cost(right))
            return left + right
        return self.apply_operator(site, name, left, right)

    def count_update(self, site: int, name: str, is_variable: bool, old: Any, new: Any) -> Any:
        """Count what an assignment such as `old += new` is about to do, and return its `new`."""
        if self.is_pricing and not (type(old) in NUMBERS and type(new) in NUMBERS):
            self.charge(site, operators.update_cost(name, old, new, is_variable=is_variable))
        if type(old) is list and hasattr(new, "__next__"):
            return self.count_items(site, new)
        return new

    def apply_comparison(self, site: int, name: str, left: Any, right: Any) -> Any:
        """Return the result of a comparison such as `==`, and count the items that it looks at."""
        self._note_call(site)
        result = OPERATORS[name](left, right)
        if self.is_pricing and type(result) is not bool:
            self.charge(site, arrays.operator_cost(name, left, right, result))
        elif self.is_pricing and type(left) not in NUMBERS and type(right) not in NUMBERS:
            self._charge_for(site, comparisons.comparison_cost, name, left, right)
        return result

    def apply_search(self, site: int, name: str, item: Any, container: Any) -> Any:
        """Return the result of `in` or `not in`, and count the items that it looks at."""
        if self._watcher:
            self._watcher.check_search(site, container)
        kind = type(container)
        self._note_call(site)
        is_gone_through = hasattr(kind, "__iter__") and not hasattr(kind, "__contains__")
        if self.is_pricing and is_gone_through and kind is not VALUES:
            container = self._counted_one_by_one(site, container)
        elif self.is_pricing:
            self._charge_for(site, comparisons.search_cost, container, item)
        return OPERATORS[name](item, container)

    def apply_link(self, site: int, name: str, left: Any, right: Any, is_search: bool) -> Any:
        """Return the result of one link in a chain of comparisons, and keep its right operand."""
        apply = self.apply_search if is_search else self.apply_comparison
        result = apply(site, name, left, right)
        self.middle = right
        return result

    def indexing(self, site: int, owner: Any, moves_items: bool) -> Any:
        """Return what to index in place of `owner`: itself, or a wrapper that counts the cost.

        A slice or a `del` `moves_items`.
        """
        kind: type = type(owner)
        if kind not in BUILT_IN:
            self._note_call(site)
        if self.is_pricing and (stand_in := stand_in_for(kind, moves_items)):
            return stand_in(owner, charge=partial(self.charge, site))
        return owner
