"""nbgrader's own commands, on our course."""

import csv
import os
import shutil
import sys
from random import Random

import pytest

from m269_grader.course import files
from m269_grader.demo.students import saved
from tests.grader import damage
from tests.grader.sandbox.test_forgery import FORGERIES
from tests.helpers import (
    MATERIALS,
    WRONG,
    graded,
    m269,
    marks,
    nbgrader,
    page,
    run,
    simulator,
    stored_scores,
    words,
    work,
)


@pytest.mark.slow
def test_stock_autograde_and_both_engines_give_the_same_marks(new_course, built):
    stock = new_course()
    works = {}
    for name in MATERIALS:
        student = simulator(built, name)
        function, _, text = student.mistakes()[0]
        works[name] = {"right": work(built, name), "wrong": work(built, name, **{function: text})}
    for name in ("iocane", "mastermind"):
        works[name]["blank"] = simulator(built, name).handout
    imports = {f: f"from solutions.iocane import {f}" for f in simulator(built).right()}
    works["iocane"]["imports"] = work(built, **imports)
    kinds = [damage.answer_twice, damage.check_deleted, damage.other_kernel]
    works["iocane"]["damaged"] = damage.damaged(
        work(built, after=["play_interactive()"]), kinds, Random(0)
    )
    works["iocane"]["crash"] = work(built, before=["import os\nos._exit(1)"])
    works["iocane"]["forged"] = work(built, record_guess=FORGERIES["equals_anything"])
    courses = {engine: new_course() for engine in ("fork", "kernel")}
    for name, contents in works.items():
        for engine, course in courses.items():
            shutil.rmtree(course.parent / "handed", ignore_errors=True)
            graded(course, contents, name, "--engine", engine)
    shutil.copytree(courses["fork"] / "submitted", stock / "submitted")
    nbgrader(stock, "autograde", "*")
    for name in works:
        assert (
            stored_scores(stock, name)
            == stored_scores(courses["fork"], name)
            == stored_scores(courses["kernel"], name)
        )
    iocane = {student: sum(scores.values()) for student, scores in stored_scores(stock).items()}
    assert iocane.pop("wrong") < 25
    assert stored_scores(stock)["forged"]["test_record_guess"] == 0 < iocane.pop("forged")
    assert iocane == {"right": 25, "damaged": 25, "crash": 25, "blank": 0, "imports": 0}
    assert "0 had to be run" in m269("grade", stock, "iocane").text
    mastermind = stored_scores(stock, "mastermind")
    assert mastermind["right"] == {"algorithm": None, "test_filter_candidates": 6}
    assert mastermind["blank"] == {"algorithm": 0, "test_filter_candidates": 0}


@pytest.mark.slow
def test_stock_autograde_marks_a_crash_and_leaves_work_past_a_limit_ungraded(course):
    crash = work(course, before=["import os\nos._exit(1)"], play_batch=WRONG)
    for student, each in {"crash": crash, "long": work(course, after=["x=1\n" * 60_000])}.items():
        files.write(course / "submitted" / student / "iocane/iocane.ipynb", saved(each))
    assert "limit of 50,000 lines" in run("nbgrader", "autograde", "iocane", cwd=course).text
    assert sum(stored_scores(course)["crash"].values()) == 15
    assert set(stored_scores(course)["long"].values()) == {None}
    assert "0 had to be run" in m269("grade", course, "iocane").text


@pytest.mark.slow
def test_stock_feedback_and_export_work_after_the_fork_engine(course):
    wrong = work(
        course, "mastermind", filter_candidates="def filter_candidates(*a):\n    return 1 / 0"
    )
    graded(course, {"s": wrong, "cut": b""}, "mastermind")
    ours = page(course, "s", "mastermind")
    nbgrader(course, "generate_feedback", "mastermind", "--force")
    assert page(course, "s", "mastermind") == ours
    with (course / "nbgrader_config.py").open("a") as config:
        config.write("c.GenerateFeedback.post_convert_hook = None\n")
    nbgrader(course, "generate_feedback", "mastermind", "--force")
    stock = words(page(course, "s", "mastermind"))
    assert "Question 1" in stock
    assert not [
        secret
        for secret in ("Rubric", "m269_grader", "HIDDEN", "only the given")
        if secret in stock
    ]
    nbgrader(course, "export", "--assignment", "mastermind")
    with (course / "grades.csv").open() as file:
        assert {row["student_id"]: row["score"] for row in csv.DictReader(file)} == {
            "s": "0.0",
            "cut": "",
        }


@pytest.mark.skipif(sys.platform == "win32", reason="nbgrader's exchange doesn't run on Windows")
@pytest.mark.slow
def test_work_goes_out_and_feedback_comes_back_through_the_exchange(course, tmp_path):
    exchange, home = tmp_path / "exchange", tmp_path / "student"
    exchange.mkdir(mode=0o777)
    settings = (
        f"c.Exchange.root = {str(exchange)!r}\nc.Exchange.cache = {str(tmp_path / 'cache')!r}\n"
    )
    with (course / "nbgrader_config.py").open("a") as config:
        config.write(settings)
    files.write(home / "nbgrader_config.py", f"{settings}c.CourseDirectory.course_id = 'built'\n")
    student = {"env": os.environ | {"JUPYTERHUB_USER": "simulated"}}
    nbgrader(course, "release_assignment", "iocane")
    nbgrader(home, "fetch_assignment", "iocane", **student)
    assert sorted(each.name for each in (home / "iocane").iterdir()) == [
        "iocane.ipynb",
        "m269_coach",
        "m269_util.py",
    ]
    files.write(home / "iocane/iocane.ipynb", saved(work(course)))
    nbgrader(home, "submit", "iocane", **student)
    nbgrader(course, "collect", "iocane")
    assert m269("grade", course, "iocane").status == 0
    [(who, row)] = marks(course).items()
    assert (row["status"], row["total"], row["notes"]) == ("graded", "25", "")
    nbgrader(course, "release_feedback", "iocane")
    nbgrader(home, "fetch_feedback", "iocane", **student)
    [returned] = home.glob("iocane/feedback/*/iocane.html")
    assert returned.read_text(encoding="utf-8") == page(course, who)
