"""Downloads in which several students would pass for one."""

import shutil

import pytest

from m269_grader.course import files
from m269_grader.course.errors import Problem
from m269_grader.course.folder import Course
from m269_grader.demo.students import saved
from m269_grader.lms.collect import collect
from m269_grader.opening import open_assignment
from tests.grader.deriving import courses
from tests.grader.lms.term import CUT
from tests.helpers import folder_of, work


def collected(course, names):
    notebook = saved(work(course))
    contents = {
        name: files.zipped(dict.fromkeys(inner.split(), notebook)) if inner else notebook
        for name, _, inner in (each.partition(":") for each in names)
    }
    (path := course.parent / "download.zip").write_bytes(files.zipped(contents))
    collect(open_assignment(Course(course), "iocane"), path)
    return sorted(each.name for each in (course / "submitted").iterdir())


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["Lab/in/ab1/iocane.ipynb", "Lab/in/cd2/iocane.ipynb"], 'several: "ab1", "cd2"'),
        (["mon/1001.ipynb", "mon/1002.ipynb", "tue/1003.ipynb", "tue/1004.ipynb"], '"1001.ipynb"'),
        ([f"Lab/in/student {n}/iocane.ipynb" for n in range(9)], '"student 4", ...'),
        (["a.ipynb", "b.ipynb", "c.ipynb", *(f"late/s{n}.ipynb" for n in range(4))], '"late"'),
        (["all.zip:ab1/iocane.ipynb cd2/iocane.ipynb"], '"all" would be one student'),
        ([f"Lab/in/{n}/iocane.ipynb" for n in (1, 2, 3)], '"1", "2", "3"'),
        (["../x.ipynb", "x.ipynb"], "in different ways"),
        (["../x/a.ipynb", "x/b.ipynb", "y.ipynb"], "in different ways"),
        (["/x.ipynb", "x.ipynb"], "in different ways"),
    ],
)
def test_a_layout_that_would_merge_students_is_refused(course, names, cause):
    with pytest.raises(Problem, match=r"<student>\.ipynb") as refusal:
        collected(course, names)
    assert cause in str(refusal.value) and not (course / "originals").exists()


@pytest.mark.parametrize(
    "names",
    [
        ["a/old/iocane.ipynb", "a/final v2/iocane.ipynb", "b/iocane.ipynb"],
        [f"{s}/{name}.ipynb" for s in "ab" for name in ("iocane (1)", "iocane-Copy1", f"{s}_v3")],
        [f"{s}/{folder}/iocane.ipynb" for s in "ab" for folder in ("laptop", "lab")],
        [f"a/2026-10-0{day}/iocane.ipynb" for day in range(1, 6)] + ["b.ipynb"],
        [f"a/{name}.ipynb" for name in ("iocane", "greedy", "loops", "odd", "even")] + ["b.ipynb"],
    ],
)
def test_a_students_own_drafts_are_not_other_students(course, names):
    assert collected(course, names) == ["a", "b"]


def test_files_that_were_cut_short_are_somebodys_too(term):
    done = term.grade(
        {"mon/ab1.ipynb": 9, "mon/cd2.ipynb": CUT, "tu/ef3.ipynb": 8, "tu/g4.ipynb": 7}
    )
    assert done.status == 2 and '"mon" would be one student' in done.text


def test_two_notebooks_of_one_assignment_are_one_students(stock, tmp_path):
    course = shutil.copytree(stock, tmp_path / "course")
    first, second = courses.work(course).values()
    handed = folder_of(course, courses.handed("s", {"part_a": first, "part_b": second}))
    assert collect(open_assignment(Course(course), "ps1"), handed).students == 1


def test_a_download_in_which_every_number_is_somebody_else_is_refused(term):
    name = "{}_{}_assignsubmission_file/lab.ipynb"
    term.grade({name.format("Participant", n): n for n in (1, 2)})
    assert term.grade({name.format(f"Simulated {n}", n): n for n in (1, 2)}).status == 0
    done = term.grade({name.format(f"Team {n}", n): 9 for n in (1, 2)})
    assert "and so on for all" in done.text and term.totals() == {"1": "1", "2": "2"}


def test_an_id_from_another_system_is_refused(course):
    collected(course, ["S_12_assignsubmission_file/a.ipynb"])
    with pytest.raises(Problem, match="from Canvas is already that of somebody from Moodle"):
        collected(course, ["t_12_900_a.ipynb"])


def test_ids_that_differ_in_case_are_refused_only_where_the_disk_would_merge_them(course):
    if not (course / "SOURCE").exists():
        assert collected(course, ["ab.ipynb", "AB.ipynb"]) == ["AB", "ab"]
        (course / "SOURCE").symlink_to("source")
    with pytest.raises(Problem, match="would share a folder"):
        collected(course, ["cd.ipynb", "CD.ipynb"])
    collected(course, ["ef.ipynb"])
    with pytest.raises(Problem, match='"EF" and "ef" would share a folder'):
        collected(course, ["EF.ipynb"])
