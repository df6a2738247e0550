"""The playground, through a real server and its socket. A browser's drawing isn't counted."""

import asyncio
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from statistics import median
from typing import Any, Protocol

import aiohttp
import numpy as np
from yarl import URL

import mcframe
from benchmarks.measure import COMMAND, Rows, process_seconds, ratio, seconds
from mcframe.worlds.language.parsing import shipped_worlds

EDITS = 30


class Ask(Protocol):
    def __call__(self, *requests: dict[str, Any]) -> float:
        """The seconds until all of the answers have come."""


def table() -> Rows:
    yield "What", "Measured", "Aim"
    with _playground() as ask:
        for name, algo in (("book-5x5", "es"), ("book-5x5", "egreedy"), ("frozen-lake", "es")):
            world = {"name": name, "text": shipped_worlds()[name].read_text("utf-8")}
            begin = {"do": "begin", "world": world, "settings": {"algo": algo}}
            played = partial(ask, begin, {"do": "advance"})
            command = partial(process_seconds, *COMMAND, "run", name, "--algo", algo)
            call = partial(seconds, partial(mcframe.run, name, algo=algo))
            title = f"{algo} on {name} at full speed ÷ `mcframe run`"
            yield title, str(ratio(played, command, 3)), "1.2"
            yield "The same ÷ `mcframe.run()`", str(ratio(played, call, 5)), "1.25"
        for gamma in (0.9, 1):
            texts = [_painted(gamma, edit) for edit in range(EDITS)]
            times = [1000 * ask({"do": "open", "world": {"name": "a", "text": t}}) for t in texts]
            measured = f"{median(times):.0f} ms (at most {max(times):.0f})"
            yield f"An edit of a slippery 20×20 world at γ = {gamma}", measured, "200 ms"


def _painted(gamma: float, edit: int) -> str:
    cells = np.where(np.random.default_rng(edit).random((20, 20)) < 0.15, "#", ".")
    cells[0, 0], cells[-1, -1] = "S", "G"
    rules = f"gamma {gamma}\nstep -0.04\nslip left 0.1 right 0.1\ntile G reward 1 terminal\nmap\n"
    return rules + "\n".join(map(" ".join, cells))


@contextmanager
def _playground() -> Iterator[Ask]:
    async def connect(url: URL) -> tuple[aiohttp.ClientSession, Any]:
        client, address = aiohttp.ClientSession(), url.with_path("/worker").with_query(url.query)
        return client, await client.ws_connect(address, origin=str(url.origin()), max_msg_size=0)

    async def ask(requests: tuple[dict[str, Any], ...]) -> float:
        began = time.perf_counter()
        for request in requests:
            await socket.send_json(request)
            while (event := await socket.receive_json())["kind"] != "done":
                assert event["kind"] != "error", event
        return time.perf_counter() - began

    words = [*COMMAND, "play", "--port", "0", "--no-browser"]
    server = subprocess.Popen(words, stdout=subprocess.PIPE, text=True)
    with server, asyncio.Runner() as loop:
        assert server.stdout
        try:
            client, socket = loop.run(connect(URL(server.stdout.readline().strip())))
            yield lambda *requests: loop.run(ask(requests))
            loop.run(client.close())
        finally:
            server.terminate()
