import json
import threading

import pytest

import samesense

OPEN = "The shop is open on Sundays."
ASKED = {"text": f"Thank you for asking about that! {OPEN}", "claims": OPEN}


@pytest.fixture
def checking(start_api, word_for_word):
    return start_api(samesense.load(word_for_word))


def test_the_reply_is_the_librarys_result(checking, word_for_word):
    asked = {"text": "😀 \ud83d It is Ottawa.", "claims": ["Ottawa", "Oslo"], "question": "Which?"}
    status, result = checking.call("/check", asked)
    assert word_for_word.read[0][0].startswith("Which?")
    expected = samesense.load(word_for_word).check(**asked).to_dict()
    assert (status, result) == (200, json.loads(json.dumps(expected)))
    for blank in ("", None):
        assert checking.call("/check", ASKED | {"text": blank})[1]["verdict"] == "missing"
    passages = ASKED | {"text": ["Dogs bark.", OPEN]}
    assert checking.call("/check", passages)[1]["verdict"] == "supported"


def test_what_is_past_a_limit_is_refused_before_the_model(checking, word_for_word):
    for change, status, words in [
        ({"text": "a" * 200_001}, 422, "200,000"),
        ({"text": ["a" * 100_001] * 2}, 422, "200,000"),
        ({"claims": ["a"] * 201}, 422, "200 claims"),
        ({"claims": "It is so. " * 201}, 422, "200 claims"),
        ({"claims": [0] * 500_000}, 422, "claims"),
        ({"claims": []}, 400, "`claims`"),
        ({"claims": ["a", " "]}, 422, "Claim 2 is blank"),
        ({"question": "a" * 20_001}, 422, "20,000"),
        ({"qestion": "a"}, 422, "qestion"),
    ]:
        found, error = checking.call("/check", ASKED | change)
        assert (found, words in error["error"]) == (status, True), error
    assert word_for_word.read == []
    assert checking.call("/check", ASKED | {"text": OPEN.ljust(200_000)})[0] == 200


def test_it_needs_the_key(start_api, word_for_word):
    api = start_api(samesense.load(word_for_word), key="sesame")
    assert api.call("/check", ASKED)[0] == 401
    assert api.call("/check", ASKED, Authorization="Bearer sesame")[0] == 200


def test_a_method_that_cannot_check_says_so(api):
    status, error = api.call("/check", ASKED)
    assert (status, "cannot check claims" in error["error"]) == (424, True)


def test_the_model_loads_on_first_use(start_api, opened_models):
    api = start_api(samesense.load())
    assert (api.call("/compare", {"a": "a", "b": "b"})[0], opened_models) == (200, ["to compare"])
    assert [api.call("/check", ASKED)[0] for _ in range(2)] == [200, 200]
    assert opened_models == ["to compare", "to check"]


@pytest.mark.parametrize(
    ("slow", "path", "quick"),
    [
        ({"text": "hold", "claims": "a"}, "/compare", {"a": "a", "b": "b"}),
        ({"text": "hold".ljust(100_000), "claims": "a"}, "/check", ASKED),
        ({"text": "hold", "claims": ["a"] * 200}, "/check", ASKED),
    ],
    ids=["any check", "a long text", "many claims"],
)
def test_a_slow_check_holds_back_no_other_kind_or_size(checking, word_for_word, slow, path, quick):
    holding, released, logits = threading.Event(), threading.Event(), word_for_word.logits

    def held(pairs):
        if any("hold" in passage for passage, _ in pairs):
            holding.set()
            assert released.wait(120)
        return logits(pairs)

    word_for_word.logits = held
    link = checking.begin("/check", slow)
    try:
        assert holding.wait(120)
        assert checking.call(path, quick)[0] == 200
        assert checking.call("/info")[1]["queued"] == 1
    finally:
        released.set()
    assert checking.finish(link)[0] == 200
