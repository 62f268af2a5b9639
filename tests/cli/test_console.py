"""A terminal obeys no text, and one that cannot show every letter loses no data."""

import errno
import io
import os
import subprocess
import sys
from contextlib import redirect_stdout, suppress

import pytest

import samesense
from samesense.cli import main
from samesense.tables import write_table

TEXT = "Жук 猫 is safe."
CONTROLS = "\x1b[2J\x07\x7f\x9b\u202e\u2066\u200f"
SPELT = r"\x1b[2J\x07\x7f\x9b\u202e\u2066\u200f"
PERSIAN = "می\u200cروم"  # its non-joiner is spelling, and no control


class Quoting:
    signature = f"quoting {CONTROLS}"

    def compare(self, pairs, *, explain=False):
        scores = {"similarity": 0, "probability": 0, "verdict": "different"}
        return [samesense.Comparison(**scores, reason=a) for a, _ in pairs]


@pytest.fixture
def pairs(tmp_path, monkeypatch):
    for name in ("score", "dedupe", "compare"):
        monkeypatch.setattr(
            f"samesense.cli.{name}.load_scorer", lambda _: samesense.load(Quoting())
        )
    path = tmp_path / "pairs.csv"
    path.write_text(f"text_a,text_b,{CONTROLS}\n{PERSIAN}{CONTROLS},b,c\n", encoding="utf-8")
    return str(path)


def assert_spelt_out(shown):
    assert SPELT in shown
    assert not set(shown) & set(CONTROLS) - set("[2J")


@pytest.mark.skipif(os.name != "posix", reason="Windows has no pseudo-terminals of this kind")
@pytest.mark.parametrize("by_name", [False, True])
@pytest.mark.parametrize("words", [["score"], ["dedupe", "--column", "text_a"]])
def test_a_table_on_a_terminal_has_its_controls_spelt_out(pairs, words, by_name):
    screen, terminal = os.openpty()
    with os.fdopen(terminal, "w", encoding="utf-8") as stdout, redirect_stdout(stdout):
        assert main([*words, pairs, "-o", os.ttyname(terminal) if by_name else "-"]) == 0
    shown = b""
    with suppress(OSError), os.fdopen(screen, "rb", 0) as output:  # Linux ends it with EIO
        while more := output.read(4096):
            shown += more
    assert_spelt_out(shown.decode())
    assert PERSIAN + SPELT in shown.decode()


def test_a_piped_table_stays_as_typed_but_its_notices_do_not(command, pairs):
    _, out, err = command("score", pairs)
    assert f"{PERSIAN}{CONTROLS},b,c" in out
    assert_spelt_out(err)
    with redirect_stdout(io.StringIO()) as captured:
        main(["score", pairs])
    assert captured.getvalue() == out


def test_messages_have_their_controls_spelt_out(command, pairs, capsys):
    assert_spelt_out(command("compare", CONTROLS, "b")[1])
    assert_spelt_out(command("dedupe", f"{CONTROLS}.csv")[2])
    with pytest.raises(SystemExit):
        command("compare", "a", "b", CONTROLS)
    assert_spelt_out(capsys.readouterr().err)


def test_so_has_whatever_a_command_prints_logs_or_raises():
    program = f"""
import logging
from samesense.cli import compare, main
def run(args):
    print({CONTROLS!a})
    logging.getLogger("samesense").warning("%s", {CONTROLS!a})
    raise ValueError(args.a)
compare.run = run
main(["compare", {CONTROLS!a}, "b"])
"""
    done = subprocess.run([sys.executable, "-X", "utf8", "-c", program], capture_output=True)
    logged, *_, raised = done.stderr.decode().splitlines()
    assert (done.stdout.decode().strip(), logged, raised) == (SPELT, SPELT, f"ValueError: {SPELT}")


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


@pytest.mark.parametrize("flag", ["--indx", "--against", "--keep", "--prefer", "--engine", "--id"])
@pytest.mark.parametrize(
    "address",
    [
        "postgresql://me:hunter2@db.invalid/faq",
        "postgres://me:1/hunter2@hunter2@db.invalid",
        "postgresql://me:my hunter2@db.invalid/faq",
        "postgresql://db.invalid/faq?password=hunter2",
        "dbname=faq password=hunter2",
    ],
)
def test_no_error_shows_a_password(flag, address, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text("text\nHello.\n")
    with suppress(SystemExit):
        main(["dedupe", "in.csv", flag, address])
    assert "hunter2" not in capsys.readouterr().err
