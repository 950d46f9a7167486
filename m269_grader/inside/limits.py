"""Limits on the time and memory of student code.

`limited` stops Python code gently. For code that can't be stopped that way, such
as a loop in C, `enforce` has the system end the process.
"""

import builtins
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic, process_time, thread_time
from typing import Any

from m269_util import _Console, _using, _watched

if sys.platform != "win32":
    import resource

SECONDS = 2.0  # of processor time, for a statement at the top level of a cell
IMPORT_SECONDS = 10.0
SECOND_CHANCE = 0.25  # for code that has been stopped before
CLOCK_FACTOR = 10  # waiting may take this many times as long as computing
CELL_SECONDS = 90  # by the clock; then the engine ends the process
MEMORY = 512 << 20
FILE_SIZE = 16 << 20
OUT_OF_MEMORY = 77  # an exit status

# There is one, so that `ask = input` in one cell still works in a later check.
console = _Console()
_enforcing = False


@contextmanager
def limited(seconds: float, names: dict[str, Any]) -> Iterator[None]:
    """Stop attempts that overrun `seconds`, and undo changes to the interpreter."""
    cpu, clock = thread_time() + seconds, monotonic() + seconds * CLOCK_FACTOR

    def is_late() -> bool:
        over = thread_time() - cpu
        if over < 1:
            _postpone_kill()
        return over > 0 or monotonic() > clock

    saved, depth = vars(builtins).copy(), sys.getrecursionlimit()
    space = vars(builtins)
    console.reset()
    _postpone_kill()
    try:
        with _using(console, names), _watched(is_late):
            yield
    finally:
        space.update(saved)
        sys.setrecursionlimit(depth)


def enforce() -> None:
    """Have the system limit this process's memory, files and unbroken computing."""
    global _enforcing
    if sys.platform == "win32":
        return
    _enforcing = True
    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: FILE_SIZE}
    if sys.platform == "linux":
        pages = int(Path("/proc/self/statm").read_bytes().split()[5])
        limits[resource.RLIMIT_DATA] = pages * resource.getpagesize() + MEMORY
    for kind, most in limits.items():
        with suppress(ValueError):  # the administrator's limit is lower already
            resource.setrlimit(kind, (most, most))


def memory_is_full() -> bool:
    """Tell whether so little is left that innocent code might fail."""
    try:
        bytes(40 << 20)  # reserved, never touched
    except MemoryError:
        return True
    return False


def _postpone_kill() -> None:
    if sys.platform != "win32" and _enforcing:
        with suppress(ValueError):
            hard = resource.getrlimit(resource.RLIMIT_CPU)[1]
            resource.setrlimit(resource.RLIMIT_CPU, (int(process_time() + SECONDS) + 1, hard))
