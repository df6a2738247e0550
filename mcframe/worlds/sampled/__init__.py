"""Worlds with no model, whose states are found as they are met: simulators and environments.

`pilot` opens one as a `Sampled` world. A `walkers.Walker` then steps it, and numbers what it meets
in a `catalog`.
"""
