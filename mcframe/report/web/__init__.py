"""Draws a report's blocks as a web page."""
