"""Writing marks.xlsx, into which people type."""

import io

import openpyxl
import pytest

from m269_grader.intake.receipt import Sender
from m269_grader.report import workbook
from tests.grader.lms.term import PaperTerm
from tests.grader.marking.essays import type_in


@pytest.fixture
def paper(tmp_path):
    (paper := PaperTerm(tmp_path)).give(Sender("007", "Simulated"), 2.5, work="9f3a")
    return paper


def write(paper):
    """Write the tables, and return the names under which typed ones are kept."""
    return [path.name for path in workbook.write_marks(paper, [*paper.results.values()]).kept]


def sheets(paper):
    data = workbook.workbook_bytes([*paper.results.values()], paper.points)
    return openpyxl.load_workbook(io.BytesIO(data)).worksheets


def test_ids_are_text_and_marks_are_numbers_and_a_hidden_sheet_remembers_them(paper):
    shown, hidden = sheets(paper)
    assert [*shown.values][1] == ("007", "Simulated", "graded", 2.5, 2.5, 100, None)
    assert [*hidden.values] == [("student", "work", "it", "total"), ("007", "9f3a", 2.5, 2.5)]
    assert (hidden.sheet_state, shown.freeze_panes, shown["A1"].font.b) == ("hidden", "C2", True)


@pytest.mark.parametrize(
    ("text", "stored"),
    [("=1+1", "=1+1"), ("#N/A", "#N/A"), ("a\x07\x00\ud800\uffff<b>\nc", "a????<b>\nc")],
)
def test_any_text_stays_text(paper, text, stored):
    paper.give(Sender("007"), 1, own_notes=[text])
    notes = sheets(paper)[0]["G2"]
    assert (notes.value, notes.data_type) == (stored, "s")


def test_the_workbook_is_written_again_only_if_its_marks_have_changed(paper, monkeypatch):
    write(paper)
    written = []
    monkeypatch.setattr(workbook, "workbook_bytes", lambda *_: written.append(1) or b"new")
    assert not write(paper) and not written
    paper.give(Sender("007"), 3)
    assert not write(paper) and written


def test_a_typed_table_is_kept_and_so_is_any_that_has_no_memo(paper):
    write(paper)
    type_in(paper.folder("reports") / "marks.xlsx", **{"007": 4})
    assert write(paper) == ["marks-typed-1.xlsx"] and not write(paper)
    (paper.folder("reports") / workbook.MEMO).unlink()
    assert write(paper) == ["marks-typed-1.csv", "marks-typed-2.xlsx"]


def test_a_typed_table_whose_marks_have_been_taken_is_replaced(paper):
    write(paper)
    type_in(path := paper.folder("reports") / "marks.xlsx", **{"007": 4})
    workbook.forget(paper, [path])
    assert not write(paper) and openpyxl.load_workbook(path)["marks"]["D2"].value == 2.5
