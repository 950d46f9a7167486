"""What there is to mark: each question's answers, with like ones together."""

import re
import zlib
from dataclasses import dataclass
from itertools import pairwise

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import Cell, Work, grade_id
from m269_grader.checks.result import NotRun
from m269_grader.course.assignment import Assignment
from m269_grader.gradebook import responses, state
from m269_grader.gradebook.ledger import Given, Key
from m269_grader.gradebook.manual_marks import ManualMarks
from m269_grader.gradebook.questions import Question
from m269_grader.intake.submitted import submissions
from m269_grader.lms.pairing import grouped
from m269_grader.report import changes, pages, results
from m269_grader.report.diagnosis import Diagnosis, diagnose
from m269_grader.report.results import Mark, Result

BITS = 2048  # in the sketch of an answer's words


@dataclass(frozen=True)
class Answer:
    """One student's answer to one question."""

    student: str
    name: str
    work: str  # a fingerprint, which changes if the answer does
    group: str  # answers that share it are marked together
    title: str  # what they have in common, if they aren't identical
    text: str  # as it was typed
    html: str
    code: str  # the student's code for the same task, or all of it
    automatic: float | None
    extra: float  # credit that was given in Formgrader
    whole: str  # the fingerprint of all of the student's work
    unplaced: list[str]  # Formgrader's outdated values that have no place of their own on the page


Answers = dict[str, list[Answer]]  # by column


def gather(assignment: Assignment) -> tuple[ManualMarks, Answers, list[Result]]:
    """Return every answer to a hand-marked question, and the code that may need a person."""
    handed, manual = [*submissions(assignment)], ManualMarks(assignment)
    marked = results.load(assignment, handed, manual)
    found: Answers = {column: [] for column in manual.questions}
    for submission, result in zip(handed, marked):
        if result.problem or not (work := state.standing(assignment, submission)[1]):
            continue
        diagnoses = {each.mark.grade_id: each for each in diagnose(result)}
        for mark in (
            each for each in result.marks if each.grade_id in manual.grades[result.student]
        ):
            diagnosis = diagnoses.get(mark.grade_id)
            is_doubted = result.flagged or manual.clashes(result.student, mark.grade_id)
            if not diagnosis or is_doubted or _needs_a_look(diagnosis):
                found[mark.grade_id].append(_answer(manual, result, work, mark, diagnosis))
    ordered = {
        column: (_by_group if manual.questions[column].is_check else _by_likeness)(answers)
        for column, answers in found.items()
        if answers
    }
    return (
        manual,
        dict(sorted(ordered.items(), key=lambda x: manual.questions[x[0]].is_check)),
        marked,
    )


def _needs_a_look(each: Diagnosis) -> bool:
    is_blank = each.check.not_run in (NotRun.NOT_ATTEMPTED, NotRun.MISSING) and not each.fix
    is_by_hand = each.mark.score != each.mark.automatic or bool(
        each.mark.comment or each.mark.ticked
    )
    return is_by_hand or not (each.check.right or is_blank)


def _answer(
    manual: ManualMarks, result: Result, work: Work, mark: Mark, why: Diagnosis | None
) -> Answer:
    question, student = manual.questions[mark.grade_id], result.student
    cells = work[question.stem]["cells"]
    own = responses.own_cells(manual.assignment, question.stem, cells)
    shown = [*responses.answer_cells(question, cells, own)]
    group, title = student if question.is_task else responses.of_cells(shown), ""
    if why:
        title = "; ".join(name for name, _ in why.mistakes)
        title = title or (changes.in_words(why.fix) if why.fix else "")
        group = f"{title or group} {why.check.fingerprint} {mark.automatic}"
    html = pages.render("answer.html", __package__, cells=shown, why=why).strip()
    text = "\n\n".join(each["source"] for each in shown)
    values = manual.values(student)
    return Answer(
        student=student,
        name=result.sender.name,
        work=result.works[question.column],
        group=group,
        title=title,
        text=text,
        html=html,
        code=_code(question, cells, own, is_whole=question.is_task or bool(why)),
        automatic=mark.automatic,
        extra=manual.grades[student][mark.grade_id].extra_credit or 0,
        whole=result.works[responses.WHOLE],
        unplaced=[
            f"{'extra credit' if key[0] == 'extra' else 'the comment'} on {key[1]}: {values[key]}"
            for key in unplaced(manual, student)
        ],
    )


def unplaced(manual: ManualMarks, student: str) -> list[Key]:
    """Return the outdated values that the page can't change. Clearing the flag lets them stand."""
    keys = manual.outdated(student)
    return [k for k in keys if k[0] == "extra" or manual.graded.columns(k) == [responses.WHOLE]]


def _code(question: Question, cells: list[Cell], own: list[Cell], *, is_whole: bool) -> str:
    """Return the code, starting with the first answer cell below a written question."""
    code = [each for each in own if notebook.is_code(each) and each["source"].strip()]
    ids = [*map(grade_id, cells)]
    below = ids[ids.index(question.answer) + 1 :] if question.answer in ids and not is_whole else []
    first = [each for each in code if grade_id(each) and grade_id(each) in below][:1]
    texts = (each["source"].rstrip() for each in [*first, *(c for c in code if c not in first)])
    return "\n\n# ─── another cell ───\n".join(texts)[:50_000]


def _grouped(answers: list[Answer]) -> list[list[Answer]]:
    return sorted(grouped(answers, lambda each: each.group).values(), key=len, reverse=True)


def _by_group(answers: list[Answer]) -> list[Answer]:
    """Put the code that has no marks first, and then the commonest faults."""
    groups = sorted(_grouped(answers), key=lambda group: group[0].automatic is not None)
    return [each for group in groups for each in group]


def _by_likeness(answers: list[Answer]) -> list[Answer]:
    """Start with the commonest answer, and always go on to the likest of those that are left."""
    groups = _grouped(answers)
    left = {at: _sketch(group[0].text) for at, group in enumerate(groups)}
    order, last = [0], left.pop(0)
    while left:
        shares = {n: (last & x).bit_count() / (last | x | 1).bit_count() for n, x in left.items()}
        order.append(max(shares, key=shares.__getitem__))
        last = left.pop(order[-1])
    return [each for at in order for each in groups[at]]


def _sketch(text: str) -> int:
    words = re.findall(r"\w+", text.casefold())
    parts = (each.encode(errors="replace") for each in [*words, *map(" ".join, pairwise(words))])
    return sum({1 << zlib.crc32(each) % BITS for each in parts})


def share_marks(manual: ManualMarks, answers: Answers) -> None:
    """Give late work the marks of any identical answers, if those all have the same."""
    with manual.opened():
        for column in (each for each in answers if not manual.questions[each].is_check):
            for group in _grouped(answers[column]):
                events = [(a, manual.event(("mark", column, a.student))) for a in group]
                marked = [
                    e
                    for a, e in events
                    if e and not e.get("alone") and _is_agreed(manual, column, a)
                ]
                if len({*map(Given.of, marked)}) != 1 or not marked[0]["done"]:
                    continue
                for each in (a for a in group if a.automatic is None):
                    is_new = not manual.ledger.seen["mark", column, each.student]
                    if is_new and not manual.given(column, each.student).done:
                        facts = {"by": marked[0]["by"], "like": marked[0]["student"]}
                        manual.mark(
                            column, each.student, Given.of(marked[0]), work=each.work, **facts
                        )


def _is_agreed(manual: ManualMarks, column: str, answer: Answer) -> bool:
    """Tell whether its mark was given for this very answer, and no other marker disputes it."""
    work = manual.work_of(("mark", column, answer.student))
    return responses.is_same(work or "", answer.work) and not manual.clashes(answer.student, column)
