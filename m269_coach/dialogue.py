"""Where two games part, and how each looked on the screen there."""

from collections.abc import Callable

from m269_coach.cases import Game
from m269_util import contrast


def parting(game: Game, expected: Game, count: int, agrees: Callable[[Game, Game], bool]) -> int:
    """Return how many of the `count` keys it takes to tell the games apart."""

    def first(game: Game, keys: int) -> Game:
        return game | {"turns": game["turns"][:keys], "returned": False, "result": None}

    differ = (n for n in range(1, count) if not agrees(first(game, n), first(expected, n)))
    return next(differ, count)


def is_fault_later(game: Game, parted: int, count: int) -> bool:
    """Tell whether whatever ended the game came after it had gone wrong."""
    return bool(parted < min(count, len(game["turns"]) + game["returned"]))


def transcript(game: Game, keys: int, shown: Callable[[object], str] = repr) -> str:
    """Return what the screen shows around the last of the first `keys` keys."""
    texts = [game["opening"], *(text for _, text in game["turns"])]
    start = max(0, min(keys, len(texts) - 1) - 2)
    lead: str = texts[start].rpartition("\n")[2] if start else texts[0]
    turns = [f"{key}⏎\n{contrast(text, '', 600)[0]}" for key, text in game["turns"][start:keys]]
    if game["returned"] and keys >= len(game["turns"]):
        result = "" if game["result"] is None else f" {shown(game['result'])[:400]}"
        turns.append(f"(the function returns{result})")
    return ("...\n" if start else "") + lead[-600:] + "".join(turns)
