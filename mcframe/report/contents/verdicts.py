"""How a piece of work ended, and what it came to."""

from collections.abc import Sequence

from mcframe.messages import Finding, words
from mcframe.report.blocks import Report, Style, Text
from mcframe.results.evaluation import Evaluation
from mcframe.results.result import Result

# A picture has room for the first finding, and for these.
CAPTIONS = "gap-bound", "no-bound", "exact-beside", "difference", "within-limit"


def spent(work: Result | Evaluation) -> str:
    stopped = {
        "budget": words("the budget is spent"),
        "stable": words("the policy is stable"),
        "within": words("the policy is near enough to the best"),
        "stop-at": words("--stop-at is reached"),
        "interrupted": words("interrupted, so this is what was learned so far"),
    }
    return words(
        "{steps:step|steps} in {episodes:episode|episodes}{cut:?}{seconds}; {why}.",
        steps=work.steps or 0,
        episodes=work.episodes or 0,
        cut=words("({n:,} cut)", n=work.cut_episodes) if work.cut_episodes else None,
        seconds=words(", {seconds:.2f} s", seconds=work.seconds)
        if isinstance(work, Result)
        else "",
        why=stopped[work.stopped or "budget"],
    )


def verdict(findings: Sequence[Finding]) -> Report:
    """What may have gone unseen is fine print."""
    for place, finding in enumerate(findings):
        style: Style = "faint" if finding.code.startswith("unseen") else "strong"
        yield Text(finding, style, is_caption=place == 0 or finding.code.startswith(CAPTIONS))
