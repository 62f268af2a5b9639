import contextlib
import hashlib
import itertools
import os
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants, hf_hub_download

from samesense import SamesenseError
from samesense.runtime import hub

REVISION, WEIGHTS = "a" * 40, "model.safetensors"
FILES = {"config.json": b"{}", "tokenizer.json": b"[]", WEIGHTS: bytes(range(256)) * 50_000}


class Handler(BaseHTTPRequestHandler):
    """It has `FILES` for `our/tiny`, and answers a plain 404 for the rest, as some mirrors do."""

    def do_HEAD(self):
        file = self.path.split("/", 5)[-1]
        self.server.asked.append((self.command, file, self.headers["Range"]))
        fault = next(self.server.faults.get((self.command, file), iter(())), 200)
        body = self.server.files.get(file) if self.path.startswith("/our/tiny/") else None
        if body is None or fault not in (200, "drop"):
            self.send_error(404 if body is None else fault)
            return b""
        start = int((self.headers["Range"] or "bytes=0-")[6:-1])
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", len(body) - start)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(body) - 1}/{len(body)}")
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", REVISION)
        self.end_headers()
        return body[:-1000] if fault == "drop" else body[start:]

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A hub on loopback. `faults` maps a method and a file to the answers to give first."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.asked, server.faults, server.pauses = dict(FILES), [], {}, []
        endpoint = f"http://127.0.0.1:{server.server_port}"
        settings = {"HF_ENDPOINT": endpoint, "HF_HOME": tmp_path, "HF_HUB_CACHE": tmp_path / "hub"}
        for name, value in (settings | {"no_proxy": "127.0.0.1", "HF_HUB_OFFLINE": 0}).items():
            monkeypatch.setenv(name, str(value))
        template = endpoint + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", endpoint)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(time, "sleep", server.pauses.append)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def weights(**options):
    return (hub.find(f"our/tiny@{REVISION}").folder(**options) / WEIGHTS).read_bytes()


def test_a_download_is_announced_and_a_bare_name_is_looked_up_once(mirror, caplog):
    assert hub.find("our/tiny").revision == REVISION
    assert "Downloading our/tiny (13 MB)" in caplog.text
    mirror.asked.clear()
    assert hub.find("our/tiny").is_downloaded()
    assert mirror.asked == []


def test_files_that_another_library_left_out_are_fetched(mirror):
    for file in FILES:
        hf_hub_download("our/tiny", file, revision=REVISION)
    mirror.files["1_Pooling/config.json"] = b"{ }"
    assert (hub.find("our/tiny@" + REVISION).folder() / "1_Pooling/config.json").is_file()


def test_a_pinned_model_once_downloaded_asks_nothing(mirror, monkeypatch):
    monkeypatch.setitem(hub.PINNED, "our/tiny", REVISION)
    weights()
    mirror.asked.clear()
    assert (weights(), mirror.asked) == (FILES[WEIGHTS], [])


@pytest.mark.parametrize("offline", [False, True])
def test_a_model_that_lacks_some_files_needs_no_hub_again(mirror, monkeypatch, offline):
    """Each is noted where the client looks, as the first release noted it."""
    notes = hub.find("our/tiny").folder().parents[1] / ".no_exist" / REVISION
    assert (notes / "1_Pooling/config.json").is_file()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", offline)
    mirror.asked.clear()
    assert (hub.find("our/tiny").folder() / WEIGHTS).read_bytes() == FILES[WEIGHTS]
    assert mirror.asked == []


@pytest.mark.parametrize("afresh", [False, True])
@pytest.mark.parametrize("status", [429, 500, 503])
@pytest.mark.parametrize(("method", "earlier"), [("HEAD", []), ("HEAD", [200]), ("GET", [])])
def test_a_busy_hub_is_asked_again(mirror, method, earlier, status, afresh):
    mirror.faults[method, WEIGHTS] = faults = iter([*earlier, status, status, status])
    assert weights(afresh=afresh) == FILES[WEIGHTS]
    assert list(faults) == []
    assert mirror.pauses


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize(
    "request_", [("HEAD", WEIGHTS), ("GET", WEIGHTS), ("HEAD", "modules.json")]
)
def test_a_hub_that_stays_busy_is_given_up(mirror, request_, status):
    mirror.files["modules.json"] = b"[ ]"
    mirror.faults[request_] = itertools.repeat(status)
    with pytest.raises(SamesenseError, match=f"HTTP {status}.*Try again") as caught:
        weights()
    assert caught.value.code == "cannot-fetch"


def test_a_dropped_connection_resumes(mirror):
    mirror.faults["GET", WEIGHTS] = iter(["drop"])
    assert weights() == FILES[WEIGHTS]
    first, second = (start for *request, start in mirror.asked if request == ["GET", WEIGHTS])
    assert first is None
    assert second.startswith("bytes=1")


def test_an_unknown_model_gives_one_message_at_once(mirror, command):
    status, _, error = command("compare", "a", "b", "--method", "cosine", "--encoder", "our/absent")
    (message,) = error.splitlines()
    assert (status, mirror.pauses) == (2, [])
    assert "Cannot fetch the model our/absent" in message


def test_an_unreachable_hub_is_reported_at_once(mirror):
    mirror.shutdown()
    mirror.server_close()
    with pytest.raises(SamesenseError, match="the network"):
        weights()
    assert mirror.pauses == []


def test_progress_shows_on_a_terminal_only(mirror, monkeypatch):
    monkeypatch.delenv("HF_HUB_DISABLE_PROGRESS_BARS", raising=False)
    termios = pytest.importorskip("termios")
    code = "from samesense.runtime import hub; hub.find('our/tiny').folder(afresh=True)"
    piped = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert b"%|" not in piped.stderr

    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    shown = b""
    with subprocess.Popen([sys.executable, "-c", code], stderr=terminal):
        os.close(terminal)
        with contextlib.suppress(OSError):  # Linux's way to say that the other end has closed
            while block := os.read(screen, 4096):
                shown += block
    os.close(screen)
    assert b"model.safetensors: 100%|" in shown
