"""How good a policy is, from samples alone. docs/confidence.md describes the method."""
