"""How many workers the cores and the memory allow."""

import os

import joblib
import psutil

from sence_bench._utils.memory import GIB, memory_limit
from sence_bench.experiment.workers.messages import Failure
from sence_bench.results.columns import MEMORY

WORKER_BYTES = 300 * 2**20  # Python with the numerical libraries and the compiled kernels


def granted_cores() -> int:
    """The cores left to this process by its affinity, its container and its SLURM job."""
    granted = os.environ.get("SLURM_CPUS_PER_TASK") or os.environ.get("SLURM_CPUS_ON_NODE", "")
    cores = joblib.cpu_count()
    return min(cores, int(granted)) if granted.isdecimal() else cores


def out_of_memory(message: str, details: str = "") -> Failure:
    """The failure of a fold for which this machine is too small."""
    return Failure(message, details, MEMORY, round(memory_limit() / GIB, 2))


def memory_budget() -> int:
    """The bytes that all workers together may use."""
    left = memory_limit() - psutil.Process().memory_info().rss
    return min(left, psutil.virtual_memory().available)
