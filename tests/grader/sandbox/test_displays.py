"""Games that show their verdicts with `display`, and code that meddles with descriptors."""

import pytest

from tests import tiny
from tests.grader.scoring.scores import scores
from tests.helpers import edited, work

pytestmark = pytest.mark.slow
IMPORTS = "from IPython.display import HTML, Markdown, display\n"


def game(course, show, *changes):
    verdicts = ["Good guess! Ack! I drank the poison!", "Wrong! Ha! Never bet against a Sicilian!"]
    swaps = [text for each in verdicts for text in (f'print("{each}")', show.format(each))]
    text = edited(course, "play_interactive", *swaps, *changes)
    return work(course, play_interactive=IMPORTS + text)


def test_displayed_text_counts_as_shown(built, either_runner):
    shows = {"md": 'display(Markdown("**{}**"))', "html": 'display(HTML("<b>{}</b>"))'}
    works = {student: game(built, show) for student, show in shows.items()}
    found = scores(either_runner, built, works, "iocane")
    assert {sum(each.values()) for each in found.values()} == {25}


def test_no_descriptor_that_a_number_opens_leads_to_our_pipes(built, runner):
    reads = "for number in range(64):\n    try: Markdown(number)\n    except Exception: pass"
    works = {
        "opens": work(built, before=[IMPORTS + reads]),
        # The search for its fix tries versions that pass numbers to Markdown.
        "wrong": game(built, 'display(Markdown("{}"))', "died += 1", "died += 2"),
    }
    found = tiny.results(runner, built, works, "iocane").values()
    opens, wrong = (sum(result.score for result in each.values()) for each in found)
    assert opens == 25 and 20 <= wrong < 25
