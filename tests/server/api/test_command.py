import os
import signal
import subprocess
import sys

import pytest

from samesense.server import launch

# The real command, on a method that waits for a line on stdin at the text "hold".
PROGRAM = """
import sys
import samesense
from samesense.cli import main, serve
from samesense.server import launch

class Held:
    signature = "held"

    def compare(self, pairs, *, explain=False):
        if pairs[0][1] == "hold":
            print("holding", flush=True)
            sys.stdin.readline()
        return [samesense.Comparison(similarity=1, probability=1, verdict="same")] * len(pairs)

make_server = launch.make_server
launch.make_server = lambda app, grace: make_server(app, grace and 0)  # any deadline has passed
serve.load_scorer = lambda args: samesense.load(Held())
sys.exit(main(["serve", "--port", "0"]))
"""


@pytest.fixture
def run_server(caller):
    processes = []

    def run(key=""):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        env = os.environ | {"SAMESENSE_API_KEY": key}
        process = subprocess.Popen([sys.executable, "-c", PROGRAM], **pipes, env=env, text=True)
        processes.append(process)
        line = process.stdout.readline()
        assert line.startswith("Serving at http://127.0.0.1:")
        return process, caller(int(line.rpartition(":")[2].strip("/\n")))

    yield run
    for process in processes:
        with process:
            process.kill()


@pytest.mark.skipif(os.name != "posix", reason="Windows has no SIGTERM to catch")
def test_sigterm_finishes_what_was_accepted_and_no_text_is_logged(run_server):
    process, api = run_server()
    assert api.call("/compare?private", {"a": ["private"]})[0] == 422
    links = [api.ask("hold")]
    assert process.stdout.readline() == "holding\n"
    links += [api.ask("private") for _ in range(3)]
    api.until_queued(4)
    idle = api.begin("/health")
    idle.getresponse().read()

    process.send_signal(signal.SIGTERM)
    assert idle.sock.recv(1) == b""  # the server has begun to stop
    with pytest.raises(subprocess.TimeoutExpired):
        process.wait(0.5)
    output = process.communicate("go\n", timeout=120)

    assert [api.finish(link) for link in links] == [(200, [1])] * 4
    assert (process.returncode, output) == (0, ("", "held\nStopped.\n"))


def test_the_key_may_come_from_the_environment(run_server):
    _, api = run_server(key="sesame\n")
    assert api.call("/info")[0] == 401
    assert api.call("/info", Authorization="Bearer sesame")[0] == 200


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--host", "0.0.0.0"], "needs a key"),
        (["--host", "::"], "needs a key"),
        (["--host", ""], "needs a key"),
        (["--host", "ours.example"], "needs a key"),
        (["--api-key", ""], "key is empty"),
        (["--api-key", "sésame"], "cannot go in a header"),
    ],
)
def test_a_missing_or_bad_key_stops_it_before_it_listens(command, monkeypatch, flags, words):
    monkeypatch.delenv("SAMESENSE_API_KEY", raising=False)
    monkeypatch.setattr(launch, "listen", lambda *args: pytest.fail("it tried to listen"))
    status, _, error = command("serve", *flags)
    assert status == 2
    assert words in error


def test_a_busy_port_is_named(command):
    with launch.listen(0, 0) as taken:
        status, _, error = command("serve", "--port", taken.getsockname()[1])
    assert status == 2
    assert "another program is using it" in error
