"""Looking out for a breach of the rules, as rewritten code runs."""

from collections.abc import Sequence, Set
from types import BuiltinFunctionType, FrameType, FunctionType, MethodType, ModuleType
from typing import Any

from m269_coach.complexity.rewriting import Site
from m269_coach.complexity.rules import SEARCH, Rules, Seen
from m269_coach.complexity.sizes import SEQUENCES


class Watcher:
    """Writes in `seen` what the student's code does that the rules are about.

    Each `site` is an index into `sites`, and those in `given` are in code that came with the task.
    """

    def __init__(self, rules: Rules, seen: Seen, *, sites: Sequence[Site], given: Set[int]) -> None:
        """Start to watch for these rules. The meter goes on adding to `sites` and `given`."""
        self.rules, self.seen, self.sites, self.given = rules, seen, sites, given
        self._allowed: set[object] = set()  # what no rule forbids, by its `_cache_key`
        self._entered: set[int] = set()  # the sites of the functions that have run

    def check_use(self, site: int, value: Any) -> None:
        """Record a breach if a value that is called, or passed on, is a forbidden function."""
        if not callable(value):
            return
        key = _cache_key(value)
        if key in self._allowed:
            return
        if name := self.rules.broken_by(value):
            self._record_breach(site, name, value)
        elif key:
            self._allowed.add(key)

    def check_search(self, site: int, container: Any) -> None:
        """Record a breach if `in` is forbidden, and this container must be gone through for it."""
        if SEARCH in self.rules.forbid and isinstance(container, SEQUENCES):
            self._record_breach(site, SEARCH, function=None)

    def check_recursion(self, site: int, frame: FrameType) -> None:
        """Record whether the student's function that starts in this frame is running already."""
        if site in self.given or self.sites[site].definition in self.rules.tasks:
            return
        caller = frame.f_back
        while caller and caller.f_code is not frame.f_code:
            caller = caller.f_back
        self.seen.is_recursive = caller is not None
        if site not in self._entered:
            self._entered.add(site)
            self.seen.names_itself |= self._has_call_of_itself(self.sites[site])

    def _has_call_of_itself(self, start: Site) -> bool:
        """Tell whether the text of the function that starts at this site has a call of itself.

        A task may demand recursion. Wrong code that stops before it gets to such a call is then not
        also blamed for having none.
        """
        calls = (f"{start.function}(", f"self.{start.function}(")
        return any(
            site.text.startswith(calls)
            for site in self.sites
            if site.file == start.file and site.function == start.function
        )

    def _record_breach(self, site: int, name: str, function: Any) -> None:
        """Record where the student first used something that the task forbids, such as `sorted`.

        A use doesn't count in the test's own code, in code that they were given, or in debugging.
        """
        place = self.sites[site]
        is_in_case = site != 0 and not place.file  # at site 0, it is the checked function itself
        # Even inside a `print`, a container's method such as `items.sort` may change the result.
        is_containers_method = hasattr(getattr(function, "__self__", None), "__len__")
        is_debugging = place.is_debugging and not is_containers_method
        if not (self.seen.name or is_in_case or is_debugging or site in self.given):
            self.seen.name, self.seen.function = name, place.function
            self.seen.line, self.seen.code = place.line, place.code


def _cache_key(function: Any) -> object:
    """Return a key that is equal for `a.sort` and `b.sort`, or None for an unusual callable.

    A function that the task's rules allow is remembered by this key, so it is checked only once.
    """
    kind = type(function)
    if kind is BuiltinFunctionType:
        is_method = type(function.__self__) is not ModuleType
        return (type(function.__self__), function.__qualname__) if is_method else function
    if kind is MethodType and type(function.__func__) is FunctionType:
        return type(function.__self__), function.__func__
    return function if kind in (FunctionType, type) else None
