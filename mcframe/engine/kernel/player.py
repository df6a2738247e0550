"""A simulator for a world that can only be played. It is never compiled."""

from mcframe.engine.faults import asking
from mcframe.engine.kernel.chance import Chance
from mcframe.engine.kernel.simulator import CUTS, ENDS, GOES_ON
from mcframe.errors import PluginError
from mcframe.plugin.run import ANY
from mcframe.process import Environment


class PlayedSimulator:
    offers_starts = False

    def __init__(self, environment: Environment, chance: Chance) -> None:
        self.environment, self.chance = environment, chance
        with asking("The world's player"):
            self.player = environment.player()

    def start(self, state: int) -> int:
        if state != ANY:
            raise PluginError("this world can only be played from its own starts")
        # A seed for each episode leaves the player with nothing to save when the run is saved.
        return self._checked(self.player.reset(self.chance.bits()))

    def step(self, pair: int) -> tuple[int, float, int]:
        state, reward, ended, cut = self.player.step(pair % self.environment.n_actions)
        return self._checked(state), float(reward), ENDS if ended else CUTS if cut else GOES_ON

    def _checked(self, state: int) -> int:
        if not 0 <= state < self.environment.n_states:
            raise PluginError(f"the world gave {state}, which is none of its states")
        return int(state)
