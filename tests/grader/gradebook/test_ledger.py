"""The file of markers' events, and the rubric that it adds up to."""

from types import SimpleNamespace

import pytest

from m269_grader.course.errors import Problem
from m269_grader.gradebook.ledger import Key, Ledger
from m269_grader.gradebook.rubric import Item, Rubric

MARK = {"do": "mark", "column": "why", "student": "s", "was": None, "score": 2}


@pytest.fixture
def read(tmp_path):
    """Return a function that reads one ledger afresh."""
    return lambda: Ledger(SimpleNamespace(folder=lambda _: tmp_path))


def item(key, text, **facts):
    event = {"do": "item", "column": "why", "item": key, "text": text, "marks": 1, "is_cap": False}
    return event | facts


def test_a_line_that_was_cut_short_is_passed_over(read):
    read().path.write_text('{"format": 2, "do": "ma')
    read().add([MARK])
    assert read().latest[Key("mark", "why", "s")]["score"] == 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [('{"format": 99}', "a newer m269"), ('{"format": 2, "do": "mark"}', "a damaged line")],
)
def test_a_line_that_cannot_be_understood_is_refused(read, line, cause):
    read().path.write_text(f"{line}\n")
    with pytest.raises(Problem, match=cause):
        read()


def test_markers_edits_and_ticked_items_outlast_the_authors_changes(read):
    read().add(
        [
            item("ticked", "Starts with an empty output.", is_copy=True),
            item("dropped", "Ends in order.", is_copy=True),
            item("sent", "Is neat.", is_copy=True, is_offered=True),
            item("edited", "Loops once."),
            item("removed", "Sorts.", removed=True),
            {"do": "start", "column": "why", "marks": 1},
        ]
    )
    texts = {"reworded": "Starts with an empty result.", "edited": "Loops.", "removed": "Sorts."}
    rubric = read().rubric("why", Rubric([Item(key, text, 1) for key, text in texts.items()]))
    assert rubric.start == 1 and {item.id: item.text for item in rubric.items} == {
        "ticked": "Starts with an empty result.",
        "edited": "Loops once.",
        "dropped": "Ends in order.",
    }
