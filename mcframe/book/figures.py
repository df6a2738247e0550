"""Each figure by its number, and the files that `mcframe figure` writes for it."""

from pathlib import Path

from mcframe._util import files
from mcframe._util.errors import Refusal, reason_of
from mcframe.book import coin, dense, episode_length, exploration, one_episode, soft, worked
from mcframe.book.report import Report, policy_text
from mcframe.messages.languages import language, speaking
from mcframe.report.destinations import check_picture, not_ours
from mcframe.report.pictures.style import save, styled

FIGURES = {
    "5.2": coin.figure,
    "5.3": worked.figure,
    "5.4": episode_length.figure,
    "5.5": one_episode.figure,
    "5.6": soft.softened,
    "5.7": soft.best,
    "5.8": exploration.figure,
    "dense-rewards": dense.figure,
}


def recompute(name: str, folder: Path, kind: str, path: Path | None = None) -> tuple[Report, Path]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Refusal(
            "Can't make the folder {path}: {cause}.", path=str(folder), cause=reason_of(error)
        ) from None
    check_picture(path := path or folder / f"figure-{name}.{kind}")
    spoken = language()
    with styled():
        report = FIGURES[name]()
        save(report.picture, path)
        drawn_in = language()
    if drawn_in != spoken:
        # For want of a font the picture is in English, which the tables needn't be.
        with styled(), speaking(spoken):
            report = FIGURES[name]()
    for file, rows in report.policies.items():
        if (folder / file).exists() and files.head(folder / file, 999) != policy_text(
            rows
        ).encode():
            raise not_ours(folder / file)
        with files.replacing(folder / file) as policy:
            policy.write(policy_text(rows).encode())
    return report, path
