"""Known mistakes in play_interactive."""

from collections.abc import Iterator
from itertools import islice

from solutions import mistake

from .answers import next_placement, play_interactive, record_guess


def typed() -> Iterator[str]:
    """Yield the guesses, up to the first thing that isn't one."""
    while (guess := input("Which cup? ")) in ("1", "2"):
        yield guess


def rounds(guesses: Iterator[str], length: int) -> Iterator[tuple[bool, int, int]]:
    """Play by the rules, and yield whether each guess won, then the two counts."""
    counts: dict[str, list[int]] = {}
    pattern, died, drank = "", 0, 0
    for guess in guesses:
        won = guess == next_placement(counts, pattern)
        died, drank = died + (not won), drank + won
        yield won, died, drank
        if len(pattern) == length and guess in ("1", "2"):
            record_guess(counts, pattern, guess)
        pattern = (pattern + guess)[-length:]


def say(won: bool, died: int, drank: int) -> None:
    """Print a round's verdict and score."""
    print("Good guess!" if won else "Wrong!")
    print(f"You died {died} times, and I drank the poison {drank} times")


@mistake(
    play_interactive,
    "the two verdicts are swapped",
    "The player makes a good guess by naming the poisoned cup. When do you print which?",
)
def swaps_verdicts(pattern_length: int = 4) -> None:
    for won, died, drank in rounds(typed(), pattern_length):
        say(not won, died, drank)


@mistake(
    play_interactive,
    "the two counts in the score line are swapped",
    "Who dies after a wrong guess? Compare your first round with the sample game.",
)
def swaps_scores(pattern_length: int = 4) -> None:
    for won, died, drank in rounds(typed(), pattern_length):
        say(won, drank, died)


@mistake(
    play_interactive,
    "there is no score line",
    'After each guess, one line must have the word "died" and both counts. Does yours print one?',
)
def no_score(pattern_length: int = 4) -> None:
    for won, _, _ in rounds(typed(), pattern_length):
        print("Good guess!" if won else "Wrong!")


@mistake(
    play_interactive,
    "the score is a round behind",
    "Do you print the score before or after you update it?",
)
def late_score(pattern_length: int = 4) -> None:
    for won, died, drank in rounds(typed(), pattern_length):
        say(won, died - (not won), drank - won)


@mistake(
    play_interactive,
    "the score starts again in each round",
    "Print both counts at the start of each round. What became of the last round's values?",
)
def resets_score(pattern_length: int = 4) -> None:
    for won, _, _ in rounds(typed(), pattern_length):
        say(won, int(not won), int(won))


@mistake(
    play_interactive,
    "the default pattern length isn't 4",
    "The sample game uses 3, but what did the def line that you were given say?",
    sign=r"def play_interactive\(.*=\s*3\b",
)
def other_default(pattern_length: int = 3) -> None:
    for won, died, drank in rounds(typed(), pattern_length):
        say(won, died, drank)


@mistake(
    play_interactive,
    "the poison is always in cup 2",
    "Print the pattern, the counts and the cup in each round. Do the counts grow? Are they used?",
)
def never_learns(pattern_length: int = 4) -> None:
    for won, died, drank in rounds(typed(), 10_000):
        say(won, died, drank)


@mistake(
    play_interactive,
    "quitting with a letter causes an error",
    "What does int() do with 'q'? Check what was typed before you convert it.",
    # Code that only asks again after a letter fails in the same way.
    sign=r"(?s)\A(?!.*\b(except|isdigit|isdecimal|isnumeric)\b).*\bint\(",
)
def converts_first(pattern_length: int = 4) -> None:
    def guesses() -> Iterator[str]:
        while (cup := int(input("Which cup? "))) in (1, 2):
            yield str(cup)

    for won, died, drank in rounds(guesses(), pattern_length):
        say(won, died, drank)


@mistake(
    play_interactive,
    "an empty line counts as a guess",
    "For strings, `in` looks for a substring. Try `'' in '12'` in a cell.",
    sign=r"'(12|21)'",
)
def tests_substring(pattern_length: int = 4) -> None:
    def guesses() -> Iterator[str]:
        while (guess := input("Which cup? ")) in "12":
            yield guess

    for won, died, drank in rounds(guesses(), pattern_length):
        say(won, died, drank)


@mistake(
    play_interactive,
    "q ends the game, but 0 or an empty line doesn't",
    "Anything other than 1 or 2 must end the game. What does yours do with 0?",
)
def only_q(pattern_length: int = 4) -> None:
    def guesses() -> Iterator[str]:
        while (guess := input("Which cup? ")) != "q":
            yield guess

    for won, died, drank in rounds(guesses(), pattern_length):
        say(won, died, drank)


@mistake(
    play_interactive,
    "the game can be ended only in the first rounds",
    "Play five rounds with length 2, then type q. Is what was typed checked first in every round?",
)
def quits_only_early(pattern_length: int = 4) -> None:
    def guesses() -> Iterator[str]:
        for _ in range(pattern_length):
            if (guess := input("Which cup? ")) not in ("1", "2"):
                return
            yield guess
        while True:
            yield input("Which cup? ")

    for won, died, drank in rounds(guesses(), pattern_length):
        say(won, died, drank)


@mistake(
    play_interactive,
    "the game ends after one round",
    "Each call should play many rounds. Is there a loop, and what leaves it?",
)
def one_round(pattern_length: int = 4) -> None:
    for won, died, drank in rounds(typed(), pattern_length):
        say(won, died, drank)
        return


@mistake(
    play_interactive,
    "a long game ends by itself",
    "There is no last round: only what is typed may end the game. What else can end yours?",
)
def fifty_rounds(pattern_length: int = 4) -> None:
    for won, died, drank in rounds(islice(typed(), 50), pattern_length):
        say(won, died, drank)


@mistake(play_interactive, fifty_rounds.name, fifty_rounds.hint)
def hundred_rounds(pattern_length: int = 4) -> None:
    for won, died, drank in rounds(islice(typed(), 100), pattern_length):
        say(won, died, drank)


@mistake(
    play_interactive,
    "the guess is recorded before the cup is chosen",
    "The computer must not see a guess before it has placed the poison. Which step is first?",
)
def peeks(pattern_length: int = 4) -> None:
    counts: dict[str, list[int]] = {}
    pattern, died, drank = "", 0, 0
    for guess in typed():
        if len(pattern) == pattern_length:
            record_guess(counts, pattern, guess)
        won = guess == next_placement(counts, pattern)
        died, drank = died + (not won), drank + won
        say(won, died, drank)
        pattern = (pattern + guess)[-pattern_length:]


@mistake(
    play_interactive,
    "a guess is recorded under a pattern that includes it",
    "A guess follows its pattern. Do you update the pattern before or after recording?",
)
def records_too_late(pattern_length: int = 4) -> None:
    counts: dict[str, list[int]] = {}
    pattern, died, drank = "", 0, 0
    for guess in typed():
        won = guess == next_placement(counts, pattern)
        died, drank = died + (not won), drank + won
        say(won, died, drank)
        pattern = (pattern + guess)[-pattern_length:]
        if len(pattern) == pattern_length:
            record_guess(counts, pattern, guess)


def recording_the_last(length: int, start: int) -> None:
    """Play by the rules, but also record what ends the game, from round `start` on."""

    def guesses() -> Iterator[str]:
        played = 0
        while (guess := input("Which cup? ")) in ("1", "2"):
            played += 1
            yield guess
        if played >= start:
            record_guess({}, "", guess)

    for won, died, drank in rounds(guesses(), length):
        say(won, died, drank)


@mistake(
    play_interactive,
    "the key that stops the game is recorded as a guess",
    "Only 1 and 2 are guesses. Do you check what was typed before you record it, or after?",
)
def records_stop(pattern_length: int = 4) -> None:
    recording_the_last(pattern_length, pattern_length)


@mistake(play_interactive, records_stop.name, records_stop.hint)
def always_records_stop(pattern_length: int = 4) -> None:
    recording_the_last(pattern_length, 0)
