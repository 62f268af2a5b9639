import hashlib
import shutil

import pytest
from huggingface_hub import constants

from samesense.runtime import hub

REVISION = "a" * 40
TINY = ("--method", "cosine", "--encoder", f"our/tiny@{REVISION}", "--precision", "fp32")


def download(hub_cache, name, source):
    """Lay a model out as the hub's client does."""
    repo = hub_cache / f"models--{name.replace('/', '--')}"
    snapshot = repo / "snapshots" / (REVISION if name == "our/tiny" else "b" * 40)
    snapshot.mkdir(parents=True)
    (repo / "blobs").mkdir()
    for file in hub.NEEDED:
        content = (source / file).read_bytes()
        in_git = hashlib.sha1(b"blob %d\0" % len(content) + content)
        digest = hashlib.sha256(content) if file == "model.safetensors" else in_git
        (repo / "blobs" / digest.hexdigest()).write_bytes(content)
        (snapshot / file).symlink_to(f"../../blobs/{digest.hexdigest()}")
    for file in hub.OPTIONAL:
        note = repo / ".no_exist" / snapshot.name / file
        note.parent.mkdir(parents=True, exist_ok=True)
        note.touch()
    return snapshot


@pytest.fixture(autouse=True)
def hub_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    return tmp_path / "hub"


@pytest.fixture
def snapshot(tiny, hub_cache, command):
    """Our model's download, with its graph built, beside another program's model."""
    source = tiny("bert")[0]
    download(hub_cache, "their/model", source)
    found = download(hub_cache, "our/tiny", source)
    status, _, error = command("models", "fetch", *TINY)
    assert status == 0, error
    return found


def columns(output, count):
    return [line.split()[:count] for line in output.splitlines()]


def damage(path):
    path.write_bytes(path.read_bytes()[:-1] + b"?")


def test_with_nothing_stored_list_says_so_and_verify_fails(command):
    assert command("models") == command("models", "list")
    assert "No model is stored" in command("models")[2]
    assert command("models", "verify")[0] == 1


def test_list_shows_our_models_only(snapshot, command):
    shown = [["tiny@aaaaaaaa", "download"], ["tiny@aaaaaaaa", "graph"]]
    assert columns(command("models", "list")[1], 2) == shown


def test_a_fetched_folder_is_all_that_an_offline_machine_needs(
    snapshot, command, hub_cache, tmp_path, monkeypatch
):
    status, signature, _ = command("models", "fetch", *TINY, "--to", tmp_path / "stick")
    assert status == 0
    shutil.rmtree(hub_cache)
    monkeypatch.setenv("SAMESENSE_CACHE", str((tmp_path / "stick").rename(tmp_path / "there")))
    assert command("models", "verify")[0] == 0
    assert signature.strip() in command("compare", "a cat", "a dog", "--json", *TINY)[1]


@pytest.mark.parametrize("file", ["model.safetensors", "config.json"])
def test_verify_finds_a_changed_byte_in_a_download(snapshot, command, file):
    status, output, _ = command("models", "verify")
    assert (status, columns(output, 1)) == (0, [["ok"], ["ok"]])
    damage(snapshot / file)
    status, output, advice = command("models", "verify", "tiny")
    assert (status, columns(output, 1)) == (1, [["damaged"], ["ok"]])
    assert "remove our/tiny --downloads" in advice


def test_verify_finds_a_damaged_graph_and_fetch_mends_it(snapshot, command, cache):
    damage(next(cache.glob("*/model.onnx")))
    assert columns(command("models", "verify")[1], 1) == [["ok"], ["damaged"]]
    command("models", "fetch", *TINY)
    assert command("models", "verify")[0] == 0


def test_a_download_without_checksums_is_not_called_ok(snapshot, command):
    (snapshot / "config.json").resolve().replace(snapshot / "config.json")
    assert columns(command("models", "verify")[1], 1) == [["unchecked"], ["ok"]]


def test_a_download_is_removed_only_on_request(snapshot, command, cache):
    status, _, advice = command("models", "remove", "tiny")
    assert (status, list(cache.glob("*/model.onnx")), snapshot.exists()) == (0, [], True)
    assert command(*advice.splitlines()[0].partition("samesense ")[2].split())[0] == 0
    assert not snapshot.exists()


def test_removing_all_leaves_what_is_not_ours(snapshot, command, cache, hub_cache):
    (cache / "runs").mkdir()
    assert command("models", "remove", "--all", "--downloads")[0] == 0
    assert [path.name for path in cache.iterdir() if path.is_dir()] == ["runs"]
    assert [path.name for path in hub_cache.glob("models--*")] == ["models--their--model"]


def test_a_mistaken_remove_removes_nothing(snapshot, command):
    before = command("models")
    for names in [[], ["tiny", "--all"], ["tiny", "tinny"], [".."], ["model"], ["tiny@bbbb"], [""]]:
        assert command("models", "remove", "--downloads", *names)[0] == 2
    assert command("models") == before
