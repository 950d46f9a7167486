"""A right answer that shares no code with the reference one."""

from .answers import Code


def filter_candidates(guess: Code, col: int, pos: int, candidates: list[Code]) -> list[Code]:
    kept = []
    for code in sorted(candidates):
        absent = len([peg for peg in guess if peg not in code])
        moved = len([at for at, peg in enumerate(code) if guess[at] != peg])
        if (4 - absent, 4 - moved) != (col, pos):
            continue
        kept.append(code)
    return kept
