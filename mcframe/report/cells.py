"""Blocks about states as plain text, which the terminal and the page share."""

from collections.abc import Sequence

import numpy as np

from mcframe._util.arrays import Floats
from mcframe.messages import sentences, words
from mcframe.report import naming
from mcframe.report.blocks import ActionValues, Policy, Table, Text, Values
from mcframe.report.layout import Layout
from mcframe.report.text import figures
from mcframe.worlds.names import state_name
from mcframe.worlds.world import World

MOST_COLUMNS, MOST_RANKED = 12, 6


def cell_texts(world: World, layer: Policy | Values) -> list[str]:
    """What to write for each state, with its flag. Numbers stay in line, flagged or not."""
    if isinstance(layer, Policy):
        texts, blank = naming.action_labels(world, layer.chosen), ""
    else:
        texts, blank = [*layer.labels] or figures(layer.numbers), " "
    if not any(layer.flags):
        return texts
    return [text and text + (flag or blank) for text, flag in zip(texts, layer.flags, strict=True)]


def axes_key(layout: Layout) -> str:
    """What the rows and columns of its charts are, and what the actions' initials stand for."""
    key, axes = naming.action_key(layout.world), layout.charts[0].axes
    if axes in ((), ("row", "column")):
        return key
    rows, columns = map(naming.part_name, axes)
    return sentences([words("Rows: {rows}. Columns: {columns}.", rows=rows, columns=columns), key])


def tiles_key(layout: Layout) -> str:
    if not layout.map:
        return ""
    entries = [f"{symbol} {meaning}" for symbol, _, meaning in naming.tile_key(layout.map.grid)]
    return ";  ".join(entries + [words("│ and ─ thin walls")] * bool(layout.map.grid.thin_walls))


def action_value_table(block: ActionValues) -> list[Text | Table]:
    world, known = block.layout.world, np.flatnonzero((~np.isnan(block.q)).any(axis=1))
    model, states = world.model, block.layout.listed(block.most_rows, known)
    table, headings, rows = block.q[states], [*model.actions], []
    if states:
        texts = np.reshape(figures(table.ravel()), table.shape)
        texts = np.char.rjust(texts, np.char.str_len(texts).max())
        cells = np.char.add(texts, np.where(naming.likeliest(table), "*", " "))
        rows = np.where(model.available[states], cells, "").tolist()
    if model.n_actions > MOST_COLUMNS:
        headings = [words("Action: value, the best first")]
        rows = [[_ranked(model.actions, *row)] for row in zip(rows, table, strict=True)]
    named = [[state_name(world, state), *row] for state, row in zip(states, rows, strict=True)]
    found: list[Text | Table] = [
        Text(words("{title}, with * for the best", title=block.title), "heading"),
        Table([naming.state_heading(world), *headings], named),
    ]
    if more := len(known) - len(states):
        found.append(Text(words("… and {n:,} more states; --json has them all.", n=more)))
    return found


def _ranked(actions: Sequence[str], cells: Sequence[str], q: Floats) -> str:
    order = [action for action in np.argsort(-q.round(12), kind="stable") if cells[action]]
    entries = [f"{actions[action]}: {cells[action].strip()}" for action in order[:MOST_RANKED]]
    return ", ".join([*entries, "…"] if len(order) > MOST_RANKED else entries)
