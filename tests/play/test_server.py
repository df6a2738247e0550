import asyncio
import socket
from urllib.parse import urlsplit

import aiohttp
import pytest

from mcframe.play.catalog import MOST_BYTES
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
