"""The search, called directly: what it finds, what it refuses, and what it spends."""

from itertools import product

import pytest

from m269_coach.findings.places import methods_at
from m269_coach.fixes import search as searching
from m269_coach.fixes.bench import Snippet, Start
from m269_coach.fixes.search import Search, search
from m269_coach.fixes.size import measure, places
from m269_coach.fixes.syntax import repairs
from m269_coach.fixes.task import Found, Task
from m269_coach.fixes.trying import Screener
from m269_util import Caller
from tests.coach.cases import raises, returns
from tests.coach.fixes.slips import cases_from, passes, start_of, task_for, wrong_and_right
from tests.samples import walks

PLACE = """\
def place(seen, run):  # my answer
    if run not in seen:
        return '2'
    ones, twos = seen[run]
    if ones < twos:
        return '1'
    return '2'"""
PLACE_CALLS = ["place({}, '1')", "place({'2': (0, 1)}, '1')"] + [
    f"place({{'{run}': {counts}}}, '{run}')"
    for run, counts in product(["1", "21"], product(range(3), repeat=2))
]
PLACE_CASES = cases_from(PLACE, PLACE_CALLS)
PLAY = """\
def play(guesses, length=2):
    seen = {}
    run = ''
    wins = 0
    losses = 0
    for guess in guesses:
        cup = seen.get(run, '2')
        if len(run) == length:
            seen[run] = guess
        if guess == cup:
            wins += 1
        else:
            losses += 1
        run = (run + guess)[-length:]
    return wins, losses"""
PLAY_CALLS = [
    f"play({list(guesses)}{length})"
    for guesses in ["", "1", "22", "1111", "12121", "1121121", "211221122"]
    for length in ["", ", 1"]
]
PLAY_CASES = cases_from(PLAY, PLAY_CALLS)
CUP = "        cup = seen.get(run, '2')\n"
# Right code, each text in it followed by what is typed instead, and the lines that may be marked.
SLIPS = {
    "misspelt": (PLACE, ["if ones", "if one"], {4, 5}),
    "operator": (PLACE, ["<", "<="], {5}),
    "constant": (PLACE, ["'2'", "'1'"], {3}),
    "no_return": (PLACE, ["\n    return '2'", ""], {6}),
    "bare_value": (PLACE, ["return '1'", "'1'"], {6}),
    "leftover": (PLACE, ["    ones, ", "    raise NotImplementedError()\n    ones, "], {4}),
    "two_edits": (PLACE, ["seen[run]", "seen['run']", "return '1'", "return 1"], {4, 6}),
    "bound": (PLAY, ["[-length:]", "[-length - 1:]"], {14}),
    "order": (PLAY, [CUP, "", "        if guess ==", f"{CUP}        if guess =="], {7, 8, 9, 10}),
    "block": (PLAY, ["    return", "        return"], {15}),
    "empty_input": (
        PLAY,
        ["    run = ''", "    guesses = list(guesses)\n    run = guesses[0][:0]"],
        {2, 3, 4},
    ),
    "default": (PLAY, ["=2):\n    seen = {}", "=2, seen={}):"], {1, 2}),
    "swapped": (PLAY, ["return wins, losses", "return losses, wins"], {10, 15}),
}
LITTLE = 0.05  # enough for every likely edit of these, where no fix is to be found


def with_slip(kind):
    text, changes, _ = SLIPS[kind]
    for old, new in zip(changes[::2], changes[1::2]):
        assert old in text
        text = text.replace(old, new, 1)
    return text


def fixes(cell, cases, **options):
    return [found.texts[-1] for found in search(task_for(cell, cases, **options)) if found.is_whole]


def fixes_and_work(task):
    caller = Caller({})
    with caller.limited(lambda: False, scripted=True):
        screener = Screener(task, caller)
        return [
            found for found in Search(screener, lambda: False).run() if found.is_whole
        ], screener.work


@pytest.mark.parametrize("kind", SLIPS)
def test_a_slip_is_fixed_at_its_line_by_a_small_change_that_passes_every_case(kind):
    right, _, lines = SLIPS[kind]
    wrong, cases = with_slip(kind), PLACE_CASES if right is PLACE else PLAY_CASES
    best, *others = fixes(wrong, cases, answer=right)
    assert set(places(wrong, best)) <= lines
    assert all(passes(fix, cases) and measure(wrong, fix).is_small for fix in [best, *others])


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        ("seen[run]", "seen[run", {4}),
        ("    ones, ", "     ones, ", {4}),
        ("return '1'", "return '1' x", {6}),
        ("= seen[run]", "=\n    seen[run]", {4, 5}),
    ],
    ids=["bracket", "indentation", "stray_letter", "broken_line"],
)
def test_a_cell_that_does_not_compile_is_fixed_by_starting_from_its_repairs(old, new, lines):
    typed = PLACE.replace(old, new, 1)
    starts = [start_of(repair[-1])._replace(typed=typed) for repair in repairs(typed)]
    found = search(Task("place", "", [PLACE_CASES], starts))[0]
    fix = [starts[found.start].snippets[0].text, *found.texts][-1]
    assert passes(fix, PLACE_CASES) and set(places(typed, fix)) <= lines


def test_all_but_the_slip_stays_as_typed_and_no_answer_is_needed():
    assert fixes(with_slip("operator"), PLACE_CASES) == [PLACE]


def test_of_fixes_at_two_places_the_one_where_the_text_differs_from_the_answer_is_given():
    assert fixes(with_slip("swapped"), PLAY_CASES, answer=PLAY) == [PLAY]
    other_way = PLAY.replace("guess == cup", "guess != cup")
    assert fixes(other_way, PLAY_CASES, answer=PLAY) == [PLAY]


def test_a_wrong_branch_is_dropped_and_not_hidden_behind_a_test_that_is_never_true():
    right = "def lengths(words):\n    return {word: len(word) for word in words}"
    wrong = right.replace("\n", "\n    if words == []:\n        print('none')\n        return\n")
    cases = cases_from(right, ["lengths([])", "lengths(['a'])", "lengths(['ab', 'c'])"])
    assert fixes(wrong, cases)[0] == right


def test_a_branch_that_only_new_inputs_reach_is_kept():
    right = "def half(n):\n    if n < 0:\n        return None\n    return n // 2"
    listed, new = (cases_from(right, [f"half({n})" for n in x]) for x in ((0, 1, 6), (-1, -4)))
    assert fixes(right.replace("<", "<="), listed, new_cases=new)[0] == right


def test_a_heavy_first_case_stops_no_fix_where_there_is_no_model_answer():
    right = "def odd(items):\n    kept = []\n    for item in items:\n        if item % 2:\n"
    right += "            kept.append(item)\n    return sorted(kept)"
    cases = cases_from(right, ["odd(range(3000))", "odd([2])", "odd([3, 1])", "odd([5, 2, 1])"])
    assert fixes(right.replace("sorted(kept)", "kept"), cases)[0] == right


def test_right_code_needs_no_edit():
    assert search(task_for(PLACE, PLACE_CASES)) == [Found(0, [])]


def test_a_fix_of_two_faults_gives_the_text_after_each_edit():
    [found] = search(task_for(wrong := with_slip("two_edits"), PLACE_CASES))
    assert found.texts == [wrong.replace("'run'", "run"), PLACE]


def test_no_more_edits_are_made_than_are_allowed():
    assert fixes(with_slip("two_edits"), PLACE_CASES, most_edits=1) == []


def test_two_slips_are_fixed_though_the_first_edit_alone_passes_no_more_cases():
    wrong, right = wrong_and_right("""
    def shout(word):
        «→word = »word.strip()
        return «wrd→word».upper() + '!'
    """)
    cases = cases_from(right, ["shout(' a')", "shout('b ')"])
    assert passes(fixes(wrong, cases)[0], cases)


def test_the_fix_is_found_in_the_helper_that_has_the_slip():
    cell = "def twice(n):\n    return n * 3 + 0\ndef f(a, b):\n    return twice(a), twice(b)"
    starts = [start_of(cell, "f"), start_of(cell, "twice")]
    cases = [returns("f(1, 2)", (2, 4)), returns("f(5, 0)", (10, 0))]
    assert search(Task("f", "", [cases], starts)) == [
        Found(1, ["def twice(n):\n    return n * 2 + 0"])
    ]


def test_cases_may_use_the_setup_and_the_code_may_use_given_statements():
    wrong, right = wrong_and_right("def f(a):\n    return a * SCALE «+→-» 1")
    start = Start((Snippet("SCALE = 10", is_given=True), Snippet(wrong)), 1, wrong)
    cases = [returns("f(SEVEN)", 69), returns("f(0)", -1)]
    assert search(Task("f", "SEVEN = 7", [cases], [start])) == [Found(0, [right])]


def test_a_change_that_passes_only_the_first_cases_is_not_a_fix():
    wrong, right = wrong_and_right("def f(n):\n    return n «-→+» n % 50 + 1")
    cases = cases_from(right, [f"f({n})" for n in range(60)])
    assert fixes(wrong, cases) == [right]
    cases[-1] = returns("f(59)", "something else")
    assert fixes(wrong, cases, effort=LITTLE) == []


def test_an_endless_loop_is_fixed():
    wrong, right = wrong_and_right("""
    def digits(n):
        count = 0
        while n «>=→>» 0:
            n //= 10
            count += 1
        return count
    """)
    cases = cases_from(right, ["digits(0)", "digits(7)", "digits(120)"])
    assert passes(fixes(wrong, cases)[0], cases)


def test_a_missing_error_is_raised():
    wrong = "def first(items):\n    if not items:\n        return None\n    return items[0]"
    cases = [returns("first([1])", 1), raises("first([])", "ValueError")]
    assert fixes(wrong, cases)[0] == wrong.replace("return None", "raise ValueError")


def test_a_dialogue_is_fixed():
    wrong, right = wrong_and_right("""
    def count():
        total = 0
        while input('Next? ') != 'stop':
            total «-=→+=» 1
        return total
    """)
    cases = [returns("count()", n, keys=["go"] * n + ["stop"]) for n in range(3)]
    assert fixes(wrong, cases)[0] == right


def test_a_piece_of_the_answer_is_borrowed_where_no_plain_edit_will_do():
    mine = "def f(xs):\n    t = 0\n    for x in xs:\n        if x > 0:\n            t += x\n    return t"
    answer = mine.replace("x > 0", "x % 7 == 3").replace("t ", "total ").replace("n t", "n total")
    cases = cases_from(answer, [f"f([{n}, 3, 1])" for n in range(20)])
    assert fixes(mine, cases, most_edits=1) == []
    assert fixes(mine, cases, answer=answer) == [mine.replace("x > 0", "x % 7 == 3")]


@pytest.mark.parametrize("body", ["pass", "return '2'"])
def test_no_fix_is_most_of_the_answer(body):
    assert fixes(f"def place(d, p):\n    {body}", PLACE_CASES, answer=PLACE) == []


@pytest.mark.parametrize("forbidden", ["sorted", "builtins.sorted"])
def test_no_fix_brings_in_a_forbidden_name(forbidden):
    wrong = "def f(items):\n    result = [item for item in items if item]\n    return result"
    cases = [returns("f([3, 0, 1, 2])", [1, 2, 3]), returns("f([5, 4, 6])", [4, 5, 6])]
    assert "sorted" in fixes(wrong, cases)[0]
    allowed = fixes(wrong, cases, forbid=[forbidden], effort=LITTLE)
    assert not any("sorted" in fix for fix in allowed)


def test_a_forbidden_name_that_the_student_uses_already_stops_no_fix():
    wrong, right = wrong_and_right("def f(items):\n    return sorted(items)[«1→0»] * 2")
    cases = cases_from(right, ["f([3, 1, 2])", "f([4, 5])"])
    assert fixes(wrong, cases, forbid=["sorted"])[0] == right


def test_the_same_task_takes_the_same_work_however_slow_the_clock_says_it_is(monkeypatch):
    task = task_for(with_slip("two_edits"), PLACE_CASES, answer=PLACE)
    found, work = fixes_and_work(task)
    hours = iter(range(0, 10**12, 3600))
    monkeypatch.setattr(searching, "monotonic", lambda: next(hours))
    assert found and fixes_and_work(task) == (found, work)


def test_the_search_with_little_effort_stops_early():
    task = task_for(with_slip("two_edits"), PLACE_CASES)
    _, needed = fixes_and_work(task)
    found, spent = fixes_and_work(task._replace(effort=0.01))
    assert found == [] and spent < needed // 2


def test_a_search_whose_time_is_up_finds_nothing():
    assert fixes(with_slip("operator"), PLACE_CASES, seconds=-1) == []


def test_nothing_that_the_code_prints_is_seen(capsys):
    assert fixes(
        with_slip("operator").replace("    ones,", "    print(run)\n    ones,"), PLACE_CASES
    )
    assert capsys.readouterr() == ("", "")


CLASSES = {
    facts["name"]: (facts, code) for name in walks.METHODS for facts, code in walks.classes(name)
}
FIXED_CLASSES = [
    "Stack wrong: peek looks at the bottom",
    "Stack wrong: growing drops the last item",
    "Stack wrong: pop forgets to lower the count",
    "Queue wrong: front removes the item",
    "Queue wrong: dequeue returns the error instead of raising it",
    "Bag wrong: total lowered before a discard that fails",
    "Bag wrong: discard removes every copy",
    "MinHeap wrong: pop_min forgets to lower the count",
    pytest.param("MinHeap wrong: misses a right child in the last slot", marks=pytest.mark.slow),
]


def walk_cases(name):
    """Return the cases on values and those on errors, as the first sample of a kind does them."""
    right = walks.classes(name)[0][1]
    return [
        cases_from(right, dict.fromkeys(walks.walks(name))),
        cases_from(right, walks.errors(name)),
    ]


@pytest.mark.parametrize("name", walks.METHODS)
def test_only_the_wrong_classes_fail_on_random_walks(name):
    values, errors = walk_cases(name)
    for facts, code in walks.classes(name):
        is_right = facts["name"].endswith("right")
        assert passes(code, values + errors, name, steps=100_000) == is_right, facts["name"]


@pytest.mark.parametrize("sample", FIXED_CLASSES)
def test_a_class_is_fixed_in_the_method_that_is_wrong(sample):
    (facts, code), name = CLASSES[sample], sample.split()[0]
    start, answer = start_of(code, name), start_of(walks.classes(name)[0][1], name)
    best = search(Task(name, "", walk_cases(name), [start], answer))[0].texts[-1]
    assert methods_at(start.typed, places(start.typed, best)) == [facts["methods"]]


def test_a_case_too_heavy_for_the_model_answer_stops_no_fix():
    right = "def f(n):\n    total = 0\n    for i in range(n):\n        total += i\n    return total"
    cases = cases_from(right, [*(f"f({n})" for n in range(30)), "f(1_000_000)"])
    best = search(task_for(right.replace("= 0", "= 1"), cases, answer=right))[0]
    assert best.is_whole and best.texts[-1] == right
