"""Running one job to its end: after a crash, it starts again without the statement at fault."""

import json
from base64 import b64decode
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from m269_grader.checks.result import NotRun
from m269_grader.course.allowances import Allowances
from m269_grader.course.errors import Unreadable
from m269_grader.sandbox.protocol import WHOLE, Calls, Event, Job, Step, Whole
from m269_grader.sandbox.student import limits

MOST_CRASHES = 20
STATUSES = {None: NotRun.FROZE, limits.OUT_OF_MEMORY: NotRun.OUT_OF_MEMORY}
Ended = tuple[bytes, int | None, float]  # the log, the exit status unless we ended it, the seconds


@dataclass
class Seen:
    """What one step gave: a cell's outputs, or a check's observations."""

    said: list[tuple[Event, str]] = field(default_factory=list)
    observed: bytes | NotRun = NotRun.NO_RESULT
    found: str = ""  # JSON: an experiment's result, a pasted case's steps, rows or outputs
    failed: dict[int, str] = field(default_factory=dict)  # by statement
    stopped: set[int] = field(default_factory=set)  # the statements that never ended by themselves


def finish(
    steps: list[Step], allowances: Allowances, attempt: Callable[[Job, float], Ended]
) -> list[Seen] | Unreadable:
    """Return what each step gave, or else the limit that the whole job ran into."""
    checks = {number: step for number, step in enumerate(steps) if isinstance(step, Calls)}
    allowed = sum(group.seconds for each in checks.values() for group in each.groups)
    allowed += sum(step.seconds for step in steps if isinstance(step, Whole))
    left = whole = (limits.SUBMISSION_SECONDS + allowed) * allowances.time_factor
    observed: dict[int, bytes | NotRun] = {}
    crashes: dict[tuple[int, int], str] = {}
    limit = f"{MOST_CRASHES} endings or freezes of Python"
    for _ in range(MOST_CRASHES):
        done = {(number, WHOLE) for number in checks if number in observed}
        log, status, used = attempt(Job(steps, {*crashes, *done}, allowances), left)
        seen, began = [Seen() for _ in steps], (0, WHOLE, "")
        for event, step, statement, text in _entries(log, len(steps)):
            if event is Event.BEGAN:
                began = step, statement, text[:200]
            elif event is Event.OBSERVED:
                with suppress(ValueError):
                    observed[step] = b64decode(text) or NotRun.NOT_DEFINED
            elif event is Event.FOUND:
                seen[step].found = text
            elif event is Event.STOPPED:
                seen[step].stopped.add(statement)
            elif event is not Event.FINISHED:
                seen[step].said.append((event, text[: limits.MOST_PRINTED]))
                if event is Event.FAILED and len(seen[step].failed) < limits.MOST_OUTPUTS:
                    seen[step].failed[statement] = text[: limits.MOST_PRINTED]
            else:
                for (step, statement), text in crashes.items():
                    seen[step].stopped.add(statement)
                    seen[step].said.append((Event.FAILED, text))
                for step, each in enumerate(seen):
                    each.said = each.said[: limits.MOST_OUTPUTS]
                    each.observed = observed.get(step, each.observed)
                return seen
        if (left := left - used) < 0 or len(log) >= allowances.file_size:
            limit = f"{whole:.0f} s" if left < 0 else f"{allowances.file_mb:g} MB of results"
            break
        step, statement, text = began
        usual = NotRun.CRASHED if (status or 0) < 0 else NotRun.ENDED
        how = observed[step] = STATUSES.get(status, usual)
        crashes[step, statement] = f"This {how.value}: {text}"
    return Unreadable(f"its code ran into the limit of {limit} for a whole submission")


def _entries(log: bytes, steps: int) -> Iterator[tuple[Event, int, int, str]]:
    """Yield the lines of the log, but not those that student code has scribbled on."""
    for line in filter(None, log.splitlines()):
        with suppress(ValueError, TypeError, RecursionError, OverflowError):
            event, step, statement, text = json.loads(line)
            if 0 <= int(step) < steps:
                yield Event(event), int(step), int(statement), str(text)
