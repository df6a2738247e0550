"""The Python API, which the package exports and the commands call."""
