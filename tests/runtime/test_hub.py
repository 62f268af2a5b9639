import hashlib
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture
def mirror(tiny):
    """A hub on loopback that has one model, `our/tiny`, and answers a plain 404 for the rest."""
    folder, asked = tiny("bert")[0], []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            path = folder / self.path.rpartition("/")[2]
            found = self.path.startswith("/our/tiny/") and path.is_file()
            found = found and "1_Pooling" not in self.path
            body = path.read_bytes() if found else b""
            self.send_response(200 if found else 404)
            self.send_header("Content-Length", str(len(body)))
            if found:
                self.send_header("ETag", hashlib.sha256(body).hexdigest())
                self.send_header("X-Repo-Commit", "a" * 40)
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def compare_with(encoder, endpoint, home):
    words = ["compare", "a cat", "a dog", "--method", "cosine", "--encoder", encoder]
    settings = {"HF_ENDPOINT": endpoint, "HF_HOME": str(home), "HF_HUB_CACHE": str(home / "hub")}
    env = os.environ | settings | {"no_proxy": "127.0.0.1", "HF_HUB_OFFLINE": "0"}
    command = [sys.executable, "-m", "samesense", *words]
    return subprocess.run(command, env=env, capture_output=True, text=True)


def test_a_download_is_announced_and_later_runs_ask_nothing(mirror, tmp_path):
    endpoint, asked = mirror
    first = compare_with("our/tiny", endpoint, tmp_path)
    assert first.returncode == 0, first.stderr
    assert "Downloading our/tiny (0 MB)" in first.stderr
    asked.clear()
    second = compare_with("our/tiny", endpoint, tmp_path)
    assert (second.stdout, second.stderr, asked) == (first.stdout, "", [])

    # As if another library had fetched the weights alone.
    shutil.rmtree(next(tmp_path.glob("hub/*/.no_exist")))
    assert compare_with("our/tiny", endpoint, tmp_path).stderr == ""
    assert any("1_Pooling" in path for path in asked)


def test_a_model_that_cannot_be_fetched_gives_one_message(mirror, tmp_path):
    run = compare_with("our/absent", mirror[0], tmp_path)
    assert run.returncode == 2
    (message,) = run.stderr.splitlines()
    assert "Cannot fetch the model our/absent" in message
