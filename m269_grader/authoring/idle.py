"""Answers that don't try: a constant, an argument, or a copy or slice of one.

To fail as one of them does is no known mistake, and none of them should earn much.
"""

import inspect
import re
from collections import Counter
from collections.abc import Iterator

from m269_coach.cases import is_growth
from m269_grader.checks.check import Check
from m269_grader.checks.result import CheckResult
from m269_util import Function, text_of

MOST_SHARE = 0.2  # of a check's marks
FEW_CASES = 100  # on so few, even more such answers can match a mistake by chance
CONSTANTS = ["None", "[]", "0", "False", "True"]
COPIES = ["{}", "list({})"]
PARTS = ["{}[:1]", "{}[1:]", "{}[:-1]", "{}[::-1]", "sorted({})"]  # these may be the very answer
ENDS = ["{}[0]", "{}[-1]", "min({})", "max({})"]  # likewise, and they may be an honest attempt


def results_for(check: Check, model: Function) -> list[str]:
    """Return what each such answer returns, as Python in the model answer's parameters."""
    if isinstance(model, type):
        return CONSTANTS[:3]
    cases = [case for case in check.marked_cases if not (case.keys or is_growth(case))]
    if not cases:
        return ["None"]
    values = Counter(text_of(case.expected.value) for case in cases)
    shapes = [*COPIES, *PARTS, *(ENDS if len(cases) < FEW_CASES else ENDS[:1])]
    arguments = [
        shape.format(name) for name in inspect.signature(model).parameters for shape in shapes
    ]
    return [*dict.fromkeys([*CONSTANTS, *(text for text, _ in values.most_common(3)), *arguments])]


def answer(name: str, result: str, check: Check, model: Function) -> str:
    """Return a function that only returns `result`, or a class whose methods all do."""
    if not isinstance(model, type):
        parameters = "".join(f"{each}=None, " for each in inspect.signature(model).parameters)
        return f"def {name}({parameters}*_): return {result}"
    code = "\n".join(case.code for case in check.marked_cases)
    names = sorted({*re.findall(r"\.(\w+)\(", code)} - {"__init__"})
    methods = ["def __init__(*args): pass", *(f"def {n}(*args): return {result}" for n in names)]
    return "\n ".join([f"class {name}:", *methods])


def warnings(marked: dict[str, CheckResult], model: Function) -> Iterator[str]:
    """Warn of the answer that earns most without trying, if that is over a fifth of the marks."""
    parameters = [] if isinstance(model, type) else inspect.signature(model).parameters
    shapes = {shape.format(name): shape for name in parameters for shape in [*PARTS, *ENDS]}
    idle = {
        result: each
        for result, each in marked.items()
        if shapes.get(result) not in ENDS and not (each.right and result in shapes)
    }
    result, best = max(idle.items(), key=lambda pair: pair[1].score)
    if best.score > MOST_SHARE * best.out_of:
        earned = " and ".join(
            repr(each.name) for each in best.requirements if each.earned and each.marks
        )
        yield (
            f"as {best.name}, a bare `return {result}` earns {best.score:g} of {best.out_of:g}, "
            f"for {earned}. Work that doesn't try should earn a fifth at most. Add a case that "
            "it fails there, or make the cases that it passes `visible`."
        )
