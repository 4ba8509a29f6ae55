"""Writing a file while other writers die or work beside it."""

import os
import subprocess
import sys

import pytest

from sence_bench.results.files import write_atomically

DYING_WRITER = """
import os, pathlib, sys
from sence_bench.results.files import write_atomically
os.fsync = lambda file: os._exit(9)
write_atomically(pathlib.Path(sys.argv[1]), b"lost")
"""


@pytest.mark.slow
def test_the_next_write_removes_what_a_killed_one_left(tmp_path):
    path = tmp_path / "new[1].csv"
    assert subprocess.run([sys.executable, "-c", DYING_WRITER, path]).returncode == 9
    assert len(list(tmp_path.iterdir())) == 1
    (tmp_path / ".new[1].csv.mine.tmp").touch()
    write_atomically(path, b"whole")
    assert {file.name for file in tmp_path.iterdir()} == {path.name, ".new[1].csv.mine.tmp"}


def test_a_write_survives_another_that_starts_and_ends_meanwhile(tmp_path, monkeypatch):
    def interrupt(file):
        monkeypatch.undo()
        write_atomically(tmp_path / "file", b"quick")

    monkeypatch.setattr(os, "fsync", interrupt)
    write_atomically(tmp_path / "file", b"slow")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"slow"]
