"""From a zip or a folder to the work that is graded."""

import io
import json
import sys
import zipfile

import pytest

from m269_grader.course import files
from m269_grader.course.errors import Problem
from m269_grader.demo.students import saved
from m269_grader.intake import archive
from m269_grader.lms.collect import collect
from tests.grader import damage
from tests.grader.gradebook.tiny import RIGHT
from tests.helpers import code, folder_of, run, words, zip_of

WRONG = "def square(number):\n    return 0"  # costs 2 of the 5 marks


def work(digits, name="digits", **answers):
    """Return a right notebook for an exercise, but for these answers."""
    found = json.loads((digits.root / f"release/{name}/{name}.ipynb").read_bytes())
    for cell in found["cells"]:
        grade_id = cell["metadata"].get("nbgrader", {}).get("grade_id")
        cell["source"] = (RIGHT | answers).get(grade_id, "".join(cell["source"]))
    return found


def graded(course, contents):
    assert course.grade_from(folder_of(course.root, contents)).status in (0, 1)
    return course.rows()


def kept(course, student):
    return {path.read_bytes() for path in course.root.glob(f"originals/{student}/*/*/*")}


@pytest.mark.slow
def test_any_saved_form_is_graded_and_kept_byte_for_byte(digits):
    right = work(digits)
    right["cells"].insert(0, code("# café"))
    contents = {
        f"s{n}/{file}": save(right) for n, (file, save) in enumerate(damage.SAVINGS.items())
    }
    rows = graded(digits, contents)
    for path, data in contents.items():
        student, file = path.split("/")
        assert rows[student]["total"] == "5" and file in rows[student]["notes"]
        assert rows[student]["status"] == ("repaired" if file.endswith(".py") else "graded")
        assert kept(digits, student) == {data} and "# café" in digits.page(student)


@pytest.mark.slow
def test_commas_in_what_was_printed_are_not_json_values(term):
    noisy, line = json.loads(term.work(25)), f"{dict.fromkeys(range(50), 0)}\n"
    noisy["cells"][0]["outputs"] = [
        {"output_type": "stream", "name": "stdout", "text": [line] * 85_000}
    ]
    term.collect({"s.ipynb": json.dumps(noisy).encode()})
    assert term.counting() == {"s": 25}


@pytest.mark.slow
def test_unclear_work_is_ungraded_with_its_cause_and_never_0(digits):
    right, other = work(digits), work(digits, "other")
    handout = (digits.root / "handout/digits.zip").read_bytes()
    contents = {
        "cut": saved(right)[:499],
        "other": other,
        "stripped": damage.damaged(other, [damage.labels_gone], None),
        "unrelated.py": b"def f(): pass",
        "two/a.ipynb": right,
        "two/b.ipynb": work(digits, square=WRONG),
        "both/a.ipynb": right,
        "both/b.ipynb": other,
        "both/handout.zip": handout,
        "fallback/a.ipynb": saved(right)[:499],
        "fallback/scratch.py": WRONG.encode(),
        "fallback/handout.zip": handout,
        "copies/a.ipynb": right,
        "copies/b.ipynb": right,
        "copies/a.py": damage.as_script(right),
    }
    assert digits.run("grade", folder_of(digits.root, contents)).status == 1
    rows = digits.rows()
    assert rows.pop("both")["total"] == rows.pop("copies")["total"] == "5"
    causes = {
        "cut": "cut short",
        "other": "the other assignment",
        "two": "a.ipynb and b.ipynb",
        "fallback": "cut short",
        "stripped": "the other assignment",
        "unrelated": "defines none of",
    }
    for student, row in rows.items():
        assert (row["status"], row["total"], row["test_square"]) == ("ungraded", "", "")
        assert causes[student] in row["notes"] and causes[student] in words(digits.page(student))


def test_a_newer_attempt_is_graded_and_marks_given_by_hand_are_flagged(term):
    first, second = term.work(15), term.work(25)
    older = {"s_7_100_a.ipynb": first, "t_8_101_a.ipynb": first}
    term.grade(older)
    term.in_formgrader("7", "it", manual_score=4)
    (term.root / "autograded/7/ps1/lab.ipynb").unlink()  # as nbgrader would replace it
    newer = {"s_LATE_7_1000_a.ipynb": second, "t_8_1001_a.ipynb": second}
    assert "7: it from 15 to 25" in term.grade(newer).text
    assert "the course has a newer attempt (2)" in term.grade(older).text
    rows = term.rows()
    assert term.totals() == {"7": "4", "8": "25"} and kept(term, "7") == {first, second}
    assert "flagged" in rows["7"]["notes"] and "late" in rows["7"]["notes"]
    assert "flagged" not in rows["8"]["notes"] and "newest attempt" in rows["8"]["notes"]
    assert "Your marker's 4 may be for your earlier work" in words(term.page("7"))


@pytest.mark.slow
def test_an_unreadable_newer_attempt_does_not_keep_the_older_mark(term):
    graded(term, {"s": term.work(25)})
    assert graded(term, {"s": b""})["s"]["total"] == ""
    assert graded(term, {"s": term.work(25)})["s"]["total"] == "25"


def test_the_instructors_fixed_copy_counts_and_is_never_lost(term):
    term.collect({"s.ipynb": b"{"})
    (term.root / "submitted/s/ps1/fixed.ipynb").write_bytes(fixed := term.work(25))
    term.collect({"s.ipynb": b"{"})
    assert term.counting() == {"s": 25}
    term.collect({"s.ipynb": 15})
    assert term.counting() == {"s": 15} and fixed in kept(term, "s")


@pytest.mark.slow
def test_work_sent_again_keeps_its_student_and_outlasts_the_old_download(digits):
    download = zip_of(digits.root, {". Simulated_12_assignsubmission_file/a.ipynb": b"{"})
    assert digits.grade_from(download).status == 1
    assert graded(digits, {"12": work(digits)})["12"]["name"] == ". Simulated"
    assert "has a newer attempt (1)" in digits.grade_from(download).text
    files.write(digits.root / "submitted/12/digits/fixed.ipynb", saved(work(digits, square=WRONG)))
    done = digits.run("export", "--worksheet", download, "--output", digits.home / "unused.csv")
    assert done.status == 2 and "Run m269 grade first" in done.text
    assert "test_square from 2 to 0" in digits.grade_from().text


@pytest.mark.slow
def test_another_assignments_download_changes_nothing(digits):
    names = [f"s_{n}_9{n}_a.ipynb" for n in (1, 2, 3)]
    download = zip_of(digits.root, dict.fromkeys(names, work(digits, "other")) | {"s_4_94_a": b""})
    with pytest.raises(Problem, match="looks like the other assignment"):
        collect(digits.assignment, download)
    assert not (digits.root / "originals").exists()


def test_names_in_a_zip_never_decide_where_a_file_goes(term):
    names = [
        "../../up.ipynb",
        "a:b/../../x.ipynb",
        "a?b/x.ipynb",
        "[a]*/x.ipynb",
        "é" * 300 + ".ipynb",
    ]
    assert term.grade(dict.fromkeys(names, 25)).status == 0
    assert list(term.totals().values()) == ["25"] * len(names)
    assert sorted(path.name for path in term.home.iterdir()) == ["course", "download.zip"]


def zeros(sizes):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as made:
        for number, size in enumerate(sizes):
            made.writestr(f"{number}.ipynb", bytes(size))
    return packed.getvalue()


def claiming(count, size):
    """Return a zip whose list of entries says that there are `count` files of this size."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as made:
        made.writestr("a.ipynb", b"")
        made.filelist[0].file_size = size
        made.filelist *= count
    return packed.getvalue()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
def test_input_past_each_limit_is_refused_under_a_cap_on_memory(digits):
    import resource

    nested, plots = saved(work(digits)), work(digits)
    for _ in range(archive.NESTING + 1):
        nested = files.zipped({"a.zip": nested})
    picture = {
        "output_type": "display_data",
        "data": {"image/png": "QUJD" * 50_000},
        "metadata": {},
    }
    plots["cells"][1]["outputs"] = [picture] * 100
    limits = {
        "file.zip": (zeros([archive.FILE_SIZE + 1]), "64 MB for a file"),
        "unpacked.zip": (claiming(5, archive.FILE_SIZE), "256 MB"),
        "entries.zip": (claiming(archive.ENTRIES + 1, 0), "100,000 entries"),
        "nested.zip": (nested, "3 deep"),
        "values.ipynb": (b'{"cells": [' + b"[]," * 3_000_000, "4,000,000 JSON values"),
        "cells.ipynb": (b'{"cells": [' + b"{}," * 2000 + b"{}]}", "2,000 cells"),
        "text.py": (b"x = 1\n" * 200_000, "1,000,000 characters"),
    }
    handed = zip_of(
        digits.root, {name: data for name, (data, _) in limits.items()} | {"plots.ipynb": plots}
    )

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (800 << 20, 800 << 20))

    assert run("m269", "grade", digits.root, "digits", handed, preexec_fn=cap).status == 1
    rows = digits.rows()
    assert rows["plots"]["total"] == "5"
    for name, (_, limit) in limits.items():
        assert f"limit of {limit}" in rows[name.partition(".")[0]]["notes"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (lambda: claiming(200, archive.FILE_SIZE), "limit of 10,000 MB"),
        pytest.param(
            lambda: claiming(archive.ENTRIES + 1, 0),
            "limit of 100,000 entries",
            marks=pytest.mark.slow,
        ),
        (lambda: zeros([100])[:-30], "is not a zip, or was cut short"),
        (lambda: files.zipped({"README.md": b""}), "holds no submissions"),
    ],
)
def test_a_download_that_cannot_be_used_is_refused(term, data, cause):
    (term.home / "class.zip").write_bytes(data())
    with pytest.raises(Problem, match=cause):
        collect(term.assignment, term.home / "class.zip")
    assert not (term.root / "submitted").exists()


def test_a_missing_path_and_the_course_itself_are_no_downloads(term):
    assignment = term.assignment
    for path, cause in (term.home / "absent", "doesn't exist"), (term.root, "course's own files"):
        with pytest.raises(Problem, match=cause):
            collect(assignment, path)
