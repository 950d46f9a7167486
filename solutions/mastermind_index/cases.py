"""The hidden cases. Each shows one kind of input, and sorts a list that isn't about order."""

from collections.abc import Iterator
from itertools import permutations, product
from random import Random

from solutions import Case, Check, Growth, Requirement

from .answers import Index, colours, in_order, positions

Reply = tuple[int, int]
NO_SORT = ["sorted", "sort"]


def shuffled(codes: list[str], seed: int) -> list[str]:
    """Return the codes in the same random order each time."""
    random = Random(seed)
    return sorted(codes, key=lambda _: random.random())


def every(length: int, among: str = "BGORVY") -> list[str]:
    """Return the codes of this length, in ascending order."""
    return ["".join(each) for each in product(among, repeat=length)]


def some(size: int, length: int, seed: int) -> list[str]:
    """Return so many different codes."""
    return shuffled(every(length), seed)[:size]


def ordering(codes: list[str]) -> Case:
    """Return the case for these codes. It proves nothing if a copy or its reverse would pass."""
    return Case(f"in_order({codes})", visible=sorted(codes) in (codes, codes[::-1]))


LISTS = [[*each] for n in (2, 3) for each in permutations(["BY", "GR", "RO"][:n])]
LISTS += [["OG", "BB", "YR"], ["V", "B", "G"], ["GO", "YB", "RR", "VO"]]
LISTS += [some(size, length, size) for length in (2, 3) for size in (4, 5, 6, 9, 20)]
LISTS += [["RYB", "RYG", "RGY"], every(3, "RB"), every(3, "BR"), some(40, 4, 0)]
LISTS += [["R", "BG"], ["RB", "R"], ["GO", "Y", "BRV"], ["RBG", "R", "RB"], ["O", "GG", "G", "OB"]]
LISTS += [[start + end for end in "RBY"] for start in ("OGYV", "RRGYBV", "GO" * 6)]
LISTS += [shuffled(some(4, 1, 0) + some(6, 2, 0) + some(6, 3, 0), 0), every(3)[::-3]]
REPEATS = [["RB", "RB"], ["RB", "GG", "RB"], ["GG", "RB", "GG", "GG"], ["Y", "O", "B"] * 3]
REPEATS += [shuffled(some(size, 2, size) * 2, size) for size in (2, 3, 5)]
# The middle two are the same in either direction, so a sort that descends shows that it is a sort.
MIDDLES = [
    f"in_order({['BY', twice, 'YB', twice]})[1:3]" for twice in ("GG", "GR", "OB", "OV", "RO", "VY")
]

IN_ORDER = [
    Requirement(
        "different codes come out in ascending order",
        [ordering(codes) for codes in [[], ["RB"], *LISTS]],
        weight=2,
    ),
    Requirement(
        "a repeated code is kept each time",
        [Case(f"in_order({codes})", visible=True) for codes in REPEATS] + MIDDLES,
        read=sorted,
    ),
    Requirement(
        "the caller's list is left as it was",
        [f"mine = {codes}\nin_order(mine)\nmine" for codes in LISTS[:10]],
        side_effect=True,
    ),
]


def filled(guess: str, codes: list[str], *then: str) -> str:
    """Return a script that makes an index of these codes, and goes on."""
    adds = [f"index.add({code!r})" for code in codes]
    adds = adds if len(codes) < 4 else [f"for code in {codes}:", "    index.add(code)"]
    return "\n".join([f"index = Index({guess!r})", *adds, *then])


def thinned(guess: str, reply: Reply, codes: list[str]) -> str:
    """Return a script that lists some codes, and again after removing every other one.

    To remove arbitrary codes from a set is then seldom right by luck.
    """
    listing = f"sorted(index.matching{reply})"
    removals = [f"for code in {sorted(codes)[1::2]}:", "    index.remove(code)"]
    return filled(guess, codes, f"index.matching{reply}", *removals, listing)


def keeping_order(guess: str, reply: Reply, codes: list[str]) -> Case:
    """Return the case in which the other codes stay in their order, right or wrong as that is."""
    before = f"first, *others = index.matching{reply}"
    code = filled(guess, codes, before, "index.remove(first)", f"index.matching{reply} == others")
    return Case(code, visible=True)


def removed_after_a_repeat(guess: str, reply: Reply, codes: list[str]) -> str:
    """Return a script that sees how far one removal lowers the count, however a repeat counts."""
    before, after = f"before = index.count{reply}", f"before - index.count{reply}"
    return filled(guess, [*codes, codes[0]], before, f"index.remove({codes[0]!r})", after)


def groups(guess: str, codes: list[str]) -> dict[Reply, list[str]]:
    """Return the codes that give each reply."""
    found: dict[Reply, list[str]] = {}
    for code in codes:
        found.setdefault((colours(guess, code), positions(guess, code)), []).append(code)
    return found


def sets(*sizes: int, seed: int) -> Iterator[tuple[str, Reply, list[str]]]:
    """Yield a guess, a reply, and so many codes that fit it, for guesses of several lengths."""
    for size in sizes:
        for guess in ("RB", "RRG", "OYGV", "BYBVO"):
            fits = groups(guess, some(150, len(guess), seed + size))
            replies = sorted(each for each in fits if len(fits[each]) >= size)
            reply = replies[(seed + size + len(guess)) % len(replies)]
            yield guess, reply, fits[reply][:size]


MIXED = [(guess, some(12, len(guess), n)) for n, guess in enumerate(["GO", "VRV", "RBOG"])]
COMMON = [(g, codes, r) for g, codes in MIXED for r, fit in groups(g, codes).items() if fit[1:]]
# Replies whose two counts have the same sum, or the same digits, must be kept apart.
ALIKE = [
    ("RB", ["BR", "RG"]),
    ("GO", ["GG", "OG", "YO"]),
    ("RBG", ["RGB", "RBY"]),
    ("RBOG", ["BOGR", "RBYY", "ROBY"]),
]
# The shortest guess, and long ones: a table of a fixed size has no room for their replies.
EXTREMES = [
    ("R", ["R", "B", "G"]),
    ("RRGYBVO", ["RRGYBVO", "ORRGYBV", "RRGYBVV"]),
    ("RGBYOV" * 2, ["RGBYOVRGBYRR", "GBYOVRGBYOVG"]),
    ("RG" * 15, ["RG" * 15]),
]
SETUP = """\
from itertools import islice, product
def first_codes(n, among):
    return [''.join(pegs) for pegs in islice(product(among, repeat=6), n)]
"""
REFUSED = "try:\n    index.remove({!r})\nexcept ValueError:\n    pass"
CHANGES_EMPTY = """\
try:
    index.matching(1, 0).append({!r})
    result = index.matching(1, 0)
except Exception:  # another requirement marks that
    result = []
result"""
# One reply has many codes. The other has one, which a search would reach last.
LARGE = """\
index = Index('RRRRRR')
for code in first_codes(n, 'BGOVY'):
    index.add(code)
index.add('RYYYYY')"""

INDEX = [
    Requirement(
        "count gives the number of codes that fit a reply",
        [filled(guess, codes, f"index.count{r}") for guess, r, codes in sets(1, 2, 3, seed=0)]
        + [filled(guess, codes, f"index.count{reply}") for guess, codes, reply in COMMON]
        + [
            filled(guess, codes, f"index.count{reply}")
            for guess, codes in [*ALIKE, *EXTREMES]
            for reply in groups(guess, codes)
        ],
        weight=2,
    ),
    Requirement(
        "matching lists those codes, in ascending order",
        [filled(g, codes, f"index.matching{r}") for g, r, codes in sets(1, 2, 3, 6, seed=1)]
        + [filled(guess, codes, f"index.matching{reply}") for guess, codes, reply in COMMON]
        + [
            filled(guess, codes, f"index.matching{r}", f"index.add({late!r})", f"index.matching{r}")
            for guess, r, (*codes, late) in sets(2, seed=7)
        ],
        weight=2,
    ),
    Requirement(
        "a reply that no code fits has a count of 0, and an empty list",
        [
            filled(guess, codes, *more, f"index.{method}{reply}")
            for guess, codes, more, reply in [
                ("RB", [], [], (1, 0)),
                ("RB", ["RG"], [], (1, 0)),
                ("RBG", ["RGB", "BGR"], [], (3, 3)),
                ("RBG", ["RBG", "YYB"], [], (0, 0)),
                ("RB", ["RG"], ["index.remove('RG')"], (1, 1)),
                ("RB", ["RY", "RG"], ["index.remove('RY')", "index.remove('RG')"], (1, 1)),
            ]
            for method in ("count", "matching")
        ],
    ),
    Requirement(
        "a code that is added twice is stored once",
        [
            filled(guess, [*codes, codes[0]], last.format(reply))
            for guess, reply, codes in sets(1, 2, seed=2)
            for last in ("index.count{}", "len(index.matching{})")
        ],
    ),
    Requirement(
        "a removed code is gone, and the others stay",
        [
            filled(guess, codes, f"index.remove({codes[at]!r})", *more, last.format(reply))
            for guess, reply, codes in sets(2, 3, seed=3)
            for at, more, last in [
                (0, [], "index.count{}"),
                (1, [], "sorted(index.matching{})"),
                (-1, [f"index.add({codes[-1]!r})"], "index.count{}"),
            ]
        ]
        + [keeping_order(*each) for each in sets(3, seed=9)][:2]
        + [removed_after_a_repeat(*each) for each in sets(1, seed=8)]
        + [thinned(*each) for each in sets(6, seed=9)]
        + [
            filled("RB", ["RY", "OV", "BR"], f"index.remove({code!r})", "index.count(1, 1)")
            for code in ("OV", "BR")
        ],
        weight=2,
    ),
    Requirement(
        "removing a code that isn't there raises ValueError, and changes nothing",
        [
            Case(filled(guess, codes, *more, f"index.remove({gone!r})"), raises=ValueError)
            for guess, _, (gone, other) in sets(2, seed=4)
            for codes, more in [([], []), ([other], []), ([gone], [f"index.remove({gone!r})"])]
        ]
        + [
            filled(guess, [code], REFUSED.format(other), f"index.count{reply}")
            for guess, reply, (code, other) in sets(2, seed=6)
        ],
    ),
    Requirement(
        "changing a list from matching, or another index, leaves an index as it was",
        [
            filled(guess, [code], change, f"len(index.matching{reply})")
            for guess, reply, (code, other) in sets(2, seed=5)
            for change in (f"index.matching{reply}.clear()", f"Index({guess!r}).add({other!r})")
        ]
        + [
            filled(guess, [], *steps, f"len(index.matching{reply})")
            for guess, reply, [code] in sets(1, seed=10)
            for steps in permutations([f"index.add({code!r})", f"Index({'V' * len(guess)!r})"])
        ]
        + [filled(guess, [], CHANGES_EMPTY.format(guess)) for guess in ("RB", "RRG")],
    ),
    Requirement(
        "count takes constant time",
        [Growth("index.count(0, 0), index.count(1, 1)", setup=LARGE, at_most="1")],
        weight=2,
    ),
]

CHECKS = [Check(in_order, IN_ORDER, forbid=NO_SORT), Check(Index, INDEX, SETUP, forbid=NO_SORT)]
