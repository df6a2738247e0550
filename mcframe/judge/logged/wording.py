"""A log's estimates in words. A claim says "95%" and a refusal "Can't tell"."""

from mcframe.judge.logged.valuing import Valued
from mcframe.judge.sampled.estimate import Ends, Estimate, with_interval
from mcframe.judge.sampled.wording import difference, unseen_in_episodes
from mcframe.messages import Finding, Message


def earnings(found: Valued, n: int, is_logged: bool, is_held_out: bool = False) -> list[Finding]:
    policy = Message("The logged policy") if is_logged else Message("The policy")
    episodes = Message("{n:logged episode|logged episodes}", n=n)
    if is_held_out:
        episodes = Message("{n:episode|episodes} that nothing was learned from", n=n)
    if found.value is None and is_held_out:
        only = Finding("held-out-only", "That goes only by the {episodes}.", episodes=episodes)
        return [] if is_logged else [*found.findings, only]
    if found.value is None:
        return [*found.findings]
    if (interval := found.interval) is None:
        claim = Finding(
            "estimate-no-interval",
            "{policy} earns about {value:z.4g}. Can't tell how near that is, from only {episodes}.",
            policy=policy,
            value=found.value,
            episodes=episodes,
        )
    else:
        claim = Finding(
            "estimate-logged" if is_logged else "estimate",
            "{policy} earns {earned}, by {episodes}.",
            policy=policy,
            earned=with_interval(found.value, interval),
            episodes=episodes,
        )
    return [claim, *found.findings]


def compared(
    found: Valued, other: Valued, is_logged: bool = False
) -> tuple[float | None, Ends | None, Finding]:
    lead = found.estimated.less(other.estimated) if found.estimated and other.estimated else None
    if lead is None:
        return None, None, difference(None, None)
    if (interval := lead.interval()) is None:
        few = Finding("no-difference", "Can't tell which policy earns more, from so few episodes.")
        return lead.value, None, few
    finding = Finding(
        "difference-unclear" if interval[0] <= 0 <= interval[1] else "difference",
        "Its value minus {other} is {lead}, on the same episodes.",
        other=Message("the logged policy's") if is_logged else Message("the other policy's"),
        lead=with_interval(lead.value, interval),
    )
    return lead.value, interval, finding


def unseen(found: Valued, n: int) -> list[Finding]:
    return [unseen_in_episodes(Estimate(episodes=n))] if found.interval else []
