"""The world language: from a text to a Model."""
