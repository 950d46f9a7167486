"""Right answers that share no code with the reference ones."""

from .answers import colours, positions


def in_order(codes: list[str]) -> list[str]:
    if not codes:
        return []
    pivot, *rest = codes
    before = in_order([code for code in rest if code < pivot])
    after = in_order([code for code in rest if not code < pivot])
    return [*before, pivot, *after]


class Index:
    """Each code's reply, and a table of counts."""

    def __init__(self, guess: str) -> None:
        self.guess = guess
        self.replies: dict[str, tuple[int, int]] = {}
        self.counts = [[0] * (len(guess) + 1) for _ in range(len(guess) + 1)]

    def add(self, code: str) -> None:
        if code not in self.replies:
            col, pos = colours(code, self.guess), positions(code, self.guess)
            self.replies[code] = col, pos
            self.counts[col][pos] += 1

    def remove(self, code: str) -> None:
        try:
            col, pos = self.replies.pop(code)
        except KeyError:
            raise ValueError(code) from None
        self.counts[col][pos] -= 1

    def count(self, col: int, pos: int) -> int:
        return self.counts[col][pos]

    def matching(self, col: int, pos: int) -> list[str]:
        return in_order([code for code, reply in self.replies.items() if reply == (col, pos)])
