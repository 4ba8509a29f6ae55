"""Where a result was made: the commit of this package, and the kind of machine."""

import json
import platform
import re
import subprocess
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from sence_bench._utils.resources import CONF_DIR


@cache
def provenance() -> dict[str, str]:
    return {"commit": _commit(), "machine": _machine()}


def _commit() -> str:
    """The commit, with a + if code or configs were edited since. A wheel records none."""
    if not (CONF_DIR.parent / ".git").exists():
        direct_url = distribution("sence-bench").read_text("direct_url.json")
        installed_from = json.loads(direct_url or "{}")
        return installed_from.get("vcs_info", {}).get("commit_id", "")[:12]
    command = ["git", "--no-optional-locks", "status", "--porcelain=v2", "--branch"]
    command += ["--", "sence_bench", "conf"]
    try:
        status = subprocess.run(command, cwd=CONF_DIR.parent, capture_output=True).stdout
    except OSError:  # git is not installed
        return ""
    head = re.match(rb"# branch.oid (\w{12})", status)
    if not head:
        return ""
    is_edited = any(not line.startswith(b"#") for line in status.splitlines())
    return head[1].decode() + ("+" if is_edited else "")


def _machine() -> str:
    """The processor and the system. It names neither the host nor its user."""
    file = Path("/proc/cpuinfo")
    # Family and model are kept, since a virtual machine may give all processors one name.
    pattern = r"cpu family\s*: (\d+)\nmodel\s*: (\d+)\nmodel name\s*: (.+)"
    found = re.search(pattern, file.read_text()) if file.exists() else None
    if found:
        family, model, name = found.groups()
        return f"{name} ({family}.{model}), {platform.system()}"
    return f"{platform.processor() or platform.machine()}, {platform.system()}"
