"""Why a guess isn't the best. These travel in the handout, and call the student's own functions."""

from typing import Any

from .answers import Code, entropy, split


def sizes_after(guess: Code, codes: list[Code]) -> list[int]:
    """Return the sizes of the groups, in ascending order."""
    return sorted(map(len, split(guess, codes).values()))


def in_a_tie(yours: Code, best: Code, codes: list[Code]) -> str:
    """Say which rule for ties gives the best guess."""
    start = f"{''.join(yours)} and {''.join(best)} are equally good, so the rule for ties decides"
    if best in codes and yours not in codes:
        return f"{start}: of the two, only {''.join(best)} is a candidate."
    return f"{start}: {''.join(best)} comes first."


def by_knuth(yours: Any, best: Code, codes: list[Code], guesses: list[Code]) -> str:
    """Compare the two guesses' worst cases."""
    if yours not in guesses:
        return "The result must be one of the guesses."
    most, least = (sizes_after(guess, codes)[-1] for guess in (yours, best))
    if most == least:
        return in_a_tie(yours, best, codes)
    return f"Your guess can leave {most} codes; {''.join(best)} leaves at most {least}."


def by_entropy(yours: Any, best: Code, codes: list[Code], guesses: list[Code]) -> str:
    """Compare what the two guesses tell."""
    if yours not in guesses:
        return "The result must be one of the guesses."
    less, more = (entropy(sizes_after(guess, codes)) for guess in (yours, best))
    if more - less < 1e-9:
        return in_a_tie(yours, best, codes)
    places = next(n for n in range(3, 11) if round(less, n) != round(more, n))
    yours_tells = f"Your guess tells {less:.{places}f} bits on average"
    return f"{yours_tells}; {''.join(best)} tells {more:.{places}f}."
