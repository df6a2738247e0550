"""What could go missing when functions are compiled as one whole, and run without the GIL."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import mcframe
from mcframe._util import machine_code
from mcframe.plugin import Algorithm
from tests.support import learner_of, numbers_of, wait_until


def is_even(n):
    if n == 0:
        return True
    return is_odd(n - 1)


def is_odd(n):
    if n == 0:
        return False
    return is_even(n - 1)


def talkative(run):
    run.rollout()
    print("episode", run.episode, is_even(run.episode), np.convolve(np.ones(2), np.ones(2))[1])


@pytest.mark.slow
def test_a_plugin_may_print_call_in_a_circle_and_use_blas(capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("MCFRAME_CACHE", str(tmp_path))
    algo = Algorithm("talkative", talkative, visit=None, policy="greedy")
    mcframe.run("book-5x5", algo=algo, episodes=3, exact=False)
    said = capsys.readouterr().out.splitlines()
    assert said == ["episode 0 True 2.0", "episode 1 False 2.0", "episode 2 True 2.0"]
    # Another process that loaded such a build would crash.
    assert not list(tmp_path.rglob("*kernel*"))


def test_python_goes_on_while_machine_code_runs():
    learner = learner_of("book-5x5", algo="es", steps=10**9)
    estimates = learner.policy.estimates
    with ThreadPoolExecutor(1) as pool:
        one_call = pool.submit(learner.advance, 10**9)
        wait_until(estimates.visits.any)
        # If the call kept the GIL, it would be over by now, and could not trip over this.
        estimates.totals[:] = np.nan
        with pytest.raises(mcframe.InputError, match="In episode"):
            one_call.result()
    assert 0 < learner.clock.steps < 10**9


def test_threads_share_one_build_and_no_numbers(monkeypatch):
    def numbers(seed):
        return numbers_of(mcframe.run("book-5x5", algo="es", steps=10**6, seed=seed, exact=False))

    alone = list(map(numbers, range(4)))
    reads, read = [], machine_code._read
    monkeypatch.setattr(machine_code, "_loaded", {})
    monkeypatch.setattr(machine_code, "_read", lambda build: reads.append(build) or read(build))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(numbers, range(4))) == alone
    assert len(reads) == 1
