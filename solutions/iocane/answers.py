"""The reference answers."""

from collections.abc import Iterable


def record_guess(pattern_dict: dict[str, list[int]], pattern: str, guess: str) -> None:
    """Count that `guess` came after `pattern`, in constant time."""
    counts = pattern_dict.setdefault(pattern, [0, 0])
    counts[int(guess) - 1] += 1


def next_placement(pattern_dict: dict[str, list[int]], pattern: str) -> str:
    """Return the cup guessed less often after `pattern`, or else '2'."""
    ones, twos = pattern_dict.get(pattern, [0, 0])
    return "1" if ones < twos else "2"


def play_interactive(pattern_length: int = 4) -> None:
    """Play at the keyboard until something other than 1 or 2 is typed."""
    pattern_dict: dict[str, list[int]] = {}
    pattern = ""
    died = drank = 0
    while True:
        cup = next_placement(pattern_dict, pattern)
        guess = input("Where is the iocane powder: my cup (1) or yours (2)? ")
        if guess not in ("1", "2"):
            return
        if guess == cup:
            drank += 1
            print("Good guess! Ack! I drank the poison!")
        else:
            died += 1
            print("Wrong! Ha! Never bet against a Sicilian!")
        print(f"\nYou died {died} times, and I drank the poison {drank} times\n")
        if len(pattern) == pattern_length:
            record_guess(pattern_dict, pattern, guess)
        pattern = (pattern + guess)[-pattern_length:]


def play_batch(guesses: Iterable[str], pattern_length: int = 4) -> tuple[int, int]:
    """Return the player's wins and losses, in one pass over `guesses`."""
    pattern_dict: dict[str, list[int]] = {}
    pattern = ""
    wins = losses = 0
    for guess in guesses:
        if guess == next_placement(pattern_dict, pattern):
            wins += 1
        else:
            losses += 1
        if len(pattern) == pattern_length:
            record_guess(pattern_dict, pattern, guess)
        pattern = (pattern + guess)[-pattern_length:]
    return wins, losses
