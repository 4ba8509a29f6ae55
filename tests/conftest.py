import os

import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(autouse=True, scope="session")
def _one_thread():
    """The tests run in parallel processes, which should not fight over the cores."""
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def real_data():
    """The directory of benchmark files. Without it a test skips, or fails under CI."""
    from pathlib import Path

    directory = os.environ.get("SENCE_BENCH_DATA", "")
    if not directory or not Path(directory).is_dir():
        reason = "set SENCE_BENCH_DATA to a directory with the benchmark files"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    return Path(directory)
