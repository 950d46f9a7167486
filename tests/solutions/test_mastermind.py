from itertools import permutations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solutions.mastermind import colours, filter_candidates, positions

CODES = sorted(permutations("ROYGBV", 4))
GROUPS = {(2, 0): 84, (2, 1): 48, (2, 2): 12, (3, 0): 88, (3, 1): 72, (3, 2): 24, (3, 3): 8}
GROUPS |= {(4, 0): 9, (4, 1): 8, (4, 2): 6, (4, 4): 1}


def test_the_given_functions_count_as_in_the_examples():
    assert (colours("RBOG", "OBYG"), positions("RBOG", "OBYG")) == (3, 2)
    assert (colours("RBOG", "RBVO"), positions("RBOG", "RBVO")) == (3, 2)


@pytest.mark.parametrize(
    ("guess", "col", "pos", "expected"),
    [
        (
            "RBOG",
            3,
            2,
            "BVOG BYOG GBOV GBOY OBVG OBYG RBGV RBGY RBVO RBYO RGOV RGOY ROVG ROYG RVBG RVOB "
            "RYBG RYOB VBOR VBRG VROG YBOR YBRG YROG",
        ),
        ("OBYR", 3, 3, "GBYR OBGR OBVR OBYG OBYV OGYR OVYR VBYR"),
        ("OBYG", 4, 4, "OBYG"),
        ("OBYG", 4, 3, ""),
    ],
)
def test_the_known_rows(guess, col, pos, expected):
    assert filter_candidates(tuple(guess), col, pos, CODES) == [*map(tuple, expected.split())]


@pytest.mark.parametrize("guess", CODES[::60])
def test_any_guess_splits_the_codes_in_the_same_way(guess):
    for reply in product(range(5), repeat=2):
        assert len(filter_candidates(guess, *reply, CODES)) == GROUPS.get(reply, 0)


@given(
    st.sampled_from(CODES),
    st.sampled_from([*GROUPS]),
    st.lists(st.sampled_from(CODES), unique=True),
)
def test_the_filter_agrees_with_an_oracle(guess, reply, candidates):
    def pegs(code):
        equal = [i == j for i, j in product(range(4), repeat=2) if guess[i] == code[j]]
        return len(equal), sum(equal)

    before = candidates[:]
    expected = [code for code in CODES if code in candidates and pegs(code) == reply]
    assert filter_candidates(guess, *reply, candidates) == expected
    assert candidates == before
