"""A mistake is named when the evidence singles it out, and only then."""

import inspect

import pytest

from m269_coach.findings.finding import Kind
from m269_grader.diagnosis.mistakes import recognise
from tests import tiny
from tests.grader.scoring.scores import scored_alone
from tests.helpers import MATERIALS, edited, work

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


def recognised(runner, course, works, name):
    """Return the names of the known mistakes in each student's own faults."""
    names = {student: set() for student in works}
    for student, checks in scored_alone(runner, course, works, name).items():
        assert not all(each.result.right for each in checks.values()), student
        for each in checks.values():
            code = [statement.node for statement in each.best.own if statement.node]
            for fault in each.own_faults:
                names[student] |= {known.name for known in recognise(each.best.check, fault, code)}
    return names


def test_a_mistake_is_named_by_how_it_behaves_and_unrelated_answers_are_not(runner, tiny_built):
    bodies = {"other_words": "return max(0, *x)"}
    bodies |= {f"s{n}": body.format("x", last="x") for n, body in enumerate(BODIES)}
    bodies = {s: body for s, body in bodies.items() if "sorted" not in body}  # which is right
    works = {
        (s, "largest"): tiny.work(tiny_built, largest=f"def largest(x):\n    {body}")
        for s, body in bodies.items()
    }
    found = recognised(runner, tiny_built, works, "tiny")
    assert found.pop(("other_words", "largest")) == {"the search starts from 0"}
    assert not any(found.values())


@pytest.mark.slow
@pytest.mark.parametrize("name", MATERIALS)
def test_a_crowd_of_unrelated_answers_gets_no_name(runner, built, name):
    works = {}
    for check in MATERIALS[name].exercise.checks:
        function, given = check.function.__name__, [*inspect.signature(check.function).parameters]
        if isinstance(check.function, type):
            methods = [each for each in vars(check.function) if each[0] != "_"] + ["__init__"]
            for n, value in enumerate(["None", "0", "[]", "1 / 0", "args[1]"]):
                text = "".join(
                    f"\n def {x}(*args): {'return ' * (x[0] != '_')}{value}" for x in methods
                )
                works[n, function] = work(built, name, **{function: f"class {function}:{text}"})
            continue
        defaults = "=4" * bool(check.function.__defaults__)
        head = f"def {function}({', '.join(given)}{defaults}):\n    "
        texts = [head + body.format(*given, last=given[-1]) for body in BODIES]
        head = f"def {function}({HEADS.get(function, 'n=4')}):\n "
        texts += [head + body for body in UNLISTED.get(function, [])]
        works |= {(n, function): work(built, name, **{function: t}) for n, t in enumerate(texts)}
    found = recognised(runner, built, works, name)
    assert {student: names for student, names in found.items() if names} == {}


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
    "longer_window": ("play_batch", ["    wins =", "    pattern_length += 2\n    wins ="], set()),
}


@pytest.mark.slow
def test_a_mistake_is_named_in_other_words_and_beside_another(runner, built):
    works = {s: work(built, **{f: edited(built, f, *edit)}) for s, (f, edit, _) in NAMED.items()}
    found = {
        student: {
            finding.topic
            for result in results.values()
            for finding in result.findings
            if finding.kind is Kind.KNOWN_MISTAKE
        }
        for student, results in tiny.results(runner, built, works, "iocane").items()
    }
    found["peeks_and_five"].discard(DEFAULT)  # true, but it needn't be seen through the other
    assert found == {student: wanted for student, (_, _, wanted) in NAMED.items()}
