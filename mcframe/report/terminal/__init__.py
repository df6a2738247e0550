"""Worlds and results as lines for a terminal or a pipe."""
