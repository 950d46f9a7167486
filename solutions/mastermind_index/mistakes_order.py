"""Known mistakes in in_order."""

from typing import Any

from solutions import mistake

from .answers import in_order


def smallest_first(codes: list[str]) -> list[str]:
    """Empty the list, by selection sort."""
    result = []
    while codes:
        result.append(min(codes))
        codes.remove(result[-1])
    return result


@mistake(in_order, "the order is descending", "Which of 'BB' and 'RR' should come first?")
def descends(codes: list[str]) -> Any:
    return smallest_first(codes[:])[::-1]


@mistake(
    in_order,
    "the caller's list is emptied",
    "`rest = codes` makes no copy. What is left in the list after your function has run?",
)
def empties(codes: list[str]) -> Any:
    return smallest_first(codes)


@mistake(
    in_order,
    "the caller's list is rearranged",
    "The result must be a new list. Which list does your code move the items in?",
)
def rearranges(codes: list[str]) -> Any:
    codes[:] = smallest_first(codes[:])
    return codes


@mistake(
    in_order,
    "a repeated code is kept only once",
    "What does your code do with a code that is neither before nor after another?",
)
def drops_repeats(codes: list[str]) -> Any:
    return smallest_first(list(set(codes)))


@mistake(
    in_order,
    "neighbours are swapped in only one pass",
    "One pass takes the greatest code to the end. Where is the smallest, if it began there?",
)
def one_pass(codes: list[str]) -> Any:
    result = codes[:]
    for at in range(len(result) - 1):
        if result[at] > result[at + 1]:
            result[at], result[at + 1] = result[at + 1], result[at]
    return result


@mistake(
    in_order,
    "only the first colours are compared",
    "Codes that start alike need an order too. What does `'RB' < 'RG'` give?",
)
def first_colours(codes: list[str]) -> Any:
    firsts = smallest_first(list({code[0] for code in codes}))
    return [code for first in firsts for code in codes if code[0] == first]
