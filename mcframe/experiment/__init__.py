"""Many runs: the grid of their settings, the workers that run them, the store and statistics."""
