"""Prime factors."""

from solutions import Check, Exercise, Requirement


def prime_factors(n: int) -> list[int]:
    """Return the list of primes whose product is n, in ascending order."""
    factors = []
    divisor = 2
    while divisor * divisor <= n:
        if n % divisor == 0:
            factors.append(divisor)
            n //= divisor
        else:
            divisor += 1
    if n > 1:
        factors.append(n)
    return factors


def calls(*numbers: int) -> list[str]:
    """Return a case for each number."""
    return [f"prime_factors({n})" for n in numbers]


REQUIREMENTS = [
    Requirement("1 has no factors, and a prime has one", calls(1, 2, 3, 5, 7, 11, 97, 9973)),
    Requirement(
        "different primes come in ascending order",
        calls(6, 10, 14, 21, 30, 35, 143, 202, 2310, 9797),
    ),
    Requirement(
        "a prime is repeated as often as it divides",
        calls(4, 9, 12, 16, 18, 25, 27, 49, 100, 360, 1024, 9409, 10000),
    ),
]

EXERCISE = Exercise([Check(prime_factors, REQUIREMENTS)])
