"""Episodes that were already played, as a world."""
