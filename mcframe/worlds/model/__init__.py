"""A finite MDP as flat arrays, the ways to build one, and its policies. It knows no grids."""
