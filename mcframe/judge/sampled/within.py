"""`--within`: how near the best a run has to be before it may stop."""

import math
from typing import NamedTuple

from mcframe._util.errors import Refusal
from mcframe._util.numbers import parse_number


class Within(NamedTuple):
    """`amount` is a share of the value's size, or else in units of reward."""

    amount: float
    is_share: bool

    @classmethod
    def parsed(cls, given: object) -> "Within":
        text = str(given).strip()
        if not 0 < (amount := parse_number(text) or 0) < math.inf:
            raise Refusal(
                "--within takes a share of the value, as 1%, or an amount of reward above 0, as "
                "0.05, not {found!r:.40}.",
                found=given,
            )
        return cls(amount, text.endswith(("%", "％")))

    def __str__(self) -> str:
        return f"{100 * self.amount:g}%" if self.is_share else f"{self.amount:g}"

    def allowed(self, value: float) -> float:
        return self.amount * abs(value) if self.is_share else self.amount
