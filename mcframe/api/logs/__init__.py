"""`evaluate` and `run` on a log, and a run that writes one."""
