import pytest

from m269_coach.findings.places import where_to_change


@pytest.mark.parametrize(
    ("after", "said"),
    [
        ("a B c d e", ""),
        ("a c d e", ""),
        ("a b new c d e", "adds"),
        ("a e c d e", ""),
        ("b c a d e", "moves"),
        ("b c a d E", "moves"),
        ("a d c b e", "moves"),
    ],
)
def test_a_change_that_puts_a_line_beside_a_right_one_says_so(after, said):
    text = where_to_change([2], [], "\n".join("abcde"), after.replace(" ", "\n"), is_whole=True)
    assert text.partition("case.")[2] == (said and f" The change that we found {said} code.")


def test_only_a_fix_of_one_line_goes_without_a_warning_about_right_lines():
    def warns(lines, is_whole):
        return "looks right" in where_to_change(lines, [], "a", "b", is_whole=is_whole)

    assert warns([1, 2], True) and warns([1], False) and not warns([1], True)
