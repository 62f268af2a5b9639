"""Finding a model's files: in a local folder, in the hub's cache, or by download."""

import hashlib
import logging
import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from samesense.errors import SamesenseError

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MPNET = "sentence-transformers/all-mpnet-base-v2"
DEBERTA = "cross-encoder/nli-deberta-v3-xsmall"
DEBERTA_BASE = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
MDEBERTA = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ALBERT = "albert/albert-base-v2"
BERT = "google-bert/bert-base-uncased"
DISTILBERT = "distilbert/distilbert-base-uncased"
ROBERTA = "FacebookAI/roberta-base"
PINNED = {
    MULTILINGUAL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    ALBERT: "8e2f239c5f8a2c0f253781ca60135db913e5c80c",
    BERT: "86b5e0934494bd15c9632b12f734a8a67f723594",
    DISTILBERT: "12040accade4e8a0f71eabdb258fecc2e7e948be",
    ROBERTA: "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    MINILM: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    MPNET: "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    DEBERTA: "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    DEBERTA_BASE: "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    MDEBERTA: "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
}
MEGABYTES = {
    MDEBERTA: 574,
    MULTILINGUAL: 480,
}  # of the downloads that are offered first
NEEDED = ("config.json", "tokenizer.json", "model.safetensors")
OPTIONAL = ("modules.json", "sentence_bert_config.json", "1_Pooling/config.json")
_PAUSES = (1, 2, 4, 8, 8)  # seconds between tries, as in the hub's client

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Source:
    """A model at one revision. A local folder's revision is a digest of its files."""

    name: str
    revision: str
    local: Path | None = None

    def __str__(self) -> str:
        return f"{self.name.rsplit('/', 1)[-1]}@{self.revision[:8]}"

    @property
    def address(self) -> str:
        """What `find` takes to give this source again."""
        return str(self.local) if self.local else f"{self.name}@{self.revision}"

    def is_downloaded(self) -> bool:
        return isinstance(_cached(self.name, self.revision, "model.safetensors"), str)

    def folder(self, *, afresh: bool = False) -> Path:
        """Return the folder that holds the files, downloading them if need be."""
        return self.local or _download(self.name, self.revision, afresh)


def find(model: str | Path) -> Source:
    """Resolve a folder, a hub name, or `name@revision`. A pinned name needs no network."""
    if Path(model).expanduser().is_dir():
        return _in_folder(Path(model).expanduser().resolve())
    name, _, revision = str(model).partition("@")
    if not re.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*", name):
        raise SamesenseError(
            f"There is no model folder {str(model)!r}. Give a folder that exists, or a Hugging "
            f"Face name such as {MINILM}.",
            code="no-model",
        )
    name = name if "/" in name else f"sentence-transformers/{name}"
    revision = revision or PINNED.get(name, "main")
    if not re.fullmatch("[0-9a-f]{40}", revision):
        config = _cached(name, revision, "config.json")
        folder = Path(config).parent if isinstance(config, str) else _download(name, revision)
        revision = folder.name
    return Source(name, revision)


def _in_folder(folder: Path) -> Source:
    missing = [name for name in NEEDED if not (folder / name).is_file()]
    if missing:
        raise SamesenseError(
            f"{folder} has no {' or '.join(missing)}. Give a folder that transformers or "
            "sentence-transformers saved, with safetensors weights and a fast tokenizer.",
            code="no-model",
        )
    digest = hashlib.sha256()
    for path in filter(Path.is_file, (folder / name for name in NEEDED + OPTIONAL)):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return Source(folder.name, digest.hexdigest(), folder)


def _cached(name: str, revision: str, file: str) -> object:
    """The file's path, the hub's note that the model has no such file, or None if not known."""
    from huggingface_hub import try_to_load_from_cache

    return try_to_load_from_cache(name, file, revision=revision)


def _download(name: str, revision: str, afresh: bool = False) -> Path:
    """The hub's client locks, resumes, and shows progress on a terminal."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    # Other libraries fetch only some of the files, and without the rest the pooling would be a
    # guess. So each is asked for, unless the model is known to have none.
    plain = PINNED.get(name) == revision and not name.startswith("sentence-transformers/")
    optional = [f for f in OPTIONAL if not plain and (afresh or not _cached(name, revision, f))]
    needed = [f for f in NEEDED if afresh or not isinstance(_cached(name, revision, f), str)]
    try:
        # With no network at all this fails at once, where a download would try for half a minute.
        urls = (hf_hub_url(name, file, revision=revision) for file in needed)
        if size := sum(_retried(get_hf_file_metadata, url).size or 0 for url in urls):
            log.warning("Downloading %s (%d MB), once.", name, round(size / 1e6))
        for file in needed + optional:
            try:
                _retried(hf_hub_download, name, file, revision=revision, force_download=afresh)
            except Exception as error:
                if file in needed or _status(error) != 404:
                    raise
                _note_absent(_folder(name, revision), file)
    except Exception as error:  # the hub's client raises its transport's own types, too
        status = _status(error)
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        if _is_busy(status):
            cause = f"the hub is busy or down (HTTP {status}). Try again in a few minutes"
        else:
            cause += ". Check its name, the network and the free disk space"
        raise SamesenseError(
            f"Cannot fetch the model {name}: {cause}. Offline, copy the Hugging Face cache from a "
            "machine that has it.",
            code="cannot-fetch",
        ) from error
    return _folder(name, revision)


def _folder(name: str, revision: str) -> Path:
    return Path(str(_cached(name, revision, "config.json"))).parent


def _note_absent(folder: Path, file: str) -> None:
    """Write the client's own note, which it leaves out after a mirror's plain 404."""
    note = folder.parents[1] / ".no_exist" / folder.name / file
    with suppress(OSError):  # a cache that may only be read still serves
        note.parent.mkdir(parents=True, exist_ok=True)
        note.touch()


def _retried(request: Callable[..., Any], *args: Any, **options: Any) -> Any:
    """The client does not retry a 5xx in place of the file itself, nor a forced download."""
    for pause in _PAUSES:
        try:
            return request(*args, **options)
        except Exception as error:
            if not _is_busy(status := _status(error)):
                raise
        log.warning("The hub answered HTTP %d: trying again.", status)
        time.sleep(pause)
    return request(*args, **options)


def _is_busy(status: int) -> bool:
    return status == 429 or status >= 500


def _status(error: BaseException | None) -> int:
    """The HTTP status behind an error, which the client may have wrapped; 0 if there is none."""
    while error and not hasattr(error, "response"):
        error = error.__cause__
    return getattr(getattr(error, "response", None), "status_code", 0)
