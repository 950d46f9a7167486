"""Which versions are still the student's own code."""

import pytest

from m269_coach.fixes.trying import Screener, Version
from m269_util import Caller
from tests.coach.fixes.slips import cases_from, task_for

START = """\
def f(xs):
    out = {}
    for x in xs:
        n = len(xs) - 7
        out[n] = str(x) * 3
    return """


@pytest.mark.parametrize(("source", "is_own"), [("out", True), ("xs", False)])
def test_a_long_new_line_must_go_on_using_their_work(source, is_own):
    wrong = f"{START}out"
    changed = f"{START}{{k: sum(y * y for y in xs if y < k) for k in {source}}}"
    screener = Screener(task_for(wrong, cases_from(wrong, ["f([])"])), Caller({}))
    assert screener.is_small(Version(0, [wrong, changed])) == is_own
