import signal
import subprocess
import sys
import time

import pytest

ENDLESS = """
import mcframe
from mcframe.cli import main
from mcframe.learn import interrupts
from mcframe.plugin import Algorithm, hookimpl

def endless(run):
    run.rollout()
    print("spinning")
    while run.random() < 2:
        pass

@hookimpl
def mcframe_plugins():
    return [Algorithm("endless", endless, visit=None, policy="greedy")]

if __name__ == "__main__":
    try:
        mcframe.run("book-3x3", algo=mcframe_plugins()[0])
    except KeyboardInterrupt:
        print("back in Python")
    interrupts.PATIENCE_SECONDS = 0.1
    main("run book-3x3 --plugin mine.py --algo endless".split())
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX signals")
def test_ctrl_c_gets_out_of_an_endless_compiled_loop(tmp_path):
    """In Python it is pressed twice, and on the command line once."""
    (tmp_path / "mine.py").write_text(ENDLESS)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-u", "mine.py"], **pipes) as running:
        try:
            assert running.stdout.readline() == "spinning\n"
            running.send_signal(signal.SIGINT)
            time.sleep(0.5)
            running.send_signal(signal.SIGINT)
            assert running.stdout.readline() == "back in Python\n"
            assert running.stdout.readline() == "spinning\n"
            running.send_signal(signal.SIGINT)
            _, err = running.communicate(timeout=30)
        finally:
            running.kill()
    assert running.returncode == 130
    assert "Does a plugin have an endless loop?" in err
    assert "Traceback" not in err
