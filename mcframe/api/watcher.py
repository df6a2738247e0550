"""How the commands learn what a long call is doing."""

from mcframe.engine.learner import Learner


class Watcher:
    """This one does nothing about it."""

    def compiling(self) -> None:
        """No cached build was found, so the next few seconds go to compiling."""

    def learning(self, learner: Learner) -> None:
        """Called between episodes, several times a second."""

    def solving(self) -> None:
        """The exact answer is next."""

    def comparing(self, done: int, total: int) -> None:
        """Called as the runs of a comparison end."""
