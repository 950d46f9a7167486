"""The hidden cases: every reply, on one candidate, on a few and on all 360."""

from itertools import permutations, product
from random import Random

from solutions import Case, Check, Requirement
from solutions.guarding import unless_error

from . import judges
from .answers import Code, colours, filter_candidates, positions

SETUP = "from itertools import permutations\ncandidates = sorted(permutations('ROYGBV', 4))"
CODES: list[Code] = sorted(permutations("ROYGBV", 4))
GUESS = tuple("GYVB")

GROUPS: dict[tuple[int, int], list[Code]] = {}
for code in CODES:
    GROUPS.setdefault((colours(GUESS, code), positions(GUESS, code)), []).append(code)
POSSIBLE = sorted(GROUPS, reverse=True)
IMPOSSIBLE = [reply for reply in product(range(5), repeat=2) if reply not in GROUPS]
ONE_OF_EACH = sorted(group[0] for group in GROUPS.values())


def call(reply: tuple[int, ...], codes: object, guess: Code = GUESS) -> str:
    """Return the call that filters `codes`, which is a list or the text of one."""
    return f"filter_candidates({guess}, {reply[0]}, {reply[1]}, {codes})"


def afterwards(codes: list[Code]) -> list[str]:
    """Return the cases that look at the caller's list after a call."""
    return [f"codes = {codes}\n{call(reply, 'codes')}\ncodes" for reply in POSSIBLE[:3]]


def unfiltered(calls: list[str]) -> list[Case]:
    """Return these calls as cases that prove nothing, since `sorted(candidates)` passes them."""
    return [Case(each, visible=True) for each in calls]


def among_decoys(reply: tuple[int, int]) -> list[Code]:
    """Return a match between two codes with lower counts, which even a faulty filter rejects."""
    return [GROUPS[2, 0][0], GROUPS[reply][len(GROUPS[reply]) // 2], GROUPS[2, 0][-1]]


def shuffled(seed: int, size: int) -> list[Code]:
    """Return the same `size` codes in the same random order each time."""
    random = Random(seed)
    return sorted(CODES, key=lambda _: random.random())[:size]


REQUIREMENTS = [
    Requirement(
        "exactly the codes that give the reply are kept",
        [call(reply, "candidates[:]") for reply in POSSIBLE]
        + [call((3, 1), "candidates[:]", guess) for guess in shuffled(0, 2)]
        + [Case(call((3, 2), "candidates[:]", tuple("RBOG")), visible=True)],
        weight=2,
        read=judges.any_order,
    ),
    Requirement(
        "only the given candidates are searched",
        unfiltered([call(reply, GROUPS[reply][:1]) for reply in POSSIBLE])
        + [call(reply, GROUPS[other][:1]) for reply, other in permutations(POSSIBLE, 2)]
        + [unless_error(call((4, 4), []), [])]
        + [call(reply, among_decoys(reply)) for reply in POSSIBLE if reply[0] > 2 and reply[1]]
        + [call(reply, ONE_OF_EACH) for reply in POSSIBLE]
        + [call((3, 0), shuffled(n, 20), CODES[47 * n]) for n in range(7)],
        read=judges.any_or_none,
    ),
    Requirement(
        "the result is in ascending order",
        unfiltered(
            [call((3, 3), [*codes]) for n in (2, 3) for codes in permutations(GROUPS[3, 3][:n])]
            + [call(reply, GROUPS[reply][:12][::-1]) for reply in POSSIBLE[1:]]
            + [call((3, 1), shuffled(1, 60)), call((3, 0), "candidates[::-1]")]
        ),
        read=judges.ascending,
    ),
    Requirement(
        "no match gives an empty list",
        [call(reply, ONE_OF_EACH[:1]) for reply in IMPOSSIBLE]
        + [call((4, 3), [])]
        + [call(reply, ONE_OF_EACH) for reply in IMPOSSIBLE]
        + [call((4, 3), "candidates[:]")],
        read=judges.in_order,
    ),
    Requirement(
        "the caller's list keeps its items",
        afterwards([GUESS, CODES[0]]) + afterwards(ONE_OF_EACH),
        read=judges.any_order,
        side_effect=True,
    ),
    Requirement(
        "callers don't expect their list to be reordered",
        afterwards([CODES[-1], GUESS]),
        weight=0,
        side_effect=True,
    ),
]

CHECKS = [Check(filter_candidates, REQUIREMENTS, SETUP)]
