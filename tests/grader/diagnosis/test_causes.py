"""What a page says of a function for which no fix is found."""

import re

import pytest

from m269_grader.diagnosis import fixes
from tests.helpers import cell, edited, graded, marks, page, report, words, work

START = '    pattern = ""\n'
GOOD, WRONG = "Good guess! Ack! I drank the poison!", "Wrong! Ha!"


@pytest.fixture(scope="module")
def course(new_course):
    course = new_course()

    def changed(function, *changes, **cells):
        return work(course, **{function: edited(course, function, *changes)}, **cells)

    def batch(line):
        return changed("play_batch", START, f"{START}    {line}\n")

    helper = "next_placement", "pattern_dict.get(", "look_up(pattern_dict, "
    works = {
        "empty": batch("guesses = [*guesses]; guesses[0]"),
        "one": batch("pattern_length += pattern_length == 1"),
        "generator": batch("[*guesses]"),
        "syntax": changed("record_guess", "[0, 0])", "[0, 0]"),
        "helper": changed(*helper),
        "helper_syntax": changed(*helper, before=["def look_up(d, k, x)\n    return d.get(k, x)"]),
        "replaced": changed(
            "record_guess", "+= 1", "+= 1\nrecord_guess = record_guess({}, '', '1')"
        ),
        "leftover": changed("record_guess", "+= 1", "+= 1\n    raise NotImplementedError()"),
        "twice": work(course, after=["def record_guess(d, p, g):\n    d[p] = g"]),
        "own_words": changed("play_interactive", GOOD, "Correct!", WRONG, "No!"),
        "both_words": changed("play_interactive", WRONG, "Good try, but wrong!"),
        "own_score": changed("play_interactive", "You died", "You lost"),
        "missing": work(course),
        "above": changed("record_guess", "def ", "record_guess({}, '', '1')\ndef ", "+=", "-="),
        "shadow": work(course, before=["int = 3"]),
        "stuck": changed("play_batch", "[-pattern_length:]", "[:pattern_length]"),
    }
    cell(works["missing"], "record_guess")["source"] = ""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fixes, "MOST_CHARACTERS", 0)
        graded(course, works)
    return course


SAID = {
    "empty": "play_batch .*fails only when there are no guesses, always with IndexError",
    "one": "play_batch .*fails only when pattern_length is 1",
    "generator": "play_batch .*fails only when guesses is an iterator",
    "syntax": r"record_guess The cell of .* line 3: counts = .*SyntaxError: '\(' was never closed",
    "helper": "next_placement next_placement needs look_up, which isn't defined",
    "helper_syntax": "next_placement The cell of look_up, which .* line 1.*expected ':'",
    "replaced": "record_guess This line gives its name to something else: record_guess = ",
    "leftover": r"record_guess Line 5 is a leftover raise NotImplementedError\(\)",
    "twice": "record_guess record_guess is defined twice. The last definition counted",
    "own_words": "play_interactive Your own wording hides your verdicts",
    "both_words": 'play_interactive Your own wording hides a verdict: "good" comes before "wrong"',
    "own_score": "play_interactive Your own wording hides the score",
    "above": "record_guess In your notebook, a cell stops before .* NameError: (?!.*Run this)",
    "shadow": "record_guess record_guess uses int, which this line of yours replaces: int = 3",
    "missing": "record_guess record_guess is not defined",
}


def test_the_first_thing_to_fix_is_the_cause_that_the_student_would_see(course):
    for student, said in SAID.items():
        text = words(page(course, student))
        assert re.search(f"Fix this first: {said}", text[:700]), (student, text[:700])
        assert not re.search(
            "NoneType. object is not callable|not attempted|known mistake", text
        ), student


def test_failing_only_on_no_guesses_costs_one_mark(course):
    assert marks(course)["empty"]["total"] == "24"


def test_the_smallest_call_is_followed_step_by_step(course):
    table = words(
        re.search(
            r'(?s)<details id="steps-test_play_batch" open.*?</details>', page(course, "empty")
        )[0]
    )
    assert re.search(r"guesses = \[\]pattern_length = 1 .*pattern = '' .*raises IndexError$", table)


def test_the_report_groups_by_behaviour(course):
    assert "no known mistake; it fails only when there are no guesses" in words(report(course))


def test_a_pair_is_called_swapped_only_if_every_wrong_pair_is(course):
    assert "Expected" in page(course, "stuck") and "but swapped" not in page(course, "stuck")


@pytest.mark.slow
def test_no_odd_code_stops_the_run(new_course):
    course, head = new_course(), "def next_placement(d, p):\n    "
    bodies = [
        "return f\"{'\xa0' if d else 2}\"",
        "if d: pass\n" + "    elif p: pass\n" * 300,
        "return 0x" + "f" * 5000,
        "return " + "-" * 7000 + "1",
        "return '\0'",
        "print(f'{" + "'a', " * 3000,
        "if" + " " * 9000 + "d\n" + "\n" * 9000,
    ]
    works = {f"s{n}": work(course, next_placement=head + each) for n, each in enumerate(bodies)}
    assert [row["total"] for row in graded(course, works).values()] == ["20"] * len(bodies)
    assert "None" not in words(page(course, "s4"))[:300]
