"""What a page says of a failure, besides the place of its fix."""

import re
import shutil

import pytest

from tests import tiny
from tests.helpers import cell, edited, graded, marks, page, report, words, work

LARGEST = tiny.RIGHT["largest"]
WITH_HELPER = LARGEST.replace("number > best", "more(number, best)")
# The arguments of `tiny.work`, and what the page says to fix in largest.
CAUSES = {
    "syntax": (
        {"largest": LARGEST.replace("numbers[0]", "(numbers[0]")},
        r"The cell of .* line 2: best = .*SyntaxError: '\(' was never closed",
    ),
    "helper": ({"largest": WITH_HELPER}, "Line 4 needs more, which isn't defined"),
    "helper_syntax": (
        {"largest": WITH_HELPER, "before": ["def more(a, b)\n    return a > b"]},
        "The cell of more, which .* line 1.*expected ':'",
    ),
    "replaced": (
        {"largest": f"{LARGEST}\nlargest = largest([1])"},
        "This line gives its name to something else: largest = ",
    ),
    "leftover": (
        {"largest": LARGEST.replace("return", "raise NotImplementedError()\n    return")},
        r"Line 6 is a leftover raise NotImplementedError\(\)",
    ),
    "twice": (
        {"after": ["def largest(numbers):\n    return numbers"]},
        "largest is defined twice. The last definition counted",
    ),
    "above": (
        {"largest": "largest([1])\n" + LARGEST.replace(">", "<")},
        "In your notebook, a cell stops before .* NameError: (?!.*Run this)",
    ),
    "shadow": (
        {"largest": "def largest(numbers):\n    return max(numbers)", "before": ["max = 3"]},
        "largest uses max, which this line of yours replaces: max = 3",
    ),
    "missing": ({}, "largest is not defined"),
}


@pytest.fixture(scope="module")
def with_causes(tiny_built, tmp_path_factory):
    course = shutil.copytree(tiny_built, tmp_path_factory.mktemp("home") / "course")
    works = {student: tiny.work(course, **changes) for student, (changes, _) in CAUSES.items()}
    cell(works["missing"], "largest")["source"] = ""
    graded(course, works, "tiny")
    return course


def assert_first_to_fix(html, said):
    text = words(html)
    assert re.search(f"Fix this first: {said}", text[:700]), text[:700]
    assert not re.search("NoneType. object is not callable|not attempted|known mistake", text)


@pytest.mark.parametrize("student", CAUSES)
def test_the_first_thing_to_fix_is_the_cause_that_the_student_would_see(with_causes, student):
    assert_first_to_fix(page(with_causes, student, "tiny"), f"largest {CAUSES[student][1]}")


START = '    pattern = ""\n'
GOOD, WRONG = "Good guess! Ack! I drank the poison!", "Wrong! Ha!"


@pytest.fixture(scope="module")
def course(new_course):
    """A graded class for Iocane, whose cases have several arguments, iterators and dialogues."""
    course = new_course()

    def changed(function, *changes):
        return work(course, **{function: edited(course, function, *changes)})

    def batch(line):
        return changed("play_batch", START, f"{START}    {line}\n")

    works = {
        "empty": batch("guesses = [*guesses]; guesses[0]"),
        "one": batch("pattern_length += pattern_length == 1"),
        "generator": batch("[*guesses]"),
        "own_words": changed("play_interactive", GOOD, "Correct!", WRONG, "No!"),
        "both_words": changed("play_interactive", WRONG, "Good try, but wrong!"),
        "own_score": changed("play_interactive", "You died", "You lost"),
        "stuck": changed("play_batch", "[-pattern_length:]", "[:pattern_length]"),
    }
    graded(course, works)
    return course


SAID = {
    "empty": "play_batch .*fails only when there are no guesses",
    "one": "play_batch .*fails only when pattern_length is 1",
    "generator": "play_batch .*fails only when guesses is an iterator",
    "own_words": "play_interactive Your own wording hides your verdicts",
    "both_words": 'play_interactive Your own wording hides a verdict: "good" comes before "wrong"',
    "own_score": "play_interactive Your own wording hides the score",
}


@pytest.mark.slow
@pytest.mark.parametrize("student", SAID)
def test_a_page_names_what_the_failures_share_or_the_wording_that_hides_a_result(course, student):
    assert_first_to_fix(page(course, student), SAID[student])


@pytest.mark.slow
def test_failing_only_on_no_guesses_costs_one_mark(course):
    assert marks(course)["empty"]["total"] == "24"


@pytest.mark.slow
def test_the_smallest_call_is_followed_step_by_step(course):
    table = words(
        re.search(
            r'(?s)<details id="steps-test_play_batch" open.*?</details>', page(course, "empty")
        )[0]
    )
    assert re.search(r"guesses = \[\]pattern_length = 1 .*pattern = '' .*raises IndexError$", table)


@pytest.mark.slow
def test_the_report_groups_by_first_cause(course):
    assert "1 student: an index is out of range (IndexError) empty" in words(report(course))


@pytest.mark.slow
def test_a_pair_is_called_swapped_only_if_every_wrong_pair_is(course):
    assert "Expected" in page(course, "stuck") and "but swapped" not in page(course, "stuck")


@pytest.mark.slow
def test_no_odd_code_stops_the_run(tiny_course):
    course, head = tiny_course, "def spread(d, p=0):\n    "
    bodies = [
        "return f\"{'\xa0' if d else 2}\"",
        "if d: pass\n" + "    elif p: pass\n" * 300,
        "if d: return 1\n" + "    elif p: return 2\n" * 900,
        "f\"{'\xa0'}\" + 'x'\n    return d.append(f\"{'\xa0'}\")",
        "return 0x" + "f" * 5000,
        "return " + "-" * 7000 + "1",
        "return '\0'",
        "print(f'{" + "'a', " * 3000,
        "if" + " " * 9000 + "d\n" + "\n" * 9000,
    ]
    works = {f"s{n}": tiny.work(course, spread=head + each) for n, each in enumerate(bodies)}
    rows = graded(course, works, "tiny").values()
    assert [(row["test_largest"], row["test_spread"]) for row in rows] == [("4", "0")] * len(bodies)
    assert "None" not in words(page(course, "s4", "tiny"))[:300]
