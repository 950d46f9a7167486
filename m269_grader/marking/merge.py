"""Taking in marks from files. Every file is read before anything changes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from m269_grader.course import files
from m269_grader.course.errors import Problem
from m269_grader.gradebook.ledger import Clash, Given, Key
from m269_grader.gradebook.manual_marks import ManualMarks
from m269_grader.marking import changes, returned, typed
from m269_grader.marking.offer import UNKNOWN_WORK, Offer, Offers, Version
from m269_grader.report.pages import number
from m269_grader.report.results import Result

CLASH = "Not taken, because the course has another version. m269 mark shows both, for you to choose"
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
class Merged:
    """How many marks and comments were new, and what to look at, under each reason."""

    taken: int = 0
    lists: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    @property
    def is_whole(self) -> bool:
        """Whether every mark given by hand was taken."""
        return not any(self.lists.get(each) for each in (CLASH, CHANGED, typed.STRAY))

    @property
    def left_nothing(self) -> bool:
        """Whether the course now has all that the files held."""
        return not any(self.lists[each] for each in self.lists.keys() - TAKEN)


def merge(manual: ManualMarks, results: list[Result], paths: Sequence[Path]) -> Merged:
    """Take what doesn't clash with the course."""
    done, graded = Merged(), {each.student for each in results if not each.problem}
    with manual.opened():
        faults = [fault for path in paths for fault in _read(path, manual, results).faults]
        if faults:
            cells = "".join(f"\n{each}" for each in faults)
            raise Problem(
                f"{len(faults)} cell(s) hold no possible mark. Nothing was changed.{cells}"
            )
        for path in paths:  # each is read again, as it is judged by what the others have left
            file = _read(path, manual, results)
            _Merger(manual, file, path.name, graded, done).take_file()
            for title, lines in file.lists.items():
                done.lists[title] += lines
    return done


def _read(path: Path, manual: ManualMarks, results: list[Result]) -> Offers:
    if path.is_dir():
        raise Problem(f"{path} is a folder. Name the files in it.")
    return (
        returned.read(path, manual)
        if returned.is_tutors(path)
        else typed.read(path, manual, results)
    )


@dataclass
class _Merger:
    """Takes one file's offers, for the students who are `graded`, and adds to `done`."""

    manual: ManualMarks
    file: Offers
    name: str
    graded: set[str]
    done: Merged

    def take_file(self) -> None:
        self._edit_rubrics()
        for offer in self.file.offers:
            self._take(offer)
            if sum(q.comment == self._place(offer) for q in self.manual.questions.values()) > 1:
                self.manual.save()  # another question's offer must see this comment
        self.manual.save()
        for change in self.file.flags:  # last, or a mark that is about to be renewed would raise it
            changes.apply(self.manual, change, self.file.by)

    def _edit_rubrics(self) -> None:
        """Make the tutor's edits, and list each answer whose marks or items change with them."""
        if not self.file.edits:
            return
        manual = self.manual
        before = {k: v for s in self.graded for k, v in manual.values(s).items() if k[0] == "mark"}
        ticked = {key: manual.ticked(*key[1:]) for key in before if key[1] in manual.questions}
        for change in self.file.edits:
            changes.apply(manual, change, self.file.by)
        for (_, column, student), items in sorted(ticked.items()):
            texts = {each.id: each.text for each in manual.ticked(column, student)}
            for item in (each for each in items if texts.get(each.id, each.text) != each.text):
                said = f'from "{item.text}" to "{texts[item.id]}", by {self.file.by}\'s edit'
                self.done.lists[REWEIGHED].append(f"{student}, {column}: {said}")
        for (_, column, student), old in sorted(before.items()):
            if (new := manual.grades[student][column].manual_score) != old:
                said = f"from {number(old)} to {number(new)}, by {self.file.by}'s edit"
                self.done.lists[REWEIGHED].append(f"{student}, {column}: {said}")
                self._hold_if_commented(column, student, old)

    def _hold_if_commented(self, column: str, student: str, old: float) -> None:
        """Keep the mark for which somebody else wrote their comment, beside the one that moved."""
        manual, place = self.manual, self.manual.questions[column].comment
        key, comment = ("comment", place, student), manual.comment(place, student)
        if comment and manual.event(key).get("by") != self.file.by and not manual.is_outdated(key):
            by = manual.marker(("mark", column, student))
            given = Given(manual.given(column, student).items, old, done=True)
            name = files.digest(ascii([self.file.edits[-1]["id"], column, student]).encode())
            work = manual.graded.of(student)[column]
            manual.hold(Clash(name, column, student, by, given, comment, work))
            manual.save()

    def _place(self, offer: Offer) -> str:
        return self.manual.questions[offer.column].comment

    def _keys(self, offer: Offer) -> dict[str, Key]:
        student = offer.student
        return {
            "mark": ("mark", offer.column, student),
            "comment": ("comment", self._place(offer), student),
        }

    def _list(self, title: str, offer: Offer, text: str) -> None:
        if (line := f"{offer.student}, {offer.column}: {text}") not in self.done.lists[title]:
            self.done.lists[title].append(line)

    def _take(self, offer: Offer) -> None:
        manual, keys = self.manual, self._keys(offer)
        kind = "mark" if "mark" in offer.works else "comment"
        work = offer.works[kind]
        if offer.student not in self.graded or not (
            work == UNKNOWN_WORK or manual.is_current(keys[kind], work)
        ):
            self._list(CHANGED, offer, f"{self.name} has {self._said(offer, offer.value)}")
            return

        now = Version(
            manual.given(offer.column, offer.student), manual.comment(*keys["comment"][1:])
        )
        clash = self._as_clash(offer)
        if clash.id in manual.ledger.settled:
            return
        earlier = [
            each for each in manual.clashes(offer.student, offer.column) if _is_related(each, clash)
        ]
        is_known = any(
            each.id == clash.id or {*clash.history} < {*each.history} for each in earlier
        )
        is_clash = self._clashes(offer, now)
        if is_known and (is_clash or clash.id not in (each.id for each in earlier)):
            is_clash = True  # it stays as it is, until somebody settles it
        else:
            for each in earlier:  # the marker has changed their mind since
                manual.settle(each, by=self.file.by, met=[])
            if is_clash:
                manual.hold(clash)
        if is_clash:
            by = manual.marker(keys["mark" if now.given.done else "comment"])
            theirs, ours = self._said(offer, offer.value), self._said(offer, now)
            self._list(CLASH, offer, f"{self.name} has {theirs}, and {by} gave {ours}")
        else:
            self._write(offer, now)

    def _as_clash(self, offer: Offer) -> Clash:
        work = self.manual.graded.of(offer.student)[offer.column]
        giver = offer.history or [self.file.by, str(offer.value.given.score)]
        name = files.digest(ascii([offer.column, offer.student, work, giver]).encode())
        return Clash(
            name,
            offer.column,
            offer.student,
            self.file.by,
            *offer.value,
            work,
            tuple(offer.history),
            self.file.source,
        )

    def _clashes(self, offer: Offer, now: Version) -> bool:
        """Tell whether somebody else has changed the answer's mark or comment in the meantime."""
        manual, value, base, keys = self.manual, offer.value, offer.base, self._keys(offer)
        mark = keys["mark"]
        # A twin's mark gives way to the marker's own, as does anything given for earlier work.
        gives_way = manual.is_copy(mark) and value.given != base.given
        gives_way |= self.file.owns(manual.event(mark)) or manual.is_outdated(mark)
        has_other_mark = now.given not in (base.given, value.given) and not gives_way
        has_other_comment = now.comment not in (base.comment, value.comment)
        if has_other_comment and not manual.is_outdated(keys["comment"]):
            # The other comment can stay only if it was written for the very same mark.
            has_other_mark |= value.comment != base.comment or value.given != now.given
        return has_other_mark and value != base

    def _write(self, offer: Offer, now: Version) -> None:
        manual, file, keys = self.manual, self.file, self._keys(offer)
        facts = {"by": file.by, "source": file.source}
        for kind, value, base, there in zip(keys, offer.value, offer.base, now):
            work = offer.works.get(kind)
            if work is None or (value == base != there):  # they haven't changed this part
                continue
            is_renewed = manual.is_outdated(keys[kind]) and manual.is_current(keys[kind], work)
            if value == there and not (is_renewed or manual.is_copy(keys[kind])):
                continue
            self.done.taken += 1
            if isinstance(value, Given):
                self._remark_on(offer, now)
                # A spreadsheet's blank changes nothing, so its marks don't pass to twins.
                manual.mark(
                    offer.column, offer.student, value, **facts, work=work, alone=bool(file.source)
                )
            else:
                manual.remark(self._place(offer), offer.student, str(value), **facts, work=work)
        if offer.history:
            manual.agree(keys["mark"], offer.history)

    def _remark_on(self, offer: Offer, now: Version) -> None:
        """List what the instructor should know about a mark that is being taken."""
        manual, given = self.manual, offer.value.given
        old, new = (self._said(offer, Version(each, "")) for each in (now.given, given))
        if self.file.owns(manual.event(self._keys(offer)["mark"])):
            self._list(CORRECTED, offer, f"from {old} to {new}")
        if self.file.source and now.given.done and now.comment:
            by = manual.marker(self._keys(offer)["mark"])
            ours = self._as_clash(offer)
            manual.hold(
                Clash(f"before {ours.id}", offer.column, offer.student, by, *now, ours.work)
            )
            self._list(COMMENTED, offer, f"from {old} to {new}")
        if self.file.source and (extra := manual.grades[offer.student][offer.column].extra_credit):
            self._list(EXTRA, offer, f"{new} + {number(extra)}")
        if {*given.items} - {each.id for each in manual.rubrics[offer.column].items}:
            self._list(UNTICKED, offer, new)
        worths = {i.id: (i.marks, i.is_cap) for i in manual.rubrics[offer.column].items}
        for item in (i for i in self.file.items.get(offer.column, []) if i.id in given.items):
            if given.score is None and worths.get(item.id) not in (None, (item.marks, item.is_cap)):
                self._list(REVALUED, offer, new)
        if offer.works["mark"] == UNKNOWN_WORK:
            self._list(UNSURE, offer, new)

    def _said(self, offer: Offer, version: Version) -> str:
        if offer.column not in self.manual.grades.get(offer.student, {}):
            return "a mark"
        items = enumerate(self.manual.rubrics[offer.column].items, start=1)
        ticked = ", ".join(str(n) for n, item in items if item.id in version.given.items)
        text = number(self.manual.score(offer.column, offer.student, version.given)) or "no mark"
        if ticked:
            text += f" (items {ticked})"
        is_spreadsheets = self.file.source and version is offer.value  # which has no comments
        comment = "" if is_spreadsheets else version.comment[:60]
        return f'{text} (comment: "{comment}")' if comment else text


def _is_related(one: Clash, other: Clash) -> bool:
    """Tell whether two versions came from one tutor's page, or from one spreadsheet."""
    return bool({*one.history} & {*other.history}) or one.source == other.source != ""
