"""The world language and the Bellman equation, written a second time, slowly and plainly."""

from collections import defaultdict
from dataclasses import dataclass, field

STEPS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1), "stay": (0, 0)}
STEPS |= {f"{a}-{b}": (STEPS[a][0], STEPS[b][1]) for a in ("up", "down") for b in ("left", "right")}
CLOCKWISE = ["up", "up-right", "right", "down-right", "down", "down-left", "left", "up-left"]
EIGHTHS = {"right": 2, "back": 4, "left": 6}


@dataclass
class Plan:
    """A world as plain data. A reward is a list of equally likely amounts.

    Its tiles: . floor, # wall, S start, G terminal, X pays, B blocks, P sends to S, J jumps to X.
    """

    rows: list
    gamma: float = 0.9
    actions: tuple = ("up", "right", "down", "left", "stay")
    step: tuple = (0,)
    boundary: tuple = (0,)
    plus_tile: bool = False
    rewards: dict = field(default_factory=dict)
    slip: dict = field(default_factory=dict)
    wind: tuple | None = None
    gust: float = 0

    def statements(self):
        def paid(tile):
            return f" reward {either(self.rewards[tile])}" if tile in self.rewards else ""

        lines = [
            f"gamma {self.gamma}",
            f"actions {' '.join(self.actions)}",
            f"step {either(self.step)}",
        ]
        lines.append(f"boundary {either(self.boundary)}{' plus tile' * self.plus_tile}")
        lines += [f"tile G terminal{paid('G')}", f"tile X{paid('X')}", f"tile B blocks{paid('B')}"]
        lines += [f"tile P to S{paid('P')}", "tile J", f"from J to X{paid('J')}"]
        if self.slip:
            lines.append("slip " + " ".join(f"{way} {p}" for way, p in self.slip.items()))
        if self.wind:
            lines += [
                f"wind {self.wind[0]} {' '.join(map(str, self.wind[1]))}",
                f"gust {self.gust}",
            ]
        return lines

    def text(self):
        return "\n".join([*self.statements(), "map", *self.rows, "end", ""])

    def cells(self, tiles=".SGXPJ"):
        return [(r, c) for r, row in enumerate(self.rows) for c, t in enumerate(row) if t in tiles]

    def tile(self, cell):
        inside = 0 <= cell[0] < len(self.rows) and 0 <= cell[1] < len(self.rows[0])
        return self.rows[cell[0]][cell[1]] if inside else "#"

    def outcomes(self, cell, action):
        """The probability of each (next state, reward)."""
        found, states = defaultdict(float), self.cells()
        for chance, places, amounts in self._lots(cell, action):
            for place in places:
                for amount in amounts:
                    found[states.index(place), round(amount, 9)] += (
                        chance / len(places) / len(amounts)
                    )
        return {outcome: p for outcome, p in found.items() if p > 1e-12}

    def _lots(self, cell, action):
        if self.tile(cell) == "G":
            return
        if self.tile(cell) == "J":
            yield 1, self.cells("X"), self.rewards.get("J", self.step)
            return
        for p, move in self._moves(action):
            for q, strength in self._winds(cell):
                yield p * q, *self._arrive(cell, *self._travel(cell, move, strength))

    def _moves(self, action):
        slip = {} if action == "stay" else self.slip
        yield 1 - sum(slip.values()), STEPS[action]
        for way, p in slip.items():
            turned = (
                way if way == "stay" else CLOCKWISE[(CLOCKWISE.index(action) + EIGHTHS[way]) % 8]
            )
            yield p, STEPS[turned]

    def _winds(self, cell):
        strength = self.wind[1][cell[self.wind[0] in ("up", "down")]] if self.wind else 0
        if strength == 0:
            return [(1, 0)]
        return [(1 - 2 * self.gust, strength), (self.gust, strength + 1), (self.gust, strength - 1)]

    def _travel(self, cell, move, strength):
        if strength == 0:
            to = (cell[0] + move[0], cell[1] + move[1])
            return (cell, True) if self.tile(to) == "#" else (to, False)
        blows = STEPS[self.wind[0]]
        down, across = move[0] + strength * blows[0], move[1] + strength * blows[1]
        stopped = False
        for part in [(0, across), (down, 0)] if blows[0] else [(down, 0), (0, across)]:
            length = abs(sum(part))
            for _ in range(length):
                to = (cell[0] + part[0] // length, cell[1] + part[1] // length)
                if self.tile(to) == "#":
                    stopped = True
                    break
                cell = to
        return cell, stopped

    def _arrive(self, origin, cell, stopped):
        tile = self.tile(cell)
        if stopped and cell == origin:
            own = self.rewards.get(tile, [0]) if self.plus_tile else [0]
            return [cell], [a + b for a in self.boundary for b in own]
        amounts = self.step if tile == "J" else self.rewards.get(tile, self.step)
        return {"B": [origin], "P": self.cells("S")}.get(tile, [cell]), amounts


def either(amounts):
    return " or ".join(map(str, amounts))


def action_values(model, values, state):
    """q for each action of a state, by number."""
    found = {}
    for action in range(model.n_actions):
        pair = state * model.n_actions + action
        if entries := range(*model.offsets[pair : pair + 2]):
            found[action] = sum(
                model.probability[k]
                * (
                    model.reward[k]
                    + (0 if model.ends[k] else model.gamma * values[model.next_state[k]])
                )
                for k in entries
            )
    return found


def backup(model, values, epsilon=0.0):
    rows = [list(action_values(model, values, s).values()) or [0] for s in range(model.n_states)]
    return [(1 - epsilon) * max(q) + epsilon * sum(q) / len(q) for q in rows]


def value_iteration(model, sweeps, epsilon=0.0):
    values = [0.0] * model.n_states
    for _ in range(sweeps):
        values = backup(model, values, epsilon)
    return values
