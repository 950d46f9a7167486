"""Downloads in which several students would pass for one."""

import io

import pytest

from m269_grader.course import files
from m269_grader.course.errors import Problem
from m269_grader.intake import archive
from m269_grader.lms.collect import collect
from m269_grader.lms.download import attempts_in
from m269_grader.lms.mixups import refuse_mixups
from tests.grader.deriving import courses
from tests.grader.gradebook.tiny import own_mark
from tests.grader.lms.term import CUT, Term
from tests.helpers import folder_of


@pytest.fixture(scope="module")
def students_in(plain_course, tmp_path_factory):
    """Return a function that checks a zip's names, each followed by those inside it if any."""
    small = plain_course("small", lab=own_mark(100))
    term = Term(small, tmp_path_factory.mktemp("home"), runner=None)
    assignment, notebook = term.assignment, term.work(1)

    def check(names):
        contents = {
            name: files.zipped(dict.fromkeys(inner.split(), notebook)) if inner else notebook
            for name, _, inner in (text.partition(":") for text in names)
        }
        found = archive.in_zip(io.BytesIO(files.zipped(contents)), 1 << 20)
        attempts, _ = attempts_in(found, "ps1", "download.zip", ["lab"])
        refuse_mixups(attempts, assignment)
        return [attempt.sender.id for attempt in attempts]

    return check


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["Lab/in/ab1/lab.ipynb", "Lab/in/cd2/lab.ipynb"], 'several: "ab1", "cd2"'),
        (["mon/1001.ipynb", "mon/1002.ipynb", "tue/1003.ipynb", "tue/1004.ipynb"], '"1001.ipynb"'),
        ([f"Lab/in/student {n}/lab.ipynb" for n in range(9)], '"student 4", ...'),
        (["a.ipynb", "b.ipynb", "c.ipynb", *(f"late/s{n}.ipynb" for n in range(4))], '"late"'),
        (["all.zip:ab1/lab.ipynb cd2/lab.ipynb"], '"all" would be one student'),
        ([f"Lab/in/{n}/lab.ipynb" for n in (1, 2, 3)], '"1", "2", "3"'),
        (["../x.ipynb", "x.ipynb"], "in different ways"),
        (["../x/a.ipynb", "x/b.ipynb", "y.ipynb"], "in different ways"),
        (["/x.ipynb", "x.ipynb"], "in different ways"),
    ],
)
def test_a_layout_that_would_merge_students_is_refused(students_in, names, cause):
    with pytest.raises(Problem, match=r"<student>\.ipynb") as refusal:
        students_in(names)
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    "names",
    [
        ["a/old/lab.ipynb", "a/final v2/lab.ipynb", "b/lab.ipynb"],
        [f"{s}/{name}.ipynb" for s in "ab" for name in ("lab (1)", "lab-Copy1", f"{s}_v3")],
        [f"{s}/{folder}/lab.ipynb" for s in "ab" for folder in ("laptop", "campus")],
        [f"a/2026-10-0{day}/lab.ipynb" for day in range(1, 6)] + ["b.ipynb"],
        [f"a/{name}.ipynb" for name in ("lab", "greedy", "loops", "odd", "even")] + ["b.ipynb"],
    ],
)
def test_a_students_own_drafts_are_not_other_students(students_in, names):
    assert students_in(names) == ["a", "b"]


def test_files_that_were_cut_short_are_somebodys_too_and_a_refusal_changes_nothing(term):
    with pytest.raises(Problem, match='"mon" would be one student'):
        term.collect(
            {"mon/ab1.ipynb": 9, "mon/cd2.ipynb": CUT, "tu/ef3.ipynb": 8, "tu/g4.ipynb": 7}
        )
    assert not (term.root / "originals").exists()


def test_two_notebooks_of_one_assignment_are_one_students(plain_course, tmp_path):
    second = [
        courses.answer("twice", "def twice(x):", "return 2 * x"),
        courses.check("two", 1, "twice(0)"),
    ]
    term = Term(plain_course("two", lab=own_mark(1), second=second), tmp_path, runner=None)
    second_work = term.notebook("second", twice="def twice(x):\n    return x + x")
    handed = folder_of(term.root, {"s/part_a.ipynb": term.work(1), "s/part_b.ipynb": second_work})
    assert collect(term.assignment, handed).students == 1


def test_a_download_in_which_every_number_is_somebody_else_is_refused(term):
    name = "{}_{}_assignsubmission_file/lab.ipynb"
    term.collect({name.format("Participant", n): n for n in (1, 2)})
    term.collect({name.format(f"Simulated {n}", n): n for n in (1, 2)})
    with pytest.raises(Problem, match="and so on for all"):
        term.collect({name.format(f"Team {n}", n): 9 for n in (1, 2)})
    assert term.counting() == {"1": 1, "2": 2}


def test_an_id_from_another_system_is_refused(term):
    term.collect({"S_12_assignsubmission_file/a.ipynb": 1})
    with pytest.raises(Problem, match="from Canvas is already that of somebody from Moodle"):
        term.collect({"t_12_900_a.ipynb": 1})


def test_ids_that_differ_in_case_are_refused_only_where_the_disk_would_merge_them(term):
    if not (term.root / "SOURCE").exists():
        assert term.collect({"ab.ipynb": 1, "AB.ipynb": 2}).students == 2
        (term.root / "SOURCE").symlink_to("source")
    with pytest.raises(Problem, match="would share a folder"):
        term.collect({"cd.ipynb": 1, "CD.ipynb": 2})
    term.collect({"ef.ipynb": 1})
    with pytest.raises(Problem, match='"EF" and "ef" would share a folder'):
        term.collect({"EF.ipynb": 1})
