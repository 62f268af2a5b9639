import pytest

import samesense

KEY = {"Authorization": "Bearer secret"}


@pytest.fixture
def index(method):
    with samesense.Index(scorer=samesense.load(method)) as opened:
        yield opened


def test_add_match_search_and_remove(start_api, index):
    api = start_api(index=index)
    body = {
        "texts": ["a b", "a c"],
        "ids": [1, "x"],
        "values": [{"n": 1}, None],
        "within": ["t", 2],
    }
    assert api.call("/index/add", body) == (200, {"ids": [1, "x"]})
    query = {"text": "b a", "within": ["t", 2]}
    hit = api.call("/index/match", query)[1]["hit"]
    assert (hit["id"], hit["value"], hit["comparison"]["verdict"]) == (1, {"n": 1}, "same")
    assert api.call("/index/match", {"text": "b a"}) == (200, {"hit": None})
    assert [each["id"] for each in api.call("/index/search", query)[1]["hits"]] == [1, "x"]
    assert api.call("/index/remove", {"ids": [1, 9]}) == (200, {"removed": 1})
    assert index.match("a c", ("t", 2)).id == "x"


def test_the_routes_need_the_key_and_an_index(start_api, index):
    api = start_api(index=index, key="secret")
    for route in ("add", "match", "search", "remove"):
        assert api.call(f"/index/{route}", {"texts": ["a"]})[0] == 401
    assert (api.call("/index/add", {"texts": ["a"]}, **KEY)[0], len(index)) == (200, 1)
    assert start_api().call("/index/match", {"text": "a"})[0] == 404


def test_a_mistake_is_named_and_changes_nothing(start_api, index):
    api = start_api(index=index)
    for route, body, status in [
        ("add", {"texts": []}, 400),
        ("add", {"texts": ["a", " "]}, 422),
        ("add", {"texts": ["a"], "ids": [1, 2]}, 422),
        ("add", {"texts": ["a"], "ttl": -1}, 422),
        ("add", {"texts": ["a"], "values": [[float("nan")]]}, 422),
        ("add", {"texts": ["a"], "values": [float("nan")]}, 422),
        ("add", {"texts": ["a"], "values": [float("inf")]}, 422),
        ("match", {"text": "a", "tenant": "t"}, 422),
        ("search", {"text": "a", "top": 101}, 422),
    ]:
        assert api.call(f"/index/{route}", body)[0] == status, body
    assert len(index) == 0


def test_the_command_opens_the_index(command, method, tmp_path, monkeypatch):
    served = []
    monkeypatch.setattr("samesense.cli.serve.load_scorer", lambda _: samesense.load(method))
    monkeypatch.setattr("samesense.server.launch.serve", lambda app, *_, **__: served.append(app))
    assert command("serve", "--port", 0, "--index", tmp_path / "faq.db", "--ttl", 60)[0] == 0
    assert "/index/match" in served[0].openapi()["paths"]
    assert (tmp_path / "faq.db").exists()
    status, _, err = command("serve", "--port", 0, "--max-size", 5)
    assert (status, "Add --index" in err) == (2, True)
