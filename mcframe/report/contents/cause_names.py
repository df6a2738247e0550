"""The names of homework's likely mistakes. In English, each name is the mistake's code."""

from mcframe.messages import translatable, translated

NAMES = (
    *(translatable("action-order"), translatable("transposed"), translatable("flipped")),
    *(translatable("gamma"), translatable("late-reward"), translatable("free-bumps")),
    *(translatable("no-slip"), translatable("terminal-pays"), translatable("truncated")),
    *(translatable("soft"), translatable("uniform"), translatable("unvisited")),
)


def cause_name(code: str) -> str:
    return translated(code) if code in NAMES else code
