import gc

import pytest


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # the modules in the current folder are watched too


@pytest.fixture(autouse=True)
def small_heap():
    """A meter looks through every object for functions, and the other tests leave millions."""
    gc.freeze()
    yield
    gc.unfreeze()
