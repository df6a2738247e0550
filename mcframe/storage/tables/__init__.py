"""Reads the tables that users give: policies, action values and state values."""
