from m269_grader.diagnosis.canonical import Canonical

MINE = '''\
def total(numbers):
    """Add them up."""
    so_far = 1  # start here

    # go through them
    for each in numbers:
        so_far += each
    return so_far'''
THEIRS = "def total(xs):\n    t = 1\n    for x in xs:\n        t += x\n    return t"


def test_code_that_differs_only_in_names_and_comments_has_one_form():
    assert Canonical(MINE, []).text == Canonical(THEIRS, []).text
    assert Canonical(MINE.replace("= 1", "= 0"), []).text != Canonical(THEIRS, []).text


def test_a_change_comes_back_in_the_students_own_text():
    form = Canonical(MINE, [])
    assert form.as_typed(form.text) == MINE
    assert form.as_typed(form.text.replace("= 1", "= 0")) == MINE.replace("= 1", "= 0")
    assert form.as_typed(form.text.replace("+=", "-=")) == MINE.replace("+=", "-=")


def test_a_name_that_is_also_in_a_string_or_is_an_attribute_is_kept():
    text = "def f(count, key):\n    return 'key', key, count, [].count(1)"
    assert Canonical(text, []).text == text
