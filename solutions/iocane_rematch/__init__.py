"""Iocane Powder, the rematch: beating the poisoner, then building a better one."""

from solutions import Exercise

from . import alternatives, mistakes_games, mistakes_poisoner
from .answers import beat_poisoner, fallback_placement, record_all, tournament, win_rate
from .cases import CHECKS

__all__ = [
    "EXERCISE",
    "beat_poisoner",
    "fallback_placement",
    "record_all",
    "tournament",
    "win_rate",
]

EXERCISE = Exercise(
    CHECKS,
    mistakes=[mistakes_poisoner, mistakes_games],
    alternatives=alternatives,
    files=["rematch_game.py"],
    packages=["ipywidgets", "matplotlib"],
    reveals=["iocane"],
)
