"""Which answer a test cell's failure follows from, and any cell that stopped before making it."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from m269_coach.findings import syntax_advice
from m269_coach.findings.finding import Finding, Kind
from m269_coach.findings.stubs import is_stub
from m269_coach.fixes.syntax import error_in
from m269_grader.analysis import notebook
from m269_grader.analysis.authorship import statements_of
from m269_grader.analysis.notebook import Cell
from m269_grader.analysis.subjects import answered_in, set_by
from m269_grader.diagnosis.cells.inquiry import Inquiry
from m269_grader.sandbox.protocol import CellError, Place
from m269_grader.sandbox.runner import Experiment
from m269_grader.scoring.cell_scores import RanCell, error_with_lines, was_stopped
from m269_grader.scoring.trial import Trial

MOST_SUSPECTS = 6


class Blame(NamedTuple):
    """Where to look, for one test cell.

    Attributes:
        culprit: The answer to diagnose, if there is one.
        trial: The test, with right answers standing in for any others that are wrong.
        faulty: Those of the others that have failed their own tests above.
        would_pass: Whether the cell passes with right ones in place of those.
        also: The cell's other subjects that must be right too, before it passes.
    """

    culprit: str
    trial: Trial
    faulty: tuple[str, ...] = ()
    would_pass: bool = False
    also: tuple[str, ...] = ()


def blame(inquiry: Inquiry, test: Trial, known: Collection[str]) -> Experiment[Blame]:
    """Find the answer at fault, by trying right ones in place of each. `known` ones are wrong."""

    def passes_with(*names: str) -> Experiment[bool]:
        """Tell whether the cell passes if these answers are right."""
        return test.name in (yield from inquiry.passing(replace(test, stand_ins=names)))

    used = [*test.answers_needed, *sorted(test.names_reached - {*test.check.subjects})]
    faulty = (*dict.fromkeys(name for name in used if name in known),)
    if faulty and (yield from passes_with(*faulty)):
        for name in faulty[:MOST_SUSPECTS] if faulty[1:] else ():
            if (yield from passes_with(name)):
                return Blame("", test, (name,), would_pass=True)
        return Blame("", test, faulty, would_pass=True)
    given, subjects = replace(test, stand_ins=faulty), test.check.subjects[-MOST_SUSPECTS:]
    unproven = [name for name in test.answers_needed if name not in known]
    if unproven and (yield from passes_with(*faulty, *unproven)):
        for name in unproven[-MOST_SUSPECTS:]:
            if (yield from passes_with(*faulty, name)):
                return Blame(name, given, faulty)
    if len(subjects) < 2:
        return Blame("".join(subjects), given, faulty)
    for name in subjects:  # a helper comes before its callers, whose stand-ins would hide it
        if (yield from passes_with(*faulty, name)):
            return Blame(name, given, faulty)
    wrong = []
    for name in subjects if (yield from passes_with(*faulty, *subjects)) else ():
        if not (yield from passes_with(*faulty, *(x for x in subjects if x != name))):
            wrong.append(name)
    if not wrong:
        return Blame(subjects[0], given, faulty)
    others = (name for name in subjects if name not in _made_with(test, wrong[0]))
    return Blame(wrong[0], replace(test, stand_ins=(*faulty, *others)), faulty, also=(*wrong[1:],))


def _made_with(test: Trial, name: str) -> set[str]:
    """Return a name and, for a variable, the others of its cell. A fix must mend those too."""
    own = [s for s in test.answers.before(test.name) if not s.defines]
    parts = [s.part for s in own if name in set_by(s)]
    return {name, *(other for s in own if s.part in parts[-1:] for other in set_by(s))}


def is_unattempted(test: Trial, name: str) -> bool:
    """Tell whether all that should give an answer its value is still as it was handed out."""
    program, model = test.program, test.answers
    cells = [part.cell for part in model.parts[: model.places[test.name]]]
    ids = [notebook.grade_id(c) for c in cells if notebook.is_answer(c) and name in answered_in(c)]
    own = [part.cell for part in program.parts if notebook.grade_id(part.cell) in ids[-1:]]
    setting = [s for s in program.before(test.name) if name in s.binds and not s.is_given]
    if setting and setting[-1].defines and is_stub(setting[-1].node):
        return "NotImplementedError" in setting[-1].text or any(map(notebook.is_as_labelled, own))
    elsewhere = [s for s in setting if not notebook.grade_id(program.parts[s.part].cell)]
    is_added = any(s.text.strip() not in test.scheme.given_code for s in elsewhere)
    return bool(own) and _is_blank(own[0]) and not is_added


def _is_blank(cell: Cell) -> bool:
    """Tell whether an answer cell is as it was handed out, or has only a stub's `raise`."""
    code = [statement.text for statement in statements_of(cell)]
    is_stub_only = len(code) == 1 and code[0].startswith("raise NotImplementedError")
    return is_stub_only or notebook.is_as_labelled(cell)


def stopped_cells(inquiry: Inquiry, test: Trial) -> Iterator[Finding]:
    """Yield the first cell above a test that stopped before it had made what the test needs."""
    program, needs = test.program, test.statements
    wanted = {*test.check.depends_on}.union(*(s.reads for s in needs)) - {*test.stand_ins}
    for at, ran in enumerate(inquiry.run.cells[: program.places[test.name]]):
        if not ran.error or notebook.is_check(ran.cell):
            continue
        later = [s for s in program.before(test.name) if s.part > at and s.node]
        made_later = {
            name for s in later if not inquiry.run.cells[s.part].error for name in s.binds - s.reads
        }
        if lost := sorted(_lost_in(test, at, ran.error) & wanted - made_later):
            names = [name for name in lost if name in test.check.subjects] or lost
            yield _finding(inquiry, at, ran, names[0])
            return


def _lost_in(test: Trial, at: int, error: CellError) -> set[str]:
    """Return the names that a cell would have set, if it hadn't stopped with an error."""
    line = error.places[0].line if error.places and not error_in(test.program.python(at)) else 0
    own = [s for s in test.program.statements if s.part == at]
    done = {name for s in own if s.node and s.end < line for name in set_by(s)}
    label = notebook.grade_id(test.program.parts[at].cell)
    models = [p.cell for p in test.answers.parts if label and notebook.grade_id(p.cell) == label]
    asked = {name for cell in models if notebook.is_answer(cell) for name in answered_in(cell)}
    return {name for s in own if s.end >= line for name in set_by(s)} | asked - done


def _finding(inquiry: Inquiry, at: int, ran: RanCell, name: str) -> Finding:
    """Return the finding for a cell that stopped before it had made `name`."""
    python, cell = inquiry.run.program.python(at), ran.cell["id"]
    is_own = not notebook.is_locked(ran.cell)
    if is_own and (error := error_in(python)) and error.lineno:
        line = "".join(python.split("\n")[error.lineno - 1 :][:1]).strip()[:200]
        what = f"{type(error).__name__}: {error.msg[:200]}".removesuffix(".")
        what += "" if what.endswith("?") else "."
        text = f"The cell of `{name}` has an error in line {error.lineno}, so none of it runs"
        text = f"{text}: `{line}`. {what} {syntax_advice.advice(line)}".strip()
        return Finding(Kind.SYNTAX_ERROR, text, "a syntax error", name, cell, [error.lineno])
    assert ran.error
    shown = inquiry.shown[at].error or (ran.error if was_stopped(ran.error) else None)
    which = f"The cell of `{name}`" if notebook.is_answer(ran.cell) else "A cell above it"
    text = f"{which} stops with an error, before it has made `{name}`."
    text += f" {error_with_lines(shown)}" if shown else ""
    if ran.error.name == "NotImplementedError" and is_own and len(ran.error.places) == 1:
        text += " That line is left from the stub. Delete it, once your own code is in its place."
    topic = f"a cell above it stops with {shown.name if shown else 'an error'}"
    cell, lines = own_line(inquiry, ran.error.places)
    return Finding(Kind.CELL_STOPPED, text, topic, name, cell, lines)


def own_line(inquiry: Inquiry, places: list[Place]) -> tuple[str, list[int]]:
    """Return the innermost of these lines that is the student's, after the id of its cell."""
    program = inquiry.run.program
    templates = inquiry.run.scheme.templates[inquiry.run.stem]["cells"]
    given = {cell["source"] for cell in templates if not notebook.is_answer(cell)}
    for place in reversed(places):
        for at, part in reversed([*enumerate(program.parts)]):
            lines = program.python(at).split("\n")[place.line - 1 :][:1]
            is_own = not notebook.is_locked(part.cell) and part.cell["source"] not in given
            if is_own and place.code and [line.strip()[:200] for line in lines] == [place.code]:
                return part.cell["id"], [place.line]
    return "", []
