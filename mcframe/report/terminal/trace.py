"""The first improvements of a run or of policy iteration, step by step, in the book's notation."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
from rich.console import Console

from mcframe._util.arrays import Floats
from mcframe.learn.tracing import Path, Round
from mcframe.messages import words
from mcframe.report.describing import likeliest, values_title
from mcframe.report.naming import runs
from mcframe.report.terminal.extras import show_q
from mcframe.report.terminal.screen import say, show_listing, show_states
from mcframe.report.terminal.worlds import action_list
from mcframe.worlds.names import state_label
from mcframe.worlds.policies import epsilon_greedy
from mcframe.worlds.world import World

if TYPE_CHECKING:
    from mcframe.judge.exact.optimal import TextbookRound

PATH_STEPS, TABLE_STEPS, CHANGES = 6, 24, 60


def show_trace(console: Console, trace: Sequence[Round], whole: bool = False) -> None:
    run = trace[-1]._context
    world, has_returns, whole = run.world, run.has_returns, whole or run.is_whole
    actions = action_list(world, with_arrows=True)
    say(
        console,
        words("Actions: {actions}. g is the return from a step on.", actions=actions) + "\n",
    )
    for traced in trace:
        number, n = traced._context.number, traced.after.episodes - traced.before.episodes
        if n == 1:
            say(console, words("Episode {number:,}", number=traced.after.episodes), "bold")
            _show_episode(console, world, traced.paths[0], has_returns, whole)
        else:
            say(console, words("Iteration {k}: {n:episode|episodes}", k=number, n=n), "bold")
            for path in traced.paths:
                _show_briefly(console, world, path, whole)
            if more := n - len(traced.paths):
                say(console, words("… and {n:more episode|more episodes}.", n=more))
        _show_changes(console, words("Action values"), _q_changes(world, traced), whole)
        changes = _policy_changes(world, traced.before.policy, traced.after.policy)
        _show_changes(console, words("Policy"), changes, whole)
        console.print()
    if whole and run.is_last and (more := run.episodes - trace[-1].after.episodes):
        say(
            console,
            words("The trace ends here, {n:episode|episodes} before the run.", n=more) + "\n",
        )


def show_rounds(console: Console, trace: Sequence["TextbookRound"], whole: bool = False) -> None:
    solution = trace[-1]._context
    world, model, whole = solution.world, solution.world.model, whole or solution.is_whole
    opening = words(
        "Actions: {actions}. Policy iteration starts from the uniform policy. Each iteration "
        "works out the policy's values v from the model, and q(s,a) = r + γv(s′) on average, "
        "where MC Basic averages returns. Then the policy turns to the best action.",
        actions=action_list(world, with_arrows=True),
    )
    say(console, f"{opening}\n")
    for traced in trace:
        say(console, words("Iteration {number}", number=traced._context.number), "bold")
        tables = {values_title(words("Its values"), traced.uncertain_states): traced.values}
        chosen = likeliest(traced.policy)
        show_states(console, world, words("Policy"), chosen, tables, policy=solution.policy)
        q = np.where(model.available, traced.q, np.nan)
        show_q(
            console, world, solution.policy, q, words("Action values"), len(q) if whole else CHANGES
        )
        improved = epsilon_greedy(model, traced.greedy, solution.epsilon)
        _show_changes(
            console, words("Policy"), _policy_changes(world, traced.policy, improved), whole
        )
        console.print()
    if np.allclose(improved, traced.policy, rtol=1e-12, atol=0):
        say(console, words("The policy is greedy for its own values, so iteration stops.") + "\n")
    elif solution.is_last:
        say(console, words("More iterations follow; --traced N shows N of them.") + "\n")


def _state(world: World, state: int | np.integer) -> str:
    """Numbered as in the book, unless it has a label of its own."""
    return state_label(world, int(state)) if world.model.states else f"s{state + 1}"


def _action(world: World, action: int | np.integer) -> str:
    return world.model.actions[int(action)] if world.model.states else f"a{action + 1}"


def _pair(world: World, state: int | np.integer, action: int | np.integer) -> str:
    comma = ", " if world.model.states else ","
    return f"({_state(world, state)}{comma}{_action(world, action)})"


def _show_episode(
    console: Console, world: World, path: Path, has_returns: bool, whole: bool
) -> None:
    n = len(path.rewards)
    half = n if whole else TABLE_STEPS // 2
    say(console, _notation(world, path, n if whole else 2 * PATH_STEPS))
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
        show_listing(console, headings, rows)
        took = path.is_sample.sum()
        say(console, words("The visit strategy took {k:,} of {n:step|steps}.", k=took, n=n))
    else:
        show_listing(console, headings[:3], [row[:3] for row in reversed(rows)])


def _show_briefly(console: Console, world: World, path: Path, whole: bool) -> None:
    most = len(path.rewards) if whole else PATH_STEPS
    powers = ["", "γ", "γ²", "γ³", "γ⁴", *(f"γ^{t}" for t in range(5, most) if whole)]
    terms = [
        f"{p}({_short(r)})" if p else _short(r) for p, r in zip(powers, path.rewards, strict=False)
    ]
    total = f"{_abridged(' + ', terms, len(path.rewards))} = {_short(path.returns[0])}"
    taken = np.flatnonzero(path.is_sample)
    samples = _abridged(", ", [*map(str, taken[:most])], len(taken))
    say(console, _notation(world, path, most))
    say(console, "    " + words("g = {total}; samples at t = {times}", total=total, times=samples))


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


def _show_changes(console: Console, title: str, changes: Iterator[str], whole: bool) -> None:
    lines = list(changes)
    most = len(lines) if whole else CHANGES
    say(
        console,
        words("{title}:", title=title) if lines else words("{title}: no change.", title=title),
    )
    for line in lines[:most]:
        say(console, f"    {line}")
    if (more := len(lines) - most) > 0:
        say(console, "    " + words("… and {n:,} more; --json has them all.", n=more))


def _short(value: float) -> str:
    return f"{value:z.4g}"
