"""Sentences and titles that several reports share."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mcframe._util.arrays import Bools, Floats, Ints, marked
from mcframe.messages import Message, sentences, words
from mcframe.report.blocks import Report, Text
from mcframe.report.layout.boards import whole_map
from mcframe.report.naming import option_name
from mcframe.worlds.names import state_names
from mcframe.worlds.policies import start_value
from mcframe.worlds.world import World, known_model, on_exits, sampled_of

UNLIKE_THE_BOOK = "focus", "optimism"
MOST_EDGES = 12


def heading(world: World) -> Report:
    model = world.model
    facts = words("{n:state|states}, {k:action|actions}", n=model.n_states, k=model.n_actions)
    if board := whole_map(world):
        size = "{}×{}".format(*board.grid.tile_at.shape)
        facts = words("{first}, {second}", first=size, second=facts)
    text = words(
        "{name}: {facts}, γ = {gamma:.12g}", name=world.name, facts=facts, gamma=model.gamma
    )
    yield Text(text, "title")
    if (sampled := sampled_of(world)) and sampled.bins:
        names = model.axes or [words("part {n}", n=n + 1) for n in range(len(sampled.bins.cuts))]
        parts = zip(names, sampled.bins.cuts, strict=False)
        cuts = [
            words("{name} at {cuts}", name=name, cuts=_edges(own)) for name, own in parts if own
        ]
        yield Text(words("Bins are cut for {cuts}", cuts=";  ".join(cuts)))
    if model.limit:
        yield Text(words("Episodes are cut after {n:step|steps}.", n=model.limit))


def _edges(cuts: Sequence[float]) -> str:
    texts = [f"{cut:g}" for cut in cuts]
    return " ".join(texts if len(texts) <= MOST_EDGES else [*texts[:3], "…", *texts[-2:]])


def plugins(settings: Mapping[str, Any]) -> str:
    chosen: dict[str, Any] = {k: settings[k] for k in ("algo", "policy", "visit") if k in settings}
    chosen |= {key.partition(".")[2]: value for key, value in settings["options"].items()}
    chosen |= {k: settings[k] for k in ("alpha", "focus", "starts", "optimism") if k in settings}
    if isinstance(q := settings.get("initial_q"), float) and q:
        chosen["initial-q"] = f"{q:g}"
    chosen |= {name: settings[name] for name in ("start", "seed") if name in settings}
    parts = [f"{option_name(name)} {value}" for name, value in chosen.items()]
    if "interpret" in settings:
        parts.append(words("interpreted") if settings["interpret"] else words("compiled"))
    return words("{names}", names=parts)


def averaging(average: str) -> str:
    return {
        "mean": words("Samples are averaged equally."),
        "recent": words("Recent episodes weigh more."),
        "forgiving": words("Recent episodes weigh more, and a beaten action's past weighs less."),
        "constant": words("The step size is constant."),
        "fresh": words("Each pair keeps only its latest episode."),
    }[average]


def method(settings: Mapping[str, Any]) -> str:
    length, tail = settings["length"], settings["tail"]
    if settings.get("starts") == "paired" and settings.get("visit") == "initial":
        length, tail = 1, length + tail - 1
    samples = words("An episode gives samples for {n:step|steps}.", n=length)
    if tail and settings.get("horizon") == "adaptive":
        samples = words(
            "An episode gives samples for {n:step|steps}; "
            "an adaptive tail of up to {tail:,} completes their returns.",
            n=length,
            tail=tail,
        )
    elif tail:
        samples = words(
            "An episode gives samples for {n:step|steps}; {tail:,} more complete their returns.",
            n=length,
            tail=tail,
        )
    if not settings["textbook"]:
        book = words("To follow the book's pseudocode exactly, add --textbook.")
    elif (
        tail == 0 and settings["average"] == "mean" and not any(map(settings.get, UNLIKE_THE_BOOK))
    ):
        book = words("This is the book's pseudocode, to the letter.")
    else:
        book = words("This is the book's pseudocode, with changes.")
    return sentences([averaging(settings["average"]), samples]) + f"\n{book}"


def doubt(world: World, uncertain_states: Ints | None) -> Message | None:
    """The warning that goes with exact values, if any can't be vouched for."""
    if uncertain_states is None or not uncertain_states.size:
        return None
    states = state_names(world, marked(uncertain_states, world.model.n_states))
    return Message(
        "Uncertain: the numbers for {states} may be wrong. They are too large, too small or too "
        "close together for the computer's arithmetic.",
        states=states,
    )


def values_title(title: str, uncertain_states: Ints | None) -> str:
    """The title of a table of exact values, which says if any can't be vouched for."""
    if uncertain_states is None or not uncertain_states.size:
        return title
    return words("{title} (uncertain in {n:state|states})", title=title, n=uncertain_states.size)


def unbounded(world: World, states: Bools) -> str:
    return words(
        "No finite best value exists at {states}: from there an episode may go on for "
        "ever, and its rewards add up without limit.",
        states=state_names(world, states),
    )


def ties(world: World, best: Bools) -> Report:
    if (tied := (best.sum(axis=1) > 1) & ~on_exits(world)).any():
        states = state_names(world, tied)
        yield Text(words("Actions tie in {n:state|states}: {states}.", n=tied.sum(), states=states))


def start_line(world: World, values: Floats) -> Report:
    if not np.isfinite(value := start_value(model := known_model(world), values)):
        return
    if np.count_nonzero(model.start) == 1:
        yield Text(words("Value at the start: {value:z.6g}", value=value))
    else:
        yield Text(words("Value averaged over the starts: {value:z.6g}", value=value))


def measure_name(name: str) -> str:
    """A user's metric keeps its own name."""
    return {
        "optimal": words("Seeds optimal"),
        "reachable_gap": words("Reachable gap"),
        "start_gap": words("Start gap"),
        "steps_to_optimal": words("Steps to stay optimal"),
        "bias": words("Bias"),
        "variance": words("Variance"),
        "rms_error": words("RMS error"),
        "squared_error": words("Squared error"),
        "overall_rms_error": words("RMS error over all states"),
        "estimate": words("Estimate"),
        "return": words("Return per episode"),
        "value": words("Value"),
        "reward": words("Reward"),
        "gap_bound": words("Bound on the gap"),
        "regret": words("Regret"),
    }.get(name, name)
