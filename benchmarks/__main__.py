"""Prints each section's table as Markdown. Name sections to run only those."""

import sys

from benchmarks import (
    calibration,
    cliffs,
    grading,
    holdings,
    learning,
    logs,
    no_model,
    play,
    releases,
    rivals,
    scale,
    simulators,
    sources,
    speed,
    studies,
)

SECTIONS = {
    "step": speed.step,
    "start": speed.start,
    "rivals": rivals.table,
    "scale": scale.table,
    "cliffs": cliffs.table,
    "holdings": holdings.table,
    "simulators": simulators.table,
    "sources": sources.table,
    "play": play.table,
    "studies": studies.table,
    "releases": releases.table,
    "worlds": learning.worlds,
    "efficiency": learning.efficiency,
    "mazes": learning.mazes,
    "tracks": learning.tracks,
    "others": learning.others,
    "close-calls": learning.close_calls,
    "no-model": no_model.learning,
    "no-model-step": no_model.speed,
    "no-model-memory": no_model.memory,
    "coverage": calibration.coverage,
    "within": calibration.within,
    "solutions": calibration.solutions,
    "tightness": calibration.tightness,
    "grading": grading.with_episodes,
    "tables": grading.tables_alone,
    "replay": grading.speed,
    "log-speed": logs.speed,
    "log-estimates": logs.estimators,
    "log-policies": logs.learning,
    "log-peer": logs.peer,
}

if __name__ == "__main__":
    if not SECTIONS.keys() >= set(sys.argv[1:]):
        sys.exit(f"The sections are: {' '.join(SECTIONS)}")
    for name in sys.argv[1:] or SECTIONS:
        print(f"\n## {name}\n")
        for number, row in enumerate(SECTIONS[name]()):
            print("|", " | ".join(row), "|", flush=True)
            if number == 0:
                print("|" + "---|" * len(row))
