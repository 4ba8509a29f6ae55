import psutil
import pytest

from sence_bench import LIFT
from sence_bench._utils.errors import TooLarge
from sence_bench._utils.memory import GIB, memory_limit


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux enforces these limits")
@pytest.mark.parametrize(("name", "counted"), [("RLIMIT_AS", "vms"), ("RLIMIT_DATA", "data")])
def test_what_ulimit_leaves_is_the_limit(name, counted):
    process, kind = psutil.Process(), getattr(psutil, name)
    before = process.rlimit(kind)
    process.rlimit(kind, (getattr(process.memory_info(), counted) + GIB // 2, before[1]))
    try:
        assert memory_limit() == pytest.approx(GIB / 2, rel=0.05)
        with pytest.raises(TooLarge, match=r"only 0\.5 GiB"):
            LIFT()._check_size(10_000, 10, 3)
    finally:
        process.rlimit(kind, before)
