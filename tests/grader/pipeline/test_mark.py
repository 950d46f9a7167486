"""From notebooks to results, with no course written."""

from tests import tiny


def test_a_helpers_mistake_is_named_fixed_and_charged_once(runner, tiny_built):
    works = {"right": tiny.work(tiny_built), "wrong": tiny.work(tiny_built, largest=tiny.FROM_ZERO)}
    right, wrong = tiny.results(runner, tiny_built, works).values()
    assert [result.score for result in [*right.values(), *wrong.values()]] == [4, 4, 2, 4]
    assert wrong["largest"].findings[0].topic == "the search starts from 0"
    assert wrong["largest"].fix.lines == [2] and wrong["spread"].followed == ["largest"]
