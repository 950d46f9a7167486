"""Copying a mark to identical answers that arrived after it was given."""

from m269_grader.gradebook.ledger import Event, Key, ManualMark
from m269_grader.gradebook.manual_marks import ManualMarks
from m269_grader.gradebook.responses import is_same
from m269_grader.marking.answers import Answer, Answers, in_groups


def copy_marks_to_twins(manual: ManualMarks, answers: Answers) -> None:
    """Give late work the marks of any identical answers, if those all have the same."""
    with manual.opened():
        for column, to_question in answers.items():
            if not manual.questions[column].is_check:
                for twins in in_groups(to_question):
                    _copy_within_group(manual, column, twins)


def _copy_within_group(manual: ManualMarks, column: str, twins: list[Answer]) -> None:
    """Copy the mark that some identical answers agree on to those that never had one."""
    events = [event for answer in twins if (event := _shareable_mark(manual, column, answer))]
    if len({ManualMark.of(event) for event in events}) != 1 or not events[0]["done"]:
        return
    mark, facts = ManualMark.of(events[0]), {"by": events[0]["by"], "like": events[0]["student"]}
    for answer in twins:
        student = answer.student
        if answer.automatic is not None or manual.ledger.seen[Key("mark", column, student)]:
            continue
        if not manual.given(column, student).done:
            manual.give_mark(column, student, mark, work=answer.work, **facts)


def _shareable_mark(manual: ManualMarks, column: str, answer: Answer) -> Event:
    """Return the log entry of an answer's mark, if it may be copied to identical answers.

    It is empty if the mark was meant for this student alone, is for older work, or is disputed.
    """
    key = Key("mark", column, answer.student)
    event = manual.event(key)
    if not event or event.get("alone") or not is_same(manual.work_of(key) or "", answer.work):
        return {}
    return {} if manual.conflicts(answer.student, column) else event
