"""Exact answers, from the model's probabilities. A learner never sees any of this."""

from mcframe.exact.evaluation import evaluate_policy, greedy_values, stationary_distribution
from mcframe.exact.grading import Grader
from mcframe.exact.optimum import UnboundedError, optimum, ties_can_loop

__all__ = [
    "Grader",
    "UnboundedError",
    "evaluate_policy",
    "greedy_values",
    "optimum",
    "stationary_distribution",
    "ties_can_loop",
]
