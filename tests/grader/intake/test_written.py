"""A written answer that is typed above its prompt reaches the marker whole."""

import copy

import pytest

from m269_grader.analysis import notebook
from m269_grader.intake.restoring.draft import Draft
from m269_grader.intake.restoring.restore import restore_cells
from m269_grader.intake.restoring.written import FROM_QUESTION, NOT_FOUND

QUESTION, PROMPT = "Why is it slow?\n\n(a)\n(b)", "YOUR ANSWER HERE"


def text(source, **labels):
    return notebook.new_cell("markdown", source, {"nbgrader": labels} if labels else {})


@pytest.fixture(params=["unlocked", "locked"])
def handout(request):
    lock = {"grade_id": "ask", "locked": True} if request.param == "locked" else {}
    return [
        text(QUESTION, **lock),
        text(PROMPT, grade_id="why", solution=True, grade=True, points=2),
        text("And then?"),
        text(PROMPT, grade_id="then", solution=True, grade=True, points=2),
    ]


def work(handout, question, *between, prompt=PROMPT):
    first, answer, *rest = copy.deepcopy(handout)
    return [first | {"source": question}, *map(text, between), answer | {"source": prompt}, *rest]


def restored(cells, handout, rearranges=False):
    draft = Draft(cells, handout, rearranges=rearranges)
    restore_cells(draft)
    return {notebook.grade_id(cell) or cell["source"]: cell for cell in draft.cells()}


@pytest.mark.parametrize("rearranges", [False, True])
@pytest.mark.parametrize("prompt", [PROMPT, ""])
@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ([f"{QUESTION}\n\nIt scans."], "It scans."),
        ([f"{QUESTION}\r\n  - indented", ""], "  - indented"),
        ([QUESTION.replace("(a)", "(a) f(b) is large") + " no"], "(a) f(b) is large\n(b) no"),
        ([f"{QUESTION}\nIt scans.", "Twice."], "It scans.\n\nTwice."),
        ([QUESTION, "(b)"], "(b)"),
        ([QUESTION, "∞"], "∞"),
        ([QUESTION, "", "It scans.", "Twice.", ""], "It scans.\n\nTwice."),
    ],
)
def test_an_answer_above_a_blank_prompt_is_gathered(handout, typed, expected, prompt, rearranges):
    cells = restored(work(handout, *typed, prompt=prompt), handout, rearranges)
    other = NOT_FOUND if "\n" in expected else PROMPT  # a second line may answer it
    assert (cells["why"]["source"], cells["then"]["source"]) == (expected, other)


@pytest.mark.parametrize(
    "typed",
    [
        [f" {QUESTION}\n"],
        [QUESTION.replace("(a)", "**(a)**")],
        [QUESTION, QUESTION],
        [QUESTION, ""],
    ],
)
def test_a_blank_answer_stays_blank_in_a_plain_course(handout, typed):
    assert restored(work(handout, *typed), handout)["why"]["source"] == PROMPT


@pytest.mark.parametrize("place", [1, 2])
@pytest.mark.parametrize(("typed", "expected"), [("It scans it all.",) * 2, ("x = 1", PROMPT)])
def test_words_in_a_code_cell_are_an_answer_and_code_is_not(handout, place, typed, expected):
    cells = work(handout, QUESTION)
    cells.insert(place, notebook.new_cell("code", typed))
    assert restored(cells, handout)["why"]["source"] == expected


@pytest.mark.parametrize("rearranges", [False, True])
@pytest.mark.parametrize("place", [1, 2])
@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("O(1)", NOT_FOUND),
        ("increasing", NOT_FOUND),
        ("42", NOT_FOUND),
        ("(b)", NOT_FOUND),  # a line of the question
        ("%timeit sum([])  # so it is linear", NOT_FOUND),
        ("%%svg\n<svg/>", NOT_FOUND),
        ("b = 5", NOT_FOUND),  # the question speaks of b
        ("print('It scans it all.')", NOT_FOUND),
        ("answer = 'It scans it all.'", NOT_FOUND),
        ("from IPython.display import Image\nImage('a.png')", NOT_FOUND),
        ("import math  # it scans it all", NOT_FOUND),
        ("def sketch(items):\n    return sorted(items)", NOT_FOUND),
        ("import math\n%matplotlib inline\n\nx = 5", PROMPT),
    ],
)
def test_code_that_may_be_the_answer_stays_for_a_marker(
    handout, typed, expected, place, rearranges
):
    cells = work(handout, QUESTION)
    cells.insert(place, notebook.new_cell("code", typed))
    cells = restored(cells, handout, rearranges)
    assert (cells["why"]["source"], cells["then"]["source"]) == (expected, PROMPT)
    assert cells[typed]["cell_type"] == "code"


@pytest.mark.parametrize("rearranges", [False, True])
@pytest.mark.parametrize(
    ("comments", "expected"),
    [
        ("# Q1: it scans", NOT_FOUND),
        ("# Question 1\n# It scans", NOT_FOUND),
        ('"""\n1. take each item\n2. compare it\n"""', NOT_FOUND),
        ("# My algorithm: take each item", NOT_FOUND),
        ("# This is O(n)", NOT_FOUND),
        ("# Take each item, and keep it if it fits", PROMPT),
        (
            "# it looks at every item in turn,\n# and so the time grows with the list's length",
            NOT_FOUND,
        ),
        ("# take each item\nq1, q3 = 1, 3", PROMPT),
    ],
)
def test_an_answer_in_another_answers_comments_goes_to_a_marker(
    handout, comments, expected, rearranges
):
    handout.append(text("def f(): ...", grade_id="f", solution=True) | {"cell_type": "code"})
    cells = work(handout, QUESTION)
    cells[-1]["source"] = f"{comments}\ndef f():\n    return 1"
    assert restored(cells, handout, rearranges)["then"]["source"] == expected


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Q1: It scans.\nQ2: It stops.", NOT_FOUND),
        ("It stops.\nQ1: It scans.", NOT_FOUND),
        ("It stops.\n\nThe other one scans.", NOT_FOUND),
        ("It stops. Q1: It scans.", NOT_FOUND),
        ("Q2: It stops.", PROMPT),
    ],
)
def test_two_answers_in_one_cell_send_a_blank_one_to_a_marker(handout, typed, expected):
    cells = work(handout, QUESTION)
    cells[-1]["source"] = typed
    assert restored(cells, handout)["why"]["source"] == expected


@pytest.mark.parametrize("rearranges", [False, True])
def test_an_option_that_is_chosen_by_deleting_the_others_reaches_a_marker(handout, rearranges):
    chosen = QUESTION.replace("(a)\n", "")
    cells = restored(work(handout, chosen), handout, rearranges)
    assert cells["why"]["source"] == NOT_FOUND and chosen in cells


@pytest.mark.parametrize(
    ("place", "typed", "expected"),
    [
        (0, "Name: A. Student, number 123", PROMPT),
        (0, "1. It scans.\n2. It stops.", NOT_FOUND),
        (0, "Answer 1: It scans.", NOT_FOUND),
        (0, "I could not type in the boxes, but I think that it scans.", NOT_FOUND),
        (1, "It scans.", NOT_FOUND),  # just above the question
        (1, "**Name:** A. Student\nStudent number: 123", PROMPT),
        (1, "Number: 5", NOT_FOUND),
        (6, "Q1: It scans.", NOT_FOUND),
        (6, "O(n)", NOT_FOUND),  # below the task
        (6, "Name: merge sort", NOT_FOUND),
        (6, "Student number: 123", PROMPT),
        (0, "A. Student, 123", PROMPT),
        (0, "log n", NOT_FOUND),
        (0, "![1](attachment:1.png)", NOT_FOUND),
    ],
)
def test_text_far_from_a_blank_answer_may_be_that_answer(handout, place, typed, expected):
    handout[:] = [text("# Lab"), *handout, text("Draw it.", grade_id="draw", task=True, points=1)]
    cells = copy.deepcopy(handout)
    cells.insert(place, text(typed))
    assert restored(cells, handout)["why"]["source"] == expected


@pytest.mark.parametrize("rearranges", [False, True])
@pytest.mark.parametrize("handout", ["unlocked"], indirect=True)
def test_a_typo_that_was_corrected_after_release_changes_nothing(handout, rearranges):
    cells = work(handout, QUESTION.replace("slow", "slwo"))
    cells[2]["source"] = "And thenn?"
    draft = Draft(cells, handout, rearranges=rearranges)
    restore_cells(draft)
    assert [cell["source"] for cell in draft.cells()] == [cell["source"] for cell in handout]
    assert not draft.notes


@pytest.mark.parametrize("rearranges", [False, True])
@pytest.mark.parametrize(
    ("given", "typed"),
    [("increasing", "decreasing"), ("minimum", "maximum"), ("LIFO", "FIFO"), ("BFS", "BST")],
)
def test_a_word_that_is_changed_in_the_question_is_no_typo(handout, given, typed, rearranges):
    handout[0]["source"] = f"Correct this:\n\nIt is {given}."
    cells = restored(work(handout, f"Correct this:\n\nIt is {typed}."), handout, rearranges)
    assert cells["why"]["source"] != PROMPT
    assert any(typed in cell["source"] for cell in cells.values())


@pytest.mark.parametrize("rearranges", [False, True])
def test_a_blank_answer_may_be_in_a_document(handout, rearranges):
    cells = work(handout, QUESTION, prompt="It scans.")
    draft = Draft(cells, handout, rearranges=rearranges, documents=["mine.docx"])
    restore_cells(draft)
    texts = [cell["source"] for cell in draft.cells()]
    assert texts == [QUESTION, "It scans.", "And then?", NOT_FOUND]
    assert draft.notes[-1] == "cell then may be answered in mine.docx"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("print('It looks at each item of the list')", NOT_FOUND),
        ("print('done')", PROMPT),
        ("[x for x in items if x not in seen]", PROMPT),
    ],
)
def test_a_sentence_in_a_distant_scratch_cell_may_be_an_answer(handout, code, expected):
    cells = [*work(handout, QUESTION), notebook.new_cell("code", code)]
    cells[3]["source"] = "It stops."
    assert restored(cells, handout)["why"]["source"] == expected


def test_one_sentence_in_the_code_before_a_question_may_answer_it(handout):
    handout.insert(0, text("def f(): ...", grade_id="f", solution=True) | {"cell_type": "code"})
    cells = copy.deepcopy(handout)
    cells[0]["source"] = "def f():\n    return 1  # For an empty list it gives 1, as it stops"
    assert restored(cells, handout)["why"]["source"] == NOT_FOUND


def test_words_typed_into_a_task_are_kept_below_it(handout):
    handout.append(text("Draw it.", grade_id="draw", task=True, locked=True, points=1))
    cells = copy.deepcopy(handout)
    cells[-1]["source"] += "\nA tree."
    assert [*restored(cells, handout)][-2:] == ["draw", "A tree."]


def test_a_helper_that_the_program_uses_is_no_written_answer(handout):
    helper, caller = "def half(x):\n    return x / 2  # exactly", "half(2)"
    cells = [notebook.new_cell("code", caller), *work(handout, QUESTION)]
    cells.insert(3, notebook.new_cell("code", helper))
    assert restored(cells, handout)["why"]["source"] == PROMPT


@pytest.mark.parametrize("rearranges", [False, True])
@pytest.mark.parametrize("labels", [{}, {"grade_id": "data", "locked": True}])
@pytest.mark.parametrize("place", [1, 2])
@pytest.mark.parametrize("added", ["", "\n# It scans.", "  # It scans.", "\nprint('It scans.')"])
@pytest.mark.parametrize("given", ["# Some data\ndata = [1, 2]", "def f(x):\n    return x"])
def test_words_added_to_given_code_reach_a_marker(handout, given, added, place, labels, rearranges):
    handout.insert(place, text(given, **labels) | {"cell_type": "code"})
    handout.append(notebook.new_cell("code", "f(1)"))
    cells = copy.deepcopy(handout)
    cells[place]["source"] += added
    cells = restored(cells, handout, rearranges)
    assert cells["why"]["source"] == (NOT_FOUND if added else PROMPT)
    assert sum("It scans." in cell["source"] for cell in cells.values()) == bool(added)


@pytest.mark.parametrize("rearranges", [False, True])
def test_a_line_cut_from_a_question_is_not_said_to_be_the_students(handout, rearranges):
    draft = Draft(work(handout, f"{QUESTION}\nHint: count."), handout, rearranges=rearranges)
    restore_cells(draft)
    assert [note for note in draft.notes if "why" in note] == [f"cell why {FROM_QUESTION}"]


@pytest.mark.parametrize("handout", ["unlocked"], indirect=True)
def test_a_question_that_is_split_in_two_is_no_answer(handout):
    cells = work(handout, "Why is it slow?", "(a)\n(b)")
    assert restored(cells, handout)["why"]["source"] == PROMPT


def test_an_earlier_handouts_question_is_no_answer(handout):
    cells = work(handout, "Why is this so slow?")
    if labels := notebook.labels(cells[0]):
        labels["checksum"] = notebook.checksum(cells[0])
    assert restored(cells, handout)["why"]["source"] == (PROMPT if labels else NOT_FOUND)


def test_a_question_that_is_typed_over_is_given_to_no_answer(handout):
    cells = work(handout, QUESTION)
    cells[2]["source"] = "It stops."
    cells = restored(cells, handout)
    assert cells["why"]["source"] == cells["then"]["source"] == NOT_FOUND and "It stops." in cells


def test_given_code_and_scratch_cells_hide_no_answer(handout):
    handout.insert(1, notebook.new_cell("code", "data = [1, 2]"))
    cells = copy.deepcopy(handout)
    cells[0]["source"] += "\nIt scans."
    cells += [notebook.new_cell("code", "len(data)"), text("It stops.")]
    cells = restored(cells, handout)
    assert (cells["why"]["source"], cells["then"]["source"]) == (NOT_FOUND, "It stops.")
    assert {"It scans.", "len(data)"} <= cells.keys()


def test_a_plain_answer_in_its_own_cell_stands_and_no_text_is_lost(handout):
    cells = restored(work(handout, f"{QUESTION}\nIt scans.", prompt="See above."), handout)
    assert cells["why"]["source"] == "See above." and "It scans." in cells


def test_the_next_question_is_no_part_of_an_answer(handout):
    cells = work(handout, f"{QUESTION}\nIt scans.")
    cells[2]["source"], cells[3]["source"] = "And then?\nIt stops.", "See above."
    assert restored(cells, handout)["why"]["source"] == "It scans."


@pytest.mark.parametrize("rearranges", [False, True])
@pytest.mark.parametrize(("name", "link"), [("image.png", "image.png"), ("a b.png", "a%20b.png")])
def test_two_pictures_of_one_name_are_both_kept(handout, name, link, rearranges):
    cells = work(handout, f"{QUESTION}\n![1](attachment:{link})", f"![2](attachment:{link})")
    cells[0]["attachments"], cells[1]["attachments"] = ({name: {"image/png": n}} for n in "12")
    answer = restored(cells, handout, rearranges)["why"]
    assert answer["source"] == f"![1](attachment:{link})\n\n![2](attachment:_{link})"
    assert answer["attachments"] == {name: {"image/png": "1"}, f"_{name}": {"image/png": "2"}}
