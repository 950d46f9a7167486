"""A Canvas student opens their feedback, which bears the name of the notebook that they sent."""

import re
import zipfile

import pytest
from playwright.sync_api import expect

from m269_grader.course import files
from tests.helpers import edited, exported, m269, work, zip_of


@pytest.mark.slow
def test_the_page_opens_as_a_notebook_with_its_line_numbers(course, jupyter, tab, tmp_path):
    slip = work(course, "iocane", record_guess=edited(course, "record_guess", "+= 1", "+= 2"))
    m269("grade", course, "iocane", zip_of(course, {"s_7_900_iocane.ipynb": slip}))
    exported(course, "Student,ID,Iocane (1)\nPoints Possible,,25\ns,7,")
    with zipfile.ZipFile(course.parent / "out-feedback.zip") as pages:
        files.write(tmp_path / "mine/iocane.ipynb", pages.read("s_7_900_iocane-feedback.ipynb"))
    tab.goto(f"{jupyter(tmp_path / 'mine')}/lab/tree/iocane.ipynb?token=journey")
    expect(tab.get_by_role("heading", name="Fix this first: record_guess")).to_be_visible()
    expect(tab.locator(".jp-OutputArea mark").first).to_contain_text(re.compile(r"^ *\d+ .*\+= 2"))
    expect(tab.get_by_text("Python 3 (ipykernel) | Idle")).to_be_visible()
    expect(tab.get_by_role("dialog")).to_have_count(0)
