import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solutions.iocane import play_batch
from solutions.iocane_rematch import beat_poisoner, tournament, win_rate


def oracle_cup(history, longest):
    for start in range(max(0, len(history) - longest), len(history) + 1):
        followers = re.findall(f"(?={history[start:]}(.))", history)
        if lead := followers.count("2") - followers.count("1"):
            return "1" if lead > 0 else "2"
    return "2"


@given(st.integers(0, 200), st.integers(1, 6))
def test_the_model_wins_every_round(rounds, length):
    assert play_batch(beat_poisoner(rounds, length), length) == (rounds, 0)


@given(st.text("12", min_size=1, max_size=50), st.integers(0, 5))
def test_the_new_poisoner_agrees_with_the_oracle(guesses, longest):
    wins = sum(guess == oracle_cup(guesses[:at], longest) for at, guess in enumerate(guesses))
    assert win_rate(guesses, longest) == wins / len(guesses)


def test_nothing_beats_a_fair_coin_but_a_habit_is_caught():
    coin = tournament(lambda dice: "".join(dice.choices("12", k=300)), [*range(8)], 20, 0)
    assert list(coin.values()) == pytest.approx([0.5] * 8, abs=0.02)
    assert tournament(lambda dice: "112121" * 50, [5], 1, 0)[5] < 0.03
