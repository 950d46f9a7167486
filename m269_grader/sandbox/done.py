"""The results of earlier jobs, since work is run for its marks and again to be explained."""

from collections.abc import Callable, Mapping, Sequence
from time import monotonic

from m269_grader.course import files
from m269_grader.course.errors import Unreadable
from m269_grader.sandbox.jobs import StepResult
from m269_grader.sandbox.protocol import Data, Step, Whole
from m269_grader.sandbox.student import limits

MOST_SLOW = 100  # jobs, such as those with an endless loop that had to be stopped
ROOM = 30 << 20  # characters, for the results of the other notebooks that are run whole
STEP_SIZE = 500  # characters, that a step's result is taken to need besides its text

JobResult = list[StepResult] | Unreadable


class DoneJobs:
    """Keeps results while there is room. Equal jobs give equal results, so they needn't be run."""

    def __init__(self) -> None:
        self.slow: list[tuple[object, JobResult]] = []
        self.whole: dict[str, JobResult] = {}
        self.room = ROOM

    def unless_kept(
        self, job: Callable[[], JobResult], steps: Sequence[Step], beside: Mapping[str, str]
    ) -> JobResult:
        """Do a job, or return the result of one with the same steps and files."""
        key = _digest(steps, beside) if all(isinstance(x, Whole | Data) for x in steps) else ""
        kept = [result for earlier, result in self.slow if earlier == (steps, beside)]
        if key in self.whole or kept:
            return kept[0] if kept else self.whole[key]
        start, result = monotonic(), job()
        if isinstance(result, Unreadable):
            return result
        if monotonic() - start > limits.SECONDS and len(self.slow) < MOST_SLOW:
            self.slow.append(((steps, beside), result))
        elif key and (size := sum(STEP_SIZE + len(each.found) for each in result)) < self.room:
            self.whole[key], self.room = result, self.room - size
        return result


def _digest(steps: Sequence[Step], beside: Mapping[str, str]) -> str:
    """Return a fingerprint of a job that has only cells and files."""
    contents = [step.content for step in steps if isinstance(step, Data)]
    others = [step.path if isinstance(step, Data) else step for step in steps]
    return files.digest(ascii([others, beside]).encode(), *contents)
