"""The scripts here, and those of `benchmarks.students`, share no code with the grader."""

from collections import defaultdict
from dataclasses import fields, replace
from pathlib import Path
from random import Random

import gymnasium
import numpy as np
import pytest

import mcframe
from benchmarks.games import BOOK, LAKE, RUSSELL, Grid
from benchmarks.students import Script, Style
from tests.support import strict_json

SMALL = BOOK[0]
BASIC = Style("basic", "initial", rollouts=2)
SOFT = Style("egreedy", "every", epsilon=0.2)
NAMES = ["up", "right", "down", "left", "stay"]


def marked(script, table=None, **asked):
    table = script.q if table is None else table
    return mcframe.grade(script.game.world, table, log=script.episodes, **asked)


def array(script):
    return np.array([script.q[state] for state in script.game.states])


@pytest.fixture(scope="module")
def script():
    return Script(SMALL, Style(visit="every"))


def test_one_episode_by_hand():
    world = "gamma 0.5\nactions left right\nboundary -3\ntile G reward 4 terminal\nmap\nS.G"
    # The returns are −4, −2, 2 and 4.
    log = [[(0, "left", -3), (0, "left", -3), (0, "right", 0), (1, "right", 4)]]
    for left, visit in ((-4, "first"), (-3, "every")):
        mark = mcframe.grade(world, [[left, 2], [0, 4], [0, 0]], log=log)
        assert (mark.outcome, mark.learner["visit"]) == ("right", visit)
    mark = mcframe.grade(world, [[-2, 2], [0, 4], [0, 0]], log=log)
    assert mark.causes[0] == "last-visit"
    assert "s1 (1,1), left. The table has -2. A right learner gets -4 from 1 return" in str(mark)
    assert "step 1: G = (-3) + 0.5×(-3) + 0.5^3×4 = -4" in str(mark)


@pytest.mark.parametrize(
    ("game", "style", "learner"),
    [
        (BOOK[1], Style(), {"visit": "first", "average": "mean"}),
        (BOOK[1], SOFT, {"visit": "every", "average": "mean"}),
        (BOOK[1], BASIC, {"visit": "initial", "average": "batches", "batch": 250}),
        (RUSSELL, replace(BASIC, improves="state"), {"batch": 72}),
        (RUSSELL, Style(visit="initial", is_random=False), {"visit": "initial", "batch": None}),
        (
            SMALL,
            replace(SOFT, step_size=0.01, first_value=7),
            {"step_size": 0.01, "first_value": 7},
        ),
        (SMALL, Style(step_size=0.125, has_policy=False), {"step_size": 0.125}),
        (LAKE, Style("decay", epsilon=0.1), {"visit": "first"}),
    ],
)
def test_a_right_learner_passes_and_is_named(game, style, learner):
    script = Script(game, style)
    for table in (script.q, {state: np.round(row, 3) for state, row in script.q.items()}):
        mark = marked(script, table, epsilon=style.epsilon if style.algo == "egreedy" else None)
        assert mark.outcome == "right"
        assert learner.items() <= mark.learner.items()


@pytest.mark.parametrize(
    ("bug", "form", "style"),
    [
        *(("shifted-reward", form, SOFT) for form in range(6)),
        *(("forward-returns", form, Style()) for form in range(2)),
        *((bug, 1, Style()) for bug in ("gamma", "late-reward", "last-visit", "sums")),
        *((bug, 0, s) for bug in ("stale-policy", "argmin") for s in (Style(), BASIC, SOFT)),
        *(("wrong-epsilon", form, SOFT) for form in range(4)),
        *(("wrong-step", form, Style()) for form in range(3)),
        ("stale-counts", 0, BASIC),
        ("stale-policy", 0, Style(is_random=False)),
    ],
)
def test_a_bug_is_named(bug, form, style):
    mark = marked(Script(SMALL, style, bug, form), epsilon=style.epsilon or None)
    assert (mark.outcome, mark.causes[0]) == ("wrong", bug)


def test_an_unlisted_bug_fails_and_so_does_one_changed_entry(script):
    assert marked(Script(SMALL, Style(), "count-from-one")).causes == ["wrong-table"]
    table = array(script)
    table[4, 1] += 0.002
    mark = marked(script, table)
    assert (mark.causes, np.argwhere(mark.wrong).tolist()) == (["wrong-table"], [[4, 1]])
    assert not marked(script, mcframe.solve("book-3x3").q).passed


def test_a_slip_that_is_too_rare():
    assert marked(Script(RUSSELL, Style(), "wrong-step", 3)).causes == ["wrong-step"]


def test_exploring_shows_where_all_values_tie():
    script = Script(LAKE, replace(SOFT, is_random=False), "wrong-epsilon", 0)
    assert not any(map(any, script.q.values()))
    assert marked(script, epsilon=0.2).causes == ["wrong-epsilon"]


def test_a_step_off_the_map():
    class Open(Grid):
        def step(self, cell, action, random):
            after = tuple(np.add(cell, self.moves[action]).tolist())
            return after, self.pays.get(self.tiles.get(after, "X"), 0), False

    script = Script(Open(SMALL.world, SMALL.rows, SMALL.pays), Style(episodes=50))
    mark = marked(script, array(script))
    assert (mark.causes, "no state of this world" in mark.advice) == (["wrong-step"], True)


@pytest.mark.parametrize(("pays", "causes"), [(0, []), (1, ["wrong-step"])])
def test_an_episode_may_rest_in_a_terminal_state_if_that_pays_nothing(pays, causes):
    class Absorbing(Grid):
        states = property(lambda self: [*self.tiles])

        def step(self, cell, action, random):
            if self.tiles[cell] in self.ends:
                return cell, pays, False
            return *super().step(cell, action, random)[:2], False

    own = {field.name: getattr(RUSSELL, field.name) for field in fields(Grid)}
    assert marked(Script(Absorbing(**own), Style(episodes=300))).causes == causes


def test_exploring_is_told_from_a_policy_that_stays_random():
    assert marked(Script(SMALL, replace(SOFT, epsilon=0.92, episodes=1500))).passed
    assert marked(Script(SMALL, replace(SOFT, epsilon=1))).causes == ["stale-policy"]


def test_what_the_exercise_demands(script):
    assert marked(script, visit="every", algo="es", length=20).passed
    for asked in ({"visit": "first"}, {"algo": "basic"}, {"algo": "constant"}):
        assert marked(script, **asked).causes == ["other-learner"]
    assert marked(script, length=30).causes == ["truncated"]
    assert marked(script, algo="egreedy").causes == ["wrong-epsilon"]
    assert "other-learner" in marked(Script(SMALL, SOFT), algo="es").causes
    with pytest.raises(mcframe.InputError, match="need --log"):
        mcframe.grade("book-3x3", script.q, visit="first")


def test_the_teachers_episodes_are_not_held_against_the_student():
    script = Script(SMALL, Style(), "argmin")
    assert marked(script, given=True).passed
    assert not marked(script, 0.9 * array(script), given=True).passed


def test_state_values(script):
    assert marked(script, array(script).max(axis=1)).passed
    random, returns = Script(SMALL, replace(SOFT, epsilon=1)), defaultdict(list)
    for episode in random.episodes:
        g = 0
        for state, _, reward in reversed(episode):
            returns[state].append(g := 0.9 * g + reward)
    values = {state: np.mean(own) for state, own in returns.items()}
    assert marked(random, values, against="uniform").passed
    assert marked(random, values, against=["stay"] * 9).causes == ["wrong-policy"]


def test_first_values_that_differ_leave_it_undecided():
    script = Script(SMALL, replace(SOFT, episodes=3))
    table = np.random.default_rng(0).random((9, 5))
    visited = {step[:2] for episode in script.episodes for step in episode}
    for (row, column), action in visited:
        table[3 * row + column, action] = script.q[row, column][action]
    assert marked(script, table).outcome == "undecided"


@pytest.mark.parametrize(
    ("state", "action"),
    [
        (lambda r, c: 3 * r + c, NAMES.__getitem__),
        (lambda r, c: 3 * r + c + 1, lambda a: a + 1),
        (lambda r, c: f"s{3 * r + c + 1}", lambda a: f"a{a + 1}"),
        (lambda r, c: (r + 1, c + 1), SMALL.moves.__getitem__),
        (lambda r, c: (c, r), lambda a: SMALL.moves[a][::-1]),
    ],
)
def test_a_programs_own_names(state, action, script):
    episodes = [[(state(*s), action(a), r) for s, a, r in one] for one in script.episodes]
    mcframe.write_log("episodes.csv", episodes, ended=False)
    table = {(state(*s), action(a)): row[a] for s, row in script.q.items() for a in range(5)}
    for handed_in in (table, array(script)):
        assert mcframe.grade("book-3x3", handed_in, log="episodes.csv").passed


def test_layouts(script):
    assert marked(script, array(script)[:, ::-1]).causes == ["action-order"]
    assert marked(script, array(script).reshape(3, 3, 5).swapaxes(0, 1)).causes == ["transposed"]
    own = Script(replace(SMALL, moves=SMALL.moves[::-1]), Style())
    mark = marked(own)
    assert mark.causes == ["wrong-step", "action-order"]
    assert marked(own, actions=mark.diagnosis[1].details["order"]).passed


def learned(env, episodes, obeys_mask=False):
    """First-visit ε-greedy with γ = 0.9, which cuts its own episodes and closes nothing."""
    random, k, returns = Random(0), env.action_space.n, defaultdict(list)
    q = defaultdict(lambda: np.zeros(k))
    env.reset(seed=0)
    for _ in range(episodes):
        (state, info), steps, ended = env.reset(), [], False
        while not ended and len(steps) < 40:
            allowed = np.flatnonzero(info["action_mask"]) if obeys_mask else np.arange(k)
            greedy = allowed[q[state][allowed].argmax()]
            action = random.choice(allowed) if random.random() < 0.3 else greedy
            after, reward, ended, _, info = env.step(action)
            steps.append((state, action, reward))
            state = after
        g = 0
        for t, (state, action, reward) in reversed([*enumerate(steps)]):
            g = 0.9 * g + reward
            if (state, action) not in [step[:2] for step in steps[:t]]:
                returns[state, action].append(g)
                q[state][action] = np.mean(returns[state, action])
    return q


class Pole(gymnasium.ObservationWrapper):
    def observation(self, seen):
        return tuple(np.digitize(seen[2:], [-0.05, 0, 0.05]).tolist())


@pytest.mark.parametrize(
    ("world", "make", "obeys_mask"),
    [
        ("book-5x5", mcframe.make_env, False),
        ("cs188-book", mcframe.make_env, False),
        ("blackjack", mcframe.make_env, False),
        ("gym:Blackjack-v1", lambda name: gymnasium.make(name[4:]), False),
        ("gym:Taxi-v4", lambda name: gymnasium.make(name[4:]), True),
        ("gym:CartPole-v1", lambda name: Pole(gymnasium.make(name[4:])), False),
    ],
)
def test_a_recorded_environment(world, make, obeys_mask):
    q = learned(env := mcframe.record(make(world), "episodes.csv"), 120, obeys_mask)
    assert mcframe.grade(world, q, log="episodes.csv", gamma=0.9, epsilon=0.3).outcome == "right"
    assert "gamma" in mcframe.grade(world, q, log="episodes.csv", gamma=0.8).causes
    env.close()


@pytest.mark.parametrize("algo", ["basic", "es", "egreedy"])
def test_our_own_textbook_runs_pass(algo):
    run = mcframe.run("book-3x3", algo=algo, textbook=True, steps=20_000, log_to="log.csv")
    assert mcframe.grade("book-3x3", run, log="log.csv", algo=algo).outcome == "right"


def test_the_command(script, cli):
    mcframe.write_log("episodes.csv", script.episodes, ended=False)
    np.savetxt("q.csv", array(script), "%.2f", ",")
    np.save("late.npy", 0.9 * array(script))
    done = cli("grade book-3x3 q.csv --log episodes.csv --strict")
    assert (done.status, "the mean return of every visit" in done.words) == (0, True)
    done = cli("grade book-3x3 q.csv late.npy --log episodes.csv --given --strict --json")
    assert (done.status, [row["outcome"] for row in strict_json(done.out)["submissions"]]) == (
        1,
        ["right", "wrong"],
    )
    Path("policy.txt").write_text("> > v\n> v v\n> > o\n")
    assert "Hand in the action values" in cli("grade book-3x3 policy.txt --log episodes.csv").err


def test_an_unknown_bug_is_set_beside_numbers_that_the_episodes_give():
    """The script never sets G back to 0 between episodes."""
    env, rng = mcframe.make_env("book-3x3", max_episode_steps=8), np.random.default_rng(0)
    episodes, g = [], 0
    sums, right, counts = np.zeros((3, 9, 5))
    for seed in range(100):
        state, steps = env.reset(seed=seed)[0], []
        for action in rng.integers(5, size=8):
            after, reward, *_ = env.step(action)
            steps.append((state, action, reward))
            state = after
        episodes.append(steps)
        own = 0
        for state, action, reward in reversed(steps):
            g, own = 0.9 * g + reward, 0.9 * own + reward
            sums[state, action] += g
            right[state, action] += own
            counts[state, action] += 1
    mark = mcframe.grade("book-3x3", sums / counts.clip(1), log=episodes, given=True)
    assert mark.causes == ["wrong-table"]
    assert mark.exact == pytest.approx(right / counts.clip(1))
