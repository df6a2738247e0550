"""Draws a report's blocks as lines, for a terminal or a pipe."""
