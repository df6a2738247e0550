"""The names of the mistakes. In English, each name is the mistake's code."""

from mcframe.messages import translatable, translated

NAMES = (
    *(translatable("action-order"), translatable("transposed"), translatable("flipped")),
    *(translatable("gamma"), translatable("late-reward"), translatable("free-bumps")),
    *(translatable("no-slip"), translatable("terminal-pays"), translatable("truncated")),
    *(translatable("soft"), translatable("uniform"), translatable("forward-returns")),
    *(translatable("last-visit"), translatable("shifted-reward"), translatable("sums")),
    *(translatable("stale-counts"), translatable("stale-policy"), translatable("wrong-epsilon")),
    *(translatable("argmin"), translatable("wrong-step"), translatable("wrong-table")),
    *(translatable("wrong-policy"), translatable("other-learner"), translatable("impossible")),
)


def cause_name(code: str) -> str:
    return translated(code) if code in NAMES else code
