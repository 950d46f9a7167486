"""Making random numbers the same in every run, so that the same work gets the same marks."""

import os
import random
from typing import Any

from m269_grader.student.importing import after_import

SEED = 0


def seed() -> None:
    """Seed `random` and NumPy, and each generator of theirs that is made with no seed."""
    seeds, usual = random.Random(SEED), random.Random.seed
    forks = random.Random(SEED + 1)

    def seed_steadily(self: random.Random, a: Any = None, version: int = 2) -> None:
        usual(self, seeds.getrandbits(64) if a is None else a, version)

    def seed_numpy(module: Any) -> None:
        module.seed(SEED)
        module.bit_generator.randbits = seeds.getrandbits  # where default_rng() starts

    def seed_child() -> None:
        """Each forked process has numbers of its own, as it would without us."""
        for generator in (seeds, random, forks):
            generator.seed(forks.getrandbits(64))

    random.seed(SEED)
    shared = random.random.__self__  # type: ignore[attr-defined]
    random.Random.seed = seed_steadily  # type: ignore[method-assign]
    random.seed = shared.seed
    after_import("numpy.random", seed_numpy)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(
            after_in_child=seed_child, after_in_parent=lambda: forks.getrandbits(192)
        )
