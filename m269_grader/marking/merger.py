"""Deciding, for each offer in one file, whether it is taken or held as a conflict."""

from collections import defaultdict
from dataclasses import dataclass, field

from m269_grader.course import files
from m269_grader.gradebook.ledger import Conflict, Key, ManualMark, MarkAndComment
from m269_grader.gradebook.manual_marks import ManualMarks
from m269_grader.marking.offer import UNKNOWN_WORK, MarkerFile, Offer
from m269_grader.marking.page_changes import apply_change
from m269_grader.marking.typed_marks import STRAY
from m269_grader.report.pages import number

HELD = "Not taken, because the course has another version. m269 mark shows both, for you to choose"
CHANGED = "Not taken, because the work has changed since, or isn't graded"
CORRECTED = "Changed, since the same file gave another mark before"
EXTRA = "Taken, and Formgrader's extra credit is added"
UNTICKED = "Taken without an item that has been removed from the rubric"
REWEIGHED = "Changed, because a tutor has edited an item of the rubric"
REVALUED = "Taken, though an item is now worth other marks than the tutor saw"
UNSURE = "Taken and flagged, as the file doesn't show which version of the work was marked"
COMMENTED = (
    "Taken, but the comment was written for the mark that this replaces. Choose in m269 mark"
)
TAKEN = {CORRECTED, EXTRA, UNTICKED, REWEIGHED, REVALUED, UNSURE, COMMENTED}


@dataclass
class MergeReport:
    """How many marks and comments were new, and what to look at, under each reason."""

    taken: int = 0
    lists: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    @property
    def is_whole(self) -> bool:
        """Whether every mark given by hand was taken."""
        return not any(self.lists.get(title) for title in (HELD, CHANGED, STRAY))

    @property
    def left_nothing(self) -> bool:
        """Whether nothing in the merged files was skipped, so that they may safely be replaced."""
        return not any(self.lists[title] for title in self.lists.keys() - TAKEN)


@dataclass
class FileMerger:
    """Merges one tutor's file or spreadsheet, called `name`, into the course's marks.

    An *offer* is the file's mark and comment for one answer. It is taken, or if it clashes with
    another marker's, *held* for a person to choose. Only students who are `graded` get marks.
    """

    manual: ManualMarks
    file: MarkerFile
    name: str
    graded: set[str]
    report: MergeReport

    def take_file(self) -> None:
        """Merge a marker's file into the course: its rubric edits, then marks, and then flags."""
        if self.file.edits:
            self._edit_rubrics()
        questions = self.manual.questions
        comment_columns = [question.comment for question in questions.values()]
        for offer in self.file.offers:
            self._take_or_hold(offer)
            if comment_columns.count(questions[offer.column].comment) > 1:
                self.manual.save()  # another question's offer must see this comment
        self.manual.save()
        for change in self.file.flags:  # last, or a mark that is about to be renewed would raise it
            apply_change(self.manual, change, self.file.by)

    def _edit_rubrics(self) -> None:
        """Make the tutor's edits, and list each answer whose marks or items change with them."""
        manual = self.manual
        old_scores = {
            (key.column, student): score
            for student in self.graded
            for key, score in manual.values(student).items()
            if key.kind == "mark"
        }
        old_items = {
            (column, student): manual.ticked(column, student)
            for column, student in old_scores
            if column in manual.questions
        }
        for change in self.file.edits:
            apply_change(manual, change, self.file.by)
        for (column, student), items in sorted(old_items.items()):
            texts = {item.id: item.text for item in manual.ticked(column, student)}
            for item in items:
                if (text := texts.get(item.id, item.text)) != item.text:
                    self._list_edit(column, student, f'from "{item.text}" to "{text}"')
        for (column, student), old in sorted(old_scores.items()):
            if (new := manual.grades[student][column].manual_score) != old:
                self._list_edit(column, student, f"from {number(old)} to {number(new)}")
                self._hold_if_commented(column, student, old)

    def _list_edit(self, column: str, student: str, effect: str) -> None:
        """List the effect that the tutor's edit of a rubric had on an answer."""
        line = f"{student}, {column}: {effect}, by {self.file.by}'s edit"
        self.report.lists[REWEIGHED].append(line)

    def _hold_if_commented(self, column: str, student: str, old_score: float) -> None:
        """Ask for a person's decision if a tutor's rubric edit changed a score that has a comment.

        Somebody else's comment may fit only the old score, so that is kept as a conflicting
        version.
        """
        manual = self.manual
        mark_key, comment_key = manual.answer_keys(column, student)
        mark, comment = manual.mark_and_comment(column, student)
        is_tutors_own = manual.event(comment_key).get("by") == self.file.by
        if not comment or is_tutors_own or manual.is_outdated(comment_key):
            return
        conflict = Conflict(
            id=files.digest(ascii([self.file.edits[-1]["id"], column, student]).encode()),
            column=column,
            student=student,
            by=manual.marker(mark_key),
            given=ManualMark(mark.items, old_score, done=True),
            comment=comment,
            work=manual.graded.fingerprints(student)[column],
        )
        manual.hold(conflict)
        manual.save()

    def _take_or_hold(self, offer: Offer) -> None:
        """Record one answer's mark and comment from a marker's file, or report why we can't.

        It is skipped if the work has changed since, or if a person has already ruled on it. If it
        clashes with another marker's, it is held for a person to choose.
        """
        if not self._is_for_current_work(offer):
            self._list(CHANGED, offer, f"{self.name} has {self._offer_in_words(offer)}")
            return
        conflict = self._as_conflict(offer)
        if conflict.id in self.manual.ledger.settled:
            return
        stored = self.manual.mark_and_comment(offer.column, offer.student)
        if not self._update_held(conflict, is_in_conflict=self._is_in_conflict(offer, stored)):
            self._take(offer, stored)
            return
        mark_key, comment_key = self.manual.answer_keys(offer.column, offer.student)
        by = self.manual.marker(mark_key if stored.mark.done else comment_key)
        theirs, ours = self._offer_in_words(offer), self._in_words(offer, *stored)
        self._list(HELD, offer, f"{self.name} has {theirs}, and {by} gave {ours}")

    def _is_for_current_work(self, offer: Offer) -> bool:
        """Tell whether a mark in a marker's file is, or may be, for the work last graded."""
        mark_key, comment_key = self.manual.answer_keys(offer.column, offer.student)
        key = mark_key if "mark" in offer.works else comment_key
        work = offer.works[key.kind]
        if offer.student not in self.graded:
            return False
        return work == UNKNOWN_WORK or self.manual.graded.is_current(key, work)

    def _as_conflict(self, offer: Offer) -> Conflict:
        """Return a file's mark and comment in the form that is stored if they clash with another's.

        Its id is the same each time, so merging a file twice doesn't raise the clash twice.
        """
        work = self.manual.graded.fingerprints(offer.student)[offer.column]
        origin = offer.history or [self.file.by, str(offer.value.mark.score)]
        return Conflict(
            id=files.digest(ascii([offer.column, offer.student, work, origin]).encode()),
            column=offer.column,
            student=offer.student,
            by=self.file.by,
            given=offer.value.mark,
            comment=offer.value.comment,
            work=work,
            history=tuple(offer.history),
            source=self.file.source,
        )

    def _is_in_conflict(self, offer: Offer, stored: MarkAndComment) -> bool:
        """Tell whether a mark or comment in a marker's file clashes with the course's.

        This is a three-way merge. `offer.base` is what the marker started from, `offer.value` is
        what they gave, and `stored` is what the course has now.
        """
        manual, value, base = self.manual, offer.value, offer.base
        if value == base:
            return False
        mark_key, comment_key = manual.answer_keys(offer.column, offer.student)
        stored_mark_gives_way = (
            (manual.is_copy(mark_key) and value.mark != base.mark)
            or self.file.gave(manual.event(mark_key))
            or manual.is_outdated(mark_key)
        )
        if stored.mark not in (base.mark, value.mark) and not stored_mark_gives_way:
            return True
        if stored.comment in (base.comment, value.comment) or manual.is_outdated(comment_key):
            return False
        # The other comment can stay only if it was written for the very same mark.
        return value.comment != base.comment or value.mark != stored.mark

    def _update_held(self, version: Conflict, *, is_in_conflict: bool) -> bool:
        """Bring up to date what is set aside from this marker for an answer, as a disputed mark.

        Only their latest version is kept. Return whether one is now set aside, in which case the
        caller must not take `version`.
        """
        conflicts = self.manual.conflicts(version.student, version.column)
        held = [conflict for conflict in conflicts if _have_one_origin(conflict, version)]
        if any(conflict.id == version.id for conflict in held):
            if is_in_conflict:
                return True  # it stays as it is, until somebody settles it
        elif any(set(version.history) < set(conflict.history) for conflict in held):
            return True  # a later file of theirs is held
        for conflict in held:  # the marker has changed their mind since
            self.manual.settle(conflict, by=self.file.by, met=[])
        if is_in_conflict:
            self.manual.hold(version)
        return is_in_conflict

    def _take(self, offer: Offer, stored: MarkAndComment) -> None:
        """Record the mark and the comment from a marker's file for one answer, if they are new."""
        manual, value, base = self.manual, offer.value, offer.base
        mark_key, comment_key = manual.answer_keys(offer.column, offer.student)
        facts = {"by": self.file.by, "source": self.file.source}
        if self._is_new(offer, mark_key, value.mark, base=base.mark, stored=stored.mark):
            self.report.taken += 1
            self._list_caveats(offer, stored)
            work = offer.works["mark"]
            alone = bool(self.file.source)  # a blank cell changes nothing, even for a twin
            manual.give_mark(
                offer.column, offer.student, value.mark, **facts, work=work, alone=alone
            )
        if self._is_new(
            offer, comment_key, value.comment, base=base.comment, stored=stored.comment
        ):
            self.report.taken += 1
            work = offer.works["comment"]
            manual.give_comment(
                comment_key.column, offer.student, value.comment, **facts, work=work
            )
        if offer.history:
            manual.note_merged(mark_key, offer.history)

    def _is_new(
        self, offer: Offer, key: Key, value: object, *, base: object, stored: object
    ) -> bool:
        """Tell whether a mark or a comment in a marker's file needs recording in the course.

        It does if they changed it from `base` and it isn't yet `stored`. So does an equal one that
        confirms a mark given for older work, or copied from an identical answer.
        """
        manual, work = self.manual, offer.works.get(key.kind)
        if work is None:
            return False
        if value != stored:
            return value != base
        is_renewed = manual.is_outdated(key) and manual.graded.is_current(key, work)
        return is_renewed or manual.is_copy(key)

    def _list_caveats(self, offer: Offer, stored: MarkAndComment) -> None:
        """List what the instructor should know about a mark that is being taken."""
        manual, mark = self.manual, offer.value.mark
        old, new = self._in_words(offer, stored.mark), self._in_words(offer, mark)
        if self.file.gave(manual.event(Key("mark", offer.column, offer.student))):
            self._list(CORRECTED, offer, f"from {old} to {new}")
        if self.file.source and stored.mark.done and stored.comment:
            self._hold_replaced(offer, stored)
            self._list(COMMENTED, offer, f"from {old} to {new}")
        if self.file.source and (extra := manual.grades[offer.student][offer.column].extra_credit):
            self._list(EXTRA, offer, f"{new} + {number(extra)}")
        worths = {item.id: (item.marks, item.is_cap) for item in manual.rubrics[offer.column].items}
        if set(mark.items) - worths.keys():
            self._list(UNTICKED, offer, new)
        for seen in self.file.items.get(offer.column, []):
            counts = seen.id in mark.items and seen.id in worths and mark.score is None
            if counts and worths[seen.id] != (seen.marks, seen.is_cap):
                self._list(REVALUED, offer, new)
        if offer.works["mark"] == UNKNOWN_WORK:
            self._list(UNSURE, offer, new)

    def _hold_replaced(self, offer: Offer, stored: MarkAndComment) -> None:
        """Keep the mark that a spreadsheet's mark replaces, as a conflict for a person to settle.

        The answer's comment was written for the old mark, and may no longer fit.
        """
        typed = self._as_conflict(offer)
        replaced = Conflict(
            id=f"before {typed.id}",
            column=offer.column,
            student=offer.student,
            by=self.manual.marker(Key("mark", offer.column, offer.student)),
            given=stored.mark,
            comment=stored.comment,
            work=typed.work,
        )
        self.manual.hold(replaced)

    def _list(self, title: str, offer: Offer, text: str) -> None:
        """Add a line about an offer to one of the report's lists, unless it is there."""
        if (line := f"{offer.student}, {offer.column}: {text}") not in self.report.lists[title]:
            self.report.lists[title].append(line)

    def _offer_in_words(self, offer: Offer) -> str:
        """Describe an offer's mark, and its comment unless it comes from a spreadsheet."""
        comment = "" if self.file.source else offer.value.comment
        return self._in_words(offer, offer.value.mark, comment)

    def _in_words(self, offer: Offer, mark: ManualMark, comment: str = "") -> str:
        """Describe a mark for the merge's report, such as `2 (items 1, 3) (comment: "Good.")`."""
        if offer.column not in self.manual.grades.get(offer.student, {}):
            return "a mark"
        text = number(self.manual.score(offer.column, offer.student, mark)) or "no mark"
        items = enumerate(self.manual.rubrics[offer.column].items, start=1)
        if ticked := ", ".join(str(place) for place, item in items if item.id in mark.items):
            text += f" (items {ticked})"
        if comment:
            text += f' (comment: "{comment[:60]}")'
        return text


def _have_one_origin(one: Conflict, other: Conflict) -> bool:
    """Tell whether two disputed marks came from one tutor's page, or from one spreadsheet.

    If so, the later replaces the earlier, as the marker has only changed their mind.
    """
    return bool({*one.history} & {*other.history}) or one.source == other.source != ""
