"""Scoring one check of a submission that has run: its marks, or why a person must give them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from m269_grader.analysis import notebook
from m269_grader.analysis.authorship import Authorship
from m269_grader.analysis.notebook import KEY
from m269_grader.checks.check import Check
from m269_grader.checks.result import CheckResult, ManualReview, NotRun
from m269_grader.course import files
from m269_grader.course.errors import Unreadable
from m269_grader.sandbox.runner import Experiment
from m269_grader.scoring import missing_features, own_tables
from m269_grader.scoring.cell_scores import left_for_review
from m269_grader.scoring.follow_through import Edit, Scored, follow_through
from m269_grader.scoring.judge import not_run
from m269_grader.scoring.running import (
    NotebookRun,
    Restored,
    SubmissionRun,
    module_names,
    run_submission,
)
from m269_grader.scoring.sandbox_limits import SandboxLimits, could_hide_a_lack
from m269_grader.scoring.scheme import Scheme
from m269_grader.scoring.tampering import Tampering
from m269_util import Ending

UnfairTests = Mapping[Check, ManualReview]  # the test cells that the model answer fails here


class Scorer:
    """Scores the checks of one notebook in a submission."""

    def __init__(self, submission: SubmissionRun, run: NotebookRun, unfair: UnfairTests) -> None:
        self.submission, self.run, self.unfair = submission, run, unfair
        program = run.program
        self.first = {
            name: run.scheme.judge(program.parts[at], run.results[at])
            for name, at in program.places.items()
            if not program.check(name).table
        }
        self.faulty = {name for name, found in self.first.items() if not found.result.right}

    def order(self) -> list[str]:
        """Return the checks' names, with each helper before its callers: its fix may help them."""
        program = self.run.program
        if len(self.faulty) < 2:
            return [*program.places]
        return sorted(program.places, key=lambda name: len(program.called_by(name)))

    def shared_helpers(self) -> set[str]:
        """Return the functions of the student's own invention that two failing checks both use."""
        if len(self.faulty) < 2:
            return set()
        trials = [
            trial for trial in map(self.run.trial, self.faulty) if not trial.check.is_test_cell
        ]
        uses = Counter(name for trial in trials for name in {s.defines for s in trial.own})
        return {name for name, count in uses.items() if name and count > 1}

    def score(self, name: str, fixes: Mapping[str, Edit]) -> Experiment[Scored]:
        """Return a check's marks. `fixes` are the edits that are known to put helpers right."""
        trial = self.run.trial(name)
        if trial.check.table:
            rows = self.run.results[trial.program.places[name]].found
            result = yield from own_tables.score(trial, rows)
            return replace(
                Scored.as_it_is(trial, not_run(trial.check, NotRun.NO_RESULT)), result=result
            )
        scored = Scored.as_it_is(trial, self.first[name])
        if trial.check.is_test_cell:
            if trial.scheme.follows_through:
                scored = yield from self._with_right_answers_above(scored)
            review = None if scored.result.review else self._review_test_cell(scored)
            return (
                replace(scored, result=left_for_review(trial.check, review)) if review else scored
            )
        if not trial.scheme.model or (scored.result.right and not scored.first.failed):
            return scored
        # Two functions that call each other can't each wait for the other.
        others = {other for other in self.faulty if name not in trial.program.called_by(other)}
        scored = yield from follow_through(scored, others, fixes)
        return replace(scored, result=self._without_unfair_failures(scored))

    def _with_right_answers_above(self, scored: Scored) -> Experiment[Scored]:
        """Mark a test cell again, with right answers in place of any that have lost marks above."""
        trial, program = scored.handed_in, self.run.program
        above = [
            program.check(x) for x in self.faulty if program.places[x] < program.places[trial.name]
        ]
        charged = {name for check in above if check.marked for name in check.subjects}
        wrong = (*(name for name in trial.answers_needed if name in charged),)
        if scored.result.right or scored.result.review or not wrong:
            return scored
        tried = yield from replace(trial, stand_ins=wrong).run()
        if tried.result.review or tried.result.score <= scored.result.score:
            return scored
        return replace(scored, result=replace(tried.result, followed=[*wrong]))

    def _without_unfair_failures(self, scored: Scored) -> CheckResult:
        """Return a check's result, without its failed cases if it would mislead to show them.

        Code that needs a package or a Python that we lack is left for a person to mark. A function
        that is still the handout's stub is reported as not attempted.
        """
        result = scored.result
        named_python = self.run.notebook["metadata"].get(KEY, {}).get("python", "")
        review = result.review
        if not (review or result.right):
            review = missing_features.review(scored, named_python)
        if not (review or _is_not_attempted(scored)):
            return result
        results = [replace(each, failure=None) for each in result.requirements]
        why = None if review else NotRun.NOT_ATTEMPTED
        return replace(result, requirements=results, not_run=why, review=review)

    def _review_test_cell(self, scored: Scored) -> ManualReview | None:
        """Return why nbgrader's score for a test cell can't be trusted, if it can't."""
        check, score = scored.handed_in.check, scored.result.score
        ran = self.run.cells_down_to(check.name)
        if score and (review := self._tampering().review([each.cell for each in ran])):
            return review
        if score >= check.requirements[0].marks:
            return None
        return self.unfair.get(check) or limits_for(self.run.scheme, self.submission).review(ran)

    def _tampering(self) -> Tampering:
        """Return what looks for code that passes this notebook's tests without being right."""
        scheme, stem, others = self.run.scheme, self.run.stem, self.submission.handed.files
        modules = {p[:-3]: files.decode(x)[0] for p, x in others.items() if p.endswith(".py")}
        model = scheme.model.get(stem, scheme.templates[stem])
        return Tampering(authorship_of(self.submission, self.run), model["cells"], modules)


def authorship_of(submission: SubmissionRun, run: NotebookRun) -> Authorship:
    """Return what tells the student's statements in a notebook from the instructor's."""
    own = {path.split("/")[0].removesuffix(".py") for path in submission.handed.files}
    return Authorship(run.scheme.templates[run.stem]["cells"], own)


def limits_for(scheme: Scheme, submission: SubmissionRun) -> SandboxLimits:
    """Return what looks for failures of a submission that our sandbox may have caused."""
    return SandboxLimits(scheme, module_names(scheme, submission.handed), submission.left_out)


def _is_not_attempted(scored: Scored) -> bool:
    """Tell whether a function is still its stub, and fails for no other reason."""
    trial, first = scored.handed_in, scored.first
    does_nothing = trial.definitions and not (first.is_proven or first.result.not_run)
    is_blank = trial.is_untouched and (does_nothing or first.only_ever(Ending.UNWRITTEN))
    return bool(is_blank) and not scored.result.faulty_helpers


def find_unfair_tests(scheme: Scheme) -> Experiment[UnfairTests]:
    """Return the test cells that the model answer fails when it is run as a student's would be.

    Hidden cases need no such trial, as the build has made one.
    """
    tests = [c for stem in scheme.model for c in scheme.checks[stem].values() if c.is_test_cell]
    if not tests:
        return {}
    submission = yield from run_submission(scheme, Restored(scheme.model, scheme.model_files))
    if isinstance(submission, Unreadable):
        review = ManualReview(
            "a model answer that runs",
            "the model answer can't be run on the grader either",
            f"The model answer can't be run here: {submission}. See c.M269 in the manual.",
        )
        return dict.fromkeys(tests, review)
    unfair, limits = {}, limits_for(scheme, submission)
    for run in submission.notebooks.values():
        for name in run.program.places:
            ran = run.cells_down_to(name)
            score = ran[-1].score
            # Some tests give nobody full marks, as when they score an accuracy.
            is_meant = score and not could_hide_a_lack(ran)
            if score != notebook.points(ran[-1].cell) and not is_meant:
                unfair[run.program.check(name)] = limits.model_fails(name, ran)
    return unfair
