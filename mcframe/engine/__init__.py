"""Runs plugins on a simulator, compiled or interpreted."""
