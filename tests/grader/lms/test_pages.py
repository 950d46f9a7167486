"""The zip of feedback pages."""

import io
import zipfile

import nbformat
import pytest

from m269_grader.course import files
from tests.grader.lms.term import canvas, moodle
from tests.helpers import words


def test_any_name_gives_a_zip_that_unpacks_and_keeps_its_id(paper, tmp_path):
    names = {1: "a\nb\x07<c>", 2: "学" * 300, 3: "x" * 300}
    paper.hand_in({f"{name}_{n}_assignsubmission_file/lab.ipynb": n for n, name in names.items()})
    paper.export(moodle(names.items()))
    zipfile.ZipFile(tmp_path / "out-feedback.zip").extractall(tmp_path / "unpacked")
    folders = [each.parent.name for each in tmp_path.glob("unpacked/*/ps1-feedback.html")]
    assert sorted(each.split("_")[1] for each in folders) == ["1", "2", "3"]
    assert all(each.isprintable() and not set(each) & set('<>:"|?*') for each in folders)


def test_canvas_gets_a_page_in_the_form_of_the_file_whose_name_it_will_bear(term):
    work = term.work(10)
    handed = {"a_1_900_lab.ipynb": work, "a_1_901_notes.pdf": b"%PDF", "d_4_904_lab.json": work}
    handed |= {"b_2_902_lab.zip": files.zipped({"lab.ipynb": work}), "c_3_903_lab.txt": work}
    term.grade(handed)
    done, _ = term.export(canvas([(n, "S T") for n in range(1, 5)]))
    pages = term.pages()
    nbformat.validate(notebook := nbformat.reads(pages["a_1_900_ps1-feedback.ipynb"].decode(), 4))
    assert "10 out of 100" in words(notebook.cells[0].outputs[0].data["text/html"])
    inner = zipfile.ZipFile(io.BytesIO(pages["b_2_902_ps1-feedback.zip"]))
    assert "10 out of 100" in words(inner.read("feedback.html").decode())
    text = pages["c_3_903_ps1-feedback.txt"].decode()
    assert "\n10 out of 100\n" in text and "<" not in text
    assert "from the zip (1):\n  d (4): 4_ps1-feedback.html" in done.text


@pytest.mark.slow
def test_ilias_gets_its_own_folders_back_and_has_no_marks_file(term, tmp_path):
    folders = ["One_Simulated_s1_12", "Two_Simulated_s2_13"]
    done = term.grade({f"PS 1/Abgaben/{each}/lab.ipynb": n for n, each in enumerate(folders)})
    assert "Collected 2 from ILIAS" in done.text and term.totals() == {"12": "0", "13": "1"}
    expected = [f"multi_feedback_PS 1_0/{each}/ps1-feedback.html" for each in folders]
    assert term.run("export", "--output", tmp_path / "back.zip").status == 0
    assert [*term.pages("back.zip")] == expected
    assert "to enter by hand" in term.run("export", "--output", tmp_path / "m.csv").text
    assert "Two_Simulated_s2" in (tmp_path / "m.csv").read_text("utf-8")
    assert "leave out --worksheet" in term.export(moodle([(12, "One")]))[0].text


def test_ilias_gets_its_own_folders_back(paper):
    paper.hand_in({"PS 1/Abgaben/One_Simulated_s1_12/lab.ipynb": 10})
    assert paper.export_to("m.csv").status == 0
    assert [*paper.pages("m-feedback.zip")] == [
        "multi_feedback_PS 1_0/One_Simulated_s1_12/ps1-feedback.html"
    ]
    assert "leave out --worksheet" in paper.export(moodle([(12, "One")]))[0].text
