"""From transition and reward matrices, dense or sparse, to a Model's flat arrays."""

import warnings
from typing import Any, Literal

import numpy as np

from mcframe._util.arrays import Floats, Ints, marked
from mcframe._util.errors import Refusal
from mcframe.messages import Message, translatable
from mcframe.worlds.process import MAX_PAIRS

Layout = Literal["sas", "ass"]
Places = tuple[Ints, ...]

TRANSITIONS_MISFIT = translatable(
    'Transitions go by state, action and next state, or with layout="ass" by action, state and '
    "next state. The shape {shape} fits neither."
)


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
    layout = _layout(p, layout)
    n_states, n_actions = p.shape[2], p.shape[layout.index("a")]
    if r.shape not in (shapes := [(n_states,), (n_states, n_actions), p.shape]):
        raise Refusal(
            "Rewards go by state, by state and action, or as the transitions do, so their shape "
            "must be {shapes:or}, not {given}.",
            given=str(r.shape),
            shapes=[*map(str, shapes)],
        )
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
    return {
        "actions": [f"a{action + 1}" for action in range(n_actions)],
        "start": live / live.sum() if start is None else start,
        "offsets": np.searchsorted(pairs[kept], np.arange(n_states * n_actions + 1)),
        "probability": p[places][kept],
        "next_state": places[2][kept],
        "reward": reward[kept],
        "ends": np.zeros(len(kept), np.bool_),
    }


def _numbers(given: Any) -> Floats | _SparseStack:
    try:
        if _is_sparse(given):
            # With fewer dimensions it can only be rewards, of one number for a pair at most.
            return _SparseStack(given) if given.ndim == 3 else _small(given)
        is_list = isinstance(given, list | tuple) or getattr(given, "dtype", None) == np.object_
        if is_list and any(map(_is_sparse, given)):
            return _SparseStack(given)
        return np.asarray(given, np.float64)
    except Refusal:
        raise
    except (TypeError, ValueError, OverflowError) as error:
        raise Refusal(
            "Transitions and rewards must be arrays of numbers: {error}", error=str(error)
        ) from None


def _small(matrix: Any) -> Floats:
    if np.prod(matrix.shape, dtype=np.float64) > MAX_PAIRS:
        raise Refusal(TRANSITIONS_MISFIT, shape=str(matrix.shape))
    return np.asarray(matrix.toarray(), np.float64)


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
        raise Refusal(TRANSITIONS_MISFIT, shape=str(shape))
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
    if given is None and len(fitting) == 2 and shape[0] > 1:
        warnings.warn(
            str(
                Message(
                    "Transitions of shape {shape} can be read in two ways, and were read as "
                    "[state, action, next state]. If they are [action, state, next state], as in "
                    'pymdptoolbox, pass layout="ass". If not, pass layout="sas".',
                    shape=str(shape),
                )
            ),
            stacklevel=4,
        )
    return layout
