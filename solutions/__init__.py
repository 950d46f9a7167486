"""What only instructors see: answers, hidden cases, known mistakes and rubrics.

Each subpackage belongs to the notebook of the same name, and describes it in
`EXERCISE`, with the classes exported here.
"""

from solutions.exercise import (
    Case,
    Check,
    Exercise,
    Growth,
    Item,
    Mistake,
    OwnTable,
    Requirement,
    Written,
    mistake,
)

__all__ = [
    "Case",
    "Check",
    "Exercise",
    "Growth",
    "Item",
    "Mistake",
    "OwnTable",
    "Requirement",
    "Written",
    "mistake",
]
