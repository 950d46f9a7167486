"""What a student is shown when a visible test fails: its values, the first finding, and help."""

import ast
import re
import sys
import traceback
from contextlib import suppress
from dataclasses import replace

from m269_coach import assertions
from m269_coach.copying import Reach
from m269_coach.findings.calls import in_one_line
from m269_coach.findings.evidence import Evidence, Outcome
from m269_coach.findings.finding import Finding, Kind, in_order
from m269_coach.findings.places import listed
from m269_coach.findings.returns_none import needless_notes
from m269_coach.notebook import diagnosing, helping, history
from m269_coach.practice import PracticeRun
from m269_coach.recorded import Asserted
from m269_coach.watching.briefing import Briefing, Coached, WatchedCell, essence
from m269_util import (
    NO_RETURN,
    Case,
    Names,
    Report,
    Row,
    as_html,
    contrast,
    cut,
    does_nothing,
    frames_of,
    ipython_shell,
    is_only_a_raise,
    row_as_html,
    row_as_text,
)

SECONDS = 1.0  # for the visible tests, when they are run again
WIDTH = 200  # of a value
SWEEPING = {Kind.COUNT, Kind.TRAIT, Kind.NEVER_RIGHT}  # visible tests are too few to show these
TEST_STEPS = 4000  # what a whole test cell is taken to need


def show(
    error: BaseException,
    cell: WatchedCell,
    briefing: Briefing,
    names: Names,
    notes: assertions.Notes,
) -> None:
    """Show, below the error's traceback, what has been found about it."""
    python = ipython_shell().transform_cell(cell.text)
    frames = traceback.walk_tb(error.__traceback__)
    line = next((number for frame, number in frames if frame.f_globals is names), 0)
    statements = assertions.statement_at(tree := ast.parse(python), line)
    code = ast.get_source_segment(python, statements[-1]) if statements else ""
    row = _row(error, cell, notes, code or "")
    if values := assertions.loop_values(tree, line, names):
        row.notes.insert(0, f"It fails when {listed(values)}.")
    tests = {essence(ipython_shell().transform_cell(each.text)) for each in briefing.cells}
    own = names | {"_ih": [each for each in names.get("_ih", []) if essence(each) not in tests]}
    missing = [error.name] if isinstance(error, NameError) and error.name else []
    needed = dict.fromkeys([*cell.subjects, *missing])
    causes = [why for name in needed if (why := history.why_not_in_force(name, own))]
    causes = causes or _unwritten(error, cell, names)
    if not cell.coached:  # it tests variables
        row.notes = [note for note in row.notes if note != NO_RETURN]
    rows = [] if causes else [row]
    suspects = [each for each in cell.coached if callable(names.get(each.name)) and not causes]
    for coached in sorted(suspects, key=lambda each: each.name not in row.call):
        if (found := _help(row, coached, python, briefing, names)) is not None:
            causes = found
            break
    text = "\n".join([*causes, *(line for each in rows for line in row_as_text(each))])
    page = "".join(f"<p><b>{as_html(each)}</b></p>" for each in causes)
    page += "".join(f"<table>{row_as_html(each)}</table>" for each in rows)
    sys.modules["IPython"].display.display({"text/plain": text, "text/html": page}, raw=True)


def _row(error: BaseException, cell: WatchedCell, notes: assertions.Notes, code: str) -> Row:
    """Return the row for the statement that failed, with both values if it compared two."""
    what = f"{type(error).__name__}: {cut(str(error).strip(), WIDTH)}".removesuffix(": ")
    row = Row("this test", code, "that assertion is false" if what == "AssertionError" else what)
    if not (found := notes.behind(error)):
        return row
    frame, (lines, relation, sides) = found
    outermost = next(each for each, _ in frames_of(error) if each.f_globals is frame.f_globals)
    is_in_the_cell = frame.f_code.co_filename == outermost.f_code.co_filename
    yours = cell.sides.get(lines[0]) if is_in_the_cell and relation != assertions.OTHER else None
    texts = [*map(assertions.side_text, sides)]
    if yours is None:
        left, right = contrast(texts[0], texts[1], WIDTH)
        row.failure = f"it compares {left} with {right}"
    else:
        row.failure = " instead of ".join(contrast(texts[yours], texts[1 - yours], WIDTH))
        said = assertions.difference(sides[yours], sides[1 - yours], relation)
        row.notes = [said] if said else []
    return row


def _unwritten(error: BaseException, cell: WatchedCell, names: Names) -> list[str]:
    """Say so if the test has only met a function that is still a stub."""
    last = frames_of(error)[-1][0].f_code
    stubs = [
        name for name in cell.subjects if callable(names.get(name)) and does_nothing(names[name])
    ]
    if isinstance(error, NotImplementedError) and is_only_a_raise(last):
        stubs = [last.co_name]
    return [f"`{name}` is not attempted yet." for name in stubs[:1]]


def _help(
    row: Row, coached: Coached, python: str, briefing: Briefing, names: Names
) -> list[str] | None:
    """Add the steps of help to a row, and return the first cause, or None if this code passes."""
    function, whole = names[coached.name], Case(python, Asserted(TEST_STEPS))
    uses = [name for name in re.findall(r"[^\W\d]\w*", python) if name in names]
    run = PracticeRun(briefing.practice(coached, [*coached.visible, whole], uses), function)
    outcomes = run.run_all(SECONDS)
    if not (failed := [each for each in outcomes if not each.has_passed]):
        return None
    others = briefing.others(coached)
    report = Report(function, coached.name, [], [], [], names, [], [row])
    if outside := diagnosing.outside(report, run.reach, others, SECONDS):
        return [outside[0].text]
    shown = _to_follow(failed[0], row, run)
    evidence = Evidence(
        coached.name, diagnosing.own_code(run, others), outcomes, starts_afresh=False
    )
    found = _place(report, run, evidence)
    evidence = replace(
        evidence,
        shown=shown,
        helping_lines=[line for place, _ in found for line in place.lines],
        is_fixed=any(is_whole for _, is_whole in found),
    )
    inside = [each for each in diagnosing.inside(evidence, run, []) if each.kind not in SWEEPING]
    findings = in_order([*(place for place, _ in found), *inside])
    causes = [each for each in findings if each.kind is not Kind.PLACE][:1]
    row.help = [*helping.steps_of([x for x in findings if x not in causes], evidence, run)]
    is_explained = any(each.kind is Kind.NO_RESULT for each in findings)
    needless = needless_notes(evidence.code, row.call, is_explained=is_explained)
    row.notes = [note for note in row.notes if note not in needless]
    call = in_one_line(shown.case.code)
    is_in_sight = re.sub(r"[\s'\"]", "", call) in re.sub(r"[\s'\"]", "", row.call)
    if not (is_in_sight or isinstance(shown.case.expected, Asserted)):
        row.help = [_naming(step, call) for step in row.help]
    return [each.text for each in causes]


def _naming(step: tuple[str, str], call: str) -> tuple[str, str]:
    """Return a step of help that quotes the call which it follows, if it follows one."""
    title, page = step
    return title, f"<p>{as_html(f'`{call}`')}</p>{page}" if "call" in title else page


def _to_follow(failed: Outcome, row: Row, run: PracticeRun) -> Outcome:
    """Return the failure whose steps are shown. One statement is easier to follow than its cell."""
    if not isinstance(failed.case.expected, Asserted):
        return failed
    with suppress(SyntaxError):  # it is part of a longer statement
        ast.parse(row.call)
        [alone] = run.try_cases([Case(row.call, Asserted())], SECONDS)
        if not alone.has_passed and alone.seen.error == failed.seen.error:
            return alone
    return failed


def _place(report: Report, run: PracticeRun, evidence: Evidence) -> list[tuple[Finding, bool]]:
    """Search for a change that helps. Return its finding, and whether it is a whole fix."""
    if not (run.practice.searches and Reach(report.function).is_pure):
        return []
    from m269_coach.notebook import fixing  # not every handout has it

    fix = fixing.find(report, run, evidence)
    return [(fix.finding(evidence.name), fix.is_whole)] if fix else []
