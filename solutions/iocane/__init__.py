"""Iocane Powder: a game that learns the player's habits."""

from solutions import Exercise

from . import alternatives, mistakes_batch, mistakes_game, mistakes_patterns
from .answers import next_placement, play_batch, play_interactive, record_guess
from .cases import CHECKS

__all__ = ["EXERCISE", "next_placement", "play_batch", "play_interactive", "record_guess"]

EXERCISE = Exercise(
    CHECKS,
    mistakes=[mistakes_patterns, mistakes_batch, mistakes_game],
    alternatives=alternatives,
)
