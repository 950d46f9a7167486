"""Games that show their verdicts with `display`, and code that meddles with descriptors."""

import pytest

from tests.helpers import edited, graded, work

IMPORTS = "from IPython.display import HTML, Markdown, display\n"


def game(course, show, *changes):
    verdicts = ["Good guess! Ack! I drank the poison!", "Wrong! Ha! Never bet against a Sicilian!"]
    swaps = [text for each in verdicts for text in (f'print("{each}")', show.format(each))]
    text = edited(course, "play_interactive", *swaps, *changes)
    return work(course, play_interactive=IMPORTS + text)


@pytest.mark.parametrize("engine", ["fork", pytest.param("kernel", marks=pytest.mark.slow)])
def test_displayed_text_counts_as_shown(course, engine):
    shows = {"md": 'display(Markdown("**{}**"))', "html": 'display(HTML("<b>{}</b>"))'}
    works = {student: game(course, show) for student, show in shows.items()}
    rows = graded(course, works, "iocane", "--engine", engine)
    assert {row["total"] for row in rows.values()} == {"25"}


@pytest.mark.slow
def test_no_descriptor_that_a_number_opens_leads_to_our_pipes(course):
    reads = "for number in range(64):\n    try: Markdown(number)\n    except Exception: pass"
    works = {
        "opens": work(course, before=[IMPORTS + reads]),
        # The search for its fix tries versions that pass numbers to Markdown.
        "wrong": game(course, 'display(Markdown("{}"))', "died += 1", "died += 2"),
    }
    rows = graded(course, works)
    assert rows["opens"]["total"] == "25" and 20 <= float(rows["wrong"]["total"]) < 25
