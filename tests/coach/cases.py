"""Short ways to make a case."""

from m269_coach.cases import Transcript
from m269_util import Case, Equals, Raises


def returns(code, value, keys=()):
    """Return a case whose last line must give this value, after reading any keys."""
    if not keys:
        return Case(code, Equals(value))
    turns = [(key, "") for key in keys]
    game = {"opening": "", "turns": turns, "returned": True, "result": value}
    return Case(code, Transcript(game), keys)


def raises(code, error):
    """Return a case whose last line must raise the error with this name."""
    return Case(code, Raises(error))
