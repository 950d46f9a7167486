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
        visible: To pass this proves nothing, as the notebook shows it, or as code that
            doesn't try passes it too.
        raises: The kind of error that its last line must raise, or a tuple of kinds.
        inputs: What a validator gets after the result, if not the call's arguments.
    """

    code: str
    keys: Sequence[str] = ()
    also: Sequence[Any] = ()
    visible: bool = False
    raises: type[BaseException] | tuple[type[BaseException], ...] = ()
    inputs: Sequence[Any] | None = None


@dataclass(frozen=True)
class Growth:
    """A case that is tried at several sizes. It must be right at each, and not too slow.

    Attributes:
        code: Python whose steps are counted. Its last line is judged.
        setup: Python that makes the worst input of size `n`. It isn't counted.
        at_most: "1", "log n", "sqrt n", "n", "n log n", "n**2" or "n**3".
        inputs: An expression that gives what a validator gets after the result, as a
            list, if that is not the call's arguments.
    """

    code: str
    setup: str = ""
    at_most: str = ""
    inputs: str = ""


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
        validator: Judges a result where several are right. It gets that result, then
            the call's arguments, and returns a sentence that says what is wrong, or
            None if nothing is.
    """

    name: str
    cases: Sequence[Case | Growth | str]
    weight: float = 1
    read: Function | None = None
    agree: Function | None = None
    side_effect: bool = False
    seconds: float = 2
    cause: Function | None = None
    validator: Function | None = None


@dataclass(frozen=True)
class Check:
    """The hidden cases of one function or class.

    Attributes:
        function: The reference answer.
        requirements: What its marks are shared among.
        setup: Python that runs before the cases, to define names that they use.
        explain: Says in the notebook why a result is wrong, in the exercise's own
            terms. It gets that result, the expected one, then the arguments. It is
            in the handout, so any other answer that it calls is the student's own.
        forbid: The functions, methods, classes and modules that an answer may not
            use, by name. "import" stands for every module, and "in" for that
            operator on a list, tuple or string. A breach earns nothing.
        recursive: An answer earns nothing unless it, or a helper, calls itself.
        validator: That of each requirement with no judge of its own.
    """

    function: Function
    requirements: Sequence[Requirement]
    setup: str = ""
    explain: Function | None = None
    forbid: Sequence[str] = ()
    recursive: bool = False
    validator: Function | None = None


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
    """Declare the function or class below to be a known wrong version of `answer`.

    A class can inherit from `answer`, and hold only the methods that are wrong.
    Several versions may share a name. If other faults behave just like this one,
    give a `sign`: a regular expression that the student's code must have too.
    """
    return lambda function: Mistake(answer, name, hint, function, sign)


@dataclass(frozen=True)
class OwnTable:
    """A test table that the student writes. It earns marks for the mistakes that it exposes.

    Attributes:
        name: The notebook's variable that holds it.
        exposes: Known mistakes in one answer, each with the kind of input that shows
            it, such as "a number below low". A student who lacks it is told so.
        model: The text of some rows that earn full marks, without the table's own brackets.
    """

    name: str
    exposes: Mapping[Any, str]  # a type checker takes a decorated class for the class
    model: str

    @property
    def function(self) -> Function:
        """The answer that it tests."""
        first: Mistake = next(iter(self.exposes))
        return first.answer


@dataclass(frozen=True)
class Item:
    """A line of a rubric, which a marker ticks. A student whose answer has it reads its text.

    Attributes:
        text: What the answer does, in Markdown.
        marks: What that adds, or takes away if it is negative.
        at_most: In place of `marks`, the most that such an answer can get.
    """

    text: str
    marks: float = 1
    at_most: float | None = None


@dataclass(frozen=True)
class Written:
    """A question marked by hand.

    Attributes:
        model: A model answer: Markdown for a text cell, and Python for a code cell.
        rubric: How to share the marks: items and any notes, or else Markdown, in which
            a line such as "- 1 mark: ..." is an item.
        marks: What it is worth, unless its cell's label says.
    """

    model: str
    rubric: str | Sequence[Item | str]
    marks: float = 1

    @property
    def scheme(self) -> str:
        """The rubric, as Markdown."""
        return self.rubric if isinstance(self.rubric, str) else "\n\n".join(map(_line, self.rubric))


def _line(part: Item | str) -> str:
    """Return a part of a rubric as Markdown, such as `- 2 marks: names the invariant`."""
    if isinstance(part, str):
        return part
    marks = part.marks if part.at_most is None else part.at_most
    start = "" if part.at_most is None else "At most "
    unit = "mark" if abs(marks) == 1 else "marks"
    amount = f"{marks:g} {unit}".replace("-", "−")
    return f"- {start}{amount}: {' '.join(part.text.split())}"


@dataclass(frozen=True)
class Exercise:
    """Everything about a notebook that its students don't get.

    Attributes:
        checks: One for each check cell.
        mistakes: Each a mistake, or a module of them.
        written: The questions marked by hand, by the answer cell's grade_id.
        alternatives: A module with another right answer for each check. Only the
            demo and this project's own tests use it.
        files: Files or folders beside the notebook that the handout carries.
        packages: What students need to install besides JupyterLab.
        reveals: The exercises whose answers this notebook gives away.
        hidden_files: Files beside the notebook that only marking uses.
        tables: The test tables that the student writes.
    """

    checks: Sequence[Check]
    mistakes: Sequence[Mistake | ModuleType] = ()
    written: Mapping[str, Written] = field(default_factory=dict)
    alternatives: ModuleType | None = None
    files: Sequence[str] = ()
    packages: Sequence[str] = ()
    reveals: Sequence[str] = ()
    hidden_files: Sequence[str] = ()
    tables: Sequence[OwnTable] = ()

    def mistakes_in(self, answer: Function) -> list[Mistake]:
        """Return the known wrong versions of `answer`."""
        return [
            each
            for item in self.mistakes
            for each in ([item] if isinstance(item, Mistake) else vars(item).values())
            if isinstance(each, Mistake) and each.answer is answer
        ]
