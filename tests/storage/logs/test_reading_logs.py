import io

import gymnasium
import numpy as np
import pandas as pd
import pytest
from gymnasium.spaces import Discrete

import mcframe
from mcframe import InputError, Log, load_world

CLEAN = """\
episode,step,state,action,reward,next_state,terminated,truncated,probability
1,0,a,go,1.5,b,false,false,0.5
1,1,b,stay,0,end,true,false,0.25
2,0,b,go,-2,a,false,false,0.75
2,1,a,go,1,b,false,true,0.5
"""
STEPS = [
    ([("a", "go", 1.5), ("b", "stay", 0)], "end", True),
    ([("b", "go", -2), ("a", "go", 1)], "b", False),
]


def steps_of(world):
    model, found = world.model, []
    log = model.episodes
    for rows, last, ended in zip(log, log.last_states, log.ended, strict=True):
        steps = zip(log.states[rows], log.actions[rows], log.rewards[rows], strict=True)
        named = [(model.examples[s], model.controls[a], r) for s, a, r in steps]
        found.append((named, model.examples[last] if last >= 0 else None, ended))
    return found


@pytest.fixture
def opened(tmp_path):
    def read(text, *changes):
        (path := tmp_path / "log.csv").write_text(text, encoding="utf-8")
        return load_world(f"log:{path}", changes=changes, gamma=0.9)

    return read


HEAD, *ROWS = CLEAN.splitlines()
SAVED = {
    "clean": CLEAN,
    "german": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "capitals": CLEAN.replace(HEAD, HEAD.title().replace("_", " ")).replace("true", "TRUE"),
    "bom and title": "\ufeffMy log\n\n" + CLEAN,
    "index and extra": "\n".join([f",{HEAD},x", *(f"{n},{row},y" for n, row in enumerate(ROWS))]),
    "shuffled": "\n".join([HEAD, *(ROWS[n] for n in (3, 1, 2, 0))]),
    "one action in capitals": CLEAN.replace("1,a,go", "1,a,GO"),
    "ones": CLEAN.replace("true", "1").replace("false", "0"),
    "empty rows": CLEAN + ",,,,,,,,\n",
    "no episode": "\n".join(line.partition(",")[2] for line in CLEAN.splitlines()),
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_log_as_people_save_it(opened, text):
    world = opened(text)
    assert steps_of(world) == STEPS
    assert world.model.episodes.probabilities.tolist() == [0.5, 0.25, 0.75, 0.5]
    assert world.model.terminal.tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("cell", "state"),
    [("(np.int64(3), np.True_)", (3, 1)), ("(lane_2, np.x)", ("lane_2", "np.x")), ("1.5.", "1.5.")],
)
def test_a_states_texts_are_kept_as_written(opened, cell, state):
    world = opened(f'state,action,reward,done\n"{cell}",go,1,true\n')
    assert world.model.examples[0] == state


def test_a_list_of_json_records(opened):
    records = pd.read_csv(io.StringIO(CLEAN)).to_json(orient="records", indent=2)
    assert steps_of(opened(records)) == STEPS


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (",reward", ",pay", "no column `reward`.*action, pay, next_state.*'reward = COLUMN'"),
        ("-2", "", "Row 4: `reward` is blank"),
        ("-2", "nan", "Row 4: `reward` is blank"),
        ("-2", "much", "Row 4: `reward` can't be 'much'"),
        ("-2", ".5.", r"Row 4: `reward` can't be '\.5\.'"),
        ("-2", "(2)", "Row 4: `reward` is in brackets"),
        ("0.25", "0", "Row 3: `probability` must be above 0"),
        ("0.75", "1.5", "Row 4: `probability`"),
        ("2,1,a", "2,0,a", "Row 5: its episode has this step twice"),
        ("1.5,b", "1.5,a", "Row 2: its next state"),
        ("1.5,b,false", "1.5,b,true", "Row 2: its episode stops here"),
        ("1,1,b", "1,1,", "Row 3: `state` is blank"),
    ],
)
def test_a_fault_is_refused_with_its_row(opened, old, new, said):
    with pytest.raises(InputError, match=said):
        opened(CLEAN.replace(old, new))


def test_episodes_must_show_where_they_stop(opened):
    text = "age,dose,action,click\n30,1,a,TRUE\n40,2,b,FALSE\n"
    named = "state = age, dose", "reward = click"
    with pytest.raises(InputError, match="where its episodes stop"):
        opened(text, *named)
    world = opened(text, *named, "episode = row")
    assert steps_of(world) == [([((30, 1), "a", 1)], None, True), ([((40, 2), "b", 0)], None, True)]
    assert world.model.axes == ("age", "dose")


def test_episodes_that_pile_up_at_one_length_need_a_word():
    episode = np.repeat(range(12), [3, 5] + [20] * 10)
    table = pd.DataFrame({"episode": episode, "state": 0, "action": 0, "reward": 1})
    with pytest.raises(InputError, match="10 of its 12 episodes"):
        load_world(Log(table))
    assert load_world(Log(table, ends="real")).model.episodes.ended.all()
    cut = load_world(Log(table, ends="cut"))
    assert cut.model.episodes.ended.sum() == 2
    assert "--gamma" in str(cut.model.fault)
    assert not load_world(cut, gamma=1).model.fault


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
@pytest.mark.parametrize("states", [[3, 1], ["=x", "b c"], [(1, "a, b"), (2, "c")], [0.1, 1 / 3]])
def test_what_is_written_is_read_back(tmp_path, suffix, states):
    episodes = [[(states[0], 1, 0.1 + 0.2), (states[1], 0, 1e-17)], [(states[1], 1, -1 / 3)]]
    mcframe.write_log(path := tmp_path / f"log.{suffix}", episodes, ended=[True, False])
    found = steps_of(load_world(f"log:{path}"))
    assert found == [(episodes[0], None, True), (episodes[1], None, False)]
    assert [*tmp_path.iterdir()] == [path]


def test_no_file_is_lost_to_a_new_log(tmp_path):
    (path := tmp_path / "log.csv").write_text("mine")
    with pytest.raises(InputError, match="left as it is"):
        mcframe.write_log(path, [], ended=True)
    path.write_text(CLEAN)
    with pytest.warns(RuntimeWarning, match="kept"):
        mcframe.write_log(path, [[(0, 0, 1)]], ended=True)
    assert (tmp_path / "log.kept-1.csv").read_text() == CLEAN


def test_record_keeps_finished_episodes_and_marks_an_early_reset(tmp_path):
    env = mcframe.record(gymnasium.make("CartPole-v1"), path := tmp_path / "pole.csv")
    env = gymnasium.wrappers.RecordEpisodeStatistics(env)
    first, _ = env.reset(seed=0)
    env.step(0)
    env.reset()
    while not env.step(1)[2]:
        pass
    env.reset()
    env.step(0)
    log = load_world(f"log:{path}").model
    assert log.episodes.ended.tolist() == [False, True]
    assert log.examples[log.episodes.states[0]] == tuple(first.tolist())
    env.close()
    assert len(load_world(f"log:{path}").model.episodes) == 3


def test_a_minari_dataset(tmp_path, monkeypatch):
    minari = pytest.importorskip("minari")
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    with pytest.raises(InputError, match="No Minari dataset"):
        load_world("minari:lake-v0")
    buffer = minari.data_collector.EpisodeBuffer(
        observations=[0, 4, 5],
        actions=[1, 2],
        rewards=[0.0, 1.0],
        terminations=[False, True],
        truncations=[False, False],
    )
    spaces = {"observation_space": Discrete(16), "action_space": Discrete(4)}
    with pytest.warns(UserWarning, match="None"):
        minari.create_dataset_from_buffers("lake-v0", [buffer], **spaces)
    assert steps_of(load_world("minari:lake-v0")) == [([(0, 1, 0), (4, 2, 1)], 5, True)]


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_many_lists_of_floats_are_read_to_the_last_digit(suffix):
    states = np.random.default_rng(0).normal(size=(1500, 2))
    mcframe.write_log(f"log.{suffix}", [[(state, 0, 1)] for state in states], ended=True)
    assert (np.transpose(load_world(f"log:log.{suffix}").model.observations) == states).all()


def test_a_log_past_the_limit_is_refused_unread(tmp_path):
    with (path := tmp_path / "log.csv").open("w") as file:
        file.write(CLEAN)
        file.truncate(2**30 + 1)
    with pytest.raises(InputError, match="1,073,741,824"):
        load_world(f"log:{path}")


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_an_environment_may_be_played_after_it_was_closed(tmp_path, suffix):
    env = mcframe.record(gymnasium.make("FrozenLake-v1", is_slippery=False), f"log.{suffix}")
    for action in 1, 2:
        env.reset(seed=0)
        env.step(action)
        env.close()
    assert steps_of(load_world(f"log:log.{suffix}")) == [
        ([(0, 1, 0)], 4, False),
        ([(0, 2, 0)], 1, False),
    ]
    assert len([*tmp_path.iterdir()]) == 1
