"""The hidden cases. They use the notebook's names `CODES` and `codes`."""

from collections.abc import Callable
from itertools import permutations, product
from random import Random

from solutions import Case, Check, Requirement

from . import explanations, judges
from .answers import Code, entropy, entropy_guess, knuth_guess, play_first, reply, split

SETUP = """\
from itertools import permutations
CODES = sorted(permutations('ROYGBV', 4))
def codes(text):
    return [tuple(word) for word in text.split()]
"""
CODES: list[Code] = sorted(permutations("ROYGBV", 4))
GUESS = tuple("GYVB")
GROUPS = split(GUESS, CODES)
Choice = tuple[list[Code], list[Code]]  # the candidates, and the guesses


def sample(seed: int, size: int, among: list[Code] = CODES) -> list[Code]:
    """Return the same `size` codes in the same random order each time."""
    random = Random(seed)
    return sorted(among, key=lambda _: random.random())[:size]


def listed(codes: list[Code]) -> str:
    """Return short Python for a list of codes."""
    if codes in (CODES, CODES[1:]):
        return "CODES[:]" if codes == CODES else "CODES[1:]"
    return f"codes({' '.join(map(''.join, codes))!r})"


PAIRS = [(GUESS, group[0]) for group in GROUPS.values()]
PAIRS += zip(sample(0, 60), sample(1, 60))

REPLY = [
    Requirement(
        "the first count is the colours that occur in the code",
        [f"reply({guess}, {hidden})[0]" for guess, hidden in PAIRS],
    ),
    Requirement(
        "the reply is a tuple of two, and its second count is the positions",
        [f"reply({guess}, {hidden})" for guess, hidden in PAIRS],
        read=judges.second,
    ),
]


def game(hidden: Code, codes: list[Code]) -> Case:
    """Return the case for a game. It proves nothing if a copy or a plain slice would pass."""
    is_slice = play_first(hidden, codes) in (codes, codes[:1], codes[:-1])
    return Case(f"play_first({hidden}, {listed(codes)})", visible=is_slice)


def games(sizes: list[int]) -> list[Case]:
    """Return a game for each hidden code in lists of these sizes."""
    lists = [sorted(sample(n, size, GROUPS[3, 2])) for n, size in enumerate(sizes)]
    return [game(hidden, codes) for codes in lists for hidden in codes]


HARDEST = [tuple(word) for word in ("GROV", "RVOB", "YRVG")]  # each takes six guesses

PLAY_FIRST = [
    Requirement("games with one or two candidates", games([1, 2, 2])),
    Requirement(
        "each guess is the first candidate that fits every reply so far",
        games([3, 4, 6, 12])
        + [game(hidden, CODES) for hidden in [*sample(2, 12), *HARDEST]]
        + [Case(f"play_first({hidden}, CODES[:])", visible=True) for hidden in CODES[::359]],
        weight=2,
    ),
    Requirement(
        "the caller's list is left as it was",
        [
            f"mine = {listed(codes)}\nplay_first({codes[-1]}, mine)\nmine"
            for codes in (CODES[:2], sorted(sample(3, 6)))
        ],
        side_effect=True,
    ),
]

SPLIT = [
    Requirement(
        "each candidate is listed under its reply",
        [f"split({GUESS}, {listed(group[:size])})" for size in (1, 2) for group in GROUPS.values()]
        + [f"split({guess}, {listed(sorted(sample(4, 12)))})" for guess in sample(5, 4)]
        + [f"split({GUESS}, CODES[:])"],
        weight=2,
    ),
    Requirement(
        "a group keeps the order of the candidates",
        [f"split({GUESS}, {listed([*codes])})" for codes in permutations(GROUPS[3, 3][:3])]
        + [f"split({GUESS}, {listed(sample(6, 30))})"],
    ),
    Requirement(
        "only replies that occur are keys",
        [f"sorted(split({GUESS}, {listed(sample(size, size))}))" for size in (0, 1, 2, 5, 20)]
        + [Case(f"split({GUESS}, [])", visible=True)],
    ),
]


def choice(seed: int, size: int, others: int) -> Choice:
    """Return some candidates that are hard to tell apart, and a few more guesses."""
    candidates = sorted(sample(seed, size, GROUPS[3, 2 + seed % 2] + GROUPS[4, 2]))
    return candidates, sorted({*candidates, *sample(seed, others, CODES[seed % 7 :: 7])})


def sizes(guess: Code, candidates: list[Code]) -> list[int]:
    """Return the sizes of the groups."""
    return [len(group) for group in split(guess, candidates).values()]


def best(found: Choice, score: Callable[[list[int]], float]) -> list[Code]:
    """Return every guess whose score is the greatest, give or take rounding."""
    scores = {guess: score(sizes(guess, found[0])) for guess in found[1]}
    top = max(scores.values())
    return [guess for guess in scores if scores[guess] > top - 1e-9]


def choosing(name: str, found: Choice) -> str:
    """Return the call of a strategy."""
    return f"{name}({listed(found[0])}, {listed(found[1])})"


SMALL = [choice(seed, size, 4) for size in (3, 4, 5, 7, 10) for seed in range(10)]
LARGE = [(GROUPS[key], CODES) for key in [(3, 3), (4, 0), (2, 2), (3, 2), (2, 1)]]
LARGEST = (GROUPS[3, 0], GROUPS[3, 0])  # the most that one guess can leave
MANY = [choice(seed, size, 4) for size in (12, 16, 20) for seed in range(3)]
# Its best guesses leave 87 codes. With all 360, every guess would tie and the first would do.
NEARLY_ALL = (CODES[1:], CODES[1:])
# In each of these, a guess with slightly less entropy would win a tie with the best.
CLOSE = [choice(seed, size, 4) for seed, size in [(31, 10), (50, 18), (78, 18), (14, 22)]]
CLOSEST = (sorted(sample(221, 36)), sorted(sample(221, 36)))  # by under 0.0001 bits
ENDGAMES = [choice(seed, size, 3) for size in (1, 2) for seed in range(4)]
OTHERS = [choice(seed, size, 4) for size in (3, 4, 5, 7, 10) for seed in range(10, 24)]


def ties(choices: list[Choice]) -> list[tuple[Choice, list[Code]]]:
    """Return each choice with the guesses that are best by Knuth's rule."""
    return [(each, best(each, lambda found: -max(found))) for each in choices]


TIES = ties(OTHERS)
MIXED = [(each, tied) for each, tied in TIES if len({guess in each[0] for guess in tied}) == 2]

KNUTH_GUESS = [
    Requirement(
        "the largest group is as small as it can be",
        [
            Case(choosing("knuth_guess", each), also=tied)
            for each, tied in ties([*SMALL, LARGEST, *LARGE])
        ],
        weight=2,
        seconds=10,
    ),
    Requirement(
        "a best guess is chosen when there are many candidates",
        [
            Case(choosing("knuth_guess", each), also=tied)
            for each, tied in ties([*MANY, NEARLY_ALL])
        ],
        seconds=150,  # a right answer may count each group anew. An endless loop is stopped above
    ),
    Requirement(
        "a best guess is chosen, and ties go to one that is a candidate",
        [
            Case(choosing("knuth_guess", each), also=[g for g in tied if g in each[0]])
            for each, tied in [*((each, each[0]) for each in ENDGAMES), *MIXED]
        ],
    ),
    Requirement(
        "a best guess is chosen, and further ties go to the first in ascending order",
        [Case(choosing("knuth_guess", (two, two)), visible=True) for two, _ in ENDGAMES[-2:]]
        + [
            choosing("knuth_guess", each)
            for each, tied in TIES
            if len(tied) > 1 and (each, tied) not in MIXED
        ],
        weight=0.5,
    ),
    Requirement(
        "a best guess is chosen, and never the later of two tied candidates",
        [  # the first of all is no candidate. To choose it is charged above
            Case(choosing("knuth_guess", each), also=tied[:1])
            for each, tied in ties([choice(seed, 4, 4) for seed in range(24, 60)])
            if tied[0] not in each[0] and len({*tied} & {*each[0]}) > 1
        ],
        weight=0.5,
    ),
]

ENTROPY = [
    Requirement(
        "groups of equal size",
        [f"entropy({[size] * count})" for size in (1, 3) for count in (1, 2, 3, 4, 11)],
    ),
    Requirement(
        "groups of different sizes",
        [
            f"entropy({[*found]})"
            for n in (2, 3)
            for found in product((1, 2, 7), repeat=n)
            if len({*found}) > 1
        ]
        + [f"entropy({sizes(GUESS, CODES)})"],
    ),
]

ENTROPY_GUESS = [
    Requirement(
        "no guess has a greater entropy, give or take rounding",
        [
            Case(choosing("entropy_guess", each), also=best(each, entropy))
            for each in [*SMALL, *CLOSE, CLOSEST, *LARGE]
        ],
        weight=2,
    ),
    Requirement(
        "with one or two candidates left, it guesses one of them",
        [Case(choosing("entropy_guess", each), also=each[0]) for each in ENDGAMES],
    ),
]

CHECKS = [
    Check(reply, REPLY),
    Check(play_first, PLAY_FIRST, SETUP),
    Check(split, SPLIT, SETUP),
    Check(knuth_guess, KNUTH_GUESS, SETUP, explanations.by_knuth),
    Check(entropy, ENTROPY),
    Check(entropy_guess, ENTROPY_GUESS, SETUP, explanations.by_entropy),
]
