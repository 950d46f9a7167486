"""pytest passes over some folders, such as `build`, without a word."""

import pytest

from tests.helpers import ROOT, run


def not_collected(root):
    done = run("pytest", "--collect-only", "-q", "-p", "no:cacheprovider", cwd=root)
    assert done.status == 0, done.text
    collected = {line.partition("::")[0] for line in done.text.splitlines()}
    with_tests = (
        path.relative_to(root).as_posix()
        for path in root.glob("tests/**/*.py")
        if "\ndef test_" in f"\n{path.read_text(encoding='utf-8')}"
    )
    return sorted(set(with_tests) - collected)


@pytest.mark.slow
def test_every_file_with_tests_is_collected():
    assert not_collected(ROOT) == []


def test_a_file_that_pytest_passes_over_is_noticed(tmp_path):
    (tmp_path / "tests/build").mkdir(parents=True)
    for name in ("test_run.py", "build/test_skipped.py", "misnamed.py"):
        (tmp_path / "tests" / name).write_text("def test_it(): pass")
    assert not_collected(tmp_path) == ["tests/build/test_skipped.py", "tests/misnamed.py"]
