"""A check's result: the data that leaves the student's process."""

import math
from dataclasses import dataclass
from typing import Any

CHECK_MIME = "application/vnd.m269.check.v1+json"
TROUBLE_MIME = "application/vnd.m269.trouble.v1+json"


@dataclass(frozen=True)
class Failure:
    """The first case of a requirement that failed.

    For a dialogue, `expected` and `actual` are transcripts that end at the last
    of `parted` keys. `note` names a near miss, or says what stopped the call.
    """

    code: str
    keys: list[str]
    expected: str
    actual: str
    note: str
    parted: int = 0


@dataclass(frozen=True)
class Verdict:
    """How one requirement went. It can have no failure and still not be earned."""

    name: str
    marks: float
    earned: bool
    failure: Failure | None = None


@dataclass(frozen=True)
class CheckResult:
    """How one function did.

    Attributes:
        function: Its name.
        score: The marks that it earned.
        verdicts: One for each requirement.
        calls: The notebook's other functions that it can reach.
        not_run: Why no case has a verdict of its own, if none has.
        behaviour: A fingerprint that functions share if they fail alike.
        mistake: The known mistake with that fingerprint, if any.
        hint: What to tell a student who made it.
    """

    function: str
    score: float
    verdicts: list[Verdict]
    calls: list[str]
    not_run: str = ""
    behaviour: str = ""
    mistake: str = ""
    hint: str = ""

    @property
    def right(self) -> bool:
        """Whether every requirement with marks is earned."""
        return all(each.earned for each in self.verdicts if each.marks)


NOT_ATTEMPTED = "is not attempted yet"
NOT_DEFINED = "is not defined as a function when the notebook is run from the top"


def parse(data: Any) -> CheckResult | None:
    """Rebuild a result from JSON, or return None: student code could have sent it."""
    try:
        verdicts = [
            Verdict(str(v["name"]), float(v["marks"]), bool(v["earned"]), _failure(v["failure"]))
            for v in data["verdicts"]
        ]
        texts = [str(data[key]) for key in ("not_run", "behaviour", "mistake", "hint")]
        score, calls = float(data["score"]), [*map(str, data["calls"])]
        result = CheckResult(str(data["function"]), score, verdicts, calls, *texts)
    except (KeyError, TypeError, ValueError, OverflowError):
        return None
    return result if math.isfinite(score) and score >= 0 else None


def _failure(data: Any) -> Failure | None:
    if data is None:
        return None
    code, expected, actual, note = (str(data[k]) for k in ("code", "expected", "actual", "note"))
    keys = [*map(str, data["keys"])]
    return Failure(code, keys, expected, actual, note, int(data["parted"]))
