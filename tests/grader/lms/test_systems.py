import io

import pytest

from m269_grader.course.errors import Problem
from m269_grader.course.files import zipped
from m269_grader.intake import archive
from m269_grader.lms.download import attempts_in

STAMP = "attempt_2026-03-01-09-30-00"
DEFAULT = "Default group"


def senders(*names, zip_name="class.zip", **receipts):
    contents = dict.fromkeys(names, b"") | {
        f"{k}_{STAMP}.txt": v.encode() for k, v in receipts.items()
    }
    found = archive.in_zip(io.BytesIO(zipped(contents)), 1000)
    attempts, _ = attempts_in(found, "iocane", zip_name)
    return [
        (a.sender.system, a.sender.id, a.sender.name, *(f.name for f in a.files)) for a in attempts
    ]


@pytest.mark.parametrize("outer", ["", "Course-Iocane-12/", "a/b/"])
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("学生 一_12_assignsubmission_file/a.ipynb", ("Moodle", "12", "学生 一", "a.ipynb")),
        ("S T_12_assignsubmission_file_/a_1_2_b.py", ("Moodle", "12", "S T", "a_1_2_b.py")),
        ("S T_12_assignsubmission_file_a_b.ipynb", ("Moodle", "12", "S T", "a_b.ipynb")),
        ("Default group_assignsubmission_file/a.ipynb", ("Moodle", DEFAULT, DEFAULT, "a.ipynb")),
        ("Default group__assignsubmission_file_a.ipynb", ("Moodle", DEFAULT, DEFAULT, "a.ipynb")),
        ("12-77 - S T - Oct 10, 2025 1022 AM/a.ipynb", ("Brightspace", "12", "S T", "a.ipynb")),
        (
            "12-77 - S - T - Oct 1, 2025 922 PM - a - b.py",
            ("Brightspace", "12", "S - T", "a - b.py"),
        ),
        ("Lab_a_b_1/Abgaben/T_S_st1_12/a.ipynb", ("ILIAS", "12", "T_S_st1", "a.ipynb")),
        ("Lab/Envíos/de_T_S_st1_12/x_y_z_1/a.py", ("ILIAS", "12", "de_T_S_st1", "x_y_z_1/a.py")),
        (
            "Lab/Submissions/Team 4/T_S_st1_12/a.ipynb",
            ("ILIAS", "Team 4", "Team 4: T_S_st1", "a.ipynb"),
        ),
        ("st_12_900_a_1_2_b.ipynb", ("Canvas", "12", "st", "a_1_2_b.ipynb")),
        ("s_t2_LATE_12_900_a.ipynb", ("Canvas", "12", "s_t2", "a.ipynb")),
        ("_12_900_a.ipynb", ("Canvas", "12", "", "a.ipynb")),
        ("st_12_900_77_a.ipynb", ("Canvas", "12", "st", "77_a.ipynb")),
        ("team_3_12_900_a.ipynb", ("Canvas", "12", "team_3", "a.ipynb")),
        ("blue_3_LATE_12_900_a.ipynb", ("Canvas", "12", "blue_3", "a.ipynb")),
        ("st_12_text.html", ("Canvas", "12", "st", "text.html")),
        ("anon_aB3x9_900_a.ipynb", ("Canvas", "anon_aB3x9", "", "a.ipynb")),
        (f"Week 1_s12_{STAMP}_a_b.ipynb", ("Blackboard", "s12", "", "a_b.ipynb")),
    ],
)
def test_a_system_is_told_by_its_names(outer, name, expected):
    assert senders(outer + name, "__MACOSX/._x", ".DS_Store") == [expected]


def test_a_blackboard_receipt_settles_where_the_username_starts():
    names = [f"Lab_1_{user}_{STAMP}_a.ipynb" for user in ("s_1", "s_2")]
    found = senders(*names, Lab_1_s_1="Name: Simulated (One) (s_1)\r\nAssignment: Lab_1")
    assert found == [
        ("Blackboard", "s_1", "Simulated (One)", "a.ipynb"),
        ("Blackboard", "s_2", "", "a.ipynb"),
    ]


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (
            ["a.b.ipynb", "c.IPYNB", "d.ipynb.json", "e/x.ipynb", "README.md", "notes.txt"],
            "a.b c d e",
        ),
        (["wrapper/a.ipynb", "wrapper/b.ipynb"], "a b"),
        (["class/a/x.ipynb"], "a"),
        (["x/iocane_a.ipynb", "x/iocane_b.ipynb"], "iocane_a iocane_b"),
        (["c_26_01_a.ipynb", "c_26_02_b.ipynb"], "c_26_01_a c_26_02_b"),
        (["a_2026_1_x.ipynb", "b_2026_1_x.ipynb"], "a_2026_1_x b_2026_1_x"),
        (["iocane_26_1_a.ipynb", "iocane_26_2_b.ipynb"], "iocane_26_1_a iocane_26_2_b"),
        (["c_26_1_a/x.ipynb", "c_26_2_b/x.ipynb"], "c_26_1_a c_26_2_b"),
        (["a/iocane.ipynb", "a/iocane (1).ipynb"], "a"),
        (["../../a.ipynb", "/b.ipynb", "c\\x.ipynb"], "a b c"),
    ],
)
def test_plain_files_are_named_after_their_students(names, students):
    assert [each[1] for each in senders(*names)] == students.split()


def read(*names):
    found = archive.in_zip(io.BytesIO(zipped(dict.fromkeys(names, b""))), 1000)
    return attempts_in(found, "iocane", "class.zip")


@pytest.mark.parametrize(
    ("when", "time"),
    [
        ("Oct 10, 2025 1022 AM", "2025-10-10 10:22:00"),
        ("Oct 9, 2025 1205 AM", "2025-10-09 00:05:00"),
        ("Sept. 9, 2025 1205\u202fp.m.", "2025-09-09 12:05:00"),
        ("9 October, 2025 905 PM", "2025-10-09 21:05:00"),
        ("2025-10-09 2105", "2025-10-09 21:05:00"),
        ("9. Okt. 2025 2105", "2025-10-09 21:05:00"),
        ("9 de março de 2025 905", "2025-03-09 09:05:00"),
        ("9. marraskuuta 2025 2105", ""),
        ("Feb 30, 2025 905 PM", ""),
    ],
)
def test_brightspaces_times_are_read_or_left_unknown(when, time):
    attempts, strays = read(f"12-77 - S T - {when}/a.ipynb", "index.html")
    assert [each.sender.time for each in attempts] == [time] and not strays


def test_brightspaces_attempts_are_one_students_in_order_of_time():
    whens = ["Oct 10, 2025 1022 AM", "Oct 10, 2025 905 AM", "Nov 1, 2025 100 PM"]
    attempts, _ = read(*(f"12-77 - S T - {when}/{n}.ipynb" for n, when in enumerate(whens)))
    assert [each.files[0].name for each in attempts] == ["1.ipynb", "0.ipynb", "2.ipynb"]
    unordered, _ = read(*(f"12-77 - S T - {day} 2025 2105/a.ipynb" for day in ("30 sep.", "1 lis")))
    assert [len(each.files) for each in unordered] == [2]


def test_iliass_table_is_no_stray_and_late_work_is_known():
    start = "Lab/Submissions/T_S_st"
    late = f"{start}2_13/Late Submission - a.ipynb"
    attempts, strays = read("Lab/Lab.xlsx", f"{start}1_12/a.ipynb", late)
    assert [(each.sender.late, each.files[0].name) for each in attempts] == [
        (False, "a.ipynb"),
        (True, "a.ipynb"),
    ]
    assert not strays


@pytest.mark.parametrize(
    "names",
    [
        ["Team A_12_assignsubmission_file/a.ipynb", "S T_12_assignsubmission_file/a.ipynb"],
        [f"77-{n} - S {n} - Oct 10, 2025 1022 AM/a.ipynb" for n in (1, 2)],
        [f"{name}_{n}_900_a.ipynb" for name, n in zip("abcde", (1, 1, 2, 3, 4))],
    ],
)
def test_one_id_for_two_people_is_refused(names):
    with pytest.raises(Problem, match="have one id, but seem to be different people"):
        read(*names)


@pytest.mark.parametrize("word", ["poging", "Versuch", "tentative", "попытка"])
def test_blackboards_attempts_are_one_students_in_any_language(word):
    names = [f"Week 1_s12_{word}_2026-10-0{day}-09-00-00_lab.ipynb" for day in (1, 2)]
    assert senders(*names) == [("Blackboard", "s12", "", "lab.ipynb")] * 2
