"""From transition and reward matrices, dense or sparse, to a Model's flat arrays."""

from typing import Any, Literal

import numpy as np

from mcframe._util.arrays import Bools, Floats, Ints, marked
from mcframe._util.errors import Refusal

Layout = Literal["sas", "ass"]
Places = tuple[Ints, ...]


class _SparseStack:
    """Sparse matrices of one shape, which answer as an array of three dimensions would."""

    def __init__(self, matrices: Any) -> None:
        from scipy import sparse

        layers = [sparse.csr_array(matrix, dtype=np.float64) for matrix in matrices]
        if len(shapes := {layer.shape for layer in layers}) > 1:
            raise Refusal(
                "The matrices in a list must all have one shape. These have {shapes:and}.",
                shapes=sorted(map(str, shapes)),
            )
        self.shape = (len(layers), *layers[0].shape)
        self.rows: Any = sparse.vstack(layers, format="csr")
        self.rows.sum_duplicates()

    def nonzero(self) -> Places:
        rows, columns = self.rows.nonzero()
        return *np.divmod(rows.astype(np.int64), self.shape[1]), columns

    def __getitem__(self, places: Places) -> Floats:
        layers, rows, columns = places
        return np.asarray(self.rows[layers * self.shape[1] + rows, columns])


def flatten_arrays(
    transitions: Any, rewards: Any, start: Any, layout: Layout | None
) -> dict[str, Any]:
    p, r = _numbers(transitions), _numbers(rewards)
    if len(p.shape) == 2 and p.shape[0] == p.shape[1]:
        # A Markov reward process has one action.
        r = _numbers([r]) if r.shape == p.shape else r
        p, layout = _numbers([p]), "ass"
    layout = _layout(p, layout)
    n_states, n_actions = p.shape[2], p.shape[layout.index("a")]
    if r.shape not in (shapes := [(n_states,), (n_states, n_actions), p.shape]):
        raise Refusal(
            "Rewards go by state, by state and action, or as the transitions do, so their shape "
            "must be {shapes:or}, not {given}.",
            given=str(r.shape),
            shapes=[*map(str, shapes)],
        )
    r = r.toarray() if _is_sparse(r) else r
    places = p.nonzero()
    if not len(places[0]):
        raise Refusal("A model needs at least one outcome.")
    states, actions = places[:2] if layout == "sas" else places[1::-1]
    reward = r[places if len(r.shape) == 3 else (states, actions)[: len(r.shape)]]
    pairs = states * n_actions + actions

    forbidden = marked(pairs[reward == -np.inf], n_states * n_actions)
    kept = np.flatnonzero(~forbidden[pairs])
    kept = kept[np.argsort(pairs[kept], kind="stable")]
    live = marked(states[kept], n_states)
    # As a terminal state it would be worth 0, and so attract what it was meant to repel.
    if not live[states].all():
        raise Refusal(
            "Every action of state s{state} has the reward −inf, so none is allowed. Allow one, "
            "or give the state transitions of all zeros to make it terminal.",
            state=int(states[~live[states]].min()) + 1,
        )
    last, last_reward = _last_steps(r, marked(pairs, n_states * n_actions).reshape(n_states, -1))
    pairs = np.append(pairs[kept], last)
    order = np.argsort(pairs, kind="stable")
    return {
        "actions": [f"a{action + 1}" for action in range(n_actions)],
        "start": live / live.sum() if start is None else start,
        "offsets": np.searchsorted(pairs[order], np.arange(n_states * n_actions + 1)),
        "probability": np.append(p[places][kept], np.ones(len(last)))[order],
        "next_state": np.append(places[2][kept], last // n_actions)[order],
        "reward": np.append(reward[kept], last_reward)[order],
        "ends": order >= len(kept),
    }


def _last_steps(r: Any, has_row: Bools) -> tuple[Ints, Floats]:
    """The pairs and rewards of states that lead nowhere but pay. They pay once, and end."""
    if len(r.shape) == 3:
        # These rewards belong to transitions, and count by their probability.
        return np.zeros(0, np.int64), np.zeros(0)
    by_pair = np.broadcast_to(r.reshape(len(has_row), -1), has_row.shape)
    pays = ~has_row & (by_pair != 0) & (by_pair != -np.inf)
    is_end = ~has_row.any(axis=1, keepdims=True)
    if r.ndim == 2 and (stray := np.argwhere(pays & ~is_end)).size:
        state, action = stray[0].tolist()
        raise Refusal(
            "Action a{action} of state s{state} has the reward {reward:g}, but its transitions are "
            "all zeros. If it isn't allowed, give it the reward 0 or −inf. If it ends the episode, "
            "let it lead to a state whose transitions and rewards are all zeros.",
            action=action + 1,
            state=state + 1,
            reward=float(r[state, action]),
        )
    last = is_end & pays.any(axis=1, keepdims=True) & (by_pair != -np.inf)
    return np.flatnonzero(last), by_pair[last]


def _numbers(given: Any) -> Any:
    """An array, a sparse matrix or a `_SparseStack`."""
    try:
        if _is_sparse(given):
            return _SparseStack(given) if len(given.shape) == 3 else given.astype(np.float64)
        is_list = isinstance(given, list | tuple) or getattr(given, "dtype", None) == np.object_
        if is_list and any(map(_is_sparse, given)):
            return _SparseStack(given)
        if np.iscomplexobj(given):
            raise TypeError("complex")
        return np.asarray(given, np.float64)
    except Refusal:
        raise
    except (TypeError, ValueError, OverflowError) as error:
        raise Refusal(
            "Transitions and rewards must be arrays of numbers: {error}", error=str(error)
        ) from None


def _is_sparse(given: object) -> bool:
    """Told without importing scipy, which is slow to load."""
    return hasattr(given, "tocsr")


def _layout(p: Floats | _SparseStack, given: Layout | None) -> Layout:
    if given not in (None, "sas", "ass"):
        raise Refusal(
            '`layout` is "sas" for transitions[s, a, s\'] or "ass" for transitions[a, s, s\'], '
            "not {given:.60}.",
            given=repr(given),
        )
    layouts: tuple[Layout, ...] = ("sas", "ass")
    shape = p.shape
    fitting = [name for name in layouts if len(shape) == 3 and shape[name.index("s")] == shape[2]]
    if not fitting:
        raise Refusal(
            'Transitions go by state, action and next state, or with layout="ass" by action, state '
            "and next state. With one action they may be a square matrix. The shape {shape} fits "
            "none of these.",
            shape=str(shape),
        )
    if given is None and len(fitting) == 2 and shape[0] > 1:
        raise Refusal(
            "Transitions of shape {shape} have as many actions as states, so they can be read in "
            'two ways. Pass layout="sas" for [state, action, next state], or layout="ass" for '
            "[action, state, next state], as in pymdptoolbox.",
            shape=str(shape),
        )
    if given is None and isinstance(p, _SparseStack):
        return fitting[-1]
    if (layout := given or "sas") not in fitting:
        raise Refusal(
            'Transitions of shape {shape} don\'t fit the layout "{layout}", but they fit '
            '"{other}". The letters give the order of state, action and next state. Pass '
            'layout="{other}".',
            shape=str(shape),
            layout=layout,
            other=fitting[0],
        )
    return layout
