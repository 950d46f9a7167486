"""Swapping functions' code for code that reports to a meter, and putting it back."""

import gc
import os
from collections.abc import Callable
from itertools import chain
from pathlib import Path
from types import CodeType, FrameType, FunctionType

from m269_coach.complexity import libraries, rewriting
from m269_coach.complexity.effects import Effects, effects_in
from m269_coach.complexity.rewriting import Site

STAND_INS = "m269_stand_ins"  # the name of a module that is watched, like the notebook


class Covering:
    """The functions that report to a meter: all the student's, and those of libraries that ran.

    Attributes:
        effects: Those of the student's functions.
        given: The sites in given code and in libraries.
        in_libraries: The sites in libraries.
    """

    def __init__(self, meter: object, sites: list[Site], is_given: Callable[[Site], bool]) -> None:
        """Cover nothing yet. Each site that is found later is added to `sites`."""
        self._meter, self._sites, self._is_given = meter, sites, is_given
        self.effects = Effects()
        self.given: set[int] = set()
        self.in_libraries: set[int] = set()
        self._codes: dict[str, dict[rewriting.Key, CodeType]] = {}  # rewritten, by file
        self._students_files: set[str] = set()
        self._originals: dict[FunctionType, CodeType] = {}
        self._met: set[CodeType] = set()  # of the libraries' functions that have been called
        self._waiting: set[CodeType] = set()  # those of them that are yet to be covered

    def cover_students(self) -> None:
        """Make each of the student's functions report its steps, if it doesn't yet."""
        folder = f"{Path.cwd()}{os.sep}"
        functions = [function for function in _all_functions() if _is_students(function, folder)]
        files = {function.__code__.co_filename for function in functions}
        if not files <= self._students_files:
            self._students_files |= files
            self.effects = effects_in(chain.from_iterable(map(rewriting.statements_in, files)))
        for function in functions:
            self._cover(function)

    def note_library_call(self, frame: FrameType) -> None:
        """Remember a library's function that starts in this frame, if it is worth covering."""
        if frame.f_code not in self._met:
            self._met.add(frame.f_code)
            if libraries.may_hide_work(frame):
                self._waiting.add(frame.f_code)

    def cover_libraries(self) -> bool:
        """Cover the libraries' functions that were noted, and tell whether any code has changed."""
        if not self._waiting:
            return False
        before = len(self._originals)
        gc.unfreeze()  # the grader's worker hides all that it has imported from the collector
        for function in _all_functions():
            if function.__code__ in self._waiting:
                self._cover(function)
        self._waiting.clear()
        return len(self._originals) > before

    def uncover(self) -> None:
        """Give every function its own code back."""
        for function, code in self._originals.items():
            function.__code__ = code
        self._originals.clear()
        self._met.clear()

    def counts_own_steps(self, code: CodeType) -> bool:
        """Tell whether some code reports to the meter, so that it needs no tracing and no price."""
        codes = self._codes.get(code.co_filename)
        if not codes:
            return False
        return code.co_filename in self._students_files or codes.get(rewriting.key(code)) is code

    def _cover(self, function: FunctionType) -> None:
        """Swap a function's code for a rewritten version, and keep the original to be put back."""
        old = function.__code__
        if function not in self._originals and (
            new := self._rewritten_file_of(old).get(rewriting.key(old))
        ):
            self._originals[function], function.__code__ = old, new

    def _rewritten_file_of(self, code: CodeType) -> dict[rewriting.Key, CodeType]:
        """Return the new code of every function in the same file or cell, which is made once."""
        file, sites = code.co_filename, self._sites
        if file not in self._codes:
            first_new, is_students = len(sites), file in self._students_files
            effects = self.effects if is_students else Effects()
            self._codes[file] = rewriting.rewritten(
                file, flags=code.co_flags, sites=sites, meter=self._meter, effects=effects
            )
            new = range(first_new, len(sites))
            self.in_libraries.update([] if is_students else new)
            self.given.update(at for at in new if not is_students or self._is_given(sites[at]))
        return self._codes[file]


def _all_functions() -> list[FunctionType]:
    """Return every function. The garbage collector knows even those hidden inside a decorator."""
    return [value for value in gc.get_objects() if type(value) is FunctionType]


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
