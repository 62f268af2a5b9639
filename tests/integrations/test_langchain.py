import asyncio

import pytest
from langchain_core.language_models import FakeListChatModel, FakeListLLM
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.outputs import ChatGeneration

from samesense import Index
from samesense.integrations.langchain import SameSenseCache

ASKED, REWORDED = "How do I enable two-factor login?", "How can I enable two-factor login?"
OPPOSITE = "How do I disable two-factor login?"
REPLIES = [*"123456789"]


@pytest.fixture
def chat():
    model = FakeListChatModel(responses=REPLIES, cache=SameSenseCache())
    return lambda *messages, **options: model.invoke(list(messages), **options).content


def test_a_rewording_is_served_and_the_opposite_is_not(chat):
    assert [chat(ASKED), chat(REWORDED), chat(OPPOSITE), chat(OPPOSITE)] == [*"1122"]
    blocks = [HumanMessage([{"type": "text", "text": text}]) for text in (ASKED, REWORDED)]
    assert [*map(chat, blocks)] == [*"11"]


def test_all_but_the_last_message_must_be_equal(chat):
    assert chat(SystemMessage("Be brief."), ASKED) == chat(SystemMessage("Be brief."), REWORDED)
    assert [chat(SystemMessage("Be brief!"), ASKED), chat(ASKED), chat(ASKED, stop=["."])] == [
        *"234"
    ]


def test_what_cannot_be_compared_hits_only_its_copy(chat):
    others = [ToolMessage(text, tool_call_id="a") for text in (ASKED, REWORDED)]
    others += ["word " * 5000, "word " * 5001, " "]
    assert [*map(chat, others * 2)] == [*"1234512345"]


def test_a_plain_model_a_file_and_tenants(tmp_path):
    with Index(tmp_path / "cache.db") as index:
        first, other = (SameSenseCache(index, within=tenant) for tenant in "ab")
        model = FakeListLLM(responses=REPLIES, cache=first)
        assert [model.invoke(ASKED), asyncio.run(model.ainvoke(REWORDED))] == [*"11"]
        model.cache = other
        assert model.invoke(ASKED) == "2"
        other.clear()
        assert model.invoke(ASKED) == "3"
        model.cache = first
        SameSenseCache(index).clear()
        assert model.invoke(ASKED) == "1"


def test_a_message_comes_back_whole():
    cache, calls = SameSenseCache(), [{"name": "find", "args": {"n": 1}, "id": "a"}]
    reply = [ChatGeneration(message=AIMessage("", tool_calls=calls), generation_info={"end": "x"})]
    for _ in range(2):
        cache.update(ASKED, "model", reply)
    assert (cache.lookup(ASKED, "model"), len(cache.index)) == (reply, 1)
    cache.update(OPPOSITE, "model", [reply[0].model_copy(update={"generation_info": {"x": {1}}})])
    assert cache.lookup(OPPOSITE, "model") is None
