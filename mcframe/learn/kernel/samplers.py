"""Draws starts and outcomes. It is the only part of a run that holds the probabilities."""

from typing import Protocol

import numpy as np

from mcframe._util.arrays import Floats, Ints, aligned_zeros, read_only, running_totals
from mcframe._util.errors import PluginError
from mcframe.learn.action_index import ActionIndex
from mcframe.learn.kernel.hints import call, index, prefetch
from mcframe.learn.kernel.rng import ALL_32, Rng
from mcframe.plugin.protocol import ANY
from mcframe.worlds.model.model import Model

# An outcome is drawn to within 10⁻⁹, as closely as a model's probabilities must sum to 1.
OUTCOME_BITS, START_BITS = 31, 53
# Below this chance, wrong guesses at the usual outcome cost more than the right ones save.
WORTH_A_BET = 0.7
# The 32-bit words of a card. The first two hold the reward. NEXT is 2 × state + fate, and so is
# OTHER unless it is SEVERAL. Then FIRST and COUNT give the outcomes; else they hold OTHER's reward.
NEXT, OTHER, WINDOW, WIDTH, FIRST, COUNT, CARD = range(2, 9)
SEVERAL = ALL_32


class Sampler(Protocol):
    def start(self, state: int) -> int:
        """Begin an episode, in `state` unless that is ANY, and return its first state."""

    def step(self, pair: int) -> tuple[int, float, int]:
        """The next state, the reward, and GOES_ON, ENDS or CUTS."""


class ModelSampler:
    """In a large world a step waits for memory, so all that it usually needs is on one card.

    A pair's card has its likeliest outcome, and the window of draws that give it. The processor
    bets on that outcome and runs ahead. If there is just one other outcome, the card has that too.
    Otherwise the draw is searched for among the pair's outcomes.
    """

    def __init__(self, model: Model, action_index: ActionIndex, rng: Rng) -> None:
        self.rng = rng
        self.starts = np.flatnonzero(model.start)
        self.start_bounds = _bounds(model.start[self.starts, None], START_BITS)[:, 0].astype(
            np.int64
        )
        counts = action_index.pack(np.diff(model.offsets)).ravel()
        firsts = action_index.pack(model.offsets[:-1]).ravel()
        self.is_certain = bool(counts.max() == 1)
        unneeded: tuple[Ints, Ints] = np.empty(0, np.uint32), np.empty(0, np.uint32)
        self.cards, self.bounds = unneeded if self.is_certain else _tables(model, firsts, counts)
        self.card_rewards = self.cards.view(np.float64)
        # With one outcome each, pairs index their outcomes directly.
        chosen = firsts if self.is_certain else slice(None)
        self.next_state = read_only(model.next_state[chosen].view(np.uint32))
        self.reward = read_only(model.reward[chosen])
        self.ends = read_only(model.ends[chosen].view(np.uint8))

    def start(self, state: int) -> int:
        if state != ANY:
            return state
        drawn = self.rng.bits() >> (63 - START_BITS)
        return int(self.starts[_search(self.start_bounds, 0, len(self.starts), drawn)])

    def step(self, pair: int) -> tuple[int, float, int]:
        outcome = pair
        if not self.is_certain:
            cards, card = self.cards, CARD * int(pair)
            drawn = self.rng.bits() >> (63 - OUTCOME_BITS)
            if (drawn - int(cards[card + WINDOW])) & ALL_32 < cards[card + WIDTH]:
                return _outcome(cards[card + NEXT], self.card_rewards[card >> 1])
            if cards[card + OTHER] != SEVERAL:
                return _outcome(cards[card + OTHER], self.card_rewards[(card + FIRST) >> 1])
            first, count = index(cards[card + FIRST]), index(cards[card + COUNT])
            # Where outcomes are about equally likely, the search will end near here.
            guess = first + (drawn * count >> OUTCOME_BITS)
            prefetch(self.next_state, guess)
            prefetch(self.reward, guess)
            prefetch(self.ends, guess)
            outcome = _search(self.bounds, first, count, drawn)
        return index(self.next_state[outcome]), self.reward[outcome], index(self.ends[outcome])


def _outcome(word: int, reward: float) -> tuple[int, float, int]:
    return index(word >> 1), reward, index(word & 1)


def _search(bounds: Ints, first: int, count: int, drawn: int) -> int:
    """Find `drawn` among `count` entries by bisection, without a branch that chance decides."""
    low, left = index(first), index(count)
    while left > 1:
        half = left >> 1
        # All ones or 0. A shift by 63 would be seen through, and turned back into a branch.
        low += half & (int(bounds[index(low + half - 1)]) - drawn - 1) >> 55
        left -= half
    return index(low)


def _tables(model: Model, firsts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """The pairs' cards, and the outcomes' bounds. Made in blocks, to spare memory."""
    bounds = np.zeros(len(model.probability), np.uint32)
    # As one entry, a card is copied several times faster than as a row.
    cards = aligned_zeros(len(counts), whole_card := np.dtype((np.void, 4 * CARD)))
    for count in np.flatnonzero(np.bincount(counts)[1:]) + 1:
        pairs = np.flatnonzero(counts == count)
        for block in np.array_split(pairs, 1 + len(pairs) * count // 2**16):
            made, usual = np.zeros((len(block), CARD), np.uint32), firsts.take(block)
            made[:, FIRST], made[:, COUNT] = usual, count
            made[:, WIDTH], made[:, OTHER] = 2**OUTCOME_BITS, SEVERAL
            if count > 1:
                outcomes = usual + np.arange(count)[:, None]
                edges = _bounds(model.probability.take(outcomes), OUTCOME_BITS).astype(np.uint32)
                bounds[outcomes] = edges
                # An outcome that is worth a bet has over half of the draws, and so the middle one.
                is_passed = edges <= 2 ** (OUTCOME_BITS - 1)
                usual = usual + is_passed.sum(axis=0, dtype=np.uint32)
                made[:, WINDOW] = window = (edges * is_passed).max(axis=0)
                width = bounds.take(usual) - window
                made[:, WIDTH] = width * (width >= WORTH_A_BET * 2**OUTCOME_BITS)
            rewards = made.view(np.float64)
            made[:, NEXT], rewards[:, 0] = _packed(model, usual)
            if count == 2:
                bets = made[:, WIDTH] > 0
                other = outcomes.sum(axis=0) - usual
                made[bets, OTHER], rewards[bets, FIRST >> 1] = _packed(model, other[bets])
            cards.put(block, made.view(whole_card))
    return cards.view(np.uint32), bounds


def _packed(model: Model, outcomes: Ints) -> tuple[Ints, Floats]:
    words = 2 * model.next_state.take(outcomes) + model.ends.take(outcomes)
    return words, model.reward.take(outcomes)


def _bounds(probabilities: Floats, bits: int) -> Floats:
    """Running totals of each column, as whole numbers that end at exactly 2 to the `bits`."""
    totals = running_totals(probabilities)
    return np.asarray(np.round(totals / totals[-1] * 2.0**bits))


# What a CalledSampler's function is asked, beside a slot: START, or START - 1 - s to start in s.
START, FAILED = -2, -1
WORLD_FAILED = "The learner catches this, and raises what the world did."


class Ports:
    """Where a sampler and the function that it calls leave their other numbers.

    `rewards` has the last reward, and then the lowest and the highest so far.
    """

    def __init__(self) -> None:
        self.seed = np.zeros(1, np.int64)
        self.rewards = np.array([0.0, np.inf, -np.inf])


class CalledSampler:
    """For a world with no model. It calls a C function, which is a compiled simulator or else
    leads back into Python, so the same kernel serves both. That answers 4 × state + fate.
    """

    def __init__(self, function: int, context: int, ports: Ports, width: int, rng: Rng) -> None:
        self.function, self.context = function, context
        self.ports, self.width, self.rng = ports, width, rng
        self.state = 0

    def start(self, state: int) -> int:
        # A seed for each episode leaves the world with nothing to save when the run is saved.
        self.ports.seed[0] = self.rng.bits()
        return self._ask(START - 1 - state) >> 2

    def step(self, pair: int) -> tuple[int, float, int]:
        answer, rewards = self._ask(pair - self.state * self.width), self.ports.rewards
        rewards[1], rewards[2] = min(rewards[0], rewards[1]), max(rewards[0], rewards[2])
        return answer >> 2, rewards[0], answer & 3

    def _ask(self, request: int) -> int:
        answer = call(self.function, self.context, request)
        if answer == FAILED:
            raise PluginError(WORLD_FAILED)
        self.state = answer >> 2
        return answer
