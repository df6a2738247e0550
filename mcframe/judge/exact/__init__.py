"""Exact answers, from the model's probabilities. A learner never sees any of this."""
