"""The hidden cases: every small input, and seeded large ones."""

from itertools import permutations, product

from solutions import Check, Requirement
from solutions.iocane.cases import runs, seeded

from . import judges
from .answers import Counts, beat_poisoner, fallback_placement, record_all, tournament, win_rate

BEAT_POISONER = [
    Requirement(
        "every round of a short game is won",
        [f"beat_poisoner({rounds}, {n})" for rounds in range(1, 10) for n in (1, 2, 3)],
        weight=2,
        read=judges.joined,
    ),
    Requirement(
        "every round of a long game is won",
        [f"beat_poisoner({25 * n}, {n})" for n in range(1, 9)] + ["beat_poisoner(305, 300)"],
        read=judges.joined,
    ),
    Requirement(
        "the result is a string with a guess for each round",
        [f"beat_poisoner({rounds}, {n})" for rounds, n in [(0, 1), (1, 4), (2, 5), (3, 4)]],
    ),
]


def recording(before: Counts, history: str, guess: str, longest: int) -> str:
    """Return the case that looks at a dictionary after one call."""
    return f"counts = {before}\nrecord_all(counts, {history!r}, {guess!r}, {longest})\ncounts"


NEW = [(run, guess, n) for run in runs(range(4)) for guess in "12" for n in range(5)]

RECORD_ALL = [
    Requirement(
        "each ending up to the longest is counted, the empty one too",
        [recording({}, run, guess, n) for run, guess, n in NEW if run and n <= len(run)]
        + [recording({}, seeded(1, 12), "1", 9)],
    ),
    Requirement(
        "a short history's endings are counted once each",
        [recording({}, run, guess, n) for run, guess, n in NEW if not run or n > len(run)],
    ),
    Requirement(
        "earlier counts are kept",
        [
            recording({"": [3, 4], "1": [1, 2], "12": [0, 1]}, run, guess, 2)
            for run in runs([2])
            for guess in "12"
        ]
        + [
            f"counts = {{}}\nrecord_all(counts, {first!r}, '1', 2)\n"
            f"record_all(counts, {second!r}, '2', 2)\ncounts"
            for first, second in permutations(["11", "12", "21"], 2)
        ],
    ),
]


def placing(pattern_dict: Counts, history: str, longest: int) -> str:
    """Return the call of fallback_placement with these arguments."""
    return f"fallback_placement({pattern_dict}, {history!r}, {longest})"


DECIDED = [[0, 1], [1, 0], [2, 3], [10, 9]]
LONG = "1121222112121"

FALLBACK_PLACEMENT = [
    Requirement(
        "the longest ending decides, up to the longest allowed",
        [
            placing({"": a, "2": b, "12": c, "21": a}, run, n)
            for run in ("2", "12", "112")
            for a, b, c in product(DECIDED[:2], DECIDED[:2], DECIDED)
            for n in (1, 2)
        ]
        + [placing({"1": [0, 1], "21": [1, 0]}, run, n) for run in ("21", "121") for n in (3, 4, 5)]
        + [
            placing({"": clear, "1": clear, "21": close}, "21", 2)
            for clear, close in [([9, 0], [1, 2]), ([0, 9], [2, 1]), ([1, 7], [30, 29])]
        ]
        + [
            placing({LONG[1 - n :]: counts[::-1], LONG[-n:]: counts}, LONG, n)
            for n in (3, 4, 6, 12)
            for counts in DECIDED[:2]
        ],
    ),
    Requirement(
        "an unseen ending falls back on a shorter one",
        [
            placing({ending: counts}, "112", n)
            for ending in ("12", "2", "")
            for counts in DECIDED
            for n in (3, 5)
        ]
        + [placing({"": counts}, "1", n) for counts in DECIDED for n in (0, 2)],
    ),
    Requirement(
        "a tied ending falls back on a shorter one",
        [
            placing({"": first, "1": second, "21": [tie, tie]}, "21", 2)
            for first, second in product(DECIDED, [*DECIDED, [2, 2]])
            for tie in (1, 4)
        ]
        + ["fallback_placement({'': [0, 1], '1': [300, int('300')]}, '1', 1)"],
    ),
    Requirement(
        "the history may be empty, and with nothing to go on the cup is '2'",
        [placing(counts, run, 2) for counts in ({}, {"": [1, 1]}) for run in runs(range(3))]
        + [placing({"2": [0, 1]}, "21", 2), placing({"1": [0, 1]}, "1", 0), placing({}, "12", 1)]
        + [placing({"": counts}, "", n) for counts in DECIDED for n in (0, 2)],
        weight=0.5,
    ),
    Requirement(
        "no count is changed",
        [
            f"counts = {{'': {first}, '1': {second}}}\nfallback_placement(counts, '1', 1)\ncounts"
            for first, second in product([[3, 5], [5, 3]], [[1, 2], [2, 1], [2, 2]])
        ],
        weight=0.5,
        side_effect=True,
    ),
]

WIN_RATE = [
    Requirement(
        "the result is the player's share of the rounds",
        [f"win_rate({run!r}, {n})" for run in runs([1, 2, 3]) for n in (0, 1)],
    ),
    Requirement(
        "the poisoner learns from each guess, after choosing its cup",
        [f"win_rate({run!r}, {n})" for run in runs([5]) for n in (1, 2)]
        + [f"win_rate({seeded(n, 60)!r}, {n})" for n in range(7)]
        + [f"win_rate({('1' * n + '2') * 3!r}, {n})" for n in (7, 11)],
        weight=2,
    ),
    Requirement(
        "each game starts with nothing learned",
        [f"win_rate({run!r}, 1)\nwin_rate({run!r}, 1)" for run in runs([2, 3])],
    ),
]

FIXED = "'1212211'"
RANDOM = "''.join(dice.choices('12', k=15))"
UNEVEN = "''.join(dice.choices('12', k=dice.choice([3, 7])))"
REPEATING = "dice.choice(['1', '2', '22'])"


def playing(guesses: str, lengths: list[int], games: int, seed: int) -> str:
    """Return the tournament of a player who returns the expression `guesses`."""
    player = f"def player(dice):\n    return {guesses}"
    return f"{player}\n\ntournament(player, {lengths}, {games}, {seed})"


TOURNAMENT = [
    Requirement(
        "each length is a key, with its win rate",
        [playing(FIXED, lengths, 1, 0) for lengths in ([1], [0, 1, 2], [3, 1], [])],
        agree=judges.same_rates,
    ),
    Requirement(
        "the rate is the mean over the games",
        [playing(guesses, [1], games, 0) for guesses in (FIXED, UNEVEN) for games in (2, 3, 5)]
        + [playing(REPEATING, [1], games, 0) for games in (7, 25)],
        agree=judges.same_rates,
    ),
    Requirement(
        "the games come from one Random(seed), in turn",
        [playing(RANDOM, [2], games, seed) for games in (1, 2, 4) for seed in (0, 1, 7)],
        weight=2,
        agree=judges.same_rates,
    ),
    Requirement(
        "every length faces the same games",
        [playing(RANDOM, [0, 1, 3], n, n) for n in (1, 2, 6)],
        agree=judges.same_rates,
    ),
]

CHECKS = [
    Check(beat_poisoner, BEAT_POISONER),
    Check(record_all, RECORD_ALL),
    Check(fallback_placement, FALLBACK_PLACEMENT),
    Check(win_rate, WIN_RATE),
    Check(tournament, TOURNAMENT),
]
