"""Model-written code, by a model with no sight of the grader. Its labels are the model's too."""

import linecache
import re
from pathlib import Path

from m269_coach.complexity.growth import GrowthPlan, StepCounts, sizes_for
from m269_coach.complexity.meter import Meter


def samples(name):
    """Return each sample's facts and its code."""
    text = Path(__file__).with_name(f"{name}.txt").read_text(encoding="utf-8")
    return [
        (dict(re.findall(r"(?m)^#### (\w+): ?(.*)$", part)), re.sub(r"(?m)^####.*\n", "", part))
        for part in re.split(r"(?m)^(?=#### name:)", text)[1:]
    ]


def as_cell(code):
    """Run it as a notebook would, and return its names."""
    file, names = f"<cell {hash(code)}>", {"__name__": "__main__"}
    linecache.cache[file] = len(code), None, code.splitlines(keepends=True), file
    exec(compile(code, file, "exec"), names)
    return names


def counted(code, call, setup, at_most, *, prints_are_work=False):
    """Return the steps of a call of some code at each size, and the plan that they are for."""
    plan = GrowthPlan(setup, sizes_for(at_most), at_most, prints_are_work)
    names, run = as_cell(code), StepCounts()
    with Meter().attached() as meter:
        run.measure(call, plan, names, meter)
    names.clear()
    return run, plan
