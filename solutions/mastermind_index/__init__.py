"""The Mastermind index: a class that keeps codes by their reply to one guess."""

from solutions import Exercise

from . import alternatives, mistakes_index, mistakes_order
from .answers import Index, in_order
from .cases import CHECKS
from .table import TABLE

__all__ = ["EXERCISE", "Index", "in_order"]

EXERCISE = Exercise(
    CHECKS,
    mistakes=[mistakes_order, mistakes_index],
    alternatives=alternatives,
    tables=[TABLE],
)
