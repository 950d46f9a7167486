"""The hidden cases: every small input, and seeded large ones."""

from collections.abc import Iterable
from itertools import product
from random import Random

from solutions import Case, Check, Requirement
from solutions.guarding import unless_error

from . import judges
from .answers import next_placement, play_batch, play_interactive, record_guess


def runs(sizes: Iterable[int]) -> list[str]:
    """Return every run of guesses of these sizes."""
    return ["".join(run) for size in sizes for run in product("12", repeat=size)]


def seeded(seed: int, size: int) -> str:
    """Return the same `size` random guesses each time."""
    random = Random(seed)
    return "".join("1" if random.random() < 0.5 else "2" for _ in range(size))


def recording(before: dict[str, list[int]], *calls: tuple[str, str]) -> Case:
    """Return the case that looks at a dictionary after these calls."""
    lines = [f"record_guess(counts, {run!r}, {guess!r})" for run, guess in calls]
    code = "\n".join([f"counts = {before}", *lines, "counts"])
    return Case(code, visible=calls[0][0] == "121" and not before)


COUNTS = [*product(range(4), repeat=2), (9, 10), (10, 9), (299, 300), (300, 299)]
PATTERNS = [*runs([1, 2]), "112", "2121", "12211221"]
SEVERAL = {"1": [1, 2], "2": [0, 0], "12": [3, 0]}

RECORD_GUESS = [
    Requirement(
        "a new pattern gets an entry with its first count",
        [recording({}, (run, guess)) for run in [*PATTERNS, "121"] for guess in "12"]
        + [recording({}, ("1", a), ("2", b)) for a, b in product("12", repeat=2)]
        + [
            recording({"1": [1, 2], "12": [3, 0]}, (run, guess))
            for run in PATTERNS
            for guess in "12"
            if run not in ("1", "12")
        ],
    ),
    *(
        Requirement(
            f"a guess of '{guess}' adds one to the {place} count",
            [recording({"12": [*counts]}, ("12", guess)) for counts in COUNTS],
        )
        for guess, place in [("1", "first"), ("2", "second")]
    ),
    Requirement(
        "other patterns are left as they were",
        [
            f"counts = {SEVERAL}\nrecord_guess(counts, {run!r}, {guess!r})\n"
            f"del counts[{run!r}]\ncounts"
            for run in SEVERAL
            for guess in "12"
        ],
        side_effect=True,
    ),
    Requirement(
        "counts build up over many calls",
        [
            recording({"1": [0, 0], "2": [0, 0]}, *calls)
            for size in (2, 3)
            for calls in product(product(["1", "2"], "12"), repeat=size)
        ]
        + [recording({run: [0, 0] for run in runs([2])}, *zip(runs([2]) * 10, seeded(1, 40)))],
    ),
]


def placing(pattern_dict: dict[str, list[int]], pattern: str) -> str:
    """Return the call of next_placement with these arguments."""
    return f"next_placement({pattern_dict}, {pattern!r})"


NEXT_PLACEMENT = [
    Requirement(
        "the poison goes in the cup guessed less often",
        [placing({"1": [a, b]}, "1") for a, b in COUNTS if a != b]
        + [
            placing({"12": [a, 3 - a], "21": [b, 3 - b], "1": [0, 9]}, run)
            for a, b, run in product([1, 2], [1, 2], ["12", "21"])
        ]
        + [placing({run: [a, 7]}, run) for run in PATTERNS for a in (2, 15)],
        weight=2,
        read=str,
    ),
    Requirement(
        "ties go to cup 2",
        [placing({run: [n, n]}, run) for run in ("1", "22") for n in (1, 0, 2, 300)],
        read=str,
    ),
    Requirement(
        "an unseen pattern gives cup 2",
        [placing({}, run) for run in [*PATTERNS, ""]]
        + [placing({"12": [0, 3]}, run) for run in [*PATTERNS, ""] if run != "12"],
        read=str,
    ),
    Requirement(
        "the cup is not a number, and no count is changed",
        [placing({"2": counts}, "2") for counts in ([0, 1], [1, 0])]
        + [unless_error(placing(counts, "2"), "2") for counts in ({"2": [1, 1]}, {}, {"1": [0, 1]})]
        + [
            f"counts = {{'1': {counts}}}\nnext_placement(counts, '1'), next_placement(counts, '1')"
            for counts in ([0, 1], [1, 0], [1, 1])
        ]
        + [
            f"counts = {{'1': {counts}}}\nnext_placement(counts, '1')\ncounts"
            for counts in ([1, 2], [2, 1], [3, 3], [9, 4])
        ],
        read=judges.is_steady,
        side_effect=True,
    ),
]


def batch(run: str, *length: int) -> str:
    """Return the call of play_batch on `run`, as a list."""
    guesses = list(run) if len(run) < 9 else f"list({run!r})"
    return f"play_batch({', '.join(map(str, [guesses, *length]))})"


PLAY_BATCH = [
    Requirement(
        "a game shorter than the pattern is played, even an empty one",
        [batch(run, n) for run in runs(range(4)) for n in (1, 2, 3, 4) if len(run) < n]
        + [unless_error("play_batch(iter(''), 1)", (0, 0), tried="play_batch(iter('2'), 1)")],
        read=judges.pair,
    ),
    Requirement(
        "cup 2 is poisoned until a pattern has been seen again",
        [
            batch(run, n)
            for run in runs(range(1, 5))
            for n in (1, 2, 3, 4)
            if 0 <= len(run) - n <= 1
        ],
        read=judges.pair,
    ),
    Requirement(
        "the computer learns from the latest pattern",
        [batch(run, n) for run in runs(range(3, 6)) for n in (1, 2, 3) if len(run) > n + 1]
        + [batch(run, n) for run in runs([6, 7]) for n in (1, 2)],
        weight=3,
        read=judges.pair,
    ),
    Requirement(
        "long games, with any pattern length",
        [batch(seeded(n, 40 * n), n) for n in range(1, 9)]
        + ["play_batch(list('2' * 30 + '1'), 12)", "play_batch(list('2' * 303), 300)"]
        + [
            Case(f"play_batch(list({run!r} * {times}), {n})", visible=True)
            for run, times, n in [("12", 3, 3), ("12", 100, 5), ("112121", 100, 2)]
        ]
        + [batch(seeded(9, 1500), 4)],
        read=judges.pair,
        seconds=5,
    ),
    Requirement(
        "games are played right with the default pattern length of 4",
        [batch(run) for run in ["22222", "222221", "222222", "2222221", seeded(0, 60)]],
        read=judges.pair,
    ),
    Requirement(
        "games are played right from any iterable",
        [
            f"play_batch({kind.format(run)}, 1)"
            for run in ["12", "221", "2211", "1122", "12212"]
            for kind in ["{!r}", "tuple({!r})", "iter({!r})", "(g for g in {!r})"]
        ],
        read=judges.pair,
    ),
    Requirement(
        "a second game is played right, with nothing learned from the first",
        [f"{batch(run, 1)}\n{batch(run, 1)}" for run in runs([2, 3])],
        read=judges.pair,
    ),
    Requirement(
        "the result is a tuple, not a list",
        [batch(run, 4) for run in ("12121", "22222")]
        + [unless_error(batch(run, 2), (len(run), 0)) for run in ("", "2")],
        read=judges.is_no_list,
        side_effect=True,
    ),
]


def game(run: str, length: int | str = "", last: str = "q") -> Case:
    """Return the game in which `run` is typed, then `last`."""
    visible = run in ("", "1", "2", "121212121")
    return Case(f"play_interactive({length})", keys=[*run, last], visible=visible)


GAMES = [
    *(game(run, 1) for run in runs([1, 2])),
    *(game(run, n) for run in runs([3, 4]) for n in (1, 2)),
    game("221221", 2),
    game("121212121", 3),
    *(game(seeded(n, 14 * n), n) for n in (1, 2, 3, 5)),
    game("2" * 259, 257),  # past 256, `is` no longer works on numbers
]

PLAY_INTERACTIVE = [
    Requirement(
        "each round gets the right verdict",
        GAMES,
        weight=2,
        read=judges.verdicts,
        cause=judges.hidden_verdict,
    ),
    Requirement(
        "each round has one line with 'died' and both counts",
        [*(game(run, 3) for run in runs([1, 2])), game("2211", 3), game("1" * 11 + "2" * 13, 12)]
        + [game(run, 1) for run in ("22212", "22221", "12221", "12222")],  # cup 1 is poisoned
        read=judges.scored_rounds,
        agree=judges.same_scores,
        cause=judges.hidden_score,
    ),
    Requirement(
        "games are played right with the default pattern length of 4",
        [game(run) for run in ["222221", "2222221", seeded(0, 30)]],
        read=judges.verdicts,
    ),
    Requirement(
        "anything but 1 or 2 ends the game",
        [
            game(run, 2, last)
            for run in ["", "1", "12121"]
            for last in ["q", "", "0", "3", "12", "stop", "-1", "1.0"]
        ]
        + [game("2", 1, last) for last in ["11", "21"]]
        + [game("12" * pairs, 2) for pairs in (26, 30, 51, 60)]
        + [game("2" * 1002, 1)],
        read=judges.ending,
        seconds=5,
    ),
]

CHECKS = [
    Check(record_guess, RECORD_GUESS),
    Check(next_placement, NEXT_PLACEMENT),
    Check(play_batch, PLAY_BATCH),
    Check(play_interactive, PLAY_INTERACTIVE),
]
