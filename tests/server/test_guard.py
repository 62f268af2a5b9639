import json

import pytest
from fastapi import Request

from samesense import SamesenseError
from samesense.server import launch
from samesense.server.guard import guarded_app


@pytest.fixture
def echo(serve):
    app = guarded_app(limit=100)

    @app.api_route("/", methods=["GET", "POST"])
    async def length(request: Request, times: int = 1):
        return len(await request.body()) * times

    return serve(app)


def test_other_origins_and_host_names_are_refused(echo):
    for headers in [
        {"Host": f"elsewhere.example:{echo.port}"},
        {"Host": "127.0.0.1.example"},
        {
            "Host": f"elsewhere.example:{echo.port}",
            "Origin": f"http://elsewhere.example:{echo.port}",
        },
        {"Origin": "https://elsewhere.example"},
        {"Origin": "null"},
        {"Origin": f"http://127.0.0.1:{echo.port + 1}"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ]:
        for method in ("GET", "POST"):
            status, replied, body = echo.send(method, "/", headers=headers)
            assert (status, json.loads(body)["code"]) == (403, "forbidden"), headers
            assert "Access-Control-Allow-Origin" not in replied


def test_its_own_page_and_plain_clients_are_served(echo):
    own = f"localhost:{echo.port}"
    for headers in [{}, {"Host": own, "Origin": f"http://{own}", "Sec-Fetch-Site": "same-origin"}]:
        status, replied, body = echo.send("POST", "/", b"abc", headers)
        assert (status, body) == (200, b"3")
        assert "default-src 'none'" in replied["Content-Security-Policy"]


def test_a_link_may_open_the_front_page_but_a_form_may_not_post_to_it(echo):
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert [echo.send(method, "/", headers=link)[0] for method in ("GET", "POST")] == [200, 403]


def test_a_body_over_the_limit_is_refused_whether_or_not_it_gives_its_length(echo):
    assert echo.send("POST", "/", b"x" * 100)[0] == 200
    assert echo.send("POST", "/", b"x" * 101)[0] == 413
    chunked = b"65\r\n" + b"x" * 101 + b"\r\n0\r\n\r\n"
    assert echo.send("POST", "/", chunked, {"Transfer-Encoding": "chunked"})[0] == 413


def test_a_malformed_request_names_the_field(echo):
    status, _, body = echo.send("GET", "/?times=many")
    assert status == 400
    assert json.loads(body)["error"].startswith("query.times: ")


def test_the_review_page_is_behind_the_guard(client):
    foreign = {"Origin": "https://elsewhere.example"}
    client.give(1, {"One": 0})
    assert client.send("POST", "/api/undo?quiz=1", headers=foreign)[0] == 403
    assert client.send("GET", "/api/state", headers={"Host": "elsewhere.example"})[0] == 403
    assert client.send("GET", "/static/..%2Fapp.py")[0] == 404
    assert client.marks(1) == {"One": 0}


def test_a_busy_port_is_passed_over_unless_it_was_asked_for():
    with launch.listen(0, 0) as first:
        host, port = first.getsockname()
        assert host == "127.0.0.1"
        with launch.listen(None, port) as second:
            assert second.getsockname()[1] != port
        with pytest.raises(SamesenseError, match="another program is using it"):
            launch.listen(port, 0)
