import os
import re
import shutil
import zlib
from pathlib import Path

import numpy as np
import pytest

import samesense
from samesense.cli import main
from samesense.methods import METHODS, Entry
from samesense.methods.base import BaseMethod
from samesense.sense import heads


class WordForWord(BaseMethod):
    """A method whose models go by shared words, so that no verdict moves with the weights.

    A passage supports a claim if it has all its words, unless a sentence adds "not" to them.
    """

    signature = "word-for-word"

    def __init__(self):
        self.pair_model = self.encoder = self
        self.read = []

    def compare(self, pairs, *, explain=False):
        verdicts = ("same" if a == b else "different" for a, b in pairs)
        return [samesense.Comparison(similarity=0, probability=0, verdict=x) for x in verdicts]

    def is_word(self, word):
        return True

    can_read = is_word

    def encode(self, texts):
        vectors = np.full((len(texts), 256), 1e-3, np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            vector[[zlib.crc32(word.encode()) % 256 for word in self._words(text)]] = 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def logits(self, pairs):
        self.read += pairs
        rows = []
        for passage, claim in pairs:
            words = self._words(claim)
            lacking = len(words - self._words(passage))
            sentences = map(self._words, re.split("[.!?] ", passage))
            denied = "not" not in words and any(words | {"not"} <= each for each in sentences)
            rows.append((-lacking, -9, 3) if lacking else (0, 9, 0) if denied else (5, 0, 0))
        columns = np.array(rows, float).reshape(-1, 3).T
        others = dict.fromkeys(heads.ALL, np.zeros(len(pairs))) | {"conflict": columns[1].clip(0)}
        return others | dict(zip(heads.SUPPORT, columns, strict=True))

    def _words(self, text):
        return set(re.findall(r"\w+", text.lower()))


@pytest.fixture
def word_for_word():
    return WordForWord()


@pytest.fixture
def opened_models(monkeypatch, word_for_word):
    """Put `word_for_word` in place of every model, and list those that `sense` then opens."""
    opened = []
    sense = METHODS["sense"]._replace(model="to compare", one_way="one-way")
    monkeypatch.setitem(METHODS, "sense", sense)
    monkeypatch.setitem(METHODS, "one-way", sense._replace(model="to check", one_way=None))
    monkeypatch.setattr(Entry, "open", lambda entry, _: opened.append(entry.model) or word_for_word)
    return opened


@pytest.fixture(scope="session")
def scorer():
    return samesense.load()


@pytest.fixture(scope="session")
def fixtures():
    return Path(__file__).parent / "fixtures"


@pytest.fixture(scope="session")
def public_data():
    """The public sets, which may not be copied into the repository."""
    folder = os.environ.get("SAMESENSE_DATA")
    if not folder:
        pytest.skip("set SAMESENSE_DATA to the folder of public sets")
    return Path(folder)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        paths = [shutil.which(name) for name in ("chromium", "chromium-browser", "google-chrome")]
        paths.append(playwright.chromium.executable_path)
        installed = next((path for path in paths if path and Path(path).exists()), None)
        if installed is None:
            pytest.skip("Chromium is not installed: run `playwright install chromium`")
        launched = playwright.chromium.launch(executable_path=installed)
        yield launched
        launched.close()


@pytest.fixture
def command(capsys):
    """Run `samesense ...` in this process, and return its status, stdout and stderr."""

    def run(*args):
        status = main([str(arg) for arg in args])
        return status, *capsys.readouterr()

    return run
