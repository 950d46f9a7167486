import io
import sys
import zipfile

import pytest

from m269_grader.course import files
from m269_grader.demo.students import saved
from m269_grader.intake import archive
from tests.grader import damage
from tests.helpers import (
    WRONG,
    folder_of,
    graded,
    m269,
    mark_by_hand,
    marks,
    page,
    run,
    totals,
    words,
    work,
    zip_of,
)


def kept(course, student, name="iocane"):
    return {each.read_bytes() for each in course.glob(f"originals/{student}/{name}/*/*")}


def test_any_saved_form_is_graded_and_kept_byte_for_byte(course):
    right = work(course, before=["# café"])
    contents = {
        f"s{n}/{file}": save(right) for n, (file, save) in enumerate(damage.SAVINGS.items())
    }
    rows = graded(course, contents)
    for path, data in contents.items():
        student, file = path.split("/")
        assert rows[student]["total"] == "25" and file in rows[student]["notes"]
        assert rows[student]["status"] == ("repaired" if file.endswith(".py") else "graded")
        assert kept(course, student) == {data} and "# café" in page(course, student)


def test_commas_in_what_was_printed_are_not_json_values(course):
    noisy, line = work(course), f"{dict.fromkeys(range(50), 0)}\n"
    noisy["cells"][1]["outputs"] = [
        {"output_type": "stream", "name": "stdout", "text": [line] * 85_000}
    ]
    assert graded(course, {"s": noisy})["s"]["total"] == "25"


def test_unclear_work_is_ungraded_with_its_cause_and_never_0(course):
    right, other = work(course), work(course, "mastermind")
    stripped = damage.damaged(work(course, "iocane_rematch"), [damage.labels_gone], None)
    contents = {
        "cut": saved(right)[:999],
        "other": other,
        "stripped": stripped,
        "unrelated.py": b"def f(): pass",
        "two/a.ipynb": right,
        "two/b.ipynb": work(course, play_batch=WRONG),
        "both/a.ipynb": right,
        "both/b.ipynb": other,
        "both/handout.zip": (course / "handout/iocane.zip").read_bytes(),
        "fallback/a.ipynb": saved(right)[:999],
        "fallback/scratch.py": WRONG.encode(),
        "fallback/handout.zip": (course / "handout/iocane.zip").read_bytes(),
        "copies/a.ipynb": right,
        "copies/b.ipynb": right,
        "copies/a.py": damage.as_script(right),
    }
    assert m269("grade", course, "iocane", folder_of(course, contents)).status == 1
    rows = marks(course)
    assert rows.pop("both")["total"] == rows.pop("copies")["total"] == "25"
    causes = {
        "cut": "cut short",
        "other": "the mastermind assignment",
        "two": "a.ipynb and b.ipynb",
    }
    causes |= {"fallback": "cut short"} | {
        "stripped": "the iocane_rematch assignment",
        "unrelated": "defines none of",
    }
    for student, row in rows.items():
        assert (row["status"], row["total"], row["test_play_batch"]) == ("ungraded", "", "")
        assert causes[student] in row["notes"] and causes[student] in words(page(course, student))


def test_a_newer_attempt_is_graded_and_marks_given_by_hand_are_flagged(course):
    first, second = saved(work(course, play_batch=WRONG)), saved(work(course))
    older = zip_of(course, {"s_7_100_a.ipynb": first, "t_8_101_a.ipynb": first}, "older.zip")
    newer = zip_of(
        course, {"s_LATE_7_1000_a.ipynb": second, "t_8_1001_a.ipynb": second}, "newer.zip"
    )
    m269("grade", course, "iocane", older)
    mark_by_hand(course, "7", "test_record_guess", 4, "iocane")
    (course / "autograded/7/iocane/iocane.ipynb").unlink()  # as nbgrader would replace it
    assert "7: test_play_batch from 0 to 10" in m269("grade", course, "iocane", newer).text
    assert "the course has a newer attempt (2)" in m269("grade", course, "iocane", older).text
    rows = marks(course)
    assert totals(course) == {"7": "24", "8": "25"} and kept(course, "7") == {first, second}
    assert "flagged" in rows["7"]["notes"] and "late" in rows["7"]["notes"]
    assert "flagged" not in rows["8"]["notes"] and "newest attempt" in rows["8"]["notes"]
    assert "Your marker's 4 may be for your earlier work" in words(page(course, "7"))


def test_an_unreadable_newer_attempt_does_not_keep_the_older_mark(course):
    graded(course, {"s": work(course)})
    assert graded(course, {"s": b""})["s"]["total"] == ""
    assert graded(course, {"s": work(course)})["s"]["total"] == "25"


def test_the_instructors_fixed_copy_is_graded_and_never_lost(course):
    graded(course, {"s": b"{"})
    (course / "submitted/s/iocane/fixed.ipynb").write_bytes(fixed := saved(work(course)))
    assert graded(course, {"s": b"{"})["s"]["total"] == "25"
    assert graded(course, {"s": work(course, play_batch=WRONG)})["s"]["total"] == "15"
    assert fixed in kept(course, "s")


def test_work_sent_again_keeps_its_student_and_outlasts_the_old_download(course):
    download = zip_of(course, {". Simulated_12_assignsubmission_file/a.ipynb": b"{"})
    assert m269("grade", course, "iocane", download).status == 1
    assert graded(course, {"12": work(course)})["12"]["name"] == ". Simulated"
    assert "has a newer attempt (1)" in m269("grade", course, "iocane", download).text
    (course / "submitted/12/iocane/fixed.ipynb").write_bytes(saved(work(course, play_batch=WRONG)))
    done = m269("export", course, "iocane", "--worksheet", download, "--output", "unused.csv")
    assert done.status == 2 and "Run m269 grade first" in done.text
    assert "test_play_batch from 10 to 0" in m269("grade", course, "iocane").text


def test_another_assignments_download_changes_nothing(course):
    names = [f"s_{n}_9{n}_a.ipynb" for n in (1, 2, 3)]
    download = zip_of(course, dict.fromkeys(names, work(course, "mastermind")) | {"s_4_94_a": b""})
    done = m269("grade", course, "iocane", download)
    assert done.status == 2 and "looks like the mastermind assignment" in done.text
    assert not (course / "originals").exists()


def test_names_in_a_zip_never_decide_where_a_file_goes(course):
    names = [
        "../../up.ipynb",
        "a:b/../../x.ipynb",
        "a?b/x.ipynb",
        "[a]*/x.ipynb",
        "é" * 300 + ".ipynb",
    ]
    handed = zip_of(course, dict.fromkeys(names, work(course)))
    assert m269("grade", course, "iocane", handed).status == 0
    assert list(totals(course).values()) == ["25"] * len(names)
    assert sorted(each.name for each in course.parent.iterdir()) == ["course", "handed.zip"]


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
def test_input_past_each_limit_is_refused_under_a_cap_on_memory(course):
    import resource

    nested, plots = saved(work(course)), work(course)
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
        course, {name: data for name, (data, _) in limits.items()} | {"plots.ipynb": plots}
    )

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (800 << 20, 800 << 20))

    assert run("m269", "grade", course, "iocane", handed, preexec_fn=cap).status == 1
    rows = marks(course)
    assert rows["plots"]["total"] == "25"
    for name, (_, limit) in limits.items():
        assert f"limit of {limit}" in rows[name.partition(".")[0]]["notes"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (lambda: claiming(200, archive.FILE_SIZE), "limit of 10,000 MB"),
        (lambda: claiming(archive.ENTRIES + 1, 0), "limit of 100,000 entries"),
        (lambda: zeros([100])[:-30], "is not a zip, or was cut short"),
        (lambda: files.zipped({"README.md": b""}), "holds no submissions"),
    ],
)
def test_a_download_that_cannot_be_used_is_a_wrong_call(course, data, cause):
    (course.parent / "class.zip").write_bytes(data())
    done = m269("grade", course, "iocane", course.parent / "class.zip")
    assert done.status == 2 and cause in done.text and not (course / "submitted").exists()
