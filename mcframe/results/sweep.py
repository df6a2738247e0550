"""What `solve --sweep` gives back."""

from dataclasses import dataclass
from typing import Any

from mcframe._util.display import Pictured
from mcframe.results import fields
from mcframe.results.solution import Solution


@dataclass(frozen=True, eq=False)
class Sweep(Pictured):
    """A solution for each of the `combinations` of the `values`. The last name changes fastest."""

    values: dict[str, list[str]]
    combinations: list[dict[str, str]]
    solutions: list[Solution]

    @property
    def titles(self) -> list[str]:
        return [", ".join(f"{k} = {v}" for k, v in one.items()) for one in self.combinations]

    def to_dict(self) -> dict[str, Any]:
        """What `solve --sweep --json` prints."""
        return {
            "format": fields.FORMAT,
            "world": self.solutions[0].world.name,
            "sweep": {name: [*map(_typed, values)] for name, values in self.values.items()},
            "solutions": [
                {"combination": {k: _typed(v) for k, v in one.items()}, **solution.to_dict()}
                for one, solution in zip(self.combinations, self.solutions, strict=True)
            ],
        }


def _typed(text: str) -> float | str | None:
    try:
        return int(text) if text.lstrip("-").isdecimal() else fields.number(float(text))
    except ValueError:
        return text
