"""How the hidden cases read results. These travel to the marker; answers don't."""

from typing import Any


def joined(guesses: Any) -> Any:
    """Read a list of guesses as a string, so that the type costs one mark and not all."""
    return "".join(guesses) if isinstance(guesses, list) else guesses


def same_rates(actual: Any, expected: dict[int, float]) -> bool:
    """Compare two dictionaries of win rates, give or take rounding."""
    same_keys = actual.keys() == expected.keys()
    return bool(same_keys and all(abs(actual[key] - expected[key]) < 1e-9 for key in expected))
