"""Known mistakes in record_guess and next_placement."""

from typing import Any

from solutions import mistake

from .answers import next_placement, record_guess

Counts = dict[str, list[int]]


@mistake(
    record_guess,
    "the two counts are swapped",
    "Which position in the list counts the guesses of '1'?",
)
def swaps_counts(pattern_dict: Counts, pattern: str, guess: str) -> None:
    pattern_dict.setdefault(pattern, [0, 0])[2 - int(guess)] += 1


@mistake(
    record_guess,
    "the guess is used as the position",
    "The guesses are 1 and 2. What are the positions in a list of two items?",
)
def indexes_by_guess(pattern_dict: Counts, pattern: str, guess: str) -> None:
    pattern_dict.setdefault(pattern, [0, 0])[int(guess)] += 1


@mistake(
    record_guess,
    "a new pattern's first guess isn't counted",
    "When the pattern is new, you make its entry. What happens to the guess?",
)
def skips_first_guess(pattern_dict: Counts, pattern: str, guess: str) -> None:
    if pattern in pattern_dict:
        pattern_dict[pattern][int(guess) - 1] += 1
    else:
        pattern_dict[pattern] = [0, 0]


@mistake(
    record_guess,
    "earlier counts are wiped",
    "What happens to the counts of a pattern that is already in the dictionary?",
)
def resets_entry(pattern_dict: Counts, pattern: str, guess: str) -> None:
    pattern_dict[pattern] = [0, 0]
    pattern_dict[pattern][int(guess) - 1] += 1


@mistake(
    record_guess,
    "the count is set to 1, not raised",
    "Record the same guess twice. What should its count be?",
)
def sets_to_one(pattern_dict: Counts, pattern: str, guess: str) -> None:
    pattern_dict.setdefault(pattern, [0, 0])[int(guess) - 1] = 1


@mistake(
    record_guess,
    "a new pattern causes an error",
    "The dictionary starts empty. What must be there before you can add to a count?",
)
def needs_entry(pattern_dict: Counts, pattern: str, guess: str) -> None:
    pattern_dict[pattern][int(guess) - 1] += 1


@mistake(record_guess, needs_entry.name, needs_entry.hint, sign=r"\.get\(\w+\)")
def gets_no_entry(pattern_dict: Any, pattern: str, guess: str) -> None:
    pattern_dict.get(pattern)[int(guess) - 1] += 1


@mistake(
    record_guess,
    "a new pattern is never stored",
    "After its first guess, a pattern should be a key of the dictionary. Which line puts it there?",
)
def forgets_entry(pattern_dict: Counts, pattern: str, guess: str) -> None:
    pattern_dict.get(pattern, [0, 0])[int(guess) - 1] += 1


@mistake(
    record_guess,
    "every guess is counted as '2'",
    "Follow your code with the guess '1'. That is a string, so it isn't equal to the number 1.",
)
def compares_with_number(pattern_dict: Counts, pattern: str, guess: str) -> None:
    wanted: object = 1
    pattern_dict.setdefault(pattern, [0, 0])[0 if guess == wanted else 1] += 1


@mistake(
    record_guess,
    "the caller's dictionary never changes",
    "The caller looks at the dictionary that it passed in. Do you change that one?",
    sign=r"(?s)def record_guess\((\w+).*(\n +\1 = |\1\.copy\(|dict\(\1\)|deepcopy\()",
)
def changes_a_copy(pattern_dict: Counts, pattern: str, guess: str) -> None:
    pattern_dict = {key: list(counts) for key, counts in pattern_dict.items()}
    pattern_dict.setdefault(pattern, [0, 0])[int(guess) - 1] += 1


@mistake(
    next_placement,
    "the poison goes in the cup guessed more often",
    "The player wins by naming the poisoned cup. Which cup should the computer pick?",
)
def picks_likelier(pattern_dict: Counts, pattern: str) -> Any:
    ones, twos = pattern_dict.get(pattern, [0, 0])
    return "1" if ones > twos else "2"


@mistake(
    next_placement,
    "ties go to cup 1",
    "Read the rule again: what does it say about equal counts?",
)
def ties_to_one(pattern_dict: Counts, pattern: str) -> Any:
    if pattern not in pattern_dict:
        return "2"
    ones, twos = pattern_dict[pattern]
    return "1" if ones <= twos else "2"


@mistake(
    next_placement,
    "ties and unseen patterns go to cup 1",
    "Which cup does the rule name when the counts give no reason to choose?",
)
def defaults_to_one(pattern_dict: Counts, pattern: str) -> Any:
    ones, twos = pattern_dict.get(pattern, [0, 0])
    return "2" if ones > twos else "1"


@mistake(
    next_placement,
    "an unseen pattern gives cup 1",
    "Look at the first round of the sample game. Where was the poison?",
)
def unseen_to_one(pattern_dict: Counts, pattern: str) -> Any:
    ones, twos = pattern_dict.get(pattern, [0, 1])
    return "1" if ones < twos else "2"


@mistake(
    next_placement,
    "an unseen pattern causes an error",
    "What happens when you look up a key that isn't in the dictionary?",
)
def needs_pattern(pattern_dict: Counts, pattern: str) -> Any:
    ones, twos = pattern_dict[pattern]
    return "1" if ones < twos else "2"


@mistake(next_placement, needs_pattern.name, needs_pattern.hint, sign=r"\.get\(\w+\)")
def gets_nothing(pattern_dict: Any, pattern: str) -> Any:
    ones, twos = pattern_dict.get(pattern)
    return "1" if ones < twos else "2"


@mistake(
    next_placement,
    "a tie returns nothing",
    "Two counts can be smaller, larger or equal. Does each case reach a return?",
)
def no_tie(pattern_dict: Counts, pattern: str) -> Any:
    ones, twos = pattern_dict.get(pattern, [1, 0])
    if ones != twos:
        return "1" if ones < twos else "2"
    return None


@mistake(
    next_placement,
    "the cup is a number, not a string",
    "Guesses are strings, and 2 is not equal to '2'. Which type should a cup have?",
)
def returns_number(pattern_dict: Counts, pattern: str) -> Any:
    ones, twos = pattern_dict.get(pattern, [0, 0])
    return 1 if ones < twos else 2


@mistake(
    next_placement,
    "the cup is printed, not returned",
    "The game needs to use the cup. How does a function hand a value back?",
)
def prints_cup(pattern_dict: Counts, pattern: str) -> Any:
    ones, twos = pattern_dict.get(pattern, [0, 0])
    print("1" if ones < twos else "2")
