"""The only place where the coach's direct tests make a case."""

from m269_coach.cases import Case


def returns(code, value, keys=()):
    """Return a case whose last line must give this value, after reading any keys."""
    if keys:
        turns = [(key, "") for key in keys]
        value = {"opening": "", "turns": turns, "returned": True, "result": value}
    return Case(code, keys, [value])


def raises(code, error):
    """Return a case whose last line must raise the error with this name."""
    return Case(code, (), [None], raises=[error])
