"""How much memory this process may use."""

from pathlib import Path

import psutil

GIB = 2**30


def memory_limit() -> int:
    """Bytes of RAM, or the lower limit that a container, a cluster job or ``ulimit`` sets."""
    return min([int(psutil.virtual_memory().total), *_control_group_limits(), *_left_by_ulimit()])


def _left_by_ulimit() -> list[int]:
    """``ulimit -v`` and ``-d`` count mapped memory, of which the loaded libraries hold much."""
    if not psutil.LINUX:
        return []
    process = psutil.Process()
    mapped = process.memory_info()
    used = {psutil.RLIMIT_AS: mapped.vms, psutil.RLIMIT_DATA: mapped.data}
    limits = {kind: process.rlimit(kind)[0] for kind in used}
    return [
        max(limit - used[kind], 0)
        for kind, limit in limits.items()
        if limit != psutil.RLIM_INFINITY
    ]


def _control_group_limits() -> list[int]:
    membership = Path("/proc/self/cgroup")
    if not membership.exists():
        return []
    limits = []
    for line in membership.read_text().splitlines():
        _, controllers, group = line.split(":", 2)
        if controllers not in ("", "memory"):
            continue
        name = "memory.limit_in_bytes" if controllers else "memory.max"  # version 1 or 2
        for level in (Path(group), *Path(group).parents):
            file = Path("/sys/fs/cgroup", controllers, *level.parts[1:], name)
            text = file.read_text().strip() if file.exists() else ""
            if text.isdigit():
                limits.append(int(text))
    return limits
