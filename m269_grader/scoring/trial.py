"""Trying one check again: with right helpers, from a fresh state, or with a line edited."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from m269_coach.findings.evidence import OwnCode
from m269_coach.findings.stubs import is_stub
from m269_coach.fixes.syntax import error_in
from m269_grader.analysis import statements
from m269_grader.analysis.subjects import set_by
from m269_grader.checks.check import Cases, Check, Requirement
from m269_grader.checks.result import NotRun
from m269_grader.course.errors import Unreadable
from m269_grader.sandbox.protocol import Calls, StandIns, Step
from m269_grader.sandbox.runner import Experiment
from m269_grader.scoring.judge import Judgement, not_run
from m269_grader.scoring.program import PlacedStatement, Program
from m269_grader.scoring.scheme import Scheme
from m269_util import Case

MAY_NOT_BIND = (ast.For, ast.While, ast.If, ast.Try)


@dataclass(frozen=True)
class Trial:
    """One check of one student's program, which may have been changed for an experiment.

    It works alike for hidden cases and for a test cell. To ask "would this pass with a right
    `area`?", an experiment writes `yield from replace(trial, stand_ins=("area",)).run()`.
    No value from a trial with `stand_ins` or `fixed` helpers may be shown to the student.
    """

    scheme: Scheme
    stem: str  # the name of the notebook
    program: Program
    check: Check
    stand_ins: tuple[str, ...] = ()  # the names that have the model answer's values
    fixed: tuple[str, ...] = ()  # the helpers that have been fixed in `program`
    model: Program | None = None  # the model answer's program, if it isn't the scheme's own

    @property
    def name(self) -> str:
        """The check's name, which for hidden cases is that of their function."""
        return self.check.name

    @property
    def answers(self) -> Program:
        """The model answer's program for the same notebook."""
        return self.model or self.scheme.answers[self.stem]

    @cached_property
    def statements(self) -> list[PlacedStatement]:
        """The statements that the check rests on, but for those of the stand-ins."""
        return self.program.needed_by(self.name, self.stand_ins)

    @cached_property
    def own(self) -> list[PlacedStatement]:
        """The student's statements that the check rests on, without the other checked functions."""
        others = self.program.tasks.union(self.stand_ins) - {self.name}
        return [s for s in self.program.needed_by(self.name, others) if not s.is_given]

    @cached_property
    def own_code(self) -> list[OwnCode]:
        """The functions and classes among those statements, as findings need them."""
        parts = self.program.parts
        definitions = [s for s in self.own if s.defines]
        return [
            OwnCode(s.defines, s.text, s.start + 1, parts[s.part].cell["id"]) for s in definitions
        ]

    @property
    def definitions(self) -> list[PlacedStatement]:
        """Each definition of the checked function. The last is the one that counts."""
        return [s for s in self.program.before(self.name) if s.defines == self.name]

    @cached_property
    def syntax_errors(self) -> dict[int, SyntaxError]:
        """The error in each part that should define the function, or a helper of its own."""
        parts = dict.fromkeys(s.part for s in self.own if s.defines or not s.node)
        return {at: error for at in parts if (error := error_in(self.program.python(at)))}

    @property
    def is_untouched(self) -> bool:
        """Whether the checked function is still its stub, or isn't there at all."""
        return all(is_stub(s.node) for s in self.definitions[-1:]) and not self.syntax_errors

    @property
    def replaceable(self) -> tuple[str, ...]:
        """The other tasks that the code uses, and for which the model answer's may stand in.

        They are only those that the model answer's function calls too. Any other function, such as
        the same game without a keyboard, could be most of that answer.
        """
        answers, name = self.answers, self.name
        allowed = [n for n in answers.reached_by(name) if name not in answers.reached_by(n)]
        return tuple(other for other in self.program.reached_by(name) if other in allowed)

    @cached_property
    def answers_needed(self) -> tuple[str, ...]:
        """For a test cell, the subjects of other cells on which it rests, from the top down.

        The model answer must rest on them too, or one could be most of what this cell tests.
        """
        if self.stem not in self.scheme.answers:
            return ()
        checks = [part.check for part in self.answers.parts if part.check]
        tested = dict.fromkeys(name for check in checks for name in check.subjects)
        both = self.names_reached & _names_reached(self.answers, self.name)
        return (*(name for name in tested if name in both and name not in self.check.subjects),)

    @property
    def names_reached(self) -> set[str]:
        """For a test cell, the names that it takes from above, and all that those rest on."""
        return _names_reached(self.program, self.name)

    @property
    def stand_in_code(self) -> list[str]:
        """The model answer's code for the stand-ins: the names that replace the student's own."""
        if not self.stand_ins:
            return []
        answers, needed = self.answers, set[PlacedStatement]()
        for name in self.stand_ins:
            if name in answers.tasks - answers.tested:
                needed.update(answers.needed_by(name))
            else:
                needed.update(statements.needed(answers.before(self.name), {name}))
        return [statement.text for statement in answers.statements if statement in needed]

    @property
    def may_keep_state(self) -> bool:
        """Whether one of the check's calls could depend on earlier ones."""
        return self.program.may_keep_state(self.name, self.stand_ins)

    def edited(self, part: int, python: str) -> "Trial":
        """Return the same trial, with other code in one part of the program."""
        return replace(self, program=self.program.edited(part, python))

    def on(self, cases: Sequence[Case]) -> "Trial":
        """Return the same trial, with these cases in place of the check's own."""
        requirements = [Requirement("", 1, Cases(cases), seconds=1)]
        check = Check(self.name, requirements, self.check.setup, self.check.uses)
        return replace(self, program=self.program.with_check(check), check=check)

    def run(self, *, afresh: bool = False) -> Experiment[Judgement]:
        """Run the student's notebook down to this check, and return how the check is marked.

        If `afresh`, the function is defined anew before each hidden case. If any helper was
        replaced or fixed, the values are left out of the judgement, as they mustn't be shown to the
        student.
        """
        at = self.program.places[self.name]
        part = self.program.parts[at]
        last = part.step
        if afresh and isinstance(last, Calls):
            last = last._replace(afresh=[s.text for s in self.statements if s.node])
        steps: list[Step] = [*self.program.files]
        if self.stand_ins:
            steps.append(StandIns(self.stand_in_code, self.stand_ins))
        results = yield [*steps, *self.program.lead_up(self.name, at), last]
        if isinstance(results, Unreadable):
            return not_run(self.check, NotRun.NO_RESULT)
        judgement = self.scheme.judge(part, results[-1])
        return judgement.without_values() if self.stand_ins or self.fixed else judgement


def _names_reached(program: Program, check: str) -> set[str]:
    """Return the names that a test cell takes from above, and those that their values rest on.

    Notebooks use names such as `x` again and again, so whatever precedes an assignment is left out.
    """
    above = [s for s in program.before(check) if set_by(s) or not s.is_given]
    own = [s for s in program.statements if s.part == program.places[check]]
    waiting = [(name, len(above)) for name in statements.free_names(own)]
    modules = {name for s in above if isinstance(s.node, statements.IMPORTS) for name in s.binds}
    seen = set[tuple[str, int]]()
    while waiting:
        if (wanted := waiting.pop()) in seen:
            continue
        seen.add(wanted)
        name, end = wanted
        for at in reversed(range(end)):
            statement = above[at]
            if name in set_by(statement) | (statement.changes - modules):
                when = len(above) if statement.defines else at  # a function reads as it is called
                waiting += [(each, when) for each in statement.reads]
            if name in statement.binds and not isinstance(statement.node, MAY_NOT_BIND):
                break
    return {name for name, _ in seen}
