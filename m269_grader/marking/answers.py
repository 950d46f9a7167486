"""What there is to mark: each question's answers, with like ones together."""

from dataclasses import dataclass

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import Cell, Work, grade_id
from m269_grader.checks.result import NotRun
from m269_grader.course.assignment import Assignment
from m269_grader.gradebook import responses, state
from m269_grader.gradebook.around import may_be_anywhere
from m269_grader.gradebook.ledger import Key
from m269_grader.gradebook.manual_marks import ManualMarks
from m269_grader.intake.submitted import submissions
from m269_grader.lms.pairing import grouped
from m269_grader.marking.ordering import order_by_likeness
from m269_grader.marking.other_cells import other_cells
from m269_grader.report import changes, pages, results
from m269_grader.report.diagnosis import Diagnosis, diagnose
from m269_grader.report.results import Mark, Result

MOST_CODE = 50_000  # characters of a student's code that are shown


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
    answers: Answers = {column: [] for column in manual.questions}
    for submission, result in zip(handed, marked):
        if result.problem or not (work := state.standing(assignment, submission)[1]):
            continue
        diagnoses = {diagnosis.mark.grade_id: diagnosis for diagnosis in diagnose(result)}
        for mark in result.marks:
            if mark.grade_id not in manual.grades[result.student]:
                continue
            diagnosis = diagnoses.get(mark.grade_id)
            is_doubted = result.flagged or manual.conflicts(result.student, mark.grade_id)
            if not diagnosis or is_doubted or _needs_a_look(diagnosis):
                answers[mark.grade_id].append(_answer(manual, result, work, mark, diagnosis))
    return manual, _in_marking_order(manual, answers), marked


def _needs_a_look(diagnosis: Diagnosis) -> bool:
    """Tell whether a student's automatically marked code belongs on the page for hand marking.

    It does if it was attempted and is wrong, or if a marker has already dealt with it.
    """
    mark, check = diagnosis.mark, diagnosis.check
    is_blank = check.not_run in (NotRun.NOT_ATTEMPTED, NotRun.MISSING) and not diagnosis.fix
    is_by_hand = mark.score != mark.automatic or bool(mark.comment or mark.ticked)
    return is_by_hand or not (check.right or is_blank)


def _answer(
    manual: ManualMarks, result: Result, work: Work, mark: Mark, why: Diagnosis | None
) -> Answer:
    """Return what the marking page shows of one student's answer. Only a check has a `why`."""
    question, student = manual.questions[mark.grade_id], result.student
    cells = work[question.stem]["cells"]
    own = responses.own_cells(manual.assignment, question.stem, cells)
    shown = [*responses.answer_cells(question, cells, own)]
    is_empty = not any(cell["source"].strip() for cell in shown)
    is_blank = notebook.is_written(question.cell) and (is_empty or mark.automatic == 0)
    handout = manual.assignment.templates[question.stem]["cells"]
    near, elsewhere = other_cells(shown, cells, own, handout, is_blank=is_blank)
    has_documents = not why and bool(responses.facts_of(work).get("documents"))
    group, title = responses.digest_with_files(shown + near + elsewhere, work), ""
    if question.is_task or may_be_anywhere(shown):
        group = student
    if why:
        title = "; ".join(why.mistakes) or (changes.in_words(why.fix) if why.fix else "")
        change = changes.outline(why.fix) if why.fix and not why.mistakes else ""
        group = f"{title or group} {change} {why.check.fingerprint} {mark.automatic}"
    parts = {"cells": shown, "near": near, "elsewhere": elsewhere, "why": why}
    return Answer(
        student=student,
        name=result.sender.name,
        work=result.fingerprints[question.column],
        group=group,
        title=title,
        text="\n\n".join(cell["source"] for cell in shown + near + elsewhere),
        html=pages.render("answer.html", __package__, **parts, has_documents=has_documents).strip(),
        code=_own_code(cells, own, start_below="" if question.is_task or why else question.answer),
        automatic=mark.automatic,
        extra=manual.grades[student][mark.grade_id].extra_credit or 0,
        whole=result.fingerprints[responses.WHOLE],
        unplaced=[_value_in_words(manual, key) for key in outdated_off_the_page(manual, student)],
    )


def outdated_off_the_page(manual: ManualMarks, student: str) -> list[Key]:
    """Return a student's extra credit and general comments that were given for replaced work.

    The marking page has no field for these, so it lists them, and clearing the flag accepts them.
    """
    return [
        key
        for key in manual.outdated(student)
        if key.kind == "extra" or manual.graded.columns(key) == [responses.WHOLE]
    ]


def _value_in_words(manual: ManualMarks, key: Key) -> str:
    """Describe some extra credit or a comment, as in "extra credit on why: 1.0"."""
    what = "extra credit" if key.kind == "extra" else "the comment"
    return f"{what} on {key.column}: {manual.values(key.student)[key]}"


def _own_code(cells: list[Cell], own: list[Cell], start_below: str) -> str:
    """Return a student's code, starting with the first answer cell below this grade id, if any."""
    code = [cell for cell in own if notebook.is_code(cell) and cell["source"].strip()]
    ids = [grade_id(cell) for cell in cells]
    if start_below and start_below in ids:
        ids_below = set(ids[ids.index(start_below) + 1 :]) - {""}
        first = [cell for cell in code if grade_id(cell) in ids_below][:1]
        code = first + [cell for cell in code if cell not in first]
    texts = (cell["source"].rstrip() for cell in code)
    return "\n\n# ─── another cell ───\n".join(texts)[:MOST_CODE]


def in_groups(answers: list[Answer]) -> list[list[Answer]]:
    """Return the groups of answers that are marked together, the largest first."""
    return sorted(grouped(answers, lambda answer: answer.group).values(), key=len, reverse=True)


def _in_marking_order(manual: ManualMarks, answers: Answers) -> Answers:
    """Put the written questions before the checks, and each question's like answers together.

    Written answers start with the commonest. Code starts with any that has no marks yet.
    """
    written, checks = Answers(), Answers()
    for column, to_question in answers.items():
        if not (groups := in_groups(to_question)):
            continue
        if manual.questions[column].is_check:
            groups.sort(key=lambda group: group[0].automatic is not None)
            checks[column] = [answer for group in groups for answer in group]
        else:
            order = order_by_likeness([group[0].text for group in groups])
            written[column] = [answer for position in order for answer in groups[position]]
    return written | checks
