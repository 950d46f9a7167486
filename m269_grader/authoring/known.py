"""Learning how each known mistake behaves, and how answers do that don't even try."""

import ast
import inspect
import re
from collections.abc import Iterator
from typing import NamedTuple

import solutions
from m269_grader.analysis.statements import needed, statements
from m269_grader.authoring import idle
from m269_grader.authoring.excerpt import excerpt
from m269_grader.authoring.exercises import Material
from m269_grader.checks.check import Check, KnownMistake
from m269_grader.course.errors import BadCheck, Unreadable
from m269_grader.diagnosis.mistakes import is_common, normalised, outline
from m269_grader.sandbox.protocol import Code, Restart, Step
from m269_grader.sandbox.runner import Runner
from m269_grader.scoring.calls import calls_of
from m269_grader.scoring.judge import Judgement, judge
from m269_grader.scoring.program import Program
from m269_util import Function

WRONG = "wrong_answer"  # under a name of its own, a mistake can call the right one
DEFAULTS = range(1, 11)  # that a student might put in place of the stub's


class WrongAnswer(NamedTuple):
    """A wrong answer, as a student would hand it in. With no `mistake`, it doesn't even try."""

    text: str
    mistake: solutions.Mistake | None = None
    sign: str = ""
    is_declared: bool = False  # whether it is the author's own, and not a variation of ours
    is_afresh: bool = False  # whether it is defined anew before each case


class Learned(NamedTuple):
    """A wrong answer that a check now knows, and how it did."""

    text: str
    known: KnownMistake
    found: Judgement
    is_signed_by_copy: bool  # whether its sign is its own code


def learn(
    check: Check, authored: solutions.Check, material: Material, program: Program, runner: Runner
) -> list[Learned]:
    """Run every wrong answer on a check's cases, and add what each does to `check.known`.

    A student's code that later fails in the same way can then get that mistake's hint. Answers that
    don't try, such as `return 0`, are run too, so that they aren't taken for a mistake. The author
    is warned if one of those earns much.
    """
    model, mistakes = authored.function, material.exercise.mistakes_in(authored.function)
    idle_results = idle.results_for(check, model)
    answers = [WrongAnswer(idle.answer(WRONG, result, check, model)) for result in idle_results]
    answers += [answer for mistake in mistakes for answer in _variations(mistake, model)]
    answers.sort(key=lambda answer: bool(answer.mistake) and not answer.is_declared)
    used = needed(program.before(check.name), {*check.uses}) if check.uses else []
    lead = "\n".join(statement.text for statement in used)
    steps: list[Step] = []  # one job, since a kernel is slow to start
    for answer in answers:
        afresh = [answer.text] if answer.is_afresh else []
        calls = calls_of(check)._replace(defined_as=WRONG, afresh=afresh)
        steps += [Restart(), Code(lead, is_given=True), Code(answer.text), calls]
    [results], learned = runner.do([steps], material.beside), []
    if isinstance(results, Unreadable):
        raise BadCheck(results)
    judgements = [judge(check, gave.observed) for gave in results[3::4]]
    marked = {result: found.result for result, found in zip(idle_results, judgements)}
    material.warnings.extend(idle.warnings(marked, model))
    for answer, found in zip(answers, judgements) if mistakes else ():
        if known := _as_known(check, answer, found, material):
            check.known.append(known)
            learned.append(
                Learned(f"{lead}\n{answer.text}", known, found, known.sign != answer.sign)
            )
    return learned


def _as_known(
    check: Check, answer: WrongAnswer, found: Judgement, material: Material
) -> KnownMistake | None:
    """Return the record by which to recognise a wrong answer, or None if it is like another.

    That has its fingerprints, which are digests of how it fails the cases, and any `sign`, a
    regular expression for its code. Raise BadCheck if an author's own mistake can't be recognised.
    """
    if not (mistake := answer.mistake):
        known = KnownMistake("", "", "", found.fingerprints)
        return None if known in check.known else known
    failing_same_way = [known for known in check.known if known.fingerprints == found.fingerprints]
    twins = [known for known in failing_same_way if known.name not in ("", mistake.name)]
    sign, code = answer.sign, ast.parse(answer.text.replace(WRONG, check.name)).body
    if answer.is_declared:
        if found.result.right:
            raise BadCheck(f"the mistake {mistake.name!r} loses no marks. Add a case that shows it")
        if any(not (sign and twin.sign) for twin in twins):
            both = f"{mistake.name!r} and {twins[0].name!r}"
            raise BadCheck(f"no case tells the mistakes {both} apart. Add one")
        if not re.search(sign, normalised(code)):
            raise BadCheck(f"the code of the mistake {mistake.name!r} doesn't have its own sign")
    if not sign and is_common(check, found):
        sign = re.escape(outline(code))
        if answer.is_declared:
            others = "is too slow in any way" if found.is_only_slow else "doesn't try"
            like = f"the mistake {mistake.name!r} fails just like code that {others}"
            material.warnings.append(f"{like}, so only a copy of it is named. Give it a sign.")
    if any(found.fingerprints) and (answer.sign or not twins):
        return KnownMistake(mistake.name, mistake.hint, sign, found.fingerprints)
    return None


def _variations(mistake: solutions.Mistake, model: Function) -> Iterator[WrongAnswer]:
    """Yield the code of an author's known mistake, and of other forms that a student's may take.

    If it may keep state, it is also yielded to be defined anew for each case. If it changes a
    parameter's default number, it is also yielded with each number in DEFAULTS.
    """
    text = excerpt(mistake.function, (), model).whole(WRONG)
    try:
        re.compile(mistake.sign)
    except re.error as error:
        cause = f"the sign of the mistake {mistake.name!r} isn't a pattern: {error}"
        raise BadCheck(cause) from None
    yield WrongAnswer(text, mistake, mistake.sign, is_declared=True)
    if any(statement.may_keep_state for statement in statements(text)):
        yield WrongAnswer(text, mistake, mistake.sign, is_afresh=True)
    wrong_defaults, right_defaults = (
        getattr(inspect.unwrap(function), "__defaults__", ()) or ()
        for function in (mistake.function, model)
    )
    for at, (wrong, right) in enumerate(zip(wrong_defaults[::-1], right_defaults[::-1]), start=1):
        for value in DEFAULTS if type(wrong) is type(right) is int and wrong != right else ():
            *above, function = ast.parse(text).body
            assert isinstance(function, ast.FunctionDef)
            function.args.defaults[-at] = ast.Constant(value)
            other = ast.unparse(ast.Module([*above, function], []))
            yield WrongAnswer(other, mistake, rf"def {model.__name__}\(.*=\s*{value}\b")
