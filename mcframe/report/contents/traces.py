"""The first improvements of a run or of policy iteration, step by step, in the book's notation."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from mcframe._util.arrays import Floats
from mcframe.learn.tracing import Path, Round
from mcframe.messages import words
from mcframe.report.blocks import ActionValues, Policy, Report, States, Table, Text, Values
from mcframe.report.layout import layout_of
from mcframe.report.naming import action_list, likeliest, runs
from mcframe.report.wording import values_title
from mcframe.worlds.names import state_label
from mcframe.worlds.policies import epsilon_greedy
from mcframe.worlds.world import World

if TYPE_CHECKING:
    from mcframe.judge.exact.optimal import TextbookRound

PATH_STEPS, TABLE_STEPS, CHANGES = 6, 24, 60


def of_run(trace: Sequence[Round], whole: bool = False) -> Report:
    run = trace[-1]._context
    world, has_returns, whole = run.world, run.has_returns, whole or run.is_whole
    actions = action_list(world, with_arrows=True)
    yield Text(words("Actions: {actions}. g is the return from a step on.", actions=actions) + "\n")
    for traced in trace:
        number, n = traced._context.number, traced.after.episodes - traced.before.episodes
        if n == 1:
            yield Text(words("Episode {number:,}", number=traced.after.episodes), "heading")
            yield from _episode(world, traced.paths[0], has_returns, whole)
        else:
            yield Text(words("Iteration {k}: {n:episode|episodes}", k=number, n=n), "heading")
            for path in traced.paths:
                yield from _brief_episode(world, path, whole)
            if more := n - len(traced.paths):
                yield Text(words("… and {n:more episode|more episodes}.", n=more))
        yield from _changes(words("Action values"), _q_changes(world, traced), whole)
        changes = _policy_changes(world, traced.before.policy, traced.after.policy)
        yield from _changes(words("Policy"), changes, whole)
        yield Text()
    if whole and run.is_last and (more := run.episodes - trace[-1].after.episodes):
        yield Text(
            words("The trace ends here, {n:episode|episodes} before the run.", n=more) + "\n"
        )


def of_policy_iteration(trace: Sequence["TextbookRound"], whole: bool = False) -> Report:
    solution = trace[-1]._context
    world, model, whole = solution.world, solution.world.model, whole or solution.is_whole
    layout = layout_of(world, solution.policy)
    opening = words(
        "Actions: {actions}. Policy iteration starts from the uniform policy. Each iteration "
        "works out the policy's values v from the model, and q(s,a) = r + γv(s′) on average, "
        "where MC Basic averages returns. Then the policy turns to the best action.",
        actions=action_list(world, with_arrows=True),
    )
    yield Text(f"{opening}\n")
    for traced in trace:
        yield Text(words("Iteration {number}", number=traced._context.number), "heading")
        values = Values(values_title(words("Its values"), traced.uncertain_states), traced.values)
        yield States(layout, [Policy(words("Policy"), likeliest(traced.policy)), values])
        q = np.where(model.available, traced.q, np.nan)
        yield ActionValues(layout, words("Action values"), q, len(q) if whole else CHANGES)
        improved = epsilon_greedy(model, traced.greedy, solution.epsilon)
        yield from _changes(words("Policy"), _policy_changes(world, traced.policy, improved), whole)
        yield Text()
    if np.allclose(improved, traced.policy, rtol=1e-12, atol=0):
        yield Text(words("The policy is greedy for its own values, so iteration stops.") + "\n")
    elif solution.is_last:
        yield Text(words("More iterations follow; --traced N shows N of them.") + "\n")


def _state(world: World, state: int | np.integer) -> str:
    """Numbered as in the book, unless it has a label of its own."""
    return state_label(world, int(state)) if world.model.states else f"s{state + 1}"


def _action(world: World, action: int | np.integer) -> str:
    return world.model.actions[int(action)] if world.model.states else f"a{action + 1}"


def _pair(world: World, state: int | np.integer, action: int | np.integer) -> str:
    comma = ", " if world.model.states else ","
    return f"({_state(world, state)}{comma}{_action(world, action)})"


def _episode(world: World, path: Path, has_returns: bool, whole: bool) -> Report:
    n = len(path.rewards)
    half = n if whole else TABLE_STEPS // 2
    yield Text(_notation(world, path, n if whole else 2 * PATH_STEPS))
    rows = []
    for t in range(n - 1, -1, -1):
        if t == half < n - half:
            rows.append(["…", "", "", "", ""])
        elif not half <= t < n - half:
            taken = words("yes") if path.is_sample[t] else words("no")
            pair = _pair(world, path.states[t], path.actions[t])
            rows.append([str(t), pair, _short(path.rewards[t]), _short(path.returns[t]), taken])
    headings = ["t", words("pair"), words("reward r"), "g ← γg + r", words("sample")]
    if has_returns:
        yield Table(headings, rows)
        took = path.is_sample.sum()
        yield Text(words("The visit strategy took {k:,} of {n:step|steps}.", k=took, n=n))
    else:
        yield Table(headings[:3], [row[:3] for row in reversed(rows)])


def _brief_episode(world: World, path: Path, whole: bool) -> Report:
    most = len(path.rewards) if whole else PATH_STEPS
    powers = ["", "γ", "γ²", "γ³", "γ⁴", *(f"γ^{t}" for t in range(5, most) if whole)]
    terms = [
        f"{p}({_short(r)})" if p else _short(r) for p, r in zip(powers, path.rewards, strict=False)
    ]
    total = f"{_abridged(' + ', terms, len(path.rewards))} = {_short(path.returns[0])}"
    taken = np.flatnonzero(path.is_sample)
    samples = _abridged(", ", [*map(str, taken[:most])], len(taken))
    yield Text(_notation(world, path, most))
    yield Text("    " + words("g = {total}; samples at t = {times}", total=total, times=samples))


def _abridged(joint: str, first: list[str], n: int) -> str:
    return joint.join([*first, "…"] if n > len(first) else first)


def _notation(world: World, path: Path, most: int) -> str:
    n, steps = len(path.rewards), zip(path.actions[:most], path.states[1:], strict=False)
    walk = _abridged(" ", [f"→{_action(world, a)}→ {_state(world, s)}" for a, s in steps], n)
    fate = words("cut after {n:step|steps}", n=n)
    if path.ended:
        fate = words("ended after {n:step|steps}", n=n)
    return f"{_state(world, path.states[0])} {walk} ({fate})"


def _q_changes(world: World, traced: Round) -> Iterator[str]:
    before, after = traced.before, traced.after
    sampled = after.visits - before.visits
    for state, action in np.argwhere((sampled > 0) | (np.abs(after.q - before.q) > 0)):
        yield words(
            "q{pair} from {old} to {new} ({n:sample|samples})",
            pair=_pair(world, state, action),
            old=_short(before.q[state, action]),
            new=_short(after.q[state, action]),
            n=sampled[state, action],
        )


def _policy_changes(world: World, before: Floats, after: Floats) -> Iterator[str]:
    changed = (np.abs(after - before) > 5e-4).any(axis=1)
    for state in np.flatnonzero(changed):
        old, new = (_choice(policy[state, :], world, state) for policy in (before, after))
        yield words("{state} from {old} to {new}", state=_state(world, state), old=old, new=new)


def _choice(row: Floats, world: World, state: np.integer) -> str:
    if np.ptp(row[world.model.available[state]]) == 0:
        return words("uniform")
    best = runs([_action(world, action) for action in np.flatnonzero(row == row.max())])
    chance = None if row.max() == 1 else words("(probability {p:.3g})", p=row.max())
    return words("{actions:or}{chance:?}", actions=best, chance=chance)


def _changes(title: str, changes: Iterator[str], whole: bool) -> Report:
    lines = list(changes)
    most = len(lines) if whole else CHANGES
    yield Text(
        words("{title}:", title=title) if lines else words("{title}: no change.", title=title)
    )
    for line in lines[:most]:
        yield Text(f"    {line}")
    if (more := len(lines) - most) > 0:
        yield Text("    " + words("… and {n:,} more; --json has them all.", n=more))


def _short(value: float) -> str:
    return f"{value:z.4g}"
