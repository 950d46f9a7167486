"""Right answers that share no code with the reference ones."""

from collections.abc import Iterable


def record_guess(pattern_dict: dict[str, list[int]], pattern: str, guess: str) -> None:
    if pattern not in pattern_dict:
        pattern_dict[pattern] = [0, 0]
    ones, twos = pattern_dict[pattern]
    pattern_dict[pattern] = [ones + 1, twos] if guess == "1" else [ones, twos + 1]


def next_placement(pattern_dict: dict[str, list[int]], pattern: str) -> str:
    if pattern in pattern_dict:
        counts = pattern_dict[pattern]
        if counts[1] - counts[0] > 0:
            return "1"
    return "2"


def play_interactive(pattern_length: int = 4) -> None:
    history = ""
    score = {"Wrong": 0, "Good": 0}
    while (guess := input("Which cup? ")) in {"1", "2"}:
        lead = 0
        for at in range(pattern_length, len(history)):
            if history.endswith(history[at - pattern_length : at]):
                lead += 1 if history[at] == "2" else -1
        verdict = "Good" if guess == ("1" if lead > 0 else "2") else "Wrong"
        score[verdict] += 1
        print(f"{verdict}! You died {score['Wrong']} and I died {score['Good']}.")
        history += guess


def play_batch(guesses: Iterable[str], pattern_length: int = 4) -> tuple[int, int]:
    played = "".join(guesses)
    lead: dict[str, int] = {}
    wins = played[:pattern_length].count("2")
    for at in range(pattern_length, len(played)):
        before = played[at - pattern_length : at]
        wins += played[at] == ("1" if lead.get(before, 0) > 0 else "2")
        lead[before] = lead.get(before, 0) + (1 if played[at] == "2" else -1)
    return wins, len(played) - wins
