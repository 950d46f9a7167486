import pytest

from m269_grader.sandbox.runner import Runner


@pytest.fixture
def kernel_runner():
    with Runner("kernel", jobs=1) as started:
        yield started


@pytest.fixture(params=["runner", pytest.param("kernel_runner", marks=pytest.mark.slow)])
def either_runner(request):
    return request.getfixturevalue(request.param)
