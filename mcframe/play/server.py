"""Serves the page to its own user, and gives each of its sockets a worker that ends with it."""

import asyncio
import errno
import re
import secrets
import socket
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress

import msgspec
from aiohttp import WSMsgType, web

from mcframe._util.errors import InputError, Refusal
from mcframe.messages import translatable, words
from mcframe.play import drafts
from mcframe.play.catalog import MOST_BYTES, Catalog
from mcframe.play.requests import Sheet
from mcframe.plugin import pickling
from mcframe.report.web.bundle import render

HOST, USUAL_PORT = "127.0.0.1", 8505
LOCAL_HOSTS = r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?"
# A browser sends the cookies of every program on localhost, whatever its port.
LONGEST_HEADER = 2**20
MOST_WORKERS = 12
LONGEST_ANSWER = 2**28
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


def serve(catalog: Catalog, port: int | None, on_listening: Callable[[str], None]) -> None:
    """Until Ctrl-C. With no port it takes the usual one, for which the browser keeps the text."""
    with _listening(port) as listener:
        server = Server(catalog, listener.getsockname()[1])
        on_listening(f"http://{HOST}:{server.port}/?token={server.token}")
        web.run_app(server.app, sock=listener, print=None, access_log=None, shutdown_timeout=0.1)


def _listening(port: int | None) -> socket.socket:
    try:
        return socket.create_server((HOST, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listening(0)
        refusal = (
            translatable("Port {port} is in use. Choose another, or let --port 0 pick a free one.")
            if error.errno == errno.EADDRINUSE
            else translatable(
                "Port {port} can't be used. Choose another, or let --port 0 pick a free one."
            )
        )
        raise Refusal(refusal, port=port) from None


class Server:
    spare: asyncio.Task[Process]

    def __init__(self, catalog: Catalog, port: int) -> None:
        self.port, self.token = port, secrets.token_urlsafe(24)
        self.catalog, self.launch = catalog, secrets.token_hex(8)
        self.pickled_catalog = pickling.dumps(catalog)
        self.n_sockets = 0
        self.app = web.Application(
            middlewares=[self._guard],
            client_max_size=2 * MOST_BYTES,
            handler_args={"max_field_size": LONGEST_HEADER},
        )
        self.app.add_routes([web.get("/", self._page), web.get("/worker", self._worker)])
        self.app.add_routes([web.put("/drafts/{key:[0-9a-z]{1,20}}", _keep_draft)])
        self.app.cleanup_ctx.append(self._keep_a_spare)

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        host = request.headers.get("Host")
        # A browser names the origin of every socket, but not of a page that is typed in.
        origin = request.headers.get("Origin", f"http://{host}" if request.path == "/" else None)
        token = request.query.get("token", "").encode("utf-8", "replace")
        # Any port will do, since one that is forwarded here may have another number.
        is_local = re.fullmatch(LOCAL_HOSTS, host or "") and origin == f"http://{host}"
        if not (is_local and secrets.compare_digest(token, self.token.encode())):
            raise web.HTTPForbidden(
                text=words(
                    "This playground is only for the person who started it. Open the whole "
                    "address that `mcframe play` printed."
                ),
                headers=HEADERS,
            )
        return await handler(request)

    async def _page(self, _: web.Request) -> web.Response:
        # A worker meets the same fault in a plugin, and tells the page of it.
        with suppress(InputError):
            self.catalog = self.catalog.reloaded()
        offer = self.catalog.described() | {"launch": self.launch, "drafts": drafts.recent()}
        return web.Response(body=render("play", offer), content_type="text/html", headers=HEADERS)

    async def _worker(self, request: web.Request) -> web.WebSocketResponse:
        page = web.WebSocketResponse(max_msg_size=2 * MOST_BYTES, compress=False)
        await page.prepare(request)
        if self.n_sockets >= MOST_WORKERS:
            text = words("Too many pages of this playground are open. Close one, and try again.")
            await page.send_json({"kind": "error", "text": text})
            return page
        self.n_sockets += 1
        starting, self.spare = self.spare, asyncio.create_task(self._start())
        worker = await starting
        answering = asyncio.create_task(_pass_answers(worker, page))
        try:
            await _pass_requests(page, worker)
        finally:
            self.n_sockets -= 1
            answering.cancel()
            await _end(worker)
        return page

    async def _start(self) -> Process:
        # With -P, no file in the user's folder can stand in for a module.
        command = sys.executable, "-P", "-m", "mcframe.play.worker", str(len(self.pickled_catalog))
        worker = await asyncio.create_subprocess_exec(
            *command, stdin=PIPE, stdout=PIPE, limit=LONGEST_ANSWER, start_new_session=True
        )
        assert worker.stdin
        worker.stdin.write(self.pickled_catalog)
        return worker

    async def _keep_a_spare(self, _: web.Application) -> AsyncIterator[None]:
        """A worker takes a second to start, which a page then needn't wait for."""
        self.spare = asyncio.create_task(self._start())
        yield
        await _end(await self.spare)


async def _keep_draft(request: web.Request) -> web.Response:
    try:
        sheet = msgspec.json.decode(await request.read(), type=Sheet)
        drafts.keep(request.match_info["key"], sheet)
    except (InputError, OSError, msgspec.DecodeError) as error:
        return web.Response(status=400, text=str(error), headers=HEADERS)
    return web.Response(status=204, headers=HEADERS)


async def _pass_requests(page: web.WebSocketResponse, worker: Process) -> None:
    assert worker.stdin
    with suppress(ConnectionError):
        async for message in page:
            if message.type is not WSMsgType.TEXT:
                break
            worker.stdin.write(message.data.replace("\n", " ").encode() + b"\n")
            await worker.stdin.drain()


async def _pass_answers(worker: Process, page: web.WebSocketResponse) -> None:
    assert worker.stdout
    with suppress(ConnectionError):
        async for line in worker.stdout:
            await page.send_frame(line, WSMsgType.TEXT)
        died = words(
            "The process that did this work ended suddenly, with status {status}. A plugin may "
            "have crashed, or memory run out. Your text is safe.",
            status=await worker.wait(),
        )
        await page.send_json({"kind": "error", "text": died, "is_final": True})
    await page.close()


async def _end(worker: Process) -> None:
    with suppress(ProcessLookupError):
        worker.kill()
    await worker.communicate()
