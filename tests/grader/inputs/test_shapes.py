"""Values that are like some examples."""

from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from m269_grader.inputs.shapes import Shape

LEAVES = (
    st.none() | st.booleans() | st.integers(-9, 9) | st.floats(-9, 9) | st.text("ab 1", max_size=3)
)
VALUES = st.recursive(
    LEAVES | st.sets(LEAVES, max_size=3),
    lambda inner: (
        st.lists(inner, max_size=5)
        | st.lists(inner, max_size=3).map(tuple)
        | st.dictionaries(LEAVES, inner, max_size=3)
    ),
    max_leaves=12,
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(VALUES, min_size=1, max_size=6))
def test_any_plain_examples_are_allowed_and_can_be_varied(examples):
    shape, random = Shape(examples), Random(0)
    for value in examples:
        assert shape.allows(value)
        others = [*shape.boundaries(value), shape.longer(value, random)]
        others += [shape.varied(value, random) for _ in range(10)]
        assert all(type(each) in shape.types for each in filter(shape.allows, others))


def test_a_tree_of_dictionaries_is_varied_at_any_depth():
    trees = [{"a": 1}, {"a": 2, "d": {"b": 7}}, {"d": {"e": {"a": 3}, "b": 5}}, {}]
    shape, random = Shape(trees), Random(0)
    new = [each for _ in range(200) if shape.allows(each := shape.varied(trees[2], random))]
    assert any(isinstance(tree.get("d"), dict) and tree["d"].get("b") in (4, 6) for tree in new)
