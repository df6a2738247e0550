import asyncio
import os
import re
import socket
import stat
import threading
import webbrowser
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import aiohttp
import pytest

from mcframe.play import drafts, server
from mcframe.play.catalog import MOST_BYTES
from mcframe.play.requests import Sheet
from tests.browsing import playground


@pytest.fixture(scope="module")
def url():
    with playground() as address:
        yield urlsplit(address)


def status(address, **headers):
    async def get():
        async with aiohttp.ClientSession() as client, client.get(address, headers=headers) as got:
            return got.status

    return asyncio.run(get())


def first_answer(url, text, query=None, **keywords):
    async def ask():
        address = f"ws://{url.netloc}/worker?{url.query if query is None else query}"
        async with aiohttp.ClientSession() as client, client.ws_connect(address, **keywords) as ws:
            await ws.send_json({"do": "open", "world": {"name": "a", "text": text}})
            return await ws.receive()

    return asyncio.run(ask())


def test_only_its_own_user_gets_the_page(url):
    own = url.geturl()
    assert url.hostname == "127.0.0.1"
    assert [status(own), status(own, Host=f"localhost:{url.port}")] == [200, 200]
    assert {status(own[:-1]), status(own + "é"), status(own.partition("?")[0])} == {403}
    assert {status(own, Host="other.test"), status(own, Origin="http://other.test")} == {403}
    assert status(f"http://{url.netloc}/pyproject.toml?{url.query}") == 403


def test_only_its_own_page_gets_a_worker(url):
    own = f"http://{url.netloc}"
    assert first_answer(url, "map\n..", origin=own).json()["kind"] == "world"
    for origin, query in [
        (own, "token="),
        ("http://127.0.0.1:1", None),
        ("null", None),
        (None, None),
    ]:
        with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
            first_answer(url, "map\n..", query, origin=origin)


def test_drafts_are_kept_only_for_its_own_page_and_only_the_latest(url, monkeypatch):
    async def put(key, origin, body):
        address = f"http://{url.netloc}/drafts/{key}?{url.query}"
        async with aiohttp.ClientSession() as client:
            return (await client.put(address, json=body, headers={"Origin": origin})).status

    own, sheet = f"http://{url.netloc}", {"name": "a", "text": "map\n.."}
    asked = [("a1", own, sheet), ("a1", "null", sheet), ("a.b", own, sheet), ("a1", own, [])]
    assert [asyncio.run(put(*one)) for one in asked] == [204, 403, 404, 400]

    monkeypatch.setenv("MCFRAME_DRAFTS", "drafts")
    for n in range(drafts.MOST_DRAFTS + 2):
        drafts.keep(str(n), Sheet("a", str(n)))
        os.utime(f"drafts/draft-{n}.json", (n, n))
    Path("drafts/draft-broken.json").write_text("{")
    assert [draft["sheet"].text for draft in drafts.recent()] == [*map(str, range(21, 1, -1))]


def test_a_huge_request_is_cut_off(url):
    try:
        answer = first_answer(url, "#" * 3 * MOST_BYTES, origin=f"http://{url.netloc}").type
    except ConnectionError:
        answer = None
    assert answer is not aiohttp.WSMsgType.TEXT
    assert status(url.geturl()) == 200


def test_a_port_in_use_and_a_missing_world_are_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = cli("play --no-browser --port", taken.getsockname()[1])
    assert (done.status, done.out) == (2, "")
    assert "is in use" in done.err
    assert "`cliff`" in cli("play clif --no-browser").err


def test_a_forwarded_port_and_many_cookies_work(url):
    forwarded = {"Host": "localhost:9000", "Cookie": "a=" + "x" * 9000}
    assert status(url.geturl(), **forwarded) == 200
    answer = first_answer(url, "map\n..", origin="http://localhost:9000", headers=forwarded)
    assert answer.json()["kind"] == "world"
    assert status(url.geturl(), Host="localhost.other.test:9000") == 403


def test_the_browser_is_given_a_private_file_and_not_the_token(cli, monkeypatch):
    address, opened, is_open = "http://127.0.0.1:1/?token=secret", [], threading.Event()

    def serve(catalog, port, announce):
        announce(address)
        assert is_open.wait(30)
        assert "secret" not in opened[0]
        page = Path(url2pathname(urlsplit(opened[0]).path))
        assert re.search('content="0;url=(.*?)"', page.read_text())[1] == address
        assert stat.S_IMODE(page.stat().st_mode) == 0o600
        opened.append(page)

    monkeypatch.setattr(webbrowser, "open", lambda page: (opened.append(page), is_open.set()))
    monkeypatch.setattr(server, "serve", serve)
    assert cli("play").status == 0
    assert not opened[1].exists()
