"""In the sandbox: running a notebook with other random numbers, and seeing which cells draw any."""

import pickle
import random
import sys
from typing import Any

from m269_grader.course.files import digest
from m269_grader.sandbox.student import seeding
from m269_util import ipython_shell

SIGN = "m269 drew "  # starts the line that a cell prints if it has drawn random numbers


def throw(variant: int) -> None:
    """Seed everything anew. After each cell that draws, print a digest of what it drew from."""
    shell, drawn, before = ipython_shell(), seeding.seed(variant), dict[str, str]()

    def states() -> dict[str, str]:
        """Return the state of each generator, and how many were made with no seed of their own."""
        found = {name: _state(each) for name, each in shell.user_ns.items()}
        found["random module"] = repr(random.getstate())
        if numpy := sys.modules.get("numpy.random"):
            found["numpy module"] = _state(numpy.get_bit_generator())
        unseeded = drawn["__main__"] + drawn["numpy"]
        return found | {"made anew": f"{unseeded} {variant}"}

    def after(_: object) -> None:
        """Print the digest, if any generator has moved on."""
        moved = [state for name, state in states().items() if state != before.get(name, state)]
        if any(moved):
            print(f"\n{SIGN}{digest(*(each.encode() for each in moved))}")

    shell.events.register("pre_run_cell", lambda _: before.update(states()))
    shell.events.register("post_run_cell", after)


def _state(value: Any) -> str:
    """Return the state of a generator of random numbers, or nothing for any other value."""
    if isinstance(value, random.Random) and not isinstance(value, random.SystemRandom):
        return repr(value.getstate())
    if type(value).__module__.startswith("numpy.random"):
        return digest(pickle.dumps(value))
    return ""
