"""Whether code draws random numbers, so that a call may not give the same result twice."""

import ast
import random
from collections.abc import Iterable
from typing import NamedTuple

from m269_coach.findings.evidence import as_code, variables_in

BY_CHANCE = "Your code uses chance, so it may give something else next time."
SEEDING = "import random\nrandom.seed(0)"
GENERATORS = {"Random", "RandomState", "default_rng"}
DRAWS = {*random.__all__, "rand", "randn", "permutation"} - {"Random", "SystemRandom", "seed"}
UNSEEDABLE = {"SystemRandom", "urandom", "uuid4", "randbelow", "randbits", "token_hex"}


class Chance(NamedTuple):
    """How some code uses chance.

    Attributes:
        needs_seed: It draws from a module's own generator, and doesn't seed that.
        varies: It does so, or it has a generator of its own with no seed.
    """

    needs_seed: bool
    varies: bool


def chance_in(code: Iterable[ast.AST], *, has_random: bool) -> Chance:
    """Return how some statements use chance. `has_random` is whether they get at such a module.

    >>> chance_in([ast.parse("def roll(): return randint(1, 6)")], has_random=True)
    Chance(needs_seed=True, varies=True)
    >>> chance_in([ast.parse("def roll(n): return Random(n).randint(1, 6)")], has_random=True)
    Chance(needs_seed=False, varies=False)
    """
    needs_seed = has_no_seed = False
    for statement in code:
        nodes = [*ast.walk(statement)]
        calls = [node for node in nodes if isinstance(node, ast.Call)]
        seeded = {_last_name(call.func) for call in calls if call.args or call.keywords}
        bare = {_last_name(call.func) for call in calls if not (call.args or call.keywords)}
        has_no_seed |= bool(bare & {*GENERATORS, "seed"} and has_random)
        has_no_seed |= not UNSEEDABLE.isdisjoint(seeded | bare)
        has_no_seed |= any(as_code(call.func) == "secrets.choice" for call in calls)
        if has_random and "seed" not in seeded:
            variables = variables_in(nodes)
            needs_seed |= any(_is_a_modules_draw(call.func, variables) for call in calls)
    return Chance(needs_seed, varies=needs_seed or has_no_seed)


def _last_name(node: ast.AST) -> str:
    """Return the name in `name` or `thing.name`, or an empty string for any other node."""
    match node:
        case ast.Name(name) | ast.Attribute(_, name):
            return name
    return ""


def _is_a_modules_draw(function: ast.expr, variables: set[str]) -> bool:
    """Tell whether a call is like `choice(...)` or `random.choice(...)`, and not `dice.choice`."""
    owner = function
    while isinstance(owner, ast.Attribute):
        owner = owner.value
    is_global = isinstance(owner, ast.Name) and owner.id not in {*variables, "secrets"}
    return is_global and _last_name(function) in DRAWS
