"""Shows worlds and results: in a terminal, and as pictures."""
