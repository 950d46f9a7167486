"""Limits on the time, memory and output of student code.

Python code is stopped gently, from inside. The worker ends what can't be, such as a loop in C.
"""

import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from m269_grader.course.allowances import MB, Allowances

# Times are of the processor, so that a busy machine changes no marks.
SECONDS = 2.0  # for a statement at the top level of a cell
IMPORT_SECONDS = 10.0
SECOND_CHANCE = 0.25  # for code that has been stopped before
FROZEN_SECONDS = 3.0  # with no sign of life
SUBMISSION_SECONDS = 60.0  # for everything, besides what the requirements allow
CLOCK_FACTOR = 10  # waiting may take this many times as long as computing
MOST_OUTPUTS = 100
OUT_OF_MEMORY = 77  # an exit status

HAS_LIMITS = find_spec("resource") is not None  # Windows hasn't


def enforce(allowances: Allowances) -> None:
    """Have the system limit this process's memory and files."""
    if not HAS_LIMITS:
        return
    import resource

    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: allowances.file_size}
    if sys.platform == "linux":
        pages = int(Path("/proc/self/statm").read_bytes().split()[5])
        limits[resource.RLIMIT_DATA] = pages * resource.getpagesize() + int(
            allowances.memory_mb * MB
        )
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
