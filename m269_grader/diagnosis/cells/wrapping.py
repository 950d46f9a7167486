"""Making a cell that works out variables into a function, since only functions can be edited.

A *wrapped* cell is the body of a function whose parameters are the variables from above, and which
returns those that the test needs.
"""

import ast
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from m269_coach.fixes.bench import Snippet, Start
from m269_coach.fixes.size import Hunk, hunks, with_hunks
from m269_grader.analysis import notebook
from m269_grader.analysis.statements import IMPORTS, free_names, needed
from m269_grader.analysis.subjects import set_by
from m269_grader.recording.statements import WRAPPER
from m269_grader.scoring.program import PlacedStatement
from m269_grader.scoring.trial import Trial
from m269_util import Case

SETUP = "from copy import deepcopy"  # which a wrapped cell's `call` needs
ONLY_SHOW = ("head", "tail", "info", "describe", "plot", "sample", "show")


class Wrapped(NamedTuple):
    """One cell as a function.

    Attributes:
        cell: Its own text.
        own: The function, after the code that it needs.
        model: Likewise for the model answer's cell, if there is one.
        call: Code that calls it on copies of the variables.
        lead: Code that sets the variables from that, and then runs the cells below.
        uses: The names that all this needs.
    """

    cell: str
    own: Start
    model: Start | None
    call: str
    lead: str
    uses: list[str]

    def leading(self, cases: Iterable[Case]) -> list[Case]:
        """Return some cases about the variables, so that each works those out first."""
        return [replace(case, code=f"{self.lead}\n{case.code}") for case in cases]

    def unwrapped(self, edited: str) -> str:
        """Return the cell with the changes that have been made to its function."""
        changes = [
            Hunk(max(start - 1, 0), max(end - 1, 0), [line.removeprefix("    ") for line in new])
            for start, end, new in hunks(self.own.text, edited)
        ]
        return with_hunks(self.cell, changes)


def making(trial: Trial) -> list[PlacedStatement]:
    """Return the student's statements that work out a variable, and no other tested answer."""
    code = [*filter(_may_change_data, trial.program.before(trial.name))]
    found = needed(code, {trial.name}, trial.program.tasks - {trial.name})
    found = [s for s in found if not (s.is_given or isinstance(s.node, IMPORTS))]
    last = max((s.part for s in found if trial.name in set_by(s)), default=-1)
    return [s for s in found if s.part <= last or set_by(s)]


def _may_change_data(statement: PlacedStatement) -> bool:
    """Tell whether a statement may set or change a variable, and doesn't only show or test it."""
    if set_by(statement):
        return True
    match statement.node:
        case ast.Expr(ast.Call(ast.Attribute(_, method))):
            return method not in ONLY_SHOW
    return not isinstance(statement.node, ast.Expr | ast.Assert)


def _working(code: Iterable[PlacedStatement]) -> list[PlacedStatement]:
    """Return the statements that may change data, but for imports."""
    return [s for s in code if s.node and _may_change_data(s) and not isinstance(s.node, IMPORTS)]


def wrap(trial: Trial, part: int) -> Wrapped | None:
    """Return one part of the program behind a variable as a function, if it does anything."""
    program, answers, code = trial.program, trial.answers, _working(trial.statements)
    inside, below = [s for s in code if s.part == part], [s for s in code if s.part > part]
    if not inside:
        return None
    label = notebook.grade_id(program.parts[part].cell)
    twins = [at for at, x in enumerate(answers.parts) if notebook.grade_id(x.cell) == label]
    model = _working(s for s in answers.statements if label and s.part in twins)
    read_inside, read_below = free_names(inside) | free_names(model), free_names(below)
    wanted = {*read_inside, *read_below, *trial.check.uses}
    above = [s for s in program.before(trial.name) if s.part < part or isinstance(s.node, IMPORTS)]
    above = needed([s for s in above if s.node and _may_change_data(s)], wanted, trial.stand_ins)
    data = {name for s in above if not s.is_code for name in s.binds} | {*trial.stand_ins}
    parameters, made = sorted(data & read_inside), {name for s in inside for name in set_by(s)}
    results = sorted(made & {trial.name, *trial.check.uses, *read_below}) or [trial.name]
    given = [*trial.stand_in_code, *(s.text for s in above), *trial.stand_in_code]

    def start(body: Sequence[PlacedStatement]) -> Start:
        """Return some statements as the function, after the code that it needs."""
        text = _as_function(parameters, results, body)
        return Start((*(Snippet(each, True) for each in given), Snippet(text)), len(given), text)

    call = f"{WRAPPER}({', '.join(f'deepcopy({name})' for name in parameters)})"
    return Wrapped(
        cell=program.python(part),
        own=start(inside),
        model=start(model) if model else None,
        call=call,
        lead="\n".join([f"[{', '.join(results)}] = {call}", *(s.text for s in below)]),
        uses=sorted(wanted),
    )


def _as_function(parameters: list[str], results: list[str], code: Sequence[PlacedStatement]) -> str:
    """Return some statements of a cell as a function. Each line is one further down than it was."""
    lines = [""] * code[-1].end
    for statement in code:
        lines[statement.start : statement.end] = [f"    {x}" for x in statement.text.split("\n")]
    header = f"def {WRAPPER}({', '.join(parameters)}):"
    return "\n".join([header, *lines, f"    return [{', '.join(results)}]"])
