"""The exact model of a function that simulates one step."""
