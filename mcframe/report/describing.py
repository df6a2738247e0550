"""Results in words that the terminal, pictures and pages share."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mcframe._util.arrays import Bools, Floats, Ints, marked
from mcframe.messages import Message, sentences, words
from mcframe.results.evaluation import Evaluation
from mcframe.results.result import Result
from mcframe.results.solution import Solution
from mcframe.worlds.names import state_names
from mcframe.worlds.world import World


def plugins(settings: Mapping[str, Any]) -> str:
    chosen: dict[str, Any] = {k: settings[k] for k in ("algo", "policy", "visit") if k in settings}
    chosen |= {key.partition(".")[2]: value for key, value in settings["options"].items()}
    chosen |= {name: settings[name] for name in ("alpha", "focus") if name in settings}
    if isinstance(q := settings.get("initial_q"), float) and q:
        chosen["initial-q"] = f"{q:g}"
    chosen |= {name: settings[name] for name in ("start", "seed") if name in settings}
    names = {
        "algo": words("algo"),
        "policy": words("policy"),
        "visit": words("visit"),
        "start": words("start"),
        "seed": words("seed"),
    }
    parts = [f"{names.get(name, name)} {value}" for name, value in chosen.items()]
    if "interpret" in settings:
        parts.append(words("interpreted") if settings["interpret"] else words("compiled"))
    return words("{names}", names=parts)


def method(settings: Mapping[str, Any]) -> str:
    averaged = {
        "mean": words("Samples are averaged equally."),
        "recent": words("Recent episodes weigh more."),
        "forgiving": words("Recent episodes weigh more, and a beaten action's past weighs less."),
        "constant": words("The step size is constant."),
        "fresh": words("Each pair keeps only its latest episode."),
    }
    length, tail = settings["length"], settings["tail"]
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
    elif tail == 0 and settings["average"] == "mean" and not settings.get("focus"):
        book = words("This is the book's pseudocode, to the letter.")
    else:
        book = words("This is the book's pseudocode, with changes.")
    return sentences([averaged[settings["average"]], samples]) + f"\n{book}"


def spent(work: Result | Evaluation) -> str:
    stopped = {
        "budget": words("the budget is spent"),
        "stable": words("the policy is stable"),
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


def solution_title(solution: Solution) -> str:
    title = words("Optimal policy")
    if solution.epsilon:
        title = words("Best ε-greedy policy for ε = {epsilon:g}", epsilon=solution.epsilon)
    return _to_go(title, solution.horizon)


def sweep_title(solutions: Sequence[Solution]) -> str:
    """What holds for them all."""
    first = solutions[0]
    if len({solution.horizon for solution in solutions}) > 1:
        first = replace(first, horizon=None)
    if len({solution.epsilon for solution in solutions}) == 1:
        return solution_title(first)
    return _to_go(words("Best ε-greedy policies"), first.horizon)


def _to_go(title: str, horizon: int | None) -> str:
    if horizon is None:
        return title
    return words("{title}, with {n:step|steps} to go", title=title, n=horizon)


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


def shown_errors(evaluation: Evaluation) -> Floats | None:
    """The standard errors, with 0 where returns differ only by what the default tail leaves out."""
    estimates, errors = evaluation.estimates, evaluation.standard_errors
    if estimates is None or errors is None or "errors-unknown" in evaluation.codes["notes"]:
        return None
    return np.where(errors < 1e-7 * np.nanmax(np.abs(estimates), initial=0), 0, errors)


def likeliest(rows: Floats) -> Bools:
    """The largest of each row, with those that tie. nan is passed over."""
    top = np.fmax.reduce(rows, axis=1, keepdims=True)
    return np.asarray(np.isclose(rows, top, rtol=1e-9, atol=0) & np.isfinite(rows))
