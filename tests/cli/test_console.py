"""A console that cannot show every letter, as on Windows, loses no data and crashes nothing."""

import errno
import io
import os
import subprocess
import sys

import pytest

from samesense.tables import write_table

TEXT = "Жук 猫 is safe."


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_tables_stay_utf8_and_the_rest_is_escaped(encoding):
    def run(*args, stdin=b""):
        return subprocess.run(
            [sys.executable, "-m", "samesense", *args, "--method", "cosine"],
            input=stdin,
            capture_output=True,
            env=os.environ | {"PYTHONIOENCODING": encoding},
        )

    scored = run("score", "-", stdin=f"text_a,text_b\n{TEXT},{TEXT}\n".encode())
    assert f"{TEXT},{TEXT},1.0," in scored.stdout.decode()
    assert rb"\u732b is safe." in run("compare", TEXT, TEXT).stdout
    assert rb"Cannot read \u732b.csv" in run("score", "猫.csv").stderr


def test_a_pipe_closed_on_windows_is_a_broken_pipe(monkeypatch):
    class Closed(io.StringIO):
        def write(self, text):
            raise OSError(errno.EINVAL, "Invalid argument")

    with monkeypatch.context() as patch, pytest.raises(BrokenPipeError):
        patch.setattr(sys, "platform", "win32")
        patch.setattr(sys, "stdout", Closed())
        with write_table(None, ["a"]) as writer:
            writer.write(["x"])
