"""Running a built model: batches of equally long texts, one single-threaded run for each core."""

import json
import os
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from samesense.errors import SamesenseError
from samesense.results import Pair
from samesense.runtime.checkpoint import Array
from samesense.runtime.cores import available_cores, limit_libraries
from samesense.runtime.words import WordTable

BATCH_TOKENS = 256  # a layer's activations stay in a core's cache
GPU_BATCH_TOKENS = 16384
PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}


@dataclass(frozen=True)
class Settings:
    """`precision` defaults to int8 on a CPU and fp32 on a GPU; `threads` to every usable core."""

    precision: str | None = None
    threads: int | None = None
    device: str = "cpu"

    def __post_init__(self) -> None:
        problem = ""
        if self.precision not in (None, "int8", "fp32"):
            problem = f"There is no precision {self.precision!r}. Use int8 or fp32."
        elif self.threads is not None and (not isinstance(self.threads, int) or self.threads < 1):
            problem = f"Cannot run on {self.threads!r} threads. Give a whole number, 1 or more."
        elif self.device not in PROVIDERS:
            problem = f"There is no device {self.device!r}. Use {' or '.join(PROVIDERS)}."
        elif self.device != "cpu" and self.precision == "int8":
            problem = "int8 runs on the CPU only. Leave the precision out, or use fp32."
        if problem:
            raise SamesenseError(problem, code="bad-option")

    @property
    def int8(self) -> bool:
        return self.device == "cpu" and self.precision != "fp32"

    def provider(self) -> str:
        if PROVIDERS[self.device] not in _onnxruntime().get_available_providers():
            raise SamesenseError(
                f"This ONNX Runtime cannot use {self.device}. Run `pip uninstall onnxruntime` and "
                "`pip install onnxruntime-gpu`, or leave the device out.",
                code="no-device",
            )
        return PROVIDERS[self.device]


class Tokens(NamedTuple):
    ids: list[int]
    segments: list[int]


def _onnxruntime() -> Any:
    """Its official builds report usage over the network, unless told not to before they load."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    return onnxruntime


def open_session(graph: str | bytes, settings: Settings) -> Any:
    onnxruntime = _onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # it keeps a plan for every shape that it has seen
    # Later levels fuse into SkipLayerNormalization and BiasGelu, slower than their parts.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    provider = settings.provider()
    try:
        session = onnxruntime.InferenceSession(graph, options, [provider], enable_fallback=False)
    except Exception as error:  # its errors have no narrower base
        if settings.device == "cpu":
            raise
        raise _no_gpu(str(error).strip().rstrip(".")) from error
    if provider not in session.get_providers():  # it only logs a library that will not load
        raise _no_gpu("ONNX Runtime could not load CUDA, and would have used the CPU")
    session.disable_fallback()  # or a failed run would go on there too
    return session


def _no_gpu(cause: str) -> SamesenseError:
    return SamesenseError(
        f"Cannot run on cuda: {cause}. Check the GPU's driver, and that the versions of CUDA and "
        "cuDNN suit onnxruntime-gpu, or leave the device out.",
        code="no-device",
    )


class Session:
    """Safe to share between threads."""

    def __init__(self, folder: Path, settings: Settings) -> None:
        from tokenizers import Tokenizer

        facts = json.loads((folder / "model.json").read_bytes())
        self.max_tokens: int = facts["max_tokens"]
        self.precision = "int8" if facts["int8"] else "fp32"
        self._tokenizer = Tokenizer.from_file(str(folder / "model.tokenizer"))
        self._tokenizer.encode_special_tokens = True  # a user's "[SEP]" is only text
        self._words = WordTable(folder / "model.words.npy")
        with np.load(folder / "model.tables.npz") as tables:
            self._tables = dict(tables)
        limit_libraries()
        on_cpu = settings.device == "cpu"
        self._threads = (settings.threads or available_cores()) if on_cpu else 1
        self._every_core = settings.threads is None  # the tokenizer takes all or one
        self._budget = BATCH_TOKENS if on_cpu else GPU_BATCH_TOKENS
        self._session = open_session(str(folder / "model.onnx"), settings)

    def tokenize(self, texts: Sequence[str] | Sequence[Pair]) -> list[Tokens]:
        """Nothing is cut: the caller divides what is longer than `max_tokens`."""
        if self._every_core and len(texts) > 64:
            encoded = self._tokenizer.encode_batch_fast(list(texts))
        else:
            encode = self._tokenizer.encode
            encoded = [encode(each) if isinstance(each, str) else encode(*each) for each in texts]
        return [Tokens(each.ids, each.type_ids) for each in encoded]

    def as_read(self, text: str) -> str:
        """Return what is left of a text once it is tokenized. What is unknown is lost."""
        return str(self._tokenizer.decode(self._tokenizer.encode(text).ids))

    def vocabulary_size(self) -> int:
        return int(self._tokenizer.get_vocab_size(with_added_tokens=False))

    def vocabulary(self) -> list[str]:
        return list(self._tokenizer.get_vocab())

    def run(self, rows: Sequence[Tokens]) -> Array:
        """Return one row of outputs for each row of tokens, in order."""
        by_length = defaultdict(list)
        for index, row in enumerate(rows):
            by_length[len(row.ids)].append(index)
        batches = []
        for length, indices in sorted(by_length.items(), reverse=True):
            count = min(len(indices), -(-length * len(indices) // self._budget))
            batches += [indices[start::count] for start in range(count)]

        def run_batch(batch: list[int]) -> Array:
            return self.outputs([rows[index] for index in batch])[0]

        if len(batches) > 1 and self._threads > 1:
            with ThreadPoolExecutor(self._threads) as pool:
                outputs = list(pool.map(run_batch, batches))
        else:
            outputs = [run_batch(batch) for batch in batches]
        if not outputs:
            return np.zeros((0, 0), np.float32)
        ordered: Array = np.concatenate(outputs)[np.argsort(np.concatenate(batches))]
        return ordered

    def outputs(self, rows: list[Tokens]) -> list[Array]:
        """Run one batch of equally long rows."""
        embedded = self._words[np.array([row.ids for row in rows])]
        if "positions" in self._tables:
            embedded += self._tables["positions"][: embedded.shape[1]]
        if "segments" in self._tables:
            segments = self._tables["segments"]
            embedded += segments.take([row.segments for row in rows], axis=0, mode="clip")
        return list(self._session.run(None, {"embedded": embedded}))
