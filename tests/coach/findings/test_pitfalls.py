import pytest

from m269_coach.findings import in_code, pitfalls
from m269_coach.findings.evidence import Evidence, OwnCode

LEAP = OwnCode("leap", "def leap(year): return year % 4 == 0")


def function(body):
    return OwnCode("f", "def f(x, xs):\n    " + body.replace("\n", "\n    "))


def said(body):
    return [(each.lines, each.text) for each in pitfalls.findings([function(body), LEAP])]


@pytest.mark.parametrize(
    ("body", "line", "words"),
    [
        ("x + 1", 2, "works out `x + 1`, and then does nothing"),
        ("x.strip()", 2, "works out `x.strip()`"),
        ("sorted(xs)", 2, "works out `sorted(xs)`"),
        ("return ValueError('no')", 2, "has `return` before `ValueError`, which doesn't raise it"),
        ("xs.sort", 2, "names `sort`, but has no brackets"),
        ("if not leap: x = 1", 2, "tests `leap` itself"),
        ("if x.isdigit: x = 1", 2, "tests `isdigit` itself"),
        ("for x in xs:\n    if x: return 1\n    else: return 2", 4, "the loop of line 2"),
        ("if x == 'a' or 'b': x = 1", 2, "`'b'` by itself after `or`"),
        ("if x != '1' or x != '2': x = 1", 2, "always true, as `x` can't equal two"),
        ("if xs and x == 1 and x == 2: x = 1", 2, "never true"),
        ("x = xs = []", 2, "one collection, which `x` and `xs` share"),
        ("xs = [[0] * 3] * x", 2, "repeats one `[0] * 3`"),
        ("xs = dict.fromkeys(xs, [])", 2, "repeats one `[]`"),
    ],
)
def test_a_line_that_cant_work_is_named(body, line, words):
    [(lines, text)] = said(body)
    assert lines == [line] and words in text


@pytest.mark.parametrize(
    "body",
    [
        "xs.sort()",
        "xs.replace(0, 1, inplace=True)",
        "try: x + 1\nexcept TypeError: x = 0",
        "leap = x > 1\nif leap: x = 1",
        "for x in xs:\n    if x: return 1",
        "for x in xs:\n    if x: continue\n    return x",
        "x = x or 'b'",
        "x = xs = 0",
        "x = x != 1 and x != 2, x == 1 or x == 2, x != 1 or xs != 2, x == 1 and x == 1.0",
        "xs = [0] * x, dict.fromkeys(xs, 0)",
    ],
)
def test_its_sound_relative_is_not(body):
    assert said(body) == []


def test_an_attribute_that_hides_a_method_is_named_unless_that_is_a_property():
    text = "class C:\n    def __init__(self): self.size = 0\n    def size(self): return 1"
    [found] = pitfalls.findings([OwnCode("C", text)])
    assert "hides the method" in found.text and found.lines == [2]
    assert not [
        *pitfalls.findings([OwnCode("C", text.replace("def size", "@size.setter\n    def size"))])
    ]


@pytest.mark.parametrize(
    ("lines", "is_fixed", "starts"),
    [([2], True, ["Line"]), ([2], False, ["Line"]), ([3], False, ["This"]), ([3], True, [])],
)
def test_it_is_the_cause_only_if_a_change_at_its_line_helps(lines, is_fixed, starts):
    code = [function("x + 1\nreturn x")]
    evidence = Evidence("f", code, [], helping_lines=lines, is_fixed=is_fixed)
    assert [each.text[:4] for each in in_code.findings(evidence)] == starts


def test_a_chain_of_elif_deeper_than_the_stack_is_no_error():
    assert said("for x in xs:\n    if x: return 1\n" + "    elif x: return 2\n" * 1100) == []
