"""The Mastermind solver: three strategies for finding the hidden code."""

from solutions import Exercise

from . import alternatives, mistakes_game, mistakes_strategies
from .answers import entropy, entropy_guess, knuth_guess, play_first, reply, split
from .cases import CHECKS

__all__ = ["EXERCISE", "entropy", "entropy_guess", "knuth_guess", "play_first", "reply", "split"]

EXERCISE = Exercise(
    CHECKS,
    mistakes=[mistakes_game, mistakes_strategies],
    alternatives=alternatives,
    files=["solver_board.py"],
    packages=["ipywidgets", "matplotlib"],
)
