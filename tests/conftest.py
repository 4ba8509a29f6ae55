import os

import pytest
from threadpoolctl import threadpool_limits

from sence_bench._utils.errors import InputError
from sence_bench.data.catalogue import data_directory
from sence_bench.data.loading import config_for, fingerprint
from tests.experiment.workspace import real_workspace, workspace  # noqa: F401


@pytest.fixture(autouse=True, scope="session")
def _one_thread():
    """The tests run in parallel processes, which should not fight over the cores."""
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded for the limit to reach it)

    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def real_data():
    """The directory of benchmark files. If they cannot be had, a test skips, or fails under CI."""
    try:
        for name in ("flags", "emotions", "medical", "scene"):
            fingerprint(config_for(name))
    except InputError as error:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(error))
    return data_directory()


@pytest.fixture(scope="session")
def format_samples(real_data):
    """Further real files from MEKA and Mulan, which the catalogue does not download."""
    if not (real_data / "_formats").is_dir():
        pytest.skip(f"{real_data / '_formats'} is absent")
    return real_data / "_formats"
