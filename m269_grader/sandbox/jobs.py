"""Running one job to its end: after a crash, it starts again without the statement at fault."""

import json
from base64 import b64decode
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from m269_grader.checks.result import NotRun
from m269_grader.course.allowances import Allowances
from m269_grader.course.errors import Unreadable
from m269_grader.sandbox.observations import MOST_PRINTED
from m269_grader.sandbox.protocol import WHOLE, Calls, Event, Job, Step, Whole
from m269_grader.sandbox.student import limits

MOST_CRASHES = 20


class ProcessEnd(NamedTuple):
    """How a student's process ended."""

    log: bytes
    status: int | None  # None if we had to end it
    seconds: float


@dataclass
class StepResult:
    """What one step of a job gave."""

    said: list[tuple[Event, str]] = field(default_factory=list)  # a cell's prints and errors
    observed: bytes | NotRun = NotRun.NO_RESULT  # a check's observations
    found: str = ""  # JSON: a task's result, a pasted case's steps, rows, or a whole cell's run
    failed: dict[int, str] = field(default_factory=dict)  # each statement's error, by its number
    stopped: set[int] = field(default_factory=set)  # the statements that never ended by themselves


class Log(NamedTuple):
    """What one process logged."""

    results: list[StepResult]
    has_finished: bool
    last_begun: tuple[int, int, str]  # the step, the statement and its first line


def finish(
    steps: list[Step], allowances: Allowances, start_process: Callable[[Job, float], ProcessEnd]
) -> list[StepResult] | Unreadable:
    """Run a job's steps in a student's process, and after a crash, again without what caused it.

    Return what each step gave, or else the limit that the whole job ran into.
    """
    seconds_left = seconds = _seconds_for(steps) * allowances.time_factor
    observed: dict[int, bytes | NotRun] = {}  # by step. It outlasts a crash, to save repeating it
    crashes: dict[tuple[int, int], str] = {}  # by step and statement
    for _ in range(MOST_CRASHES):
        done = {(at, WHOLE) for at in observed if isinstance(steps[at], Calls)}
        end = start_process(Job(steps, {*crashes, *done}, allowances), seconds_left)
        log = _read_log(end.log, len(steps), observed)
        if log.has_finished:
            return _with_crashes(log.results, crashes, observed)
        seconds_left -= end.seconds
        if seconds_left < 0:
            return _over_the_limit(f"{seconds:.0f} s")
        if len(end.log) >= allowances.file_size:
            return _over_the_limit(f"{allowances.file_mb:g} MB of results")
        step, statement, line = log.last_begun
        observed[step] = how = _how_it_ended(end.status)
        crashes[step, statement] = f"This {how.value}: {line}"
    return _over_the_limit(f"{MOST_CRASHES} endings or freezes of Python")


def _seconds_for(steps: list[Step]) -> float:
    """Return the processor time that a job of these steps may take in all."""
    groups = [group for step in steps if isinstance(step, Calls) for group in step.groups]
    cells = [step for step in steps if isinstance(step, Whole)]
    for_cases = sum(group.seconds for group in groups)
    return limits.SUBMISSION_SECONDS + for_cases + sum(cell.seconds for cell in cells)


def _over_the_limit(limit: str) -> Unreadable:
    """Return the reason why a submission that ran into this limit has no marks."""
    return Unreadable(f"its code ran into the limit of {limit} for a whole submission")


def _how_it_ended(status: int | None) -> NotRun:
    """Return what an exit status says of a process that didn't finish its job."""
    if status is None:
        return NotRun.FROZE
    if status == limits.OUT_OF_MEMORY:
        return NotRun.OUT_OF_MEMORY
    return NotRun.CRASHED if status < 0 else NotRun.ENDED


def _read_log(log: bytes, steps: int, observed: dict[int, bytes | NotRun]) -> Log:
    """Read a process's log of so many steps, and add its observations to `observed`."""
    results, begun = [StepResult() for _ in range(steps)], (0, WHOLE, "")
    for event, step, statement, text in _entries(log, steps):
        result = results[step]
        if event is Event.FINISHED:
            return Log(results, has_finished=True, last_begun=begun)
        if event is Event.BEGAN:
            begun = step, statement, text[:200]
        elif event is Event.OBSERVED:
            with suppress(ValueError):
                observed[step] = b64decode(text) or NotRun.NOT_DEFINED
        elif event is Event.FOUND:
            result.found = text
        elif event is Event.STOPPED:
            result.stopped.add(statement)
        else:
            result.said.append((event, text[:MOST_PRINTED]))
            if event is Event.FAILED and len(result.failed) < limits.MOST_OUTPUTS:
                result.failed[statement] = text[:MOST_PRINTED]
    return Log(results, has_finished=False, last_begun=begun)


def _with_crashes(
    results: list[StepResult],
    crashes: dict[tuple[int, int], str],
    observed: dict[int, bytes | NotRun],
) -> list[StepResult]:
    """Add to the last process's results what the earlier ones observed, and how they crashed.

    A job starts again in a new process after each crash, so the last log doesn't have everything.
    """
    for (step, statement), text in crashes.items():
        results[step].stopped.add(statement)
        results[step].said.append((Event.FAILED, text))
    for step, result in enumerate(results):
        result.said = result.said[: limits.MOST_OUTPUTS]
        result.observed = observed.get(step, result.observed)
    return results


def _entries(log: bytes, steps: int) -> Iterator[tuple[Event, int, int, str]]:
    """Yield the lines of the log, but not those that student code has scribbled on."""
    for line in filter(None, log.splitlines()):
        with suppress(ValueError, TypeError, RecursionError, OverflowError):
            event, step, statement, text = json.loads(line)
            if 0 <= int(step) < steps:
                yield Event(event), int(step), int(statement), str(text)
