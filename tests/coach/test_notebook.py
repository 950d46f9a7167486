"""What a student sees below a check, with only the handout."""

import json
import re
from random import Random

import pytest

from m269_coach.findings.calls import BY_STATE
from m269_grader.course.folder import Course
from m269_grader.opening import open_assignment
from tests import tiny
from tests.coach import pasting
from tests.helpers import MATERIALS, edited, simulator, words, work
from tests.solutions import right_answers
from tools import handout


def shown(course, *jobs, name="iocane"):
    return handout.run(open_assignment(Course(course), name), jobs)


def check(course, function, *changes, name="iocane", **answers):
    """Return the cells down to a function's check, with these changes to the right answer."""
    answers = {function: edited(course, function, *changes, name=name)} | answers
    return handout.up_to_check(work(course, name, **answers), function)


@pytest.mark.slow
@pytest.mark.parametrize("name", MATERIALS)
def test_right_answers_pass_with_one_quiet_line(built, name):
    student, jobs = simulator(built, name), []
    ways = getattr(right_answers, name.upper(), {}).values()
    for answers in [student.right(), student.right(alternative=True), *ways]:
        mine = work(built, name, **answers)
        jobs += [handout.up_to_check(mine, each) for each in student.right() if each in answers]
    found = shown(built, *jobs, name=name)
    for each in found:
        # The grader forgives a scratch line that breaks the notebook, and so the table too.
        excuses = "input was changed|no longer a function|can't tell how many"
        assert each.has_passed or re.search(excuses, each.text), each.text
        assert "practice case FAILED" not in each.text or "no longer a function" in each.text
    assert re.search(r"It passes \d+ more practice cases\.\nTests finished", found[0].text)


def pasted(course, name, answers):
    """Return each answer's check as HTML, once every call in it has been seen to paste."""
    run, jobs = f"__import__('runpy').run_path({pasting.__file__!r})['check_then_paste']", []
    for function, text in answers:
        *above, last = check(course, function, name=name, **{function: text})
        jobs.append([*above, f"{run}({last!r})"])
    pages, compared = [], 0
    for (function, text), each in zip(answers, shown(course, *jobs, name=name), strict=True):
        html, rows = json.loads(each.text)
        pages.append(html)
        changes_its_input = function.startswith("record_")  # so a bare call shows nothing
        for failure, output in [] if BY_STATE in html else rows:
            assert "NameError" not in output or "NameError" in failure, (text, output)
            yours, _, expected = failure.partition(" instead of ")
            if error := re.match(r"\w+Error", failure):
                assert error[0] in output, (text, failure, output)
            elif expected and yours != "None" and (output or not changes_its_input):
                for part in re.sub(r"\s", "", yours).split("..."):
                    assert part in re.sub(r"\s", "", output), (text, failure, output)
                compared += 1
    assert compared
    return pages


@pytest.mark.slow
@pytest.mark.parametrize("name", MATERIALS)
def test_every_known_mistake_fails_with_calls_that_paste_and_no_false_hint(built, name):
    mistakes, hinted = simulator(built, name).mistakes(), 0
    pages = pasted(built, name, [(function, text) for function, _, text in mistakes])
    for (_, title, _), html in zip(mistakes, pages):
        assert "FAILED" in html, title
        hint = words(handout.Shown("", html, 0).help.get("A hint", ""))
        assert not hint or title in hint
        hinted += bool(hint)
    assert hinted >= 0.9 * len(mistakes)


@pytest.mark.slow
@pytest.mark.parametrize("name", MATERIALS)
def test_every_call_that_is_shown_for_a_random_mutant_pastes(built, name):
    mutation = pytest.importorskip("tools.mutation", reason="it needs the dev extra")
    right = simulator(built, name).right()
    functions = [each.function.__name__ for each in MATERIALS[name].exercise.checks]
    mutants = {(f, x) for f in functions for x in mutation.mutated(mutation.plain(right[f]))}
    quick = sorted(pair for pair in mutants if "**" not in pair[1] and "<<" not in pair[1])
    assert len(pasted(built, name, Random(0).sample(quick, 6))) == 6


@pytest.mark.slow
def test_help_comes_in_folded_steps_and_never_shows_the_change(built):
    text = "def next_placement(d, p):\n    a = d.get(p, [1, 0])\n    return '21'[a[0] <= a[1]]"
    [each] = shown(built, check(built, "next_placement", next_placement=text))
    shared, hint, steps, lines = map(words, each.help.values())
    assert "only when the entry for pattern has equal items" in shared
    assert "Help" not in each.text and " open" not in each.html
    assert "known mistake: ties go to cup 1" in hint and "a = [1, 1]" in steps
    assert "line 3 is enough" in lines
    assert "a[0] < a[1]" in each.fix[3] and "a[0] < a[1]" not in words(each.html)


def test_a_mistake_that_the_table_misses_fails_a_practice_case_and_gets_help(tiny_built):
    works = tiny.work(tiny_built), tiny.work(tiny_built, largest=tiny.FROM_ZERO)
    jobs = (handout.up_to_check(each, "largest") for each in works)
    right, wrong = shown(tiny_built, *jobs, name=tiny.NAME)
    assert right.has_passed and not right.help
    assert "practice case FAILED: 0 instead of -" in wrong.text and wrong.fix
    assert "the search starts from 0" in wrong.help["A hint"]


@pytest.mark.slow
def test_an_endless_loop_gets_its_fix_and_no_word_on_inputs_that_were_not_tried(tiny_built):
    waits = tiny.RIGHT["largest"].replace("    for", "    while best < 0: pass\n    for")
    job = handout.up_to_check(tiny.work(tiny_built, largest=waits), "largest")
    [each] = shown(tiny_built, job, name=tiny.NAME)
    assert "line 3 is enough" in words(each.html) and "only when" not in words(each.html)


def test_a_students_own_table_gets_no_practice_cases(tiny_built):
    cells = handout.up_to_check(tiny.work(tiny_built, largest=tiny.FROM_ZERO), "largest")
    [each] = shown(tiny_built, [*cells, "test(largest, [('mine', [1], 1)])"], name=tiny.NAME)
    assert each.text == "Testing largest...\nTests finished: 1 passed (100%), 0 failed."


KEEPS = """\
import random
calls, random_state = [], random.getstate()
def next_placement(d, p, seen=[]):
    print('tried'), calls.append(p), seen.append(p)
    return '1' if p in d and d[p][0] <= d[p][1] else '2'"""


@pytest.mark.slow
def test_it_leaves_variables_alone_and_prints_nothing_twice(built):
    cells = check(built, "next_placement", next_placement=KEEPS)
    after = (
        "print(len(calls), len(next_placement.__defaults__[0]), random.getstate() == random_state)"
    )
    each, state = shown(built, cells, [*cells, after])
    assert each.fix and each.text.count("tried") == 8 and state.text == "8 8 True\n"


@pytest.mark.slow
def test_code_that_could_reach_outside_python_is_not_searched(built):
    above = "import io\nlog = io.StringIO()\ndef save():\n    return open\nlater = __import__('functools').partial(save)\ndef "
    lines = ["open", "import os", "__import__('os')", "save()", "log.write", "later()"]
    jobs = [
        check(built, "next_placement", "def ", above, "    ones,", f"    {x}\n    ones,", "<", ">")
        for x in lines
    ]
    for line, each in zip(lines, shown(built, *jobs), strict=True):
        assert each.has_failed and not each.fix and "That call, step by step" in each.help, line


@pytest.mark.slow
def test_it_can_be_interrupted(built):
    interrupts = "if len(pattern) == 1: raise KeyboardInterrupt\n    ones,"
    [each] = shown(built, check(built, "next_placement", "ones,", interrupts))
    assert "KeyboardInterrupt" in each.text and "Tests finished" not in each.text


@pytest.mark.slow
def test_it_works_with_no_alarm_clock_as_on_windows(built):
    cells = check(built, "play_batch", "    wins =", "    while guesses == []: pass\n    wins =")
    [each] = shown(built, ["import signal; del signal.setitimer", *cells])
    assert "practice case FAILED: stopped" in each.text and each.fix


@pytest.mark.slow
def test_the_function_that_is_called_is_blamed_first(built):
    name, short = "iocane_rematch", ("len(history)), -1", "len(history)) - 1, -1")
    wrong = edited(built, "fallback_placement", *short, name=name)
    jobs = [
        check(built, f, name=name, fallback_placement=wrong)
        for f in ("fallback_placement", "win_rate")
    ]
    own, caller = shown(built, *jobs, name=name)
    assert own.has_failed and not caller.help
    assert caller.text.splitlines()[1].startswith("Fix `fallback_placement` first")


REMOVES = """\
def filter_candidates(guess, col, pos, candidates):
    for code in candidates[:]:
        if (colours(guess, code), positions(guess, code)) != (col, pos):
            candidates.remove(code)
    return sorted(candidates)"""


@pytest.mark.slow
def test_the_faults_that_a_new_student_meets_in_mastermind(built):
    name, function = "mastermind", "filter_candidates"
    removes, right = (check(built, function, name=name, **x) for x in ({function: REMOVES}, {}))
    own_call = "filter_candidates(tuple('RBOG'), 3, 2, candidates)"
    changed = [*removes, own_call, *right[-3:]]
    wrong = check(built, function, "== pos", ">= pos", name=name)
    jobs = [removes, changed, [*changed, *right], wrong]
    jobs.append(check(built, function, "sorted(filtered)", "filtered.sort()", name=name))
    removed, shrunk, restored, long, none = shown(built, *jobs, name=name)
    assert "items are removed from the caller's list" in removed.text
    assert "the table's input was changed: `candidates`" in shrunk.text and not shrunk.has_failed
    assert restored.has_passed
    assert "filter_candidates(('R', 'B', 'O', 'G'), 3, 2, candidates)" in long.text
    assert (
        "`filtered.sort()` changes `filtered` in place" in none.text
        and "every path" not in none.text
    )


@pytest.mark.slow
def test_the_faults_that_a_new_student_meets_in_iocane(built):
    game, right = "play_interactive", check(built, "record_guess")
    broken = right[-2].replace("None:", "None")
    three, early, stale, stopped, printed = shown(
        built,
        check(built, game, "    died =", "    pattern_length = 3\n    died ="),
        check(built, game, "        if guess == cup", "        return\n        if guess == cup"),
        [*right, broken, right[-1]],
        [*right, "1 / 0\n" + right[-2].replace("+=", "-="), right[-1]],
        check(built, "play_batch", "return wins, losses", "print(wins, losses)"),
    )
    assert (
        "practice case FAILED: the game goes wrong" in three.text and "On the screen" in three.text
    )
    assert "sample game FAILED: returned after the first guess" in early.text
    assert "\\n" not in early.text + three.text and "(2)? 1⏎" in early.text
    for each in (stale, stopped):
        assert (
            "latest version of `record_guess` didn't run" in each.text and "100%" not in each.text
        )
    assert "SyntaxError in line 1" in stale.text
    assert "printed, not returned" in printed.text and "every path" not in printed.text
    [call] = re.findall(r"habit, length 2 FAILED.*\n  (.*)", printed.text)
    assert shown(built, [*check(built, "play_batch"), f"print({call})"])[0].text == "(398, 202)\n"


UNUSUAL = {
    "table": ("TABLE = {n: [*range(500)] for n in range(500)}", "TABLE", ""),
    "empty_cell": ("def make():\n    def f(): x\n    return f\n    x = 1\nf = make()", "f", ""),
    "abandoned": ("def helper()\n    pass", "helper", "helper = lambda: 1"),
    "method": ("log = []\nadd = log.append", "add(1)", ""),
    "odd_object": ("class B(dict): __getattr__ = dict.__getitem__\nb = B()", "pass", ""),
}


@pytest.mark.slow
def test_unusual_notebooks_pass_when_right_and_get_help_when_wrong(built):
    jobs = []
    for above, line, below in UNUSUAL.values():
        for sign in "<>":
            *cells, last = check(built, "next_placement", "ones,", f"{line}\n    ones,", "<", sign)
            jobs.append([above, *cells, below, last])
    *found, log = shown(built, *jobs, [*jobs[7], "print(len(log))"])
    assert [(each.has_passed, bool(each.help)) for each in found] == [
        (True, False),
        (False, True),
    ] * 5
    assert log.text == "8\n" and not any("couldn't finish" in each.text for each in found)


@pytest.mark.slow
def test_a_row_that_the_student_adds_under_a_name_in_use_is_just_a_row(built):
    *cells, last = check(built, "filter_candidates", name="mastermind")
    added = "filter_tests.append(('close guess', tuple('OBYR'), 3, 3, [], []))"
    assert shown(built, [*cells, added, last], name="mastermind")[0].has_passed


@pytest.mark.slow
def test_state_and_overwritten_names_are_said(built):
    start = "    pattern_dict: dict[str, list[int]] = {}\n"
    kept = check(built, "play_batch", start, "", "def ", "pattern_dict = {}\ndef ")
    *above, last = check(built, "play_batch")
    state, overwritten = shown(built, kept, [*above, "len = 5", last])
    assert "passes the global `pattern_dict`" in state.text.splitlines()[1]
    assert (
        state.text.partition("practice case FAILED")[2].split("FAILED")[0].count("play_batch(") == 2
    )
    assert overwritten.text.splitlines()[1].startswith("`len` is no longer a function")


@pytest.mark.slow
def test_an_author_explains_a_failure_in_the_exercises_own_terms(built):
    name = "mastermind_solver"
    worst, tie, bits = shown(
        built,
        check(built, "knuth_guess", "guess in guesses", "guess in candidates", name=name),
        check(built, "knuth_guess", "guess not in candidates", "0", name=name),
        check(built, "entropy_guess", "-round", "round", name=name),
        name=name,
    )
    assert "Your guess can leave 2 codes; OBGR leaves at most 1." in worst.text
    assert "the rule for ties decides: of the two, only OBYG is a candidate" in tie.text
    assert re.search(r"Your guess tells 0\.918 bits on average; OBGR tells 1\.585", bits.text)
    assert "knuth_guess([('O', 'B', 'Y', 'G')], CODES)" in tie.text
