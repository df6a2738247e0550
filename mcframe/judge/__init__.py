"""How good a policy is: by the exact answer, or from samples."""
