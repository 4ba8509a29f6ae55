"""How many workers the cores and the memory allow."""

import os

import joblib
import psutil

from sence_bench.memory import memory_limit

WORKER_BYTES = 300 * 2**20  # Python with the numerical libraries and the compiled kernels


def granted_cores() -> int:
    """The cores left to this process by its affinity, its container and its SLURM job."""
    granted = os.environ.get("SLURM_CPUS_PER_TASK") or os.environ.get("SLURM_CPUS_ON_NODE", "")
    cores = joblib.cpu_count()
    return min(cores, int(granted)) if granted.isdecimal() else cores


def memory_budget() -> int:
    """The bytes that all workers together may use."""
    left = memory_limit() - psutil.Process().memory_info().rss
    return min(left, psutil.virtual_memory().available)
