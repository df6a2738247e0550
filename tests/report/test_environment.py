import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import mcframe

KINDS = ["key-and-door", "student", "gambler", "blackjack", "chase", "racetrack-left", "garnet"]


@pytest.mark.parametrize("world", KINDS)
def test_each_state_looks_different(world):
    text, film = (mcframe.make_env(world, render_mode=mode) for mode in ("ansi", "rgb_array"))
    check_env(film.unwrapped, skip_render_check=True)
    n, seen = text.observation_space.n, []
    for state in (0, n // 2, n - 1, 0):
        assert [env.reset(options={"state": state})[0] for env in (text, film)] == [state] * 2
        # Below these rows is the caption, which differs anyway.
        seen.append((text.render(), film.render()[:-30]))
    (first, frame), *others, (again, same) = seen
    assert (first, frame.dtype, frame.shape[2]) == (again, np.uint8, 3)
    assert np.array_equal(frame, same)
    assert all(first != other and (frame != pixels).any() for other, pixels in others)


def test_the_agent_and_what_is_left_are_on_the_map():
    env = mcframe.make_env("key-and-door", render_mode="ansi")
    env.reset(options={"state": (2, 3, "key")})
    assert env.render().splitlines()[2:] == [
        "2  . . @ D . . .",
        "3  . . . # . . G",
        "(2,3, key)",
    ]


def test_a_number_is_an_observation_and_a_text_is_a_label():
    table = {5: {"go": [(1, 7, 0)]}, 7: {"go": [(1, 5, 0)]}}
    env = mcframe.make_env(mcframe.Model.from_outcomes(table, gamma=0.5))
    assert [env.reset(options={"state": state})[0] for state in (1, "5", "7")] == [1, 0, 1]
    assert env.step(0)[0] == 0
    for state in (5, -1, "six"):
        with pytest.raises(mcframe.InputError, match="from 0 to 1"):
            env.reset(options={"state": state})


def test_an_unknown_render_mode_is_refused():
    with pytest.raises(mcframe.InputError, match="rgb_array"):
        mcframe.make_env("cliff", render_mode="human")
