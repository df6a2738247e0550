"""Exact answers, from the model's probabilities. A learner never sees any of this."""

from mcframe.exact.evaluation import evaluate_policy, stationary_distribution
from mcframe.exact.grading import Grader
from mcframe.exact.optimum import UnboundedError, optimum

__all__ = [
    "Grader",
    "UnboundedError",
    "evaluate_policy",
    "optimum",
    "stationary_distribution",
]
