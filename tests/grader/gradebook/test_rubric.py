import pytest

from m269_grader.gradebook.rubric import parse
from solutions import Item, Written


def read(text):
    rubric, notes = parse(text, 4)
    return [(each.text, each.marks, each.is_cap) for each in rubric.items], rubric.start, notes


def test_items_come_back_as_their_author_wrote_them():
    items = [Item("Sorts."), Item("Has a slip.", -0.5), Item("Is code.", at_most=2), "Be kind."]
    found = [("Sorts.", 1, False), ("Has a slip.", -0.5, False), ("Is code.", 2, True)]
    assert read(Written("", items).scheme) == (found, 0, "Be kind.")


@pytest.mark.parametrize(
    ("text", "items", "start"),
    [
        (
            "- 1 mark: a\n  b\n- 2 marks for c\n\nGive at most 2 for d",
            [("a b", 1, False), ("c", 2, False), ("d", 2, True)],
            0,
        ),
        ("1. a (2 points)\n2. [0.5 pt] b", [("a", 2, False), ("b", 0.5, False)], 0),
        ("- -1 mark: a", [("a", -1, False)], 4),
        ("1 for the range, 1 for clarity.", [], 0),
    ],
)
def test_a_rubric_in_words_gives_the_items_that_are_plain(text, items, start):
    assert read(text) == (items, start, "" if items else text)


def test_marks_stay_from_0_to_the_maximum_and_under_each_cap():
    rubric = parse("- 3 marks: a\n- 3 marks: b\n- −1 mark: c\n- At most 2 marks: d", 4)[0]
    a, b, c, d = (each.id for each in rubric.items)
    assert [rubric.score(x, 4) for x in ([], [a, b], [c], [a, c], [a, d])] == [0, 4, 0, 2, 2]
    assert rubric.score([c], 4, automatic=2.5) == 1.5


@pytest.mark.parametrize(
    "note",
    ["Most will miss the empty list.", "  Note for markers: be kind", "staff: see the model"],
)
def test_a_note_just_after_the_last_bullet_stays_with_the_staff(note):
    assert read(f"- 1 mark: a\n- 2 marks: b\n{note}") == (
        [("a", 1, False), ("b", 2, False)],
        0,
        note.strip(),
    )


def test_an_item_that_was_wrapped_for_want_of_room_is_one_item():
    first = "says that the candidates are compared with the guess, one at a"
    assert read(f"- 1 mark: {first}\ntime")[0] == [(f"{first} time", 1, False)]
