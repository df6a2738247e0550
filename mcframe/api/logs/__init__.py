"""`evaluate` and `run` on a log."""
