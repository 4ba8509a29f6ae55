"""Chromium, for the tests of the pages."""

import json
import os
import re
import shutil
import subprocess
from html import unescape

import pytest

needs_chromium = pytest.mark.skipif(
    "snap" in (shutil.which("chromium") or "snap"),
    reason="no Chromium that may read temporary files",
)


def in_chromium(page, script, profile):
    """What the body of a JavaScript function returns, when it is run at the end of the page."""
    code = f"<script>document.body.textContent = JSON.stringify((() => {{{script}}})())</script>"
    html = re.sub(
        "default-src 'none'", r"\g<0>; script-src 'unsafe-inline'", page.read_text("utf-8")
    )
    copy = page.with_name("scripted.html")
    copy.write_text(html.replace("</body>", f"{code}</body>"), "utf-8")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += ["--disable-background-networking", "--disable-component-update"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    flags += [f"--user-data-dir={profile}", "--enable-logging=stderr", "--window-size=500,700"]
    command = ["chromium", *flags, "--dump-dom", copy.as_uri()]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True)
    assert not re.search("violates|Refused to|Uncaught", done.stderr)  # a request, or an error
    return json.loads(unescape(re.search("<body>(.*)</body>", done.stdout, re.S)[1]))
