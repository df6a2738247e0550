"""The every-visit strategy: all steps give a sample."""

from mcframe.plugin import Bools, VisitStrategy, hookimpl


def every_visit(is_sample: Bools) -> None:
    is_sample[:] = True


@hookimpl
def mcframe_plugins() -> list[VisitStrategy]:
    return [VisitStrategy("every", every_visit, "Every step gives a sample")]
