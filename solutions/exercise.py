"""The words in which an exercise describes itself."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

Function = Callable[..., Any]


@dataclass(frozen=True)
class Case:
    """Python that a student could paste into a cell. Its last line is judged.

    The expected value is what the reference answer gives. A plain string will do
    for a case that needs none of the other fields.

    Attributes:
        code: For example, "area(2, 3)".
        keys: What is typed at input(). The case's result is judged, and no wording.
            A `read` or `agree` gets the transcript instead, a dict: "opening", the
            text before the first key; "turns", pairs of a key and the text after
            it; "returned", whether it ended with no error; and its "result".
        also: Other values that are as right as the reference's.
        visible: The notebook shows this case, so passing it may be a look-up.
    """

    code: str
    keys: Sequence[str] = ()
    also: Sequence[Any] = ()
    visible: bool = False


@dataclass(frozen=True)
class Requirement:
    """One thing that the notebook asks of a function, earned by passing every case.

    Attributes:
        name: What the student reads on the feedback page.
        cases: Smallest first, since the first to fail is the one shown.
        weight: Its share of the check's marks. With 0 it is only advice.
        read: Turns a value into the part that matters here.
        agree: Compares what was read, actual then expected, in place of ==.
        side_effect: It looks at what a call leaves behind, not at its answer.
        seconds: The processor time allowed for all of its cases together.
        cause: Gets a failing value and the expected one, before any `read`. It
            returns a sentence for the student if the judge can't see what their
            code really does, and otherwise nothing.
    """

    name: str
    cases: Sequence[Case | str]
    weight: float = 1
    read: Function | None = None
    agree: Function | None = None
    side_effect: bool = False
    seconds: float = 2
    cause: Function | None = None


@dataclass(frozen=True)
class Check:
    """The hidden cases of one function.

    Attributes:
        function: The reference answer.
        requirements: What its marks are shared among.
        setup: Python that runs before the cases, to define names that they use.
        explain: Says in the notebook why a result is wrong, in the exercise's own
            terms. It gets that result, the expected one, then the arguments. It is
            in the handout, so any other answer that it calls is the student's own.
    """

    function: Function
    requirements: Sequence[Requirement]
    setup: str = ""
    explain: Function | None = None


@dataclass(frozen=True)
class Mistake:
    """A wrong `function` that students write in place of the reference `answer`."""

    answer: Function
    name: str
    hint: str
    function: Function
    sign: str = ""


def mistake(
    answer: Function, name: str, hint: str, sign: str = ""
) -> Callable[[Function], Mistake]:
    """Declare the function below to be a known wrong version of `answer`.

    Several versions may share a name. If other faults behave just like this one,
    give a `sign`: a regular expression that the student's code must have too.
    """
    return lambda function: Mistake(answer, name, hint, function, sign)


@dataclass(frozen=True)
class Written:
    """The model answer and the rubric for a question marked by hand, in Markdown."""

    model: str
    rubric: str


@dataclass(frozen=True)
class Exercise:
    """Everything about a notebook that its students don't get.

    Attributes:
        checks: One for each check cell.
        mistakes: Each a mistake, or a module of them.
        written: The questions marked by hand, by the answer cell's grade_id.
        alternatives: A module with another right answer for each check. Only the
            demo and this project's own tests use it.
        files: Files beside the notebook that the handout carries.
        packages: What students need to install besides JupyterLab.
        reveals: The exercises whose answers this notebook gives away.
    """

    checks: Sequence[Check]
    mistakes: Sequence[Mistake | ModuleType] = ()
    written: Mapping[str, Written] = field(default_factory=dict)
    alternatives: ModuleType | None = None
    files: Sequence[str] = ()
    packages: Sequence[str] = ()
    reveals: Sequence[str] = ()

    def mistakes_in(self, answer: Function) -> list[Mistake]:
        """Return the known wrong versions of `answer`."""
        return [
            each
            for item in self.mistakes
            for each in ([item] if isinstance(item, Mistake) else vars(item).values())
            if isinstance(each, Mistake) and each.answer is answer
        ]
