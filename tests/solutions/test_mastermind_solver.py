from functools import cache

import pytest

from notebooks.solver_board import BEST_TOTAL, CODES, guesses_needed
from solutions.mastermind import colours, positions
from solutions.mastermind_solver import (
    entropy,
    entropy_guess,
    knuth_guess,
    play_first,
    reply,
    split,
)


def by_sizes(score):
    def strategy(candidates, guesses):
        return min(
            candidates + guesses, key=lambda g: score([*map(len, split(g, candidates).values())])
        )

    return strategy


def test_the_reply_is_the_first_exercises():
    for guess in CODES[::30]:
        assert all(reply(guess, c) == (colours(guess, c), positions(guess, c)) for c in CODES)


def test_entropy_is_in_bits():
    assert [entropy(sizes) for sizes in ([5], [4, 4], [4, 2, 2])] == [0, 1, 1.5]


def test_game_by_game_the_first_candidate_takes_1493_guesses():
    lengths = [len(play_first(hidden, CODES)) for hidden in CODES]
    assert (sum(lengths), max(lengths)) == (1493, 6)


@pytest.mark.parametrize(
    ("strategy", "total", "worst"),
    [
        (lambda candidates, _: candidates[0], 1493, 6),
        (knuth_guess, 1490, 5),
        (by_sizes(lambda sizes: sum(size * size for size in sizes)), 1459, None),
        (by_sizes(lambda sizes: -len(sizes)), 1457, None),
        (entropy_guess, 1450, 5),
    ],
)
def test_each_strategy_takes_its_known_total(strategy, total, worst):
    needed = guesses_needed(strategy, split)
    assert sum(needed.values()) == 360
    assert sum(number * games for number, games in needed.items()) == total
    assert worst in (None, max(needed))


@cache
def masks():
    """For each guess, the set of codes that give each reply but the win, as bits."""
    bit = {code: 1 << at for at, code in enumerate(CODES)}
    return [
        [sum(map(bit.get, group)) for key, group in split(guess, CODES).items() if key != (4, 4)]
        for guess in CODES
    ]


def at_least(size):
    """One code takes one guess, at most ten take two, and the rest take more."""
    return size + max(0, size - 1) + max(0, size - 11)


@cache
def fewest(codes, candidates_only):
    """Return the least total of guesses for this set of codes, by branch and bound."""
    size = codes.bit_count()
    if size <= 2:
        return at_least(size)
    options = {
        frozenset(codes & mask for mask in groups) - {0}
        for at, groups in enumerate(masks())
        if codes >> at & 1 or not candidates_only
    } - {frozenset([codes])}
    bounds = {each: size + sum(at_least(group.bit_count()) for group in each) for each in options}
    best = 10**6
    for groups in sorted(options, key=bounds.get):
        total = bounds[groups]
        for group in groups:
            if total < best:
                total += fewest(group, candidates_only) - at_least(group.bit_count())
        best = min(best, total)
    return best


@pytest.mark.parametrize(("candidates_only", "total"), [(False, BEST_TOTAL), (True, 1453)])
@pytest.mark.slow
def test_the_best_possible_total(candidates_only, total):
    # All first guesses are alike, by symmetry.
    assert 360 + sum(fewest(group, candidates_only) for group in masks()[0]) == total
    assert BEST_TOTAL == 1446
