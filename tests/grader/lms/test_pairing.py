"""Whose row is whose: groups, shared names, and ids that a spreadsheet has changed."""

import pytest

from m269_grader.intake.receipt import Sender
from m269_grader.lms.pairing import Doubt, Line, pair_by_id
from tests.grader.lms.term import CUT, brightspace, canvas, moodle

FILE = "assignsubmission_file/lab.ipynb"
WHEN = "Oct 10, 2025 1022 AM/lab.ipynb"


@pytest.mark.parametrize("language", ["en", "de", "fi"])
def test_every_member_gets_their_moodle_groups_mark(paper, language):
    names = ["Team A_12", "Team B_13", "Ramp;D 12_14", "Default group"]
    paper.hand_in({f"{name}_{FILE}": mark for name, mark in zip(names, (10, 20, 30, 40))})
    groups = ["Team B", "Team_A", "Team B", "R&D 1/2", "Default group", "Team C"]
    people = [(n, f"Simulated {n}", group) for n, group in zip((12, 13, 20, 21, 22, 14), groups)]
    done, marks = paper.export(moodle(people, language))
    assert marks == ["20", "10", "20", "30", "40", ""] and paper.filled.count("[Marks for ps1") == 5
    assert "return it from the zip (1):\n  Default group" in done.text
    assert "Team A_12_assignsubmission_file_/ps1-feedback.html" in paper.pages()


def test_a_groups_number_is_never_taken_for_a_participants(paper):
    paper.hand_in({f"Team A_12_{FILE}": 10, f"Twin_13_{FILE}": 20, f"Twin_14_{FILE}": 30})
    done, marks = paper.export(moodle([(12, "Simulated One")]))
    assert (done.status, marks) == (2, None) and "with its Group column" in done.text
    done, marks = paper.export(moodle([(12, "Simulated One", "Twin"), (5, "Other", "Team A")]))
    assert marks == ["", "10"] and "could be the work of 13 or 14" in done.text


def test_an_older_moodles_copy_for_each_member_is_theirs(paper):
    paper.hand_in({f"Team A-Simulated One_12_{FILE}": 10, f"Team B-Simulated Two_13_{FILE}": 20})
    people = [(13, "Simulated Two", "Team B"), (12, "Simulated One", "Team A")]
    assert paper.export(moodle(people))[1] == ["20", "10"]


def test_a_changed_name_is_listed_and_another_students_is_left_blank(paper):
    names = ["Simulated A", "Simulated B", "Former Name", "Simulated A"]
    paper.hand_in({f"{name}_{n}_{FILE}": n for n, name in enumerate(names, start=1)})
    done, marks = paper.export(moodle(enumerate([*names[:2], "Now Called", "Other"], start=1)))
    assert marks == ["1", "2", "3", ""] and "Now Called (3): Former Name" in done.text


def test_a_blind_download_fills_a_worksheet_that_has_the_names(paper):
    paper.hand_in({f"Participant_12_{FILE}": 10})
    assert paper.export(moodle([(12, "Simulated One")]))[1] == ["10"]


def test_a_file_of_groups_gives_every_canvas_member_the_mark(paper):
    paper.hand_in({"teama_1_900_lab.ipynb": 10, "teamb_3_901_lab.ipynb": 20})
    sheet = canvas([(n, f"Simulated S{n}") for n in range(1, 6)])
    done, marks = paper.export(sheet)
    assert marks == ["10", "", "20", "", ""] and "add --groups FILE (2)" in done.text
    paper.hand_in({"teama_2_950_lab.ipynb": 15})  # this time another member stands for the group
    groups = paper.home / "groups.csv"
    rows = ["a,1,4,x,Team A", "b,2,3,x,Team A", "c,3,2,x,Team B", "d,,s4,x,Team B", "e,5,1,x,"]
    groups.write_text("\n".join(["name,canvas_user_id,user_id,login_id,group_name", *rows]))
    done, marks = paper.export(sheet, groups=groups)
    assert marks == ["15", "15", "20", "20", ""] and "enter its mark" not in done.text
    assert "teama (1), with 10 of 100" in done.text and "--groups" not in done.text
    assert sorted(name[:11] for name in paper.pages()) == ["teama_2_950", "teamb_3_901"]
    groups.write_text("id,group\n3,Team A\n4,Team A\n5,Team B")
    done, marks = paper.export(sheet, groups=groups)
    assert marks[2:] == ["20", "", ""] and "3 handed in for teamb, not Team A" in done.text
    for text, cause in [
        ("id,group\n1,A\n1,B", 'in both "A" and "B"'),
        ("id,group\n77,A", "puts nobody"),
        ("a,b", "isn't a file of groups"),
    ]:
        groups.write_text(text)
        assert cause in paper.export(sheet, groups=groups)[0].text


def test_a_number_in_a_canvas_groups_name_is_nobodys_id(paper):
    paper.hand_in(
        {"blue_2_1_9006_lab.ipynb": 10, "ones_3_9007_55_lab.ipynb": 20, "a_4_9001_x.ipynb": 5}
    )
    assert paper.totals() == {"1": "10", "3": "20", "4": "5"}
    paper.hand_in({"red_2_1_9008_lab.ipynb": 30})  # alone, it has two readings
    done, marks = paper.export(canvas([(2, "Simulated Two"), (3, "S One")]))
    assert marks == ["", "20"] and "may have another's id" in done.text


def test_moodle_groups_that_a_spreadsheet_took_for_numbers(paper):
    paper.hand_in({f"1.1_12_{FILE}": 10, f"1.10_13_{FILE}": 20, f"03_14_{FILE}": 30})
    for groups, expected in [("1.1 1.10 03", ["10", "20", "30"]), ("1.1 1.1 3", ["", "", "30"])]:
        people = [(n, "Simulated", each) for n, each in enumerate(groups.split(), start=12)]
        assert paper.export(moodle(people))[1] == expected
    assert paper.export(moodle([(n, "Simulated") for n in (12, 13, 14)]))[0].status == 2


def test_a_worksheet_of_other_people_is_refused_and_a_garbled_one_is_not(paper):
    paper.hand_in(
        {f"Первый Студент_1_{FILE}": 10, f"学 生_2_{FILE}": 20, f"Same Word_3_{FILE}": 30}
    )
    assert paper.export(moodle(enumerate(["Not This", "Nor That", "Last Word"], 1)))[0].status == 2
    garbled = "Первый Студент".encode("cp1251").decode("cp1252")
    done, marks = paper.export(moodle(enumerate([garbled, "生学", "Same Word"], 1)))
    assert marks == ["10", "20", "30"] and "another name" not in done.text


def test_brightspace_tells_names_apart_by_order_spaces_and_accents(paper):
    names = ["Alpha Beta", "Beta Alpha", "Gamma Delta", "Zo Ng", "Lê Văn", "Bare Name", "Sim One"]
    paper.hand_in({f"{n}-77 - {name} - {WHEN}": n for n, name in enumerate(names, start=1)})
    rows = ["Beta Alpha", "Alpha Beta", "Delta Gamma", "Z Ong", "Lê Vân", "Bäre Name", "Sim One"]
    assert paper.export(brightspace(enumerate(rows, 50)))[1] == ["2", "1", "", "", "", "6", "7"]


def test_a_member_of_a_group_with_two_works_gets_neither(paper):
    paper.hand_in({"ones_1_900_lab.ipynb": 10, "twos_2_901_lab.ipynb": 20})
    (groups := paper.home / "groups.csv").write_text("id;Group\n1;A\n2;A\n3;A")
    sheet = canvas([(1, "S One"), (2, "S Two"), (3, "S Three")])
    done, marks = paper.export(sheet, groups=groups)
    assert marks == ["10", "20", ""] and "could be the work of 1 or 2" in done.text


def test_brightspace_is_paired_by_name_only_where_that_is_certain(paper):
    names = {1: "Simulated O'ne", 2: "Same Name", 3: "Two, Simulated", 4: "Not Listed"}
    paper.hand_in(
        {f"{n}-77 - {name} - {WHEN}": 10 * n for n, name in names.items()} | {"index.html": 0}
    )
    people = [(2, "Simulated ONe"), (90, "Same Name"), (91, "Same Name"), (4, "Simulated Two")]
    done, marks = paper.export(brightspace(people))
    assert marks == ["10", "", "", "30"] and "whose row it is (2)" in done.text
    assert "Same Name (2), with 20 of 100" in done.text and "index" not in paper.results
    assert "2-77 - Same Name - Oct 10, 2025 1022 AM/ps1-feedback.html" in paper.pages()
    people = [(1, "Simulated ONe"), (90, "Same Name"), (2, "Same Name"), (9, "Simulated Two")]
    assert paper.export(brightspace(people))[1] == ["10", "", "20", ""]
    nameless = "Username,PS1 Points Grade,End-of-Line Indicator\n#1,,#\n"
    assert "Last Name and First Name" in paper.export(nameless)[0].text


@pytest.mark.parametrize(
    ("rows", "students", "expected"),
    [
        ("7", "007", "007"),
        ("AB", "ab", "ab"),
        ("7 007", "7", "7 -"),
        ("7 007", "7 007", "7 007"),
        ("7", "7 007", "?"),
        ("007", "7 007", "007"),
        ("7 7", "007", "? ?"),
        ("7 007", "07", "? ?"),
        ("ab", "ab AB", "ab"),
        ("1.23E+11 5", "123456789012 5", "? 5"),
    ],
)
def test_ids_that_a_spreadsheet_may_have_changed(rows, students, expected):
    lines = [Line(row, key, f"name {row}", None) for row, key in enumerate(rows.split())]
    pairs = pair_by_id(lines, {each: Sender(each) for each in students.split()})
    found = [pairs.get(line.row, "-") for line in lines]
    assert ["?" if isinstance(each, Doubt) else each for each in found] == expected.split()


@pytest.mark.slow
def test_a_canvas_groups_marks_and_copies_outlast_a_change_of_member(term):
    term.grade({"a_2_900_lab.ipynb": 10, "b_4_901_lab.ipynb": CUT})
    term.in_formgrader("2", "it", manual_score=70)
    term.grade({"4.ipynb": 50})
    term.grade({"a_1_900_lab.ipynb": 10, "b_3_901_lab.ipynb": CUT})
    (groups := term.home / "groups.csv").write_text("id,group\n1,A\n2,A\n3,B\n4,B")
    sheet = canvas([(n, "Simulated One") for n in range(1, 5)])
    assert term.export(sheet, groups=groups)[1] == ["70", "70", "50", "50"]


def test_of_a_canvas_groups_equal_works_the_one_that_the_staff_attended_to_counts(paper):
    (groups := paper.home / "groups.csv").write_text("id,group\n1,A\n2,A")
    first, second = (Sender(key, "a", "Canvas", order="900") for key in "12")
    sheet = canvas([(1, "S One"), (2, "S Two")])
    paper.give(first, 10)
    paper.give(second, 70, comments={"it": "Nearly."})
    assert paper.export(sheet, groups=groups)[1] == ["70", "70"]
    paper.give(first, 50, comments={"it": "Half."})
    assert paper.export(sheet, groups=groups)[1] == ["", ""]


def test_plain_work_is_paired_with_either_of_brightspaces_keys_unless_that_is_unclear(paper):
    paper.hand_in({"1.ipynb": 10, "u2.ipynb": 20, "3.ipynb": 30, "u3.ipynb": 31, "u4.ipynb": 40})
    people = [(key, f"Simulated S{key}") for key in (1, 2, 3, 4, "u4")]
    done, marks = paper.export(brightspace(people))
    assert marks == ["10", "20", "", "", ""]
    assert "the work of 3 or u3" in done.text and "u4 is a key of two rows" in done.text
