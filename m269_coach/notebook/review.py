"""What `test` adds, after the rows of one of the exercise's own checks."""

import builtins
from collections.abc import Iterator
from contextlib import suppress

from m269_coach.copying import Reach
from m269_coach.notebook import failures, helping, history
from m269_coach.practice import SECONDS, Attempt, Practice, Tries, exercises, rows_of
from m269_util import SWAPPED, Ending, Report, Row

SECOND_CHANCE = 0.3  # for a function that has been stopped in the table


def review(report: Report) -> None:
    """Add the practice cases, and help with any failure. Another table is left as it is."""
    if not (found := _own_check(report)):
        return
    practice, others = found
    reach = Reach(report.function, practice.uses)
    names = [practice.function, *sorted(reach.globals)]
    report.faults += filter(
        None, (history.unrun(name, report.names) for name in dict.fromkeys(names))
    )
    if report.faults or report.errors or report.is_unattempted:
        return
    seconds = SECOND_CHANCE if any(row.stopped for row in report.rows) else SECONDS
    tries = Tries(practice, report.function)
    attempts = tries.all(seconds, lambda: seconds == SECONDS and report.passes(report.function))
    if tries.breach:
        first = [f"fix {name} first" for name in _breakers(reach, others)]
        report.rows.append(Row("the rule", failure=[*first, "this check would earn no marks"][0]))
        report.rows[-1].notes.append(tries.breach)
    failed = [each for each in attempts if not each.has_passed]
    if not failed and attempts:
        report.errors += _changed_inputs(report, practice)
        report.closing.append(f"It passes {len(attempts)} more practice cases.")
    if not failed and not any(row.failure and row.call for row in report.rows):
        return
    smallest = _smallest(failed, tries) if failed else None
    report.rows += [failures.row_of(smallest, tries)] if smallest else []
    report.faults += [*_overwritten(report, reach)] or _blame(reach, practice, others, seconds)
    if not (report.faults or (smallest and smallest.run)):  # that row says all that we know
        for row in report.rows:
            failures.explain(row, tries)
        last = next(row for row in reversed(report.rows) if row.failure and row.call)
        last.help = [*helping.steps_of(report, tries, attempts, smallest, others)]
    pairs = [(a.outcome.value, a.case.right[0]) for a in failed]
    if any(isinstance(got, tuple) and got[::-1] != right for got, right in pairs):
        for row in report.rows:  # one swapped pair is chance
            row.notes = [each for each in row.notes if each != SWAPPED]


def _own_check(report: Report) -> tuple[Practice, list[Practice]] | None:
    titles = {row.name for row in report.rows}
    for exercise in exercises():
        for each in exercise:
            is_it = (
                each.function == report.name or report.names.get(each.function) is report.function
            )
            if is_it and each.rows and each.rows.keys() <= titles:
                return each, [other for other in exercise if other is not each]
    return None


def _smallest(failed: list[Attempt], tries: Tries) -> Attempt:
    """Return the shortest failure, near enough: a later requirement often fails for an earlier one.

    If something is kept between calls, a case that makes two shows it whatever ran before.
    """
    twice = [each for each in failed if each.case.code.count(f"{tries.practice.function}(") == 2]
    failed = [a for a in twice if tries.kept and "try:" not in a.case.code] or failed
    firsts: list[Attempt] = [*{each.requirement: each for each in reversed(failed)}.values()][::-1]
    sizes = [len(each.case.code) + 5 * len(each.case.keys) for each in firsts]
    return firsts[[size <= 1.6 * min(sizes) for size in sizes].index(True)]


def _overwritten(report: Report, reach: Reach) -> Iterator[str]:
    """Say so if a function that it calls has been given another value."""
    cells = "\n".join(report.names.get("_ih") or [])
    for name, value in reach.names.items():
        was_function = hasattr(builtins, name) or f"def {name}(" in cells
        error = f"'{type(value).__name__}' object is not callable"
        if was_function and any(error in row.failure for row in report.rows):
            yield (
                f"`{name}` is no longer a function, because a cell gave that name another value. "
                "Rename that variable, then choose Kernel > Restart Kernel and Run All Cells."
            )


def _changed_inputs(report: Report, practice: Practice) -> Iterator[str]:
    """Say so if rows fail because a list that they share with the notebook isn't what it was."""
    now, said = rows_of(report.table), set[str]()
    for case, row in [*zip(report.table, report.rows)]:
        shared = [n for n, v in report.names.items() if n[0] != "_" and _is_input(v, case[1:-1])]
        if row.failure and shared and practice.rows.get(row.name) not in (None, "", now[row.name]):
            report.rows.remove(row)  # its result says nothing of the function
            said.add(shared[0])
    for name in sorted(said):
        yield (
            f"the table's input was changed: `{name}` is not what it was. A call of yours may have "
            f"done that. To restore it, run the cell that makes `{name}` again, then the table's, "
            "or choose Kernel > Restart Kernel and Run All Cells"
        )


def _is_input(value: object, inputs: object) -> bool:
    assert isinstance(inputs, list | tuple)
    return isinstance(value, list | dict) and any(value is each for each in inputs)


def _breakers(reach: Reach, others: list[Practice]) -> Iterator[str]:
    """Yield the other tasks that this one calls, if they break their own rules."""
    for each in others:
        if each.rules and callable(function := reach.names.get(each.function)):
            (tries := Tries(each, function)).all()
            yield from [each.function] * bool(tries.breach)


def _blame(reach: Reach, own: Practice, others: list[Practice], seconds: float) -> Iterator[str]:
    """Name the first function that this one calls, if it fails its own practice cases."""
    called = {each.__qualname__: each for each in reach.functions} | reach.names
    for each in others:
        if callable(function := called.get(each.function)) and each.cases:
            with suppress(StopIteration):
                first = next(a for a in Tries(each, function).all(seconds) if not a.has_passed)
                is_stub = first.outcome.ending is Ending.UNWRITTEN
                how = "is not attempted yet" if is_stub else "fails its own practice cases"
                yield (
                    f"Fix `{each.function}` first: `{own.function}` calls it, and it {how}. "
                    f"There may be nothing wrong with `{own.function}`."
                )
                return
