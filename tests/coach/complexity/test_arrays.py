"""Work on NumPy's arrays and pandas' tables costs by their size."""

import pytest

from m269_coach.complexity.meter import Meter
from tests.samples import as_cell, counted

N = 10_000
NOISE = 500  # the lines of the standard library that pandas runs
CELL = """\
import numpy as np, pandas as pd
def inputs(n):
    a = np.arange(n)
    return a, a % 2 == 0, a.reshape(-1, 2).copy(), pd.Series(a), pd.DataFrame(dict(x=a, y=a))
def f(a, mask, grid, series, table):
    {body}
"""
BY_SIZE = [
    *("a == 0", "0 < a", "a + 1", "a / 2", "a % 2", "a @ a", "-a", "~mask", "abs(a)", "a += 1"),
    *("-1 in a", "a[mask]", "a[range(len(a))]", "grid[mask[::2], 0]", "a[:] = 0", "a[mask] = 0"),
    *("a.sum()", "a.tolist()", "a.copy()", "np.count_nonzero(mask)", "np.add.reduce(a)"),
    *("np.append(a, 1)", "np.concatenate([a, a])", "np.zeros(len(a))", "np.sum(a=a)"),
    *("sum(a)", "list(a)", "any(a < 0)", "series == 0", "series.sum()", "series[mask]"),
    *("table.loc[mask, 'x']", "table.groupby('x').size()", "table['z'] = 0"),
    *("table.loc[len(table)] = [0, 0]", "wanted = 1; table.query('x == @wanted')"),
]
CONSTANT = [
    *("len(a), a.shape, a.size, np.shape(a)", "a[5] + a[-1] > 0", "a[a[5]]", "a[5] += 1"),
    *("a[1:], a[::-1], grid[1:, 0], grid.T, a.reshape(-1, 2), np.asarray(a)", "a[:3].sum()"),
    *("a[[1, 2]]", "a.item(5)", "int(a[5])", "grid[5, 1] = 0", "np.sqrt(4)", "np.add.at(a, 1, 1)"),
    *("np.searchsorted(a, 5)", "next(zip(a, a))", "series[5], series.iloc[5]", "5 in series"),
    *("table['x'], table.shape, table.at[5, 'x'], table.iloc[1:]", "table.at[5, 'x'] = 0"),
]


def steps_of(body):
    names = as_cell(CELL.format(body=body))
    names["f"](*names["inputs"](20))  # the first use may import something
    inputs = names["inputs"](N)
    with Meter().attached() as meter, meter.counting(10**6, fully=True) as steps:
        names["f"](*inputs)
    assert not meter.unknown.total()
    return steps.total()


@pytest.mark.parametrize("body", BY_SIZE)
def test_work_on_a_whole_array_costs_its_size(body):
    assert N / 2 <= steps_of(body) <= 20 * N


@pytest.mark.parametrize("body", CONSTANT)
def test_an_item_or_a_view_costs_nothing(body):
    assert steps_of(body) < NOISE


def test_sorting_an_array_costs_n_log_n():
    assert steps_of("np.sort(a)") > 13 * N


@pytest.mark.parametrize("scan", ["(a == 0).sum()", "len(table[table['x'] == 0])"])
def test_a_scan_is_linear_and_not_constant(scan):
    for rate in ("1", "n"):
        code = CELL.format(body=f"return int({scan})")
        counts, plan = counted(code, "f(*given)", "given = inputs(2 * n)", rate)
        assert counts.is_within(plan) == (rate == "n") and not counts.unseen


@pytest.mark.parametrize(
    ("work", "within", "beyond"),
    [
        ("np.convolve(range(n), range(n))", "n**2", "n"),
        ("np.correlate(range(n), [1, 2, 3])", "n", "1"),
        ("np.dot([[1] * n] * n, [[1] * n] * n)", "n**3", "n**2"),
        ("np.matmul([[1] * n] * n, [1] * n)", "n**2", "n"),
        ("np.linalg.inv(np.eye(n))", "n**3", "n**2"),
    ],
)
def test_products_cost_more_than_their_items(work, within, beyond):
    for rate in (within, beyond):
        counts, plan = counted(f"import numpy as np\ndef f(n): {work}", "f(n)", "", rate)
        assert (counts.is_within(plan) and not counts.unseen) == (rate == within)
