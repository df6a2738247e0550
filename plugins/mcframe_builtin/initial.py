"""The initial-visit strategy: an episode gives one sample, for the pair that it starts from."""

from mcframe.plugin import Bools, VisitStrategy, hookimpl


def initial_visit(is_sample: Bools) -> None:
    is_sample[0] = True


@hookimpl
def mcframe_plugins() -> list[VisitStrategy]:
    summary = "Only an episode's first step gives a sample"
    return [VisitStrategy("initial", initial_visit, summary, only_start=True)]
