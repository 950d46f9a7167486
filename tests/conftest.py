import gc
import os
import shutil

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from m269_grader.sandbox.runner import Runner
from tests import tiny
from tests.grader.deriving import courses
from tests.helpers import BIN, ROOT, m269

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
gc.set_threshold(200_000)  # as `m269` does, whose commands are run in this process
os.environ["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"  # nbgrader runs `alembic` by name
os.environ["PYTHONPATH"] = os.pathsep.join(
    filter(None, [str(ROOT / "tests/startup"), os.environ.get("PYTHONPATH")])
)


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not os.environ.get("M269_FULL"):
        pytest.skip("slow tests run with M269_FULL=1, as in CI")


@pytest.fixture(scope="session")
def shared(tmp_path_factory, worker_id):
    """Return a function that makes a folder once for all workers. No test may change it."""
    home = tmp_path_factory.getbasetemp()

    def once(name, make):
        root = (home if worker_id == "master" else home.parent) / name
        with FileLock(f"{root}.lock"):
            if not root.exists():
                make(root)
        return root

    return once


@pytest.fixture(scope="session")
def built(shared):
    def build(root):
        done = m269("build", root)
        assert done.status == 0 and "Warning" not in done.text, done.text

    return shared("built", build)


@pytest.fixture(scope="session")
def stock(shared):
    """A course of two notebooks that nbgrader alone made."""
    return shared("stock", lambda root: courses.make(root, "c.Execute.timeout = 2"))


@pytest.fixture(scope="session")
def new_course(built, tmp_path_factory):
    return lambda: shutil.copytree(built, tmp_path_factory.mktemp("home") / "course")


@pytest.fixture
def course(new_course):
    return new_course()


@pytest.fixture(scope="session")
def runner():
    """One runner for every test that needs no settings of its own, as a worker is slow to start."""
    with Runner(jobs=1) as shared_runner:
        yield shared_runner


@pytest.fixture(scope="session")
def tiny_built(shared):
    """A course with only the tiny exercise. No test may change it."""

    def build(root):
        done = m269("build", root, "--from", tiny.write(root.with_name("tiny-source")))
        assert done.status == 0 and "Warning" not in done.text, done.text

    return shared("tiny", build)


@pytest.fixture
def tiny_course(tiny_built, tmp_path):
    """A copy of that course, to change."""
    return shutil.copytree(tiny_built, tmp_path / "course")
