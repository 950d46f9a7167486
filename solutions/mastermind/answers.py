"""The reference answer, with the two functions that the notebook gives."""

Code = tuple[str, ...]


def colours(guess: Code, hidden: Code) -> int:
    """Count the colours of `guess` that occur in `hidden`."""
    return len(set(guess) & set(hidden))


def positions(guess: Code, hidden: Code) -> int:
    """Count the places at which `guess` and `hidden` have the same colour."""
    return sum(ours == theirs for ours, theirs in zip(guess, hidden))


def filter_candidates(guess: Code, col: int, pos: int, candidates: list[Code]) -> list[Code]:
    """Return the candidates that give this reply, ascending, in O(n log n) time."""
    filtered = []
    for candidate in candidates:
        if colours(guess, candidate) == col and positions(guess, candidate) == pos:
            filtered.append(candidate)
    return sorted(filtered)
