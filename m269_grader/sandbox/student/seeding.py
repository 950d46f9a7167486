"""Making random numbers the same in every run, so that the same work gets the same marks."""

import os
import random
import sys
import traceback
from collections import Counter
from typing import Any

from m269_grader.sandbox.student.importing import after_import


class _Seeds:
    """A stream of seeds for each user, so that no library's draws move those of the notebook."""

    def __init__(self, variant: int) -> None:
        self.process = str(variant or "")  # and which fork of which fork this is
        self.drawn = Counter[str]()

    def next(self, user: str) -> str:
        """Return the next seed for that module or library."""
        self.drawn[user] += 1
        return f"{self.process} {user} {self.drawn[user]}"

    def enter_child(self) -> None:
        """Each forked process has numbers of its own, as it would without us."""
        self.process += f"/{self.drawn['fork']}"
        random.seed(self.next("random"))


def seed(variant: int = 0) -> Counter[str]:
    """Seed `random` and NumPy, and each generator of theirs that is made with no seed.

    Return the count, which grows, of those that each module has made. Marks come from variant 0.
    """
    seeds, usual = _Seeds(variant), random.Random.seed

    def seed_steadily(self: random.Random, a: Any = None, version: int = 2) -> None:
        """Seed a `random.Random` as usual, but from our stream if it is given no seed."""
        usual(self, seeds.next(_calling_module()) if a is None else a, version)

    def seed_numpy(module: Any) -> None:
        """Seed `numpy.random`, and each generator that it makes with no seed."""
        module.seed(variant)
        # This is where default_rng() starts.
        module.bit_generator.randbits = lambda n: random.Random(seeds.next("numpy")).getrandbits(n)

    random.seed(variant)
    shared = random.random.__self__  # type: ignore[attr-defined]
    random.Random.seed = seed_steadily  # type: ignore[method-assign]
    random.seed = shared.seed
    after_import("numpy.random", seed_numpy)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=lambda: seeds.next("fork"), after_in_child=seeds.enter_child)
    return seeds.drawn


def _calling_module() -> str:
    """Return the name of the module that has asked `random` for a seed."""
    names = (frame.f_globals.get("__name__") for frame, _ in traceback.walk_stack(sys._getframe()))
    return str(next((each for each in names if each not in (__name__, "random")), ""))
