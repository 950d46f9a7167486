"""Reading a process's log, and starting again without the statement that ended it."""

import json
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from m269_grader.checks.observation import WHOLE, Calls, Event, Job, Step
from m269_grader.checks.result import NotRun
from m269_grader.course.errors import Unreadable
from m269_grader.student import limits

MOST_CRASHES = 20


@dataclass
class Seen:
    """What one step gave: a cell's outputs, or a check's observations."""

    said: list[tuple[Event, str]] = field(default_factory=list)
    observed: bytes | NotRun = NotRun.NO_RESULT


@dataclass
class Attempts:
    """A job, and what its processes have given so far. Each crash leaves out one statement."""

    steps: list[Step]
    used: float = 0
    observed: dict[int, bytes | NotRun] = field(default_factory=dict)
    crashes: dict[tuple[int, int], str] = field(default_factory=dict)

    @property
    def seconds(self) -> float:
        """The limit for the whole job."""
        groups = (g for step in self.steps if isinstance(step, Calls) for g in step.groups)
        return limits.SUBMISSION_SECONDS + sum(group.seconds for group in groups)

    def job(self) -> Job:
        """Return what is still to be done."""
        checked = (step for step in self.observed if isinstance(self.steps[step], Calls))
        return Job(self.steps, {*self.crashes, *((step, WHOLE) for step in checked)})

    def take(self, log: bytes, status: int | None) -> list[Seen] | Unreadable | None:
        """Return how the job ended, or None if it needs another process."""
        seen, began, is_finished = [Seen() for _ in self.steps], None, False
        for event, step, statement, text in _entries(log, len(self.steps)):
            is_finished = event is Event.FINISHED
            if event is Event.BEGAN:
                began = step, statement, text
            elif event is Event.OBSERVED:
                with suppress(ValueError):
                    self.observed[step] = b64decode(text) or NotRun.NOT_DEFINED
            elif not is_finished and len(seen[step].said) < limits.MOST_OUTPUTS:
                seen[step].said.append((event, text[: limits.MOST_PRINTED]))
        if is_finished:
            for step, observed in self.observed.items():
                seen[step].observed = observed
            for (step, _), text in self.crashes.items():
                seen[step].said.append((Event.FAILED, text))
            return seen
        if self.used > self.seconds:
            return _past(f"{self.seconds:.0f} s of computing")
        if len(log) >= limits.FILE_SIZE:
            return _past(f"{limits.FILE_SIZE >> 20} MB of results")
        if began is None or len(self.crashes) + 1 >= MOST_CRASHES or began[:2] in self.crashes:
            return _past(f"{MOST_CRASHES} endings or freezes of Python")
        step, statement, text = began
        self.crashes[step, statement] = f"This {_how(status).value}: {text[:200]}"
        self.observed.setdefault(step, _how(status))
        return None


def _past(limit: str) -> Unreadable:
    return Unreadable(f"its code went past the limit for a whole submission of {limit}")


def _entries(log: bytes, steps: int) -> Iterator[tuple[Event, int, int, str]]:
    """Yield the lines of the log, but not those that student code has scribbled on."""
    for line in filter(None, log.splitlines()):
        with suppress(ValueError, TypeError, RecursionError, OverflowError):
            event, step, statement, text = json.loads(line)
            if 0 <= int(step) < steps:
                yield Event(event), int(step), int(statement), str(text)


def _how(status: int | None) -> NotRun:
    if status is None or status == limits.OUT_OF_MEMORY:
        return NotRun.OUT_OF_MEMORY if status else NotRun.FROZE
    return NotRun.CRASHED if status < 0 else NotRun.ENDED
