"""Downloads, against a server of our own on the loopback interface."""

import hashlib
import io
import os
import shutil
import ssl
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from rich.console import Console

from sence_bench._utils.errors import InputError
from sence_bench.data import catalogue
from sence_bench.data.loading import load_from_config

CONTENT = b"@relation '-C 1'\n@attribute y {0,1}\n@attribute x real\n@data\n1,2.5\n"
CHECKSUM = hashlib.sha256(CONTENT).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        behaviour = self.server.behaviour
        if behaviour == "absent":
            self.send_error(404)
            return
        if self.server.refusals:
            self.send_response(self.server.refusals.pop(0))
            self.send_header("Retry-After", "3600")
            self.end_headers()
            return
        if behaviour == "slow":
            time.sleep(0.5)
        self.send_response(200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write({"cut": CONTENT[:20], "wrong": CONTENT[::-1]}.get(behaviour, CONTENT))

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.delenv("SENCE_BENCH_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / name)
    monkeypatch.setattr(catalogue, "_BACKOFF", 0.001)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.refusals, server.behaviour = [], [], "good"
        server.url = f"http://127.0.0.1:{server.server_port}/pinned"
        server.target = tmp_path / "sence-bench" / "toy" / "toy.arff"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def load(server):
    files = [{"file": "toy/toy.arff", "sha256": CHECKSUM}]
    return load_from_config({"name": "toy", "url": server.url, "files": files})


def test_a_file_is_downloaded_once_and_again_if_damaged(server):
    assert load(server).X.tolist() == load(server).X.tolist() == [[2.5]]
    assert server.requests == ["/pinned/toy.arff"]
    server.target.write_bytes(CONTENT[:-2])
    assert load(server).X.tolist() == [[2.5]]
    assert len(server.requests) == 2


def test_a_terminal_shows_what_is_being_downloaded(server, monkeypatch):
    screen = io.StringIO()
    monkeypatch.setenv("TERM", "xterm")
    terminal = Console(file=screen, force_terminal=True)
    monkeypatch.setattr("rich.console.Console", lambda **_: terminal)
    load(server)
    assert "Downloading toy.arff" in screen.getvalue()


# Before urllib3 2, only the checksum shows that a download was cut off.
@pytest.mark.parametrize(
    ("behaviour", "cause"),
    [("cut", "cut off|wrong checksum"), ("wrong", "wrong checksum"), ("absent", "404")],
)
def test_a_failed_download_leaves_nothing_and_can_be_repeated(server, behaviour, cause):
    server.behaviour = behaviour
    with pytest.raises(InputError, match=cause):
        load(server)
    assert [path for path in server.target.parent.iterdir() if path.suffix != ".lock"] == []
    server.behaviour = "good"
    assert load(server).X.tolist() == [[2.5]]


def test_a_busy_server_is_asked_again_but_not_for_ever(server):
    server.refusals = [503] * 9
    with pytest.raises(InputError, match="the server answered 503"):
        load(server)
    assert len(server.requests) == 5
    server.refusals = [429, 503]
    assert load(server).X.tolist() == [[2.5]]


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
def test_a_bad_certificate_is_named_as_the_cause(server, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = "openssl req -x509 -nodes -newkey rsa:2048 -subj /CN=test"
    command += " -addext subjectAltName=IP:127.0.0.1"
    files = ["-keyout", key, "-out", certificate]
    subprocess.run([*command.split(), *files], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.url = server.url.replace("http:", "https:")
    with pytest.raises(InputError, match=r"no secure connection.*self.signed.*CA_BUNDLE") as error:
        load(server)
    assert "offline" not in str(error.value)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
    assert load(server).X.tolist() == [[2.5]]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no umask")
@pytest.mark.parametrize(("umask", "mode"), [(0o002, 0o664), (0o077, 0o600)])
def test_a_download_follows_the_umask_so_that_a_cache_can_be_shared(server, umask, mode):
    before = os.umask(umask)
    try:
        load(server)
    finally:
        os.umask(before)
    assert server.target.stat().st_mode & 0o777 == mode


def test_offline_the_error_says_which_file_to_put_where(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(InputError, match="offline") as error:
        load(server)
    assert f"save {server.url}/toy.arff as {server.target}" in str(error.value)
    server.target.write_bytes(CONTENT)
    assert load(server).X.tolist() == [[2.5]]


def test_a_silent_host_is_given_up(server, monkeypatch):
    monkeypatch.setattr(catalogue, "_TIMEOUTS", 0.05)
    server.behaviour = "slow"
    with pytest.raises(InputError, match="cannot be reached"):
        load(server)


@pytest.mark.slow
def test_two_processes_asking_at_once_download_once(server, tmp_path):
    server.behaviour = "slow"
    script = (
        "import pathlib, sys, pooch; from sence_bench.data.catalogue import fetch\n"
        "pooch.os_cache = lambda name: pathlib.Path(sys.argv[1], name)\n"
        "print(flush=True); input(); print(len(fetch(*sys.argv[2:]).read_bytes()))"
    )
    command = [sys.executable, "-c", script, tmp_path, server.url, "toy/toy.arff", CHECKSUM]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(command, **pipes) as first, subprocess.Popen(command, **pipes) as second:
        for process in (first, second):
            process.stdout.readline()
        for process in (first, second):
            process.stdin.write("\n")
        assert int(first.stdout.read()) == int(second.stdout.read()) == len(CONTENT)
    assert len(server.requests) == 1


def test_the_user_s_own_directory_is_only_read(server, tmp_path, monkeypatch):
    monkeypatch.setenv("SENCE_BENCH_DATA", str(own := tmp_path / "own"))
    with pytest.raises(InputError, match=r"own/toy/toy\.arff is missing; save http"):
        load(server)
    assert not own.exists()
    (own / "toy").mkdir(parents=True)
    (own / "toy" / "toy.arff").write_bytes(CONTENT + b"0,1\n")
    assert "is not the published file" in load(server).notes[0]
    assert server.requests == []
