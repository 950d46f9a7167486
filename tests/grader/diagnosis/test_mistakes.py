"""A mistake is named when the evidence singles it out, and only then."""

import inspect

import pytest

from tests.helpers import MATERIALS, edited, findings, first_quick, graded, work

BODIES = [
    "pass",
    "print('here', {0})",
    "return {0}",
    "return {0}[0]",
    "return list({last})",
    "return sorted({last})[-1]",
    "return len(str({0})) // 2",
    "return undefined_name",
    "return {0}.nothing()",
    "return 1 / 0",
    "raise KeyError({last})",
    "x = []\n    x[1] = {0}",
]
UNLISTED = {
    "record_guess": [
        "d.setdefault(p, [0, 0])[int(g) - 1] += 2",
        "d.setdefault(p, [1, 1])[int(g) - 1] += 1",
        "if p not in d: d.append(p)\n d[p][int(g) - 1] += 1",
        "if p not in d: d[p] = zeros\n d[p][int(g) - 1] += 1",
        "if p not in d: d[p] = [0] + 0\n d[p][int(g) - 1] += 1",
        "if g == 1: d[p] = [1, 0]",
    ],
    "next_placement": [
        "a, b = d.get(p, (0, 0))\n return '21'[a + 1 < b]",
        "a, b = d.get(p, 'aa')\n return '21'[str(a) < str(b)]",
        "a, b = d.get(p, (0, 0))\n cup = '21'[a < b]",
        "return '1'",
    ],
    "filter_candidates": [
        "return list({c for c in d if (colours(g, c), positions(g, c)) == (a, b)})"
    ],
    "play_batch": ["return len(list(g)), 0"],
    "play_interactive": ["while input() in ('1', '2'): print('Wrong')"],
}
HEADS = {
    "filter_candidates": "g, a, b, d",
    "record_guess": "d, p, g",
    "next_placement": "d, p",
    "play_batch": "g, n=4",
}


def names(course, works, name="iocane"):
    graded(course, works, name)
    return {student: row["mistake"] for (student, _), row in findings(course, name).items()}


@pytest.mark.usefixtures("no_search")
@pytest.mark.parametrize("name", first_quick(MATERIALS))
def test_a_crowd_of_unrelated_answers_gets_no_name(course, name):
    works = {}
    for check in MATERIALS[name].exercise.checks:
        function, given = check.function.__name__, [*inspect.signature(check.function).parameters]
        if isinstance(check.function, type):
            methods = [each for each in vars(check.function) if each[0] != "_"] + ["__init__"]
            for n, value in enumerate(["None", "0", "[]", "1 / 0", "args[1]"]):
                text = "".join(
                    f"\n def {x}(*args): {'return ' * (x[0] != '_')}{value}" for x in methods
                )
                works[f"{function}{n}"] = work(
                    course, name, **{function: f"class {function}:{text}"}
                )
            continue
        defaults = "=4" * bool(check.function.__defaults__)
        head = f"def {function}({', '.join(given)}{defaults}):\n    "
        texts = [head + body.format(*given, last=given[-1]) for body in BODIES]
        head = f"def {function}({HEADS.get(function, 'n=4')}):\n "
        texts += [head + body for body in UNLISTED.get(function, [])]
        works |= {
            f"{function}{n}": work(course, name, **{function: t}) for n, t in enumerate(texts)
        }
    assert names(course, works, name) == dict.fromkeys(works, "")


RECORD = "        if len(pattern) == pattern_length:\n            record_guess(pattern_dict, pattern, guess)\n"
CUP = "        cup = next_placement(pattern_dict, pattern)\n"
STOP = '        if guess not in ("1", "2"):\n'
DEFAULT, PEEKS = (
    "the default pattern length isn't 4",
    "the guess is recorded before the cup is chosen",
)
PEEKING = [RECORD, "", CUP, "", "        if guess == cup", f"{RECORD}{CUP}        if guess == cup"]
LIST = ["return wins, losses", "return [wins, losses]"]
NAMED = {
    "five": ("play_batch", ["= 4", "= 5"], {DEFAULT}),
    "two": ("play_interactive", ["= 4", "= 2"], {DEFAULT}),
    "peeks": ("play_interactive", PEEKING, {PEEKS}),
    "stop": (
        "play_interactive",
        [RECORD, "", STOP, RECORD + STOP],
        {"the key that stops the game is recorded as a guess"},
    ),
    "five_and_list": ("play_batch", ["= 4", "= 5", *LIST], {DEFAULT, "the result is a list"}),
    "peeks_and_five": ("play_interactive", [*PEEKING, "= 4", "= 5"], {PEEKS}),
    "list_and_unknown": ("play_batch", ["wins += 1", "wins += 2", *LIST], {"the result is a list"}),
    "ties_and_colon": (
        "next_placement",
        ["-> str:", "-> str", "<", ">"],
        {"the poison goes in the cup guessed more often"},
    ),
    "longer_window": ("play_batch", ["    wins =", "    pattern_length += 2\n    wins ="], {""}),
}


@pytest.mark.slow
def test_a_mistake_is_named_in_other_words_and_beside_another(course):
    works = {s: work(course, **{f: edited(course, f, *edit)}) for s, (f, edit, _) in NAMED.items()}
    found = {student: {*text.split("; ")} for student, text in names(course, works).items()}
    found["peeks_and_five"].discard(DEFAULT)  # true, but it needn't be seen through the other
    assert found == {student: wanted for student, (_, _, wanted) in NAMED.items()}
