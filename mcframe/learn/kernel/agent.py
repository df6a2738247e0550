"""What every algorithm can do: play an episode. `mcframe.plugin.Run` documents it."""

from mcframe._util.arrays import Bools, Floats, Ints, read_only
from mcframe._util.errors import PluginError
from mcframe.learn.kernel.episode import Episode
from mcframe.learn.kernel.hints import index
from mcframe.learn.kernel.turns import Turns
from mcframe.plugin.protocol import ANY
from mcframe.worlds.process import ENDS


class Agent:
    """It checks what a plugin passes in. `Control` and `Prediction` add the ways to learn."""

    def __init__(
        self, episode: Episode, turns: Turns, gamma: float, start: tuple[int, int]
    ) -> None:
        self._episode = episode
        self._clock = episode.clock
        self._turns = turns
        self._start_state, self._start_action = start
        self._first_action = ANY
        self._is_first_chosen = False
        self._rows = read_only(episode.policy.probabilities)
        self.gamma = gamma
        self.episode = 0
        self.progress = 0.0
        self.n_pairs = turns.size
        self.n_actions: Ints = read_only(episode.policy.n_actions)
        self.states: Ints = read_only(episode.states)
        self.actions: Ints = read_only(episode.actions)
        self.rewards: Floats = read_only(episode.rewards)
        self.is_sample: Bools = read_only(episode.is_sample)
        self.over = True
        self.ended = False

    def rollout(self, state: int = ANY, action: int = ANY) -> int:
        episode = self._episode
        last = episode.n_steps, episode.state, episode.fate
        state = self.begin(state)
        if action != ANY:
            self._first_action, self._is_first_chosen = int(action), True
            self._start_from(state, action)
        if episode.follows_last and episode.meets:
            self._check(state, self._first_action)
            episode.replay(self._first_action, last)
            self.over, self.ended = True, episode.fate == ENDS
        else:
            self._walk(self.act(state), episode.horizon.steps)
        self._episode.mark_samples()
        return self._episode.n_steps

    def pair_in_turn(self, turn: int) -> tuple[int, int]:
        return divmod(self._turns.pair(turn), self._episode.width)

    def begin(self, state: int = ANY) -> int:
        self._first_action = ANY
        if state == ANY:
            state, self._first_action = self._start_state, self._start_action
        self._is_first_chosen = self._first_action != ANY
        state = self._episode.sampler.start(state)
        self._check(state, 0)
        self._episode.begin(int(state))
        self.over = self.ended = False
        return state

    def act(self, state: int) -> int:
        self._check(state, 0)
        if self._is_first_chosen and self._episode.n_steps == 0 and state == self._episode.state:
            return self._first_action
        return self._episode.policy.act(index(state))

    def step(self, action: int) -> tuple[float, int]:
        t = self._episode.n_steps
        if self._episode.is_over():
            raise PluginError("run.step was called outside an episode; see run.begin and run.over")
        self._walk(action, t + 1)
        return self.rewards[index(t)], self._episode.state

    def policy(self, state: int) -> Floats:
        self._check(state, 0)
        self._episode.policy.look_up(state)
        return self._rows[state, : self.n_actions[state]]

    def chance(self, t: int) -> float:
        if self._was_chosen(t):
            return 1.0
        return self._episode.policy.chance(t, self.states[t], self.actions[t])

    def stop(self) -> None:
        self._clock.is_stable = True

    def random(self) -> float:
        return self._episode.policy.rng.uniform()

    def _start_from(self, state: int, action: int) -> None:
        """Called when an algorithm chooses an episode's first action."""

    def _open_episode(self) -> None:
        """Called before the algorithm is."""

    def _close_episode(self) -> None:
        """Called after it."""

    def _write_policy(self) -> None:
        """Called when a snapshot wants the whole policy."""

    def _was_chosen(self, t: int) -> bool:
        self._check_step(t)
        return t == 0 and self._is_first_chosen

    def _walk(self, action: int, until: int) -> None:
        self._check(self._episode.state, action)
        self._episode.walk(int(action), until)
        self.over, self.ended = self._episode.is_over(), self._episode.fate == ENDS

    def _check(self, state: int, action: int) -> None:
        if not (0 <= state < len(self.n_actions) and 0 <= action < self.n_actions[state]):
            raise PluginError("run was given a terminal state, or no such state or action exists")

    def _check_step(self, t: int) -> None:
        if not 0 <= t < self._episode.n_steps:
            raise PluginError("run was given a step t that the episode doesn't have")
