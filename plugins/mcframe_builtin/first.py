"""The first-visit strategy: each pair's earliest step in an episode gives a sample."""

from mcframe.plugin import Bools, Ints, Table, VisitStrategy, hookimpl


def first_visit(is_sample: Bools, keys: Ints, episode: int, last_seen: Ints) -> None:
    for t in range(len(keys)):
        key = keys[t]
        is_sample[t] = last_seen[key] != episode
        last_seen[key] = episode


@hookimpl
def mcframe_plugins() -> list[VisitStrategy]:
    summary = "Each pair's earliest step in an episode gives a sample"
    return [VisitStrategy("first", first_visit, summary, tables=[Table("last_seen", "key", -1)])]
