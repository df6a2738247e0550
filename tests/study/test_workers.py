import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack, closing
from pathlib import Path

import psutil
import pytest

import mcframe
from mcframe.plugin import Algorithm
from tests.support import COMMAND, numbers_of, wait_until

PLUGIN = """
from mcframe.plugin import VisitStrategy, hookimpl
import helper

def mark(is_sample):
    is_sample[:: helper.stride()] = True

@hookimpl
def mcframe_plugins():
    return [VisitStrategy("mine", mark)]
"""
STUDY = "compare my.grid --plugin mine.py --visit mine --visit every --steps 2e6 --seeds 4 --json"


posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX signals")
ENDLESS = """
import os, pathlib
from mcframe.plugin import Algorithm, hookimpl

def learn(run):
    run.rollout()
    pathlib.Path({folder!r}, f"{{os.getpid()}}.pid").touch()

@hookimpl
def mcframe_plugins():
    return [Algorithm("endless", learn, compiled=False)]
"""


@pytest.fixture
def spawn():
    """Starts a process in a group of its own, as a terminal does, and ends it after the test."""
    with ExitStack() as stack:

        def start(command, **keywords):
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | keywords
            running = subprocess.Popen(command, text=True, start_new_session=True, **pipes)
            stack.callback(stack.enter_context(running).kill)
            return running

        yield start


@pytest.fixture
def dask(tmp_path, spawn):
    """Starts a scheduler and workers, in a folder where none of the study's files are."""
    (folder := tmp_path / "cluster").mkdir()

    def start(*words):
        common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *words, *common, "--scheduler-file", "at.json"]
        return spawn(command, cwd=folder, stderr=subprocess.DEVNULL)

    def scheduler():
        start("scheduler", "--port", "0")
        file = folder / "at.json"
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        return json.loads(file.read_text())["address"]

    return scheduler, lambda: start("worker", "--nthreads", "1", "--no-nanny")


@pytest.fixture
def endless(tmp_path, spawn):
    """Starts a study that never ends. Each worker leaves a file named after its process."""
    Path("endless.py").write_text(ENDLESS.format(folder=str(tmp_path)))
    study = "compare book-3x3 --plugin endless.py --algo endless --steps 1e12 --seeds 4"
    return lambda flags, **keywords: spawn([*COMMAND, *f"{study} {flags}".split()], **keywords)


def busy():
    return [int(path.stem) for path in Path().glob("*.pid")]


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.slow
def test_one_job_two_jobs_and_a_cluster_that_loses_a_worker_agree(cli, dask, monkeypatch):
    address, workers = dask[0](), [dask[1](), dask[1]()]
    Path("mine.py").write_text(PLUGIN)
    Path("helper.py").write_text("def stride():\n    return 3\n")
    Path("my.grid").write_text("slip left 0.2\ntile G reward 1 terminal\nmap\n...\n..G")

    def runs(flags):
        return [(run["settings"], numbers_of(run)) for run in cli(f"{STUDY} {flags}").json["runs"]]

    alone = runs("--jobs 1")
    assert [numbers.get("error") for _, numbers in alone] == [None] * 8
    assert runs("--jobs 2") == alone
    monkeypatch.setattr(
        "mcframe.cli.progress.ProgressBar.comparing", lambda _, done, __: done and workers[0].kill()
    )
    assert runs(f"--cluster {address}") == alone
    assert workers[0].wait() != 0


def test_no_scheduler_there(cli, monkeypatch):
    import socket

    monkeypatch.setattr("mcframe.study.cluster.CONNECT_SECONDS", 0.3)
    with closing(socket.socket()) as ours:
        ours.bind(("127.0.0.1", 0))
        done = cli(f"compare book-3x3 --steps 9 --cluster tcp://127.0.0.1:{ours.getsockname()[1]}")
    assert (done.status, "Can't reach" in done.err) == (2, True)


def test_a_local_worker_that_dies_once_costs_no_run(tmp_path):
    def learn(run):
        if not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(9)
        run.average(0, run.random() * run.rollout())
        run.improve()

    asked = {"algo": Algorithm("mortal", learn, compiled=False), "steps": 2000, "seeds": 3}
    shaken, calm = (mcframe.compare("book-3x3", jobs=jobs, **asked).runs for jobs in (2, 1))
    assert [*map(numbers_of, shaken)] == [*map(numbers_of, calm)]
    assert "exact" in calm[0]


@pytest.mark.parametrize(("jobs", "fail"), [(1, lambda: 1 / 0), (2, lambda: os._exit(9))])
def test_a_run_that_fails_stops_no_other(jobs, fail):
    algo = Algorithm("doomed", lambda run: fail(), compiled=False)
    comparison = mcframe.compare(
        "book-3x3", algo=[algo, "es"], steps=2000, seeds=1, jobs=jobs, out="a.db"
    )
    for table in (comparison.table, mcframe.load("a.db").table):
        assert [(row["seeds"], row["failed"]) for row in table] == [(0, 1), (1, 0)]


def test_a_plugin_that_cannot_travel_says_so():
    lock = threading.Lock()
    with pytest.raises(mcframe.InputError, match="can't be sent"):
        mcframe.compare(
            "book-3x3", algo=Algorithm("held", lambda run: lock, compiled=False), jobs=2
        )


@posix
def test_an_empty_cluster_is_said_and_ctrl_c_frees_its_worker(dask, endless, spawn):
    address = dask[0]()
    running = endless(f"--cluster {address}")
    assert "has no workers" in running.stderr.readline()
    dask[1]()
    wait_until(busy)
    running.send_signal(signal.SIGINT)
    assert (running.communicate(timeout=60)[1], running.returncode) == ("", 130)
    following = f"compare book-3x3 --steps 9 --seeds 1 --interpret --cluster {address}"
    assert spawn([*COMMAND, *following.split()]).wait(timeout=60) == 0


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore:The scheduler at")
def test_a_run_that_dask_gave_up_is_not_sent_again(dask, monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "0")
    address, workers = dask[0](), [dask[1](), dask[1]()]
    algo = Algorithm("fatal", lambda run: os._exit(9), compiled=False)
    study = mcframe.compare("book-3x3", algo=algo, steps=9, seeds=2, cluster=address)
    assert ["crashed every worker" in row["error"] for row in study.rows] == [True, True]
    wait_until(lambda: any(worker.poll() for worker in workers))
    assert {worker.poll() for worker in workers} == {9, None}


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_scheduler_without_mcframe(dask, cli):
    Path("cluster/mcframe.py").write_text("raise ModuleNotFoundError('No module named mcframe')")
    done = cli(f"compare book-3x3 --steps 9 --cluster {dask[0]()}")
    assert (done.status, "can't load mcframe" in done.err) == (2, True)


@posix
@pytest.mark.parametrize("delay", [0, 0.15])
def test_ctrl_c_as_workers_start_with_neither_psutil_nor_pgrep(delay, endless, tmp_path):
    (slim := tmp_path / "slim").mkdir()
    (slim / "psutil.py").write_text("raise ImportError")
    running = endless("--jobs 2", env=os.environ | {"PATH": str(slim), "PYTHONPATH": str(slim)})
    # The first two children keep track of resources.
    wait_until(lambda: len(psutil.Process(running.pid).children()) > 2)
    threading.Event().wait(delay)
    os.killpg(running.pid, signal.SIGINT)
    assert (running.communicate(timeout=60)[1], running.returncode) == ("", 130)


def test_workers_end_with_their_parent(endless):
    running = endless("--jobs 2")
    wait_until(lambda: len(busy()) == 2)
    running.kill()
    wait_until(lambda: all(map(has_ended, busy())), seconds=10)


@pytest.mark.parametrize("jobs", [1, 2])
def test_when_every_run_fails_so_does_the_command(jobs, cli):
    Path("bad.py").write_text(ENDLESS.replace("run.rollout()", "1 / 0").format(folder="."))
    done = cli(
        f"compare book-3x3 --plugin bad.py --algo endless --steps 2e3 --seeds 2 --jobs {jobs}"
    )
    assert (done.status, "bad.py:6" in done.err, "1 / 0" in done.err) == (2, True, True), done.err


@pytest.mark.slow
def test_helpers_that_are_vectorized_or_cached_travel(cli):
    helpers = """
import functools, numba

@numba.vectorize
def more(n):
    return n + 1

@functools.cache
def two():
    return 2
"""
    Path("mine.py").write_text(
        PLUGIN.replace("import helper", helpers).replace("helper.stride()", "more(two())")
    )
    study = "compare book-3x3 --plugin mine.py --visit mine --steps 2e6 --seeds 2 --json"
    one, two = ([*map(numbers_of, cli(f"{study} --jobs {n}").json["runs"])] for n in (1, 2))
    assert one == two
    assert "exact" in one[0]
