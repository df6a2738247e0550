"""A process that does a page's requests in turn. Requests and answers are lines of JSON.

Each request is answered by any number of events, and then by `done` or `error`.
"""

import os
import pickle
import re
import signal
import sys
import threading
import traceback
import warnings
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, BinaryIO

import msgspec

from mcframe._util.errors import InputError, Refusal, message_of
from mcframe.judge.verdict import grader_for
from mcframe.messages import Message, words
from mcframe.play import downloads, requests
from mcframe.play.catalog import Catalog
from mcframe.play.driving import NOT_NOW, SteeredAgent
from mcframe.play.session import Session
from mcframe.report.viewer.frames import Framer
from mcframe.report.viewer.layout import layout
from mcframe.report.web.bundle import as_json
from mcframe.worlds.language.parsing import parse_world
from mcframe.worlds.world import World


class Worker:
    begin: requests.Begin

    def __init__(self, catalog: Catalog, answers: BinaryIO) -> None:
        self.catalog, self.answers = catalog, answers
        self.waiting: SimpleQueue[bytes] = SimpleQueue()
        self.paused = threading.Event()
        self.world: World | None = None
        self.drives: list[SteeredAgent] = []
        self.session: Session | None = None

    def send(self, kind: str, **fields: Any) -> None:
        self.answers.write(as_json({"kind": kind, **fields}).encode() + b"\n")
        self.answers.flush()

    def listen(self, lines: BinaryIO) -> None:
        """In a thread, so that a busy worker hears a pause, and ends with its server."""
        for line in lines:
            if line.strip() == b"pause":
                self.paused.set()
            else:
                self.paused.clear()
                self.waiting.put(line)
        os._exit(0)

    def answer(self, line: bytes) -> None:
        try:
            self._do(msgspec.json.decode(line, type=requests.Request))
        except msgspec.DecodeError as error:
            text = words("The page sent a request that makes no sense: {cause}", cause=str(error))
            self.send("error", text=text)
        except InputError as error:
            self.send("error", **_placed(error))
        except MemoryError:
            self.send(
                "error", text=words("Out of memory. Use a smaller world, or shorter episodes.")
            )
        except Exception as error:
            traceback.print_exc()
            self.send("error", text=str(message_of(error)))
        else:
            self.send("done")

    def _do(self, request: requests.Request) -> None:
        match request:
            case requests.Open():
                self.world, self.drives = None, []
                self.catalog = self.catalog.reloaded()
                self.world = world = self.catalog.open(request.world)
                self.send("world", layout=layout(world), warnings=world.warnings)
                self.send("exact", exact=Framer(world, grader_for(world, None)).exact())
            case requests.Drive() if self.world:
                self.drives.append(SteeredAgent(self.world, request.seed, request.state))
                self.send("moved", state=self.drives[-1].state)
            case requests.Move() if self.drives:
                self.send("moved", **self.drives[-1].move(request.action))
            case requests.Log(steps=None) if self.world:
                self.send("file", text=downloads.driven_log(self.world, self.drives))
            case requests.Begin():
                self._begin(request)
            case requests.Episode() | requests.Improve() | requests.Advance() | requests.Log():
                self._go_on(request)
            case _:
                raise Refusal(NOT_NOW)

    def _begin(self, request: requests.Begin) -> None:
        self.session, self.begin = None, request
        self.catalog = self.catalog.reloaded()
        job = self.catalog.job(request.world, request.settings, request.policy)
        self.session = Session(job, self.send, grows=not request.is_race)

    def _go_on(self, request: requests.Request) -> None:
        """A run keeps to one version of its code, and takes the latest until its first step."""
        if self.session and not self.session.has_started and self.catalog.edited():
            self._begin(self.begin)
        self.catalog.check_unedited()
        try:
            match request, self.session:
                case requests.Episode(), Session() as session:
                    session.episode()
                case requests.Improve(), Session() as session:
                    session.improve(self.paused)
                case requests.Advance(until=until), Session() as session:
                    session.advance(until, self.paused)
                case requests.Log(steps=int(steps)), Session() as session:
                    self.send("file", text=downloads.run_log(session.job, steps))
                case _:
                    raise Refusal(NOT_NOW)
        except InputError:
            # An error would quote a line of the file as it is now.
            self.catalog.check_unedited()
            raise


def _placed(error: InputError) -> dict[str, Any]:
    """The editor marks a fault's place, so its words needn't quote the line."""
    message = message_of(error)
    found = re.fullmatch(r"(?!--set:).*:(\d+):(\d+)", str(message.values.get("place")))
    if not (found and "caret" in message.values):
        return {"text": str(error)}
    bare = Message(message.template, **message.values)
    return {"text": str(bare), "line": int(found[1]), "column": int(found[2])}


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    lines, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What a plugin prints goes to the terminal, and it can read no request.
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    with suppress(BrokenPipeError, EOFError):
        worker = Worker(pickle.loads(lines.read(int(sys.argv[1]))), answers)
        warnings.showwarning = lambda message, *_, **__: print(message, file=sys.stderr)
        threading.Thread(target=worker.listen, args=[lines], daemon=True).start()
        # The first world builds the parser, which is better done before anyone waits.
        grader_for(parse_world("map\n.."), None)
        while True:
            worker.answer(worker.waiting.get())
    os._exit(0)


if __name__ == "__main__":
    main()
