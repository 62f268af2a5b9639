"""One suite, on both stores."""

import json
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest

import samesense
from samesense import SamesenseError

FOX, OWL, CAT = (
    "the red fox ran over a green hill",
    "an old owl sat high in one dark tree",
    "my grey cat slept under that warm stove",
)


@pytest.fixture
def later(monkeypatch):
    """Move the clock on."""
    now = [time.time()]
    monkeypatch.setattr(time, "time", lambda: now[0])
    return lambda seconds: now.append(now.pop() + seconds)


def test_a_rewording_hits_and_its_opposite_does_not(index):
    assert (len(index), index.match(FOX), index.search(FOX)) == (0, None, [])
    ids = index.add([FOX, OWL], values=[{"answer": [1, None]}, 0])
    hit = index.match(f"{FOX} today")
    assert hit[:3] == (ids[0], FOX, {"answer": [1, None]})
    assert hit.comparison.verdict == "same"
    queries = [f"{FOX} not", f"{FOX} maybe", CAT, OWL, f"{FOX} 12"]
    assert [hit and hit.value for hit in index.match_many(queries)] == [None, None, None, 0, None]
    assert (index.add([]), index.match_many([]), len(index)) == ([], [], 2)


def test_a_query_passes_over_its_opposite(index):
    index.add([f"{FOX} today", f"{FOX} not"], ids=["same", "opposite"])
    assert index.match(FOX).id == "same"


def test_a_copy_costs_no_model(index, method):
    index.add([FOX, FOX], values=["old", "new"])
    calls = method.calls
    assert (index.match(FOX).value, method.calls) == ("new", calls)
    assert index.match(f"{FOX} today").value == "new"


def test_search_ranks_whatever_the_verdict(index):
    index.add([OWL, f"{FOX} not", f"{FOX} today"], ids=[1, 2, 3])
    found = [(hit.id, hit.comparison.verdict) for hit in index.search(FOX)]
    assert found == [(3, "same"), (2, "contradiction"), (1, "different")]
    assert [hit.id for hit in index.search(FOX, top=1)] == [3]


def test_a_known_id_is_replaced_and_a_removed_one_is_gone(index):
    index.add([FOX, OWL], ids=["a", np.int64(7)])
    index.add([FOX, CAT], ids=["a", "a"])
    assert (len(index), index.match(FOX), index.match(CAT).id) == (2, None, "a")
    assert index.remove(["7", "absent"]) == 1
    assert [hit.id for hit in index.search(OWL)] == ["a"]
    index.clear()
    assert (len(index), index.search(CAT)) == (0, [])
    index.add([CAT])
    assert index.match(f"{CAT} today")


def test_nothing_matches_across_keys(index):
    keys = [None, "", "acme", "Acme", 1, "01", ("acme", "gpt"), ("acmegpt",), "long " * 9000]
    index.add([FOX] * len(keys), values=range(len(keys)), within=keys)
    for query in (FOX, f"{FOX} today"):
        assert [x.value for x in index.match_many([query] * len(keys), keys)] == [*range(len(keys))]
        assert index.match(query, within="other") is None
    assert [hit.value for hit in index.search(FOX, within=("acme", "gpt"))] == [6]


def test_a_key_means_the_same_to_add_and_to_dedupe(index):
    index.add([FOX] * 3, ids=[*"abc"], within=[7, ("acme", 7), "acme"])
    for key, name in [(7, "a"), ("7", "a"), (("acme", "7"), "b"), ("acme", "c")]:
        assert index.match(FOX, key).id == name
        assert index.dedupe([FOX, f"{FOX} today"], within=key).duplicate_of == [name, name]
    rows = [{"text": FOX, "firm": "acme", "team": 7}] * 2
    assert index.dedupe(rows, within="team").duplicate_of == ["a", "a"]
    assert index.dedupe(rows, within=("firm", "team"), force=True).duplicate_of == ["b", "b"]
    with pytest.raises(SamesenseError, match="taem"):
        index.dedupe(rows, within=("firm", "taem"))


def test_entries_expire(open_index, later, sentences):
    index = open_index(ttl=100)
    index.add([FOX, OWL], ttl=[timedelta(seconds=10), None])
    index.add([CAT], ttl=float("inf"))
    index.add([f"{FOX} {word}" for word in sentences(100)], ttl=10)
    later(11)
    assert (len(index), index.match(FOX), index.match(f"{FOX} today")) == (2, None, None)
    assert {hit.text for hit in index.search(FOX)} == {OWL, CAT}
    later(100)
    index.add([FOX])
    assert (len(index), index.match(OWL)) == (2, None)


def test_the_least_recently_used_go_first(open_index, later):
    index = open_index(max_size=2)
    index.add([FOX, OWL])
    later(1)
    assert index.match(f"{FOX} today")
    later(1)
    index.add([CAT])
    assert [bool(hit) for hit in index.match_many([FOX, OWL, CAT])] == [True, False, True]
    assert len(index) == 2


def test_a_precision_can_be_asked_for_or_fitted(open_index, method, sentences):
    judge = method.judge
    method.judge = lambda a, b: replace(judge(a, b), probability=0.99 if "today" in b else 0.85)
    index, queries = open_index(), [f"{FOX} today", f"{FOX} again"]
    index.add([FOX])
    assert all(index.match_many(queries))
    assert [*map(bool, open_index(min_precision=0.9).match_many(queries))] == [True, False]
    pairs = [(text, f"{text} {word}") for text in sentences(30) for word in ("today", "again")]
    assert 0.85 < index.calibrate(pairs, [1, 0] * 30, 0.95) < 0.99
    assert [*map(bool, open_index().match_many(queries))] == [True, False]
    with pytest.raises(SamesenseError, match="No threshold"):
        index.calibrate(pairs, [0, 1] * 30, 0.95)


def test_a_threshold_that_no_longer_applies_is_reported_once(open_index, method, sentences, caplog):
    index = open_index()
    pairs = [(text, f"{text} today") for text in sentences(60)]
    index.calibrate([*pairs, (FOX, OWL)], [1] * 60 + [0], 0.9)
    index.match(FOX)
    assert "calibrate" not in caplog.text
    other = open_index(settle=samesense.load(method))
    other.match_many([FOX, OWL] * 300)
    assert caplog.text.count("Call calibrate again") == 1


def test_another_model_settles_only_the_unsure(open_index, new_method):
    second = new_method()
    second.judge = lambda a, b: samesense.Comparison(similarity=1, probability=1, verdict="same")
    index = open_index(settle=samesense.load(second))
    index.add([FOX])
    hits = index.match_many([f"{FOX} maybe", f"{FOX} not", f"{FOX} today"])
    assert ([*map(bool, hits)], second.compared) == ([True, False, True], 1)


def test_other_handles_see_a_row_at_once_and_open_without_work(open_index, method, sentences):
    first, second = open_index(), open_index()
    assert second.match(f"{FOX} today") is None
    first.add([FOX, *sentences(600)])
    assert second.match(f"{FOX} today").text == FOX
    first.close()
    method.embedded = 0
    assert (len(open_index()), method.embedded) == (601, 1)
    with pytest.raises(SamesenseError, match="closed"):
        first.match(FOX)


def test_texts_ids_and_keys_stay_text(index):
    odd = ["'); DROP TABLE samesense_entries; --", '%s ? ... %(x)s \\ "', "naïve 雪 🙂\n\t"]
    index.add(odd, ids=odd, values=odd, within=odd)
    assert [hit[:3] for hit in index.match_many(odd, odd)] == [(x, x, x) for x in odd]
    assert index.remove(odd) == 3
    index.add(["a \0 b"], values=["\0\ud83d"], within="\0\ud83d")
    assert index.match("a \0 b", "\0\ud83d")[1:3] == ("a \0 b", "\0\ud83d")


def test_bad_input_changes_nothing(index):
    index.add([FOX], ids=["a"])
    for code, options in [
        ("not-a-list", {"texts": OWL}),
        ("blank", {"texts": [OWL, " "]}),
        ("bad-lengths", {"ids": ["a"]}),
        ("bad-lengths", {"within": ["a"]}),
        ("bad-id", {"ids": ["a", None]}),
        ("bad-id", {"ids": ["a", "\0"]}),
        ("bad-id", {"ids": ["a", "x" * 501]}),
        ("bad-value", {"ids": ["a", "b"], "values": [1, object()]}),
        ("bad-option", {"ttl": 0}),
        ("bad-option", {"ttl": "60"}),
        ("bad-option", {"within": object()}),
    ]:
        with pytest.raises(SamesenseError) as raised:
            index.add(**{"texts": [OWL, CAT]} | options)
        assert raised.value.code == code
    assert [hit.text for hit in index.search(OWL)] == [FOX]


def test_another_encoder_is_named_and_can_take_over(index, open_index, new_method):
    index.add([FOX, OWL], values=[1, 2], within="acme")
    other = new_method()
    other.signature, encode = "words:2", other.encode
    other.encode = lambda texts: np.hstack([-encode(texts)] * 2) / np.float32(2**0.5)
    with pytest.raises(SamesenseError, match=r"words:1.*words:2.*reembed") as raised:
        open_index(scorer=samesense.load(other))
    assert raised.value.code == "other-encoder"
    again = open_index(scorer=samesense.load(other), reembed=True)
    assert again.match(f"{OWL} today", "acme").value == 2
    with pytest.raises(SamesenseError, match="words:2"):
        index.add([CAT])


def test_a_newer_format_is_refused(index, open_index, monkeypatch):
    monkeypatch.setattr("samesense.index.store.base.FORMAT", 0)
    with pytest.raises(SamesenseError, match="Upgrade") as raised:
        open_index()
    assert raised.value.code == "newer-format"


def test_a_template_hides_no_entry(index):
    index.add([f"order {number} was shipped from the north depot" for number in range(3000, 3400)])
    assert "3123" in index.match("order 3123 was shipped from the north depot today").text
    assert index.match("order 9999 was shipped from the north depot") is None


def test_approximate_search_finds_what_is_added_and_not_what_is_removed(
    index, sentences, monkeypatch
):
    monkeypatch.setattr("samesense.index.store.sqlite.LONGEST_LIST", 24)
    monkeypatch.setattr("samesense.index.store.sqlite.PROBES", 16)
    monkeypatch.setattr("samesense.index.store.postgres.EXACT_UP_TO", 50)
    texts = sentences(900)
    for start in range(0, 900, 100):
        index.add(texts[start : start + 100], ids=range(start, start + 100))
    index.add([FOX] * 100)
    gone = set(random.Random(0).sample(range(900), 300))
    assert (index.remove(gone), len(index)) == (300, 700)
    hits = index.match_many([f"{text} today" for text in texts[:300]])
    found = {at for at, hit in enumerate(hits) if hit and hit.id == at}
    assert found.isdisjoint(gone)
    assert len(found) >= 0.95 * len(set(range(300)) - gone)


def test_threads_share_an_index(index, sentences):
    def add_and_find(text):
        return index.add([text]) == [index.match(f"{text} today").id]

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(add_and_find, sentences(40)))


@pytest.mark.skipif(sys.platform == "win32", reason="it forks")
def test_killed_writers_lose_no_acknowledged_row(location):
    script = Path(__file__).with_name("killing.py")
    done = subprocess.run([sys.executable, script, location], stdout=subprocess.PIPE, check=True)
    counts = json.loads(done.stdout)
    assert (counts["kills"], counts["lost"], counts["torn"], counts["failed"]) == (20, 0, 0, 0)
    assert counts["acknowledged"] >= 100
    assert counts["reads"] >= 4
