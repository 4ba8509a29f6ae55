"""Chromium, driven through its DevTools protocol, for the tests and the benchmark of the pages."""

import base64
import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from select import select
from tempfile import TemporaryDirectory

_FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--remote-debugging-pipe"),
]
_KEY_CODES = {"Tab": 9, "Enter": 13, " ": 32, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}
_KEY_TEXTS = {"Enter": "\r", " ": " "}
_PATIENCE = 120  # seconds


def find_chromium():
    """The program's path, or None. A snap cannot read temporary files, and Windows has no `sh`."""
    paths = map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])
    usable = [path for path in paths if path and "snap" not in path and os.name == "posix"]
    return usable[0] if usable else None


@contextmanager
def chromium():
    """A ``Browser`` with an empty profile."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [find_chromium(), *_FLAGS, f"--user-data-dir={profile}"]
        if os.geteuid() == 0:
            command.append("--no-sandbox")
        # Chromium reads commands from descriptor 3, and answers on 4.
        shell = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        with subprocess.Popen([*shell, *command], **pipes) as process:
            try:
                yield Browser(process)
            finally:
                process.terminate()


class Browser:
    """One tab. An error in a page's script, or a request that its policy blocks, is raised."""

    def __init__(self, process):
        self._process = process
        self._unread = b""
        self._n_sent = 0
        self._session = {}
        self._is_loaded = False
        target = self.send("Target.createTarget", url="about:blank")
        self._session = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log"):
            self.send(f"{domain}.enable")
        self.send("Emulation.setFocusEmulationEnabled", enabled=True)

    def open(self, page: Path, width=1920, height=1000, query="", media="screen"):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.send("Emulation.setDeviceMetricsOverride", **size)
        self.send("Emulation.setEmulatedMedia", media=media)
        self._load("Page.navigate", url=page.resolve().as_uri() + query)

    def reload(self):
        self._load("Page.reload")

    def run(self, script):
        """What the body of a JavaScript function returns. It may await."""
        expression = f"(async () => {{{script}}})()"
        answer = self.send(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        if "exceptionDetails" in answer:
            raise RuntimeError(answer["exceptionDetails"])
        return answer["result"].get("value")

    def press(self, *keys):
        for key in keys:
            event = {"key": key, "windowsVirtualKeyCode": _KEY_CODES[key]}
            self.send(
                "Input.dispatchKeyEvent", type="keyDown", text=_KEY_TEXTS.get(key, ""), **event
            )
            self.send("Input.dispatchKeyEvent", type="keyUp", **event)

    def screenshot(self, file: Path):
        file.write_bytes(base64.b64decode(self.send("Page.captureScreenshot")["data"]))

    def send(self, method, **params):
        self._n_sent += 1
        command = {"id": self._n_sent, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(command).encode() + b"\0")
        message = self._receive()
        while message.get("id") != self._n_sent:
            message = self._receive()
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return message["result"]

    def _load(self, method, **params):
        self._is_loaded = False
        self.send(method, **params)
        while not self._is_loaded:
            self._receive()

    def _receive(self):
        while b"\0" not in self._unread:
            is_ready, _, _ = select([self._process.stdout], [], [], _PATIENCE)
            chunk = self._process.stdout.read(2**20) if is_ready else b""
            if not chunk:
                raise RuntimeError("Chromium does not answer")
            self._unread += chunk
        text, _, self._unread = self._unread.partition(b"\0")
        message = json.loads(text)
        event = message.get("method")
        self._is_loaded |= event == "Page.loadEventFired"
        is_logged = event == "Log.entryAdded" and message["params"]["entry"]["level"] == "error"
        if is_logged or event == "Runtime.exceptionThrown":
            raise RuntimeError(message["params"])
        return message
