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
    "What is left in that list after your function has run? A second name for a list is no copy.",
)
def empties(codes: list[str]) -> Any:
    return smallest_first(codes)


@mistake(
    in_order,
    "the caller's list is rearranged",
    "The caller's list must be unchanged. Which list does your code move the items in?",
)
def rearranges(codes: list[str]) -> Any:
    codes[:] = smallest_first(codes[:])
    return codes


@mistake(
    in_order,
    "a repeated code is kept only once",
    "Try a list that has one code twice. What becomes of the second copy?",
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
    "shorter codes come before longer ones",
    "A dictionary lists 'BG' before 'R'. What does `'BG' < 'R'` give?",
)
def by_length(codes: list[str]) -> Any:
    lengths = range(max(map(len, codes), default=0) + 1)
    return [code for n in lengths for code in smallest_first(codes[:]) if len(code) == n]


@mistake(
    in_order,
    "only the first colours are compared",
    "Codes that start alike need an order too. What does `'RB' < 'RG'` give?",
)
def first_colours(codes: list[str]) -> Any:
    firsts = smallest_first(list({code[0] for code in codes}))
    return [code for first in firsts for code in codes if code[0] == first]
