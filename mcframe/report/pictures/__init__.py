"""Draws a report's blocks with matplotlib."""
